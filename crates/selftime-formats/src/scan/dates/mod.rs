//! Dates and times of day to nanoseconds. `jiff` reads the calendar's part.
//!
//! ```text
//! 2026-03-01 12:00:07,250 +0100
//! └─── minute ────┘└────┘└zone┘
//!                 seconds
//! ```
//!
//! The minute and the zone seldom change from one line to the next, so mostly only the seconds are
//! read.

mod beside;
mod extent;
mod form;
mod leap_days;
mod zones;

use std::ops::Range;

pub(crate) use self::beside::{DateFinder, date_beside};
pub(crate) use self::extent::{Extents, is_date};
pub(crate) use self::form::{Cycle, Form};
pub(crate) use self::leap_days::LeapDays;
use crate::Fault;
use crate::scan::simd::{self, Lanes};
use selftime_core::base::error::quoted;
use selftime_core::base::message::Message;
use selftime_core::base::time::{SECONDS, decimal};

const MINUTE: i64 = 60_000_000_000;
pub(crate) const DAY: i64 = 24 * 60 * MINUTE;

/// A cell in its three parts.
struct Parts<'a> {
    /// With the colon before the seconds.
    minute: &'a [u8],
    seconds: &'a [u8],
    zone: &'a [u8],
}

impl<'a> Parts<'a> {
    fn of(cell: &'a [u8]) -> Option<Self> {
        let clock = extent::minute_end(cell)?;
        let start = clock + usize::from(cell[clock..].starts_with(b":"));
        let length =
            cell[start..].iter().take_while(|byte| b"0123456789.,:".contains(byte)).count();
        let (minute, rest) = cell.split_at(start);
        let (seconds, zone) = rest.split_at(length);
        Some(Self { minute, seconds, zone })
    }

    /// Up to 60, for a leap second.
    fn nanoseconds(&self) -> Option<i64> {
        let number = match self.seconds {
            [] if !self.minute.ends_with(b":") => return Some(0),
            whole @ [b'0'..=b'9', b'0'..=b'9'] => whole.to_vec(),
            [tens, ones, b':', milliseconds @ ..] if milliseconds.len() == 3 => {
                [&[*tens, *ones, b'.'], milliseconds].concat()
            }
            // Zephyr groups the fraction: `07.250,125`.
            [tens, ones, b'.' | b',', fraction @ ..] if !fraction.is_empty() => {
                let digits = fraction.iter().filter(|&&byte| byte != b',');
                [*tens, *ones, b'.'].iter().chain(digits).copied().collect()
            }
            _ => return None,
        };
        decimal(&number, SECONDS).filter(|&time| time < MINUTE + MINUTE / 60)
    }
}

/// How many digits of a second `cell` has after the point.
pub(crate) fn decimals(cell: &[u8]) -> usize {
    Parts::of(cell)
        .map_or(0, |it| it.seconds.iter().skip(2).filter(|it| it.is_ascii_digit()).count())
}

/// Up to 32 bytes, for comparing without a loop.
#[derive(Clone, Copy, Default)]
struct Short {
    bytes: [u8; 32],
    length: usize,
}

impl Short {
    fn of(text: &[u8]) -> Option<Self> {
        let mut bytes = [0; 32];
        bytes.get_mut(..text.len())?.copy_from_slice(text);
        Some(Self { bytes, length: text.len() })
    }

    fn text(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    /// Bit `i` says whether byte `i` is the one at `at + i`.
    #[inline(always)]
    fn equal_bytes(&self, text: &[u8], at: usize) -> Option<u32> {
        let half = |from| Some(Lanes::at(text, at + from)?.equal(Lanes::at(&self.bytes, from)?));
        Some(half(0)? | half(16)? << 16)
    }

    #[inline(always)]
    fn is_at(&self, text: &[u8], at: usize) -> bool {
        self.equal_bytes(text, at).is_some_and(|it| it.trailing_ones() as usize >= self.length)
    }
}

#[derive(Clone, Copy)]
struct KnownMinute {
    minute: Short,
    zone: Short,
    time: i64,
}

/// In nanoseconds: `07`, or `07.250` with up to nine decimals.
#[inline(always)]
fn usual_seconds(text: &[u8], start: usize, end: usize) -> Option<i64> {
    let (bytes, length) = (simd::chunk::<16>(text, start)?, end.wrapping_sub(start));
    let decimals = match (length, bytes[2]) {
        (2, _) => 0,
        (4..=12, b'.' | b',') | (6, b':') => length - 3,
        _ => return None,
    };
    let digits = Lanes::new(bytes).digits() | 1 << 2;
    if (digits.trailing_ones() as usize) < length || bytes[0] >= b'6' {
        return None;
    }
    let digit = |at: usize| u64::from(bytes[at] & 0x0F);
    let eight = u64::from_le_bytes(*bytes[3..].first_chunk()?);
    let eight = simd::eight_digits(eight & !u64::MAX.unbounded_shl(8 * decimals as u32));
    let fraction = 10 * eight + if decimals == 9 { digit(11) } else { 0 };
    Some(((10 * digit(0) + digit(1)) * 1_000_000_000 + fraction) as i64)
}

/// Reads the cells of one column.
#[derive(Clone, Copy)]
pub(crate) struct Dates {
    form: Form,
    has_fast_path: bool,
    /// The date that stands apart from the cells, if one does.
    day: Short,
    latest: Option<KnownMinute>,
}

impl Dates {
    pub fn new(form: Form, has_fast_path: bool) -> Self {
        Self { form, has_fast_path, day: Short::default(), latest: None }
    }

    /// Gives the date of the next cells, which have none of their own.
    #[inline]
    pub fn set_day(&mut self, day: &[u8]) {
        if self.day.text() != day {
            (self.day, self.latest) = (Short::of(day).unwrap_or_default(), None);
        }
    }

    #[inline(always)]
    pub fn read(&mut self, text: &[u8], cell: Range<usize>) -> Result<i64, Fault<Message>> {
        if let Some(known) = &self.latest
            && known.minute.is_at(text, cell.start)
            && let Some(end) = cell.end.checked_sub(known.zone.length)
            && (known.zone.length == 0 || known.zone.is_at(text, end))
            && let Some(seconds) = usual_seconds(text, cell.start + known.minute.length, end)
        {
            return Ok(known.time + seconds);
        }
        self.read_plain(&text[cell])
    }

    #[inline(never)]
    fn read_plain(&mut self, cell: &[u8]) -> Result<i64, Fault<Message>> {
        let unreadable = || {
            let whole = [self.day.text(), cell].join(&b' ');
            let whole = quoted(whole.trim_ascii_start());
            let cause = format!("{whole} is no {} like those of the first lines", self.form);
            Fault::Unusable(cause.into())
        };
        let parts = Parts::of(cell).ok_or_else(unreadable)?;
        let known = self
            .latest
            .filter(|it| it.minute.text() == parts.minute && it.zone.text() == parts.zone);
        let minute = match known {
            Some(known) => known.time,
            None => self.form.minute(self.day.text(), &parts, cell)?.ok_or_else(unreadable)?,
        };
        let time = minute + parts.nanoseconds().ok_or_else(unreadable)?;
        if self.has_fast_path
            && let [Some(text), Some(zone)] = [parts.minute, parts.zone].map(Short::of)
        {
            self.latest = Some(KnownMinute { minute: text, zone, time: minute });
        }
        Ok(time)
    }
}
