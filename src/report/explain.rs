//! The computation, event by event: to learn the algorithm from, or to audit a result.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::columns::SELF_TIME;
use super::document::Document;
use super::replay::{self, ABSENT, PAUSED, RUNNING, Scene, Timeline};
use super::sheet::Sheet;
use super::{Format, Style, Written, list, text, top};
use crate::base::error::Error;
use crate::base::time::Unit;
use crate::profile::{Profile, Steps};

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
    let steps = profile.steps.as_ref().ok_or_else(|| {
        Error::usage("explain needs the events of one trace, and a saved profile or a directory of traces has none").with_fix("name one trace")
    })?;
    let timeline = replay::timeline(profile, steps).filter(|_| profile.unit == Unit::Ticks);
    let list = match list::self_times(profile, length) {
        Err(error) if length.is_some() => return Err(error.into()),
        list => list.ok().filter(|list| list.len() <= LONGEST_LIST),
    };
    if style.format == Format::Json {
        let sheet = Sheet { keys: &top::EXACT, unit: profile.unit };
        let exact = top::named(&top::EXACT);
        let functions = profile.ranking().into_iter().map(|row| {
            sheet.object(exact.iter().map(|column| column.cell(profile, row)).collect())
        });
        let mut document = Document::new(out, profile.unit)?;
        document
            .value("covered", profile.covered)?
            .value("events", steps.count)?
            .value("complete", steps.are_complete())?;
        document
            .list("steps", replay::scenes(profile, steps))?
            .value("timeline", timeline)?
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

fn write_steps(out: &mut dyn Write, profile: &Profile, steps: &Steps) -> io::Result<()> {
    writeln!(out, "At each event, the time since the last one goes to the function on top of the")?;
    writeln!(out, "stack. Then a start pushes its function, and an end pops it.")?;
    match profile.unit {
        Unit::Ticks if steps.has_inclusive_ends => {
            writeln!(
                out,
                "An end at t means the end of tick t, so that tick counts too: hence the + 1,"
            )?;
            writeln!(out, "and the next interval begins at t + 1.")?;
        }
        Unit::Ticks => writeln!(out, "Times are ticks, and an end closes at its own timestamp.")?,
        Unit::Nanoseconds => {
            writeln!(out, "Times are nanoseconds, and an end closes at its own timestamp.")?
        }
    }
    let mut track = "";
    for (number, scene) in (1..).zip(replay::scenes(profile, steps)) {
        if std::mem::replace(&mut track, scene.track) != scene.track {
            writeln!(out, "\nTrack {}", text::printable(track))?;
        }
        write_scene(out, number, &scene)?;
    }
    if !steps.are_complete() {
        writeln!(
            out,
            "\nStopped after {} of {} events; --limit shows more. The result counts them all.",
            steps.kept.len(),
            steps.count
        )?;
    }
    Ok(())
}

fn write_scene(out: &mut dyn Write, number: usize, scene: &Scene<'_>) -> io::Result<()> {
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
    writeln!(out, "\n{number}. {}:{}:{}", short(scene.name), scene.event, scene.time)?;
    writeln!(out, "   stack   {} → {}", stack(&scene.stack_before), stack(&scene.stack_after))?;
    match &scene.credit {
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
    let totals: Vec<_> = scene
        .totals
        .iter()
        .map(|total| format!("{}: {}", short(total.name), total.self_time))
        .collect();
    writeln!(out, "   totals  {}", totals.join(", "))
}

fn write_timeline(out: &mut dyn Write, timeline: &Timeline<'_>) -> io::Result<()> {
    let count = timeline.rows.first().map_or(0, |row| row.ticks.len());
    let names: Vec<_> = timeline.rows.iter().map(|row| short(row.name)).collect();
    let name_width = names.iter().map(|name| name.width()).chain(["tick".len()]).max().unwrap_or(0);
    writeln!(
        out,
        "\nTimeline ({RUNNING} running, {PAUSED} paused by a callee, {ABSENT} not on the stack)"
    )?;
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
    for (name, row) in names.iter().zip(&timeline.rows) {
        line(name, &row.ticks.chars().map(|state| format!("{state:cell$}")).collect::<String>())?;
    }
    Ok(())
}
