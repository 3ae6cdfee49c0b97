//! What `--by` may ask of a `TrackEvent`: its categories and its arguments.

use super::schema::{debug_annotation, interned_data, track_event};
use super::sequence::Sequence;
use crate::read::protobuf::{self, Garbled};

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

/// The value of the `DebugAnnotation` of this name.
pub(super) fn argument(event: &[u8], sequence: &Sequence, key: &str) -> Result<String, Garbled> {
    let mut found = String::new();
    protobuf::for_each_field(event, |annotation| {
        let [name_id, name] = if annotation.number == track_event::DEBUG_ANNOTATIONS {
            protobuf::pick(annotation.bytes, [debug_annotation::NAME_IID, debug_annotation::NAME])?
        } else {
            [None; 2]
        };
        if name_id.map_or_else(
            || protobuf::text(name),
            |id| sequence.text(interned_data::DEBUG_ANNOTATION_NAMES, id.value),
        ) != key
        {
            return Ok(());
        }
        protobuf::for_each_field(annotation.bytes, |field| {
            found = match field.number {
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
            };
            Ok::<_, Garbled>(())
        })
    })?;
    Ok(found)
}
