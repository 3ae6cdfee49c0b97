//! `--wrap-bits` and `--clock`: from the readings of a hardware counter to time.

use selftime_core::base::error::{Error, Result};
use selftime_core::base::limits::overflow;
use selftime_core::base::message::{Setting, message};
use selftime_core::base::options::Clock;

#[derive(Clone, Copy)]
pub(crate) struct Counter {
    /// How many values it has before it starts again.
    range: Option<i128>,
    /// A forward step that is this close to a whole range is a late reading from before a wrap.
    lateness: i128,
    previous: Option<i128>,
    wrapped: i128,
    /// Nanoseconds per count, as a fraction.
    period: (i128, i128),
}

fn lowest_terms(numerator: i128, denominator: i128) -> (i128, i128) {
    let (mut divisor, mut rest) = (numerator, denominator);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    (numerator / divisor, denominator / divisor)
}

impl Counter {
    /// For readings that have been multiplied by ten to the `applied` already.
    pub fn new(clock: Clock, applied: u32) -> Self {
        let period = match clock.hertz {
            Some(hertz) => lowest_terms(1_000_000_000, hertz.get().into()),
            None => (10i128.pow(clock.exponent.unwrap_or(0).saturating_sub(applied)), 1),
        };
        let range = clock.wrap_bits.map(|bits| 10i128.pow(applied) << bits);
        Self { range, lateness: 0, previous: None, wrapped: 0, period }
    }

    /// For nanoseconds that start again after `range`, as those of a time of day do.
    pub fn of_nanoseconds(range: Option<i64>) -> Self {
        Self { range: range.map(i128::from), ..Self::new(Clock::default(), 0) }
    }

    /// Lets readings lag behind a wrap by the range over `divisor`.
    pub fn allow_lateness(mut self, divisor: i128) -> Self {
        self.lateness = self.range.unwrap_or(0) / divisor;
        self
    }

    #[inline(always)]
    pub fn wraps(&self) -> bool {
        self.range.is_some()
    }

    /// Whether a count is one unit of the result.
    pub fn counts_time(&self) -> bool {
        self.period == (1, 1)
    }

    /// The time after which it starts again.
    pub fn cycle(&self) -> Option<i64> {
        self.range.map(|range| self.time(range).unwrap_or(i64::MAX))
    }

    /// The count since the counter first started. A step back of more than half the range is a
    /// wrap; a smaller one is disorder, and stays.
    #[inline]
    pub fn unwrap(&mut self, reading: i64) -> Result<i64> {
        let Some(range) = self.range else { return Ok(reading) };
        let reading = Self::within(reading, range)?;
        let step = reading - self.previous.unwrap_or(reading);
        if self.wrapped > 0 && step > range - self.lateness {
            return (self.wrapped - range + reading).try_into().map_err(|_| overflow());
        }
        self.wrapped += if -2 * step > range { range } else { 0 };
        self.previous = Some(reading);
        (self.wrapped + reading).try_into().map_err(|_| overflow())
    }

    /// A counter that is printed as a signed number goes down to minus half its range.
    #[inline]
    fn within(reading: i64, range: i128) -> Result<i128> {
        if !(-range / 2..range).contains(&reading.into()) {
            return Err(Error::malformed(message![
                "the timestamp does not fit the width that ",
                Setting::WrapBits,
                " gives"
            ])
            .with_fix("give the counter's true width"));
        }
        Ok(i128::from(reading) + if reading < 0 { range } else { 0 })
    }

    /// The counts from one reading to a later one of the same call.
    #[inline]
    pub fn distance(&self, start: i64, end: i64) -> Result<i64> {
        let mut step = i128::from(end) - i128::from(start);
        if let Some(range) = self.range {
            step = Self::within(end, range)? - Self::within(start, range)?;
            step += if -2 * step > range { range } else { 0 };
        }
        step.try_into().map_err(|_| overflow())
    }

    /// Converts a timestamp, never a duration, so that rounding does not add up.
    #[inline(always)]
    pub fn time(&self, count: i128) -> Result<i64> {
        let time = match self.period {
            (1, 1) => count,
            (numerator, denominator) => {
                let (dividend, divisor) = (2 * count * numerator + denominator, 2 * denominator);
                // Dividing 64 bits is several times as fast.
                match (u64::try_from(dividend), u64::try_from(divisor)) {
                    (Ok(dividend), Ok(divisor)) => (dividend / divisor).into(),
                    _ => dividend.div_euclid(divisor),
                }
            }
        };
        time.try_into().map_err(|_| overflow())
    }
}
