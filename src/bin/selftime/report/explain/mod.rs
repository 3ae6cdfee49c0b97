//! The computation, event by event: to learn the algorithm from, or to audit a result.

mod json;

use std::io::{self, Write};

use selftime::{EndedCall, Profile, Step, Steps, Timeline};
use unicode_width::UnicodeWidthStr;

use super::columns::SELF_TIME;
use super::{Format, Style, list, top};
use crate::error::{Error, Written};
use selftime_core::base::text;
use selftime_report::lesson;

pub(crate) const USUAL_EVENTS: usize = 100;
pub(crate) const MOST_EVENTS: usize = 1_000_000;

const DURATIONS_METHOD: &str = "\
A start pushes its function and its time. At an end, the call's whole duration
is added to its function and taken off its caller's, which was paused so long.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// Each interval goes to the top of the stack
    Stack,
    /// Each call's duration goes to its function, and is taken off its caller's
    Durations,
}

pub(crate) fn write(
    out: &mut dyn Write,
    profile: &Profile,
    style: Style,
    method: Method,
    length: Option<u64>,
) -> Written {
    if profile.examples().len() == 1 {
        return write_one(out, profile, style, method, length);
    }
    if style.format == Format::Json {
        let error = Error::new("the input holds several examples, and JSON explains one");
        return Err(error.with_fix("give one of them, or use --format table").into());
    }
    for (number, example) in (1..).zip(profile.examples()) {
        writeln!(out, "{}Example {number}\n", if number > 1 { "\n" } else { "" })?;
        write_one(out, example, style, method, length)?;
    }
    Ok(())
}

fn write_one(
    out: &mut dyn Write,
    profile: &Profile,
    style: Style,
    method: Method,
    length: Option<u64>,
) -> Written {
    if profile.measure() == selftime::Measure::GpuTime {
        let cause =
            "explain follows the stack walk, and GPU time by operator does not come from one";
        return Err(Error::new(cause).with_fix("leave out --gpu").into());
    }
    let steps = profile.steps().map_err(|_| {
        Error::new("explain needs the starts and ends of one trace, and saved profiles, samples, spans and directories have none").with_fix("name one trace")
    })?;
    let list = match list::self_times(profile, length) {
        Err(error) if length.is_some() => return Err(error.into()),
        list => list.ok().filter(|list| list.len() <= lesson::LONGEST_LIST),
    };
    if style.format == Format::Json {
        return Ok(json::write(out, profile, steps, method, list)?);
    }
    let rule = if method == Method::Stack { lesson::STACK_METHOD } else { DURATIONS_METHOD };
    writeln!(out, "{rule}\n{}", lesson::times(steps, profile.unit()))?;
    write_steps(out, steps, method)?;
    if let Some(timeline) = steps.timeline() {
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

fn write_steps(out: &mut dyn Write, steps: Steps<'_>, method: Method) -> io::Result<()> {
    let (mut track, mut ignored) = ("", steps.ignored().peekable());
    let mut write_ignored = |out: &mut dyn Write, steps_before: usize| {
        while let Some(end) = ignored.next_if(|end| end.steps_before <= steps_before) {
            writeln!(out, "\n   {}", lesson::ignored(end))?;
        }
        io::Result::Ok(())
    };
    for (index, (step, ended)) in steps.iter().zip(steps.ended_calls()).enumerate() {
        write_ignored(out, index)?;
        if std::mem::replace(&mut track, step.track) != step.track {
            writeln!(out, "\nTrack {}", text::printable(track))?;
        }
        let lines = match method {
            Method::Stack => lesson::lines(&step),
            Method::Durations => lines_by_durations(&step, ended),
        };
        writeln!(out, "\n{}. {}\n   {}", index + 1, lesson::entry(&step), lines.join("\n   "))?;
    }
    write_ignored(out, usize::MAX)?;
    if !steps.are_complete() {
        let (shown, all) = (steps.iter().len(), steps.events());
        let way_on = if shown < MOST_EVENTS { "--limit shows more" } else { "that is the most" };
        writeln!(
            out,
            "\nStopped after {shown} of {all} events; {way_on}. The result counts them all."
        )?;
    }
    Ok(())
}

fn lines_by_durations(step: &Step<'_>, ended: Option<EndedCall<'_>>) -> Vec<String> {
    let Some(call) = ended else { return vec![lesson::stack(step)] };
    let changes = call.changes.iter().enumerate().map(|(index, &(name, change))| match index {
        0 => format!("{change} to {}", lesson::short(name)),
        _ => format!("{} off {}", -change, lesson::short(name)),
    });
    vec![
        lesson::stack(step),
        format!("call    [{}, {}): {}", call.start, step.instant, call.arithmetic),
        format!("credit  {}", changes.collect::<Vec<_>>().join(", ")),
        lesson::totals(&call.totals),
    ]
}

fn write_timeline(out: &mut dyn Write, timeline: &Timeline<'_>) -> io::Result<()> {
    let (legend, rows) = lesson::timeline(timeline);
    let count = rows.first().map_or(0, |(_, ticks)| ticks.len());
    let name_width = rows.iter().map(|row| row.0.width()).fold("tick".len(), usize::max);
    writeln!(out, "\nTimeline ({legend})")?;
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
    for (name, ticks) in &rows {
        line(name, &ticks.chars().map(|state| format!("{state:cell$}")).collect::<String>())?;
    }
    Ok(())
}
