//! The two kinds of line that `perf script` prints.
//!
//! ```text
//! prime worker 1  8634/8636 [002]  1023.098249:    5025125 cpu-clock:u:
//!             203d step+0x1d (/opt/demo/sorts)
//! ```

use std::ops::Range;

use selftime_core::base::time::{self, SECONDS};

/// The line that begins a sample. The ranges are of its block.
pub(super) struct Header {
    pub command: Range<usize>,
    /// `tid` or `pid/tid`.
    pub ids: Range<usize>,
    pub time: i64,
    pub period: Option<u64>,
    /// With its modifiers, without the last colon. `-F` can leave it out.
    pub event: Range<usize>,
    /// Without call graphs: the frame, or a tracepoint's fields.
    pub rest: Range<usize>,
}

/// The words of `block[range]`, which spaces part.
fn words(block: &[u8], range: Range<usize>) -> impl Iterator<Item = Range<usize>> + Clone {
    let mut at = range.start;
    std::iter::from_fn(move || {
        let start = at + block[at..range.end].iter().position(|&byte| byte != b' ')?;
        let length = block[start..range.end].iter().position(|&byte| byte == b' ');
        at = length.map_or(range.end, |length| start + length);
        Some(start..at)
    })
}

fn are_ids(word: &[u8]) -> bool {
    word.last().is_some_and(u8::is_ascii_digit)
        && word.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'/' | b'-'))
}

/// The command may hold anything, so the line is read from its time, which follows the ids.
pub(super) fn header(block: &[u8], line: Range<usize>) -> Option<Header> {
    let mut words = words(block, line.clone());
    let mut command = words.next()?;
    let mut ids = None::<Range<usize>>;
    let mut previous = command.clone();
    let (ids, time) = loop {
        let word = words.next()?;
        match (&block[word.clone()], &ids) {
            ([b'[', cpu @ .., b']'], Some(_)) if are_ids(cpu) => continue,
            ([seconds @ .., b':'], Some(ids)) if seconds.contains(&b'.') => {
                if let Some(time) = time::decimal(seconds, SECONDS) {
                    break (ids.clone(), time);
                }
            }
            _ => {}
        }
        command.end = previous.end;
        ids = are_ids(&block[word.clone()]).then(|| word.clone());
        previous = word;
    };
    let number = |word: Range<usize>| str::from_utf8(&block[word]).ok()?.parse().ok();
    let is_event = |word: &Range<usize>| block[word.end - 1] == b':';
    let mut words = words.peekable();
    // Before anything but an event, a number is the address of a frame.
    let has_period = words.clone().nth(1).as_ref().is_none_or(is_event);
    let period = words.peek().cloned().and_then(number).filter(|_| has_period);
    words.next_if(|_| period.is_some());
    if words.peek().is_some_and(|word| block[word.clone()].starts_with(b"PERF_RECORD_")) {
        return None;
    }
    let event = words.next_if(is_event).map_or(0..0, |word| word.start..word.end - 1);
    let rest = words.next().map_or(line.end, |word| word.start)..line.end;
    let is_sample = !event.is_empty() || rest.is_empty() || frame(&block[rest.clone()]).is_some();
    is_sample.then_some(Header { command, ids, time, period, event, rest })
}

pub(super) struct Frame<'a> {
    pub symbol: &'a [u8],
    pub object: Option<&'a [u8]>,
}

/// `address symbol+0x1f (object)`, of which `-F` can leave out the last parts.
#[inline(always)]
pub(super) fn frame(text: &[u8]) -> Option<Frame<'_>> {
    let text = text.trim_ascii();
    let (address, rest) =
        text.split_at(text.iter().take_while(|it| it.is_ascii_hexdigit()).count());
    if address.is_empty() || rest.first().is_some_and(|&byte| byte != b' ') {
        return None;
    }
    let (symbol, object) = match object_start(rest) {
        Some(at) => (&rest[..at], Some(&rest[at + 1..rest.len() - 1])),
        None => (rest, None),
    };
    let symbol = match without_offset(symbol.trim_ascii()) {
        [] => b"[unknown]",
        symbol => symbol,
    };
    Some(Frame { symbol, object })
}

/// Symbols have parentheses too, and so has an object: `(/tmp/app (deleted))`.
#[inline(always)]
fn object_start(text: &[u8]) -> Option<usize> {
    let (mut rest, mut depth) = (text.strip_suffix(b")")?, 1usize);
    while depth > 0 {
        let at = memchr::memrchr2(b'(', b')', rest)?;
        depth = if rest[at] == b'(' { depth - 1 } else { depth + 1 };
        rest = &rest[..at];
    }
    rest.ends_with(b" ").then_some(rest.len())
}

#[inline(always)]
fn without_offset(symbol: &[u8]) -> &[u8] {
    let digits = symbol.iter().rev().take_while(|byte| byte.is_ascii_hexdigit()).count();
    symbol[..symbol.len() - digits].strip_suffix(b"+0x").unwrap_or(symbol)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_may_look_like_any_other_field() {
        for (line, expected) in [
            ("a 1 2.5: 7 cycles: ", "a|1|Some(7)|cycles|"),
            ("  w 1 2  30/31 [002] 2.5: cycles:u:  ff f (x)", "w 1 2|30/31|None|cycles:u|ff f (x)"),
            ("12 13 14 2.5: sched:sched_switch: a=1", "12 13|14|None|sched:sched_switch|a=1"),
            (":-1 -1 [0] 2.5: 1 cpu/event=0x3c/: ", ":-1|-1|Some(1)|cpu/event=0x3c/|"),
            ("a 1/2 2.5: ", "a|1/2|None||"),
            ("a 1 2.5: 4011 f (x)", "a|1|None||4011 f (x)"),
            ("v 1.5: x 9 2.5: 1 e:", "v 1.5: x|9|Some(1)|e|"),
        ] {
            let it = header(line.as_bytes(), 0..line.len()).unwrap();
            let [command, ids, event, rest] =
                [it.command, it.ids, it.event, it.rest].map(|at| &line[at]);
            assert_eq!(format!("{command}|{ids}|{:?}|{event}|{rest}", it.period), expected);
            assert_eq!(it.time, 2_500_000_000);
        }
    }

    #[test]
    fn symbols_and_objects_may_have_parentheses() {
        for (line, symbol, object) in [
            ("\t 1f f(int (*)(a b))+0x1f (/a (deleted))", "f(int (*)(a b))", Some("/a (deleted)")),
            ("1f operator()", "operator()", None),
            ("1f [unknown] ([unknown])", "[unknown]", Some("[unknown]")),
            ("1f  (/tmp/perf-1.map)", "[unknown]", Some("/tmp/perf-1.map")),
            ("1f operator+ (inlined)", "operator+", Some("inlined")),
        ] {
            let found = frame(line.as_bytes()).unwrap();
            assert_eq!(
                (found.symbol, found.object),
                (symbol.as_bytes(), object.map(str::as_bytes))
            );
        }
        assert!(frame(b"  file.c:12").is_none());
    }
}
