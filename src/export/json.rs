//! The JSON that the page and the command have in common.
//!
//! The command compiles this file too, so it imports only what is public, and `text`.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;

use super::text;
use crate::{Credit, Step, Timeline};

/// Escapes more than JSON needs: what a terminal obeys and, in a page, what ends a script.
struct Inert {
    is_in_page: bool,
}

impl Formatter for Inert {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        mut rest: &str,
    ) -> io::Result<()> {
        let needs_escape =
            |c| text::is_active(c) || (self.is_in_page && matches!(c, '<' | '>' | '&'));
        while let Some((at, c)) = rest.char_indices().find(|&(_, c)| needs_escape(c)) {
            write!(out, "{}\\u{:04x}", &rest[..at], u32::from(c))?;
            rest = &rest[at + c.len_utf8()..];
        }
        out.write_all(rest.as_bytes())
    }
}

pub(crate) fn write_json(
    out: &mut dyn Write,
    value: &impl Serialize,
    is_in_page: bool,
) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Inert { is_in_page }))?)
}

// The public types implement no trait of serde's, so that it stays out of the interface.

#[derive(Serialize)]
pub(crate) struct StepEntry<'a> {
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
    self_time: u64,
}

impl<'a> From<Step<'a>> for StepEntry<'a> {
    fn from(step: Step<'a>) -> Self {
        let totals =
            step.totals.into_iter().map(|(name, self_time)| TotalEntry { name, self_time });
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
            totals: totals.collect(),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct TimelineEntry<'a> {
    first_tick: i64,
    rows: Vec<TimelineRow<'a>>,
}

#[derive(Serialize)]
struct TimelineRow<'a> {
    name: &'a str,
    ticks: String,
}

impl<'a> From<Timeline<'a>> for TimelineEntry<'a> {
    fn from(timeline: Timeline<'a>) -> Self {
        let rows = timeline.rows.into_iter().map(|(name, ticks)| TimelineRow { name, ticks });
        Self { first_tick: timeline.first_tick, rows: rows.collect() }
    }
}
