//! atrace and systrace text: the `tracing_mark_write` lines of the kernel's trace.
//!
//! ```text
//! surfaceflinger-598 (598) [004] .... 10852.771242: tracing_mark_write: B|598|composite
//! ```

use memchr::memmem;

use super::ftrace::lost_events;
use super::{Context, Head, Likeness};
use crate::base::error::{Error, ErrorKind, Position, Result};
use crate::base::ids::TrackId;
use crate::base::names::Names;
use crate::base::note::NoteKind;
use crate::base::options::Options;
use crate::base::problem::ProblemKind;
use crate::base::time::{self, SECONDS, Unit};
use crate::collect::{Collector, Trace};
use crate::input::{self, Source};
use crate::order::{ANY_NAME, Event, Kind};

const JSON_IN_PAGE: NoteKind = NoteKind {
    name: "json-in-page",
    words: |_| {
        "the page holds Chrome JSON too, which is not read; save that as a file of its own".into()
    },
};

const DATA_TAG: &[u8] = b"class=\"trace-data\"";

fn is_page(head: &[u8]) -> bool {
    let start = head.trim_ascii_start();
    [&b"<!doctype html"[..], b"<html"]
        .iter()
        .any(|tag| start.get(..tag.len()).is_some_and(|it| it.eq_ignore_ascii_case(tag)))
}

/// Where zlib data begins, in the output of `atrace -z`.
fn compressed_start(head: &[u8]) -> Option<usize> {
    let start = memmem::find(&head[..head.len().min(256)], b"TRACE:\n")? + b"TRACE:\n".len();
    matches!(head[start..], [0x78, 0x01 | 0x5E | 0x9C | 0xDA, ..]).then_some(start)
}

pub(super) fn resembles(head: &Head<'_>) -> Likeness {
    let is_text = head.bytes.trim_ascii_start().starts_with(b"# tracer:")
        || head.mostly(|line| Line::parse(line).is_some());
    let is_systrace =
        is_page(head.bytes) && (!head.is_all || memmem::find(head.bytes, DATA_TAG).is_some());
    Likeness::of(
        is_text || is_systrace || compressed_start(head.bytes).is_some(),
        head.contains("tracing_mark_write"),
    )
}

/// A cut may have shortened the name of a call, but an end is an end.
fn survives_cut(line: &[u8]) -> bool {
    let begins_no_call = |line: Line<'_>| {
        line.payload.starts_with(b"E") || !b"tracing_mark_write".starts_with(line.event)
    };
    Line::parse(line).is_some_and(begins_no_call)
        || line.trim_ascii().is_empty()
        || memmem::find(line, b"</script>").is_some()
}

pub(super) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    if let Some(start) = compressed_start(source.buffered()) {
        source.consume(start);
        return read_text(&mut input::inflate(source), context);
    }
    read_text(source, context)
}

fn read_text<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let mut trace = Trace::new(Unit::Nanoseconds, Position::Line, context.options);
    let mut atrace = Atrace::new(context.options);
    let is_page = is_page(source.peek(Head::SIZE)?);
    let (mut is_in_data, mut has_data) = (!is_page, !is_page);
    source.for_each_line(|mut line, number, is_whole| {
        if is_page && let Some(tag) = memmem::find(line, DATA_TAG) {
            (is_in_data, has_data) = (true, true);
            line = line[tag..].splitn(2, |&byte| byte == b'>').nth(1).unwrap_or_default();
        }
        if !is_whole && is_in_data && !survives_cut(line) {
            trace.problems.report_truncation(Position::Line(number));
        } else if is_in_data {
            let end = memmem::find(line, b"</script>").filter(|_| is_page);
            is_in_data = end.is_none();
            atrace.take_line(&mut trace, &line[..end.unwrap_or(line.len())], number)?;
            if is_page && memmem::find(line, b"\"dur\"").is_some() {
                trace.notes.add(JSON_IN_PAGE, 1);
            }
        }
        Ok(())
    })?;
    if !has_data {
        return Err(Error::new(
            ErrorKind::NotATrace,
            "not a trace: this page holds no systrace data",
        )
        .with_fix("give the trace itself"));
    }
    if is_page && is_in_data {
        trace.problems.report_truncation(source.position());
    }
    atrace.finish(&mut trace);
    if source.was_cut() {
        trace.problems.report_truncation(source.position());
    }
    Ok(trace.into())
}

struct Line<'a> {
    command: &'a [u8],
    tid: &'a [u8],
    time: &'a [u8],
    event: &'a [u8],
    payload: &'a [u8],
}

