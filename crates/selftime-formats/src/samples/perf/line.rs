//! The two kinds of line that `perf script` prints.
//!
//! ```text
//! prime worker 1  8634/8636 [002]  1023.098249:    5025125 cpu-clock:u:
//!             203d step+0x1d (/opt/demo/sorts)
//! ```

use std::ops::Range;

use selftime_core::base::time::{self, SECONDS};

/// In the place of a symbol or an object.
pub(super) const UNKNOWN: &[u8] = b"[unknown]";

/// Off-CPU samples are sums, and have these seconds in the place of a time.
const OFF_CPU_TIME: &[u8] = b"18446744069.";

/// The line that begins a sample. The ranges are of its block.
pub(super) struct Header {
    pub command: Range<usize>,
    /// `tid` or `pid/tid`.
    pub ids: Range<usize>,
    /// `None` where none was recorded.
    pub time: Option<i64>,
    pub period: Option<u64>,
    /// With its modifiers, without the last colon. `-F` can leave it out.
    pub event: Range<usize>,
    /// Without call graphs: the frame, or a tracepoint's fields.
    pub rest: Range<usize>,
}

/// perf writes spaces between the fields, and Android's simpleperf writes tabs.
#[inline(always)]
fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

/// The words of `block[range]`, which blanks part.
fn words(block: &[u8], range: Range<usize>) -> impl Iterator<Item = Range<usize>> + Clone {
    let mut at = range.start;
    std::iter::from_fn(move || {
        let start = at + block[at..range.end].iter().position(|&byte| !is_blank(byte))?;
        let length = block[start..range.end].iter().position(|&byte| is_blank(byte));
        at = length.map_or(range.end, |length| start + length);
        Some(start..at)
    })
}

fn are_ids(word: &[u8]) -> bool {
    word.last().is_some_and(u8::is_ascii_digit)
        && word.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'/' | b'-'))
}

fn is_cpu(word: &[u8]) -> bool {
    matches!(word, [b'[', cpu @ .., b']'] if are_ids(cpu))
}

fn number(word: &[u8]) -> Option<u64> {
    str::from_utf8(word).ok()?.parse().ok()
}

pub(super) fn header(block: &[u8], line: Range<usize>) -> Option<Header> {
    header_with_time(block, line.clone()).or_else(|| header_without_time(block, line))
}

/// The command may hold anything, so the line is read from its time, which follows the ids.
fn header_with_time(block: &[u8], line: Range<usize>) -> Option<Header> {
    let mut words = words(block, line.clone());
    let mut command = words.next()?;
    let mut ids = None::<Range<usize>>;
    let mut previous = command.clone();
    let (ids, time) = loop {
        let word = words.next()?;
        match (&block[word.clone()], &ids) {
            (cpu, Some(_)) if is_cpu(cpu) => continue,
            ([seconds @ .., b':'], Some(ids)) if seconds.contains(&b'.') => {
                let time = time::decimal(seconds, SECONDS);
                if time.is_some() || seconds.starts_with(OFF_CPU_TIME) {
                    break (ids.clone(), time);
                }
            }
            _ => {}
        }
        command.end = previous.end;
        ids = are_ids(&block[word.clone()]).then(|| word.clone());
        previous = word;
    };
    let is_event = |word: &Range<usize>| block[word.end - 1] == b':';
    let mut words = words.peekable();
    // Before anything but an event, a number is the address of a frame.
    let has_period = words.clone().nth(1).as_ref().is_none_or(is_event);
    let period = words.peek().and_then(|word| number(&block[word.clone()])).filter(|_| has_period);
    words.next_if(|_| period.is_some());
    if words.peek().is_some_and(|word| block[word.clone()].starts_with(b"PERF_RECORD_")) {
        return None;
    }
    let event = words.next_if(is_event).map_or(0..0, |word| word.start..word.end - 1);
    let rest = words.next().map_or(line.end, |word| word.start)..line.end;
    let is_sample = !event.is_empty() || rest.is_empty() || frame(&block[rest.clone()]).is_some();
    is_sample.then_some(Header { command, ids, time, period, event, rest })
}

