//! Finds where JSON values end, allowing for what tracers print without a JSON library: bare
//! backslashes, bytes that are not UTF-8, and `NaN` or `Infinity`. JSON libraries refuse the first.

use std::ops::Range;

use crate::scan::simd::Lanes;

/// Why a value has no end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// More bytes may complete it.
    Incomplete,
    /// The offset just past the fault.
    Invalid(usize),
}

pub(crate) struct Scanner<'a> {
    text: &'a [u8],
    pub at: usize,
    /// Whether `\"` ends a string where a member or a bracket follows, as in `"C:\dir\"}`.
    pub allows_final_backslash: bool,
}

/// The length of the valid value that `text` starts with.
pub(crate) fn value_length(text: &[u8]) -> Result<usize, Stop> {
    Scanner::new(text).value().map(|range| range.end)
}

/// Whether this starts a number, or a word that stands for one.
pub(crate) fn starts_number(text: &[u8]) -> bool {
    matches!(text, [b'-' | b'0'..=b'9' | b'I' | b'i' | b'N', ..] | [b'n', b'a', ..])
}

fn is_number(word: &[u8]) -> bool {
    fn after_digits(text: &[u8]) -> Option<&[u8]> {
        let count = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then(|| &text[count..])
    }
    let unsigned = word.strip_prefix(b"-").unwrap_or(word);
    let mut rest = unsigned.strip_prefix(b"0").or_else(|| after_digits(unsigned));
    if let Some([b'.', digits @ ..]) = rest {
        rest = after_digits(digits);
    }
    if let Some([b'e' | b'E', b'+' | b'-', digits @ ..] | [b'e' | b'E', digits @ ..]) = rest {
        rest = after_digits(digits);
    }
    // As Python, JavaScript and C print them.
    matches!(rest, Some([])) || matches!(unsigned, b"NaN" | b"Infinity" | b"nan" | b"inf")
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0, allows_final_backslash: false }
    }

    /// The next byte that is not blank.
    pub fn peek(&mut self) -> Result<u8, Stop> {
        loop {
            match *self.text.get(self.at).ok_or(Stop::Incomplete)? {
                b' ' | b'\t' | b'\n' | b'\r' => self.at += 1,
                byte => return Ok(byte),
            }
        }
    }

    /// Steps over `byte` if it comes next.
    pub fn take(&mut self, byte: u8) -> Result<bool, Stop> {
        let is_next = self.peek()? == byte;
        self.at += usize::from(is_next);
        Ok(is_next)
    }

    pub fn expect(&mut self, byte: u8) -> Result<(), Stop> {
        if self.take(byte)? { Ok(()) } else { Err(self.fault()) }
    }

    /// A fault in the very last byte looks like a cut, and is taken for one.
    fn fault(&self) -> Stop {
        if self.at + 1 < self.text.len() { Stop::Invalid(self.at + 1) } else { Stop::Incomplete }
    }

    /// Steps over an object. `member` gets each key, with its quotes, and must step over the value.
    pub fn object(
        &mut self,
        mut member: impl FnMut(&mut Self, &'a [u8]) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        self.expect(b'{')?;
        if self.take(b'}')? {
            return Ok(());
        }
        loop {
            let key = self.key()?;
            member(self, key)?;
            if !self.take(b',')? {
                return self.expect(b'}');
            }
        }
    }

    /// Steps over a value of any depth, and says where it lies.
    pub fn value(&mut self) -> Result<Range<usize>, Stop> {
        self.peek()?;
        let start = self.at;
        // The brackets that are still to close. Flat values need no allocation.
        let (mut innermost, mut outer) = (None, Vec::new());
        loop {
            if innermost == Some(b'}') {
                self.key()?;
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
                let Some(closing) = innermost else { return Ok(start..self.at) };
                if self.take(b',')? {
                    break;
                }
                self.expect(closing)?;
                innermost = outer.pop();
            }
        }
    }

    /// Steps over a key and its colon.
    pub fn key(&mut self) -> Result<&'a [u8], Stop> {
        self.peek()?;
        let start = self.at;
        self.string()?;
        let key = &self.text[start..self.at];
        self.expect(b':').map(|()| key)
    }

    fn string(&mut self) -> Result<(), Stop> {
        self.expect(b'"')?;
        loop {
            while let Some(lanes) = Lanes::at(self.text, self.at) {
                if let stops @ 1.. = lanes.string_stops() {
                    self.at += stops.trailing_zeros() as usize;
                    break;
                }
                self.at += 16;
            }
            self.at += match self.text[self.at..] {
                [] => return Err(Stop::Incomplete),
                [b'"', ..] => break,
                [..b' ', ..] => return Err(self.fault()),
                [b'\\', b'"', ..] if self.allows_final_backslash && self.value_ends_after(2)? => 1,
                [b'\\', b'"' | b'\\', ..] => 2,
                _ => 1,
            };
        }
        self.at += 1;
        Ok(())
    }

    fn value_ends_after(&self, length: usize) -> Result<bool, Stop> {
        let mut ahead = Self::new(&self.text[self.at + length..]);
        Ok(if ahead.take(b',')? { ahead.peek()? == b'"' } else { b"}]".contains(&ahead.peek()?) })
    }

    /// Steps over a number, `true`, `false` or `null`.
    fn word(&mut self) -> Result<(), Stop> {
        let rest = &self.text[self.at..];
        let ends_word = |byte: &u8| !byte.is_ascii_alphanumeric() && !b"+-.".contains(byte);
        let word = &rest[..rest.iter().position(ends_word).ok_or(Stop::Incomplete)?];
        if !is_number(word) && !matches!(word, b"true" | b"false" | b"null") {
            return Err(self.fault());
        }
        self.at += word.len();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_json_library_where_no_allowance_applies() {
        let pieces: Vec<_> = r#"{ } [ ] [ ] , , : "k": {"k": "\"\\" " 0 12 - . e E+ true null x"#
            .split(' ')
            .collect();
        let (mut random, mut valid) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..200_000 {
            let inner = (0..random.usize(..7)).map(|_| pieces[random.usize(..pieces.len())]);
            let text = format!("[ {}]", inner.collect::<String>());
            let is_valid = serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok();
            assert_eq!(value_length(text.as_bytes()) == Ok(text.len()), is_valid, "{text}");
            if is_valid {
                valid += 1;
                let prefix = &text.as_bytes()[..random.usize(..text.len())];
                assert_eq!(value_length(prefix), Err(Stop::Incomplete), "{text}");
            }
        }
        assert!(valid > 30_000);
    }
}
