//! Just enough of protobuf to write Perfetto traces.

use std::collections::HashSet;

use super::{Call, edges, name};

#[derive(Clone, Default)]
pub struct Message(pub Vec<u8>);

impl Message {
    fn varint(mut self, mut value: u64) -> Self {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
        self
    }

    pub fn number(self, field: u64, value: u64) -> Self {
        self.varint(field << 3).varint(value)
    }

    pub fn bytes(self, field: u64, bytes: impl AsRef<[u8]>) -> Self {
        let mut message = self.varint(field << 3 | 2).varint(bytes.as_ref().len() as u64);
        message.0.extend(bytes.as_ref());
        message
    }

    /// As a packet of a trace.
    pub fn packet(self) -> Vec<u8> {
        message().bytes(1, self).0
    }
}

impl AsRef<[u8]> for Message {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

pub fn message() -> Message {
    Message::default()
}

/// Resets the sequence, and makes the thread `id` of process 1 its default track.
pub fn begin_sequence(id: u64) -> Vec<u8> {
    let thread = message().number(1, 1).number(2, id).bytes(5, format!("thread {id}"));
    let defaults = message().bytes(11, message().number(11, id));
    let descriptor = message().number(1, id).bytes(4, thread);
    message().number(10, id).number(13, 1).bytes(59, defaults).bytes(60, descriptor).packet()
}

/// A sequence for each thread, with interned names, as Perfetto's own library writes.
pub fn perfetto(calls: &[Call]) -> Vec<u8> {
    let (mut trace, mut interned) = (Vec::new(), HashSet::new());
    for (time, is_end, call) in edges(calls) {
        let (sequence, id) = (u64::from(call.thread) + 1, u64::from(call.function) + 1);
        if call.depth == 0 && !is_end {
            trace.extend(begin_sequence(sequence));
        }
        let mut packet = message().number(8, time).number(10, sequence).number(13, 2);
        if interned.insert((sequence, id)) {
            packet = packet.bytes(
                12,
                message().bytes(2, message().number(1, id).bytes(2, name(call.function))),
            );
        }
        let event =
            if is_end { message().number(9, 2) } else { message().number(9, 1).number(10, id) };
        trace.extend(packet.bytes(11, event).packet());
    }
    trace
}
