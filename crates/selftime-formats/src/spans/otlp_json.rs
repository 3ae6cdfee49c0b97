//! OTLP's JSON, as one document or one a line, and as Tempo and Jaeger wrap it.

use super::documents::{self, object};
use super::values;
use super::{Builder, Draft, Resource, otlp_blocks};
use crate::scan::json::{Step, array, items, members, pick, text, with_token};
use crate::{Context, Head, Likeness};
use selftime_core::base::error::Result;
use selftime_core::base::options::Resources;
use selftime_core::collect::{Collector, SymbolTable};
use selftime_core::input::Source;

/// The keys of a document. The first three hold resources, and the others wrap those.
const DOCUMENT: [&str; 5] = ["resourceSpans", "resource_spans", "batches", "trace", "result"];
const RESOURCE_SPANS: [&str; 5] = [
    "resource",
    "scopeSpans",
    "scope_spans",
    "instrumentationLibrarySpans",
    "instrumentation_library_spans",
];
/// One file may get these too, and start with them.
pub(super) const OTHER_SIGNALS: [&str; 4] =
    ["resourceLogs", "resourceMetrics", "resource_logs", "resource_metrics"];

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    let has_key = |keys: &[&str]| keys.iter().any(|key| head.has_key(key));
    let is_wrapped = has_key(&DOCUMENT[2..])
        && RESOURCE_SPANS[1..].iter().any(|key| head.contains(&format!("\"{key}\"")));
    let is_otlp = has_key(&DOCUMENT[..2]) || is_wrapped || has_key(&OTHER_SIGNALS);
    Likeness::of(is_otlp && !has_key(&["traceEvents", "ph"]), false)
}

pub(crate) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let mut builder = Builder::new(context);
    let resources = &context.options.resources;
    read_documents(source, &mut builder, resources.fast_paths.then_some(resources))?;
    Ok(builder.finish())
}

/// With `resources`, it parses blocks on all cores where it can.
pub(super) fn read_documents(
    source: &mut Source<'_>,
    builder: &mut Builder<'_>,
    resources: Option<&Resources>,
) -> Result<()> {
    let mut next_attempt = 0;
    documents::read_all(source, builder, |source, builder| {
        object(source, &DOCUMENT, |source, key| {
            // In a wrapper, spans lie deeper than the fast path assumes.
            let is_wrapper = DOCUMENT[3..].contains(&key);
            let resources = resources.filter(|_| !is_wrapper);
            let mut reader = Reader { builder, resources, next_attempt: &mut next_attempt };
            let mut list = |source: &mut Source<'_>| array(source, |it| reader.read_resource(it));
            match is_wrapper {
                true => object(source, &DOCUMENT[..3], |source, _| list(source)),
                false => list(source),
            }
        })
    })
}

struct Reader<'r, 'a> {
    builder: &'r mut Builder<'a>,
    resources: Option<&'r Resources>,
    /// The offset before which the fast path is not tried again, as each start costs a few blocks.
    next_attempt: &'r mut u64,
}

impl<'a> Reader<'_, 'a> {
    fn read_resource(&mut self, source: &mut Source<'_>) -> Step {
        let (mut resource, wanted) = (None, self.builder.wanted);
        object(source, &RESOURCE_SPANS, |source, key| {
            if key == "resource" {
                resource = Some(with_token(source, |token, _| Ok(resource_of(token, wanted)))?);
                return Ok(());
            }
            array(source, |source| {
                object(source, &["spans"], |source, _| {
                    array(source, |source| self.read_spans(source, resource.as_mut()))
                })
            })
        })?;
        Ok(self.builder.settle(|_| resource.as_ref())?)
    }

    /// One span, and as many more as the fast path takes.
    fn read_spans(&mut self, source: &mut Source<'_>, resource: Option<&mut Resource<'a>>) -> Step {
        let builder = &mut *self.builder;
        with_token(source, |token, offset| {
            let mut draft = Draft::new(builder.wanted);
            members(token, |key, value| take_member(&mut draft, key, value));
            builder.add_or_postpone(&draft, resource.as_deref(), offset)
        })?;
        if let Some((resource, resources)) = resource.zip(self.resources)
            && source.offset() >= *self.next_attempt
            && !builder.has_waiting()
        {
            otlp_blocks::read(source, builder, resource, resources)?;
            *self.next_attempt =
                source.offset() + (2 * resources.jobs() * resources.block_size) as u64;
        }
        Ok(())
    }
}

pub(super) fn resource_of<'a>(token: &[u8], wanted: &'a SymbolTable) -> Resource<'a> {
    let (mut resource, [list]) = (Resource::new(wanted), pick(token, ["attributes"]));
    attributes(list, |key, value| resource.offer(key, value));
    resource
}

pub(super) fn take_member<'a>(draft: &mut Draft<'a>, key: &[u8], value: &'a [u8]) {
    match key {
        b"traceId" | b"trace_id" => draft.trace = values::id(value).unwrap_or(0),
        b"spanId" | b"span_id" => draft.id = values::id(value).unwrap_or(0),
        b"parentSpanId" | b"parent_span_id" => draft.set_parent(values::id(value)),
        b"name" => draft.name = text(value),
        b"kind" => draft.kind = values::kind(value),
        b"startTimeUnixNano" | b"start_time_unix_nano" => draft.start = values::instant(value, 0),
        b"endTimeUnixNano" | b"end_time_unix_nano" => draft.end = values::instant(value, 0),
        b"attributes" if draft.values.are_wanted() => {
            attributes(value, |key, value| draft.values.offer(key, value));
        }
        _ => {}
    }
}

/// Each is like `{"key": "port", "value": {"intValue": "80"}}`.
fn attributes(list: &[u8], mut offer: impl FnMut(&str, &dyn Fn() -> String)) {
    for [key, value] in items(list).map(|item| pick(item, ["key", "value"])) {
        offer(&text(key), &|| any_value(value));
    }
}

/// Lists and maps have no text.
fn any_value(token: &[u8]) -> String {
    let mut found = String::new();
    members(token, |_, value| {
        if !value.starts_with(b"{") {
            found = text(value).into_owned();
        }
    });
    found
}
