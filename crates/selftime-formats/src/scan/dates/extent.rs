//! What looks like a date or a time of day, and how far it reaches. It need not be a valid one.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::{Short, zones};
use crate::scan::simd::Lanes;

/// Up to the minutes. The fast path relies on all digits being alike to it.
fn up_to_minutes() -> String {
    const MONTH: &str = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)";
    const WEEKDAY: &str = "(?:(?i:mon|tue|wed|thu|fri|sat|sun),? )?";
    let dates = [
        r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}".to_owned(),
        r"\d\d-\d\d".to_owned(),
        format!(r"{WEEKDAY}\d\d?[-/ ]{MONTH}(?:[-/ ]\d{{4}})?"),
        format!(r"{WEEKDAY}{MONTH}  ?\d\d?(?:,? \d{{4}})?"),
    ];
    format!(
        r"^(?:\d{{8}}T\d{{4}}|(?:\d{{8}}[-_]|(?:{})(?:[-Tt:_]|,? ))?\d\d?:\d\d)",
        dates.join("|")
    )
}

pub(super) fn compiled(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("the pattern is sound")
}

static MINUTES: LazyLock<Regex> = LazyLock::new(|| compiled(&up_to_minutes()));
static SECONDS: LazyLock<Regex> = LazyLock::new(|| {
    compiled(&(up_to_minutes() + r"(?::?\d\d(?:\.\d{3},\d{3}\b|[.,]\d+|:\d{3}\b)?)?"))
});
static ZONE: LazyLock<Regex> = LazyLock::new(|| {
    compiled(r"^(?: ?(?i:[ap]m)\b)?(?:Z| ?(?:UTC|GMT)| ?[+-]\d\d:?\d\d|[+-]\d\d)?\b")
});

/// Spares most cells the regular expression, and most runs its compilation.
fn may_be_date(text: &[u8]) -> bool {
    let is_clock = |it: &[u8]| matches!(it, [b'0'..=b'9', b':' | b'T', b'0'..=b'9']);
    text.first().is_some_and(u8::is_ascii_alphanumeric) && text.windows(3).take(24).any(is_clock)
}

pub(super) fn minute_end(text: &[u8]) -> Option<usize> {
    Some(MINUTES.find(Some(text).filter(|it| may_be_date(it))?)?.end())
}

fn seconds_end(text: &[u8]) -> Option<usize> {
    let end = SECONDS.find(Some(text).filter(|it| may_be_date(it))?)?.end();
    // Alone, `12:30` may as well be minutes and seconds.
    (end > "12:30".len()).then_some(end)
}

/// Whether `cell` starts with a date or a time of day.
pub(crate) fn is_date(cell: &[u8]) -> bool {
    seconds_end(cell).is_some()
}

/// A text of which only the digits may differ.
#[derive(Clone, Copy)]
struct Shape {
    /// With the bytes after the date that show it to have ended.
    text: Short,
    digits: u32,
    /// The bytes of `text` that need only be no digits.
    loose: u32,
    length: usize,
}

#[inline(always)]
fn digits_at(text: &[u8], at: usize) -> Option<u32> {
    Some(Lanes::at(text, at)?.digits() | Lanes::at(text, at + 16)?.digits() << 16)
}

/// Finds where dates end.
#[derive(Clone, Copy)]
pub(crate) struct Extents {
    has_fast_path: bool,
    latest: Option<Shape>,
}

impl Extents {
    pub fn new(has_fast_path: bool) -> Self {
        Self { has_fast_path, latest: None }
    }

    /// Of the date at `start` in a line that ends at `end`: where it ends without a zone and with.
    #[inline(always)]
    pub fn ends(&mut self, text: &[u8], start: usize, end: usize) -> Option<[usize; 2]> {
        let bare = match &self.latest {
            Some(shape) if start + shape.text.length <= end && shape.is_at(text, start) => {
                start + shape.length
            }
            _ => self.end_plain(text, start, end)?,
        };
        let zone = match text[bare..end] {
            [b'Z', next, ..] if !next.is_ascii_alphanumeric() => 1,
            [b' ', b'+' | b'-', b'0'..=b'9', ..]
            | [b' ', b'A' | b'P' | b'a' | b'p' | b'G', b'M' | b'm', ..]
            | [b' ', b'U', b'T', ..]
            | [b'+' | b'-' | b'Z' | b'A' | b'P' | b'a' | b'p' | b'U' | b'G', ..] => {
                self.zone_length(&text[bare..end])
            }
            [b' ', b'A'..=b'Z', b'A'..=b'Z', b'T' | b'S' | b'Z' | b'D' | b'K', ..] => {
                zones::abbreviation_length(&text[bare..end]).unwrap_or(0)
            }
            _ => 0,
        };
        let name = match text[bare + zone..end] {
            [b'[', ..] if zone > 0 => zones::brackets_length(&text[bare + zone..end]),
            _ => None,
        };
        Some([bare, bare + zone + name.unwrap_or(0)])
    }

    #[inline(always)]
    fn zone_length(&self, rest: &[u8]) -> usize {
        match rest {
            [b'+' | b'-', a, b, b':', c, d, b' ' | b']', ..]
                if self.has_fast_path && [a, b, c, d].iter().all(|it| it.is_ascii_digit()) =>
            {
                "+01:00".len()
            }
            _ => ZONE.find(rest).map_or(0, |zone| zone.end()),
        }
    }

    #[inline(never)]
    fn end_plain(&mut self, text: &[u8], start: usize, end: usize) -> Option<usize> {
        let length = seconds_end(&text[start..end])?;
        // How many further bytes prove that the date ends here, and how many of those must be equal.
        let (after, exact) = match text[start + length..end] {
            [b'.' | b',' | b':', b'0'..=b'9', ..] | [b'0'..=b'9', ..] => (5, 5),
            [b'.' | b',' | b':', ..] => (2, 1),
            _ => (1, 1),
        };
        if self.has_fast_path
            && let Some(seen) = text[..end].get(start..start + length + after).and_then(Short::of)
            && let Some(digits) = digits_at(&seen.bytes, 0)
        {
            let loose = u32::MAX.unbounded_shl(length as u32 + exact);
            self.latest = Some(Shape { text: seen, digits, loose, length });
        }
        Some(start + length)
    }
}

impl Shape {
    #[inline(always)]
    fn is_at(&self, text: &[u8], at: usize) -> bool {
        let Some((equal, digits)) = self.text.equal_bytes(text, at).zip(digits_at(text, at)) else {
            return false;
        };
        let alike = !(digits ^ self.digits) & (equal | digits | self.loose);
        alike.trailing_ones() as usize >= self.text.length
    }
}
