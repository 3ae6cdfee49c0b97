//! OTLP's protobuf: one message, or many as the collector's file exporter writes them, each after
//! its length and perhaps compressed.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::messages::{Step, Stop, fields, skip_to};
use super::{Builder, Draft, Resource, otlp_json, values};
use crate::scan::protobuf::{self, Garbled, bytes_tag};
use crate::{Context, Head, Likeness, REST_UNREAD};
use selftime_core::base::error::{ErrorKind, Result};
use selftime_core::base::limits::EVENT_BYTES;
use selftime_core::base::note::NoteKind;
use selftime_core::base::problem::ProblemKind;
use selftime_core::collect::{Collector, SymbolTable};
use selftime_core::input::{self, Source};

// The fields that lead to a span.
const RESOURCE_SPANS: u64 = bytes_tag(1);
const RESOURCE: u64 = bytes_tag(1);
const SCOPE_SPANS: u64 = bytes_tag(2);
const LIBRARY_SPANS: u64 = bytes_tag(1000);
const SPAN: u64 = bytes_tag(2);

// The fields of a span, of a resource, and of an attribute.
const TRACE_ID: u64 = 1;
const SPAN_ID: u64 = 2;
const PARENT_ID: u64 = 4;
const NAME: u64 = 5;
const KIND: u64 = 6;
const START: u64 = 7;
const END: u64 = 8;
const SPAN_ATTRIBUTE: u64 = 9;
const RESOURCE_ATTRIBUTE: u64 = 1;
const KEY_AND_VALUE: [u64; 2] = [1, 2];

const PREFIX: usize = 4;
const ZSTD: &[u8] = b"\x28\xB5\x2F\xFD";

const MESSAGE_DAMAGED: NoteKind = NoteKind {
    name: "message-damaged",
    words: |note| {
        format!("{} message(s) of spans are read only up to their damage", note.count).into()
    },
};

/// Whether a big-endian length comes first. Messages are limited in size, so the length's first byte
/// is smaller than any tag that could start a message.
fn is_prefixed(bytes: &[u8]) -> bool {
    bytes.first().is_some_and(|&first| usize::from(first) <= EVENT_BYTES.most >> 24)
}

/// Perfetto and pprof start with the same byte, so only a span's ids tell.
pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    let is_otlp = match head.bytes.get(PREFIX..).filter(|_| is_prefixed(head.bytes)) {
        Some(message) => {
            message.starts_with(ZSTD) || message.starts_with(b"{\"resource") || has_span(message)
        }
        None => has_span(head.bytes),
    };
    // The ids of a large first span may lie past the head. The length before a message is still a sign.
    let is_framed =
        head.bytes.split_first_chunk::<PREFIX>().is_some_and(|(length, mut message)| {
            let tag = protobuf::varint(&mut message);
            let resource = protobuf::varint(&mut message).filter(|_| tag == Some(RESOURCE_SPANS));
            is_prefixed(length)
                && resource.is_some_and(|it| {
                    it < u32::from_be_bytes(*length).into() && it > Head::SIZE as u64 / 2
                })
        });
    Likeness::of(is_otlp || is_framed, false)
}

fn has_span(head: &[u8]) -> bool {
    if head.first().is_none_or(|&tag| u64::from(tag) != RESOURCE_SPANS) {
        return false;
    }
    let mut is_found = false;
    // The search stops at the first span or where the head does, and neither is a fault.
    let _ = fields(&mut Source::plain(head, 0), None, |source, _, end| {
        resource_spans(source, end, |source, part, end| {
            if part == Part::Span {
                let length = (end - source.offset()).min(head.len() as u64) as usize;
                let span = source.peek(length)?;
                is_found |= is_span(&span[..length.min(span.len())]);
            }
            if is_found { Err(Stop::Cut) } else { skip_to(source, end) }
        })
    });
    is_found
}

/// Fields come in any order, and `bytes` may end before the span does.
fn is_span(mut bytes: &[u8]) -> bool {
    let mut found = [false; 2];
    while let Some(field) = protobuf::field(&mut bytes) {
        match (field.number, field.bytes.len()) {
            (TRACE_ID, 16) => found[0] = true,
            (SPAN_ID, 8) => found[1] = true,
            _ => {}
        }
    }
    found == [true; 2]
}

pub(crate) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let mut builder = Builder::new(context);
    if !is_prefixed(source.peek(1)?) {
        read_message(source, &mut builder)?;
        return Ok(builder.finish());
    }
    while !source.peek(PREFIX)?.is_empty() {
        let offset = source.offset();
        let length = source.buffered().first_chunk().map_or(0, |it| u32::from_be_bytes(*it));
        if length as usize > EVENT_BYTES.most {
            builder.report_loss(ProblemKind::InvalidEvent, offset);
            builder.file.notes.add_about(REST_UNREAD, "a message's length is damaged", 1);
            break;
        }
        let (wanted, bytes) = (PREFIX + length as usize, source.peek(PREFIX + length as usize)?);
        let found = wanted.min(bytes.len());
        if found < wanted {
            builder.report_loss(ProblemKind::Truncated, offset);
        }
        read_prefixed(&bytes[PREFIX.min(found)..found], offset, &mut builder)?;
        source.consume(found);
    }
    Ok(builder.finish())
}

