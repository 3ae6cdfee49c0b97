//! The text between the fields of a pattern. A blank in it stands for any run of blanks.

use crate::scan::lines::{Line, search};
use crate::scan::simd::Lanes;

#[inline(always)]
pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

#[inline(always)]
pub(super) fn after_blanks(line: &Line<'_>, mut at: usize) -> usize {
    while at < line.end && is_blank(line.block[at]) {
        at += 1;
    }
    at
}

pub(super) fn has_digit(word: &str) -> bool {
    word.contains(|it: char| it.is_ascii_digit())
}

/// Up to 16 bytes, which are compared at once.
#[derive(Clone, Copy)]
pub(super) struct Spelling {
    bytes: Lanes,
    /// Bit `i` says that byte `i` does not matter.
    ignored: u32,
}

impl Spelling {
    pub fn of(text: &[u8]) -> Option<Self> {
        let mut bytes = [0; 16];
        bytes.get_mut(..text.len())?.copy_from_slice(text);
        Some(Self { bytes: Lanes::new(&bytes), ignored: u32::MAX << text.len() })
    }

    /// One that is nowhere.
    pub fn none() -> Self {
        Self { bytes: Lanes::new(&[0; 16]), ignored: 0 }
    }

    #[inline(always)]
    pub fn is_start_of(&self, bytes: Lanes) -> bool {
        bytes.equal(self.bytes) | self.ignored == u32::MAX
    }
}

#[derive(Clone)]
pub(super) struct Text {
    /// With one space for each run of blanks.
    text: String,
    /// For the fast path.
    spelling: Spelling,
    /// What a match may start with.
    first: [Lanes; 2],
    starts_blank: bool,
    ends_blank: bool,
}

impl Text {
    pub fn new(source: &str) -> Self {
        let mut letters: Vec<_> = source.replace('\t', " ").chars().collect();
        letters.dedup_by(|a, b| [*a, *b] == [' '; 2]);
        let text: String = letters.into_iter().collect();
        let first = match text.bytes().next().unwrap_or(0) {
            b' ' => [b' ', b'\t'],
            byte => [byte; 2],
        };
        let spelling = Spelling::of(text.as_bytes()).unwrap_or_else(Spelling::none);
        let first = first.map(|byte| Lanes::new(&[byte; 16]));
        Self {
            spelling,
            first,
            starts_blank: text.starts_with(' '),
            ends_blank: text.ends_with(' '),
            text,
        }
    }

    pub fn without_fast_path(&mut self) {
        self.spelling = Spelling::none();
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn starts_blank(&self) -> bool {
        self.starts_blank
    }

    pub fn ends_blank(&self) -> bool {
        self.ends_blank
    }

    pub fn has_digit(&self) -> bool {
        has_digit(&self.text)
    }

    /// How many of its bytes are no blanks.
    pub fn weight(&self) -> usize {
        self.text.bytes().filter(|&byte| byte != b' ').count()
    }

    /// The letters that it starts with, which may be the unit of the field before it.
    pub fn first_word(&self) -> &str {
        self.text.trim_start().split(|it: char| !it.is_alphanumeric()).next().unwrap_or("")
    }

    /// The first place from `from` on at which it may be, or else `limit`.
    #[inline(always)]
    pub fn find(&self, block: &[u8], from: usize, limit: usize) -> usize {
        let [one, other] = self.first;
        match self.is_empty() {
            true => from,
            false => search::find_soon(block, from..limit, |it| it.equal(one) | it.equal(other)),
        }
    }

    /// Where it ends, if it is at `at`.
    #[inline(always)]
    pub fn end_at(&self, line: &Line<'_>, at: usize) -> Option<usize> {
        let end = at + self.text.len();
        if end <= line.end
            && Lanes::at(line.block, at).is_some_and(|bytes| self.spelling.is_start_of(bytes))
        {
            return Some(if self.ends_blank { after_blanks(line, end) } else { end });
        }
        self.end_plain(line, at)
    }

    #[inline(never)]
    fn end_plain(&self, line: &Line<'_>, mut at: usize) -> Option<usize> {
        for byte in self.text.bytes() {
            if byte == b' ' {
                at = after_blanks(line, at);
                // Around a `{*}` that skips nothing, one run does for two blanks.
                if at < line.end && (at == line.start || !is_blank(line.block[at - 1])) {
                    return None;
                }
            } else if at < line.end && line.block[at] == byte {
                at += 1;
            } else {
                return None;
            }
        }
        Some(at)
    }
}
