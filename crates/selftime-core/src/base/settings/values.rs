//! The values of options, from their text.

use std::num::NonZero;
use std::str::FromStr;

use regex::{Captures, Regex};

use super::Parsed;
use crate::base::error::Error;
use crate::base::time::{decimal, scale_decimal, split_quantity};

pub(super) fn parse<T: FromStr<Err = Error>>(text: &str) -> Parsed<T> {
    text.parse().map_err(|error: Error| error.to_string())
}

pub(super) fn switch(text: &str) -> Parsed<bool> {
    text.parse().map_err(|_| "it is true or false".to_owned())
}

/// The error is one line, which starts with "it is".
pub fn regex(text: &str) -> Parsed<Regex> {
    Regex::new(text).map_err(|error| {
        // The lines before the last repeat the pattern.
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!("it is a bad pattern: {cause}")
    })
}

/// `$1_old` means group 1 and then text, where the regex crate would look for a group `1_old`.
pub(super) fn replacement(text: &str) -> Parsed<String> {
    let braced = |found: &Captures<'_>| {
        found.get(1).map_or("$$".to_owned(), |number| format!("${{{}}}", number.as_str()))
    };
    Ok(regex(r"\$\$|\$([0-9]+)")?.replace_all(text, braced).into_owned())
}

pub(super) fn jobs(text: &str) -> Parsed<Option<NonZero<usize>>> {
    text.parse().map(NonZero::new).map_err(|_| "write a number of threads".to_owned())
}

pub(super) fn bits(text: &str) -> Parsed<u32> {
    let bits = text.parse().ok().filter(|bits| (2..=64).contains(bits));
    bits.ok_or_else(|| "it must be from 2 to 64".to_owned())
}

/// The number in `1.5k<unit>`, and which of k, M and G stands before the unit (0 for none).
fn with_prefix<'a>(text: &'a str, units: &[&str]) -> Option<(&'a [u8], u32)> {
    let (number, suffix) = split_quantity(text);
    let suffix = suffix.to_lowercase();
    let is_spelt =
        |prefix: &&str| suffix.strip_prefix(prefix).is_some_and(|unit| units.contains(&unit));
    Some((number.as_bytes(), ["", "k", "m", "g"].iter().position(is_spelt)? as u32))
}

pub(super) fn hertz(text: &str) -> Parsed<NonZero<u64>> {
    let rate = with_prefix(text, &["", "hz"])
        .and_then(|(number, prefix)| scale_decimal(number, 3 * prefix));
    let rate = rate
        .filter(|rate| !rate.was_rounded)
        .and_then(|rate| NonZero::new(rate.value.try_into().ok()?));
    rate.ok_or_else(|| "write a whole number of hertz, such as 168MHz or 32.768kHz".to_owned())
}

pub(super) fn size(text: &str) -> Parsed<usize> {
    const LEAST: usize = 1 << 10;
    let bytes = with_prefix(text, &["", "b", "ib"]).and_then(|(number, prefix)| {
        usize::try_from(decimal(number, 3)?.checked_mul(1 << (10 * prefix))? / 1000).ok()
    });
    bytes
        .filter(|&bytes| bytes >= LEAST)
        .ok_or_else(|| "write a size of at least 1KB, such as 64MB or 2GB".to_owned())
}

/// With or without `0x`, as `/proc/self/maps` and `%p` print it.
fn hexadecimal(text: &str) -> Option<u128> {
    let digits = text.trim().to_ascii_lowercase();
    u128::from_str_radix(digits.strip_prefix("0x").unwrap_or(&digits), 16).ok()
}

pub(super) fn address(text: &str) -> Parsed<u64> {
    let address = hexadecimal(text).and_then(|it| it.try_into().ok());
    address.ok_or_else(|| "write it in hexadecimal, such as 0x55d0c8a00000".to_owned())
}

pub(super) fn trace_id(text: &str) -> Parsed<u128> {
    hexadecimal(text).ok_or_else(|| "it takes up to 32 hexadecimal digits".to_owned())
}
