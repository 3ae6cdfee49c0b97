//! The fast path: a packet that holds the begin or end of a slice and changes no state.

use super::schema::{trace_packet, track_event};
use crate::read::protobuf::{bytes_tag, varint, varint_tag};

#[derive(Default)]
pub(super) struct SliceEdge {
    pub sequence: u64,
    pub timestamp: u64,
    pub is_end: bool,
    pub name_id: Option<u64>,
    pub track: Option<u64>,
}

#[inline(always)]
pub(super) fn parse(mut packet: &[u8]) -> Option<SliceEdge> {
    let (mut edge, mut timestamp, mut event) = (SliceEdge::default(), None, None);
    while let Some(tag) = packet.split_off_first().map(|&tag| u64::from(tag)) {
        let value = varint(&mut packet)?;
        if tag == varint_tag(trace_packet::TIMESTAMP) {
            timestamp = Some(value);
        } else if tag == varint_tag(trace_packet::TRUSTED_PACKET_SEQUENCE_ID) {
            edge.sequence = value;
        } else if tag == bytes_tag(trace_packet::TRACK_EVENT) {
            event = Some(packet.split_off(..usize::try_from(value).ok()?)?);
        } else if !(tag == varint_tag(trace_packet::SEQUENCE_FLAGS)
            && value & trace_packet::SEQ_INCREMENTAL_STATE_CLEARED == 0)
            && tag != varint_tag(trace_packet::TRUSTED_UID)
        {
            return None;
        }
    }
    let (mut event, mut kind) = (event?, 0);
    while let Some(tag) = event.split_off_first().map(|&tag| u64::from(tag)) {
        let value = varint(&mut event)?;
        if tag == varint_tag(track_event::TYPE) {
            kind = value;
        } else if tag == varint_tag(track_event::NAME_IID) {
            edge.name_id = Some(value);
        } else if tag == varint_tag(track_event::TRACK_UUID) {
            edge.track = Some(value);
        } else if tag != varint_tag(track_event::CATEGORY_IIDS)
            && tag != varint_tag(track_event::EXTRA_COUNTER_VALUES)
        {
            return None;
        }
    }
    matches!(kind, track_event::TYPE_SLICE_BEGIN | track_event::TYPE_SLICE_END).then_some(
        SliceEdge { timestamp: timestamp?, is_end: kind == track_event::TYPE_SLICE_END, ..edge },
    )
}
