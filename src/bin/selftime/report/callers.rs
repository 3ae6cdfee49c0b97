//! Who calls a function, and what it calls.

use std::io::Write;

use selftime::{Edge, Function, Measure, Profile};

use super::document::Document;
use super::sheet::{Cell, Sheet};
use super::{Format, Style};
use crate::error::{Error, Result, Written};
use crate::messages;
use crate::text::{self, quoted};

const USUAL_ROWS: usize = 20;
const CANDIDATES: usize = 10;

/// The whole name, or else a part that only one name has, in its own case or else in any.
pub(super) fn find<'a>(profile: &'a Profile, wanted: &str) -> Result<Function<'a>> {
    if let Some(function) = profile.function(wanted) {
        return Ok(function);
    }
    let mut names: Vec<_> = profile.functions().map(|function| function.name()).collect();
    let lower = wanted.to_lowercase();
    let mut found: Vec<_> = names.iter().copied().filter(|name| name.contains(wanted)).collect();
    if found.is_empty() {
        found.extend(names.iter().filter(|name| name.to_lowercase().contains(&lower)));
    }
    if let [name] = found[..]
        && let Some(function) = profile.function(name)
    {
        return Ok(function);
    }
    let (cause, fix) = if found.is_empty() {
        messages::sort_by_likeness(&mut names, wanted);
        (format!("no function has {} in its name", quoted(wanted)), "the nearest names are")
    } else {
        names = found;
        (
            format!("{} is part of {} names", quoted(wanted), names.len()),
            "give more of one of these",
        )
    };
    let candidates: String = names
        .iter()
        .take(CANDIDATES)
        .map(|name| format!("\n{}", text::fit(&text::printable(name), 200)))
        .collect();
    Err(Error::new(cause).with_fix(format!("{fix}:{candidates}")))
}

/// An edge, with the name of the function at its other end.
fn exact<'a>(&(other, edge): &(&'a str, &Edge<'a>), measure: Measure) -> Vec<Cell<'a>> {
    vec![Cell::Name(other, 0), Cell::Count(edge.calls()).of_calls(measure), Cell::Time(edge.time())]
}

pub(crate) fn write(out: &mut dyn Write, profile: &Profile, style: Style, name: &str) -> Written {
    let function = find(profile, name)?;
    let edges = profile.callers_and_callees(function.name())?;
    let inward = edges.iter().filter(|edge| edge.callee() == function.name());
    let outward = edges.iter().filter(|edge| edge.caller() == Some(function.name()));
    let callers: Vec<_> = inward.filter_map(|edge| Some((edge.caller()?, edge))).collect();
    let callees: Vec<_> = outward.map(|edge| (edge.callee(), edge)).collect();
    let outermost = edges.iter().find(|edge| edge.caller().is_none());
    let (outermost_calls, outermost_time) = outermost.map_or((0, 0), |it| (it.calls(), it.time()));
    let most = style.rows(USUAL_ROWS);
    let (unit, measure) = (profile.unit(), profile.measure());

    if style.format == Format::Json {
        let sheet = Sheet { keys: &["name", "calls", "time"], unit };
        let mut document = Document::of(out, profile)?;
        document.value("covered", profile.covered())?;
        document.value("function", super::top::exact(profile, function))?;
        document.value(
            "outermost",
            Sheet { keys: &["calls", "time"], unit }.object(vec![
                Cell::Count(outermost_calls).of_calls(measure),
                Cell::Time(outermost_time),
            ]),
        )?;
        document.list(
            "callers",
            callers.iter().take(most).map(|edge| sheet.object(exact(edge, measure))),
        )?;
        document.list(
            "callees",
            callees.iter().take(most).map(|edge| sheet.object(exact(edge, measure))),
        )?;
        return Ok(document.problems("problems", profile.problems())?.end()?);
    }
    let sides = [("caller", &callers), ("callee", &callees)];
    if style.format == Format::Csv {
        let rows = sides.iter().flat_map(|&(side, edges)| {
            edges
                .iter()
                .take(most)
                .map(move |edge| [vec![Cell::Word(side)], exact(edge, measure)].concat())
        });
        return Ok(
            Sheet { keys: &["relation", "name", "calls", "time"], unit }.write(out, style, rows)?
        );
    }

    let time = |time| text::time_with_unit(time, unit);
    let [own, total] = [function.self_time(), function.total_time()].map(time);
    let calls = function.known_calls().map(|calls| format!(", {}", text::counted(calls, "call")));
    let figures = format!(": self {own}, total {total}{}", calls.unwrap_or_default());
    writeln!(out, "{}{figures}", style.inline(function.name(), figures.chars().count()))?;
    if outermost_time > 0 && !measure.has_calls() {
        writeln!(out, "\nNothing calls it in {}.", time(outermost_time))?;
    } else if outermost_calls > 0 || outermost_time > 0 {
        writeln!(
            out,
            "\nNothing calls it in {} ({}).",
            text::counted(outermost_calls, "call"),
            time(outermost_time)
        )?;
    }
    for (side, edges) in sides.into_iter().filter(|(_, edges)| !edges.is_empty()) {
        let rows = edges.iter().take(most).map(|&(other, edge)| {
            let share = Cell::Percent(text::percent(edge.time(), function.total_time()));
            vec![
                Cell::Time(edge.time()),
                share,
                Cell::Count(edge.calls()).of_calls(measure),
                Cell::Name(other, 0),
            ]
        });
        writeln!(out)?;
        Sheet { keys: &["time", "percent", "calls", side], unit }.write(out, style, rows)?;
        if edges.len() > most {
            writeln!(out, "\n{} more not shown; --limit 0 shows all.", edges.len() - most)?;
        }
    }
    Ok(())
}
