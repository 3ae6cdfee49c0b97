//! Finds bytes in a line, many bytes at a time.
//!
//! Each function gets the whole block, since looking past the ends of a line saves it from
//! branching on the line's length.

use std::ops::Range;

use crate::scan::simd::{self, Lanes};

/// How many bytes one mask covers.
pub(crate) const STRIDE: usize = 64;

/// Bit `i` says whether `test` holds for the byte at `range.start + i`, if that is in the range.
#[inline(always)]
pub(crate) fn mask(block: &[u8], range: Range<usize>, test: impl Fn(Lanes) -> u32) -> u64 {
    let beyond = STRIDE.saturating_sub(range.end.saturating_sub(range.start));
    unbounded_mask(block, range.start, test) & u64::MAX.unbounded_shr(beyond as u32)
}

#[inline(always)]
fn unbounded_mask(block: &[u8], start: usize, test: impl Fn(Lanes) -> u32) -> u64 {
    let padded;
    let bytes = match simd::chunk::<STRIDE>(block, start) {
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
pub(crate) fn find(block: &[u8], range: Range<usize>, test: impl Fn(Lanes) -> u32) -> usize {
    let mut start = range.start;
    loop {
        let found = unbounded_mask(block, start, &test);
        if found != 0 || start + STRIDE >= range.end {
            return (start + found.trailing_zeros() as usize).min(range.end);
        }
        start += STRIDE;
    }
}

/// As [`find`], for a byte that is mostly close by.
#[inline(always)]
pub(crate) fn find_soon(block: &[u8], range: Range<usize>, test: impl Fn(Lanes) -> u32) -> usize {
    let found = simd::chunk::<32>(block, range.start).map_or(0, |bytes| {
        let half = |at| u32::from(Lanes::at(bytes, at).map_or(0, &test) as u16) << at;
        half(0) | half(16)
    });
    match found {
        0 => find(block, range, test),
        _ => (range.start + found.trailing_zeros() as usize).min(range.end),
    }
}

/// Where `byte` first is among the 16 bytes at `start`.
#[inline(always)]
pub(crate) fn find_near(block: &[u8], start: usize, byte: u8) -> Option<usize> {
    let found = Lanes::at(block, start)?.bytes_of(byte);
    (found != 0).then(|| start + found.trailing_zeros() as usize)
}

/// Where the spaces before `end` begin. It passes 16 at most.
#[inline(always)]
pub(crate) fn before_spaces(block: &[u8], end: usize) -> Option<usize> {
    let first = end.checked_sub(16)?;
    let others = Lanes::at(block, first)?.bytes_of(b' ') ^ 0xFFFF;
    Some(first + (others << 1 | 1).ilog2() as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_is_found_at_any_distance() {
        let block: Vec<_> = (0..300).map(|at| if at == 200 { b'|' } else { b' ' }).collect();
        for (start, end) in (0..=300).flat_map(|start| (start..=300).map(move |end| (start, end))) {
            let expected = if (start..end).contains(&200) { 200 } else { end };
            assert_eq!(find(&block, start..end, |lanes| lanes.bytes_of(b'|')), expected);
        }
    }
}
