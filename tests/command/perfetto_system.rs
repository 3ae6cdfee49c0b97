//! Perfetto's traces of a whole system: marks, processes, containers, machines and losses.

use crate::perfetto::{at, call};
use crate::support::top;
use crate::synthetic::protobuf::schema::trace_packet::*;
use crate::synthetic::protobuf::schema::{
    buffer_stats, ftrace_bundle, ftrace_cpu_stats, ftrace_stats, process_tree, trace_stats,
    track_event, tree_process, tree_thread,
};
use crate::synthetic::protobuf::{
    Message, begin, begin_sequence, bundle, end, message, on_sequence, thread, thread_track,
};

const KERNEL_SEQUENCE: u64 = 9;

fn kernel(bundle: Message) -> Vec<u8> {
    on_sequence(KERNEL_SEQUENCE).bytes(FTRACE_EVENTS, bundle).packet()
}

fn marked_call(name: &str, [pid, tid]: [u64; 2], start: u64, stop: u64) -> Message {
    bundle(0, tid, &[(start, &format!("B|{pid}|{name}\n")), (stop, &format!("E|{pid}\n"))])
}

fn tree(processes: &[Message], threads: &[Message]) -> Vec<u8> {
    let tree = processes.iter().fold(message(), |tree, it| tree.bytes(process_tree::PROCESSES, it));
    let tree = threads.iter().fold(tree, |tree, it| tree.bytes(process_tree::THREADS, it));
    on_sequence(KERNEL_SEQUENCE).bytes(PROCESS_TREE, tree).packet()
}

fn process(pid: u64, program: &str) -> Message {
    let process = message().number(tree_process::PID, pid);
    process.bytes(tree_process::CMDLINE, program).bytes(tree_process::CMDLINE, "--verbose")
}

fn member([pid, tid]: [u64; 2], name: &str) -> Message {
    let member = message().number(tree_thread::TID, tid).number(tree_thread::TGID, pid);
    member.bytes(tree_thread::NAME, name)
}

/// A call on thread 2 of process 1, from a writer that `field` tells from others.
fn call_by(field: u64, writer: u64, name: &str, start: u64, stop: u64) -> Vec<u8> {
    let packet = || on_sequence(writer).number(field, writer);
    let edge = |time, event: Message| {
        packet().number(TIMESTAMP, time).event(event.number(track_event::TRACK_UUID, writer))
    };
    let track = packet().bytes(TRACK_DESCRIPTOR, thread_track(writer, thread(1, 2, name)));
    [track.packet(), edge(start, begin(name)), edge(stop, end())].concat()
}

#[test]
fn atrace_marks_in_ftrace_bundles_are_calls() {
    let trace = [
        kernel(bundle(1, 5, &[(30, "E|4\n")])),
        kernel(bundle(0, 5, &[(10, "B|4|draw\n"), (11, "C|4|frames|1\n")])),
        kernel(bundle(0, 5, &[]).number(ftrace_bundle::LOST_EVENTS, 1)),
    ];
    top("", trace[..2].concat()).gives(&[("draw", [1, 20, 20])], "");
    top("", trace.concat()).gives(&[("draw", [1, 20, 20])], "lost-events 1");
}

