//! The times of a table: their unit, and their cells as integers.

use std::ops::Range;

use super::durations::{compound, split_unit, split_usual_unit};
use super::layout::{Anchor, Layout, Shape, TimeColumn};
use super::number::{Notation, ambiguous};
use super::preview::Habits;
use super::rows::Fault;
use super::stacks::{Dial, OPEN_ENDED, Reading};
use super::units;
use crate::logs::counter::Counter;
use crate::scan::dates::{Cycle, DAY, Dates, LeapDays};
use crate::scan::lines::{Digits, decimal_before};
use selftime_core::base::error::{Error, Result, quoted};
use selftime_core::base::limits::overflow;
use selftime_core::base::message::{Setting, message};
use selftime_core::base::options::Options;
use selftime_core::base::time::{self, Unit};
use selftime_core::order::Kind;

#[derive(Clone, Copy)]
pub(super) struct Times {
    pub unit: Unit,
    pub notation: Notation,
    pub counter: Counter,
    /// Under inclusive ends, the counts from an end's timestamp to the end itself.
    end_tick: i64,
    /// A start's or an end's count is its time, or becomes that only when its block is joined.
    pub keeps_counts: bool,
    /// The same as `end_tick` for a call that is placed by its end, if it is.
    call_end_tick: Option<i64>,
    /// What the last digit of the first time column is worth.
    pub resolution: i64,
    /// For the first time column, and for any other.
    dates: [Option<Dates>; 2],
    first_column: usize,
    /// The column of the dates, where the times have none.
    pub date_column: Option<usize>,
    has_ends: bool,
    /// Where dates lack a year.
    pub leap_days: Option<LeapDays>,
    /// For a column without a unit of its own. `None`: ticks or cycles, which cannot be split, or
    /// else each cell has a unit.
    exponent: Option<u32>,
    /// Cells are read straight as nanoseconds, so each may name a unit of its own.
    takes_units_in_cells: bool,
    needs_units_in_cells: bool,
    pub has_fast_path: bool,
}

impl Times {
    pub fn new(layout: &Layout, habits: &Habits, options: &Options) -> Result<Self> {
        let (clock, [first, second]) = (options.clock, layout.shape.time_columns());
        units::check(layout, habits, options)?;
        let exponent = clock.exponent.or(first.exponent).or(habits.epoch).or(second.exponent);
        let cells_tell = habits.dates[0].is_some() || habits.has_units[0];
        let has_unit = exponent.is_some() || cells_tell;
        // A call may be written long after it started; an event is late by little.
        let lateness = if matches!(layout.shape, Shape::Events { .. }) { 16 } else { 2 };
        let cycle = habits.dates[0].map(|form| form.cycle());
        let counter = match cycle {
            Some(cycle) => Counter::of_nanoseconds(cycle.length()),
            None => Counter::new(clock, first.exponent.or(exponent).unwrap_or(0)),
        };
        let is_inclusive = options.inclusive_ends && options.pattern.is_some();
        let tick = |end: TimeColumn| {
            i64::from(is_inclusive) * 10i64.pow(end.exponent.or(exponent).unwrap_or(0))
        };
        let has_fast_path = options.resources.fast_paths;
        let whole =
            if cycle.is_some() { time::SECONDS } else { first.exponent.or(exponent).unwrap_or(0) };
        let last_digit = 10i128.pow(whole.saturating_sub(habits.decimals));
        Ok(Self {
            unit: if has_unit || clock.hertz.is_some() { Unit::Nanoseconds } else { Unit::Ticks },
            notation: habits.notation,
            counter: counter.allow_lateness(lateness),
            end_tick: tick(second),
            keeps_counts: counter.wraps() || (counter.counts_time() && !is_inclusive),
            call_end_tick: (layout.shape.anchor() == Some(Anchor::End)).then(|| tick(first)),
            resolution: counter.time(last_digit)?.max(1),
            dates: habits.dates.map(|form| form.map(|form| Dates::new(form, has_fast_path))),
            first_column: first.index,
            date_column: habits.date,
            has_ends: matches!(layout.shape, Shape::CallsWithEnd { .. }),
            leap_days: (cycle == Some(Cycle::Year)).then(LeapDays::default),
            exponent,
            takes_units_in_cells: has_unit && clock.wrap_bits.is_none(),
            needs_units_in_cells: exponent.is_none() && cells_tell,
            has_fast_path,
        })
    }

    /// The count since the first reading's cycle began. Readings must come in the order of the file.
    #[inline]
    pub fn unwrap(&mut self, reading: i64) -> Result<i64> {
        let count = self.counter.unwrap(reading)?;
        Ok(self.leap_days.as_mut().map_or(count, |days| days.correct(count)))
    }

    pub fn dial(&self) -> Dial {
        Dial { cycle: self.counter.cycle(), is_calendar: self.dates[0].is_some() }
    }

