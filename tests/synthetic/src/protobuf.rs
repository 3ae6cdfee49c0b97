//! Just enough of protobuf to write Perfetto traces and pprof profiles.

pub use selftime_formats::traces::perfetto::schema;

use std::collections::HashSet;
use std::io::Read;

use flate2::Compression;
use flate2::read::ZlibEncoder;

use self::schema::trace_packet::*;
use self::schema::{
    clock_snapshot, event_defaults, ftrace_bundle, ftrace_event, interned_data, interned_text,
    packet_defaults, print_event, thread_descriptor, track_descriptor, track_event,
};
use super::{Call, edges, name};

const WIRE_TYPE_BITS: u32 = 3;
const VARINT: u64 = 0;
const LENGTH_DELIMITED: u64 = 2;

#[derive(Clone, Default)]
pub struct Message(pub Vec<u8>);

impl Message {
    pub fn varint(mut self, mut value: u64) -> Self {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
        self
    }

    pub fn number(self, field: u64, value: u64) -> Self {
        self.varint(field << WIRE_TYPE_BITS | VARINT).varint(value)
    }

    pub fn bytes(self, field: u64, bytes: impl AsRef<[u8]>) -> Self {
        let mut message = self
            .varint(field << WIRE_TYPE_BITS | LENGTH_DELIMITED)
            .varint(bytes.as_ref().len() as u64);
        message.0.extend(bytes.as_ref());
        message
    }

    /// As a packet of a trace.
    pub fn packet(self) -> Vec<u8> {
        message().bytes(schema::trace::PACKET, self).0
    }

    /// As a packet with this track event.
    pub fn event(self, event: Self) -> Vec<u8> {
        self.bytes(TRACK_EVENT, event).packet()
    }
}

