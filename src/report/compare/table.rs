//! A comparison as a table, Markdown, CSV or JSON.

use std::io::{self, Write};

use super::{Comparison, Row, change, percent_change};
use crate::report::document::Document;
use crate::report::sheet::{Cell, Sheet};
use crate::report::{Format, Style, Written, text};

const USUAL_ROWS: usize = 20;

type Column = (&'static str, for<'a> fn(&Row<'a>) -> Cell<'a>);

fn percent<'a>(row: &Row<'a>) -> Cell<'a> {
    percent_change(row.self_time).map_or(Cell::Missing, Cell::PercentChange)
}

fn quartile<'a>(row: &Row<'a>, side: usize, which: usize) -> Cell<'a> {
    row.spread.map_or(Cell::Missing, |spread| Cell::Time(spread[side][which]))
}

fn status(row: &Row<'_>) -> &'static str {
    match row.is_present {
        [false, _] => "new",
        [_, false] => "vanished",
        _ if row.self_time[0] == row.self_time[1] && row.calls[0] == row.calls[1] => "unchanged",
        _ => "changed",
    }
}

fn columns(comparison: &Comparison<'_>, style: Style) -> Vec<Column> {
    let name: Column = ("name", |row| Cell::Name(row.name, 0));
    let chance: Column = ("p", |row| row.chance.map_or(Cell::Missing, Cell::Probability));
    let has_runs = comparison.runs.is_some();
    if !style.is_for_people() {
        let mut columns: Vec<Column> = vec![
            name,
            ("status", |row| Cell::Word(status(row))),
            ("self_before", |row| Cell::Time(row.self_time[0])),
            ("self_after", |row| Cell::Time(row.self_time[1])),
            ("self_change", |row| Cell::TimeChange(change(row.self_time))),
            ("percent_change", percent),
            ("calls_before", |row| Cell::Count(row.calls[0])),
            ("calls_after", |row| Cell::Count(row.calls[1])),
            ("calls_change", |row| Cell::CountChange(change(row.calls))),
        ];
        let of_runs: [Column; 5] = [
            ("q1_before", |row| quartile(row, 0, 0)),
            ("q3_before", |row| quartile(row, 0, 1)),
            ("q1_after", |row| quartile(row, 1, 0)),
            ("q3_after", |row| quartile(row, 1, 1)),
            chance,
        ];
        columns.extend(of_runs.into_iter().filter(|_| has_runs));
        return columns;
    }
    fn width<'a>(row: &Row<'a>, side: usize) -> Cell<'a> {
        row.spread.map_or(Cell::Missing, |spread| Cell::Time(spread[side][1] - spread[side][0]))
    }
    let has_verdicts = comparison.rows.iter().any(|row| row.fails || row.is_present != [true; 2]);
    let columns: [(bool, Column); 11] = [
        (true, ("before", |row| Cell::Time(row.self_time[0]))),
        (has_runs, ("spread", |row| width(row, 0))),
        (true, ("after", |row| Cell::Time(row.self_time[1]))),
        (has_runs, ("spread", |row| width(row, 1))),
        (true, ("change", |row| Cell::TimeChange(change(row.self_time)))),
        (true, ("percent_change", percent)),
        (has_runs, chance),
        (true, ("calls", |row| Cell::Count(row.calls[1]))),
        (true, ("change", |row| Cell::CountChange(change(row.calls)))),
        (
            has_verdicts,
            ("verdict", |row| match (row.fails, status(row)) {
                (true, "new") => Cell::Word("FAIL new"),
                (true, _) => Cell::Word("FAIL"),
                (false, status) => {
                    Cell::Word(if row.is_present == [true; 2] { "" } else { status })
                }
            }),
        ),
        (true, name),
    ];
    columns.into_iter().filter_map(|(is_shown, column)| is_shown.then_some(column)).collect()
}