impl<'a> Line<'a> {
    /// A command may hold anything, so the line is read outwards from the `[cpu]` column.
    fn parse(line: &'a [u8]) -> Option<Self> {
        memchr::memchr_iter(b'[', line).take(16).find_map(|open| {
            let digits = line[open + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            let after = line[open + 1 + digits..].strip_prefix(b"] ").filter(|_| digits > 0)?;
            let mut task = line[..open].trim_ascii();
            if task.ends_with(b")") {
                task = task[..memchr::memrchr(b'(', task)?].trim_ascii_end();
            }
            let (command, tid) = task.split_at(memchr::memrchr(b'-', task)?);
            let mut parts = after.splitn(3, |&byte| byte == b':');
            let time = parts.next()?.rsplit(|&byte| byte == b' ').next()?;
            let (event, payload) = (parts.next()?.trim_ascii(), parts.next().unwrap_or_default());
            let is_number = |text: &[u8]| {
                !text.is_empty() && text.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.')
            };
            (is_number(&tid[1..]) && is_number(time)).then(|| Self {
                command,
                tid: &tid[1..],
                time,
                event,
                payload: payload.trim_ascii_start(),
            })
        })
    }
}

/// Turns marks into events, for every format that carries them.
pub(super) struct Atrace {
    counts_async: bool,
    /// The tids seen, and by their index the tracks. An end need not say its process.
    tids: Names<usize>,
    tracks: Vec<TrackId>,
    async_slices: u64,
    other_events: u64,
}

impl Atrace {
    pub fn new(options: &Options) -> Self {
        Self {
            counts_async: options.count_async,
            tids: Names::default(),
            tracks: Vec::new(),
            async_slices: 0,
            other_events: 0,
        }
    }

    pub fn take_line(&mut self, trace: &mut Trace, text: &[u8], position: u64) -> Result<()> {
        let place = (trace.place)(position);
        if let Some(count) = lost_events(text) {
            trace.problems.report_many(ProblemKind::LostEvents, place, count);
            return Ok(());
        }
        let is_comment = text.starts_with(b"#");
        match Line::parse(text)
            .filter(|_| !is_comment)
            .map(|line| (time::decimal(line.time, SECONDS), line))
        {
            Some((Some(time), line)) if matches!(line.event, b"tracing_mark_write" | b"0") => {
                self.take_mark(trace, [line.tid, line.command], time, line.payload, position)?;
            }
            Some((Some(_), _)) => self.other_events += 1,
            // Other events may span lines, so only what was meant to be a mark is invalid.
            _ if !is_comment && memmem::find(text, b"tracing_mark_write").is_some() => {
                trace.problems.report(ProblemKind::InvalidEvent, place);
            }
            _ => {}
        }
        Ok(())
    }

    pub fn take_mark(
        &mut self,
        trace: &mut Trace,
        [tid, command]: [&[u8]; 2],
        time: i64,
        mark: &[u8],
        position: u64,
    ) -> Result<()> {
        let length = mark.iter().rposition(|&byte| byte > b' ').map_or(0, |last| last + 1);
        let mut parts = mark[..length].splitn(3, |&byte| byte == b'|');
        let (letter, pid, name) = (parts.next().unwrap_or_default(), parts.next(), parts.next());
        let (kind, track, symbol) = match (letter, pid, name) {
            (b"B", Some(pid), Some(name)) => {
                (Kind::Begin, self.thread(trace, pid, tid, command)?, trace.symbols.named(name)?)
            }
            (b"E", ..) => {
                (Kind::End, self.thread(trace, pid.unwrap_or_default(), tid, command)?, ANY_NAME)
            }
            (b"B", Some(_), None) => {
                trace.problems.report(ProblemKind::InvalidEvent, (trace.place)(position));
                return Ok(());
            }
            (b"S" | b"F" | b"G" | b"H", Some(pid), Some(rest)) if self.counts_async => {
                let (pid, rest) = (String::from_utf8_lossy(pid), String::from_utf8_lossy(rest));
                let (rest, cookie) = rest.rsplit_once('|').unwrap_or((&rest, ""));
                // `G` and `H` put the name of a track before that of the slice.
                let (group, name) = rest
                    .split_once('|')
                    .filter(|_| matches!(letter, b"G" | b"H"))
                    .unwrap_or((rest, rest));
                let track = trace.tracks.lock().operation(group, cookie, &pid)?;
                trace.tracks.lock().set_owner(track, &pid);
                match letter {
                    b"S" | b"G" => (Kind::Begin, track, trace.symbols.named(name.as_bytes())?),
                    _ => (Kind::End, track, ANY_NAME),
                }
            }
            _ => {
                self.async_slices += u64::from(matches!(letter, b"S" | b"G") && name.is_some());
                self.other_events += 1;
                return Ok(());
            }
        };
        trace.push(Event::edge(kind, track, symbol, time, position))
    }

    fn thread(&mut self, trace: &Trace, pid: &[u8], tid: &[u8], command: &[u8]) -> Result<TrackId> {
        let mut tracks = trace.tracks.lock();
        let index = self.tids.intern(tid)?;
        if index == self.tracks.len() {
            self.tracks.push(tracks.task(&String::from_utf8_lossy(tid))?);
        }
        let track = tracks.get_mut(self.tracks[index]);
        if track.pid.is_empty() {
            track.pid = String::from_utf8_lossy(pid).into();
        }
        if track.name.is_empty() && command != b"<...>" {
            track.name = String::from_utf8_lossy(command).into();
        }
        Ok(self.tracks[index])
    }

    pub fn has_marks(&self) -> bool {
        !self.tracks.is_empty()
    }

    pub fn finish(self, trace: &mut Trace) {
        trace.note_async(self.async_slices);
        if self.other_events > 0 {
            trace.other_content.push(format!(
                "{} kernel event(s) that are no `B|` or `E` mark",
                self.other_events
            ));
        }
    }
}
