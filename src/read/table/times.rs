//! The times of a table: their unit, and their cells as integers.

use std::ops::Range;

use super::layout::{Layout, Shape, TimeColumn};
use super::number::{Notation, ambiguous};
use super::rows::Fault;
use crate::base::error::{Error, Result, quoted};
use crate::base::message::{Setting, message};
use crate::base::options::{Clock, Options};
use crate::base::time::{self, Unit};
use crate::read::counter::Counter;
use crate::read::lines::decimal_before;

#[derive(Clone, Copy)]
pub(super) struct Times {
    pub unit: Unit,
    pub notation: Notation,
    pub counter: Counter,
    /// For a column without a unit of its own. `None`: ticks or cycles, which cannot be split.
    exponent: Option<u32>,
    /// Cells are read straight as nanoseconds, so each may name a unit of its own.
    takes_units_in_cells: bool,
    has_fast_path: bool,
}

fn check_units(layout: &Layout, clock: Clock) -> Result<()> {
    let [first, second] = layout.shape.time_columns();
    let name = |column: TimeColumn| quoted(&layout.names[column.index]);
    let Some(stated) = [first, second].into_iter().find(|it| it.exponent.is_some()) else {
        return Ok(());
    };
    let contradicts = clock.exponent.zip(first.exponent).is_some_and(|(given, own)| given != own);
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

/// The number in `1.5 ms`, and the power of ten from its unit to nanoseconds.
fn split_unit(cell: &[u8]) -> Option<(&[u8], u32)> {
    let (number, unit) = time::split_quantity(str::from_utf8(cell).ok()?);
    Some((number.as_bytes(), time::unit_exponent(Some(unit).filter(|it| !it.is_empty())?)?))
}

impl Times {
    pub fn new(layout: &Layout, notation: Notation, options: &Options) -> Result<Self> {
        let (clock, [first, second]) = (options.clock, layout.shape.time_columns());
        check_units(layout, clock)?;
        let exponent = clock.exponent.or(first.exponent).or(second.exponent);
        let has_unit = exponent.is_some() || clock.hertz.is_some();
        // A call may be written long after it started; an event is late by little.
        let lateness = if matches!(layout.shape, Shape::Events { .. }) { 16 } else { 2 };
        let counter = Counter::new(clock, first.exponent.or(exponent).unwrap_or(0));
        Ok(Self {
            unit: if has_unit { Unit::Nanoseconds } else { Unit::Ticks },
            notation,
            counter: counter.allow_lateness(lateness),
            exponent,
            takes_units_in_cells: exponent.is_some() && clock.wrap_bits.is_none(),
            has_fast_path: options.resources.fast_paths,
        })
    }

    /// The cell `text[cell]` as a reading of the counter.
    #[inline(always)]
    pub fn read(
        &mut self,
        text: &[u8],
        cell: Range<usize>,
        column: TimeColumn,
    ) -> Result<i64, Fault> {
        let exponent = column.exponent.or(self.exponent).unwrap_or(0);
        let mark = self.notation.sure_mark();
        if self.has_fast_path
            && let Some(number) = decimal_before(text, cell.end, mark.unwrap_or(b'.'), exponent)
            && number.start == cell.start
            && (mark.is_some() || !number.has_fraction)
        {
            return Ok(number.value);
        }
        self.read_plain(&text[cell], exponent)
    }

    #[inline(never)]
    fn read_plain(&mut self, cell: &[u8], exponent: u32) -> Result<i64, Fault> {
        let (number, exponent) =
            split_unit(cell).filter(|_| self.takes_units_in_cells).unwrap_or((cell, exponent));
        let scaled = match number {
            [b'0', b'x' | b'X', digits @ ..] => str::from_utf8(digits)
                .ok()
                .and_then(|digits| u64::from_str_radix(digits, 16).ok())
                .and_then(|count| time::scale_decimal(count.to_string().as_bytes(), exponent)),
            _ => time::scale_decimal(&self.notation.plain(number)?, exponent),
        };
        if self.exponent.is_none() && self.notation.is_doubtful() {
            return Err(ambiguous(cell).into());
        }
        let scaled = scaled.ok_or_else(|| {
            Fault::Unusable(format!("the time {} is no number of 64 bits", quoted(cell)).into())
        })?;
        if self.exponent.is_none() && scaled.was_rounded {
            let cause = format!("the time {} is no whole number of ticks or cycles", quoted(cell));
            let fix = message![
                "give the unit with ",
                Setting::TimeUnit,
                ", or in the header, as in time_us"
            ];
            return Err(Error::malformed(cause).with_fix(fix).into());
        }
        Ok(scaled.value)
    }
}
