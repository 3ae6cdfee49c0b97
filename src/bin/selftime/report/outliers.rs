//! What the slowest calls of a function spend their time on, beside the typical ones.

use std::io::Write;

use selftime::{MeanChange, Profile};
use selftime_core::base::text;

use super::cell::Cell;
use super::document::Document;
use super::keys::By;
use super::sheet::Sheet;
use super::{Format, Style, means, write_what_counts};
use crate::error::Written;

const USUAL_ROWS: usize = 20;

const FOR_PEOPLE: &[&str] =
    &["typical", "slowest", "change", "percent_change", "calls", "change", "name"];
const FOR_PROGRAMS: &[&str] = &[
    "name",
    "self_typical",
    "self_slowest",
    "self_change",
    "percent_change",
    "calls_typical",
    "calls_slowest",
    "calls_change",
];

fn cells<'a>(change: &'a MeanChange, style: Style) -> Vec<Cell<'a>> {
    let name = [Cell::Name(change.name(), 0)];
    let (times, calls) = (means::time_cells(change.self_time()), means::call_cells(change));
    match style.is_for_people() {
        true => [&times[..], &calls[1..], &name].concat(),
        false => [&name[..], &times, &calls].concat(),
    }
}

pub(crate) fn write(out: &mut dyn Write, profile: &Profile, style: Style) -> Written {
    let (outliers, unit) = (profile.outliers()?, profile.unit());
    let sheet = Sheet { keys: if style.is_for_people() { FOR_PEOPLE } else { FOR_PROGRAMS }, unit };
    let shown = outliers.changes().iter().take(style.rows(USUAL_ROWS));
    let ([typical, slowest], duration) = (outliers.calls(), outliers.duration());
    if style.format == Format::Json {
        let mut document = Document::new(out, unit, profile.measure())?;
        document.value("name", outliers.name())?.value("calls", outliers.all_calls())?;
        document.value("calls_typical", typical)?.value("calls_slowest", slowest)?;
        document.value("duration_typical", duration[0])?.value("duration_slowest", duration[1])?;
        let rows = shown.map(|it| sheet.object(cells(it, style)).with(By::of(profile, it.name())));
        return Ok(document
            .list("functions", rows)?
            .problems("problems", profile.problems())?
            .end()?);
    }
    let left_out = outliers.changes().len() - shown.len();
    sheet.write(out, style, shown.map(|change| cells(change, style)))?;
    if !style.is_for_people() {
        return Ok(());
    }
    write_what_counts(out, profile.measure())?;
    let calls = format!("{} of ", text::counted(outliers.all_calls(), "call"));
    let [usual, slow] = duration.map(|time| text::time_with_unit(time, unit));
    writeln!(out, "\n{calls}{}.", style.inline(outliers.name(), calls.len() + 1))?;
    writeln!(
        out,
        "The middle {typical} take {usual} each, and the slowest {slowest} take {slow}."
    )?;
    if left_out > 0 {
        writeln!(out, "{left_out} more not shown; --limit 0 shows all.")?;
    }
    Ok(())
}
