//! Whatever packets follow each other, blocks and the fast path read them as the plain path does.

use fastrand::Rng;

use super::for_each_seed;
use super::synthetic::protobuf::schema::trace_packet::*;
use super::synthetic::protobuf::schema::{self, clock_id, ftrace_bundle, track_event};
use super::synthetic::protobuf::{
    Message, begin_sequence, bundle, clock, interned_name, message, on_sequence, snapshot, thread,
    thread_track,
};
use crate::crosscheck::check_with;
use selftime_core::base::options::Options;

const CLOCKS: [u64; 3] = [clock_id::BOOTTIME, clock_id::MONOTONIC, clock_id::SEQUENCE_SCOPED.start];

/// One time in `odds`, adds the field with a value from 0 to 3.
fn maybe(message: Message, random: &mut Rng, odds: u8, field: u64) -> Message {
    if random.u8(..odds) == 0 { message.number(field, random.u64(..4)) } else { message }
}

fn track_event(random: &mut Rng, mut packet: Message) -> Vec<u8> {
    if random.u8(..4) == 0 {
        packet = packet.number(TIMESTAMP_CLOCK_ID, CLOCKS[random.usize(..3)]);
    }
    for (odds, field) in [(8, SEQUENCE_FLAGS), (40, PREVIOUS_PACKET_DROPPED), (30, MACHINE_ID)] {
        packet = maybe(packet, random, odds, field);
    }
    let mut event = message().number(track_event::TYPE, random.u64(1..4));
    for (odds, field) in [(2, track_event::NAME_IID), (3, track_event::TRACK_UUID)] {
        event = maybe(event, random, odds, field);
    }
    if random.u8(..3) == 0 {
        event = event.bytes(track_event::NAME, ["", "a", "b"][random.usize(..3)]);
    }
    packet.event(event)
}

fn packet(random: &mut Rng) -> Vec<u8> {
    let (sequence, time, id) = (random.u64(1..3), random.u64(..500), random.u64(..4));
    let packet = on_sequence(sequence).number(TIMESTAMP, time);
    match random.u8(..24) {
        0 => begin_sequence(sequence),
        1 | 2 => {
            packet.bytes(INTERNED_DATA, interned_name(id, ["a", "c"][random.usize(..2)])).packet()
        }
        3 => packet
            .bytes(TRACK_DESCRIPTOR, thread_track(id, thread(1, random.u64(1..4), "")))
            .packet(),
        4 => {
            let [boot, monotonic, own] = CLOCKS.map(|id| clock(id, random.u64(..500)));
            let own = maybe(own, random, 2, schema::clock::IS_INCREMENTAL);
            snapshot(sequence, [boot, monotonic, own].into_iter().skip(random.usize(..2)))
        }
        5 => {
            let marks = bundle(id, sequence, &[(time, "B|1|a"), (time + id, "E")]);
            let marks =
                marks.number(ftrace_bundle::PREVIOUS_BUNDLE_END_TIMESTAMP, random.u64(..99));
            packet.bytes(FTRACE_EVENTS, marks).packet()
        }
        6 => {
            let packets: Vec<_> = (0..6).flat_map(|_| self::packet(random)).collect();
            message().bytes(COMPRESSED_PACKETS, super::damage::gzip(&packets)).packet()
        }
        _ => track_event(random, packet),
    }
}

#[test]
fn any_packets_read_alike_on_every_path() {
    for_each_seed(300, |random| {
        let bytes: Vec<_> = (0..120).flat_map(|_| packet(random)).collect();
        let format = Some("perfetto".to_owned());
        let options = Options { format, count_async: true, ..Options::default() };
        assert!(check_with(&bytes, &options).is_some());
    });
}
