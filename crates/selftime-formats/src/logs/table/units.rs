//! Whether the units of a table's times and the options go together.

use super::layout::{Layout, Shape, TimeColumn};
use super::preview::Habits;
use crate::scan::dates::Cycle;
use selftime_core::base::error::{Error, Result, quoted};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::options::{Clock, Options};

pub(super) fn check(layout: &Layout, habits: &Habits, options: &Options) -> Result<()> {
    check_headers(layout, options.clock)?;
    check_cells(layout, habits, options.clock)?;
    check_dates(layout, habits, options)
}

fn check_headers(layout: &Layout, clock: Clock) -> Result<()> {
    let [first, second] = layout.shape.time_columns();
    let name = |column: TimeColumn| quoted(&layout.names[column.index]);
    let Some(stated) = [first, second].into_iter().find(|it| it.exponent.is_some()) else {
        return Ok(());
    };
    // In a log, the option is then for the durations alone.
    let is_for_second = layout.is_log && second.exponent.is_none();
    let contradicts = !is_for_second
        && clock.exponent.zip(first.exponent).is_some_and(|(given, own)| given != own);
    if contradicts || clock.hertz.is_some() {
        let cause = format!("the column {} has a unit, and the options give another", name(stated));
        let settings = message![Setting::TimeUnit, " and ", Setting::ClockRate];
        let fix = message!["leave out ", settings, ", or mend the header"];
        return Err(Error::usage(cause).with_fix(fix));
    }
    if first.is_count || second.is_count {
        let both = format!("{} and {}", name(first), name(second));
        let cause = format!("of the columns {both}, one counts time and one ticks or cycles");
        return Err(Error::usage(cause).with_fix("write both in a unit of time, or both as counts"));
    }
    Ok(())
}

fn check_cells(layout: &Layout, habits: &Habits, clock: Clock) -> Result<()> {
    let columns = layout.shape.time_columns();
    let name = |index: usize| quoted(&layout.names[columns[index].index]);
    let cells_tell = |index: usize| habits.dates[index].is_some() || habits.has_units[index];
    let is_bare = |index: usize| !cells_tell(index) && columns[index].exponent.is_none();
    let give_unit = || message!["give the unit of the bare numbers with ", Setting::TimeUnit];
    if let Some(index) = (0..2).find(|&index| cells_tell(index))
        && (clock.hertz.is_some() || clock.wrap_bits.is_some())
        && (clock.exponent.is_none() || habits.dates[index].is_some())
    {
        let fix = message!["leave out ", Setting::ClockRate, " and ", Setting::WrapBits];
        return Err(Error::usage(format!("{} holds times, not counts", name(index))).with_fix(fix));
    }
    // One header's unit is the whole table's.
    let has_header_unit = !layout.is_log && columns.iter().any(|it| it.exponent.is_some());
    if clock.exponent.is_some() || has_header_unit || habits.epoch.is_some() {
        return Ok(());
    }
    match ([is_bare(0), is_bare(1)], &habits.fraction) {
        ([true, true], Some(cell)) if layout.is_log => {
            let cause = format!("the time {} is no whole number of ticks or cycles", quoted(cell));
            Err(Error::malformed(cause).with_fix(give_unit()))
        }
        ([first, second], _) if first != second => {
            let [bare, other] = [second, first].map(|it| name(it.into()));
            let cause = format!("{other} has a unit, and {bare} has none");
            Err(Error::malformed(cause).with_fix(give_unit()))
        }
        _ => Ok(()),
    }
}

fn check_dates(layout: &Layout, habits: &Habits, options: &Options) -> Result<()> {
    let [first, second] = habits.dates.map(|form| form.map(|it| it.cycle()));
    let (cause, fix) = match layout.shape {
        Shape::CallsWithEnd { .. } if first != second => {
            ("the starts and the ends are different kinds of time", "write both alike".into())
        }
        Shape::CallsWithDuration { .. } if second.is_some_and(|cycle| cycle != Cycle::Day) => {
            ("the durations are dates", "if they are the calls' ends, call them `end`".into())
        }
        _ if first.is_some() && options.inclusive_ends && options.pattern.is_some() => (
            "a date or a time of day has no tick for an end to include",
            message!["use ", Setting::ExclusiveEnds],
        ),
        _ => return Ok(()),
    };
    Err(Error::malformed(cause).with_fix(fix))
}
