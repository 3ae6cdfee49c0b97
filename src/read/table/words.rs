//! The words for the start and the end of a call.

use std::ops::Range;

use crate::order::Kind;
use crate::read::scan;

const BEGINS: [&str; 7] = ["start", "enter", "begin", "b", "entry", "call", "in"];
const ENDS: [&str; 7] = ["end", "exit", "e", "stop", "leave", "return", "out"];

/// What `word` means, in any case.
pub(in crate::read) fn kind_of(word: &[u8]) -> Option<Kind> {
    let is_among = |words: &[&str]| words.iter().any(|it| word.eq_ignore_ascii_case(it.as_bytes()));
    is_among(&BEGINS).then_some(Kind::Begin).or_else(|| is_among(&ENDS).then_some(Kind::End))
}

/// Remembers the latest spelling of each kind, since an input keeps to one.
pub(super) struct Words {
    begin: u64,
    end: u64,
}

/// The bytes of a word of up to 7, and its length.
#[inline(always)]
fn packed(text: &[u8], word: &Range<usize>) -> Option<u64> {
    let length = Some(word.len()).filter(|&length| length < 8)?;
    let bytes = u64::from_le_bytes(*scan::chunk(text, word.start)?);
    Some(bytes & ((1 << (8 * length)) - 1) | (length as u64) << 56)
}

impl Words {
    pub fn new() -> Self {
        Self { begin: u64::MAX, end: u64::MAX }
    }

    #[inline(always)]
    pub fn kind(&mut self, text: &[u8], word: Range<usize>) -> Option<Kind> {
        let Some(spelling) = packed(text, &word) else { return kind_of(&text[word]) };
        // Begins and ends take turns at random, so this must not branch on which it is.
        let is_end = spelling == self.end;
        if spelling == if is_end { self.end } else { self.begin } {
            return Some(if is_end { Kind::End } else { Kind::Begin });
        }
        let kind = kind_of(&text[word])?;
        *if kind == Kind::End { &mut self.end } else { &mut self.begin } = spelling;
        Some(kind)
    }
}
