//! Perfetto's protobuf: a stream of `TracePacket`s.

mod clocks;
mod fast_path;
mod id_map;
mod schema;
mod sequence;
mod slices;
mod tracks;

use self::clocks::Clocks;
use self::id_map::IdMap;
use self::schema::clock_id::BOOTTIME;
use self::schema::{ftrace_bundle, ftrace_event, print_event, thread_descriptor, trace_packet};
use self::sequence::Sequence;
use self::slices::Slices;
use self::tracks::TrackTable;
use super::atrace::Atrace;
use super::protobuf::{self, Garbled};
use super::{Context, Fault, Head, Likeness, REST_UNREAD};
use crate::base::error::{ErrorKind, Position, Result};
use crate::base::limits::{EVENT_BYTES, TRACKS};
use crate::base::problem::ProblemKind;
use crate::base::time::Unit;
use crate::collect::{Collector, Trace};
use crate::input::{self, Source};

type Map<K, V> = hashbrown::HashMap<K, V, foldhash::fast::RandomState>;

const PACKET_TAG: u8 = protobuf::bytes_tag(schema::trace::PACKET) as u8;

impl From<Garbled> for Fault {
    fn from(_: Garbled) -> Self {
        Self::Unusable(())
    }
}

/// The length of a packet's header and that of its body.
#[inline]
fn header(bytes: &[u8]) -> Option<(usize, usize)> {
    let mut rest = bytes.strip_prefix(&[PACKET_TAG])?;
    let length = protobuf::varint(&mut rest)?.try_into().unwrap_or(usize::MAX);
    Some((bytes.len() - rest.len(), length))
}

/// There is no magic number, and text may start with the same byte: a line break.
pub(super) fn resembles(head: &Head<'_>) -> Likeness {
    let (mut rest, mut packets) = (head.bytes, 0);
    while packets < 8 && !rest.is_empty() {
        let Some((start, length)) = header(rest) else { return Likeness::of(false, packets > 1) };
        let Some((packet, after)) = rest[start..].split_at_checked(length) else { break };
        if protobuf::pick(packet, []).is_err() {
            return Likeness::of(false, packets > 1);
        }
        (rest, packets) = (after, packets + 1);
    }
    let is_binary = head.bytes.iter().take(1024).any(|&byte| byte < b'\t')
        || head.bytes.utf8_chunks().nth(1).is_some();
    Likeness::of(
        (is_binary && (packets > 0 || !head.is_all))
            || (packets > 1 && !head.bytes.trim_ascii().is_empty() && rest.is_empty()),
        is_binary,
    )
}

pub(super) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let options = context.options;
    let trace = Trace::new(Unit::Nanoseconds, Position::Byte, options);
    let has_attributes = !trace.symbols.attributes().is_empty();
    let keeps_texts = has_attributes || options.count_async;
    let mut packets = Packets {
        trace,
        slices: Slices { keeps_texts, tracks: TrackTable::default(), other_events: 0 },
        atrace: Atrace::new(options),
        sequences: IdMap::default(),
        clocks: Clocks::default(),
        position: 0,
        uses_fast_path: options.resources.fast_paths && !has_attributes,
    };
    packets.take_stream(source, false)?;
    let Packets { mut trace, slices, atrace, .. } = packets;
    if slices.other_events > 0 {
        trace.other_content.push(format!("{} instant(s) or counter value(s)", slices.other_events));
    }
    slices.tracks.finish(&mut trace, options.count_async, atrace.has_marks());
    atrace.finish(&mut trace);
    Ok(trace.into())
}

struct Packets {
    trace: Trace,
    slices: Slices,
    atrace: Atrace,
    sequences: IdMap<Sequence>,
    clocks: Clocks,
    /// The offset of the present packet. It rises within a compressed one too, to keep the order.
    position: u64,
    uses_fast_path: bool,
}

#[derive(Default)]
struct Packet<'a> {
    sequence: u64,
    timestamp: Option<u64>,
    clock: Option<u64>,
    resets: bool,
    needs_state: bool,
    follows_loss: bool,
    is_first: bool,
    interned: Option<&'a [u8]>,
    defaults: Option<&'a [u8]>,
    /// The one field that says what the packet is.
    content: Option<protobuf::Field<'a>>,
}