    /// From the count of a start or an end to its time.
    #[inline(always)]
    pub fn of_edge(&self, count: i64, is_end: bool) -> Result<i64> {
        self.counter.time(i128::from(count) + i128::from(self.end_tick * i64::from(is_end)))
    }

    /// From counts to time.
    #[inline(always)]
    pub fn convert(&self, reading: &mut Reading) -> Result<()> {
        let (count, length) = (i128::from(reading.time), i128::from(reading.length));
        if reading.kind != Kind::Complete {
            reading.time = self.of_edge(reading.time, reading.kind == Kind::End)?;
            return Ok(());
        }
        let (count, length) = match self.call_end_tick {
            Some(tick) => (count + i128::from(tick), -length),
            None => (count, length),
        };
        reading.time = self.counter.time(count)?;
        if reading.length != OPEN_ENDED {
            let length = self.counter.time(count + length)?.abs_diff(reading.time);
            reading.length = length.try_into().map_err(|_| overflow())?;
        }
        Ok(())
    }

    /// Readings must come in the order of the file.
    #[inline]
    pub fn unwrap_and_convert(&mut self, reading: &mut Reading) -> Result<()> {
        reading.time = self.unwrap(reading.time)?;
        self.convert(reading)
    }

    /// The counts from the start of a call to its end. Below zero if it ends before it starts.
    #[inline]
    pub fn distance(&self, start: i64, end: i64) -> Result<i64> {
        Ok(match self.counter.distance(start, end)? {
            // The date is the start's, and midnight has passed.
            length if length < -DAY / 2 && self.date_column.is_some() => length + DAY,
            length @ ..0 => length,
            length if self.leap_days.is_some() => LeapDays::shorten(start, length),
            length => length.checked_add(self.end_tick).ok_or_else(overflow)?,
        })
    }

    /// Gives the cell of the column of dates, before the row's times are read.
    #[inline]
    pub fn set_date(&mut self, date: &[u8]) {
        let columns = 1 + usize::from(self.has_ends);
        self.dates.iter_mut().take(columns).flatten().for_each(|it| it.set_day(date));
    }

    /// For cells that are spelled like this one, if it is a bare number.
    pub fn digits(&self, cell: &[u8], column: TimeColumn) -> Option<Digits> {
        let exponent = column.exponent.or(self.exponent).unwrap_or(0);
        let is_bare = self.dates[0].is_none() && !self.needs_units_in_cells;
        Digits::like(cell, self.notation.sure_mark(), exponent).filter(|_| is_bare)
    }

    /// The cell `text[cell]` as a reading of the counter.
    #[inline(always)]
    pub fn read(
        &mut self,
        text: &[u8],
        cell: Range<usize>,
        column: TimeColumn,
    ) -> Result<i64, Fault> {
        if let Some(dates) = &mut self.dates[usize::from(column.index != self.first_column)] {
            return dates.read(text, cell);
        }
        let exponent = column.exponent.or(self.exponent).unwrap_or(0);
        let mark = self.notation.sure_mark();
        let with_unit = split_usual_unit(&text[cell.clone()]).filter(|_| self.takes_units_in_cells);
        let bare = (!self.needs_units_in_cells).then_some((cell.len(), exponent));
        if self.has_fast_path
            && let Some((length, exponent)) = with_unit.or(bare)
            && let Some(number) =
                decimal_before(text, cell.start + length, mark.unwrap_or(b'.'), exponent)
            && number.start == cell.start
            && (mark.is_some() || !number.has_fraction)
        {
            return Ok(number.value);
        }
        self.read_plain(&text[cell], exponent)
    }

    #[inline(never)]
    fn read_plain(&mut self, cell: &[u8], exponent: u32) -> Result<i64, Fault> {
        if let Some(time) = compound(cell).filter(|_| self.takes_units_in_cells) {
            return Ok(time);
        }
        let quantity = split_unit(cell).filter(|_| self.takes_units_in_cells);
        if self.needs_units_in_cells && quantity.is_none() && cell != b"0" {
            return Err(Fault::Unusable(
                format!("the time {} has no unit from ns to hours", quoted(cell)).into(),
            ));
        }
        let is_count = self.exponent.is_none() && !self.needs_units_in_cells;
        let (number, exponent) = quantity.unwrap_or((cell, exponent));
        let scaled = match number {
            [b'0', b'x' | b'X', digits @ ..] => str::from_utf8(digits)
                .ok()
                .and_then(|digits| u64::from_str_radix(digits, 16).ok())
                .and_then(|count| time::scale_decimal(count.to_string().as_bytes(), exponent)),
            _ => time::scale_decimal(&self.notation.plain(number)?, exponent),
        };
        if is_count && self.notation.is_doubtful() {
            return Err(ambiguous(cell).into());
        }
        let scaled = scaled.ok_or_else(|| {
            Fault::Unusable(format!("the time {} is no number of 64 bits", quoted(cell)).into())
        })?;
        if is_count && scaled.was_rounded {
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
