//! Zipkin's JSON of version 2: an array of spans, or an array of such arrays.

use super::documents;
use super::values;
use super::{Builder, Draft, Resource};
use crate::scan::json::{array, members, next_byte, pick, text, with_token};
use crate::{Context, Head, Likeness};
use selftime_core::base::error::Result;
use selftime_core::base::time::MICROSECONDS;
use selftime_core::collect::Collector;
use selftime_core::input::Source;
use selftime_core::order::{SpanFlags, SpanKind};

/// Chrome's events have ids too, but also a phase.
pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    let keys = documents::keys_of_first_item(head.bytes);
    let has_key = |key: &str| keys.iter().any(|it| it == key);
    Likeness::of(has_key("traceId") && has_key("id") && !has_key("ph"), false)
}

pub(crate) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let mut builder = Builder::new(context);
    documents::read_all(source, &mut builder, |source, builder| {
        let mut span = |source: &mut Source<'_>| {
            with_token(source, |token, offset| add_span(token, offset, builder))
        };
        let mut span_or_trace = |source: &mut Source<'_>| match next_byte(source)? {
            b'[' => array(source, &mut span),
            _ => span(source),
        };
        match next_byte(source)? {
            b'{' => span_or_trace(source),
            _ => array(source, span_or_trace),
        }
    })?;
    Ok(builder.finish())
}

fn add_span(token: &[u8], offset: u64, builder: &mut Builder<'_>) -> Result<()> {
    let (mut draft, mut resource) = (Draft::new(builder.wanted), Resource::new(builder.wanted));
    let (mut duration, mut is_shared) = (None, false);
    members(token, |key, value| match key {
        b"traceId" => draft.trace = values::id(value).unwrap_or(0),
        b"id" => draft.id = values::id(value).unwrap_or(0),
        b"parentId" => draft.set_parent(values::id(value)),
        b"name" => draft.name = text(value),
        b"kind" => draft.kind = values::kind(value),
        b"shared" => is_shared = value == b"true",
        b"timestamp" => draft.start = values::instant(value, MICROSECONDS),
        b"duration" => duration = values::number(value, MICROSECONDS),
        b"localEndpoint" => {
            let [service] = pick(value, ["serviceName"]);
            resource.offer(Resource::SERVICE_NAME, || text(service).into_owned());
        }
        b"tags" if draft.values.are_wanted() => {
            values::attributes(value, |key, value| draft.values.offer(key, value));
        }
        _ => {}
    });
    draft.set_duration(duration);
    draft.flags = SpanFlags::ZIPKIN;
    if is_shared {
        draft.flags.add(SpanFlags::SHARED);
    }
    if is_shared && draft.kind == SpanKind::NONE {
        draft.kind = SpanKind::SERVER;
    }
    builder.file.has_pieces |=
        draft.start == 0 || draft.end == 0 || draft.name.is_empty() || !resource.has_service();
    builder.add(&draft, &resource, offset)
}
