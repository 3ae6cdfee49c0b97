//! What the console exporters of OpenTelemetry's SDKs for Python and Go print: an object for each
//! span, among whatever else the program prints.

use super::documents;
use super::values;
use super::{Builder, Draft, Resource};
use crate::scan::json::{self, Stop, items, members, next_byte, pick, text, with_token};
use crate::{Context, Head, Likeness};
use selftime_core::base::error::Result;
use selftime_core::base::note::NoteKind;
use selftime_core::collect::Collector;
use selftime_core::input::Source;

const OTHER_OUTPUT: NoteKind = NoteKind {
    name: "other-output",
    words: |note| format!("skipped {} line(s) or object(s) between the spans", note.count).into(),
};

/// So much of an object is enough to tell that it is a span, even with its attributes first.
const SPAN_HEAD: usize = 16 << 10;

/// Whether a span begins here, whole or not.
fn starts_span(bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(SPAN_HEAD)];
    let contains = |text: &str| memchr::memmem::find(head, text.as_bytes()).is_some();
    head.starts_with(b"{") && {
        let keys = json::leading_keys(head);
        let has = |wanted: [&str; 2]| wanted.iter().all(|key| keys.iter().any(|it| it == key));
        let is_python = keys.starts_with(&["name".to_owned(), "context".to_owned()])
            || has(["context", "start_time"]);
        (is_python && contains("\"trace_id\"")) || has(["SpanContext", "Name"])
    }
}

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    let text = head.bytes.trim_ascii_start();
    let line_starts = memchr::memchr2_iter(b'\n', b'\r', text).map(|at| at + 1).chain([0]);
    let keys = [["\"span_id\"", "\"start_time\""], ["\"SpanID\"", "\"StartTime\""]];
    let is_console = keys.iter().any(|keys| keys.iter().all(|key| head.contains(key)))
        && !["traceEvents", "ph"].iter().any(|key| head.has_key(key))
        && line_starts.into_iter().any(|at| starts_span(&text[at..]));
    Likeness::of(is_console, false)
}

pub(crate) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let mut builder = Builder::new(context);
    read_among_other_output(source, &mut builder, &starts_span, &mut add_span)?;
    Ok(builder.finish())
}

/// Takes an object and its offset, and says whether it is a span.
type AddSpan<'a> = dyn FnMut(&[u8], u64, &mut Builder<'_>) -> Result<bool> + 'a;

/// `starts_span` tells a damaged span from other output that merely starts with a brace.
pub(super) fn read_among_other_output(
    source: &mut Source<'_>,
    builder: &mut Builder<'_>,
    starts_span: &dyn Fn(&[u8]) -> bool,
    add_span: &mut AddSpan<'_>,
) -> Result<()> {
    let mut others = 0;
    documents::read_all(source, builder, |source, builder| {
        let is_object = next_byte(source)? == b'{';
        let read =
            is_object.then(|| with_token(source, |token, offset| add_span(token, offset, builder)));
        match read {
            Some(Ok(is_span)) => others += u64::from(!is_span),
            Some(Err(Stop::Invalid(error))) if starts_span(source.peek(SPAN_HEAD)?) => {
                return Err(Stop::Invalid(error));
            }
            Some(Err(Stop::Invalid(_))) | None => {
                others += u64::from(skip_other_text(source, starts_span)?)
            }
            Some(Err(stop)) => return Err(stop),
        }
        Ok(())
    })?;
    builder.file.notes.add(OTHER_OUTPUT, others);
    Ok(())
}

/// Up to the end of the line, or to a span that follows a prompt or a progress bar on it. Says
/// whether that was more than the brackets and commas of an array.
fn skip_other_text(source: &mut Source<'_>, starts_span: &dyn Fn(&[u8]) -> bool) -> Result<bool> {
    if matches!(source.skip_while(|byte| b"[], \t".contains(&byte))?, None | Some(b'\n' | b'\r')) {
        return Ok(false);
    }
    let mut has_text = false;
    while !starts_span(source.peek(SPAN_HEAD)?) {
        has_text = true;
        source.consume(1);
        if source.skip_while(|byte| !matches!(byte, b'\n' | b'\r' | b'{'))? != Some(b'{') {
            break;
        }
    }
    Ok(has_text)
}

/// Says whether the object is a span. The exporters of logs and metrics print objects too. Go's keys
/// are those with capitals.
fn add_span(token: &[u8], offset: u64, builder: &mut Builder<'_>) -> Result<bool> {
    let (mut draft, mut resource) = (Draft::new(builder.wanted), Resource::new(builder.wanted));
    let (mut has_context, mut has_start) = (false, false);
    members(token, |key, value| match key {
        b"context" | b"SpanContext" => {
            let keys =
                if key == b"context" { ["trace_id", "span_id"] } else { ["TraceID", "SpanID"] };
            let [trace, id] = pick(value, keys);
            (draft.trace, draft.id) = (values::id(trace).unwrap_or(0), values::id(id).unwrap_or(0));
            has_context = true;
        }
        b"parent_id" => draft.set_parent(values::id(value)),
        b"Parent" => draft.set_parent(values::id(pick(value, ["SpanID"])[0])),
        b"name" | b"Name" => draft.name = text(value),
        b"kind" | b"SpanKind" => draft.kind = values::kind(value),
        b"start_time" | b"StartTime" => (draft.start, has_start) = (instant(value), true),
        b"end_time" | b"EndTime" => draft.end = instant(value),
        b"attributes" if draft.values.are_wanted() => {
            values::attributes(value, |key, value| draft.values.offer(key, value));
        }
        b"Attributes" if draft.values.are_wanted() => {
            go_attributes(value, |key, value| draft.values.offer(key, value));
        }
        b"Resource" => go_attributes(value, |key, value| resource.offer(key, value)),
        b"resource" => {
            // Older releases put the attributes directly in it.
            let [inner] = pick(value, ["attributes"]);
            let attributes = if inner.starts_with(b"{") { inner } else { value };
            values::attributes(attributes, |key, value| resource.offer(key, value));
        }
        _ => {}
    });
    let is_span = has_context && (has_start || draft.id != 0);
    if is_span {
        builder.add(&draft, &resource, offset)?;
    }
    Ok(is_span)
}

/// Each is like `{"Key": "port", "Value": {"Type": "INT64", "Value": 80}}`.
fn go_attributes(list: &[u8], mut offer: impl FnMut(&str, &dyn Fn() -> String)) {
    for [key, value] in items(list).map(|item| pick(item, ["Key", "Value"])) {
        offer(&text(key), &|| text(pick(value, ["Value"])[0]).into_owned());
    }
}

/// In nanoseconds; 0 where there is none.
fn instant(token: &[u8]) -> u64 {
    values::date(&text(token)).unwrap_or(0)
}