#[test]
fn marks_and_slices_of_a_thread_share_a_stack_in_either_order() {
    let figures = [("frame", [1, 2000, 10_000]), ("inner", [1, 8000, 8000])];
    let marks = kernel(marked_call("frame", [1, 1], 0, 10_000));
    let slices = [begin_sequence(1), call("inner", 1000, 9000)].concat();
    top("", [&marks[..], &slices].concat()).gives(&figures, "");
    top("", [slices, marks].concat()).gives(&figures, "");

    let slices = r#""traceEvents":[{"ph":"X","name":"inner","ts":1,"dur":8,"pid":4,"tid":5}]"#;
    let mark = |time, text| format!("ui-5 (4) [000] .... {time}: tracing_mark_write: {text}\\n");
    let marks = mark("0.000000", "B|4|frame") + &mark("0.000010", "E");
    let marks = format!(r#""systemTraceEvents":"{marks}""#);
    top("--thread ui", format!("{{{marks},{slices}}}")).gives(&figures, "");
    top("--thread ui", format!("{{{slices},{marks}}}")).gives(&figures, "");
}

#[test]
fn a_process_tree_names_threads_wherever_it_stands() {
    let marks = [marked_call("draw", [4, 5], 0, 3), marked_call("input", [4, 4], 0, 1)].map(kernel);
    let early = tree(&[process(4, "zygote")], &[member([4, 5], "unnamed")]);
    let late = tree(&[process(4, "shop")], &[member([4, 5], "Render")]);
    let trace = [early, marks.concat(), late].concat();
    top("--process shop --thread Render", &trace).gives(&[("draw", [1, 3, 3])], "");
    top("--thread shop", &trace).gives(&[("input", [1, 1, 1])], "");
}

#[test]
fn equal_ids_on_two_machines_or_in_two_containers_are_two_threads() {
    for field in [MACHINE_ID, TRUSTED_PID] {
        let trace = [call_by(field, 500, "a", 0, 5), call_by(field, 600, "b", 1, 9)].concat();
        let (a, b) = (("a", [1, 5, 5]), ("b", [1, 8, 8]));
        top("--thread 2", &trace).is_quiet().gives(&[a, b], "");
        top("--thread b", &trace).gives(&[b], "");
        assert_eq!(top("--by process", &trace).answer().len(), 2);
    }
}

#[test]
fn a_thread_in_a_container_is_the_one_that_the_kernel_knows() {
    let process = process(500, "server").number(tree_process::NSPID, 1);
    let trace = [
        tree(&[process], &[member([500, 507], "pool").number(tree_thread::NSTID, 2)]),
        call_by(TRUSTED_PID, 500, "inner", 1, 9),
        kernel(marked_call("outer", [1, 507], 0, 10)),
    ];
    let figures = [("outer", [1, 2, 10]), ("inner", [1, 8, 8])];
    top("--process server --thread 507", trace.concat()).gives(&figures, "");
}

#[test]
fn marks_count_from_where_every_cpu_has_data() {
    use ftrace_bundle::{LAST_READ_EVENT_TIMESTAMP, PREVIOUS_BUNDLE_END_TIMESTAMP};
    let idle = [(10, "B|4|early"), (11, "S|4|fetch|1"), (50, "B|4|work"), (51, "E|4")];
    let busy = bundle(1, 5, &[(90, "B|4|work"), (91, "E|4")]);
    for field in [PREVIOUS_BUNDLE_END_TIMESTAMP, LAST_READ_EVENT_TIMESTAMP] {
        let trace = [
            kernel(bundle(0, 5, &idle).number(field, 5)),
            kernel(busy.clone().number(field, 40)),
            kernel(bundle(1, 5, &[]).number(field, 91)),
        ];
        let work = [("work", [2, 2, 2])];
        top("", trace.concat()).gives(&work, "lost-events 1").says(&["ring buffer"]);
        top("--async", trace.concat()).gives(&work, "lost-events 2");
    }
}

#[test]
fn a_bundle_on_a_clock_of_its_own_lines_up_with_slices() {
    use ftrace_bundle::{BOOT_TIMESTAMP, FTRACE_CLOCK, FTRACE_CLOCK_MONO_RAW, FTRACE_TIMESTAMP};
    let marks = marked_call("frame", [1, 1], 100, 110).number(FTRACE_CLOCK, FTRACE_CLOCK_MONO_RAW);
    let marks = marks.number(FTRACE_TIMESTAMP, 100).number(BOOT_TIMESTAMP, 5000);
    let trace = [begin_sequence(1), call("inner", 5001, 5009), kernel(marks)];
    top("", trace.concat()).gives(&[("frame", [1, 2, 10]), ("inner", [1, 8, 8])], "");
}

#[test]
fn lost_chunks_are_lost_events_and_count_once() {
    use buffer_stats::{CHUNKS_DISCARDED, CHUNKS_OVERWRITTEN, TRACE_WRITER_PACKET_LOSS};
    for counter in [CHUNKS_OVERWRITTEN, CHUNKS_DISCARDED, TRACE_WRITER_PACKET_LOSS] {
        let stats = |count| {
            let buffer = message().number(counter, count);
            at(9).bytes(TRACE_STATS, message().bytes(trace_stats::BUFFER_STATS, buffer)).packet()
        };
        let trace = [begin_sequence(1), call("a", 0, 5), stats(0), stats(2), stats(3)];
        top("", trace[..3].concat()).is_quiet().gives(&[("a", [1, 5, 5])], "");
        top("", trace.concat()).gives(&[("a", [1, 5, 5])], "lost-events 3");
    }
}

#[test]
fn the_kernel_s_overruns_are_a_loss_if_they_grow_and_calls_come_from_it() {
    let overruns = |before, after| {
        let phases = [(ftrace_stats::START_OF_TRACE, before), (ftrace_stats::END_OF_TRACE, after)];
        let packets = phases.map(|(phase, count)| {
            let cpu = message().number(ftrace_cpu_stats::OVERRUN, count);
            let stats = message().number(ftrace_stats::PHASE, phase);
            at(9).bytes(FTRACE_STATS, stats.bytes(ftrace_stats::CPU_STATS, cpu)).packet()
        });
        packets.concat()
    };
    let (marks, a) = (kernel(marked_call("a", [4, 5], 0, 5)), [("a", [1, 5, 5])]);
    top("", [marks.clone(), overruns(7, 7)].concat()).gives(&a, "");
    top("", [marks, overruns(7, 9)].concat()).gives(&a, "lost-events 2");
    top("", [begin_sequence(1), call("a", 0, 5), overruns(7, 9)].concat()).gives(&a, "");
}
