//! Functions ranked by self time, or by any other column.

use std::io::Write;

use selftime::{Function, Measure, Profile};

use super::columns::Column;
use super::document::Document;
use super::layout::{self, Layout};
use super::sheet::{Object, Sheet};
use super::{Format, Style};
use crate::error::Written;
use selftime_core::base::text;

const USUAL_ROWS: usize = 20;

/// JSON has these whatever else it has.
pub(super) const EXACT: [&str; 4] = ["name", "calls", "self", "total"];
const READABLE: [&str; 5] = ["self", "percent", "bar", "total", "calls"];

pub(super) fn named(keys: &[&str]) -> Vec<&'static Column> {
    keys.iter().filter_map(|key| Column::named(key)).collect()
}

/// A function as a JSON object.
pub(super) fn exact<'a>(profile: &'a Profile, function: Function<'a>) -> Object<'static, 'a> {
    let layout = Layout::new(profile, Format::Json, named(&EXACT));
    let sheet = Sheet { keys: &EXACT, unit: profile.unit() };
    sheet.object(layout.cells(function)).with(layout.by(function.name()))
}

fn columns(
    format: Format,
    picked: &[&'static Column],
    sort: &'static Column,
    measure: Measure,
) -> Vec<&'static Column> {
    let mut columns: Vec<&Column> = match (format, picked) {
        (Format::Json, _) | (Format::Csv, []) => named(&EXACT),
        (_, []) => named(&READABLE),
        _ => Vec::new(),
    };
    if measure == Measure::Spans && (picked.is_empty() || format == Format::Json) {
        let after_total = columns.iter().position(|it| it.key == "total").map_or(0, |at| at + 1);
        columns.splice(after_total..after_total, named(&["critical"]));
    }
    let unpicked_sort = (picked.is_empty() || format == Format::Json).then_some(&sort);
    columns.extend(picked.iter().chain(unpicked_sort));
    columns
}

pub(crate) fn write(
    out: &mut dyn Write,
    profile: &Profile,
    style: Style,
    picked: &[&'static Column],
    sort: &'static Column,
) -> Written {
    layout::check(profile, picked.iter().copied().chain([sort]))?;
    let mut functions = profile.functions_by(|function| sort.rank(function, profile.covered()));
    let count = functions.len();
    let left_out = count.saturating_sub(style.rows(USUAL_ROWS));

    let columns = columns(style.format, picked, sort, profile.measure());
    let layout = Layout::new(profile, style.format, columns);
    let sheet = Sheet { keys: &layout.keys(), unit: profile.unit() };
    let cells = |function| layout.cells(function);
    if style.format == Format::Json {
        let mut document = Document::of(out, profile)?;
        document.value("covered", profile.covered())?.list(
            "functions",
            functions
                .take(count - left_out)
                .map(|it| sheet.object(cells(it)).with(layout.by(it.name()))),
        )?;
        return Ok(document.problems("problems", profile.problems())?.end()?);
    }
    let mut time_shown = 0;
    let shown =
        functions.by_ref().take(count - left_out).inspect(|it| time_shown += it.self_time());
    sheet.write(out, style, shown.map(cells))?;
    if style.is_for_people() {
        let time_left_out: u64 = functions.map(|function| function.self_time()).sum();
        let noun = if profile.grouping() == "name" { "function" } else { "row" };
        let covered = selftime_core::profile::summary::covered(profile)
            + selftime_core::profile::summary::of_what(profile.measure());
        let chosen = time_shown + time_left_out;
        let part =
            (chosen < profile.covered()).then(|| text::time(chosen, profile.unit()) + " of ");
        let part = part.unwrap_or_default();
        writeln!(
            out,
            "\n{part}{covered} in {}{}.",
            text::counted(count as u64, noun),
            selftime_core::profile::summary::origin(profile)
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
