//! The fields of a `TracePacket` and of its `TrackEvent`, before any state is applied to them.

use std::ops::Range;

use super::schema::{trace, trace_packet, track_event};
use super::threads::Writer;
use crate::scan::protobuf::{self, Field, Garbled};
use selftime_core::base::error::Result;
use selftime_core::input::{self, Source};

pub(super) const PACKET_TAG: u8 = protobuf::bytes_tag(trace::PACKET) as u8;
pub(super) const LONGEST_HEADER: usize = 1 + protobuf::LONGEST_VARINT;

/// The length of a packet's header and that of its body.
#[inline(always)]
pub(super) fn header(bytes: &[u8]) -> Option<(usize, usize)> {
    let mut rest = bytes.strip_prefix(&[PACKET_TAG])?;
    let length = protobuf::varint(&mut rest)?.try_into().unwrap_or(usize::MAX);
    Some((bytes.len() - rest.len(), length))
}

/// Where the body of the whole packet at `at` lies.
#[inline(always)]
pub(super) fn packet_at(bytes: &[u8], at: usize) -> Option<Range<usize>> {
    let (start, length) = header(bytes.get(at..)?)?;
    let end = (at + start).checked_add(length).filter(|&end| end <= bytes.len())?;
    Some(at + start..end)
}

/// The body of the whole packet that `bytes` begin with, and what follows it.
#[inline(always)]
pub(super) fn split_packet(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    packet_at(bytes, 0).map(|body| (&bytes[body.clone()], &bytes[body.end..]))
}

#[derive(Default)]
pub(super) struct Packet<'a> {
    pub writer: Writer,
    pub sequence: u32,
    pub timestamp: Option<u64>,
    pub clock: Option<u64>,
    pub resets: bool,
    pub needs_state: bool,
    pub follows_loss: bool,
    pub is_first: bool,
    pub interned: Option<&'a [u8]>,
    pub defaults: Option<&'a [u8]>,
    /// The one field that says what the packet is.
    pub content: Option<Field<'a>>,
}

impl<'a> Packet<'a> {
    pub fn decode(bytes: &'a [u8]) -> Result<Self, Garbled> {
        use trace_packet::*;
        let mut packet = Self::default();
        protobuf::for_each_field(bytes, |field| {
            match field.number {
                TIMESTAMP => packet.timestamp = Some(field.value),
                TRUSTED_PACKET_SEQUENCE_ID => packet.sequence = field.value as u32,
                TRUSTED_PID => packet.writer.pid = field.value as i64,
                MACHINE_ID => packet.writer.machine = field.value as u32,
                TIMESTAMP_CLOCK_ID => packet.clock = Some(field.value).filter(|&id| id != 0),
                SEQUENCE_FLAGS => {
                    packet.resets |= field.value & SEQ_INCREMENTAL_STATE_CLEARED != 0;
                    packet.needs_state = field.value & SEQ_NEEDS_INCREMENTAL_STATE != 0;
                }
                INCREMENTAL_STATE_CLEARED => packet.resets |= field.value != 0,
                PREVIOUS_PACKET_DROPPED => packet.follows_loss = field.value != 0,
                FIRST_PACKET_ON_SEQUENCE => packet.is_first = field.value != 0,
                INTERNED_DATA => packet.interned = Some(field.bytes),
                TRACE_PACKET_DEFAULTS => packet.defaults = Some(field.bytes),
                TRACK_EVENT
                | TRACK_DESCRIPTOR
                | PROCESS_DESCRIPTOR
                | THREAD_DESCRIPTOR
                | PROCESS_TREE
                | CLOCK_SNAPSHOT
                | FTRACE_EVENTS
                | FTRACE_STATS
                | TRACE_STATS
                | COMPRESSED_PACKETS
                | ZSTD_COMPRESSED_PACKETS => packet.content = Some(field),
                _ => {}
            }
            Ok::<_, Garbled>(())
        })?;
        Ok(packet)
    }

    /// The packets that this one holds compressed, if it is of that kind.
    pub fn inner_packets(&self) -> Option<Result<Source<'a>>> {
        let Field { number, bytes, .. } = self.content?;
        match number {
            trace_packet::COMPRESSED_PACKETS => {
                Some(Ok(input::gunzip(bytes).unwrap_or_else(|| input::inflate(bytes))))
            }
            trace_packet::ZSTD_COMPRESSED_PACKETS => Some(input::unzstd(bytes)),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(super) struct TrackEvent<'a> {
    pub kind: u64,
    pub name_id: Option<u64>,
    pub name: Option<&'a [u8]>,
    pub track: Option<u64>,
    pub legacy: Option<&'a [u8]>,
    /// The old ways to say the time, in microseconds of the monotonic clock.
    pub delta_us: Option<i64>,
    pub absolute_us: Option<i64>,
}

impl<'a> TrackEvent<'a> {
    pub fn decode(bytes: &'a [u8]) -> Result<Self, Garbled> {
        let mut event = Self::default();
        protobuf::for_each_field(bytes, |field| {
            match field.number {
                track_event::TYPE => event.kind = field.value,
                track_event::NAME_IID => event.name_id = Some(field.value),
                track_event::NAME => event.name = Some(field.bytes),
                track_event::TRACK_UUID => event.track = Some(field.value),
                track_event::LEGACY_EVENT => event.legacy = Some(field.bytes),
                track_event::TIMESTAMP_DELTA_US => event.delta_us = Some(field.value as i64),
                track_event::TIMESTAMP_ABSOLUTE_US => event.absolute_us = Some(field.value as i64),
                _ => {}
            }
            Ok::<_, Garbled>(())
        })?;
        Ok(event)
    }
}
