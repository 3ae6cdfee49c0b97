//! The fast path for one span of OTLP's JSON. It reads the usual members as they usually stand, in
//! one pass, and leaves each other member to the plain reader.

use super::otlp_json::take_member;
use super::{Draft, values};
use crate::scan::json::{Flaw, Scanner};
use crate::scan::simd::{self, Lanes};
use selftime_core::collect::SymbolTable;

const ONES: u64 = 0x0101_0101_0101_0101;

#[inline(always)]
pub(super) fn parse<'a>(
    text: &'a [u8],
    scanner: &mut Scanner<'_>,
    wanted: &'a SymbolTable,
) -> Result<Draft<'a>, Flaw> {
    let mut draft = Draft::new(wanted);
    scanner.expect(b'{')?;
    loop {
        match usual_member(&text[scanner.at..], &mut draft) {
            Some(rest) => scanner.at = text.len() - rest.len(),
            None => {
                let key = scanner.key()?;
                take_member(&mut draft, &key, &text[scanner.value()?]);
            }
        }
        if text.get(scanner.at) == Some(&b',') {
            scanner.at += 1;
        } else if !scanner.take(b',')? {
            return scanner.expect(b'}').map(|()| draft);
        }
    }
}

/// Gives the text after the member. On `None` the draft is unchanged.
#[inline(always)]
fn usual_member<'a>(text: &'a [u8], draft: &mut Draft<'a>) -> Option<&'a [u8]> {
    let mut rest;
    if let Some(value) = text.strip_prefix(br#""traceId":""#) {
        let (high, value) = hexadecimal(value)?;
        let (low, value) = hexadecimal(value)?;
        rest = value.strip_prefix(b"\"")?;
        draft.trace = u128::from(high) << 64 | u128::from(low);
    } else if let Some(value) = text.strip_prefix(br#""spanId":""#) {
        (draft.id, rest) = in_quotes(hexadecimal(value))?;
    } else if let Some(value) = text.strip_prefix(br#""parentSpanId":""#) {
        let parent;
        (parent, rest) = in_quotes(hexadecimal(value).or(Some((0, value))))?;
        draft.set_parent(Some(parent));
    } else if let Some(value) = text.strip_prefix(br#""name":""#) {
        rest = after_string(value)?;
        draft.name = str::from_utf8(&value[..value.len() - rest.len() - 1]).ok()?.into();
    } else if let Some([digit @ b'0'..=b'9', b',', ..]) = text.strip_prefix(br#""kind":"#) {
        draft.kind = values::numbered_kind((digit - b'0').into());
        rest = &text[br#""kind":0"#.len()..];
    } else if let Some(value) = text.strip_prefix(br#""startTimeUnixNano":""#) {
        (draft.start, rest) = in_quotes(nineteen_digits(value))?;
    } else if let Some(value) = text.strip_prefix(br#""endTimeUnixNano":""#) {
        (draft.end, rest) = in_quotes(nineteen_digits(value))?;
    } else if text.starts_with(br#""flags":256,"#) || text.starts_with(br#""flags":768,"#) {
        rest = &text[br#""flags":256"#.len()..];
    } else if let Some(after) = text.strip_prefix(br#""status":{}"#) {
        rest = after;
    } else {
        rest = text.strip_prefix(br#""attributes":["#).filter(|_| !draft.values.are_wanted())?;
        loop {
            match after_attribute(rest)? {
                [b',', next @ ..] => rest = next,
                end => return end.strip_prefix(b"]"),
            }
        }
    }
    Some(rest)
}

#[inline(always)]
fn in_quotes(parsed: Option<(u64, &[u8])>) -> Option<(u64, &[u8])> {
    parsed.and_then(|(number, rest)| Some((number, rest.strip_prefix(b"\"")?)))
}

#[inline(always)]
fn after_attribute(text: &[u8]) -> Option<&[u8]> {
    let value =
        after_string(text.strip_prefix(br#"{"key":""#)?)?.strip_prefix(br#","value":{""#)?;
    let string = value.strip_prefix(br#"stringValue":""#);
    let rest = match string.or_else(|| value.strip_prefix(br#"intValue":""#)) {
        Some(string) => after_string(string)?,
        None => {
            let value = after_string(value)?.strip_prefix(b":")?;
            &value[Scanner::new(value).value().ok()?.end..]
        }
    };
    rest.strip_prefix(b"}}")
}

/// `text` starts within a string. `None` where that has an escape.
#[inline(always)]
fn after_string(mut text: &[u8]) -> Option<&[u8]> {
    loop {
        let (piece, rest) = text.split_first_chunk()?;
        match Lanes::new(piece).string_stops() {
            0 => text = rest,
            stops => return text[stops.trailing_zeros() as usize..].strip_prefix(b"\""),
        }
    }
}

/// Sixteen digits in lower case, and what follows them.
#[inline(always)]
fn hexadecimal(text: &[u8]) -> Option<(u64, &[u8])> {
    let (digits, rest) = text.split_first_chunk::<16>()?;
    let lanes = Lanes::new(digits);
    if lanes.digits() | lanes.between(b'a', b'f') != 0xFFFF {
        return None;
    }
    let digits = u128::from_be_bytes(*digits);
    Some((eight_nibbles((digits >> 64) as u64) << 32 | eight_nibbles(digits as u64), rest))
}

/// The number that eight hexadecimal digits spell, the first in the highest byte.
#[inline(always)]
fn eight_nibbles(word: u64) -> u64 {
    // Only a letter has bit 6, and its low four bits are 9 less than its value.
    let nibbles = (word & (15 * ONES)) + 9 * (word >> 6 & ONES);
    let pairs = (nibbles | nibbles >> 4) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs | pairs >> 8) & 0x0000_FFFF_0000_FFFF;
    (fours | fours >> 16) & 0xFFFF_FFFF
}

/// As many as the nanoseconds since 1970 have, from 2001 to 2286.
#[inline(always)]
fn nineteen_digits(text: &[u8]) -> Option<(u64, &[u8])> {
    let (digits, rest) = text.split_first_chunk::<19>()?;
    if Lanes::at(digits, 0)?.digits() & Lanes::at(digits, 3)?.digits() != 0xFFFF {
        return None;
    }
    let word = |at| simd::word_at(digits, at);
    let high = simd::leading_digits(word(0), 3) * 100_000_000 + simd::eight_digits(word(3));
    Some((high * 100_000_000 + simd::eight_digits(word(11)), rest))
}