impl Packets {
    fn take_stream(&mut self, source: &mut Source<'_>, is_nested: bool) -> Result<()> {
        const LONGEST_HEADER: usize = 1 + protobuf::LONGEST_VARINT;
        while !source.peek(LONGEST_HEADER)?.is_empty() {
            self.position = if is_nested {
                self.position + 1
            } else {
                source.offset().max(self.position + u64::from(source.offset() > 0))
            };
            let place = Position::Byte(self.position);
            let bytes = source.buffered();
            let Some((start, length)) = header(bytes) else {
                let is_cut = bytes[0] == PACKET_TAG && bytes.len() < LONGEST_HEADER;
                self.trace.problems.report(
                    if is_cut { ProblemKind::Truncated } else { ProblemKind::InvalidEvent },
                    place,
                );
                self.trace.is_partly_read = true;
                self.trace.notes.add_about(
                    REST_UNREAD,
                    "packets cannot be told apart after a broken one",
                    u64::from(!is_cut),
                );
                break;
            };
            EVENT_BYTES.check(length).map_err(|error| error.at(place))?;
            let Some(packet) = source.peek(start + length)?.get(start..start + length) else {
                self.trace.problems.report_truncation(place);
                break;
            };
            match self
                .take_slice_edge(packet)
                .unwrap_or_else(|| self.take_packet(packet, is_nested))
            {
                Ok(()) => {}
                Err(Fault::Unusable(())) => {
                    self.trace.problems.report(ProblemKind::InvalidEvent, place)
                }
                Err(Fault::Failed(error)) => return Err(error.at(place)),
            }
            source.consume(start + length);
        }
        Ok(())
    }

    /// `None` leaves the packet to [`take_packet`](Self::take_packet).
    #[inline(always)]
    fn take_slice_edge(&mut self, packet: &[u8]) -> Option<Result<(), Fault>> {
        let edge = fast_path::parse(packet).filter(|_| self.uses_fast_path)?;
        let sequence =
            self.sequences.get_mut(edge.sequence).filter(|sequence| sequence.is_intact)?;
        let uuid = edge.track.or(sequence.default_track)?;
        let clock = sequence.default_clock.unwrap_or(BOOTTIME);
        Some(match self.clocks.time(&mut sequence.clocks, clock, edge.timestamp) {
            Some(time) => self.slices.take_slice_edge(
                &mut self.trace,
                sequence,
                &edge,
                [uuid, self.position],
                time,
            ),
            None => Err(Garbled.into()),
        })
    }

