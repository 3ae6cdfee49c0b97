//! The fast path: a packet that holds one track event and changes no state but its clock and,
//! at the first use of a name, the interned names.

use super::schema::{interned_data, interned_text, trace_packet, track_event};
use crate::scan::protobuf::{self, bytes_tag, varint, varint_tag};
use selftime_core::base::ids::SymbolId;

/// Such a packet, decoded. Zero stands for an absent id.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct PlainEvent {
    pub timestamp: u64,
    pub track: u64,
    pub sequence: u32,
    /// An interning id or, if `has_symbol`, a symbol.
    pub name: u32,
    /// The id under which the packet interns that symbol.
    pub new_id: u32,
    /// Where the packet begins among those decoded with it.
    pub at: u32,
    pub clock: u8,
    /// The event's `TYPE`.
    pub kind: u8,
    pub has_symbol: bool,
    pub needs_state: bool,
    pub has_arguments: bool,
}

/// `None` leaves the packet to the plain path. `symbol_of` gets a name that is spelt out.
#[inline(always)]
pub(super) fn decode(
    mut packet: &[u8],
    symbol_of: impl FnOnce(&[u8]) -> Option<SymbolId>,
) -> Option<PlainEvent> {
    use trace_packet::*;
    let (mut plain, mut timestamp, mut event) = (PlainEvent::default(), None, None);
    let mut interned = None;
    // The usual fields are tried first, by their whole tag: that is cheaper than a jump table.
    while let Some(&tag) = packet.first() {
        if u64::from(tag) == varint_tag(TIMESTAMP) {
            timestamp = Some(after_tag(&mut packet)?);
        } else if u64::from(tag) == varint_tag(TRUSTED_PACKET_SEQUENCE_ID) {
            plain.sequence = after_tag(&mut packet)? as u32;
        } else if u64::from(tag) == varint_tag(SEQUENCE_FLAGS) {
            let flags = after_tag(&mut packet).filter(|it| it & SEQ_INCREMENTAL_STATE_CLEARED == 0);
            plain.needs_state = flags? & SEQ_NEEDS_INCREMENTAL_STATE != 0;
        } else if u64::from(tag) == bytes_tag(TRACK_EVENT) {
            let length = after_tag(&mut packet)?.try_into().ok()?;
            event = Some(packet.split_off(..length)?);
        } else {
            let field = protobuf::field(&mut packet)?;
            match field.number {
                TIMESTAMP_CLOCK_ID => plain.clock = field.value.try_into().ok()?,
                INTERNED_DATA => interned = Some(only_name(field.bytes)?),
                TRUSTED_UID | TRUSTED_PID => {}
                _ => return None,
            }
        }
    }
    plain.timestamp = timestamp?;
    let mut name = decode_event(event?, &mut plain)?;
    if let Some((id, text)) = interned {
        let is_its_name = name.is_none() && plain.name != 0 && id == u64::from(plain.name);
        (plain.new_id, name) = is_its_name.then_some((plain.name, Some(text)))?;
    }
    let is_slice =
        |kind| matches!(kind, track_event::TYPE_SLICE_BEGIN | track_event::TYPE_SLICE_END);
    if let Some(name) = name.filter(|_| interned.is_some() || is_slice(plain.kind.into())) {
        (plain.name, plain.has_symbol) = (symbol_of(name)?.0, true);
    }
    Some(plain)
}

/// The id and the text of interned data that is one event's name.
fn only_name(mut data: &[u8]) -> Option<(u64, &[u8])> {
    let entry = protobuf::field(&mut data)?;
    let [id, text] = protobuf::pick(entry.bytes, [interned_text::IID, interned_text::TEXT]).ok()?;
    (entry.number == interned_data::EVENT_NAMES && data.is_empty())
        .then(|| (protobuf::value(id), protobuf::bytes(text)))
}

/// Gives the event's name, if that is spelt out.
#[inline(always)]
fn decode_event<'a>(mut event: &'a [u8], plain: &mut PlainEvent) -> Option<Option<&'a [u8]>> {
    use track_event::*;
    let mut name = None;
    while let Some(&tag) = event.first() {
        if u64::from(tag) == varint_tag(TYPE) {
            plain.kind = after_tag(&mut event)?.try_into().ok()?;
        } else if u64::from(tag) == varint_tag(NAME_IID) {
            plain.name = after_tag(&mut event).filter(|&id| id != 0)?.try_into().ok()?;
        } else if u64::from(tag) == varint_tag(TRACK_UUID) {
            plain.track = after_tag(&mut event).filter(|&uuid| uuid != 0)?;
        } else {
            let field = protobuf::field(&mut event)?;
            match field.number {
                NAME if !field.bytes.is_empty() => name = Some(field.bytes),
                DEBUG_ANNOTATIONS => plain.has_arguments = true,
                NAME
                | TYPE
                | NAME_IID
                | TRACK_UUID
                | LEGACY_EVENT
                | TIMESTAMP_DELTA_US
                | TIMESTAMP_ABSOLUTE_US => return None,
                _ => {}
            }
        }
    }
    Some(name)
}

/// The varint after a tag of one byte.
#[inline(always)]
fn after_tag(bytes: &mut &[u8]) -> Option<u64> {
    bytes.split_off_first()?;
    varint(bytes)
}
