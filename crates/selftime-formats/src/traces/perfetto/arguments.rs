//! What `--by` may ask of a `TrackEvent`: its categories and its arguments.

use super::schema::{debug_annotation, interned_data, track_event};
use super::sequence::Sequence;
use crate::scan::protobuf::{self, Garbled};
use selftime_core::collect::Arguments;

pub(super) fn categories(event: &[u8], sequence: &Sequence) -> Result<String, Garbled> {
    let mut categories = Vec::new();
    protobuf::for_each_field(event, |field| {
        match field.number {
            track_event::CATEGORY_IIDS => {
                categories.push(sequence.text(interned_data::EVENT_CATEGORIES, field.value))
            }
            track_event::CATEGORIES => categories.push(protobuf::text(Some(field))),
            _ => {}
        }
        Ok::<_, Garbled>(())
    })?;
    Ok(categories.join(","))
}

/// The names and values of its `DebugAnnotation`s, as far as the names are `wanted`.
pub(super) fn arguments(
    event: &[u8],
    sequence: &Sequence,
    wanted: impl Fn(&str) -> bool,
) -> Result<Arguments, Garbled> {
    let mut found = Vec::new();
    protobuf::for_each_field(event, |annotation| {
        if annotation.number != track_event::DEBUG_ANNOTATIONS {
            return Ok(());
        }
        let [name_id, name] =
            protobuf::pick(annotation.bytes, [debug_annotation::NAME_IID, debug_annotation::NAME])?;
        let key = name_id.map_or_else(
            || protobuf::text(name),
            |id| sequence.text(interned_data::DEBUG_ANNOTATION_NAMES, id.value),
        );
        if wanted(&key) {
            found.extend(value(annotation.bytes, sequence)?.map(|value| (key, value)));
        }
        Ok::<_, Garbled>(())
    })?;
    Ok(found)
}

/// `None` for a nested value or a pointer.
fn value(annotation: &[u8], sequence: &Sequence) -> Result<Option<String>, Garbled> {
    let mut found = None;
    protobuf::for_each_field(annotation, |field| {
        found = Some(match field.number {
            debug_annotation::BOOL_VALUE => (field.value != 0).to_string(),
            debug_annotation::UINT_VALUE => field.value.to_string(),
            debug_annotation::INT_VALUE => (field.value as i64).to_string(),
            debug_annotation::DOUBLE_VALUE => f64::from_bits(field.value).to_string(),
            debug_annotation::STRING_VALUE | debug_annotation::LEGACY_JSON_VALUE => {
                protobuf::text(Some(field))
            }
            debug_annotation::STRING_VALUE_IID => {
                sequence.text(interned_data::DEBUG_ANNOTATION_STRING_VALUES, field.value)
            }
            _ => return Ok(()),
        });
        Ok::<_, Garbled>(())
    })?;
    Ok(found)
}
