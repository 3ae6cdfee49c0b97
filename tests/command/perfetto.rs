//! Perfetto's protobuf: sequences, clocks, tracks and compression.

use crate::support::{Sandbox, gzip, top, workload, zlib, zstd};
use crate::synthetic::protobuf::schema::trace_packet::*;
use crate::synthetic::protobuf::schema::{
    clock_id, debug_annotation, interned_data, interned_text, legacy_event, process_descriptor,
    thread_descriptor, track_descriptor, track_event,
};
use crate::synthetic::protobuf::{
    Message, begin, begin_sequence, clock, end, interned_name, message, on_sequence, perfetto,
    snapshot, thread, thread_track,
};

pub fn at(timestamp: u64) -> Message {
    on_sequence(1).number(TIMESTAMP, timestamp)
}

pub fn call(name: &str, start: u64, stop: u64) -> Vec<u8> {
    [at(start).event(begin(name)), at(stop).event(end())].concat()
}

fn interned_call(name: Option<&str>, start: u64, stop: u64) -> Vec<u8> {
    let names = name.map(|name| interned_name(1, name)).unwrap_or_default();
    let at = |time| at(time).number(SEQUENCE_FLAGS, SEQ_NEEDS_INCREMENTAL_STATE);
    let begin = message()
        .number(track_event::TYPE, track_event::TYPE_SLICE_BEGIN)
        .number(track_event::NAME_IID, 1);
    [at(start).bytes(INTERNED_DATA, names).event(begin), at(stop).event(end())].concat()
}

fn on_clock(clock: u64, timestamp: u64) -> Message {
    at(timestamp).number(TIMESTAMP_CLOCK_ID, clock)
}

fn async_call(name: &str, start: u64, stop: u64) -> Vec<u8> {
    let track = message().number(track_descriptor::UUID, 9).bytes(track_descriptor::NAME, "queue");
    let edge = |time, event: Message| at(time).event(event.number(track_event::TRACK_UUID, 9));
    let track = on_sequence(1).bytes(TRACK_DESCRIPTOR, track).packet();
    [track, edge(start, begin(name)), edge(stop, end())].concat()
}

#[test]
fn a_reset_forgets_names_and_a_drop_skips_to_the_next_reset() {
    let dropped = || on_sequence(1).number(PREVIOUS_PACKET_DROPPED, 1);
    let trace = [
        dropped().number(FIRST_PACKET_ON_SEQUENCE, 1).packet(),
        begin_sequence(1),
        interned_call(Some("a"), 0, 5),
        interned_call(None, 6, 7),
        dropped().packet(),
        interned_call(None, 10, 20),
        begin_sequence(1),
        interned_call(Some("b"), 30, 33),
    ];
    top("", trace[..4].concat()).is_quiet().gives(&[("a", [2, 6, 6])], "");
    top("", trace.concat()).gives(&[("a", [2, 6, 6]), ("b", [1, 3, 3])], "lost-events 1");
}

#[test]
fn snapshots_and_incremental_clocks_give_one_time() {
    use crate::synthetic::protobuf::schema::clock::{IS_INCREMENTAL, UNIT_MULTIPLIER_NS};
    use clock_id::{BOOTTIME, MONOTONIC};
    let own = clock_id::SEQUENCE_SCOPED.start;
    let own_clock = clock(own, 70).number(IS_INCREMENTAL, 1).number(UNIT_MULTIPLIER_NS, 1000);
    let trace = [
        begin_sequence(1),
        snapshot(1, [clock(BOOTTIME, 1_000_000), clock(MONOTONIC, 500), own_clock]),
        on_clock(MONOTONIC, 600).event(begin("outer")),
        on_clock(own, 2).event(begin("inner")),
        on_clock(own, 1).packet(),
        on_clock(own, 2).event(end()),
        on_clock(BOOTTIME, 1_010_100).event(end()),
    ];
    top("", trace.concat()).gives(&[("outer", [1, 7000, 10_000]), ("inner", [1, 3000, 3000])], "");
}

