//! V8's `.cpuprofile`: nodes, the node of each sample, and the times between the samples.

use super::microseconds;
use super::nodes::{Node, Nodes, from_one};
use super::recording::{Recording, Stacks};
use crate::samples::{index, read_list};
use crate::scan::json::{self, Step, Stop};
use crate::{Context, Head, Likeness};
use selftime_core::base::error::{Error, Position, Result};
use selftime_core::base::limits;
use selftime_core::base::problem::ProblemKind;
use selftime_core::collect::needs::{self, Has};
use selftime_core::collect::{Collector, Samples};
use selftime_core::input::Source;

/// V8 records at most 255 frames.
const DEEPEST_NESTING: usize = 300;

/// September 2001, in nanoseconds. V8 counts from the machine's start, and Bun from 1970.
const LONG_AFTER_1970: i64 = 1_000_000_000_000_000_000;

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    let has_nodes =
        (head.has_key("nodes") || head.has_key("head")) && head.contains("\"functionName\"");
    let has_samples = head.has_key("timeDeltas")
        || (head.has_key("samples") && head.has_key("startTime") && !head.is_all);
    Likeness::of(!head.has_key("traceEvents") && (has_nodes || has_samples), false)
}

pub(crate) fn read<'a>(
    source: &mut Source<'_>,
    Context { options, file, .. }: Context<'a>,
) -> Result<Collector<'a>> {
    let has = Has { times: true, threads: false };
    let mut samples = Samples::new(options, file, "V8's profiles", has)?;
    let (mut nodes, mut place) = (Nodes::default(), Position::Byte(0));
    let (mut ids, mut times, mut are_deltas) = (Vec::new(), Vec::new(), true);
    let (mut start, mut end, mut is_nested) = (None, None, false);
    let whole = json::object(source, |source, key| match key {
        "nodes" => json::array(source, |source| {
            let position = source.position();
            match json::with_value(source, |it| Node::of(it, samples.symbols.wants_lines()))? {
                Some(node) => nodes.add(&node, &samples.symbols)?,
                None => samples.problems.report(ProblemKind::InvalidEvent, position),
            }
            Ok(())
        }),
        "head" => read_nested(source, &mut nodes, &samples, 0).map(|_| is_nested = true),
        "startTime" => json::with_value(source, |it| start = microseconds(it)),
        "endTime" => json::with_value(source, |it| end = microseconds(it)),
        "samples" => {
            place = source.position();
            read_list(source, &mut ids, index)
        }
        "timeDeltas" | "timestamps" if times.is_empty() => {
            are_deltas = key == "timeDeltas";
            read_list(source, &mut times, microseconds)
        }
        _ => json::skip(source),
    });
    match whole.and_then(|()| json::end(source)) {
        Ok(()) if ids.len() > times.len() => {
            let count = (ids.len() - times.len()) as u64;
            samples.problems.report_many(ProblemKind::InvalidEvent, place, count);
        }
        Ok(()) => {}
        Err(Stop::Cut) => samples.problems.report_truncation(source.position()),
        Err(Stop::Invalid(error) | Stop::Failed(error)) => return Err(error),
    }
    let mut stacks = Stacks::of(&nodes);
    let is_whole = !samples.problems.has(ProblemKind::Truncated);
    if let Some((start, end)) = start.zip(end).filter(|_| ids.is_empty() && is_whole) {
        needs::refuse_window(options, "counts of hits")?;
        // The nested form has its start and end in seconds.
        let duration = end.abs_diff(start).saturating_mul(if is_nested { 1_000_000 } else { 1 });
        stacks.add_hits(&mut samples, duration, place)?;
    }
    let (mut recording, mut now) = (Recording::default(), 0i64);
    let is_of_bun = nodes.has_module || start >= Some(LONG_AFTER_1970);
    recording.sleeps = is_of_bun && !nodes.has_other_time();
    for (node, time) in ids.into_iter().zip(times) {
        let Some(time) = time else {
            samples.problems.report(ProblemKind::InvalidEvent, place);
            continue;
        };
        now = if are_deltas { now.checked_add(time).ok_or_else(limits::overflow)? } else { time };
        recording.add_sample(now, node, 0)?;
    }
    let first = recording.times().map_or(0, |times| times.start);
    recording.finish(&mut stacks, &mut samples, first, place)?;
    Ok(samples.into())
}

/// The older form, in which a node holds its children. Gives the node's id.
fn read_nested(
    source: &mut Source<'_>,
    nodes: &mut Nodes,
    samples: &Samples<'_>,
    depth: usize,
) -> Step<u32> {
    if depth > DEEPEST_NESTING {
        let error = Error::malformed(format!("its nodes nest more than {DEEPEST_NESTING} deep"));
        return Err(error.at(source.position()).with_fix("record it with a later V8").into());
    }
    let mut node = Node::default();
    json::object(source, |source, key| {
        match key {
            "id" => {
                let position = source.position();
                node.id = json::with_value(source, index)?.ok_or_else(|| {
                    Error::malformed("a node's `id` is no number")
                        .at(position)
                        .with_fix("record it again")
                })?;
            }
            "functionName" => node.call_frame.function_name = json::string(source)?,
            "url" => node.call_frame.url = json::string(source)?,
            "lineNumber" => node.call_frame.line = json::with_value(source, from_one)?,
            "hitCount" => node.hits = json::with_value(source, index)?.unwrap_or(0),
            "children" => json::array(source, |source| {
                node.children.push(read_nested(source, nodes, samples, depth + 1)?);
                Ok(())
            })?,
            _ => json::skip(source)?,
        }
        Ok(())
    })?;
    nodes.add(&node, &samples.symbols)?;
    Ok(node.id)
}
