//! Lengths of time with their units: `30 ms`, `2 min`, `1m2.5s`, `1s 500ms`, `PT1.5S`.

use jiff::SignedDuration;
use selftime_core::base::time::{self, MICROSECONDS, MILLISECONDS, SECONDS};

/// Beyond seconds. Days and weeks are known so that they are refused, not taken for bare numbers.
const LONG_UNITS: [&str; 4] =
    ["m min mins minute minutes", "h hr hrs hour hours", "d day days", "w wk wks week weeks"];

/// The longer the unit, the greater. Up to seconds, it is the power of ten to nanoseconds.
#[inline(always)]
fn rank(unit: &[u8]) -> Option<u32> {
    match unit {
        b"ms" => Some(MILLISECONDS),
        b"s" => Some(SECONDS),
        [] => None,
        _ => rank_plain(str::from_utf8(unit).ok()?),
    }
}

fn rank_plain(unit: &str) -> Option<u32> {
    let is_among = |units: &&str| units.split(' ').any(|it| it.eq_ignore_ascii_case(unit));
    time::unit_exponent(unit)
        .or_else(|| Some(SECONDS + 1 + LONG_UNITS.iter().position(is_among)? as u32))
}

/// The length of the number and its unit that `text` starts with, and the unit's rank.
#[inline(always)]
fn part(text: &[u8]) -> Option<(usize, u32)> {
    let run = |from: usize, test: fn(&u8) -> bool| {
        from + text[from..].iter().take_while(|it| test(it)).count()
    };
    text.first().filter(|it| it.is_ascii_digit())?;
    let number = run(0, |it| matches!(it, b'0'..=b'9' | b'.' | b','));
    let unit = run(number, |&it| it == b' ');
    let end = run(unit, |it| it.is_ascii_alphabetic() || !it.is_ascii());
    let is_word =
        text[number - 1].is_ascii_digit() && !matches!(text.get(end), Some(b'=' | b'_' | b'/'));
    Some((end, rank(&text[unit..end]).filter(|_| is_word)?))
}

/// How far the length of time that `text` starts with reaches, if it has a unit.
#[inline(always)]
pub(crate) fn quantity_length(text: &[u8]) -> Option<usize> {
    let (mut end, mut rank) = part(text)?;
    loop {
        let next = match text[end..] {
            [b',', b' ', ..] if rank > SECONDS => end + ", ".len(),
            [b' ', b'a', b'n', b'd', b' ', ..] if rank > SECONDS => end + " and ".len(),
            [b' ', ..] => end + 1,
            _ => end,
        };
        match part(&text[next..]).filter(|it| it.1 < rank) {
            Some((length, smaller)) => (end, rank) = (next + length, smaller),
            None => return Some(end),
        }
    }
}

/// The number in `1.5 ms`, and the power of ten from its unit to nanoseconds.
pub(super) fn split_unit(cell: &[u8]) -> Option<(&[u8], u32)> {
    let (number, unit) = time::split_quantity(str::from_utf8(cell).ok()?);
    Some((number.as_bytes(), time::unit_exponent(Some(unit).filter(|it| !it.is_empty())?)?))
}

/// As [`split_unit`] for the usual spellings, with the length of the number in its place.
#[inline(always)]
pub(super) fn split_usual_unit(cell: &[u8]) -> Option<(usize, u32)> {
    let (number, exponent) = match cell {
        [number @ .., b'm', b's'] => (number, MILLISECONDS),
        [number @ .., b'u', b's'] | [number @ .., 0xC2, 0xB5, b's'] => (number, MICROSECONDS),
        [number @ .., b'n', b's'] => (number, 0),
        [number @ .., b's'] => (number, SECONDS),
        _ => return None,
    };
    Some((number.strip_suffix(b" ").unwrap_or(number).len(), exponent))
}

/// The nanoseconds of a value that has several units, or one beyond seconds.
pub(super) fn compound(cell: &[u8]) -> Option<i64> {
    let is_simple = part(cell).is_some_and(|(end, rank)| end == cell.len() && rank <= SECONDS);
    if is_simple || !(cell.starts_with(b"PT") || quantity_length(cell) == Some(cell.len())) {
        return None;
    }
    let text = str::from_utf8(cell).ok()?.replace(" and ", " ").replace('μ', "µ");
    let text = if text.starts_with('P') { text } else { text.to_ascii_lowercase() };
    text.parse::<SignedDuration>().ok()?.as_nanos().try_into().ok()
}

pub(super) fn has_unit(cell: &[u8]) -> bool {
    split_unit(cell).is_some() || compound(cell).is_some()
}
