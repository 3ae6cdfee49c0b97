//! Perfetto's protobuf. The numbers are those of its messages.

use crate::support::{top, zlib, zstd};
use crate::synthetic::protobuf::{Message, begin_sequence, message};

fn on_sequence(timestamp: u64) -> Message {
    message().number(10, 1).number(8, timestamp)
}

fn begin(name: &str) -> Message {
    message().number(9, 1).bytes(23, name)
}

fn end() -> Message {
    message().number(9, 2)
}

fn call(name: &str, start: u64, stop: u64) -> Vec<u8> {
    [
        on_sequence(start).bytes(11, begin(name)).packet(),
        on_sequence(stop).bytes(11, end()).packet(),
    ]
    .concat()
}

fn interned_call(name: Option<&str>, start: u64, stop: u64) -> Vec<u8> {
    let names = name.map(|name| message().bytes(2, message().number(1, 1).bytes(2, name)));
    let first = on_sequence(start).number(13, 2).bytes(12, names.unwrap_or_default());
    let last = on_sequence(stop).number(13, 2).bytes(11, end());
    [first.bytes(11, message().number(9, 1).number(10, 1)).packet(), last.packet()].concat()
}

#[test]
fn a_reset_forgets_names_and_a_drop_skips_to_the_next_reset() {
    let trace = [
        message().number(10, 1).number(42, 1).number(87, 1).packet(),
        begin_sequence(1),
        interned_call(Some("a"), 0, 5),
        interned_call(None, 6, 7),
        message().number(10, 1).number(42, 1).packet(),
        interned_call(None, 10, 20),
        begin_sequence(1),
        interned_call(Some("b"), 30, 33),
    ];
    top("", trace[..4].concat()).is_quiet().gives(&[("a", [2, 6, 6])], "");
    top("", trace.concat()).gives(&[("a", [2, 6, 6]), ("b", [1, 3, 3])], "lost-events 1");
}

#[test]
fn snapshots_and_incremental_clocks_give_one_time() {
    let clock = |id, time| message().number(1, id).number(2, time);
    let snapshot = message()
        .bytes(1, clock(6, 1_000_000))
        .bytes(1, clock(3, 500))
        .bytes(1, clock(64, 70).number(3, 1).number(4, 1000));
    let on = |clock, timestamp| on_sequence(timestamp).number(58, clock);
    let trace = [
        begin_sequence(1),
        message().number(10, 1).bytes(6, snapshot).packet(),
        on(3, 600).bytes(11, begin("outer")).packet(),
        on(64, 2).bytes(11, begin("inner")).packet(),
        on(64, 1).packet(),
        on(64, 2).bytes(11, end()).packet(),
        on(6, 1_010_100).bytes(11, end()).packet(),
    ];
    top("", trace.concat()).gives(&[("outer", [1, 7000, 10_000]), ("inner", [1, 3000, 3000])], "");
}

#[test]
fn compressed_packets_are_read() {
    let trace = [
        begin_sequence(1),
        message().bytes(50, zlib(call("a", 0, 5))).packet(),
        message().bytes(133, zstd(call("b", 5, 7))).packet(),
    ];
    top("", trace.concat()).gives(&[("a", [1, 5, 5]), ("b", [1, 2, 2])], "");
}

#[test]
fn legacy_events_take_deltas_and_named_threads() {
    let thread = message().number(1, 7).number(2, 8).bytes(5, "old thread").number(6, 100);
    let legacy = |delta, name: &str, phase: u8, duration| {
        let legacy = message().number(2, phase.into()).number(3, duration);
        message()
            .number(10, 1)
            .bytes(11, message().number(1, delta).bytes(23, name).bytes(6, legacy))
            .packet()
    };
    let trace = [
        message().number(10, 1).number(41, 1).bytes(44, thread).packet(),
        message().number(10, 1).bytes(43, message().number(1, 7).bytes(6, "browser")).packet(),
        legacy(1, "outer", b'B', 0),
        legacy(2, "inner", b'X', 3),
        legacy(8, "", b'E', 0),
    ];
    let figures = [("outer", [1, 7000, 10_000]), ("inner", [1, 3000, 3000])];
    top("--thread old~thread --process browser", trace.concat()).is_quiet().gives(&figures, "");
}

#[test]
fn slices_off_threads_are_async_unless_there_are_no_others() {
    let track =
        message().number(10, 1).bytes(60, message().number(1, 9).bytes(2, "queue")).packet();
    let edge = |time, event: Message| on_sequence(time).bytes(11, event.number(11, 9)).packet();
    let alone = [begin_sequence(1), track, edge(0, begin("wait")), edge(9, end())].concat();
    let (wait, work) = (("wait", [1, 9, 9]), ("work", [1, 2, 2]));
    top("", &alone).gives(&[wait], "");
    let both = [alone, call("work", 1, 3)].concat();
    top("", &both).gives(&[work], "").says(&["1 async", "--async"]);
    top("--async", &both).gives(&[wait, work], "");
}

#[test]
fn atrace_marks_in_ftrace_bundles_are_calls() {
    let mark = |time, text: &str| {
        message().number(1, time).number(2, 5).bytes(3, message().bytes(2, text))
    };
    let bundle = |cpu| message().number(1, cpu);
    let packets = [
        bundle(1).bytes(2, mark(30, "E|4\n")),
        bundle(0).bytes(2, mark(10, "B|4|draw\n")),
        bundle(0).number(3, 1),
    ];
    let trace = packets.map(|bundle| message().bytes(1, bundle).packet());
    top("", trace[..2].concat()).gives(&[("draw", [1, 20, 20])], "");
    top("", trace.concat()).gives(&[("draw", [1, 20, 20])], "lost-events 1");
}
