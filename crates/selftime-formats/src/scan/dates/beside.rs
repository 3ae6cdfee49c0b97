//! A date that stands beside a time and is no part of it: `I0301 12:00:00`, `[2026-03-01][12:00:00]`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::extent::{compiled, is_date, minute_end};

/// How far from its time a date is looked for.
const REACH: usize = 128;

/// The group of each is the date.
struct Places {
    before: Regex,
    line_start: Regex,
    after: Regex,
}

static PLACES: LazyLock<Places> = LazyLock::new(|| {
    const MONTH: &str = "(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|\
        aug(?:ust)?|sep(?:tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)";
    let date = [
        r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d-\d\d-\d\d",
        r"[IWEF]?(?:19|20)\d\d[01]\d[0-3]\d",
        &format!(r"(?:\d{{4}}[-/])?{MONTH}[-/ ] ?\d\d?(?:,? \d{{4}})?"),
        &format!(r"\d\d?[-/ ]{MONTH}(?:,?[-/ ]\d{{4}})?"),
    ]
    .join("|");
    // Anywhere else, these may well be a code or a count.
    let short = r"[IWEF][01]\d[0-3]\d|[0-3]\d/[0-3]\d";
    let before = format!(r"({date})\W{{1,4}}(?:(?i:at|time)\W{{1,2}})?|({short}) ");
    Places {
        before: compiled(&format!(r"(?:^|[^\w./-])(?:{before})$")),
        line_start: compiled(&format!(r"^\W?(?:date=\W?)?({date})\b")),
        after: compiled(&format!(r"^\W{{1,4}}(?:date=\W?)?({date})\b")),
    }
});

fn find(place: &Regex, line: &[u8], within: Range<usize>) -> Option<Range<usize>> {
    let date = place.captures(&line[within.clone()])?.iter().flatten().nth(1)?;
    Some(within.start + date.start()..within.start + date.end())
}

/// The date of the time of day at `time`, or the year that `ctime` writes last.
pub(crate) fn date_beside(line: &[u8], time: Range<usize>) -> Option<Range<usize>> {
    let (cell, after) = (&line[time.clone()], time.end..line.len().min(time.end + REACH));
    if minute_end(cell)? > "12:00".len() {
        let is_ctime = matches!(cell, [b'A'..=b'Z', _, _, b' ', b'A'..=b'Z', ..]);
        let [b' ', b'1' | b'2', b'9' | b'0', b'0'..=b'9', b'0'..=b'9', ref rest @ ..] = line[after]
        else {
            return None;
        };
        let is_year = is_ctime && !rest.first().is_some_and(u8::is_ascii_alphanumeric);
        return is_year.then_some(time.end + 1..time.end + " 2026".len());
    }
    // Further off, a date belongs to the time that follows it.
    let is_first_time =
        || time.start < REACH && !(0..time.start).any(|at| is_date(&line[at..time.start]));
    find(&PLACES.before, line, time.start.saturating_sub(REACH)..time.start)
        .or_else(|| find(&PLACES.line_start, line, 0..time.start).filter(|_| is_first_time()))
        .or_else(|| find(&PLACES.after, line, after).filter(|it| !is_date(&line[it.start..])))
}

/// As [`date_beside`], for the lines of one log, whose date seldom changes.
#[derive(Default)]
pub(crate) struct DateFinder {
    latest: Vec<u8>,
    /// From the start of its time.
    offset: isize,
}

impl DateFinder {
    pub fn find(&mut self, line: &[u8], time: Range<usize>) -> Option<Range<usize>> {
        let start = time.start.wrapping_add_signed(self.offset);
        let end = start.wrapping_add(self.latest.len());
        let is_edge = |at: usize| !line.get(at).is_some_and(u8::is_ascii_alphanumeric);
        if start < end
            && line.get(start..end) == Some(&self.latest)
            && is_edge(start.wrapping_sub(1))
            && is_edge(end)
        {
            return Some(start..end);
        }
        let date = date_beside(line, time.clone())?;
        self.latest = line[date.clone()].to_vec();
        self.offset = date.start as isize - time.start as isize;
        Some(date)
    }
}
