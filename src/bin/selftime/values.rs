//! The values of flags, from their text.

use std::num::NonZero;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ValueEnum};
use regex::Regex;
use selftime::ColumnRole;

use crate::report::Format;
use crate::report::columns::{COLUMNS, Column};
use selftime_core::base::decimal::{decimal, scale_decimal, split_quantity};

type Parsed<T> = Result<T, String>;

pub(super) fn column(text: &str) -> Parsed<&'static Column> {
    let keys = || COLUMNS.iter().map(|column| column.key).collect::<Vec<_>>().join(", ");
    Column::named(text).ok_or_else(|| format!("the columns are {}", keys()))
}

pub(super) fn percent(text: &str) -> Parsed<f64> {
    let number = text.trim_end_matches('%').trim().parse().ok();
    number
        .filter(|percent| (0.0..=100.0).contains(percent))
        .ok_or_else(|| "write a number from 0 to 100".to_owned())
}

pub(super) fn rename(text: &str) -> Parsed<(Regex, String)> {
    let (pattern, replacement) =
        text.rsplit_once("=>").ok_or("write it as 'REGEX=>TEXT', in quotes")?;
    Ok((Regex::new(pattern).map_err(|error| error.to_string())?, replacement.to_owned()))
}

pub(super) fn budget(text: &str) -> Parsed<(Regex, selftime::Threshold)> {
    let (pattern, growth) =
        text.rsplit_once('=').ok_or("write it as 'REGEX=10%' or 'REGEX=5ms'")?;
    let growth = growth.parse().map_err(|error: selftime::Error| error.to_string())?;
    Ok((Regex::new(pattern).map_err(|error| error.to_string())?, growth))
}

pub(super) fn mapping(text: &str) -> Parsed<(ColumnRole, String)> {
    const FORM: &str =
        "write ROLE=HEADER, where ROLE is time, event, function, thread, start, end or duration";
    let (role, header) = text.split_once('=').ok_or(FORM)?;
    Ok((role.parse().map_err(|_| FORM)?, header.to_owned()))
}

pub(super) fn event_words(text: &str) -> Parsed<(String, String)> {
    let (start, end) = text.split_once('/').ok_or("write START/END, such as opened/closed")?;
    Ok((start.to_owned(), end.to_owned()))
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

/// Narrows `--format` to what one view can print.
pub(super) fn formats(formats: &[Format]) -> impl FnOnce(Arg) -> Arg + use<> {
    let names = PossibleValuesParser::new(formats.iter().filter_map(Format::to_possible_value));
    |flag| flag.value_parser(names.try_map(|name| Format::from_str(&name, true)))
}

/// Hexadecimal, with or without `0x`, as `/proc/self/maps` and `%p` print it.
pub(super) fn address(text: &str) -> Parsed<u64> {
    let digits = text.trim().to_ascii_lowercase();
    u64::from_str_radix(digits.strip_prefix("0x").unwrap_or(&digits), 16)
        .map_err(|_| "write it in hexadecimal, such as 0x55d0c8a00000".to_owned())
}
