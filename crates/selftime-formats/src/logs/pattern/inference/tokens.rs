//! Cuts a line into the pieces that may be fields.

use std::ops::Range;

use super::looks;
use crate::logs::pattern::names::is_level;
use crate::logs::table::quantity_length;
use crate::scan::dates::{Extents, date_beside};

const DELIMITERS: &[u8] = b" \t[](){},;|=:@\"'`";
const MOST_TOKENS: usize = 48;

pub(super) struct Token {
    pub range: Range<usize>,
    /// The `tid` of `tid=7`.
    pub key: Option<Range<usize>>,
    pub is_date: bool,
    /// It is a date that stands apart from its time, or a word of one.
    pub is_day: bool,
    /// It stands in square brackets.
    pub is_enclosed: bool,
}

pub(super) struct Tokens {
    /// Without colours, and without the prefix of a pod.
    pub text: String,
    pub tokens: Vec<Token>,
}

/// `[pool-1 worker 2]` is one piece. `[INFO main]`, `[12:00:00 x]` and `[tid=7]` are not.
fn enclosed_length(rest: &[u8]) -> Option<usize> {
    const LONGEST: usize = 96;
    let length = rest.iter().take(LONGEST).position(|byte| b"],".contains(byte))?;
    let inside = rest[..length].trim_ascii_end();
    let mut words = inside.split(|&byte| byte == b' ' || byte == b':');
    let has_parts = words.clone().nth(1).is_some()
        && (words.any(is_level) || inside.first().is_some_and(u8::is_ascii_digit));
    (!has_parts && !inside.contains(&b'=') && !inside.contains(&b'[')).then_some(inside.len())
}

/// Python names a thread after its target: `Thread-1 (handle)` is one piece, as `MainThread` is.
fn python_thread_length(rest: &[u8]) -> Option<usize> {
    let word = word_length(rest);
    let target = rest[word..].strip_prefix(b" (").filter(|_| rest.starts_with(b"Thread-"))?;
    let length = target.iter().position(|byte| DELIMITERS.contains(byte))?;
    (target[length] == b')').then_some(word + " ()".len() + length)
}

/// `<main>` is one piece, and no arrow.
fn tag_length(rest: &[u8]) -> Option<usize> {
    let inside =
        rest.strip_prefix(b"<").filter(|it| it.first().is_some_and(u8::is_ascii_alphanumeric))?;
    let length = inside.iter().position(|byte| b"<> ".contains(byte))?;
    inside[length..].starts_with(b"> ").then_some(length + "<>".len())
}

fn word_length(rest: &[u8]) -> usize {
    let arrow = rest.iter().take_while(|byte| b"<->".contains(byte)).count();
    if rest[..arrow].iter().any(|&byte| byte != b'-') {
        return arrow;
    }
    let mut length = 0;
    loop {
        match &rest[length..] {
            [b':', b':', ..] => length += 2,
            [byte, ..] if !DELIMITERS.contains(byte) => length += 1,
            _ => return length,
        }
    }
}

impl Tokens {
    pub fn of(text: String, dates: &mut Extents) -> Self {
        let (bytes, mut tokens, mut at) = (text.as_bytes(), Vec::new(), 0);
        let (mut key, mut brackets): (Option<Range<usize>>, usize) = (None, 0);
        while at < bytes.len() && tokens.len() < MOST_TOKENS {
            let (before, rest) = (bytes[..at].trim_ascii_end(), &bytes[at..]);
            let opens_cell = brackets > 0 && matches!(before, [.., b'[' | b',']);
            let is_blank_cell = opens_cell && matches!(rest[0], b']' | b',');
            let quoted = match (&key, rest) {
                (Some(key), _) if looks::is_message_key(&text[key.clone()]) => None,
                (Some(_), [quote @ (b'"' | b'\''), inside @ ..]) => memchr::memchr(*quote, inside),
                _ => None,
            };
            // A dash or a lone arrow's shaft parts fields, as in `Shop - ENTER`.
            let is_dash = rest.starts_with(b"- ") || rest.starts_with(b"--- ");
            if is_blank_cell {
                let (is_date, is_day) = (false, false);
                tokens.push(Token { range: at..at, key: None, is_date, is_day, is_enclosed: true });
            }
            if quoted.is_none() && (DELIMITERS.contains(&rest[0]) || (is_dash && key.is_none())) {
                brackets = (brackets + usize::from(rest[0] == b'['))
                    .saturating_sub(usize::from(rest[0] == b']'));
                key = key.filter(|_| matches!(rest[0], b'"' | b'\''));
                at += if is_dash { word_length(rest) } else { 1 };
                continue;
            }
            at += usize::from(quoted.is_some());
            let date = dates.ends(bytes, at, bytes.len()).map(|[_, end]| end - at);
            let length = quoted
                .or(date)
                .or_else(|| enclosed_length(rest).filter(|_| opens_cell))
                .or_else(|| python_thread_length(rest))
                .or_else(|| tag_length(rest))
                .or_else(|| quantity_length(rest).filter(|&it| it >= word_length(rest)))
                .unwrap_or_else(|| word_length(rest));
            let range = at..at + length.max(usize::from(quoted.is_none()));
            at = range.end + usize::from(quoted.is_some());
            if key.is_none() && bytes.get(at) == Some(&b'=') {
                (key, at) = (Some(range), at + 1);
                continue;
            }
            // The words of a message are pieces like any others.
            let key = key.take().filter(|key| !looks::is_message_key(&text[key.clone()]));
            let (is_date, is_enclosed) = (date.is_some(), brackets > 0);
            tokens.push(Token { range, key, is_date, is_day: false, is_enclosed });
        }
        let time = tokens.iter().find(|it| it.is_date);
        if let Some(day) = time.and_then(|it| date_beside(bytes, it.range.clone())) {
            tokens.iter_mut().for_each(|it| it.is_day = day.contains(&it.range.start));
        }
        Self { text, tokens }
    }

    /// Empty past the last.
    pub fn get(&self, index: usize) -> &str {
        self.tokens.get(index).and_then(|it| self.text.get(it.range.clone())).unwrap_or("")
    }

    /// What stands before the piece, with its key, or after the last.
    pub fn gap(&self, index: usize) -> &str {
        let start =
            index.checked_sub(1).and_then(|it| self.tokens.get(it)).map_or(0, |it| it.range.end);
        let end = self.tokens.get(index).map_or(self.text.len(), |it| it.range.start);
        self.text.get(start..end).unwrap_or("")
    }

    pub fn key(&self, index: usize) -> Option<&str> {
        self.text.get(self.tokens.get(index)?.key.clone()?)
    }

    pub fn indices(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    pub fn find_key(&self, test: impl Fn(&str) -> bool) -> Option<usize> {
        self.indices().find(|&it| self.key(it).is_some_and(&test))
    }
}
