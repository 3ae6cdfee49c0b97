//! Where events begin: guessed for the edge of a block, and searched for after a broken event.

use super::fields::{Field, parse_event};
use crate::scan::json::Flaw;

/// The keys that writers put first in an event.
const FIRST_KEYS: [&str; 8] = ["name", "ph", "pid", "tid", "ts", "cat", "args", "dur"];

/// A broken string may swallow the start of the next event: by up to this many bytes before the
/// fault shows.
const OVERRUN: usize = 256;

/// An object that is still valid after this many bytes is taken for an event.
const LONG_ENOUGH: usize = 64 << 10;

/// Just past the last `}` that an event seems to follow. It may lie inside a string or an argument;
/// the reader finds that out when the block before it ends in mid-event.
pub(super) fn guess_boundary(text: &[u8]) -> Option<usize> {
    memchr::memrchr_iter(b'{', text).find_map(|open| {
        let key = text[open + 1..].trim_ascii_start().strip_prefix(b"\"")?;
        let is_first_key = |first: &&str| {
            key.strip_prefix(first.as_bytes()).is_some_and(|rest| rest.starts_with(b"\""))
        };
        let before = text[..open].trim_ascii_end();
        let before = before.strip_suffix(b",").unwrap_or(before).trim_ascii_end();
        (before.ends_with(b"}")
            && (FIRST_KEYS.iter().any(is_first_key) || text.len() - open > LONG_ENOUGH / 16))
            .then_some(before.len())
    })
}

/// Where reading goes on after the broken event that `text` starts with, whose fault lies at
/// `fault`. `None`: `text` ends too soon to tell.
///
/// It is the first of two places: where the event's brackets balance, quotes aside, if another event
/// or the end of the array follows; or where a valid event begins.
pub(super) fn after_broken_event(
    text: &[u8],
    fault: usize,
    is_last: bool,
    is_in_object: bool,
) -> Option<usize> {
    let mut depth = 0i64;
    for (at, &byte) in text.iter().enumerate() {
        let is_near = at > 0 && at + OVERRUN >= fault;
        if byte == b'{' && is_near && begins_event(&text[at..], is_last)? {
            return Some(at);
        }
        depth += i64::from(matches!(byte, b'{' | b'[')) - i64::from(matches!(byte, b'}' | b']'));
        if byte == b'}'
            && depth == 0
            && is_near
            && ends_event(&text[at + 1..], is_last, is_in_object)?
        {
            return Some(at + 1);
        }
        // A name may have opened brackets that nothing closes.
        let may_end_array = || depth <= 0 || text[..at].trim_ascii_end().ends_with(b"}");
        if byte == b']'
            && may_end_array()
            && is_near
            && ends_event(&text[at..], is_last, is_in_object)?
        {
            return Some(at);
        }
    }
    is_last.then_some(text.len())
}

/// A `]` that anything else follows lies in a name that raw quotes have broken open.
pub(super) fn may_follow_array(next: Option<&u8>) -> bool {
    next.is_none_or(|&byte| byte <= b' ' || b",}[{".contains(&byte))
}

fn begins_event(text: &[u8], is_last: bool) -> Option<bool> {
    let Some(&next) = text[1..].trim_ascii_start().first() else { return is_last.then_some(false) };
    if next != b'"' {
        return Some(false);
    }
    match parse_event(&text[..text.len().min(LONG_ENOUGH)], &[]) {
        Ok((fields, _)) => Some(fields.is_some_and(|fields| fields.has(Field::Phase))),
        Err(Flaw::Invalid(_)) => Some(false),
        Err(Flaw::Incomplete) => (is_last || text.len() >= LONG_ENOUGH).then_some(true),
    }
}

fn ends_event(rest: &[u8], is_last: bool, is_in_object: bool) -> Option<bool> {
    let mut marks = [0; 3];
    let mut following = rest.iter().filter(|byte| !byte.is_ascii_whitespace());
    for mark in &mut marks {
        *mark = following.next().copied().or(is_last.then_some(0))?;
    }
    Some(match marks {
        [b',', b'{', b'"'] | [0, ..] | [b',' | b']', 0, _] => true,
        [b']', b'}', 0] | [b']', b',', b'"'] => is_in_object,
        _ => false,
    })
}
