//! An amount of growth, as a share or as a time.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use selftime_core::base::error::{Error, Result};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::text;
use selftime_core::base::time::{self, Amount, Unit};

/// Percentages are kept in millionths, so that the gate compares integers.
const PERCENT_DIGITS: u32 = 6;
const WHOLE: u128 = 100 * 10u128.pow(PERCENT_DIGITS);

/// An amount of growth: a [share](Self::percent), or a time from an [`Amount`] or a [`Duration`].
/// It parses from text such as `10%` or `5ms`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Threshold(Size);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Size {
    Share(u64),
    Time(Amount),
}

impl From<Amount> for Threshold {
    fn from(time: Amount) -> Self {
        Self(Size::Time(time))
    }
}

impl From<Duration> for Threshold {
    fn from(time: Duration) -> Self {
        Amount::from(time).into()
    }
}

impl FromStr for Threshold {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let size = match time::split_quantity(text) {
            (number, "%") => time::decimal(number.as_bytes(), PERCENT_DIGITS)
                .and_then(|share| share.try_into().ok())
                .map(Size::Share),
            _ => text.parse().ok().map(Size::Time),
        };
        size.map(Self).ok_or_else(|| {
            Error::usage("write a share such as 10%, a time such as 5ms, or whole ticks")
        })
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Size::Share(share) => write!(f, "{}%", share as f64 / (WHOLE / 100) as f64),
            // A bare number counts whatever the profiles count.
            Size::Time(Amount { value, unit }) => f.write_str(&text::time(value, unit)),
        }
    }
}

impl Threshold {
    /// A share, rounded to six decimals. A negative one or NaN is 0, which is the strictest.
    pub fn percent(percent: f64) -> Self {
        Self(Size::Share((percent * f64::from(10u32.pow(PERCENT_DIGITS))).round() as u64))
    }

    /// In time, scaled by [`WHOLE`].
    fn of(self, base: u64, unit: Unit, setting: Setting) -> Result<u128> {
        Ok(match self.0 {
            Size::Share(share) => u128::from(share) * u128::from(base),
            Size::Time(amount) => {
                let time = amount.in_unit(unit, setting).map_err(|error| {
                    let fix = message![
                        error.fix().cloned().unwrap_or_default(),
                        ", or a share such as 10%"
                    ];
                    error.with_fix(fix)
                });
                WHOLE * u128::from(time?)
            }
        })
    }

    /// The most growth from `before` that this allows.
    pub(super) fn allowed(self, before: u64, unit: Unit, setting: Setting) -> Result<u64> {
        Ok((self.of(before, unit, setting)? / WHOLE).try_into().unwrap_or(u64::MAX))
    }

    /// The least time that reaches this, as a share of `whole`. It is never 0.
    pub(super) fn least_time(self, whole: u64, unit: Unit, setting: Setting) -> Result<u64> {
        Ok(self.of(whole, unit, setting)?.div_ceil(WHOLE).max(1).try_into().unwrap_or(u64::MAX))
    }

    pub(super) fn is_time(self) -> bool {
        matches!(self.0, Size::Time(_))
    }
}