pub(crate) fn write(out: &mut dyn Write, comparison: &Comparison<'_>, style: Style) -> Written {
    let columns = columns(comparison, style);
    let keys: Vec<_> = columns.iter().map(|column| column.0).collect();
    let sheet = Sheet { keys: &keys, unit: comparison.unit };
    let listed: Vec<_> = comparison
        .rows
        .iter()
        .filter(|row| !style.is_for_people() || status(row) != "unchanged")
        .collect();
    // A function that fails the gate is shown whatever the limit.
    let shown = || {
        listed
            .iter()
            .enumerate()
            .filter(|(index, row)| *index < style.rows(USUAL_ROWS) || row.fails)
    };
    let rows = shown().map(|(_, row)| columns.iter().map(|column| column.1(row)).collect());
    match style.format {
        Format::Json => {
            let mut document = Document::new(out, comparison.unit)?;
            document
                .value("covered_before", comparison.covered[0])?
                .value("covered_after", comparison.covered[1])?;
            document.value("covered_change", change(comparison.covered))?;
            if let Some(([before, after], tested)) = comparison.runs {
                document
                    .value("runs_before", before)?
                    .value("runs_after", after)?
                    .value("functions_tested", tested)?;
            }
            document.list("functions", rows.map(|cells| sheet.object(cells)))?;
            if comparison.gate.is_some() {
                document.value("passed", comparison.failures().next().is_none())?;
                document.list("failures", comparison.failures().map(|(name, _)| name))?;
            }
            document.problems("problems_before", comparison.problems[0].as_slice())?;
            document.problems("problems_after", comparison.problems[1].as_slice())?.end()?;
        }
        Format::Csv => sheet.write(out, style, rows)?,
        _ => {
            if !listed.is_empty() {
                sheet.write(out, style, rows)?;
                writeln!(out)?;
            }
            write_summary(
                out,
                comparison,
                style,
                [listed.len() - shown().count(), comparison.rows.len() - listed.len()],
            )?;
        }
    }
    Ok(())
}

fn write_summary(
    out: &mut dyn Write,
    comparison: &Comparison<'_>,
    style: Style,
    [left_out, unchanged]: [usize; 2],
) -> io::Result<()> {
    let time = |time| text::time_with_unit(time, comparison.unit);
    let [before, after] = comparison.covered.map(time);
    let share = percent_change(comparison.covered)
        .map(|percent| format!(", {percent:+.1}%"))
        .unwrap_or_default();
    writeln!(
        out,
        "Covered time: {before} → {after} ({}{share}).",
        text::signed(change(comparison.covered), time)
    )?;
    if let Some(([before, after], tested)) = comparison.runs {
        writeln!(
            out,
            "Medians of {before} and {after} runs; the spread is that of the middle half."
        )?;
        writeln!(out, "p is the chance of such growth by noise in any of the {tested} tested.")?;
    }
    if unchanged > 0 {
        writeln!(out, "{} unchanged.", text::counted(unchanged as u64, "function"))?;
    }
    if left_out > 0 {
        writeln!(out, "{left_out} more not shown; --limit 0 shows all.")?;
    }
    if style.format == Format::Markdown {
        // A comment on a pull request is read without the log that has the warnings.
        for (side, problems) in ["base", "new"].iter().zip(&comparison.problems) {
            problems.as_slice().iter().try_for_each(|problem| {
                writeln!(out, "Warning, {side} side: {} × {}.", problem.kind, problem.count)
            })?;
        }
    }
    match (comparison.gate, comparison.failures().count() as u64, style.format) {
        (None, ..) => Ok(()),
        (_, 0, _) => writeln!(out, "The gate passes."),
        (_, failed, Format::Markdown) => writeln!(
            out,
            "\n**The gate fails: {} grew too much.**",
            text::counted(failed, "function")
        ),
        (_, failed, _) => {
            writeln!(out, "The gate fails: {} grew too much.", text::counted(failed, "function"))
        }
    }
}
