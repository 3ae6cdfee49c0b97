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

use super::entry::Stamp;
use super::tokens::{Placed, line_breaks};
use crate::scan::simd::{self, Lanes};

/// The bytes in which a [`Lookahead`] looks for lines, and those that it needs before them.
const SPAN: usize = 64;
const BEFORE: usize = 32;

const LOW_DIGITS: usize = 8;
const MOST_DIGITS: usize = 19;

/// Each keyword, and how much of the eight bytes before the timestamp it leaves.
const KEYWORDS: [(u64, u64); 2] =
    [(u64::from_le_bytes(*b":start:\0"), 8), (u64::from_le_bytes(*b":end:\0\0\0"), 24)];

/// Some bytes from the start of a line on, and the line breaks in them.
pub(super) struct Lookahead<'a> {
    /// Long enough for any offset below `2 * SPAN`, which saves checking each one.
    bytes: &'a [u8; 2 * SPAN + 16],
    breaks: u64,
    start: usize,
}

impl<'a> Lookahead<'a> {
    #[inline(always)]
    pub fn at<const IS_LIST: bool>(text: &'a [u8], at: usize) -> Option<Self> {
        let bytes = simd::chunk(text, at.checked_sub(BEFORE)?)?;
        let breaks_from = |offset| {
            let lanes = Lanes::at(bytes, BEFORE + offset);
            lanes.map_or(0, |lanes| {
                u64::from(lanes.bytes_of(if IS_LIST { b',' } else { b'\n' })) << offset
            })
        };
        let breaks = breaks_from(0) | breaks_from(16) | breaks_from(32) | breaks_from(48);
        Some(Self { bytes, breaks, start: BEFORE })
    }

    #[inline(always)]
    pub fn has_line(&self) -> bool {
        self.breaks != 0
    }

    #[inline(always)]
    fn word(&self, at: usize) -> u64 {
        simd::chunk(self.bytes, at % (2 * SPAN)).map_or(0, |bytes| u64::from_le_bytes(*bytes))
    }

    /// The next line, if it has this form.
    #[inline(always)]
    pub fn next_line<const IS_LIST: bool>(&mut self, form: &Form) -> Option<Line> {
        let end = BEFORE + std::num::NonZero::new(self.breaks)?.trailing_zeros() as usize;
        self.breaks &= self.breaks - 1;
        let line_start = std::mem::replace(&mut self.start, end + 1);
        let start = if IS_LIST { line_start + form.opening_length } else { line_start };

        let (tick_start, low_start) = (end - form.tick_reach, end - form.low_reach);
        let keyword = self.word(tick_start - 8);
        // One bit tells the last letter of `end` from that of `start`.
        let is_end = keyword >> 52 & 1 == 0;
        let (spelling, unused_bits) = KEYWORDS[usize::from(is_end)];
        let id_length = (tick_start + 2 * usize::from(is_end)).wrapping_sub(start + 7);
        let high_digits = Lanes::at(self.bytes, (low_start - 16) % (2 * SPAN))?;
        let (numbers, faults) = simd::two_numbers([
            (self.word(start), id_length),
            (self.word(low_start), form.low_length),
        ]);
        let is_regular = keyword >> unused_bits == spelling
            && high_digits.equal(form.high_digits) & form.high_mask == form.high_mask
            && faults < 1 << 8
            && form.closing.is_none_or(|closing| self.word(end - 1) as u8 == closing)
            && (!IS_LIST
                || self.word(line_start) << (64 - 8 * form.opening_length) == form.opening)
            && (1..SPAN).contains(&id_length);
        is_regular.then_some(Line {
            id_length,
            id: (faults == 0 && id_length <= 8).then_some(numbers[0]),
            stamp: Stamp { tick: form.high.checked_add(numbers[1].into())?, is_end },
            length: end + 1 - line_start,
        })
    }
}

pub(super) struct Line {
    pub id_length: usize,
    /// Where it is a short number.
    pub id: Option<u32>,
    pub stamp: Stamp,
    /// With the line break.
    pub length: usize,
}

/// How a line, or an item of a list, is written.
#[derive(Clone, Copy)]
pub(super) struct Form {
    /// How far before the line break the timestamp starts, and how far its low digits.
    tick_reach: usize,
    low_reach: usize,
    low_length: usize,
    /// What stands between the timestamp and the line break or comma: a return, or a quote.
    closing: Option<u8>,
    /// In a list, the blanks and the quote before the id, in the last bytes of a word.
    opening: u64,
    pub opening_length: usize,
    /// The line breaks that come with each entry.
    pub line_breaks: u32,
    /// The sixteen bytes before the low digits, which of them are digits, and what they are worth.
    high_digits: Lanes,
    high_mask: u32,
    high: i64,
}

impl Form {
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
        let mut high_digits = [0; 16];
        high_digits[16 - high.len()..].copy_from_slice(high);
        let form = Self {
            tick_reach: digits.len() + closing_length,
            low_reach: low.len() + closing_length,
            low_length: low.len(),
            closing,
            opening: u64::from_le_bytes(opening_word),
            opening_length: opening.len(),
            line_breaks: if opening.is_empty() { 1 } else { line_breaks(opening) as u32 },
            high_digits: Lanes::new(&high_digits),
            high_mask: 0xFFFF & !(0xFFFF >> high.len()),
            high: stamp.tick - stamp.tick % 10_i64.pow(LOW_DIGITS as u32),
        };
        Some((form, entry.range.end + closing_length + 1))
    }
}
