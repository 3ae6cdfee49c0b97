//! The computation, event by event: to learn the algorithm from, or to audit a result.

use std::io::{self, Write};

use selftime::{Profile, Step, Steps, Timeline, Unit};
use unicode_width::UnicodeWidthStr;

use super::columns::SELF_TIME;
use super::document::Document;
use super::sheet::Sheet;
use super::{Format, Style, list, top};
use crate::error::{Error, Written};
use crate::json::{StepEntry, TimelineEntry};
use crate::text;

pub(crate) const USUAL_EVENTS: usize = 100;
pub(crate) const MOST_EVENTS: usize = 1_000_000;
const LONGEST_LIST: usize = 200;

fn short(name: &str) -> String {
    text::fit(&text::printable(name), 40).into_owned()
}

pub(crate) fn write(
    out: &mut dyn Write,
    profile: &Profile,
    style: Style,
    length: Option<u64>,
) -> Written {
    let steps = profile.steps().map_err(|_| {
        Error::new("explain needs the events of one trace, and a saved profile or a directory of traces has none").with_fix("name one trace")
    })?;
    let timeline = steps.timeline();
    let list = match list::self_times(profile, length) {
        Err(error) if length.is_some() => return Err(error.into()),
        list => list.ok().filter(|list| list.len() <= LONGEST_LIST),
    };
    if style.format == Format::Json {
        let sheet = Sheet { keys: &top::EXACT, unit: profile.unit() };
        let exact = top::named(&top::EXACT);
        let functions = profile.functions().map(|function| {
            sheet.object(
                exact.iter().map(|column| column.cell(function, profile.covered())).collect(),
            )
        });
        let mut document = Document::new(out, profile.unit(), profile.measure())?;
        document
            .value("covered", profile.covered())?
            .value("events", steps.events())?
            .value("complete", steps.are_complete())?;
        document
            .list("steps", steps.iter().map(StepEntry::from))?
            .value("timeline", timeline.map(TimelineEntry::from))?
            .value("list", list)?;
        return Ok(document
            .list("functions", functions)?
            .problems("problems", profile.problems())?
            .end()?);
    }

    write_steps(out, profile, steps)?;
    if let Some(timeline) = timeline {
        write_timeline(out, &timeline)?;
    }
    match list {
        Some(list) => writeln!(out, "\nResult, by id: {list:?}")?,
        None => {
            writeln!(out, "\nResult:")?;
            top::write(out, profile, Style { limit: None, ..style }, &[], SELF_TIME)?;
        }
    }
    Ok(())
}

fn write_steps(out: &mut dyn Write, profile: &Profile, steps: Steps<'_>) -> io::Result<()> {
    writeln!(out, "At each event, the time since the last one goes to the function on top of the")?;
    writeln!(out, "stack. Then a start pushes its function, and an end pops it.")?;
    match profile.unit() {
        Unit::Ticks if steps.has_inclusive_ends() => {
            writeln!(
                out,
                "An end at t means the end of tick t, so that tick counts too: hence the + 1,"
            )?;
            writeln!(out, "and the next interval begins at t + 1.")?;
        }
        Unit::Ticks => writeln!(out, "Times are ticks, and an end closes at its own timestamp.")?,
        _ => writeln!(out, "Times are nanoseconds, and an end closes at its own timestamp.")?,
    }
    let mut track = "";
    for (number, step) in (1..).zip(steps.iter()) {
        if std::mem::replace(&mut track, step.track) != step.track {
            writeln!(out, "\nTrack {}", text::printable(track))?;
        }
        write_step(out, number, &step)?;
    }
    if !steps.are_complete() {
        writeln!(
            out,
            "\nStopped after {} of {} events; --limit shows more. The result counts them all.",
            steps.iter().len(),
            steps.events()
        )?;
    }
    Ok(())
}

fn write_step(out: &mut dyn Write, number: usize, step: &Step<'_>) -> io::Result<()> {
    const SHOWN_CALLS: usize = 8;
    let stack = |names: &[&str]| {
        let (outer, inner) = names.split_at(names.len().saturating_sub(SHOWN_CALLS));
        let names = outer
            .first()
            .map(|_| "…".to_owned())
            .into_iter()
            .chain(inner.iter().map(|name| short(name)));
        format!("[{}]", names.collect::<Vec<_>>().join(", "))
    };
    let event = if step.is_end { "end" } else { "start" };
    writeln!(out, "\n{number}. {}:{}:{}", short(step.name), event, step.time)?;
    writeln!(out, "   stack   {} → {}", stack(&step.stack_before), stack(&step.stack_after))?;
    match &step.credit {
        Some(credit) => writeln!(
            out,
            "   credit  [{}, {}) to {}: {}",
            credit.from,
            credit.to,
            short(credit.name),
            credit.arithmetic
        )?,
        None => writeln!(out, "   credit  none: nothing was running")?,
    }
    let totals: Vec<_> = step
        .totals
        .iter()
        .map(|(name, self_time)| format!("{}: {self_time}", short(name)))
        .collect();
    writeln!(out, "   totals  {}", totals.join(", "))
}

fn write_timeline(out: &mut dyn Write, timeline: &Timeline<'_>) -> io::Result<()> {
    let count = timeline.rows.first().map_or(0, |(_, ticks)| ticks.len());
    let names: Vec<_> = timeline.rows.iter().map(|(name, _)| short(name)).collect();
    let name_width = names.iter().map(|name| name.width()).chain(["tick".len()]).max().unwrap_or(0);
    writeln!(out, "\nTimeline (# running, - paused by a callee, . not on the stack)")?;
    let mut line = |name: &str, cells: &str| {
        writeln!(
            out,
            "{name}{}  {}",
            " ".repeat(name_width.saturating_sub(name.width())),
            cells.trim_end()
        )
    };

    // Few ticks each get their number; of many, every tenth does.
    let labels: Vec<_> = (timeline.first_tick..).take(count).map(|tick| tick.to_string()).collect();
    let widest = labels.iter().map(String::len).max().unwrap_or(0);
    let (cell, every) = if count * (widest + 1) <= 72 {
        (widest + 1, 1)
    } else {
        (1, (widest + 1).next_multiple_of(10))
    };
    line(
        "tick",
        &labels
            .iter()
            .step_by(every)
            .map(|label| format!("{label:0$}", cell * every))
            .collect::<String>(),
    )?;
    for (name, (_, ticks)) in names.iter().zip(&timeline.rows) {
        line(name, &ticks.chars().map(|state| format!("{state:cell$}")).collect::<String>())?;
    }
    Ok(())
}
