//! Finds the event word at a place in a line.

use std::hint::select_unpredictable;

use super::text::Spelling;
use crate::logs::table::{Vocabulary, switches};
use crate::scan::lines::Line;
use crate::scan::simd::Lanes;
use selftime_core::base::sorting::IndirectSort;

#[inline(always)]
pub(super) fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// One bit for each letter, and one for all other bytes.
#[inline(always)]
fn class(byte: u8) -> u32 {
    if byte.is_ascii_alphabetic() { 1 << (byte % 32) } else { 1 }
}

#[derive(Clone)]
pub(super) struct EventWords {
    /// The longest first.
    words: Vec<Vec<u8>>,
    /// By first byte: a bit for each [`class`] of second byte with which a word may go on.
    may_start: [u32; 256],
    /// Whether a letter may follow at once, as in the pattern `{event}{function}`.
    may_run_on: bool,
    /// The latest two words with the byte after each, and their lengths.
    latest: [(Spelling, usize); 2],
    has_fast_path: bool,
}

impl EventWords {
    pub fn new(vocabulary: &Vocabulary, may_run_on: bool, has_fast_path: bool) -> Self {
        let mut words: Vec<_> = vocabulary.words().map(Vec::from).collect();
        words.indirect_sort_by_key(|word| std::cmp::Reverse(word.len()));
        let mut may_start = [0; 256];
        for word in words.iter().map(Vec::as_slice).chain(switches::beginnings()) {
            let alone = if may_run_on || !is_in_word(word[0]) { u32::MAX } else { class(b' ') };
            for first in [word[0], word[0].to_ascii_uppercase()] {
                may_start[usize::from(first)] |= word.get(1).map_or(alone, |&next| class(next));
            }
        }
        Self { words, may_start, may_run_on, latest: [(Spelling::none(), 0); 2], has_fast_path }
    }

    /// Where the longest word at `at` ends.
    #[inline(always)]
    pub fn end_at(&mut self, line: &Line<'_>, at: usize) -> Option<usize> {
        if let Some(bytes) = Lanes::at(line.block, at) {
            // Starts and ends take turns at random, so this must not branch on which it is.
            let [(first, first_length), (second, second_length)] = self.latest;
            let length = select_unpredictable(second.is_start_of(bytes), second_length, 0);
            let length = select_unpredictable(first.is_start_of(bytes), first_length, length);
            if length != 0 && at + length <= line.end {
                return Some(at + length);
            }
        }
        let may_start = match line.block[at..line.end] {
            [first, next, ..] => self.may_start[usize::from(first)] & class(next) != 0,
            ref rest => !rest.is_empty(),
        };
        if may_start { self.end_plain(line, at) } else { None }
    }

    #[inline(never)]
    fn end_plain(&mut self, line: &Line<'_>, at: usize) -> Option<usize> {
        let rest = &line.block[at..line.end];
        let starts_with = |text: &[u8], start: &[u8]| {
            text.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start))
        };
        let is_whole = |length: usize| {
            self.may_run_on
                || !is_in_word(rest[length - 1])
                || !rest.get(length).is_some_and(|&next| is_in_word(next))
        };
        let first = rest[0].to_ascii_lowercase();
        let mut words = self.words.iter().filter(|word| word[0] == first);
        let word = words.find(|word| starts_with(rest, word) && is_whole(word.len()));
        let Some(length) = word.map(Vec::len) else {
            return switches::length_at(rest).map(|length| at + length);
        };
        // After a sign, anything may follow that makes no longer word.
        let is_settled = |seen: &&[u8]| {
            !self.words.iter().any(|word| word.len() > length && starts_with(word, seen))
        };
        let sign = Some(&rest[..length]).filter(|_| !is_in_word(rest[length - 1]));
        let with_next = line.block.get(at..=at + length);
        if self.has_fast_path
            && let Some(seen) = sign.filter(is_settled).or(with_next.filter(is_settled))
            && let Some(word) = Spelling::of(seen)
        {
            self.latest = [(word, length), self.latest[0]];
        }
        Some(at + length)
    }
}
