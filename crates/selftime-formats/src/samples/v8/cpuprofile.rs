//! V8's `.cpuprofile`: nodes, the node of each sample, and the times between the samples.

use super::microseconds;
use super::recording::{Node, Recording};
use crate::samples::{index, read_list};
use crate::scan::json::{self, Step, Stop};
use crate::{Context, Head, Likeness};
use selftime_core::base::error::{Error, Position, Result};
use selftime_core::base::limits;
use selftime_core::base::problem::ProblemKind;
use selftime_core::collect::needs::Has;
use selftime_core::collect::{Collector, Samples};
use selftime_core::input::Source;

/// V8 records at most 255 frames.
const DEEPEST_NESTING: usize = 300;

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
    let (mut recording, mut place) = (Recording::default(), Position::Byte(0));
    let (mut nodes, mut times, mut are_deltas) = (Vec::new(), Vec::new(), true);
    let whole = json::object(source, |source, key| match key {
        "nodes" => json::array(source, |source| {
            let position = source.position();
            match json::with_value(source, Node::of)? {
                Some(node) => recording.add_node(&node, &samples.symbols)?,
                None => samples.problems.report(ProblemKind::InvalidEvent, position),
            }
            Ok(())
        }),
        "head" => read_nested(source, &mut recording, &samples, 0).map(drop),
        "samples" => {
            place = source.position();
            read_list(source, &mut nodes, index)
        }
        "timeDeltas" | "timestamps" if times.is_empty() => {
            are_deltas = key == "timeDeltas";
            read_list(source, &mut times, microseconds)
        }
        _ => json::skip(source),
    });
    match whole.and_then(|()| json::end(source)) {
        Ok(()) if nodes.len() > times.len() => {
            let count = (nodes.len() - times.len()) as u64;
            samples.problems.report_many(ProblemKind::InvalidEvent, place, count);
        }
        Ok(()) => {}
        Err(Stop::Cut) => samples.problems.report_truncation(source.position()),
        Err(Stop::Invalid(error) | Stop::Failed(error)) => return Err(error),
    }
    let mut now = 0i64;
    for (node, time) in nodes.into_iter().zip(times) {
        let Some(time) = time else {
            samples.problems.report(ProblemKind::InvalidEvent, place);
            continue;
        };
        now = if are_deltas { now.checked_add(time).ok_or_else(limits::overflow)? } else { time };
        recording.add_sample(now, node)?;
    }
    let first = recording.first_time().unwrap_or(0);
    recording.finish(&mut samples, first, place)?;
    Ok(samples.into())
}

/// The older form, in which a node holds its children. Gives the node's id.
fn read_nested(
    source: &mut Source<'_>,
    recording: &mut Recording,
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
            "lineNumber" => {
                node.call_frame.line_number = json::string(source)?.parse().unwrap_or(0)
            }
            "children" => json::array(source, |source| {
                node.children.push(read_nested(source, recording, samples, depth + 1)?);
                Ok(())
            })?,
            _ => json::skip(source)?,
        }
        Ok(())
    })?;
    recording.add_node(&node, &samples.symbols)?;
    Ok(node.id)
}