fn read_prefixed(message: &[u8], offset: u64, builder: &mut Builder<'_>) -> Result<()> {
    builder.message_offset = message.starts_with(ZSTD).then_some(offset);
    let mut source = match builder.message_offset {
        Some(_) => input::unzstd(message)?,
        None => Source::plain(message, offset + PREFIX as u64),
    };
    let result = source.peek(1).map(|it| it.starts_with(b"{")).and_then(|is_json| match is_json {
        true => otlp_json::read_documents(&mut source, builder, None),
        false => read_message(&mut source, builder),
    });
    match result {
        Err(error) if error.kind() == ErrorKind::Malformed => {
            builder.report_loss(ProblemKind::InvalidEvent, offset);
            builder.file.notes.add(MESSAGE_DAMAGED, 1);
        }
        Ok(()) if source.was_cut() => builder.report_loss(ProblemKind::Truncated, offset),
        other => other?,
    }
    builder.message_offset = None;
    Ok(())
}

fn read_message(source: &mut Source<'_>, builder: &mut Builder<'_>) -> Result<()> {
    let result = fields(source, None, |source, tag, end| match tag {
        RESOURCE_SPANS => read_resource(source, end, builder),
        _ => skip_to(source, end),
    });
    match result {
        Ok(()) => {}
        Err(Stop::Cut) => builder.report_loss(ProblemKind::Truncated, source.offset()),
        Err(Stop::Invalid) => {
            builder.report_loss(ProblemKind::InvalidEvent, source.offset());
            builder.file.notes.add(MESSAGE_DAMAGED, 1);
        }
        Err(Stop::Failed(error)) => return Err(error),
    }
    Ok(())
}

fn read_resource(source: &mut Source<'_>, end: u64, builder: &mut Builder<'_>) -> Step {
    let (mut resource, wanted) = (None, builder.wanted);
    resource_spans(source, end, |source, part, end| {
        let (offset, length) = (source.offset(), (end - source.offset()).try_into().ok());
        let length = length.filter(|&it| it <= EVENT_BYTES.most).ok_or(Stop::Invalid)?;
        let message = source.peek(length)?.get(..length).ok_or(Stop::Cut)?;
        if part == Part::Resource {
            resource = Some(resource_of(message, wanted).map_err(|Garbled| Stop::Invalid)?);
        } else {
            // A draft with nothing in it is reported.
            let draft = draft_of(message, wanted).unwrap_or_default();
            builder.add_or_postpone(&draft, resource.as_ref(), offset)?;
        }
        source.consume(length);
        Ok(())
    })?;
    Ok(builder.settle(|_| resource.as_ref())?)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Resource,
    Span,
}

/// `visit` gets each part with its end, and must consume it.
fn resource_spans(
    source: &mut Source<'_>,
    end: u64,
    mut visit: impl FnMut(&mut Source<'_>, Part, u64) -> Step,
) -> Step {
    fields(source, Some(end), |source, tag, end| match tag {
        RESOURCE => visit(source, Part::Resource, end),
        SCOPE_SPANS | LIBRARY_SPANS => fields(source, Some(end), |source, tag, end| match tag {
            SPAN => visit(source, Part::Span, end),
            _ => skip_to(source, end),
        }),
        _ => skip_to(source, end),
    })
}

fn resource_of<'a>(message: &[u8], wanted: &'a SymbolTable) -> Result<Resource<'a>, Garbled> {
    let mut resource = Resource::new(wanted);
    protobuf::for_each_field(message, |field| match field.number {
        RESOURCE_ATTRIBUTE => attribute(field.bytes, |key, value| resource.offer(key, value)),
        _ => Ok(()),
    })?;
    Ok(resource)
}

fn draft_of<'a>(message: &'a [u8], wanted: &'a SymbolTable) -> Result<Draft<'a>, Garbled> {
    let mut draft = Draft::new(wanted);
    let span_id = |bytes| values::big_endian(bytes)?.try_into().ok();
    protobuf::for_each_field(message, |field| {
        match field.number {
            TRACE_ID => draft.trace = values::big_endian(field.bytes).unwrap_or(0),
            SPAN_ID => draft.id = span_id(field.bytes).unwrap_or(0),
            PARENT_ID => draft.set_parent(span_id(field.bytes)),
            NAME => draft.name = String::from_utf8_lossy(field.bytes),
            KIND => draft.kind = values::numbered_kind(field.value),
            START => draft.start = field.value,
            END => draft.end = field.value,
            SPAN_ATTRIBUTE if draft.values.are_wanted() => {
                // Whether a span counts must not depend on how rows are grouped.
                let _ = attribute(field.bytes, |key, value| draft.values.offer(key, value));
            }
            _ => {}
        }
        Ok::<_, Garbled>(())
    })?;
    Ok(draft)
}

fn attribute(message: &[u8], offer: impl FnOnce(&str, &dyn Fn() -> String)) -> Result<(), Garbled> {
    let [key, value] = protobuf::pick(message, KEY_AND_VALUE)?;
    offer(&protobuf::text(key), &|| any_value(protobuf::bytes(value)));
    Ok(())
}

/// As OTLP's JSON spells it. Lists and maps have no text.
fn any_value(mut message: &[u8]) -> String {
    const STRING: u64 = 1;
    const BOOLEAN: u64 = 2;
    const INTEGER: u64 = 3;
    const DOUBLE: u64 = 4;
    const BYTES: u64 = 7;
    let Some(field) = protobuf::field(&mut message) else { return String::new() };
    match field.number {
        STRING => protobuf::text(Some(field)),
        BOOLEAN => (field.value != 0).to_string(),
        INTEGER => field.value.cast_signed().to_string(),
        DOUBLE => f64::from_bits(field.value).to_string(),
        BYTES => STANDARD.encode(field.bytes),
        _ => String::new(),
    }
}
