//! A `TrackEvent`, new style or legacy, to the begin or end of a slice.

use super::Fault;
use super::fast_path::SliceEdge;
use super::schema::{debug_annotation, interned_data, legacy_event, track_event};
use super::sequence::Sequence;
use super::tracks::TrackTable;
use crate::base::ids::TrackId;
use crate::collect::{Attribute, Trace};
use crate::order::{ANY_NAME, Event, Kind, UNFINISHED};
use crate::read::protobuf::{self, Garbled};

#[derive(Default)]
struct Fields<'a> {
    kind: u64,
    name_id: Option<u64>,
    name: Option<&'a [u8]>,
    track: Option<u64>,
    legacy: Option<&'a [u8]>,
    microseconds: Option<i64>,
}

struct Slice<'a> {
    /// As in Chrome's JSON.
    phase: u8,
    track: TrackId,
    time: i64,
    name: Option<&'a [u8]>,
    name_id: Option<u64>,
    /// In microseconds.
    duration: Option<i64>,
    position: u64,
}

pub(super) struct Slices {
    /// Whether interned categories and arguments are needed.
    pub keeps_texts: bool,
    pub tracks: TrackTable,
    pub other_events: u64,
}

impl Slices {
    #[inline(always)]
    pub fn take_slice_edge(
        &mut self,
        trace: &mut Trace,
        sequence: &Sequence,
        edge: &SliceEdge,
        [uuid, position]: [u64; 2],
        time: i64,
    ) -> Result<(), Fault> {
        let (phase, track) =
            (if edge.is_end { b'E' } else { b'B' }, self.tracks.by_uuid(trace, uuid)?);
        self.push(
            trace,
            sequence,
            &[],
            Slice {
                phase,
                track,
                time,
                name: None,
                name_id: edge.name_id,
                duration: None,
                position,
            },
        )
    }

    pub fn take(
        &mut self,
        trace: &mut Trace,
        sequence: &mut Sequence,
        event: &[u8],
        time: Option<i64>,
        position: u64,
    ) -> Result<(), Fault> {
        let mut fields = Fields::default();
        protobuf::for_each_field(event, |field| {
            match field.number {
                track_event::TYPE => fields.kind = field.value,
                track_event::NAME_IID => fields.name_id = Some(field.value),
                track_event::NAME => fields.name = Some(field.bytes),
                track_event::TRACK_UUID => fields.track = Some(field.value),
                track_event::LEGACY_EVENT => fields.legacy = Some(field.bytes),
                track_event::TIMESTAMP_DELTA_US => {
                    sequence.microseconds =
                        sequence.microseconds.checked_add(field.value as i64).ok_or(Garbled)?;
                    fields.microseconds = Some(sequence.microseconds);
                }
                track_event::TIMESTAMP_ABSOLUTE_US => {
                    fields.microseconds = Some(field.value as i64)
                }
                _ => {}
            }
            Ok::<_, Garbled>(())
        })?;
        let legacy = fields
            .legacy
            .map(|legacy| {
                protobuf::pick(
                    legacy,
                    [
                        legacy_event::NAME_IID,
                        legacy_event::PHASE,
                        legacy_event::DURATION_US,
                        legacy_event::UNSCOPED_ID,
                        legacy_event::LOCAL_ID,
                        legacy_event::GLOBAL_ID,
                        legacy_event::PID_OVERRIDE,
                        legacy_event::TID_OVERRIDE,
                    ],
                )
            })
            .transpose()?;
        let [name_id, phase, duration, id, local_id, global_id, pid, tid] =
            legacy.unwrap_or_default();
        let phase = match fields.kind {
            track_event::TYPE_SLICE_BEGIN => b'B',
            track_event::TYPE_SLICE_END => b'E',
            _ => protobuf::value(phase) as u8,
        };
        if !matches!(phase, b'B' | b'E' | b'X' | b'b' | b'e') {
            self.other_events += 1;
            return Ok(());
        }
        let time =
            fields.microseconds.map_or(time, |time| time.checked_mul(1000)).ok_or(Garbled)?;

        let own_track = fields.track.or(sequence.default_track);
        let track = match (own_track, sequence.thread) {
            _ if matches!(phase, b'b' | b'e') && fields.track.is_none() => {
                let scope = local_id
                    .and(own_track)
                    .map(|uuid| self.tracks.by_uuid(trace, uuid))
                    .transpose()?;
                let scope = scope
                    .map(|track| trace.tracks.lock().get_mut(track).pid.clone())
                    .unwrap_or_default();
                let id = format!("{:#x}", protobuf::value(id.or(local_id).or(global_id)));
                trace.tracks.lock().operation(&categories(event, sequence)?, &id, &scope)?
            }
            _ if tid.is_some() => {
                let own = own_track.map(|uuid| self.tracks.by_uuid(trace, uuid)).transpose()?;
                let own_pid =
                    own.and_then(|track| trace.tracks.lock().get_mut(track).pid.parse().ok());
                let pid = pid
                    .map(|pid| pid.value as i64)
                    .or(own_pid)
                    .or(sequence.thread.map(|thread| thread.0));
                self.tracks.thread(trace, (pid.unwrap_or(0), protobuf::value(tid) as i64))?
            }
            (None, Some(thread)) => self.tracks.thread(trace, thread)?,
            (uuid, _) => self.tracks.by_uuid(trace, uuid.unwrap_or(0))?,
        };
        let (name, name_id) = (fields.name, fields.name_id.or(name_id.map(|field| field.value)));
        let duration = duration.map(|field| field.value as i64);
        self.push(
            trace,
            sequence,
            event,
            Slice { phase, track, time, name, name_id, duration, position },
        )
    }

