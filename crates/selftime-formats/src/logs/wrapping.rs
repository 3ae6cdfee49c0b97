//! Takes off what Docker, journald and kubectl wrap the lines of a log in, and turns an array of
//! records into lines. Each line keeps its number.

use std::io::{self, Read};

use crate::Head;
use crate::scan::dates::is_date;
use crate::scan::json::{self, Flaw};
use selftime_core::base::error::Result;
use selftime_core::base::limits::EVENT_BYTES;
use selftime_core::input::Source;

/// The length of the `[pod/web-1/app] ` that `kubectl logs --prefix` puts before a line. The lines
/// of a journal get a like one. It tells processes apart.
#[inline(always)]
pub(super) fn prefix_length(line: &[u8]) -> usize {
    if !(line.starts_with(b"[pod/") || line.starts_with(b"[journal/")) {
        return 0;
    }
    let end = memchr::memchr2(b']', b' ', line).filter(|&at| line[at..].starts_with(b"] "));
    end.map_or(0, |at| at + "] ".len())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wrapping {
    Docker,
    Journal,
    Array,
}

impl Wrapping {
    pub fn of(head: &Head<'_>) -> Option<Self> {
        let options = head.options;
        // These speak of the wrapping itself.
        if options.pattern.as_ref().is_some_and(|it| it.contains("\":"))
            || options.column_names.iter().any(|(_, key)| head.has_key(key))
            || options
                .format
                .as_deref()
                .is_some_and(|it| !["pattern", "jsonl", "csv", "log"].contains(&it))
        {
            return None;
        }
        let mut marks = head.bytes.iter().filter(|byte| !byte.is_ascii_whitespace());
        if ["log", "stream", "time"].iter().all(|key| head.has_key(key)) {
            Some(Self::Docker)
        } else if head.has_key("__REALTIME_TIMESTAMP") {
            Some(Self::Journal)
        } else {
            (marks.by_ref().take(3).eq(b"[{\"") && !head.contains("\"ph\"")).then_some(Self::Array)
        }
    }

    pub fn take_off(self, source: Source<'_>) -> Source<'_> {
        source.through(|source| {
            let (lines, held) = (io::Cursor::default(), Vec::new());
            Box::new(Unwrapped {
                wrapping: self,
                source,
                lines,
                held,
                owed_breaks: 0,
                swallowed: 0,
            })
        })
    }
}

struct Unwrapped<'a> {
    wrapping: Wrapping,
    source: Source<'a>,
    lines: io::Cursor<Vec<u8>>,
    /// The start of a line that Docker has split, and how many records it has taken.
    held: Vec<u8>,
    owed_breaks: usize,
    /// How many of the next bytes a damaged record has seemed to hold.
    swallowed: usize,
}

/// Where the record after the damaged one that `bytes` start with begins. An inner object follows a
/// colon.
fn next_record(bytes: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'{', bytes).find(|&at| {
        let before = bytes[..at].trim_ascii_end();
        before.ends_with(b",")
            || (!before.ends_with(b":") && bytes[before.len()..at].contains(&b'\n'))
    })
}

fn on_one_line(text: &[u8]) -> impl Iterator<Item = u8> {
    text.iter().map(|&it| if it == b'\n' || it == b'\r' { b' ' } else { it })
}

/// A message that has no time of its own gets the wrapping's.
fn append_message(lines: &mut Vec<u8>, message: &[u8], stamp: &dyn Fn() -> Option<String>) {
    let start = &message[..message.len().min(96)];
    let opens_with_time =
        matches!(start, [b'{' | b'0'..=b'9', ..] | [b'[', b' ' | b'0'..=b'9', ..]);
    let has_time = opens_with_time || (0..start.len()).any(|at| is_date(&start[at..]));
    if !has_time && let Some(stamp) = stamp() {
        lines.extend(stamp.bytes().chain([b' ']));
    }
    lines.extend(on_one_line(message.trim_ascii_end()));
}

