//! Units, and lengths of time as users give them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

pub use super::decimal::{Scaled, decimal, scale_decimal, split_quantity};
use crate::base::error::{Error, Result};
use crate::base::message::{Setting, message};

/// What the times of a `Profile` count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unit {
    /// Steps of unknown length, as in an event log.
    Ticks,
    /// Nanoseconds: every input that has a unit is converted to them.
    Nanoseconds,
    /// Samples of unknown length, or the events (`Profile::sample_type`) that they stand for.
    Samples,
    /// Bytes, as in a heap profile.
    Bytes,
    /// Exact counts of an event, such as the instructions that Callgrind has seen executed.
    /// `Profile::unit_name` names the event.
    Events,
}

impl Unit {
    /// The one that prints so.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let all = [Self::Ticks, Self::Nanoseconds, Self::Samples, Self::Bytes, Self::Events];
        all.into_iter().find(|it| it.to_string() == name)
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ticks => "ticks",
            Self::Nanoseconds => "ns",
            Self::Samples => "samples",
            Self::Bytes => "bytes",
            Self::Events => "events",
        })
    }
}

pub use selftime_classic::internal::unsigned;

/// Powers of ten that turn a unit into nanoseconds.
pub const MICROSECONDS: u32 = 3;
pub const MILLISECONDS: u32 = 6;
pub const SECONDS: u32 = 9;

/// The power of ten from the named unit to nanoseconds.
pub fn unit_exponent(name: &str) -> Option<u32> {
    let name = name.to_lowercase();
    Some(match name.as_str() {
        "ns" | "nsec" | "nsecs" | "nanos" | "nanosecond" | "nanoseconds" => 0,
        "us" | "µs" | "μs" | "usec" | "usecs" | "micros" | "microsecond" | "microseconds" => {
            MICROSECONDS
        }
        "ms" | "msec" | "msecs" | "millis" | "millisecond" | "milliseconds" => 6,
        "s" | "sec" | "secs" | "second" | "seconds" => SECONDS,
        _ => return None,
    })
}

/// What the timestamps of an input count, where the input does not say. It parses from `ns`, `us`,
/// `ms`, `s` and their longer spellings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum TimeUnit {
    Nanoseconds,
    Microseconds,
    Milliseconds,
    Seconds,
}

impl TimeUnit {
    /// The power of ten from this unit to nanoseconds.
    #[doc(hidden)]
    pub fn exponent(self) -> u32 {
        3 * self as u32
    }
}

impl FromStr for TimeUnit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        [Self::Nanoseconds, Self::Microseconds, Self::Milliseconds, Self::Seconds]
            .into_iter()
            .find(|unit| Some(unit.exponent()) == unit_exponent(text))
            .ok_or_else(|| Error::usage("the units are ns, us, ms and s"))
    }
}

/// A length of time: a [`Duration`], a number of ticks, or text such as `7ms`. For sampled profiles
/// in other units it is a bare number, or text such as `20 samples` or `1.5MiB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Amount {
    #[doc(hidden)]
    pub value: u64,
    #[doc(hidden)]
    pub unit: Unit,
}

impl From<Duration> for Amount {
    fn from(duration: Duration) -> Self {
        Self { value: duration.as_nanos().try_into().unwrap_or(u64::MAX), unit: Unit::Nanoseconds }
    }
}

impl FromStr for Amount {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (number, unit) = split_quantity(text);
        if let Some(prefix) = ["B", "KiB", "MiB", "GiB"].iter().position(|&it| it == unit) {
            let bytes =
                decimal(number.as_bytes(), 3).and_then(|it| it.checked_mul(1 << (10 * prefix)));
            let value = bytes.and_then(|it| u64::try_from(it / 1000).ok());
            let size = value.map(|value| Self { value, unit: Unit::Bytes });
            return size.ok_or_else(|| Error::usage("write a size such as 64KiB or 1.5MiB"));
        }
        let (exponent, unit) = match unit {
            "sample" | "samples" => (Some(0), Unit::Samples),
            "" | "tick" | "ticks" => (Some(0), Unit::Ticks),
            _ => (unit_exponent(unit), Unit::Nanoseconds),
        };
        exponent
            .and_then(|exponent| scale_decimal(number.as_bytes(), exponent))
            .filter(|scaled| unit == Unit::Nanoseconds || !scaled.was_rounded)
            .and_then(|scaled| u64::try_from(scaled.value).ok())
            .map(|value| Self { value, unit })
            .ok_or_else(|| Error::usage("write a time such as 250us, 7ms or 1.5s, or whole ticks"))
    }
}

impl Amount {
    /// For inputs whose times are [`Unit::Ticks`].
    pub fn ticks(ticks: u64) -> Self {
        Self { value: ticks, unit: Unit::Ticks }
    }

    /// The amount in the input's unit. Zero is zero in any.
    #[doc(hidden)]
    pub fn in_unit(self, unit: Unit, setting: Setting) -> Result<u64> {
        let is_bare_count = self.unit == Unit::Ticks && unit != Unit::Nanoseconds;
        if self.unit == unit || is_bare_count || self.value == 0 {
            return Ok(self.value);
        }
        Err(match unit {
            Unit::Ticks => {
                Error::usage(message![setting, " has a unit, but the input counts ticks"]).with_fix(
                    message![
                        "give a bare number, or convert the ticks with ",
                        Setting::TimeUnit,
                        " or ",
                        Setting::ClockRate
                    ],
                )
            }
            Unit::Samples | Unit::Bytes | Unit::Events => Error::usage(message![
                setting,
                format!(" has another unit than the input's {unit}")
            ])
            .with_fix("give a bare number"),
            Unit::Nanoseconds => Error::usage(message![setting, " needs a unit for this input"])
                .with_fix(message!["write, for example, ", setting, format!(" {}ms", self.value)]),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_are_exact_and_round_half_up() {
        let cases = [
            ("1790000000000000.123", Some(1_790_000_000_000_000_123)),
            ("7.844540214761852", Some(7845)),
            ("0.0005", Some(1)),
            ("0.00049", Some(0)),
            ("-0.0005", Some(0)),
            ("-0.00051", Some(-1)),
            ("2.5E0", Some(2500)),
            ("15e-4", Some(2)),
            ("1e-99999999999999999999", Some(0)),
            ("0e99999", Some(0)),
            ("1e16", None),
            ("", None),
            (".", None),
            ("1e", None),
            ("1.2.3", None),
        ];
        for (text, nanoseconds) in cases {
            assert_eq!(decimal(text.as_bytes(), MICROSECONDS), nanoseconds, "{text}");
        }
    }

    #[test]
    fn amounts_keep_their_unit() {
        assert_eq!(Amount::from_str("1.5 s").unwrap().value, 1_500_000_000);
        assert_eq!(Amount::from_str("7").unwrap().unit, Unit::Ticks);
        assert!(Amount::from_str("7").unwrap().in_unit(Unit::Nanoseconds, Setting::Since).is_err());
        assert!(Amount::from_str("1.5").is_err() && Amount::from_str("-1ms").is_err());
    }
}
