//! JSON values on the fast path. Each function gets the bytes at `at` twice, as a window and as part
//! of the whole text, and gives the end of the value, or `None` to leave it to the plain path.

use crate::scan::json;
use crate::scan::simd::{self, Lanes, Window};
use selftime_core::base::time::{self, MICROSECONDS};

/// Past the quote that ends the string whose text starts at `at`.
#[inline(always)]
pub(super) fn string_end(window: &Window, text: &[u8], at: usize) -> Option<usize> {
    let length = simd::mask(window, Lanes::string_stops).trailing_zeros() as usize;
    if window[length] == b'"' { Some(at + length + 1) } else { long_string_end(text, at + length) }
}

#[cold]
fn long_string_end(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        let stops = simd::mask(simd::chunk(text, at)?, Lanes::string_stops);
        at += stops.trailing_zeros() as usize;
        at += match text.get(at..)? {
            _ if stops == 0 => 0,
            [b'"', ..] => return Some(at + 1),
            [b'\\', b' '..=u8::MAX, ..] => 2,
            _ => return None,
        };
    }
}

/// The lengths of the whole part, of the fraction and of all of a number such as `12.345`, with at
/// most 16 digits before the point, no sign and no exponent.
#[inline(always)]
fn plain_number(window: &Window) -> Option<(usize, usize, usize)> {
    let others = !u64::from(simd::mask(window, Lanes::digits));
    let whole = others.trailing_zeros() as usize;
    // Refuses no digits, over 16 digits and a leading zero in one test: times such as `0.5` are too
    // common for a branch on the zero.
    if (whole * (1 + 16 * usize::from((window[0] == b'0') & (whole > 1)))).wrapping_sub(1) >= 16 {
        return None;
    }
    let (mut fraction, mut length) = (0, whole);
    if window[whole] == b'.' {
        fraction = (others >> (whole + 1)).trailing_zeros() as usize;
        length += 1 + fraction;
        if fraction == 0 || length >= 32 {
            return None;
        }
    }
    (window[length] | 0x20 != b'e').then_some((whole, fraction, length))
}

#[inline(always)]
pub(super) fn number_end(window: &Window, text: &[u8], at: usize) -> Option<usize> {
    plain_number(window).map(|(_, _, length)| at + length).or_else(|| other_number_end(text, at))
}

#[cold]
fn other_number_end(text: &[u8], at: usize) -> Option<usize> {
    json::starts_number(text.get(at..)?).then(|| value_end(text, at))?
}

#[cold]
pub(super) fn array_end(text: &[u8], at: usize) -> Option<usize> {
    (*text.get(at)? == b'[').then(|| value_end(text, at))?
}

fn value_end(text: &[u8], at: usize) -> Option<usize> {
    Some(at + json::value_length(&text[at..]).ok()?)
}

/// Also reads the number, into `time`.
#[inline(always)]
pub(super) fn microseconds(
    window: &Window,
    text: &[u8],
    at: usize,
    time: &mut i64,
) -> Option<usize> {
    let Some((whole, fraction, length)) = plain_number(window) else {
        let end = other_number_end(text, at)?;
        *time = time::decimal(&text[at..end], MICROSECONDS)?;
        return Some(end);
    };
    *time = nanoseconds(window, whole, fraction)?;
    Some(at + length)
}

/// Of the microseconds that `window` starts with, given their digits before and after the point.
#[inline(always)]
fn nanoseconds(window: &Window, whole: usize, fraction: usize) -> Option<i64> {
    static KEEP: [u32; 5] = [0, 0xFF, 0xFFFF, 0xFF_FFFF, u32::MAX];
    // Four digits of the fraction, as tenths of a nanosecond, decide the rounding.
    let rounded =
        (simd::four_digits(simd::word(window, whole + 1) as u32 & KEEP[fraction.min(4)]) + 5) / 10;
    (simd::number(window, 0, whole) * 1000 + u64::from(rounded)).try_into().ok()
}
