//! `explain` as JSON.

use std::io::{self, Write};

use selftime::{Credit, EndedCall, Profile, Step, Steps, Timeline};
use serde::Serialize;

use super::Method;
use crate::report::document::Document;
use crate::report::sheet::Sheet;
use crate::report::top;

pub(super) fn write(
    out: &mut dyn Write,
    profile: &Profile,
    steps: Steps<'_>,
    method: Method,
    list: Option<Vec<u64>>,
) -> io::Result<()> {
    let sheet = Sheet { keys: &top::EXACT, unit: profile.unit() };
    let exact = top::named(&top::EXACT);
    let functions = profile.functions().map(|function| {
        sheet.object(exact.iter().map(|column| column.cell(function, profile.covered())).collect())
    });
    let entries = steps.iter().zip(steps.ended_calls()).map(|(step, ended)| StepEntry {
        call: ended.filter(|_| method == Method::Durations).map(CallEntry::from),
        ..step.into()
    });
    let ignored = steps.ignored().map(|end| IgnoredEntry {
        name: end.name,
        time: end.time,
        steps_before: end.steps_before,
    });
    let mut document = Document::new(out, profile.unit(), profile.measure())?;
    document.value("covered", profile.covered())?.value("events", steps.events())?;
    document.value("complete", steps.are_complete())?;
    document.list("steps", entries)?.list("ignored", ignored)?;
    document.value("timeline", steps.timeline().map(TimelineEntry::from))?.value("list", list)?;
    document.list("functions", functions)?.problems("problems", profile.problems())?.end()
}

// The public types implement no trait of serde's, so that it stays out of the interface.

#[derive(Serialize)]
struct StepEntry<'a> {
    track: &'a str,
    event: &'static str,
    name: &'a str,
    time: i64,
    instant: i64,
    depth_before: usize,
    stack_before: Vec<&'a str>,
    stack_after: Vec<&'a str>,
    credit: Option<CreditEntry<'a>>,
    totals: Vec<TotalEntry<'a>>,
    repair: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    call: Option<CallEntry<'a>>,
}

#[derive(Serialize)]
struct CreditEntry<'a> {
    name: &'a str,
    from: i64,
    to: i64,
    time: u64,
    arithmetic: String,
}

#[derive(Serialize)]
struct TotalEntry<'a> {
    name: &'a str,
    #[serde(rename = "self")]
    self_time: i128,
}

impl<'a> From<Step<'a>> for StepEntry<'a> {
    fn from(step: Step<'a>) -> Self {
        Self {
            track: step.track,
            event: if step.is_end { "end" } else { "start" },
            name: step.name,
            time: step.time,
            instant: step.instant,
            depth_before: step.depth_before,
            stack_before: step.stack_before,
            stack_after: step.stack_after,
            credit: step.credit.map(|Credit { name, from, to, time, arithmetic, .. }| {
                CreditEntry { name, from, to, time, arithmetic }
            }),
            totals: by_name(step.totals),
            repair: step.is_repair,
            call: None,
        }
    }
}

#[derive(Serialize)]
struct TimelineEntry<'a> {
    first_tick: i64,
    rows: Vec<TimelineRow<'a>>,
    levels: Vec<TimelineRow<'a>>,
}

#[derive(Serialize)]
struct TimelineRow<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    level: Option<usize>,
    ticks: String,
}

impl<'a> From<Timeline<'a>> for TimelineEntry<'a> {
    fn from(timeline: Timeline<'a>) -> Self {
        let row = |name, level, ticks| TimelineRow { name, level, ticks };
        let rows = timeline.rows.into_iter().map(|(name, ticks)| row(name, None, ticks));
        let levels = timeline.levels.into_iter().map(|it| row(it.0, Some(it.1), it.2));
        Self { first_tick: timeline.first_tick, rows: rows.collect(), levels: levels.collect() }
    }
}

#[derive(Serialize)]
struct IgnoredEntry<'a> {
    name: &'a str,
    time: i64,
    steps_before: usize,
}

#[derive(Serialize)]
struct CallEntry<'a> {
    start: i64,
    duration: u64,
    arithmetic: String,
    changes: Vec<TotalEntry<'a>>,
    totals: Vec<TotalEntry<'a>>,
}

impl<'a> From<EndedCall<'a>> for CallEntry<'a> {
    fn from(call: EndedCall<'a>) -> Self {
        let EndedCall { start, duration, arithmetic, changes, totals, .. } = call;
        Self { start, duration, arithmetic, changes: by_name(changes), totals: by_name(totals) }
    }
}

fn by_name(times: Vec<(&str, impl Into<i128>)>) -> Vec<TotalEntry<'_>> {
    times.into_iter().map(|(name, time)| TotalEntry { name, self_time: time.into() }).collect()
}