    #[inline(always)]
    fn push(
        &mut self,
        trace: &mut Trace,
        sequence: &Sequence,
        event: &[u8],
        slice: Slice<'_>,
    ) -> Result<(), Fault> {
        let Slice { phase, track, time, name, name_id, duration, position } = slice;
        let is_end = matches!(phase, b'E' | b'e');
        self.tracks.count_event(track, !is_end);
        let mut symbol = match (name, name_id) {
            (None | Some([]), None | Some(0)) if is_end => ANY_NAME,
            (Some(name), _) => trace.symbols.named(name)?,
            (None, Some(id)) => {
                sequence.symbols.get(id).copied().or(is_end.then_some(ANY_NAME)).ok_or(Garbled)?
            }
            (None, None) => trace.symbols.named(b"")?,
        };
        if !event.is_empty() && !is_end && !trace.symbols.attributes().is_empty() {
            let values = trace.symbols.attributes().iter().map(|attribute| match attribute {
                Attribute::Argument(key) => argument(event, sequence, key),
                Attribute::Category => categories(event, sequence),
            });
            let values = values.collect::<Result<Vec<_>, _>>()?;
            let name = trace.symbols.names.lock().bytes(symbol).to_vec();
            symbol = trace.symbols.with_attributes(&name, |index, _| values[index].clone())?;
        }
        let event = if phase == b'X' {
            let length = duration
                .and_then(|duration| duration.checked_mul(1000))
                .filter(|&length| length >= 0);
            let end = length
                .map_or(Some(UNFINISHED), |length| time.checked_add(length))
                .ok_or(Garbled)?;
            Event::span(Kind::Complete, track, symbol, time..end, position)
        } else {
            Event::edge(if is_end { Kind::End } else { Kind::Begin }, track, symbol, time, position)
        };
        Ok(trace.push(event)?)
    }
}

fn categories(event: &[u8], sequence: &Sequence) -> Result<String, Garbled> {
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
fn argument(event: &[u8], sequence: &Sequence, key: &str) -> Result<String, Garbled> {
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
