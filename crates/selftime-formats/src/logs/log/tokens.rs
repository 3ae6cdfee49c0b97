//! The plain reader of logs, in every form in which people have them: one entry a line, a JSON or
//! Python list, or `Input: n = 2, logs = ["0:start:0", …]`.

use std::borrow::Cow;
use std::ops::Range;

use super::entry::{ParsedEntry, Stamp, numeric_id, parse_entry};
use crate::scan::json;
use selftime_core::base::error::{Error, Result};

/// Straight quotes, and those that word processors make of them.
const QUOTES: [(&str, &str); 4] = [("\"", "\""), ("'", "'"), ("“", "”"), ("‘", "’")];

/// A no-break space, as pasted from a web page, and the byte-order mark of a joined file.
const WIDE_BLANKS: [&str; 2] = ["\u{A0}", "\u{FEFF}"];

pub(super) enum Token<'a> {
    Entry(Placed<'a>),
    Count(Count),
}

/// An entry, and where it stands.
pub(super) struct Placed<'a> {
    pub id: Cow<'a, [u8]>,
    pub stamp: Stamp,
    pub range: Range<usize>,
}

/// The number of functions.
pub(super) struct Count {
    pub value: u64,
    /// Without `n =`, which will do only before the first entry.
    pub is_bare: bool,
    pub range: Range<usize>,
}

impl Count {
    pub fn misplaced(&self) -> Error {
        Error::malformed(
            "this is not an entry, and the number of functions belongs once, at the top",
        )
        .with_fix("write each entry as id:start:time or id:end:time, without separators in numbers")
    }
}

pub(super) struct Tokens<'a> {
    text: &'a [u8],
    pub at: usize,
    /// Whether the last bracket so far closes a list.
    pub closes_list: Option<bool>,
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

pub(super) fn line_breaks(text: &[u8]) -> u64 {
    let breaks = memchr::memchr2_iter(b'\n', b'\r', text);
    breaks.filter(|&at| !text[at..].starts_with(b"\r\n")).count() as u64
}

fn blank_length(text: &[u8]) -> usize {
    match text {
        [byte, ..] if byte.is_ascii() => usize::from(*byte <= b' ' && !is_line_end(*byte)),
        _ => WIDE_BLANKS
            .iter()
            .find(|blank| text.starts_with(blank.as_bytes()))
            .map_or(0, |blank| blank.len()),
    }
}

fn after_blanks(mut text: &[u8]) -> &[u8] {
    while let length @ 1.. = blank_length(text) {
        text = &text[length..];
    }
    text
}

fn split_while(text: &[u8], test: impl Fn(&u8) -> bool) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| test(byte)).count())
}

fn after_word<'a>(text: &'a [u8], word: &str) -> Option<&'a [u8]> {
    let (start, rest) = text.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word.as_bytes()).then_some(rest)
}

/// What follows `word =`, `word:` or `"word":`, unless that is the start of an entry.
fn after_label<'a>(text: &'a [u8], word: &str) -> Option<&'a [u8]> {
    let rest = match text {
        [b'"', rest @ ..] => after_word(rest, word)?.strip_prefix(b"\"")?,
        _ => after_word(text, word)?,
    };
    match after_blanks(rest) {
        [b':', b':', ..] => None,
        rest @ [b':', ..] if after_tail(rest).is_some() => None,
        [b'=' | b':', rest @ ..] => Some(after_blanks(rest)),
        _ => None,
    }
}

/// What follows the `:start:5` that `text` begins with. A misspelt tail counts too, so that it is
/// reported and does not become part of the next entry's name.
fn after_tail(text: &[u8]) -> Option<&[u8]> {
    let (word, rest) = split_while(after_blanks(text.strip_prefix(b":")?), u8::is_ascii_alphabetic);
    let rest = after_blanks(after_blanks(rest).strip_prefix(b":")?);
    let (time, rest) =
        split_while(rest, |byte| byte.is_ascii_graphic() && !b",;]}#:".contains(byte));
    let is_keyword = word.eq_ignore_ascii_case(b"start") || word.eq_ignore_ascii_case(b"end");
    let is_number = !word.is_empty() && !time.is_empty() && time.iter().all(u8::is_ascii_digit);
    ((is_keyword || is_number) && !after_blanks(rest).starts_with(b":")).then_some(rest)
}

/// Whether the rest of the line is a comment, or a part of the problem statement that says nothing:
/// `Example 1:`, `Output: [3,4]`, or an `n =` whose number is on the next line.
fn is_remark(text: &[u8]) -> bool {
    let ends_line = |rest: &[u8]| after_blanks(rest).first().is_none_or(|&byte| is_line_end(byte));
    let after_title = after_word(text, "example")
        .and_then(|rest| split_while(after_blanks(rest), u8::is_ascii_digit).1.strip_prefix(b":"));
    text.starts_with(b"#")
        || after_label(text, "output").is_some_and(|rest| rest.starts_with(b"["))
        || after_title.or(after_label(text, "n")).is_some_and(ends_line)
}

/// The length of the unquoted entry that `text` starts with, or else of its line.
fn bare_length(text: &[u8]) -> usize {
    for at in memchr::memchr3_iter(b':', b'\n', b'\r', text) {
        if is_line_end(text[at]) {
            return at;
        }
        if let Some(rest) = after_tail(&text[at..]) {
            return text.len() - rest.len();
        }
    }
    text.len()
}

