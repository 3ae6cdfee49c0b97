//! Jaeger's JSON, as its API and its download button give it.

use std::collections::HashMap;

use super::documents::{self, object};
use super::values;
use super::{Builder, Draft, Resource};
use crate::scan::json::{Step, array, items, members, next_byte, pick, text, with_token};
use crate::{Context, Head, Likeness};
use selftime_core::base::error::Result;
use selftime_core::base::time::MICROSECONDS;
use selftime_core::collect::{Collector, SymbolTable};
use selftime_core::input::Source;

/// The keys of a trace, and then the one under which a document may hold traces.
const KEYS: [&str; 3] = ["spans", "processes", "data"];

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    let inner = documents::keys_of_first_item(head.bytes);
    let has_key = |key: &str| head.has_key(key) || inner.iter().any(|it| it == key);
    let is_jaeger = ["data", "spans"].into_iter().any(has_key)
        && head.contains("\"traceID\"")
        && ["\"spans\"", "\"processes\""].iter().any(|key| head.contains(key))
        && !["traceEvents", "ph"].into_iter().any(has_key);
    // What the API answers when it finds nothing.
    Likeness::of(is_jaeger, ["data", "total", "errors"].into_iter().all(has_key))
}

pub(crate) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let mut builder = Builder::new(context);
    documents::read_all(source, &mut builder, |source, builder| traces(source, builder, &KEYS))?;
    Ok(builder.finish())
}

/// One, or an array of them.
fn traces(source: &mut Source<'_>, builder: &mut Builder<'_>, keys: &[&'static str]) -> Step {
    match next_byte(source)? {
        b'[' => array(source, |source| read_trace(source, builder, keys)),
        _ => read_trace(source, builder, keys),
    }
}

fn read_trace(source: &mut Source<'_>, builder: &mut Builder<'_>, keys: &[&'static str]) -> Step {
    let (mut processes, wanted) = (HashMap::new(), builder.wanted);
    object(source, keys, |source, key| match key {
        "spans" => array(source, |it| with_token(it, |token, at| add_span(token, at, builder))),
        "processes" => with_token(source, |token, _| {
            members(token, |id, it| drop(processes.insert(id.to_vec(), process_of(it, wanted))));
            Ok(())
        }),
        _ => traces(source, builder, &KEYS[..2]),
    })?;
    Ok(builder.settle(|id| processes.get(id))?)
}

fn add_span(token: &[u8], offset: u64, builder: &mut Builder<'_>) -> Result<()> {
    let mut draft = Draft::new(builder.wanted);
    let (mut references, mut duration) = (&[][..], None);
    let (mut process, mut process_id) = (None, "".into());
    members(token, |key, value| match key {
        b"traceID" => draft.trace = values::id(value).unwrap_or(0),
        b"spanID" => draft.id = values::id(value).unwrap_or(0),
        b"operationName" => draft.name = text(value),
        b"references" => references = value,
        b"startTime" => draft.start = values::instant(value, MICROSECONDS),
        b"duration" => duration = values::number(value, MICROSECONDS),
        b"process" if value != b"null" => process = Some(process_of(value, builder.wanted)),
        b"processID" => process_id = text(value),
        b"tags" => {
            for [key, value] in tags(value) {
                if key == b"\"span.kind\"" {
                    draft.kind = values::kind(value);
                }
                draft.values.offer(&text(key), || text(value).into_owned());
            }
        }
        _ => {}
    });
    draft.set_duration(duration);
    let mut references = items(references).map(|it| pick(it, ["refType", "traceID", "spanID"]));
    let is_parent = |[kind, trace, _]: &[&[u8]; 3]| {
        *kind == b"\"CHILD_OF\""
            && values::id(trace).is_some_and(|it| [draft.trace, 0].contains(&it))
    };
    if let Some([.., parent]) = references.find(is_parent) {
        draft.set_parent(values::id(parent));
    }
    match process {
        Some(process) => builder.add(&draft, &process, offset),
        None => builder.postpone(&draft, &process_id, offset),
    }
}

fn tags(list: &[u8]) -> impl Iterator<Item = [&[u8]; 2]> {
    items(list).map(|tag| pick(tag, ["key", "value"]))
}

fn process_of<'a>(token: &[u8], wanted: &'a SymbolTable) -> Resource<'a> {
    let (mut process, [service, list]) =
        (Resource::new(wanted), pick(token, ["serviceName", "tags"]));
    tags(list).for_each(|[key, value]| process.offer(&text(key), || text(value).into_owned()));
    process.offer(Resource::SERVICE_NAME, || text(service).into_owned());
    process
}
