//! A comparison as a table, Markdown, CSV or JSON.

use std::collections::HashSet;
use std::io::{self, Write};

use selftime::{Change, Diff, Failure, Function, Verdict};

use super::document::Document;
use super::sheet::{Cell, Sheet};
use super::{Format, Style};
use crate::error::Written;
use crate::text::{self, percent_change};

const USUAL_ROWS: usize = 20;

/// Every pair is the base, then the new side.
struct Row<'a> {
    name: &'a str,
    is_present: [bool; 2],
    self_time: [u64; 2],
    calls: [u64; 2],
    /// With `--runs`, where the figures above are medians: the quartiles of the self time.
    spread: Option<[[u64; 2]; 2]>,
    /// With `--runs`, for a function that is tested: how likely such growth is by chance in any.
    chance: Option<f64>,
    fails: bool,
}

impl<'a> Row<'a> {
    fn new(diff: &Diff<'_>, change: &Change<'a>, chance: Option<f64>, fails: bool) -> Self {
        let (name, sides) = (change.name(), [change.before(), change.after()]);
        let figure =
            |figure: fn(&Function<'a>) -> u64| sides.map(|it| it.as_ref().map_or(0, figure));
        Self {
            name,
            is_present: sides.map(|side| side.is_some()),
            self_time: figure(Function::self_time),
            calls: figure(Function::calls),
            spread: diff.runs().map(|_| diff.quartiles(name).map(|[low, _, high]| [low, high])),
            chance,
            fails,
        }
    }
}

struct Comparison<'a> {
    diff: &'a Diff<'a>,
    rows: Vec<Row<'a>>,
    /// With `--runs`: how many there are, and for how many functions the test allows.
    runs: Option<([usize; 2], usize)>,
    verdict: Option<&'a Verdict>,
}

fn change([before, after]: [u64; 2]) -> i128 {
    i128::from(after) - i128::from(before)
}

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

pub(crate) fn write(
    out: &mut dyn Write,
    diff: &Diff<'_>,
    p_values: &[Option<f64>],
    verdict: Option<&Verdict>,
    style: Style,
) -> Written {
    let failed: HashSet<_> =
        verdict.into_iter().flat_map(Verdict::failures).map(Failure::name).collect();
    let rows = diff.changes().iter().zip(p_values);
    let rows = rows.map(|(it, &chance)| Row::new(diff, it, chance, failed.contains(it.name())));
    let runs = diff.runs().map(|counts| (counts, p_values.iter().flatten().count()));
    write_comparison(out, &Comparison { diff, rows: rows.collect(), runs, verdict }, style)
}

fn write_comparison(out: &mut dyn Write, comparison: &Comparison<'_>, style: Style) -> Written {
    let columns = columns(comparison, style);
    let keys: Vec<_> = columns.iter().map(|column| column.0).collect();
    let sheet = Sheet { keys: &keys, unit: comparison.diff.unit() };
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
            let mut document = Document::new(out, comparison.diff.unit())?;
            document
                .value("covered_before", comparison.diff.covered()[0])?
                .value("covered_after", comparison.diff.covered()[1])?;
            document.value("covered_change", change(comparison.diff.covered()))?;
            if let Some(([before, after], tested)) = comparison.runs {
                document
                    .value("runs_before", before)?
                    .value("runs_after", after)?
                    .value("functions_tested", tested)?;
            }
            document.list("functions", rows.map(|cells| sheet.object(cells)))?;
            if let Some(verdict) = comparison.verdict {
                document.value("passed", verdict.passed())?;
                document.list("failures", verdict.failures().iter().map(Failure::name))?;
            }
            document.problems("problems_before", comparison.diff.problems()[0])?;
            document.problems("problems_after", comparison.diff.problems()[1])?.end()?;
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
    let time = |time| text::time_with_unit(time, comparison.diff.unit());
    let [before, after] = comparison.diff.covered().map(time);
    let share = percent_change(comparison.diff.covered())
        .map(|percent| format!(", {percent:+.1}%"))
        .unwrap_or_default();
    writeln!(
        out,
        "Covered time: {before} → {after} ({}{share}).",
        text::signed(change(comparison.diff.covered()), time)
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
        for (side, problems) in ["base", "new"].iter().zip(comparison.diff.problems()) {
            problems.iter().try_for_each(|problem| {
                writeln!(out, "Warning, {side} side: {} × {}.", problem.kind(), problem.count())
            })?;
        }
    }
    match (comparison.verdict.map(|verdict| verdict.failures().len() as u64), style.format) {
        (None, _) => Ok(()),
        (Some(0), _) => writeln!(out, "The gate passes."),
        (Some(failed), Format::Markdown) => writeln!(
            out,
            "\n**The gate fails: {} grew too much.**",
            text::counted(failed, "function")
        ),
        (Some(failed), _) => {
            writeln!(out, "The gate fails: {} grew too much.", text::counted(failed, "function"))
        }
    }
}
