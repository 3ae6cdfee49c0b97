//! The fast path: `12:start:345` on a line of its own, or `"12:start:345",` in a list, read backward
//! from its line break or comma.
//!
//! Time rises slowly, so a line mostly has as many digits as the one before, and the same ones but
//! for the last eight. Only those are converted, and nothing branches on `start` or `end`, which no
//! processor can predict.
//!
//! ```text
//! 12:start:179000000123456789
//! id keyword  as before  low
//! ```

use std::num::NonZero;

use super::entry::Stamp;
use super::tokens::{Placed, line_breaks};
use crate::scan::simd::{self, Lanes};

/// A line is shorter than this.
const SPAN: usize = 64;
/// The last bytes of a line, which hold all but its id.
const ENDING: usize = 32;

const LOW_DIGITS: usize = 8;
const MOST_DIGITS: usize = 19;

pub(super) struct Line {
    pub id_length: usize,
    /// Where it is a short number.
    pub id: Option<u32>,
    pub stamp: Stamp,
    /// With the line break.
    pub length: usize,
}

/// What a start or an end has before its line break.
struct Ending {
    bytes: [u8; ENDING],
    /// `0xFF` for each byte that must be the same.
    fixed: [u8; ENDING],
    /// Of all in the line but the id.
    length: usize,
}

/// How a line, or an item of a list, is written.
pub(super) struct Form {
    /// Of an end and of a start.
    endings: [Ending; 2],
    /// Where in an ending the last letter of the keyword lies, and where the low digits do.
    letter: usize,
    low_start: usize,
    low_length: usize,
    /// What the digits before those are worth.
    high: i64,
    /// In a list, the blanks and the quote before the id, in the last bytes of a word.
    opening: u64,
    pub opening_length: usize,
    /// The line breaks that come with each entry.
    pub line_breaks: u32,
}

impl Form {
    /// The line at `at`, if it has this form.
    #[inline(always)]
    pub fn read<const IS_LIST: bool>(&self, text: &[u8], at: usize) -> Option<Line> {
        // Long enough for any offset below, which saves checking each one.
        let bytes = simd::chunk::<{ ENDING + SPAN + 8 }>(
            text,
            (at as u32).wrapping_sub(ENDING as u32) as usize,
        )?;
        let word = |at: usize| simd::word_at(bytes, at);
        let breaks = |at: usize| {
            let half = |at| {
                Lanes::at(bytes, at).map_or(0, |it| it.bytes_of(if IS_LIST { b',' } else { b'\n' }))
            };
            NonZero::new(half(ENDING + at) | half(ENDING + at + 16) << 16)
        };
        let length = match breaks(0) {
            Some(breaks) => breaks.trailing_zeros(),
            None => breaks(32)?.trailing_zeros() + 32,
        } as usize;

        let last = simd::chunk::<ENDING>(bytes, length)?;
        // One bit tells the last letter of `end` from that of `start`.
        let is_start = usize::from(last[self.letter % ENDING]) >> 4 & 1;
        let (ending, is_end) = (&self.endings[is_start], is_start == 0);
        if simd::differs(last, &ending.bytes, &ending.fixed) {
            return None;
        }
        let id_start = if IS_LIST { self.opening_length % 16 } else { 0 };
        let id_length = length.checked_sub(ending.length).filter(|&it| it > 0)?;
        let (numbers, faults) = simd::two_numbers([
            (word(ENDING + id_start), id_length),
            (word(length + self.low_start % ENDING), self.low_length),
        ]);
        let is_regular = faults < 1 << 8
            && (!IS_LIST || word(ENDING) << (64 - 8 * self.opening_length) == self.opening);
        is_regular.then_some(Line {
            id_length,
            id: (faults == 0 && id_length <= 8).then_some(numbers[0]),
            stamp: Stamp { tick: self.high + i64::from(numbers[1]), is_end },
            length: length + 1,
        })
    }

    pub fn is_list(&self) -> bool {
        self.opening_length > 0
    }

    /// The form of an entry that the plain path has read, if it is regular, and where the next
    /// entry of that form would begin.
    pub fn of(text: &[u8], entry: &Placed<'_>) -> Option<(Self, usize)> {
        let (line, id, stamp) = (&text[entry.range.clone()], &*entry.id, entry.stamp);
        let (before, after) = (&text[..entry.range.start], &text[entry.range.end..]);
        let (opening, closing) = match (before, after) {
            ([.., b'\n'], [b'\n', ..]) => (&[][..], None),
            ([.., b'\n'], [b'\r', b'\n', ..]) => (&[][..], Some(b'\r')),
            (_, [quote @ (b'"' | b'\''), b',', next @ ..]) if before.ends_with(&[*quote]) => {
                let blanks =
                    next.iter().take(7).take_while(|byte| b" \t\n\r".contains(byte)).count();
                (next.get(..=blanks).filter(|it| it.ends_with(&[*quote]))?, Some(*quote))
            }
            _ => return None,
        };
        let mut opening_word = [0; 8];
        opening_word[8 - opening.len()..].copy_from_slice(opening);
        let closing_length = usize::from(closing.is_some());
        let keyword: &[u8] = if stamp.is_end { b":end:" } else { b":start:" };
        let digits = line.strip_prefix(id)?.strip_prefix(keyword)?;
        if digits.len() > MOST_DIGITS || !digits.iter().all(u8::is_ascii_digit) {
            return None;
        }
        let (high, low) = digits.split_at(digits.len().saturating_sub(LOW_DIGITS));
        let low_start = ENDING - closing_length - low.len();
        let endings = [&b":end:"[..], b":start:"].map(|keyword| {
            let spelling = [keyword, digits, closing.as_slice()].concat();
            let (mut bytes, mut fixed, start) = ([0; ENDING], [0; ENDING], ENDING - spelling.len());
            bytes[start..].copy_from_slice(&spelling);
            fixed[start..].fill(0xFF);
            fixed[low_start..][..low.len()].fill(0);
            Ending { bytes, fixed, length: opening.len() + spelling.len() }
        });
        let low_limit = 10_i64.pow(LOW_DIGITS as u32);
        let form = Self {
            endings,
            letter: low_start - high.len() - 2,
            low_start,
            low_length: low.len(),
            high: stamp.tick.checked_add(low_limit).map(|_| stamp.tick - stamp.tick % low_limit)?,
            opening: u64::from_le_bytes(opening_word),
            opening_length: opening.len(),
            line_breaks: if opening.is_empty() { 1 } else { line_breaks(opening) as u32 },
        };
        Some((form, entry.range.end + closing_length + 1))
    }
}