#[test]
fn a_timestamp_takes_the_snapshot_before_it() {
    use clock_id::{BOOTTIME, MONOTONIC};
    let own = clock_id::SEQUENCE_SCOPED.start;
    let monotonic_call = |name, clock, start, stop| {
        [on_clock(clock, start).event(begin(name)), on_clock(clock, stop).event(end())].concat()
    };
    // The machine sleeps for 5000 between the snapshots, which the monotonic clock does not count.
    let trace = [
        begin_sequence(1),
        snapshot(1, [clock(BOOTTIME, 7000), clock(MONOTONIC, 2000)]),
        snapshot(1, [clock(BOOTTIME, 1000), clock(MONOTONIC, 1000)]),
        snapshot(1, [clock(MONOTONIC, 1000), clock(own, 0)]),
        call("before", 900, 1300),
        monotonic_call("first", MONOTONIC, 950, 1100),
        monotonic_call("first", own, 200, 210),
        call("after", 7100, 7300),
        monotonic_call("second", MONOTONIC, 2110, 2120),
        monotonic_call("second", own, 1200, 1220),
    ];
    let before = [("before", [1, 240, 400]), ("first", [2, 160, 160])];
    let after = [("after", [1, 170, 200]), ("second", [2, 30, 30])];
    top("", trace.concat()).gives(&[before, after].concat(), "");
}

#[test]
fn the_old_microseconds_are_on_the_monotonic_clock() {
    let trace = [
        begin_sequence(1),
        snapshot(1, [clock(clock_id::BOOTTIME, 50_000), clock(clock_id::MONOTONIC, 1000)]),
        on_sequence(1).event(begin("task").number(track_event::TIMESTAMP_ABSOLUTE_US, 2)),
        at(51_500).event(end()),
    ];
    top("", trace.concat()).gives(&[("task", [1, 500, 500])], "");
}

#[test]
fn compressed_packets_are_read() {
    let trace = [
        begin_sequence(1),
        message().bytes(COMPRESSED_PACKETS, zlib(call("a", 0, 5))).packet(),
        message().bytes(ZSTD_COMPRESSED_PACKETS, zstd(call("b", 5, 7))).packet(),
        message().bytes(COMPRESSED_PACKETS, gzip(call("c", 7, 8))).packet(),
    ];
    top("", trace.concat()).gives(&[("a", [1, 5, 5]), ("b", [1, 2, 2]), ("c", [1, 1, 1])], "");
}

#[test]
fn a_compressed_packet_may_be_longer_than_a_block() {
    let (calls, answer) = workload(7, 30_000);
    let trace = message().bytes(COMPRESSED_PACKETS, zlib(perfetto(&calls))).packet();
    assert!(trace.len() > 256 << 10);
    for options in ["--jobs 3", "--jobs 3 --memory 16M"] {
        assert_eq!(top(options, &trace).answer(), answer);
    }
}

#[test]
fn legacy_events_take_deltas_and_named_threads() {
    let thread = thread(7, 8, "old thread").number(thread_descriptor::REFERENCE_TIMESTAMP_US, 100);
    let process = message()
        .number(process_descriptor::PID, 7)
        .bytes(process_descriptor::PROCESS_NAME, "browser");
    let legacy = |delta, name: &str, phase: u8, duration| {
        let legacy = message()
            .number(legacy_event::PHASE, phase.into())
            .number(legacy_event::DURATION_US, duration);
        let event = message().number(track_event::TIMESTAMP_DELTA_US, delta);
        on_sequence(1)
            .event(event.bytes(track_event::NAME, name).bytes(track_event::LEGACY_EVENT, legacy))
    };
    let trace = [
        on_sequence(1)
            .number(INCREMENTAL_STATE_CLEARED, 1)
            .bytes(THREAD_DESCRIPTOR, thread)
            .packet(),
        on_sequence(1).bytes(PROCESS_DESCRIPTOR, process).packet(),
        legacy(1, "outer", b'B', 0),
        legacy(2, "inner", b'X', 3),
        legacy(8, "", b'E', 0),
    ];
    let figures = [("outer", [1, 7000, 10_000]), ("inner", [1, 3000, 3000])];
    top("--thread old~thread --process browser", trace.concat()).is_quiet().gives(&figures, "");
}