impl Unwrapped<'_> {
    fn docker(&mut self, line: &[u8], lines: &mut Vec<u8>) {
        let [log, time] = json::pick(line, ["log", "time"]);
        let text = json::text(log);
        self.held.extend(text.as_bytes());
        if text.ends_with('\n') || self.held.len() > EVENT_BYTES.most / 2 {
            append_message(lines, &self.held, &|| Some(json::text(time).into_owned()));
            lines.extend(std::iter::repeat_n(b'\n', 1 + std::mem::take(&mut self.owed_breaks)));
            self.held.clear();
        } else {
            self.owed_breaks += 1;
        }
    }

    fn journal(line: &[u8], lines: &mut Vec<u8>) {
        let [message, time, host, pid] =
            json::pick(line, ["MESSAGE", "__REALTIME_TIMESTAMP", "_HOSTNAME", "_PID"]);
        let [time, host, pid] = [time, host, pid].map(json::text);
        let origin = format!("{host}/{pid}").replace(|it: char| it <= ' ' || it == ']', "_");
        lines.extend(format!("[journal/{origin}] ").bytes());
        // A message with colours is written as an array of bytes.
        let message: Vec<u8> = match message {
            [b'[', ..] => {
                json::items(message).filter_map(|it| json::text(it).parse().ok()).collect()
            }
            _ => json::text(message).as_bytes().into(),
        };
        let stamp =
            || Some(format!("{:.6}", jiff::Timestamp::from_microsecond(time.parse().ok()?).ok()?));
        append_message(lines, &message, &stamp);
        lines.push(b'\n');
    }

    /// Takes the array's next record, and says how many bytes that was. `None`: it may go on.
    fn record(&mut self, bytes: &[u8], is_all: bool, lines: &mut Vec<u8>) -> Option<usize> {
        /// A damaged record may take in the next few, and they again be damaged.
        const FAR: usize = 1 << 10;
        let Some(start) = bytes.iter().position(|byte| !b"[], \t\r\n".contains(byte)) else {
            return is_all.then_some(bytes.len());
        };
        let (gap, rest) = bytes.split_at(start);
        let length = match json::value_length(rest) {
            Ok(length) => length,
            Err(Flaw::Incomplete) if !is_all && rest.len() < EVENT_BYTES.most / 2 => return None,
            // The reader of lines reports what is damaged or cut off.
            Err(flaw) => {
                // The records that an unclosed bracket has swallowed are read again, but only once.
                let scanned = if let Flaw::Invalid(length) = flaw { length } else { rest.len() };
                let first = if self.swallowed > start { scanned.saturating_sub(FAR) } else { 0 };
                let length = next_record(&rest[first..]).map(|at| first + at);
                let length = length.or(is_all.then_some(rest.len()))?;
                self.swallowed = self.swallowed.max(start + scanned);
                length
            }
        };
        self.swallowed = self.swallowed.saturating_sub(start + length);
        let breaks = |text: &[u8]| memchr::memchr_iter(b'\n', text).count();
        let before = std::mem::replace(&mut self.owed_breaks, breaks(&rest[..length]));
        let is_first = self.source.offset() == 0 && lines.is_empty();
        lines.extend(std::iter::repeat_n(b'\n', (before + breaks(gap)).max((!is_first).into())));
        lines.extend(on_one_line(&rest[..length]));
        // Only a record that the array stops in is cut off.
        lines.extend(
            (length == rest.len() && rest.trim_ascii_end().ends_with(b"]")).then_some(b'\n'),
        );
        Some(start + length)
    }

    /// As [`record`](Self::record), for a wrapping with a record on each line.
    fn line(&mut self, bytes: &[u8], is_all: bool, lines: &mut Vec<u8>) -> Option<usize> {
        let end = memchr::memchr(b'\n', bytes).map(|at| at + 1).or(is_all.then_some(bytes.len()))?;
        let line = bytes[..end].trim_ascii();
        if !line.starts_with(b"{") || json::value_length(line) != Ok(line.len()) {
            lines.extend(if line.is_empty() { &[] } else { DAMAGED });
            lines.extend(bytes[..end].last().filter(|it| **it == b'\n'));
        } else if self.wrapping == Wrapping::Docker {
            self.docker(line, lines);
        } else {
            Self::journal(line, lines);
        }
        Some(end)
    }

    /// Says how many of `bytes` it has taken.
    fn take(&mut self, bytes: &[u8], is_all: bool, lines: &mut Vec<u8>) -> usize {
        let take_one = if self.wrapping == Wrapping::Array { Self::record } else { Self::line };
        let mut taken = 0;
        while taken < bytes.len()
            && let Some(length) = take_one(self, &bytes[taken..], is_all, lines)
        {
            taken += length;
        }
        taken
    }

    /// False at the end.
    fn refill(&mut self) -> Result<bool> {
        const AT_ONCE: usize = 64 << 10;
        let mut lines = std::mem::take(self.lines.get_mut());
        lines.clear();
        self.source.peek(AT_ONCE)?;
        while lines.is_empty() && !self.source.buffered().is_empty() {
            let bytes = self.source.buffered().to_vec();
            match self.take(&bytes, self.source.is_exhausted(), &mut lines) {
                0 => drop(self.source.peek_further()?),
                taken => {
                    self.source.consume(taken);
                    self.source.peek(AT_ONCE)?;
                }
            }
        }
        if lines.is_empty() {
            lines.append(&mut self.held);
        }
        self.lines = io::Cursor::new(lines);
        Ok(!self.lines.get_ref().is_empty())
    }
}

/// Stands for a record whose wrapping is damaged. Each reader of lines reports it.
pub(super) const DAMAGED: &[u8] = b"{damaged wrapping";

impl Read for Unwrapped<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.lines.read(buffer)? {
            0 if !buffer.is_empty() && self.refill().map_err(io::Error::other)? => {
                self.lines.read(buffer)
            }
            count => Ok(count),
        }
    }
}
