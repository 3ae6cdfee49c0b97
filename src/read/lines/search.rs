//! Finds bytes and numbers in a line, many bytes at a time.
//!
//! Each function gets the whole block, since looking past the ends of a line saves it from
//! branching on the line's length.

use std::ops::Range;

use crate::read::scan::{self, Lanes};

/// How many bytes one mask covers.
pub(in crate::read) const STRIDE: usize = 64;

/// Bit `i` says whether `test` holds for the byte at `range.start + i`, if that is in the range.
#[inline(always)]
pub(in crate::read) fn mask(block: &[u8], range: Range<usize>, test: impl Fn(Lanes) -> u32) -> u64 {
    let beyond = STRIDE.saturating_sub(range.end.saturating_sub(range.start));
    unbounded_mask(block, range.start, test) & u64::MAX.unbounded_shr(beyond as u32)
}

#[inline(always)]
fn unbounded_mask(block: &[u8], start: usize, test: impl Fn(Lanes) -> u32) -> u64 {
    let padded;
    let bytes = match scan::chunk::<STRIDE>(block, start) {
        Some(bytes) => bytes,
        None => {
            padded = pad(block.get(start..).unwrap_or_default());
            &padded
        }
    };
    let part = |at| u64::from(Lanes::at(bytes, at).map_or(0, &test) as u16) << at;
    part(0) | part(16) | part(32) | part(48)
}

#[cold]
fn pad(bytes: &[u8]) -> [u8; STRIDE] {
    std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0))
}

/// The first byte in `range` for which `test` holds, or else the end of the range.
#[inline(always)]
pub(in crate::read) fn find(
    block: &[u8],
    range: Range<usize>,
    test: impl Fn(Lanes) -> u32,
) -> usize {
    let mut start = range.start;
    loop {
        let found = unbounded_mask(block, start, &test);
        if found != 0 || start + STRIDE >= range.end {
            return (start + found.trailing_zeros() as usize).min(range.end);
        }
        start += STRIDE;
    }
}

/// Where `byte` first is among the 16 bytes at `start`.
#[inline(always)]
pub(in crate::read) fn find_near(block: &[u8], start: usize, byte: u8) -> Option<usize> {
    let found = Lanes::at(block, start)?.bytes_of(byte);
    (found != 0).then(|| start + found.trailing_zeros() as usize)
}

/// Where the spaces before `end` begin. It passes 16 at most.
#[inline(always)]
pub(in crate::read) fn before_spaces(block: &[u8], end: usize) -> Option<usize> {
    let spaces = Lanes::at(block, end.checked_sub(16)?)?.bytes_of(b' ') as u16;
    Some(end - spaces.leading_ones() as usize)
}

/// Digits, and perhaps a decimal mark and more digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::read) struct Decimal {
    pub start: usize,
    pub value: i64,
    pub has_fraction: bool,
}

const POWERS_OF_TEN: [u64; 10] =
    [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000];

/// The number that ends at `end`, times ten to the `exponent`. `None` for whatever needs the plain
/// path: a number that must be rounded or is huge, or one at the very start of the block.
#[inline(always)]
pub(in crate::read) fn decimal_before(
    block: &[u8],
    end: usize,
    mark: u8,
    exponent: u32,
) -> Option<Decimal> {
    const MOST_DIGITS: usize = 19;
    let bytes = scan::chunk::<STRIDE>(block, end.checked_sub(STRIDE)?)?;
    let digits = Lanes::at(bytes, 32)?.digits() | Lanes::at(bytes, 48)?.digits() << 16;
    let last_run = digits.leading_ones() as usize;
    let has_fraction = bytes[STRIDE - 1 - last_run] == mark;
    let (whole, after_whole, fraction) = if has_fraction {
        let scale = POWERS_OF_TEN.get((exponent as usize).checked_sub(last_run)?)?;
        let whole = (digits << (last_run + 1)).leading_ones() as usize;
        (whole, last_run + 1, last_digits(bytes, STRIDE, last_run) * scale)
    } else {
        (last_run, 0, 0)
    };
    if last_run == 0 || !(1..=MOST_DIGITS).contains(&whole) {
        return None;
    }
    let value = last_digits(bytes, STRIDE - after_whole, whole)
        .checked_mul(*POWERS_OF_TEN.get(exponent as usize)?)?
        .checked_add(fraction)?;
    Some(Decimal { start: end - after_whole - whole, value: value.try_into().ok()?, has_fraction })
}

/// The number that the `count` digits before `end` spell, which are 19 at most.
#[inline(always)]
fn last_digits(bytes: &[u8; STRIDE], end: usize, count: usize) -> u64 {
    let eight = |skipped: usize| {
        let word = scan::chunk(bytes, end.wrapping_sub(skipped + 8));
        let dropped = 8 * (skipped + 8).saturating_sub(count) as u32;
        let word = word.map_or(0, |word| u64::from_le_bytes(*word));
        scan::eight_digits(word & u64::MAX.wrapping_shl(dropped))
    };
    match count {
        ..=8 => eight(0),
        9..=16 => eight(0) + eight(8) * 10u64.pow(8),
        _ => eight(0) + eight(8) * 10u64.pow(8) + eight(16) * 10u64.pow(16),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::time::scale_decimal;

    #[test]
    fn a_decimal_is_what_the_plain_path_reads() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut read = 0;
        for _ in 0..20_000 {
            let (lengths, exponent) = ([random.usize(..22), random.usize(..11)], random.u32(..10));
            let [whole, fraction] =
                lengths.map(|length| (0..length).map(|_| random.digit(10)).collect::<String>());
            let number = if random.bool() { whole } else { format!("{whole}.{fraction}") };
            let block = format!("{:STRIDE$}{number}7", "");
            if let Some(found) = decimal_before(block.as_bytes(), block.len() - 1, b'.', exponent) {
                let plain = scale_decimal(number.as_bytes(), exponent).expect(&number);
                assert_eq!((found.start, found.value), (STRIDE, plain.value), "{number}");
                assert!(!plain.was_rounded, "{number}");
                read += 1;
            }
        }
        assert!(read > 5000, "{read}");
    }

    #[test]
    fn a_byte_is_found_at_any_distance() {
        let block: Vec<_> = (0..300).map(|at| if at == 200 { b'|' } else { b' ' }).collect();
        for (start, end) in (0..=300).flat_map(|start| (start..=300).map(move |end| (start, end))) {
            let expected = if (start..end).contains(&200) { 200 } else { end };
            assert_eq!(find(&block, start..end, |lanes| lanes.bytes_of(b'|')), expected);
        }
    }
}