#[test]
fn async_slices_of_interned_categories_stay_apart_without_the_flag() {
    let edge = |time, category, name: &str, phase: u8| {
        let text = message().number(interned_text::IID, category).bytes(interned_text::TEXT, name);
        let legacy = message()
            .number(legacy_event::PHASE, phase.into())
            .number(legacy_event::UNSCOPED_ID, 1);
        let event =
            message().number(track_event::CATEGORY_IIDS, category).bytes(track_event::NAME, name);
        on_sequence(1)
            .number(TIMESTAMP, time)
            .bytes(INTERNED_DATA, message().bytes(interned_data::EVENT_CATEGORIES, text))
            .event(event.bytes(track_event::LEGACY_EVENT, legacy))
    };
    let start = on_sequence(1).number(INCREMENTAL_STATE_CLEARED, 1).packet();
    let edges = [
        edge(0, 1, "a", b'b'),
        edge(2, 2, "b", b'b'),
        edge(6, 2, "b", b'e'),
        edge(10, 1, "a", b'e'),
    ];
    for options in ["", "--async"] {
        top(options, [start.clone(), edges.concat()].concat())
            .gives(&[("a", [1, 10, 10]), ("b", [1, 4, 4])], "");
    }
}

#[test]
fn events_without_a_track_are_on_their_sequence_s_thread() {
    let start = |id| {
        let packet = on_sequence(id).number(SEQUENCE_FLAGS, SEQ_INCREMENTAL_STATE_CLEARED);
        packet.bytes(TRACK_DESCRIPTOR, thread_track(id, thread(1, id, "worker"))).packet()
    };
    let edge = |id, time, event| on_sequence(id).number(TIMESTAMP, time).event(event);
    let edges = [(1, 0, begin("a")), (2, 1, begin("b")), (1, 5, end()), (2, 9, end())];
    let edges = edges.map(|(id, time, event)| edge(id, time, event));
    let trace = [start(1), start(2), edges.concat()].concat();
    top("", trace).is_quiet().gives(&[("a", [1, 5, 5]), ("b", [1, 8, 8])], "");
}

#[test]
fn slices_off_threads_are_async_unless_there_are_no_others() {
    let alone = [begin_sequence(1), async_call("wait", 0, 9)].concat();
    let (wait, work) = (("wait", [1, 9, 9]), ("work", [1, 2, 2]));
    top("", &alone).gives(&[wait], "");
    let both = [alone, call("work", 1, 3)].concat();
    top("", &both).gives(&[work], "").says(&["1 async", "--async"]);
    top("--async", &both).gives(&[wait, work], "");
}

#[test]
fn the_gate_refuses_async_slices_that_count_on_one_side_only() {
    let base = [begin_sequence(1), async_call("wait", 0, 1000)].concat();
    let new = [begin_sequence(1), async_call("wait", 0, 2000), call("log", 0, 1)].concat();
    let sandbox = Sandbox::new().with("base", base).with("new", new);
    sandbox.run("diff base new --fail-over 10%").exits(2).says(&["one side only", "--async"]);
    sandbox.run("diff base new --fail-over 10% --async").exits(1);
    sandbox.run("diff base base --fail-over 10%").exits(0);
}

#[test]
fn the_arguments_of_an_end_count() {
    let with_file = |event: Message, file: &str| {
        let annotation = message().bytes(debug_annotation::NAME, "file");
        let annotation = annotation.bytes(debug_annotation::STRING_VALUE, file);
        event.bytes(track_event::DEBUG_ANNOTATIONS, annotation)
    };
    let trace = [
        begin_sequence(1),
        at(0).event(begin("load")),
        at(1).event(with_file(begin("load"), "begun")),
        at(3).event(end()),
        at(3).event(with_file(begin("load"), "replaced")),
        at(4).event(with_file(end(), "ended")),
        at(9).event(with_file(end(), "outer")),
    ];
    let figures = [("outer", [1, 6, 9]), ("begun", [1, 2, 2]), ("ended", [1, 1, 1])];
    top("--by arg:file", trace.concat()).gives(&figures, "");
}
