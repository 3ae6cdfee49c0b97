//! A row of a comparison, and its cells.

use selftime::{Change, Diff, Function, Measure};

use crate::report::Style;
use crate::report::sheet::Cell;
use selftime_core::base::text::{change, percent_change};

/// Every pair is the base, then the new side.
pub(super) struct Row<'a> {
    pub name: &'a str,
    is_present: [bool; 2],
    self_time: [u64; 2],
    calls: [u64; 2],
    measure: Measure,
    /// With `--runs`, where the figures above are medians: the quartiles of the self time.
    spread: Option<[[u64; 2]; 2]>,
    /// With `--runs` or samples, for a function that is tested: how likely such growth is by chance in any.
    chance: Option<f64>,
    pub fails: bool,
}

impl<'a> Row<'a> {
    pub fn new(diff: &Diff<'_>, change: &Change<'a>, chance: Option<f64>, fails: bool) -> Self {
        let (name, sides) = (change.name(), [change.before(), change.after()]);
        let figure =
            |figure: fn(&Function<'a>) -> u64| sides.map(|it| it.as_ref().map_or(0, figure));
        Self {
            name,
            is_present: sides.map(|side| side.is_some()),
            self_time: figure(Function::self_time),
            calls: figure(Function::calls),
            spread: diff.runs().map(|_| diff.quartiles(name).map(|[low, _, high]| [low, high])),
            measure: diff.measure(),
            chance,
            fails,
        }
    }

    pub fn is_unchanged(&self) -> bool {
        status(self) == "unchanged"
    }

    pub fn has_verdict(&self) -> bool {
        self.fails || self.is_present != [true; 2]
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

/// `has_verdicts`: some function fails, or is on one side only.
pub(super) fn columns(
    has_runs: bool,
    has_chances: bool,
    has_verdicts: bool,
    style: Style,
) -> Vec<Column> {
    let name: Column = ("name", |row| Cell::Name(row.name, 0));
    let chance: Column = ("p", |row| row.chance.map_or(Cell::Missing, Cell::Probability));
    if !style.is_for_people() {
        let mut columns: Vec<Column> = vec![
            name,
            ("status", |row| Cell::Word(status(row))),
            ("self_before", |row| Cell::Time(row.self_time[0])),
            ("self_after", |row| Cell::Time(row.self_time[1])),
            ("self_change", |row| Cell::TimeChange(change(row.self_time))),
            ("percent_change", percent),
            ("calls_before", |row| Cell::Count(row.calls[0]).of_calls(row.measure)),
            ("calls_after", |row| Cell::Count(row.calls[1]).of_calls(row.measure)),
            ("calls_change", |row| Cell::CountChange(change(row.calls)).of_calls(row.measure)),
        ];
        let of_runs: [Column; 4] = [
            ("q1_before", |row| quartile(row, 0, 0)),
            ("q3_before", |row| quartile(row, 0, 1)),
            ("q1_after", |row| quartile(row, 1, 0)),
            ("q3_after", |row| quartile(row, 1, 1)),
        ];
        columns
            .extend(of_runs.into_iter().filter(|_| has_runs).chain(has_chances.then_some(chance)));
        return columns;
    }
    fn width<'a>(row: &Row<'a>, side: usize) -> Cell<'a> {
        row.spread.map_or(Cell::Missing, |spread| Cell::Time(spread[side][1] - spread[side][0]))
    }
    let columns: [(bool, Column); 11] = [
        (true, ("before", |row| Cell::Time(row.self_time[0]))),
        (has_runs, ("spread", |row| width(row, 0))),
        (true, ("after", |row| Cell::Time(row.self_time[1]))),
        (has_runs, ("spread", |row| width(row, 1))),
        (true, ("change", |row| Cell::TimeChange(change(row.self_time)))),
        (true, ("percent_change", percent)),
        (has_chances, chance),
        (true, ("calls", |row| Cell::Count(row.calls[1]).of_calls(row.measure))),
        (true, ("change", |row| Cell::CountChange(change(row.calls)).of_calls(row.measure))),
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
