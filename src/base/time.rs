//! Units, and exact conversion of decimal text to integer time.

use std::fmt;

use crate::base::error::{Error, Result};
use crate::base::message::{Setting, message};

/// What the times of a [`Profile`](crate::Profile) count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unit {
    /// Steps of unknown length, as in an event log.
    Ticks,
    /// Nanoseconds: every input that has a unit is converted to them.
    Nanoseconds,
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ticks => "ticks",
            Self::Nanoseconds => "ns",
        })
    }
}

/// Powers of ten that turn a unit into nanoseconds.
pub(crate) const MICROSECONDS: u32 = 3;
pub(crate) const SECONDS: u32 = 9;

/// The power of ten from the named unit to nanoseconds.
pub(crate) fn unit_exponent(name: &str) -> Option<u32> {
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

/// A decimal number times a power of ten, rounded half up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Scaled {
    pub value: i64,
    pub was_rounded: bool,
}

/// Reads `-12.5e3` and the like without floating point. `None`: no number, or beyond 64 bits.
pub(crate) fn scale_decimal(text: &[u8], exponent: u32) -> Option<Scaled> {
    let (negative, text) = split_sign(text);
    let (mantissa, power) = match text.iter().position(|byte| matches!(byte, b'e' | b'E')) {
        Some(at) => (&text[..at], parse_power(&text[at + 1..])?),
        None => (text, 0),
    };
    let (whole, fraction) = match mantissa.iter().position(|&byte| byte == b'.') {
        Some(at) => (&mantissa[..at], &mantissa[at + 1..]),
        None => (mantissa, &[][..]),
    };
    let count = (whole.len() + fraction.len()) as i64;
    let kept = whole.len() as i64 + power + i64::from(exponent);
    let (mut value, mut first_dropped, mut more_dropped) = (0i64, 0, false);
    for (index, byte) in (0..).zip(whole.iter().chain(fraction)) {
        let digit = i64::from(char::from(*byte).to_digit(10)?);
        match index.cmp(&kept) {
            std::cmp::Ordering::Less => value = value.checked_mul(10)?.checked_add(digit)?,
            std::cmp::Ordering::Equal => first_dropped = digit,
            std::cmp::Ordering::Greater => more_dropped |= digit != 0,
        }
    }
    if value != 0 && kept > count {
        value = value.checked_mul(10i64.checked_pow(u32::try_from(kept - count).ok()?)?)?;
    }
    // Half goes up, which for a negative number is towards zero.
    let away = first_dropped > 5 || (first_dropped == 5 && (more_dropped || !negative));
    value = value.checked_add(i64::from(away))?;
    let was_rounded = first_dropped != 0 || more_dropped;
    (count > 0).then_some(Scaled { value: if negative { -value } else { value }, was_rounded })
}

/// [`scale_decimal`] for callers to whom rounding below a nanosecond is no news.
pub(crate) fn decimal(text: &[u8], exponent: u32) -> Option<i64> {
    scale_decimal(text, exponent).map(|scaled| scaled.value)
}

fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    }
}

fn parse_power(text: &[u8]) -> Option<i64> {
    let (negative, digits) = split_sign(text);
    let mut power = 0i64;
    for byte in digits {
        power = (power * 10 + i64::from(char::from(*byte).to_digit(10)?)).min(1 << 40);
    }
    (!digits.is_empty()).then_some(if negative { -power } else { power })
}

/// Splits `1.5 ms` into its number and its unit.
pub(crate) fn split_quantity(text: &str) -> (&str, &str) {
    let text = text.trim();
    let number = text.trim_end_matches(|c: char| c.is_alphabetic() || c == '%');
    (number.trim_end(), &text[number.len()..])
}

/// A length of time as a user gives it: `7ms`, or a bare number of ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Amount {
    pub value: u64,
    pub unit: Unit,
}

impl Amount {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (number, unit) = split_quantity(text);
        let (exponent, unit) = match unit {
            "" | "tick" | "ticks" => (Some(0), Unit::Ticks),
            _ => (unit_exponent(unit), Unit::Nanoseconds),
        };
        exponent
            .and_then(|exponent| scale_decimal(number.as_bytes(), exponent))
            .filter(|scaled| unit == Unit::Nanoseconds || !scaled.was_rounded)
            .and_then(|scaled| u64::try_from(scaled.value).ok())
            .map(|value| Self { value, unit })
            .ok_or_else(|| "write a time such as 250us, 7ms or 1.5s, or whole ticks".to_owned())
    }

    /// The amount in the input's unit. Zero is zero in any.
    pub fn in_unit(self, unit: Unit, setting: Setting) -> Result<u64> {
        if self.unit == unit || self.value == 0 {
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
        assert_eq!(Amount::parse("1.5 s").unwrap().value, 1_500_000_000);
        assert_eq!(Amount::parse("7").unwrap().unit, Unit::Ticks);
        assert!(Amount::parse("7").unwrap().in_unit(Unit::Nanoseconds, Setting::Since).is_err());
        assert!(Amount::parse("1.5").is_err() && Amount::parse("-1ms").is_err());
    }
}
