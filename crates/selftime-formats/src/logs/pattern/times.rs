//! How far a time reaches in a line. Whether it is a valid one is found out later.

use super::text::Text;
use crate::logs::table::quantity_length;
use crate::scan::dates::Extents;
use crate::scan::lines::{Line, search};

/// No time is longer, and a limit keeps the search in a huge word linear.
const LONGEST: usize = 64;

#[derive(Clone)]
pub(super) struct TimeField {
    /// `None` once the field is known to hold no dates.
    pub dates: Option<Extents>,
    /// Whether `12 ms` may be one value.
    pub takes_unit: bool,
    /// Whether it ends the pattern.
    pub is_last: bool,
    /// Whether the pattern ends by naming its unit, in the place of which a line may have another.
    pub has_own_unit: bool,
}

#[inline(always)]
fn word_end(line: &Line<'_>, at: usize) -> usize {
    let limit = line.end.min(at + LONGEST);
    search::find_soon(line.block, at..limit, |it| it.bytes_of(b' ') | it.bytes_of(b'\t'))
}

/// Without the punctuation of the sentence around it.
#[inline(always)]
fn value_end(line: &Line<'_>, at: usize) -> usize {
    let limit = line.end.min(at + LONGEST);
    let digits_end = search::find_soon(line.block, at..limit, |it| !it.digits());
    if digits_end == limit || line.block[digits_end] == b' ' {
        return digits_end;
    }
    let word = &line.block[at..word_end(line, at)];
    let stops = |at: &usize| match word[*at] {
        b',' => !word.get(at + 1).is_some_and(u8::is_ascii_digit),
        byte => matches!(byte, b';' | b')' | b']' | b'}' | b'>' | b'|' | b'"' | b'\''),
    };
    let length = (0..word.len()).find(stops).unwrap_or(word.len());
    at + length - usize::from(matches!(word[..length], [.., b'.' | b':']))
}

#[inline(always)]
pub(super) fn starts_like_number(line: &Line<'_>, at: usize) -> bool {
    matches!(line.block[at..line.end], [b'0'..=b'9', ..] | [b'-' | b'+' | b'.', b'0'..=b'9', ..])
}

/// Each method gives the end of the field, and that of the text after it.
impl TimeField {
    #[inline(always)]
    pub fn date(&mut self, line: &Line<'_>, at: usize, then: &Text) -> Option<[usize; 2]> {
        let [bare, zoned] = self.dates.as_mut()?.ends(line.block, at, line.end)?;
        // In `07.100,250,f` or `07:250:f`, 250 is a field if the pattern has that separator next.
        if matches!(line.block[at..bare], [.., b'.', _, _, _, b',', _, _, _] | [.., b':', _, _, _])
            && !then.is_empty()
            && let Some(next) = then.end_at(line, bare - ",250".len())
        {
            return Some([bare - ",250".len(), next]);
        }
        if zoned > bare
            && let Some(next) = then.end_at(line, zoned)
        {
            return Some([zoned, next]);
        }
        Some([bare, then.end_at(line, bare)?])
    }

    #[inline(always)]
    pub fn word(&self, line: &Line<'_>, at: usize, then: &Text) -> Option<[usize; 2]> {
        if self.takes_unit
            && let Some(length) = quantity_length(&line.block[at..line.end.min(at + LONGEST)])
            && let Some(next) =
                then.end_at(line, at + length).or(self.has_own_unit.then_some(at + length))
            && !line.block[at + length..line.end].first().is_some_and(u8::is_ascii_digit)
        {
            return Some([at + length, next]);
        }
        let limit = if self.is_last { value_end(line, at) } else { word_end(line, at) };
        if self.is_last {
            return Some([limit; 2]);
        }
        // What is no number cannot have the unit either.
        if self.has_own_unit && !starts_like_number(line, at) {
            return Some([limit; 2]);
        }
        if then.is_empty() {
            let number = line.block[at..limit].iter().take_while(|it| b"0123456789.".contains(it));
            return Some([at + number.count(); 2]);
        }
        let mut end = at;
        while end < limit {
            end = then.find(line.block, end + 1, limit);
            if let Some(next) = then.end_at(line, end) {
                return Some([end, next]);
            }
        }
        None
    }
}
