//! The fast path: a packet that holds the begin or end of a slice and changes no state.

use crate::read::protobuf::varint;

#[derive(Default)]
pub(super) struct SliceEdge {
    pub sequence: u64,
    pub timestamp: u64,
    pub is_end: bool,
    pub name_id: Option<u64>,
    pub track: Option<u64>,
}

/// Tags are a field's number times 8, plus 2 if it has a length.
#[inline(always)]
pub(super) fn parse(mut packet: &[u8]) -> Option<SliceEdge> {
    let (mut edge, mut timestamp, mut event) = (SliceEdge::default(), None, None);
    while let Some(&tag) = packet.split_off_first() {
        let value = varint(&mut packet)?;
        if tag == 8 << 3 {
            timestamp = Some(value);
        } else if tag == 10 << 3 {
            edge.sequence = value;
        } else if tag == (11 << 3) + 2 {
            event = Some(packet.split_off(..usize::try_from(value).ok()?)?);
        } else if !(tag == 13 << 3 && value & 1 == 0) && tag != 3 << 3 {
            return None;
        }
    }
    let (mut event, mut kind) = (event?, 0);
    while let Some(&tag) = event.split_off_first() {
        let value = varint(&mut event)?;
        if tag == 9 << 3 {
            kind = value;
        } else if tag == 10 << 3 {
            edge.name_id = Some(value);
        } else if tag == 11 << 3 {
            edge.track = Some(value);
        } else if tag != 3 << 3 && tag != 12 << 3 {
            return None;
        }
    }
    matches!(kind, 1 | 2).then_some(SliceEdge { timestamp: timestamp?, is_end: kind == 2, ..edge })
}
