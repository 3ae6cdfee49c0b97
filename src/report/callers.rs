//! Who calls a function, and what it calls.

use std::io::Write;

use super::document::Document;
use super::edges::{Edge, edges};
use super::sheet::{Cell, Sheet};
use super::{Format, Style, Written, text};
use crate::base::error::{Error, Result, quoted};
use crate::base::ids::RowId;
use crate::profile::Profile;

const USUAL_ROWS: usize = 20;
const CANDIDATES: usize = 10;

/// The whole name, or else a part that only one name has, in its own case or else in any.
fn find(profile: &Profile, wanted: &str) -> Result<RowId> {
    let mut rows = profile.ranking();
    let (name, lower) = (|row: &RowId| profile.names.text(*row), wanted.to_lowercase());
    let tests: [&dyn Fn(&str) -> bool; 3] =
        [&|name| name == wanted, &|name| name.contains(wanted), &|name| {
            name.to_lowercase().contains(&lower)
        }];
    let matching = |test: &&dyn Fn(&str) -> bool| {
        rows.iter().copied().filter(|row| test(name(row))).collect::<Vec<_>>()
    };
    let (cause, fix) = match tests.iter().map(matching).find(|found| !found.is_empty()) {
        Some(found) if found.len() == 1 => return Ok(found[0]),
        Some(found) => {
            rows = found;
            (
                format!("{} is part of {} names", quoted(wanted), rows.len()),
                "give more of one of these",
            )
        }
        None => {
            let likeness = |row: &RowId| {
                strsim::jaro_winkler(&lower, &text::fit(name(row), 100).to_lowercase())
            };
            rows.sort_by_cached_key(|row| std::cmp::Reverse((likeness(row) * 1e6) as u32));
            (format!("no function has {} in its name", quoted(wanted)), "the nearest names are")
        }
    };
    let candidates: String = rows
        .iter()
        .take(CANDIDATES)
        .map(|row| format!("\n{}", text::fit(&text::printable(name(row)), 200)))
        .collect();
    Err(Error::usage(cause).with_fix(format!("{fix}:{candidates}")))
}

pub(crate) fn write(out: &mut dyn Write, profile: &Profile, style: Style, name: &str) -> Written {
    let row = find(profile, name)?;
    let function = profile.function_at(row);
    let edges = edges(profile, |caller, callee| caller == Some(row) || callee == row)?;
    let callers: Vec<_> = edges
        .iter()
        .filter(|edge| edge.callee == row)
        .filter_map(|edge| Some((edge.caller?, edge)))
        .collect();
    let callees: Vec<_> = edges
        .iter()
        .filter(|edge| edge.caller == Some(row))
        .map(|edge| (edge.callee, edge))
        .collect();
    let outermost = edges.iter().find(|edge| edge.caller.is_none()).copied().unwrap_or_default();
    let most = style.rows(USUAL_ROWS);
    let exact = |&(other, edge): &(RowId, &Edge)| {
        vec![
            Cell::Name(profile.names.text(other), 0),
            Cell::Count(edge.calls),
            Cell::Time(edge.time),
        ]
    };
    let unit = profile.unit;

    if style.format == Format::Json {
        let sheet = Sheet { keys: &["name", "calls", "time"], unit };
        let own = vec![
            Cell::Name(function.name(), 0),
            Cell::Count(function.calls()),
            Cell::Time(function.self_time()),
            Cell::Time(function.total_time()),
        ];
        let mut document = Document::new(out, unit)?;
        document.value("covered", profile.covered)?;
        document.value(
            "function",
            Sheet { keys: &["name", "calls", "self", "total"], unit }.object(own),
        )?;
        document.value(
            "outermost",
            Sheet { keys: &["calls", "time"], unit }
                .object(vec![Cell::Count(outermost.calls), Cell::Time(outermost.time)]),
        )?;
        document
            .list("callers", callers.iter().take(most).map(|edge| sheet.object(exact(edge))))?;
        document
            .list("callees", callees.iter().take(most).map(|edge| sheet.object(exact(edge))))?;
        return Ok(document.problems("problems", profile.problems())?.end()?);
    }
    let sides = [("caller", &callers), ("callee", &callees)];
    if style.format == Format::Csv {
        let rows = sides.iter().flat_map(|&(side, edges)| {
            edges.iter().take(most).map(move |edge| [vec![Cell::Word(side)], exact(edge)].concat())
        });
        return Ok(
            Sheet { keys: &["relation", "name", "calls", "time"], unit }.write(out, style, rows)?
        );
    }

    let time = |time| text::time_with_unit(time, unit);
    let name = if style.format == Format::Markdown {
        text::markdown(function.name())
    } else {
        text::printable(function.name()).into()
    };
    let calls = text::counted(function.calls(), "call");
    writeln!(
        out,
        "{name}: self {}, total {}, {calls}",
        time(function.self_time()),
        time(function.total_time())
    )?;
    if outermost.calls > 0 || outermost.time > 0 {
        writeln!(
            out,
            "\nNothing calls it in {} ({}).",
            text::counted(outermost.calls, "call"),
            time(outermost.time)
        )?;
    }
    for (side, edges) in sides.into_iter().filter(|(_, edges)| !edges.is_empty()) {
        let rows = edges.iter().take(most).map(|&(other, edge)| {
            let share = Cell::Percent(text::percent(edge.time, function.total_time()));
            vec![
                Cell::Time(edge.time),
                share,
                Cell::Count(edge.calls),
                Cell::Name(profile.names.text(other), 0),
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
