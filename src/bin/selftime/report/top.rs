//! Functions ranked by self time, or by any other column.

use std::io::Write;

use selftime::{Function, Measure, Profile};

use super::columns::Column;
use super::document::Document;
use super::sheet::{Object, Sheet};
use super::{Format, Style};
use crate::error::{Error, Written};
use crate::text;

const USUAL_ROWS: usize = 20;

/// JSON has these whatever else it has.
pub(super) const EXACT: [&str; 4] = ["name", "calls", "self", "total"];
const READABLE: [&str; 5] = ["self", "percent", "bar", "total", "calls"];

pub(super) fn named(keys: &[&str]) -> Vec<&'static Column> {
    keys.iter().filter_map(|key| Column::named(key)).collect()
}

/// A function as a JSON object.
pub(super) fn exact<'a>(profile: &Profile, function: Function<'a>) -> Object<'static, 'a> {
    let cells = named(&EXACT).into_iter().map(|column| column.cell(function, profile.covered()));
    Sheet { keys: &EXACT, unit: profile.unit() }.object(cells.collect())
}

fn columns(
    format: Format,
    picked: &[&'static Column],
    sort: &'static Column,
    measure: Measure,
) -> Vec<&'static Column> {
    let mut columns: Vec<&Column> = match (format, picked) {
        (Format::Json, _) | (Format::Csv, []) => named(&EXACT),
        (Format::Csv, _) => named(&["name"]),
        (_, []) => named(&READABLE),
        _ => Vec::new(),
    };
    if measure == Measure::Spans && (picked.is_empty() || format == Format::Json) {
        let after_total = columns.iter().position(|it| it.key == "total").map_or(0, |at| at + 1);
        columns.splice(after_total..after_total, named(&["critical"]));
    }
    let unpicked_sort = (picked.is_empty() || format == Format::Json).then_some(&sort);
    for &column in picked.iter().chain(unpicked_sort).chain(&Column::named("name")) {
        if columns.iter().all(|present| present.key != column.key) {
            columns.push(column);
        }
    }
    match format {
        Format::Json | Format::Csv => columns.retain(|column| column.key != "bar"),
        _ => columns.sort_by_key(|column| column.key == "name"),
    }
    columns
}

pub(crate) fn write(
    out: &mut dyn Write,
    profile: &Profile,
    style: Style,
    picked: &[&'static Column],
    sort: &'static Column,
) -> Written {
    if picked.iter().chain([&sort]).any(|column| column.key == "critical") {
        profile.functions().next().map(|function| function.critical_time()).transpose()?;
    }
    if !profile.measure().has_calls() && picked.iter().chain([&sort]).any(|it| it.key == "calls") {
        return Err(Error::new("the column `calls` needs single calls, which samples do not have")
            .with_fix("leave it out, or record a trace of calls")
            .into());
    }
    let functions = profile.functions_by(|function| sort.rank(function, profile.covered()));
    let count = functions.len();
    let left_out = count.saturating_sub(style.rows(USUAL_ROWS));

    let columns = columns(style.format, picked, sort, profile.measure());
    let keys: Vec<_> = columns.iter().map(|column| column.key).collect();
    let sheet = Sheet { keys: &keys, unit: profile.unit() };
    let mut time_left_out = profile.covered();
    let cells = functions.take(count - left_out).map(|function| {
        time_left_out -= function.self_time();
        columns.iter().map(|column| column.cell(function, profile.covered())).collect()
    });
    if style.format == Format::Json {
        let mut document = Document::of(out, profile)?;
        document
            .value("covered", profile.covered())?
            .list("functions", cells.map(|cells| sheet.object(cells)))?;
        return Ok(document.problems("problems", profile.problems())?.end()?);
    }
    sheet.write(out, style, cells)?;
    if style.is_for_people() {
        let noun = if profile.grouping() == "name" { "function" } else { "row" };
        let covered = crate::summary::covered(profile) + crate::summary::of_what(profile.measure());
        writeln!(
            out,
            "\n{covered} in {}{}.",
            text::counted(count as u64, noun),
            crate::summary::origin(profile)
        )?;
        if left_out > 0 {
            let share = text::percent(time_left_out, profile.covered());
            writeln!(
                out,
                "{left_out} more not shown ({share:.1}% of the time); --limit 0 shows all."
            )?;
        }
    }
    Ok(())
}
