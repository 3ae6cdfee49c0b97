//! The cells of a function in a comparison of means: of requests, or of slow and typical calls.

use selftime::MeanChange;
use selftime_core::base::text;

use super::cell::Cell;

/// The two times, their difference, and that in percent.
pub(super) fn time_cells(time: [u64; 2]) -> [Cell<'static>; 4] {
    let percent = text::percent_change(time).map_or(Cell::Missing, Cell::PercentChange);
    [Cell::Time(time[0]), Cell::Time(time[1]), Cell::TimeChange(text::change(time)), percent]
}

/// The two numbers of calls, and their difference.
pub(super) fn call_cells(change: &MeanChange) -> [Cell<'static>; 3] {
    let [first, second] = change.calls();
    [Cell::Mean(first), Cell::Mean(second), Cell::MeanChange(second - first)]
}
