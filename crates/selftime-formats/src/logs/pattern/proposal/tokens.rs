//! Cuts a line into the pieces that may be fields.

use std::ops::Range;

use crate::scan::dates::Extents;

const DELIMITERS: &[u8] = b" \t[](){},;|=:@\"'";

pub(super) struct Tokens {
    pub text: String,
    pub ranges: Vec<Range<usize>>,
}

/// `[pool-1 worker 2]` is one piece, unless it starts with a number.
fn bracketed_length(rest: &[u8]) -> Option<usize> {
    const LONGEST: usize = 48;
    let length = rest.iter().take(LONGEST).position(|&byte| byte == b']')?;
    let is_name = rest[0].is_ascii_alphabetic() && !rest[..length].contains(&b'=');
    is_name.then(|| rest[..length].trim_ascii_end().len())
}

/// Python names a thread after its target: `Thread-1 (handle)` is one piece, as `MainThread` is.
fn python_thread_length(rest: &[u8]) -> Option<usize> {
    let word = word_length(rest);
    let target = rest[word..].strip_prefix(b" (").filter(|_| rest.starts_with(b"Thread-"))?;
    let length = target.iter().position(|byte| DELIMITERS.contains(byte))?;
    (target[length] == b')').then_some(word + " ()".len() + length)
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
        let (bytes, mut ranges, mut at) = (text.as_bytes(), Vec::new(), 0);
        while at < bytes.len() {
            if DELIMITERS.contains(&bytes[at]) {
                at += 1;
                continue;
            }
            let is_bracketed = bytes[..at].trim_ascii_end().ends_with(b"[");
            let date = dates.ends(bytes, at, bytes.len()).map(|[_, end]| end - at);
            let length = date.or_else(|| bracketed_length(&bytes[at..]).filter(|_| is_bracketed));
            let length = length.or_else(|| python_thread_length(&bytes[at..]));
            let end = at + length.unwrap_or_else(|| word_length(&bytes[at..]));
            ranges.push(at..end);
            at = end;
        }
        Self { text, ranges }
    }

    /// Empty past the last.
    pub fn get(&self, index: usize) -> &str {
        self.ranges.get(index).map_or("", |range| &self.text[range.clone()])
    }

    /// What stands before the piece, or after the last.
    pub fn gap(&self, index: usize) -> &str {
        let start = index.checked_sub(1).and_then(|it| self.ranges.get(it)).map_or(0, |it| it.end);
        &self.text[start..self.ranges.get(index).map_or(self.text.len(), |it| it.start)]
    }

    /// The `tid` of `tid=7`, for the piece `7`.
    pub fn key(&self, index: usize) -> Option<&str> {
        (index > 0 && self.gap(index).contains('=')).then(|| self.get(index - 1))
    }
}
