//! OTLP's JSON, as one document or one a line, and as Tempo wraps it.

use super::documents::{self, Step, array, object, with_token};
use super::values::{self, items, members, pick, text};
use super::{Builder, Draft, Resource};
use crate::base::error::Result;
use crate::collect::{Collector, SymbolTable};
use crate::input::Source;
use crate::read::{Context, Head, Likeness};

/// The keys of a document. All but the last hold resources.
const DOCUMENT: [&str; 4] = ["resourceSpans", "resource_spans", "batches", "trace"];
const RESOURCE_SPANS: [&str; 5] = [
    "resource",
    "scopeSpans",
    "scope_spans",
    "instrumentationLibrarySpans",
    "instrumentation_library_spans",
];
/// One file may get these too, and start with them.
const OTHER_SIGNALS: [&str; 4] =
    ["resourceLogs", "resourceMetrics", "resource_logs", "resource_metrics"];

pub(in crate::read) fn resembles(head: &Head<'_>) -> Likeness {
    let has_key = |keys: &[&str]| keys.iter().any(|key| head.has_key(key));
    let is_tempo = has_key(&DOCUMENT[2..])
        && RESOURCE_SPANS[1..].iter().any(|key| head.contains(&format!("\"{key}\"")));
    let is_otlp = has_key(&DOCUMENT[..2]) || is_tempo || has_key(&OTHER_SIGNALS);
    Likeness::of(is_otlp && !has_key(&["traceEvents", "ph"]), false)
}

pub(in crate::read) fn read<'a>(
    source: &mut Source<'_>,
    context: Context<'a>,
) -> Result<Collector<'a>> {
    let mut builder = Builder::new(context);
    read_documents(source, &mut builder)?;
    Ok(builder.finish())
}

pub(super) fn read_documents(source: &mut Source<'_>, builder: &mut Builder<'_>) -> Result<()> {
    documents::read_all(source, builder, |source, builder| {
        let mut resources =
            |source: &mut Source<'_>| array(source, |it| read_resource(it, builder));
        object(source, &DOCUMENT, |source, key| match key {
            "trace" => object(source, &DOCUMENT[..3], |source, _| resources(source)),
            _ => resources(source),
        })
    })
}

fn read_resource(source: &mut Source<'_>, builder: &mut Builder<'_>) -> Step {
    let (mut resource, wanted) = (None, builder.wanted);
    object(source, &RESOURCE_SPANS, |source, key| {
        if key == "resource" {
            resource = Some(with_token(source, |token, _| Ok(resource_of(token, wanted)))?);
            return Ok(());
        }
        array(source, |source| {
            object(source, &["spans"], |source, _| read_spans(source, builder, resource.as_ref()))
        })
    })?;
    Ok(builder.settle(|_| resource.as_ref())?)
}

fn read_spans(
    source: &mut Source<'_>,
    builder: &mut Builder<'_>,
    resource: Option<&Resource<'_>>,
) -> Step {
    array(source, |source| {
        with_token(source, |token, offset| {
            builder.add_or_postpone(&draft_of(token, builder.wanted), resource, offset)
        })
    })
}

fn resource_of<'a>(token: &[u8], wanted: &'a SymbolTable) -> Resource<'a> {
    let (mut resource, [list]) = (Resource::new(wanted), pick(token, ["attributes"]));
    attributes(list, |key, value| resource.offer(key, value));
    resource
}

fn draft_of<'a>(token: &'a [u8], wanted: &'a SymbolTable) -> Draft<'a> {
    let mut draft = Draft::new(wanted);
    members(token, |key, value| match key {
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
    });
    draft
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
