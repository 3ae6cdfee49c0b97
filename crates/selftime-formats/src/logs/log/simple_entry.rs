//! The fast path for one entry alone: `12:start:345`, with nothing around or between its parts.

use super::entry::Stamp;
use crate::scan::simd;

/// So many digits always fit a tick.
const MOST_DIGITS: usize = 18;

/// Each keyword at the end of a word, and the bits of the word that it leaves.
const KEYWORDS: [(u64, u64); 2] =
    [(u64::from_le_bytes(*b"\0:start:"), 8), (u64::from_le_bytes(*b"\0\0\0:end:"), 24)];

/// A bit in each byte of `word` that is no digit.
#[inline(always)]
fn non_digits(word: u64) -> u64 {
    let values = word ^ 0x3030_3030_3030_3030;
    (((values & 0x7F7F_7F7F_7F7F_7F7F) + 0x7676_7676_7676_7676) | values) & 0x8080_8080_8080_8080
}

/// The id and the stamp, if the id has at most 7 digits.
#[inline(always)]
pub fn parse_simple_entry(text: &[u8]) -> Option<(u32, Stamp)> {
    let word_before = |end: usize| Some(u64::from_le_bytes(*text.get(..end)?.last_chunk()?));
    let head = word_before(8)?;
    let id_length =
        Some(non_digits(head).trailing_zeros() as usize / 8).filter(|it| (1..8).contains(it))?;

    // The keyword may lie within the last eight bytes, so the word that holds it may start earlier.
    let keyword_end = text.len().min(id_length + 8);
    let keyword = word_before(keyword_end)? >> (8 * (id_length + 8 - keyword_end));
    // One bit tells the first letter of `end` from that of `start`.
    let is_end = keyword >> 12 & 1 == 0;
    let (spelling, unused_bits) = KEYWORDS[usize::from(is_end)];
    let digits = text.len().wrapping_sub(id_length + 7 - 2 * usize::from(is_end));
    if keyword << unused_bits != spelling || !(1..=MOST_DIGITS).contains(&digits) {
        return None;
    }
    let low_length = digits.min(8);
    let low = word_before(text.len())? >> (64 - 8 * low_length);
    let ([id, low], 0) = simd::two_numbers([(head, id_length), (low, low_length)]) else {
        return None;
    };
    let mut tick = u64::from(low);
    if digits > 8 {
        let high = &text[text.len() - digits..text.len() - 8];
        let digit = |byte: &u8| byte.is_ascii_digit().then(|| u64::from(byte - b'0'));
        tick += 100_000_000 * high.iter().try_fold(0, |sum, byte| Some(10 * sum + digit(byte)?))?;
    }
    Some((id, Stamp { tick: tick as i64, is_end }))
}
