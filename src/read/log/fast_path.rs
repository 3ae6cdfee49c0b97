//! The fast path: `12:start:345` on a line of its own, read backward from its line break.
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
use crate::read::scan::{self, Lanes};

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
    pub fn at(text: &'a [u8], at: usize) -> Option<Self> {
        let bytes = scan::chunk(text, at.checked_sub(BEFORE)?)?;
        let breaks_from = |offset| {
            let lanes = Lanes::at(bytes, BEFORE + offset);
            lanes.map_or(0, |lanes| u64::from(lanes.bytes_of(b'\n')) << offset)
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
        scan::chunk(self.bytes, at % (2 * SPAN)).map_or(0, |bytes| u64::from_le_bytes(*bytes))
    }

    /// The next line, if it has this form.
    #[inline(always)]
    pub fn next_line(&mut self, form: &Form) -> Option<Line> {
        let end = BEFORE + std::num::NonZero::new(self.breaks)?.trailing_zeros() as usize;
        self.breaks &= self.breaks - 1;
        let start = std::mem::replace(&mut self.start, end + 1);

        let (tick_start, low_start) = (end - form.tick_reach, end - form.low_reach);
        let keyword = self.word(tick_start - 8);
        // One bit tells the last letter of `end` from that of `start`.
        let is_end = keyword >> 52 & 1 == 0;
        let (spelling, unused_bits) = KEYWORDS[usize::from(is_end)];
        let id_length = (tick_start + 2 * usize::from(is_end)).wrapping_sub(start + 7);
        let high_digits = Lanes::at(self.bytes, (low_start - 16) % (2 * SPAN))?;
        let (numbers, faults) = scan::two_numbers([
            (self.word(start), id_length),
            (self.word(low_start), form.low_length),
        ]);
        let is_regular = keyword >> unused_bits == spelling
            && high_digits.equal(form.high_digits) & form.high_mask == form.high_mask
            && faults < 1 << 8
            && (!form.has_return || self.word(end - 1) as u8 == b'\r')
            && (1..SPAN).contains(&id_length);
        is_regular.then_some(Line {
            id_length,
            id: (faults == 0 && id_length <= 8).then_some(numbers[0]),
            stamp: Stamp { tick: form.high.checked_add(numbers[1].into())?, is_end },
            length: end + 1 - start,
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

/// How the timestamp of a line is written.
#[derive(Clone, Copy)]
pub(super) struct Form {
    /// How far before the line break the timestamp starts, and how far its low digits.
    tick_reach: usize,
    low_reach: usize,
    low_length: usize,
    has_return: bool,
    /// The sixteen bytes before the low digits, which of them are digits, and what they are worth.
    high_digits: Lanes,
    high_mask: u32,
    high: i64,
}

impl Form {
    /// The form of `line`, which the plain path has read as this `id` and `stamp`, if it is regular.
    pub fn of(line: &[u8], has_return: bool, id: &[u8], stamp: Stamp) -> Option<Self> {
        let keyword: &[u8] = if stamp.is_end { b":end:" } else { b":start:" };
        let digits = line.strip_prefix(id)?.strip_prefix(keyword)?;
        if digits.len() > MOST_DIGITS || !digits.iter().all(u8::is_ascii_digit) {
            return None;
        }
        let (high, low) = digits.split_at(digits.len().saturating_sub(LOW_DIGITS));
        let mut high_digits = [0; 16];
        high_digits[16 - high.len()..].copy_from_slice(high);
        Some(Self {
            tick_reach: digits.len() + usize::from(has_return),
            low_reach: low.len() + usize::from(has_return),
            low_length: low.len(),
            has_return,
            high_digits: Lanes::new(&high_digits),
            high_mask: 0xFFFF & !(0xFFFF >> high.len()),
            high: stamp.tick - stamp.tick % 10_i64.pow(LOW_DIGITS as u32),
        })
    }
}
