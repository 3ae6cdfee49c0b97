//! Takes off what Docker, journald and kubectl wrap the lines of a log in, and turns an array of
//! records into lines. Each line keeps its number.

use std::io::{self, Read};

use crate::Head;
use crate::scan::dates::is_date;
use crate::scan::json;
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
            Box::new(Unwrapped { wrapping: self, source, lines, held, owed_breaks: 0 })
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
}

/// The length of the next record of an array with what precedes it, and where in that it starts.
fn record(bytes: &[u8]) -> Option<(usize, usize)> {
    let start = bytes.iter().position(|byte| !b"[], \t\r\n".contains(byte))?;
    let mut scanner = json::Scanner::of_whole(&bytes[start..]);
    Some((start + scanner.value().ok()?.end, start))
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
    lines.extend(
        message
            .trim_ascii_end()
            .iter()
            .map(|&it| if it == b'\n' || it == b'\r' { b' ' } else { it }),
    );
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

    /// Says how many of `bytes` it has taken.
    fn take(&mut self, bytes: &[u8], is_all: bool, lines: &mut Vec<u8>) -> usize {
        let mut taken = 0;
        while taken < bytes.len() {
            let rest = &bytes[taken..];
            if self.wrapping == Wrapping::Array
                && let Some((end, start)) = record(rest)
            {
                let breaks = |text: &[u8]| memchr::memchr_iter(b'\n', text).count();
                let before = std::mem::replace(&mut self.owed_breaks, breaks(&rest[start..end]));
                let is_first = self.source.offset() == 0 && taken == 0;
                lines.extend(std::iter::repeat_n(
                    b'\n',
                    (before + breaks(&rest[..start])).max(usize::from(!is_first)),
                ));
                lines.extend(
                    rest[start..end]
                        .iter()
                        .map(|&it| if it == b'\n' || it == b'\r' { b' ' } else { it }),
                );
                taken += end;
                continue;
            }
            let end = memchr::memchr(b'\n', rest)
                .map(|at| at + 1)
                .filter(|_| self.wrapping != Wrapping::Array);
            let Some(end) = end.or(is_all.then_some(rest.len())) else { break };
            let line = rest[..end].trim_ascii();
            let is_record =
                line.starts_with(b"{") && record(line).is_some_and(|it| it.0 == line.len());
            match self.wrapping {
                Wrapping::Docker if is_record => self.docker(line, lines),
                Wrapping::Journal if is_record => Self::journal(line, lines),
                // The reader of lines reports what is damaged or cut off.
                Wrapping::Array => {
                    let start = rest.iter().position(|byte| !b"[], \t\r\n".contains(byte));
                    lines.push(b'\n');
                    lines.extend(&rest[start.unwrap_or(rest.len())..]);
                }
                _ => lines.extend(
                    DAMAGED
                        .iter()
                        .filter(|_| !line.is_empty())
                        .chain(rest[..end].last().filter(|it| **it == b'\n')),
                ),
            }
            taken += end;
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
