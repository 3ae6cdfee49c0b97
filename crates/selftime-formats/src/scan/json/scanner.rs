//! JSON's grammar: finds where values end, in bytes that are in memory.

use std::borrow::Cow;
use std::ops::Range;

use super::token::unescape;
use crate::scan::simd::Lanes;

/// So many bytes after a backslash settle what it means.
pub(super) const LOOK_AHEAD: usize = 256;

/// Why a value has no end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    /// More bytes may complete it.
    Incomplete,
    /// The offset just past the fault.
    Invalid(usize),
}

pub(crate) struct Scanner<'a> {
    text: &'a [u8],
    pub at: usize,
    is_whole: bool,
}

/// The length of the valid value that `text` starts with.
pub(crate) fn value_length(text: &[u8]) -> Result<usize, Flaw> {
    Scanner::new(text).value().map(|range| range.end)
}

/// Whether this starts a number, or a word that stands for one.
pub(crate) fn starts_number(text: &[u8]) -> bool {
    matches!(text, [b'-' | b'0'..=b'9' | b'I' | b'i' | b'N', ..] | [b'n', b'a', ..])
}

impl<'a> Scanner<'a> {
    /// More bytes may follow `text`.
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0, is_whole: false }
    }

    /// Nothing follows `text`, as when it is a token or a line.
    pub fn of_whole(text: &'a [u8]) -> Self {
        Self { text, at: 0, is_whole: true }
    }

    /// The next byte that is not blank.
    #[inline(always)]
    pub fn peek(&mut self) -> Result<u8, Flaw> {
        loop {
            match *self.text.get(self.at).ok_or(Flaw::Incomplete)? {
                byte @ b'!'.. => return Ok(byte),
                b' ' | b'\t' | b'\n' | b'\r' => self.at += 1,
                control => return Ok(control),
            }
        }
    }

    /// Steps over `byte` if it comes next.
    #[inline(always)]
    pub fn take(&mut self, byte: u8) -> Result<bool, Flaw> {
        if self.text.get(self.at) != Some(&byte) && self.peek()? != byte {
            return Ok(false);
        }
        self.at += 1;
        Ok(true)
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Result<(), Flaw> {
        if self.take(byte)? { Ok(()) } else { Err(self.fault()) }
    }

    /// A fault in the very last byte looks like a cut, and is taken for one.
    fn fault(&self) -> Flaw {
        if self.at + 1 < self.text.len() { Flaw::Invalid(self.at + 1) } else { Flaw::Incomplete }
    }

    /// Steps over an object. `member` gets each key, and must step over the value.
    #[inline(always)]
    pub fn object(
        &mut self,
        mut member: impl FnMut(&mut Self, &[u8]) -> Result<(), Flaw>,
    ) -> Result<(), Flaw> {
        self.expect(b'{')?;
        if self.take(b'}')? {
            return Ok(());
        }
        loop {
            let key = self.key()?;
            member(self, &key)?;
            if !self.take(b',')? {
                return self.expect(b'}');
            }
        }
    }

    /// Steps over a key and its colon, and gives what the key says.
    #[inline(always)]
    pub fn key(&mut self) -> Result<Cow<'a, [u8]>, Flaw> {
        let key = match self.plain_string() {
            Some(range) => Cow::Borrowed(&self.text[range]),
            None => Cow::Owned(self.escaped_key()?),
        };
        self.expect(b':').map(|()| key)
    }

    #[cold]
    fn escaped_key(&mut self) -> Result<Vec<u8>, Flaw> {
        let range = self.any_string()?;
        Ok(unescape(&self.text[range]).into_owned().into_bytes())
    }

    /// Steps over a value of any depth, and says where it lies.
    #[inline(always)]
    pub fn value(&mut self) -> Result<Range<usize>, Flaw> {
        let (first, start) = (self.peek()?, self.at);
        match first {
            b'"' => self.string()?,
            b'{' | b'[' => self.container()?,
            _ => self.word()?,
        }
        Ok(start..self.at)
    }

    /// Steps over an object or an array, without recursion.
    fn container(&mut self) -> Result<(), Flaw> {
        // The brackets that are still to close. Flat values need no allocation.
        let (mut innermost, mut outer) = (None, Vec::new());
        loop {
            if innermost == Some(b'}') {
                self.string()?;
                self.expect(b':')?;
            }
            match self.peek()? {
                b'"' => self.string()?,
                opening @ (b'{' | b'[') => {
                    self.at += 1;
                    let closing = if opening == b'{' { b'}' } else { b']' };
                    if !self.take(closing)? {
                        outer.extend(innermost.replace(closing));
                        continue;
                    }
                }
                _ => self.word()?,
            }
            loop {
                let Some(closing) = innermost else { return Ok(()) };
                if self.take(b',')? {
                    break;
                }
                self.expect(closing)?;
                innermost = outer.pop();
            }
        }
    }

    /// Steps over a string if one without a backslash comes next, and says where its text lies.
    #[inline(always)]
    pub fn plain_string(&mut self) -> Option<Range<usize>> {
        let start = (self.peek() == Ok(b'"')).then_some(self.at + 1)?;
        let end = string_stop(self.text, start);
        (self.text.get(end) == Some(&b'"')).then(|| {
            self.at = end + 1;
            start..end
        })
    }

    #[inline(always)]
    fn string(&mut self) -> Result<(), Flaw> {
        self.plain_string().map_or_else(|| self.any_string().map(drop), |_| Ok(()))
    }

    /// Steps over a string, and says where the text between its quotes lies.
    #[inline(never)]
    fn any_string(&mut self) -> Result<Range<usize>, Flaw> {
        self.expect(b'"')?;
        let start = self.at;
        loop {
            self.at = string_stop(self.text, self.at);
            let rest = &self.text[self.at..];
            match rest.first().ok_or(Flaw::Incomplete)? {
                b'"' => break,
                b'\\' => self.at += escape_length(rest, self.is_whole).ok_or(Flaw::Incomplete)?,
                _ => return Err(self.fault()),
            }
        }
        self.at += 1;
        Ok(start..self.at - 1)
    }

    /// Steps over a number, `true`, `false` or `null`.
    #[inline(always)]
    fn word(&mut self) -> Result<(), Flaw> {
        // Most are a few digits, which one look takes in.
        let digits = Lanes::at(self.text, self.at).map_or(0, |it| it.digits().trailing_ones());
        match self.text[self.at..].split_at(digits as usize) {
            ([_] | [b'1'..=b'9', ..], [b',' | b'}' | b']', ..]) => self.at += digits as usize,
            _ => self.any_word()?,
        }
        Ok(())
    }

    #[inline(never)]
    fn any_word(&mut self) -> Result<(), Flaw> {
        let rest = &self.text[self.at..];
        let ends_word = |byte: &u8| !byte.is_ascii_alphanumeric() && !b"+-.".contains(byte);
        if let Some(after) = after_number(rest).filter(|it| it.first().is_some_and(ends_word)) {
            self.at += rest.len() - after.len();
            return Ok(());
        }
        let word = &rest[..rest.iter().position(ends_word).ok_or(Flaw::Incomplete)?];
        // As Python, JavaScript and C print them.
        let unsigned = word.strip_prefix(b"-").unwrap_or(word);
        let stands_for_number = matches!(unsigned, b"NaN" | b"Infinity" | b"nan" | b"inf");
        if !stands_for_number && !matches!(word, b"true" | b"false" | b"null") {
            return Err(self.fault());
        }
        self.at += word.len();
        Ok(())
    }
}

