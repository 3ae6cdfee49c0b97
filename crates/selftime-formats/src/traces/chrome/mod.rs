//! Chrome trace JSON: a bare array of events, or an object that holds one under `traceEvents`.

mod array;
mod builder;
mod device;
mod fields;
mod ids;
mod layout;
mod oddities;
mod parser;
mod pattern;
mod places;
mod resync;
mod values;

use self::array::Events;
use crate::scan::json::{self, Step, Stop};
use crate::traces::atrace::Atrace;
use crate::writers::WRITER_HINT;
use crate::{Context, Head, Likeness, REST_UNREAD};
use selftime_core::base::error::{Error, ErrorKind, Position, Result};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::options::Options;
use selftime_core::base::problem::ProblemKind;
use selftime_core::base::time::Unit;
use selftime_core::collect::{Collector, Trace};
use selftime_core::input::Source;

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    let text = head.bytes.trim_ascii_start();
    let is_unfinished = |value| json::value_length(value) == Err(json::Flaw::Incomplete);
    match text {
        [b'{', ..] => {
            let is_known =
                ["traceEvents", "systemTraceEvents", "ph"].iter().any(|key| head.has_key(key));
            // The events may follow a long run of other keys.
            Likeness::of(
                is_known || is_unfinished(text),
                !head.is_all || head.contains("\"traceEvents\""),
            )
        }
        [b'[', rest @ ..] => match rest.trim_ascii_start() {
            [] => Likeness::Clear,
            first @ [b'{', ..] => Likeness::of(
                head.contains("\"ph\"") || is_unfinished(first),
                head.contains("\"ts\""),
            ),
            [b']', ..] => Likeness::Faint,
            _ => Likeness::of(false, head.contains("\"ph\"")),
        },
        _ => Likeness::None,
    }
}

pub(crate) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let options = context.options;
    if options.samples {
        return crate::samples::v8::trace::read(source, context);
    }
    let mut trace = Trace::new(Unit::Nanoseconds, Position::Byte, options);
    let head = Head::of(source, options)?;
    let is_one_event_a_line = head.has_key("ph");
    let mut events = Events::default();
    events.frames = oddities::frame_events(&head);
    match read_document(source, &mut trace, &mut events, options, is_one_event_a_line) {
        Ok(()) => {}
        Err(Stop::Cut) => trace.problems.report_truncation(source.position()),
        Err(Stop::Invalid(error)) if events.were_found => {
            trace
                .problems
                .report(ProblemKind::InvalidEvent, error.position().unwrap_or(source.position()));
            trace.notes.add_about(REST_UNREAD, error.headline(), 1);
            trace.is_partly_read = true;
        }
        Err(Stop::Invalid(error) | Stop::Failed(error)) => return Err(error),
    }
    if !events.were_found && !trace.problems.has(ProblemKind::Truncated) {
        return Err(Error::new(
            ErrorKind::NotATrace,
            "not a trace: this JSON object has no `traceEvents`",
        )
        .with_fix(message!["give a Chrome trace, or name another format with ", Setting::Format]));
    }
    events.finish(&mut trace)?;
    Ok(trace.into())
}

fn read_document(
    source: &mut Source<'_>,
    trace: &mut Trace,
    events: &mut Events,
    options: &Options,
    is_one_event_a_line: bool,
) -> Step<()> {
    if is_one_event_a_line || json::next_byte(source)? != b'{' {
        if !is_one_event_a_line {
            json::expect(source, b'[')?;
        }
        trace.is_open_ended = !events.read(source, trace, options, false)?;
    } else {
        json::object(source, |source, key| read_member(source, key, trace, events, options))?;
    }
    json::end(source)
}

fn read_member(
    source: &mut Source<'_>,
    key: &str,
    trace: &mut Trace,
    events: &mut Events,
    options: &Options,
) -> Step<()> {
    trace.intake.may_walk &= !oddities::tells_of_passes(key);
    match (key, json::next_byte(source)?) {
        ("traceEvents", _) => {
            json::expect(source, b'[')?;
            if events.read(source, trace, options, true)? { Ok(()) } else { Err(Stop::Cut) }
        }
        ("systemTraceEvents", b'"') => {
            events.were_found = true;
            let mut atrace = Atrace::new(options);
            let read = json::string_lines(source, |line, offset| {
                atrace.take_line(trace, line.as_bytes(), offset)
            });
            atrace.finish(trace)?;
            read
        }
        ("samples", b'[') => json::array(source, |source| {
            events.has_samples = true;
            json::skip(source)
        }),
        (_, b'{') => read_overflow_flag(source, key, trace),
        _ => json::skip(source),
    }
}

/// Steps over an object beside the events, in which a tracer may say that it has lost some.
fn read_overflow_flag(source: &mut Source<'_>, name: &str, trace: &mut Trace) -> Step<()> {
    let Some((flag, hint)) = oddities::overflow_flag(name) else { return json::skip(source) };
    let position = source.position();
    json::object(source, |source, key| {
        if key == flag && json::next_byte(source)? == b't' {
            trace.problems.report(ProblemKind::LostEvents, position);
            trace.notes.add_about(WRITER_HINT, hint, 1);
        }
        json::skip(source)
    })
}
