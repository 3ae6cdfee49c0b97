//! How far a name reaches in a line, and other fields that are known by their looks.

use std::ops::Range;

use super::events::is_in_word;
use crate::logs::table::quantity_length;

/// A limit keeps the search in a huge line linear.
pub(super) const LONGEST: usize = 1024;

const LEVELS: &str = "trace debug info information notice warn warning error err fatal critical \
    crit severe fine finer finest verbose dbg inf wrn trce dbug";

pub(super) fn is_level(word: &[u8]) -> bool {
    is_among(word, LEVELS)
}

/// `words` are parted by spaces, and in lower case.
pub(super) fn is_among(word: &[u8], words: &str) -> bool {
    words.as_bytes().split(|&byte| byte == b' ').any(|it| word.eq_ignore_ascii_case(it))
}

fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let (word, rest) = text.split_at(text.iter().take_while(|&&byte| byte > b' ').count());
    (word, rest.trim_ascii_start())
}

/// Whether `text`, which follows a word of a name, is about the one call: `in 10 ms`, `id=7`.
fn opens_details(text: &[u8]) -> bool {
    let (word, rest) = first_word(text);
    let (word, next) = (word.strip_suffix(b":").unwrap_or(word), first_word(rest).0);
    let is_data = |word: &[u8]| {
        word.contains(&b'=') || word.first().is_some_and(|it| b"([{\"'-<>|#@:".contains(it))
    };
    let has_number = next.first().is_some_and(u8::is_ascii_digit);
    let next = next.strip_suffix(b":").unwrap_or(next);
    is_data(word)
        || quantity_length(text).is_some()
        || is_among(word, "successfully returned")
        || (is_among(word, "in after took elapsed duration time cost") && has_number)
        || (word == b"with"
            && (is_data(next) || is_among(next, "args arguments params parameters result status")))
}

/// The length of the brackets that `text` starts with, if they hold types and no values.
fn signature_length(text: &[u8]) -> Option<usize> {
    let length = memchr::memchr(b')', &text[..text.len().min(LONGEST)])? + 1;
    let is_value = |pair: &[u8]| {
        b"='\"".contains(&pair[1]) || (pair[1].is_ascii_digit() && !is_in_word(pair[0]))
    };
    (!text[..length].windows(2).any(is_value)).then_some(length)
}

/// The name that `text` starts with, and where its quotes end. It may have several words.
pub(super) fn phrase(text: &[u8]) -> (Range<usize>, usize) {
    if let [quote @ (b'"' | b'\'' | b'`'), inside @ ..] = text
        && let Some(length) = memchr::memchr(*quote, inside)
    {
        return (1..1 + length, length + 2);
    }
    let (mut end, mut angles) = (0, 0usize);
    while let Some(&byte) = text.get(end) {
        match byte {
            b'<' => angles += 1,
            b'>' => angles = angles.saturating_sub(1),
            b'(' => match signature_length(&text[end..]) {
                Some(length) => end += length - 1,
                None => break,
            },
            b',' | b';' | b'"' | b')' if angles == 0 => break,
            b'\t' => break,
            b' ' if angles == 0 => {
                let is_label = text[..end].ends_with(b":");
                if is_label || text[end..].starts_with(b"  ") || opens_details(&text[end + 1..]) {
                    break;
                }
            }
            _ => {}
        }
        end += 1;
    }
    let marks = text[..end].iter().rev().take_while(|it| b".: ".contains(it)).count();
    (0..end - marks, end - marks)
}

/// Of the `outer{id=1}:inner` that `tracing-subscriber` writes: the last name, and where all ends.
pub(super) fn innermost_span(text: &[u8]) -> Option<(Range<usize>, usize)> {
    let mut start = 0;
    loop {
        let mut end = start;
        loop {
            match text[end..] {
                [b':', b':', ..] => end += 2,
                [b':' | b'{', ..] => break,
                [b' ', next, ..] if next.is_ascii_lowercase() && start > 0 => end += 1,
                [byte, ..] if byte > b' ' => end += 1,
                _ => return None,
            }
        }
        let fields = match text[end] {
            b'{' => memchr::memmem::find(&text[end..], b"}:")? + 1,
            _ => 0,
        };
        if text.get(end + fields + 1) == Some(&b' ') {
            return (end > start).then_some((start..end, end + fields));
        }
        start = end + fields + 1;
    }
}

/// The value of `key`, which ends in `=`, wherever in `text` it stands.
#[inline(always)]
pub(super) fn value_of(key: &memchr::memmem::Finder<'_>, text: &[u8]) -> Option<Range<usize>> {
    let starts_word = |&at: &usize| at == 0 || !(is_in_word(text[at - 1]) || text[at - 1] == b'.');
    Some(value_at(text, key.find_iter(text).find(starts_word)? + key.needle().len()))
}

/// The value that starts at `start`, without its quotes.
#[inline(always)]
pub(super) fn value_at(text: &[u8], start: usize) -> Range<usize> {
    match text[start..] {
        [quote @ (b'"' | b'\''), ref rest @ ..] => {
            start + 1..start + 1 + memchr::memchr(quote, rest).unwrap_or(rest.len())
        }
        ref rest => {
            let is_in_value =
                |it: &&u8| **it > b' ' && !matches!(it, b',' | b';' | b']' | b')' | b'}' | b'"');
            start..start + rest.iter().take_while(is_in_value).count()
        }
    }
}