    #[inline(never)]
    fn take_packet(&mut self, bytes: &[u8], is_nested: bool) -> Result<(), Fault> {
        let mut packet = Packet::default();
        protobuf::for_each_field(bytes, |field| {
            match field.number {
                trace_packet::TIMESTAMP => packet.timestamp = Some(field.value),
                trace_packet::TRUSTED_PACKET_SEQUENCE_ID => packet.sequence = field.value,
                trace_packet::TIMESTAMP_CLOCK_ID => packet.clock = Some(field.value),
                trace_packet::SEQUENCE_FLAGS => {
                    (packet.resets, packet.needs_state) = (
                        packet.resets
                            || field.value & trace_packet::SEQ_INCREMENTAL_STATE_CLEARED != 0,
                        field.value & trace_packet::SEQ_NEEDS_INCREMENTAL_STATE != 0,
                    )
                }
                trace_packet::INCREMENTAL_STATE_CLEARED => packet.resets |= field.value != 0,
                trace_packet::PREVIOUS_PACKET_DROPPED => packet.follows_loss = field.value != 0,
                trace_packet::FIRST_PACKET_ON_SEQUENCE => packet.is_first = field.value != 0,
                trace_packet::INTERNED_DATA => packet.interned = Some(field.bytes),
                trace_packet::TRACE_PACKET_DEFAULTS => packet.defaults = Some(field.bytes),
                trace_packet::FTRACE_EVENTS
                | trace_packet::CLOCK_SNAPSHOT
                | trace_packet::TRACK_EVENT
                | trace_packet::PROCESS_DESCRIPTOR
                | trace_packet::THREAD_DESCRIPTOR
                | trace_packet::COMPRESSED_PACKETS
                | trace_packet::TRACK_DESCRIPTOR
                | trace_packet::ZSTD_COMPRESSED_PACKETS => packet.content = Some(field),
                _ => {}
            }
            Ok::<_, Garbled>(())
        })?;
        TRACKS.check(self.sequences.len() + self.clocks.len())?;
        let (trace, place) = (&mut self.trace, Position::Byte(self.position));
        let sequence = self.sequences.get_or_insert_with(packet.sequence, Sequence::default);
        if packet.follows_loss && sequence.has_packets && !packet.is_first {
            trace.problems.report(ProblemKind::LostEvents, place);
            (sequence.is_intact, sequence.has_reported_loss) = (false, true);
        }
        sequence.has_packets = true;
        if packet.resets {
            sequence.reset();
        }
        if packet.needs_state && !sequence.is_intact {
            // A ring buffer has overwritten the start of this sequence.
            if !std::mem::replace(&mut sequence.has_reported_loss, true) {
                trace.problems.report(ProblemKind::LostEvents, place);
            }
            return Ok(());
        }
        packet.defaults.map_or(Ok(()), |defaults| sequence.take_defaults(defaults))?;
        packet
            .interned
            .map_or(Ok(()), |data| sequence.take_interned(trace, data, self.slices.keeps_texts))?;

        let (number, content) =
            packet.content.map_or((0, &[][..]), |field| (field.number, field.bytes));
        if number == trace_packet::CLOCK_SNAPSHOT {
            return Ok(self.clocks.take_snapshot(&mut sequence.clocks, content)?);
        }
        // Every packet on an incremental clock advances it, whatever it holds.
        let clock = packet.clock.or(sequence.default_clock).unwrap_or(BOOTTIME);
        let time = packet
            .timestamp
            .and_then(|timestamp| self.clocks.time(&mut sequence.clocks, clock, timestamp));
        match number {
            trace_packet::TRACK_EVENT => {
                self.slices.take(trace, sequence, content, time, self.position)
            }
            trace_packet::TRACK_DESCRIPTOR => self.slices.tracks.take_descriptor(trace, content),
            trace_packet::PROCESS_DESCRIPTOR => TrackTable::take_process(trace, content).map(drop),
            trace_packet::THREAD_DESCRIPTOR => {
                sequence.thread = Some(TrackTable::take_thread(trace, content)?);
                sequence.microseconds = protobuf::value(
                    protobuf::pick(content, [thread_descriptor::REFERENCE_TIMESTAMP_US])?[0],
                ) as i64;
                Ok(())
            }
            trace_packet::FTRACE_EVENTS => self.take_kernel_events(content),
            trace_packet::COMPRESSED_PACKETS | trace_packet::ZSTD_COMPRESSED_PACKETS
                if is_nested =>
            {
                Err(Garbled.into())
            }
            trace_packet::COMPRESSED_PACKETS => self.take_compressed(input::inflate(content)),
            trace_packet::ZSTD_COMPRESSED_PACKETS => self.take_compressed(input::unzstd(content)),
            _ => Ok(()),
        }
    }

    fn take_compressed(&mut self, mut packets: Source<'_>) -> Result<(), Fault> {
        match self.take_stream(&mut packets, true) {
            Err(error) if error.kind() == ErrorKind::Limit => Err(error.into()),
            Ok(()) if !packets.was_cut() => Ok(()),
            _ => {
                self.trace.is_partly_read = true;
                Err(Garbled.into())
            }
        }
    }

    /// An `FtraceEventBundle`, for its atrace marks.
    fn take_kernel_events(&mut self, bundle: &[u8]) -> Result<(), Fault> {
        protobuf::for_each_field(bundle, |field| {
            if field.number == ftrace_bundle::LOST_EVENTS && field.value != 0 {
                self.trace.problems.report(ProblemKind::LostEvents, Position::Byte(self.position));
            }
            if field.number == ftrace_bundle::EVENT
                && let [timestamp, tid, Some(print)] = protobuf::pick(
                    field.bytes,
                    [ftrace_event::TIMESTAMP, ftrace_event::PID, ftrace_event::PRINT],
                )?
            {
                let time = self
                    .clocks
                    .time(&mut Clocks::default(), BOOTTIME, protobuf::value(timestamp))
                    .ok_or(Garbled)?;
                let (tid, mark) = (
                    protobuf::value(tid).to_string(),
                    protobuf::bytes(protobuf::pick(print.bytes, [print_event::BUF])?[0]),
                );
                self.position += 1;
                self.atrace.take_mark(
                    &mut self.trace,
                    [tid.as_bytes(), b""],
                    time,
                    mark,
                    self.position,
                )?;
            }
            Ok(())
        })
    }
}