/// What follows the number that `text` starts with.
fn after_number(text: &[u8]) -> Option<&[u8]> {
    fn after_digits(text: &[u8]) -> Option<&[u8]> {
        let known = Lanes::at(text, 0).map_or(0, |it| it.digits().trailing_ones() as usize);
        let count = known + text[known..].iter().take_while(|it| it.is_ascii_digit()).count();
        (count > 0).then(|| &text[count..])
    }
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    let mut rest = unsigned.strip_prefix(b"0").or_else(|| after_digits(unsigned))?;
    if let [b'.', digits @ ..] = rest {
        rest = after_digits(digits)?;
    }
    if let [b'e' | b'E', b'+' | b'-', digits @ ..] | [b'e' | b'E', digits @ ..] = rest {
        rest = after_digits(digits)?;
    }
    Some(rest)
}

/// The first quote, backslash or control character from `at` on, or else the end of `text`.
#[inline(always)]
fn string_stop(text: &[u8], mut at: usize) -> usize {
    while let Some(lanes) = Lanes::at(text, at) {
        if let stops @ 1.. = lanes.string_stops() {
            return at + stops.trailing_zeros() as usize;
        }
        at += 16;
    }
    string_stop_near_end(text, at)
}

fn string_stop_near_end(text: &[u8], at: usize) -> usize {
    at + text[at..].iter().take_while(|byte| !matches!(byte, ..b' ' | b'"' | b'\\')).count()
}

/// `text` starts with a backslash in a string. Gives 2 where that takes away the meaning of the next
/// byte, and else 1. `None`: the text ends too soon to tell.
pub(super) fn escape_length(text: &[u8], is_whole: bool) -> Option<usize> {
    let is_bare = match &text[..text.len().min(LOOK_AHEAD)] {
        [_, b'"', after @ ..] if text.len() >= LOOK_AHEAD => {
            ends_string(after, false) == Some(true)
        }
        [_, b'"', after @ ..] => ends_string(after, is_whole)?,
        [_, next, ..] => *next != b'\\',
        _ => return None,
    };
    Some(if is_bare { 1 } else { 2 })
}

/// Whether the `\"` before `after` ends its string, as in `"C:\dir\"}`. It does if what follows
/// fits the end of a value, and the string could not go on in valid JSON.
fn ends_string(after: &[u8], is_whole: bool) -> Option<bool> {
    let fits = match after.trim_ascii_start() {
        [b',', next @ ..] => *next.trim_ascii_start().first()? == b'"',
        next => b"}]".contains(next.first()?),
    };
    if !fits {
        return Some(false);
    }
    match &after[string_stop(after, 0)..] {
        [] => is_whole.then_some(true),
        [b'\\', ..] => Some(false),
        [b'"', rest @ ..] => match rest.trim_ascii_start().first() {
            Some(next) => Some(!b",:]}".contains(next)),
            None => is_whole.then_some(false),
        },
        _ => Some(true),
    }
}