/// Without a time, the line is read backwards from its event, its frame or its end.
#[cold]
fn header_without_time(block: &[u8], line: Range<usize>) -> Option<Header> {
    // perf pads a period to this width, which tells `app 7   100` from a command named `app 7`.
    const PERIOD_WIDTH: usize = 10;
    // A command has at most 15 bytes, and no more than four other fields follow it.
    const MOST_WORDS: usize = 12;
    let text = |word: &Range<usize>| &block[word.clone()];
    let mut fields: Vec<_> = words(block, line.clone()).take(MOST_WORDS).collect();
    let follows_ids = |at: &usize| are_ids(text(&fields[at - 1])) || is_cpu(text(&fields[at - 1]));
    let is_event = |at: &usize| matches!(text(&fields[*at]), [b'a'..=b'z', .., b':']);
    let frame_at =
        |at: usize| frame(&block[fields[at].start..line.end]).filter(Frame::has_plain_object);
    // A name such as `add` looks like an address, but no name follows it.
    let is_named = |at: &usize| frame_at(*at).is_some_and(|it| it.symbol != UNKNOWN);
    let places = || (2..fields.len()).filter(follows_ids);
    let (end, event, rest) = match places().find(is_event) {
        Some(at) => {
            let rest = fields.get(at + 1).map_or(line.end, |word| word.start);
            (at, fields[at].start..fields[at].end - 1, rest)
        }
        None => match places()
            .rev()
            .find(is_named)
            .or_else(|| places().rfind(|&at| frame_at(at).is_some()))
        {
            Some(at) => (at, 0..0, fields[at].start),
            // Each field ends in a space.
            None if fields.last()?.end + 1 == line.end => (fields.len(), 0..0, line.end),
            None => return None,
        },
    };
    fields.truncate(end);
    let period = match &fields[..] {
        [_, .., before, last] if is_cpu(text(before)) => number(text(last)),
        [_, .., before, last] if are_ids(text(before)) && last.end - before.end > PERIOD_WIDTH => {
            number(text(last))
        }
        _ => None,
    };
    fields.truncate(end - usize::from(period.is_some()));
    fields.pop_if(|word| is_cpu(text(word)));
    let ids = fields.pop().filter(|word| are_ids(text(word)))?;
    let command = fields.first()?.start..fields.last()?.end;
    Some(Header { command, ids, time: None, period, event, rest: rest..line.end })
}

/// How many events a line of `--show-lost-events` says were lost.
pub(super) fn lost_events(line: &[u8]) -> Option<u64> {
    let record = &line[memchr::memmem::find(line, b" PERF_RECORD_LOST")?..];
    Some(record.trim_ascii_end().rsplit(|&byte| byte == b' ').next().and_then(number).unwrap_or(1))
}

#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub address: &'a [u8],
    pub symbol: &'a [u8],
    pub object: Option<&'a [u8]>,
}

impl Frame<'_> {
    /// Whether its object cannot be mistaken for the end of a symbol, such as `f<int (*)(a)`.
    pub fn has_plain_object(&self) -> bool {
        matches!(self.object, Some([b'/' | b'[', ..] | b"inlined"))
    }
}

/// `address symbol+0x1f (object)`, of which `-F` can leave out the last parts.
#[inline(always)]
pub(super) fn frame(text: &[u8]) -> Option<Frame<'_>> {
    let text = text.trim_ascii();
    let (address, rest) =
        text.split_at(text.iter().take_while(|it| it.is_ascii_hexdigit()).count());
    if address.is_empty() || rest.first().is_some_and(|&byte| !is_blank(byte)) {
        return None;
    }
    let (symbol, object) = match object_start(rest) {
        Some(at) => (&rest[..at], Some(&rest[at + 1..rest.len() - 1])),
        None => (rest, None),
    };
    let symbol = match without_offset(symbol.trim_ascii()) {
        [] => UNKNOWN,
        symbol => symbol,
    };
    Some(Frame { address, symbol, object })
}

/// The file and line of `a.c:3`, which `(inlined)` or `(discriminator 2)` may follow. Where perf
/// knows none, it prints `??:0` or `app[1070]`.
pub(super) fn source(text: &[u8]) -> Option<(&[u8], u32)> {
    let text = text.trim_ascii();
    let colon = memchr::memrchr(b':', text)?;
    let line = text[colon + 1..].split(|&byte| byte == b' ').next()?;
    Some((&text[..colon], str::from_utf8(line).ok()?.parse().ok()?))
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
            ("a\t1 [007] 2.5:\t\t9 task-clock:u:", "a|1|Some(9)|task-clock:u|"),
            ("a 1 18446744069.414584: 9 offcpu-time: ", "a|1|Some(9)|offcpu-time|"),
            ("a 7 16902 cycles: ", "a 7|16902|None|cycles|"),
            ("  a 7      16902 cycles:  1f f (/a)", "a|7|Some(16902)|cycles|1f f (/a)"),
            ("a 7/8 [001] 5 cycles:u:", "a|7/8|Some(5)|cycles:u|"),
            ("  w 1 16902      401100 f (/a)", "w 1|16902|None||401100 f (/a)"),
            ("a 16902 ", "a|16902|None||"),
        ] {
            let it = header(line.as_bytes(), 0..line.len()).unwrap();
            let [command, ids, event, rest] =
                [it.command, it.ids, it.event, it.rest].map(|at| &line[at]);
            assert_eq!(format!("{command}|{ids}|{:?}|{event}|{rest}", it.period), expected);
            assert_eq!(it.time, line.contains("2.5:").then_some(2_500_000_000));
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