/// Whether the bracket that `text` starts with opens a list, and not a name such as `[root]`.
fn opens_list(text: &[u8]) -> bool {
    const LONGEST_NAME: usize = 1024;
    let close = if text[0] == b'[' { b']' } else { b'}' };
    let text = &text[..text.len().min(LONGEST_NAME)];
    let inside = after_blanks(&text[1..]);
    matches!(inside.first(), Some(b'"' | b'\'' | b']' | b'}') | Some(0x80..) | None)
        || !text[..bare_length(text)].contains(&close)
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0, closes_list: None }
    }

    fn offset_of(&self, rest: &[u8]) -> usize {
        self.text.len() - rest.len()
    }

    /// Whether the text goes on far enough that more of it could not change the last token.
    pub fn has_seen_what_follows(&self) -> bool {
        after_blanks(&self.text[self.at..]).first().is_some_and(u8::is_ascii)
    }

    /// Moves to the next token; false at the end.
    fn skip_separators(&mut self) -> bool {
        loop {
            let rest = after_blanks(&self.text[self.at..]);
            self.at = self.offset_of(rest);
            let skipped = match rest {
                [] => return false,
                [b'\n' | b'\r' | b',' | b';' | b']' | b'}', rest @ ..] => rest,
                [b'[' | b'{', inside @ ..] if opens_list(rest) => inside,
                _ if is_remark(rest) => split_while(rest, |byte| !is_line_end(*byte)).1,
                _ => {
                    // `input:file:start:3` is an entry.
                    let is_label = |after: &&[u8]| {
                        after.first().is_none_or(|byte| !byte.is_ascii_alphanumeric())
                            || after_label(after, "n").or(after_label(after, "logs")).is_some()
                    };
                    match after_label(rest, "input")
                        .or_else(|| after_label(rest, "logs"))
                        .filter(is_label)
                    {
                        Some(rest) => rest,
                        None => return true,
                    }
                }
            };
            if matches!(rest[0], b'[' | b']') {
                self.closes_list = Some(rest[0] == b']');
            }
            self.at = self.offset_of(skipped);
        }
    }

    fn count(&mut self) -> Option<Count> {
        let start = self.at;
        let labelled = after_label(&self.text[start..], "n");
        let (digits, rest) =
            split_while(labelled.unwrap_or(&self.text[start..]), u8::is_ascii_digit);
        let ends_here = match after_blanks(rest).first() {
            None | Some(b'\n' | b'\r' | b',' | b';' | b'#' | b'[' | b'}') => true,
            Some(&next) => labelled.is_some() && next != b':' && blank_length(rest) > 0,
        };
        let value = numeric_id(digits).filter(|_| ends_here && !digits.is_empty())?;
        self.at = self.offset_of(rest);
        Some(Count { value, is_bare: labelled.is_none(), range: start..self.at })
    }

    fn entry(&mut self) -> Result<Token<'a>> {
        let (start, rest) = (self.at, &self.text[self.at..]);
        let quotes = QUOTES.iter().find(|(open, _)| rest.starts_with(open.as_bytes()));
        let quoted = quotes.map(|(open, close)| {
            match quoted_length(&rest[open.len()..], close.as_bytes()) {
                Some(length) => Ok((open.len(), length)),
                None => Err(Error::malformed("the quote is not closed")
                    .with_fix("close it; if the log is cut off, remove its last entry")
                    .showing(self.text, start..start + bare_length(rest))),
            }
        });
        // `"a b":start:0` has its quotes around the name alone.
        let quoted = quoted
            .transpose()?
            .filter(|(quote, length)| !after_blanks(&rest[2 * quote + length..]).starts_with(b":"));
        let (quote, length) = quoted.unwrap_or_else(|| (0, bare_length(rest)));
        let (range, whole) = (start + quote..start + quote + length, &rest[..2 * quote + length]);
        let text = match (quote == 1 && whole.contains(&b'\\')).then(|| json::text(whole)) {
            Some(Cow::Owned(unescaped)) => Cow::Owned(unescaped.into_bytes()),
            _ => Cow::Borrowed(&self.text[range.clone()]),
        };
        let ParsedEntry { stamp, id_range, .. } =
            parse_entry(&text).map_err(|(error, fault)| match text {
                Cow::Borrowed(_) => {
                    error.showing(self.text, range.start + fault.start..range.start + fault.end)
                }
                Cow::Owned(_) => error.showing(self.text, range.clone()),
            })?;
        self.at = start + whole.len();
        let id = match text {
            Cow::Borrowed(text) => Cow::Borrowed(&text[id_range]),
            Cow::Owned(text) => Cow::Owned(text[id_range].to_vec()),
        };
        Ok(Token::Entry(Placed { id, stamp, range }))
    }
}

/// The length of `text` up to the first `close` that is not escaped, if one is on this line.
fn quoted_length(text: &[u8], close: &[u8]) -> Option<usize> {
    let mut at = 0;
    while !is_line_end(*text.get(at)?) {
        if text[at..].starts_with(close) {
            return Some(at);
        }
        at += 1 + usize::from(
            text[at] == b'\\' && text.get(at + 1).is_some_and(|&next| !is_line_end(next)),
        );
    }
    None
}

/// After an error, `at` stays at the faulty entry and the same error comes again.
impl<'a> Iterator for Tokens<'a> {
    type Item = Result<Token<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.skip_separators()
            .then(|| self.count().map_or_else(|| self.entry(), |count| Ok(Token::Count(count))))
    }
}

/// The entries of `text`, up to the first fault.
pub(super) fn entries(text: &[u8]) -> impl Iterator<Item = Placed<'_>> {
    Tokens::new(text).map_while(Result::ok).filter_map(|token| match token {
        Token::Entry(entry) => Some(entry),
        Token::Count(_) => None,
    })
}
