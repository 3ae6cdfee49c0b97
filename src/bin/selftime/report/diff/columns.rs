//! A row of a comparison, and its cells.

use selftime::{Change, Diff, Estimate, Function};

use crate::report::Style;
use crate::report::sheet::Cell;
use selftime_core::base::text::{change, percent_change};
use selftime_report::paths::PathFigures;

/// Every pair is the base, then the new side.
pub(super) struct Row<'a> {
    pub name: &'a str,
    is_present: [bool; 2],
    self_time: [u64; 2],
    calls: [u64; 2],
    has_calls: bool,
    /// With `--runs`, where the figures above are medians: the quartiles of the self time.
    spread: Option<[[u64; 2]; 2]>,
    estimate: Option<Estimate>,
    /// Of a new or vanished function that has plainly been renamed: its other name.
    renamed: Option<&'a str>,
    pub has_moved: bool,
    pub fails: bool,
}

impl<'a> Row<'a> {
    pub fn new(
        diff: &Diff<'a>,
        change: &Change<'a>,
        estimate: Option<Estimate>,
        fails: bool,
    ) -> Self {
        let (name, sides) = (change.name(), [change.before(), change.after()]);
        let figure =
            |figure: fn(&Function<'a>) -> u64| sides.map(|it| it.as_ref().map_or(0, figure));
        Self {
            name,
            is_present: sides.map(|side| side.is_some()),
            self_time: figure(Function::self_time),
            calls: figure(Function::calls),
            spread: diff
                .runs()
                .map(|_| diff.quartiles_of(change).map(|[low, _, high]| [low, high])),
            has_calls: diff.has_calls(),
            estimate,
            renamed: diff.renamed(change),
            has_moved: change.has_moved(),
            fails,
        }
    }

    /// The calls of a function that came one way.
    pub fn of_path(
        diff: &Diff<'_>,
        name: &'a str,
        figures: [PathFigures; 2],
        renamed: Option<&'a str>,
        fails: bool,
    ) -> Self {
        Self {
            name,
            is_present: figures.map(|side| side != PathFigures::default()),
            self_time: figures.map(|side| side.self_time),
            calls: figures.map(|side| side.calls),
            has_calls: diff.has_calls(),
            spread: None,
            estimate: None,
            renamed,
            has_moved: false,
            fails,
        }
    }

    pub fn is_unchanged(&self) -> bool {
        // A sampler meets a rare function in few runs, and on one side only by chance.
        let is_rare = self.spread.is_some() && [self.self_time, self.calls] == [[0; 2]; 2];
        is_rare || status(self) == "unchanged"
    }

    pub fn has_verdict(&self) -> bool {
        !verdict(self).is_empty()
    }
}

pub(super) type Column = (&'static str, for<'a> fn(&Row<'a>) -> Cell<'a>);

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

fn verdict(row: &Row<'_>) -> &'static str {
    match (row.fails, row.renamed, status(row)) {
        (true, Some(_), _) => "FAIL renamed",
        (true, None, "new") => "FAIL new",
        (true, ..) if row.has_moved => "FAIL moved",
        (true, ..) => "FAIL",
        (false, Some(_), _) => "renamed",
        (false, None, status @ ("new" | "vanished")) => status,
        (false, ..) if row.has_moved => "moved",
        (false, ..) => "",
    }
}

fn bound<'a>(row: &Row<'a>, end: usize) -> Cell<'a> {
    row.estimate.map_or(Cell::Missing, |it| Cell::TimeChange(it.interval()[end]))
}

/// In percent, unless there was no time before.
fn readable_bound<'a>(row: &Row<'a>, end: usize) -> Cell<'a> {
    let percent = row.estimate.and_then(|it| it.percent(it.interval()[end]));
    percent.map_or(bound(row, end), Cell::PercentChange)
}

/// Which of the optional columns there is something for.
#[derive(Clone, Copy)]
pub(super) struct Contents {
    pub has_runs: bool,
    pub has_estimates: bool,
    /// Some function fails, or is not the same on both sides.
    pub has_verdicts: bool,
}

pub(super) fn columns(contents: Contents, style: Style) -> Vec<Column> {
    let Contents { has_runs, has_estimates, has_verdicts } = contents;
    let name: Column = ("name", |row| Cell::Name(row.name, 0));
    let for_people: &[(bool, Column)] = &[
        (true, ("before", |row| Cell::Time(row.self_time[0]))),
        (true, ("after", |row| Cell::Time(row.self_time[1]))),
        (true, ("change", |row| Cell::TimeChange(change(row.self_time)))),
        (true, ("percent_change", percent)),
        (has_estimates, ("low", |row| readable_bound(row, 0))),
        (has_estimates, ("high", |row| readable_bound(row, 1))),
        (true, ("calls", |row| Cell::Count(row.calls[1]).known_if(row.has_calls))),
        (true, ("change", |row| Cell::CountChange(change(row.calls)).known_if(row.has_calls))),
        (has_verdicts, ("verdict", |row| Cell::Word(verdict(row)))),
        (true, name),
    ];
    let for_programs: &[(bool, Column)] = &[
        (true, name),
        (true, ("status", |row| Cell::Word(status(row)))),
        (true, ("self_before", |row| Cell::Time(row.self_time[0]))),
        (true, ("self_after", |row| Cell::Time(row.self_time[1]))),
        (true, ("self_change", |row| Cell::TimeChange(change(row.self_time)))),
        (true, ("percent_change", percent)),
        (true, ("calls_before", |row| Cell::Count(row.calls[0]).known_if(row.has_calls))),
        (true, ("calls_after", |row| Cell::Count(row.calls[1]).known_if(row.has_calls))),
        (
            true,
            ("calls_change", |row| Cell::CountChange(change(row.calls)).known_if(row.has_calls)),
        ),
        (has_runs, ("q1_before", |row| quartile(row, 0, 0))),
        (has_runs, ("q3_before", |row| quartile(row, 0, 1))),
        (has_runs, ("q1_after", |row| quartile(row, 1, 0))),
        (has_runs, ("q3_after", |row| quartile(row, 1, 1))),
        (
            has_runs || has_estimates,
            ("p", |row| row.estimate.map_or(Cell::Missing, |it| Cell::Probability(it.p()))),
        ),
        (has_estimates, ("change_low", |row| bound(row, 0))),
        (has_estimates, ("change_high", |row| bound(row, 1))),
    ];
    let columns = if style.is_for_people() { for_people } else { for_programs };
    columns.iter().filter_map(|&(is_shown, column)| is_shown.then_some(column)).collect()
}

pub(super) fn keys(columns: &[Column]) -> Vec<&'static str> {
    columns.iter().map(|column| column.0).collect()
}

pub(super) fn cells<'a>(columns: &[Column], row: &Row<'a>) -> Vec<Cell<'a>> {
    columns.iter().map(|column| column.1(row)).collect()
}