impl AsRef<[u8]> for Message {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// A message of these fields, each a number.
pub fn numbers(fields: &[(u64, u64)]) -> Vec<u8> {
    fields.iter().fold(message(), |all, &(field, value)| all.number(field, value)).0
}

/// A message of this one field.
pub fn nested(field: u64, content: &[u8]) -> Vec<u8> {
    message().bytes(field, content).0
}

pub fn message() -> Message {
    Message::default()
}

pub fn on_sequence(id: u64) -> Message {
    message().number(TRUSTED_PACKET_SEQUENCE_ID, id)
}

pub fn begin(name: &str) -> Message {
    message()
        .number(track_event::TYPE, track_event::TYPE_SLICE_BEGIN)
        .bytes(track_event::NAME, name)
}

pub fn end() -> Message {
    message().number(track_event::TYPE, track_event::TYPE_SLICE_END)
}

pub fn interned_name(id: u64, name: &str) -> Message {
    let entry = message().number(interned_text::IID, id).bytes(interned_text::TEXT, name);
    message().bytes(interned_data::EVENT_NAMES, entry)
}

pub fn thread(pid: u64, tid: u64, name: &str) -> Message {
    use thread_descriptor::*;
    message().number(PID, pid).number(TID, tid).bytes(THREAD_NAME, name)
}

pub fn thread_track(uuid: u64, thread: Message) -> Message {
    message().number(track_descriptor::UUID, uuid).bytes(track_descriptor::THREAD, thread)
}

pub fn clock(id: u64, timestamp: u64) -> Message {
    message().number(schema::clock::CLOCK_ID, id).number(schema::clock::TIMESTAMP, timestamp)
}

pub fn snapshot(sequence: u64, clocks: impl IntoIterator<Item = Message>) -> Vec<u8> {
    let clocks =
        clocks.into_iter().fold(message(), |all, it| all.bytes(clock_snapshot::CLOCKS, it));
    on_sequence(sequence).bytes(CLOCK_SNAPSHOT, clocks).packet()
}

/// The atrace marks of one thread on one CPU, each with its time.
pub fn bundle(cpu: u64, tid: u64, marks: &[(u64, &str)]) -> Message {
    marks.iter().fold(message().number(ftrace_bundle::CPU, cpu), |bundle, &(time, text)| {
        let event = message().number(ftrace_event::TIMESTAMP, time).number(ftrace_event::PID, tid);
        let event = event.bytes(ftrace_event::PRINT, message().bytes(print_event::BUF, text));
        bundle.bytes(ftrace_bundle::EVENT, event)
    })
}

/// Resets the sequence, and makes the thread `id` of process 1 its default track.
pub fn begin_sequence(id: u64) -> Vec<u8> {
    let defaults = message().number(event_defaults::TRACK_UUID, id);
    on_sequence(id)
        .number(SEQUENCE_FLAGS, SEQ_INCREMENTAL_STATE_CLEARED)
        .bytes(
            TRACE_PACKET_DEFAULTS,
            message().bytes(packet_defaults::TRACK_EVENT_DEFAULTS, defaults),
        )
        .bytes(TRACK_DESCRIPTOR, thread_track(id, thread(1, id, &format!("thread {id}"))))
        .packet()
}

/// A sequence for each thread, with interned names, as Perfetto's own library writes.
pub fn perfetto(calls: &[Call]) -> Vec<u8> {
    perfetto_packets(calls).concat()
}

pub fn perfetto_packets(calls: &[Call]) -> Vec<Vec<u8>> {
    let (mut packets, mut begun, mut interned) = (Vec::new(), HashSet::new(), HashSet::new());
    for (time, is_end, call) in edges(calls) {
        let (sequence, id) = (u64::from(call.thread) + 1, u64::from(call.function) + 1);
        if begun.insert(sequence) {
            packets.push(begin_sequence(sequence));
        }
        let mut packet = message()
            .number(TIMESTAMP, time)
            .number(TRUSTED_PACKET_SEQUENCE_ID, sequence)
            .number(SEQUENCE_FLAGS, SEQ_NEEDS_INCREMENTAL_STATE);
        if interned.insert((sequence, id)) {
            packet = packet.bytes(INTERNED_DATA, interned_name(id, &name(call.function)));
        }
        let begin = || message().number(track_event::TYPE, track_event::TYPE_SLICE_BEGIN);
        packets.push(packet.event(if is_end {
            end()
        } else {
            begin().number(track_event::NAME_IID, id)
        }));
    }
    packets
}

/// As a tracing service with compression writes it: so many packets in each compressed one.
pub fn compressed_perfetto(calls: &[Call], packets: usize) -> Vec<u8> {
    let compress = |packets: &[Vec<u8>]| {
        let (packets, mut compressed) = (packets.concat(), Vec::new());
        let mut encoder = ZlibEncoder::new(&packets[..], Compression::fast());
        encoder.read_to_end(&mut compressed).expect("bytes in memory");
        message().bytes(COMPRESSED_PACKETS, compressed).packet()
    };
    perfetto_packets(calls).chunks(packets).flat_map(compress).collect()
}

/// The calls as atrace marks, as Android records them. Each thread keeps to one CPU.
pub fn perfetto_marks(calls: &[Call]) -> Vec<u8> {
    const MARKS_IN_BUNDLE: usize = 200;
    let mut trace = Vec::new();
    for edges in edges(calls).chunks_mut(MARKS_IN_BUNDLE) {
        edges.sort_by_key(|(.., call)| call.thread);
        for edges in edges.chunk_by(|a, b| a.2.thread == b.2.thread) {
            let text = |&(_, is_end, call): &(u64, bool, Call)| match is_end {
                true => "E|7\n".to_owned(),
                false => format!("B|7|{}\n", name(call.function)),
            };
            let texts: Vec<_> = edges.iter().map(text).collect();
            let marks: Vec<_> =
                edges.iter().zip(&texts).map(|(it, text)| (it.0, &**text)).collect();
            let thread = u64::from(edges[0].2.thread);
            trace.extend(
                on_sequence(1).bytes(FTRACE_EVENTS, bundle(thread, 7 + thread, &marks)).packet(),
            );
        }
    }
    trace
}
