//! What one line of text, and one mark, says.

use memchr::memmem;

use crate::traces::kernel_text::{EventLine, lost_events};
use selftime_core::base::time::{self, SECONDS};

/// What the kernel calls the event of a mark.
pub(super) const EVENT: &str = "tracing_mark_write";

/// What old kernels and `trace-cmd report` call it.
pub(super) const OTHER_EVENTS: [&str; 3] = ["0", "print", "bprint"];

pub(super) enum Content<'a> {
    Mark { line: EventLine<'a>, time: i64, mark: &'a [u8] },
    Lost(u64),
    OtherEvent(EventLine<'a>),
    Invalid,
    Nothing,
}

fn is_mark(event: &[u8]) -> bool {
    event == EVENT.as_bytes() || OTHER_EVENTS.iter().any(|other| event == other.as_bytes())
}

impl<'a> Content<'a> {
    pub fn of(text: &'a [u8]) -> Self {
        if let Some(count) = lost_events(text) {
            return Self::Lost(count);
        }
        if text.starts_with(b"#") {
            return Self::Nothing;
        }
        match EventLine::parse(text).and_then(|it| Some((time::decimal(it.time, SECONDS)?, it))) {
            Some((time, line)) if line.event.ends_with(b"print") && is_mark(line.event) => {
                Self::Mark { mark: without_caller(line.payload), line, time }
            }
            Some((time, line)) if is_mark(line.event) => {
                Self::Mark { mark: line.payload, line, time }
            }
            Some((_, line)) => Self::OtherEvent(line),
            // Other events may span lines, so only what was meant to be a mark is invalid.
            None if memmem::find(text, EVENT.as_bytes()).is_some() => Self::Invalid,
            None => Self::Nothing,
        }
    }
}

/// A `print` event may name the function that printed: `tracing_mark_write: B|1|draw`.
fn without_caller(payload: &[u8]) -> &[u8] {
    match payload.iter().position(|byte| matches!(byte, b':' | b'|' | b' ')) {
        Some(at) if payload[at] == b':' => payload[at + 1..].trim_ascii_start(),
        _ => payload,
    }
}

/// A cut may have shortened the name of a call, but an end is an end.
pub(super) fn survives_cut(text: &[u8]) -> bool {
    let begins_no_call = |line: EventLine<'_>| {
        let mut events = OTHER_EVENTS.iter().chain([&EVENT]);
        without_caller(line.payload).starts_with(b"E")
            || !events.any(|event| event.as_bytes().starts_with(line.event))
    };
    EventLine::parse(text).is_some_and(begins_no_call) || text.trim_ascii().is_empty()
}

pub(crate) enum Mark<'a> {
    Begin {
        pid: &'a [u8],
        name: &'a [u8],
    },
    /// `pid` may be empty.
    End {
        pid: &'a [u8],
    },
    Async(AsyncMark<'a>),
    Invalid,
    /// A counter, an instant or free text.
    Other,
}

pub(crate) struct AsyncMark<'a> {
    pub is_begin: bool,
    pub pid: &'a [u8],
    /// With the cookie, it tells one operation from another.
    pub group: &'a [u8],
    pub cookie: &'a [u8],
    pub name: &'a [u8],
}

impl<'a> Mark<'a> {
    pub fn parse(mark: &'a [u8]) -> Self {
        let length = mark.iter().rposition(|&byte| byte > b' ').map_or(0, |last| last + 1);
        let mut parts = mark[..length].splitn(3, |&byte| byte == b'|');
        match (parts.next().unwrap_or_default(), parts.next(), parts.next()) {
            (b"B", Some(pid), Some(name)) => Self::Begin { pid, name },
            (b"B", Some(_), None) => Self::Invalid,
            (b"E", pid, _) => Self::End { pid: pid.unwrap_or_default() },
            (&[letter @ (b'S' | b'F' | b'G' | b'H')], Some(pid), Some(rest)) => {
                let around = |text: &'a [u8], at: usize| (&text[..at], &text[at + 1..]);
                let (rest, cookie) =
                    memchr::memrchr(b'|', rest).map_or((rest, &[][..]), |at| around(rest, at));
                // `G` and `H` put the name of a track before that of the slice.
                let track_end = memchr::memchr(b'|', rest).filter(|_| b"GH".contains(&letter));
                let (group, name) = track_end.map_or((rest, rest), |at| around(rest, at));
                Self::Async(AsyncMark {
                    is_begin: b"SG".contains(&letter),
                    pid,
                    group,
                    cookie,
                    name,
                })
            }
            _ => Self::Other,
        }
    }
}
