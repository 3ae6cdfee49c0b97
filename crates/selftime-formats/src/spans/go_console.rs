//! What the `stdouttrace` exporter of OpenTelemetry's Go SDK prints.

use super::{Builder, Draft, Resource, values};
use crate::scan::json::{items, members, pick, text};
use selftime_core::base::error::Result;

pub(super) fn has_its_keys(keys: &[String]) -> bool {
    ["SpanContext", "Name"].iter().all(|key| keys.iter().any(|it| it == key))
}

/// Says whether the object is a span.
pub(super) fn add_span(token: &[u8], offset: u64, builder: &mut Builder<'_>) -> Result<bool> {
    let (mut draft, mut resource) = (Draft::new(builder.wanted), Resource::new(builder.wanted));
    let mut is_span = false;
    members(token, |key, value| match key {
        b"SpanContext" => {
            let [trace, id] = pick(value, ["TraceID", "SpanID"]);
            (draft.trace, draft.id) = (values::id(trace).unwrap_or(0), values::id(id).unwrap_or(0));
            is_span = true;
        }
        b"Parent" => draft.set_parent(values::id(pick(value, ["SpanID"])[0])),
        b"Name" => draft.name = text(value),
        b"SpanKind" => draft.kind = values::kind(value),
        b"StartTime" => draft.start = values::date(&text(value)).unwrap_or(0),
        b"EndTime" => draft.end = values::date(&text(value)).unwrap_or(0),
        b"Attributes" if draft.values.are_wanted() => {
            attributes(value, |key, value| draft.values.offer(key, value));
        }
        b"Resource" => attributes(value, |key, value| resource.offer(key, value)),
        _ => {}
    });
    if is_span {
        builder.add(&draft, &resource, offset)?;
    }
    Ok(is_span)
}

/// Each is like `{"Key": "port", "Value": {"Type": "INT64", "Value": 80}}`.
fn attributes(list: &[u8], mut offer: impl FnMut(&str, &dyn Fn() -> String)) {
    for [key, value] in items(list).map(|item| pick(item, ["Key", "Value"])) {
        offer(&text(key), &|| text(pick(value, ["Value"])[0]).into_owned());
    }
}
