//! The table of writers: each kind of oddity, and where it must not apply.

use std::fs;

use serde_json::{Value, json};

use crate::answers::data;
use crate::support::{Sandbox, chrome, gzip, top};

fn example(name: &str) -> Vec<u8> {
    fs::read(data("writers").join(name)).unwrap()
}

/// One call of 1 µs on each track, named as its thread: the process's name, then the thread's.
fn on_tracks(tracks: &[(&str, &str)]) -> String {
    let events = tracks.iter().enumerate().flat_map(|(tid, &(process, thread))| {
        let pid = tracks.iter().position(|track| track.0 == process);
        let name = |kind, name| {
            json!({"ph": "M", "name": kind, "pid": pid, "tid": tid, "args": {"name": name}})
        };
        let call = json!({"ph": "X", "name": thread, "pid": pid, "tid": tid, "ts": 0, "dur": 1});
        [call, name("process_name", process), name("thread_name", thread)]
    });
    events.collect::<Value>().to_string()
}

const ONE_CALL: [u64; 3] = [1, 1000, 1000];

#[test]
fn derived_lines_are_left_out_only_beside_a_stream() {
    let trace = on_tracks(&[
        ("/device:GPU:0", "XLA Modules"),
        ("/device:GPU:0", "Stream #7(Compute)"),
        ("/device:GPU:0", "Framework Ops - from #7"),
        ("/device:TPU:0", "XLA Ops"),
    ]);
    top("", &trace)
        .gives(&[("Stream #7(Compute)", ONE_CALL), ("XLA Ops", ONE_CALL)], "")
        .says(&["left out 2 line(s) that XLA derives"]);
    top("--process /device:GPU:0", &trace).gives(&[("Stream #7(Compute)", ONE_CALL)], "");
    top("--thread XLA~Modules", &trace).gives(&[("XLA Modules", ONE_CALL)], "");
}

#[test]
fn stream_all_is_left_out_only_beside_a_stream_of_its_device() {
    let trace = on_tracks(&[
        ("/device:GPU:0/stream:all Compute", "copy"),
        ("/device:GPU:0/stream:14 Compute", "original"),
        ("/device:GPU:1/stream:all Compute", "only"),
    ]);
    top("", &trace)
        .gives(&[("original", ONE_CALL), ("only", ONE_CALL)], "")
        .says(&["left out 1 track(s)", "stream:all"]);
    top("--process 0", &trace).gives(&[("copy", ONE_CALL)], "");
}

#[test]
fn a_filter_matches_only_what_is_walked() {
    let gate = |trace, filter: &str| {
        Sandbox::new().with("t", example(trace)).run(&format!("diff t t --fail-over 1% {filter}"))
    };
    gate("kineto-stream-sync.json", "--hide ^Stream~Sync$").refuses(&["matches nothing"]);
    gate("jax-derived-lines.json", "--hide dot_general").refuses(&["matches nothing"]);
    gate("dotnet.speedscope.json", "--hide CPU_TIME").exits(0);
}

#[test]
fn pseudo_frames_give_their_time_back() {
    let figures =
        [("App.Work()", [1, 6_000_000, 6_000_000]), ("App.Main()", [1, 3_000_000, 9_000_000])];
    top("", example("dotnet.speedscope.json")).gives(&figures, "").says(&["dotnet-trace"]);
    for name in ["CPU_TIME", "UNMANAGED_CODE_TIME", "[self]"] {
        let trace = chrome(&[("f", 0, 9), (name, 2, 6), ("CPU_TIMER", 7, 8)]);
        for arguments in ["", "--by name,category"] {
            top(arguments, &trace)
                .gives(&[("f", [1, 8, 9]), ("CPU_TIMER", [1, 1, 1])], "")
                .says(&[name, "counts for its caller"]);
        }
    }
    // No such tool writes logs.
    top("", "CPU_TIME:start:0\nCPU_TIME:end:0\n").gives(&[("CPU_TIME", [1, 1, 1])], "");
}

#[test]
fn the_second_file_of_jax_counts_only_without_the_first() {
    let (sandbox, trace) = (Sandbox::new(), gzip(chrome(&[("train", 0, 100)])));
    for name in ["runs/1/host.trace", "runs/1/perfetto_trace", "runs/2/perfetto_trace"] {
        sandbox.write(&format!("{name}.json.gz"), &trace);
    }
    sandbox.write("runs/1/host.xplane.pb", example("jax.xplane.pb"));
    let once = [("train", [1, 100, 100])];
    for inputs in ["runs/1", "runs/1/host.trace.json.gz runs/1/perfetto_trace.json.gz"] {
        sandbox.run(&format!("{inputs} --format json")).gives(&once, "").says(&["JAX repeats"]);
    }
    sandbox.run("runs/1/perfetto_trace.json.gz --format json").is_quiet().gives(&once, "");
    sandbox.run("export runs/1 -o saved.selftime").exits(0);
    sandbox.run("saved.selftime --format json").gives(&once, "");

    let runs = |directory| {
        let runs = selftime::Analyzer::new().analyze_runs(sandbox.path(directory)).unwrap();
        runs.iter().map(selftime::Profile::covered).collect::<Vec<_>>()
    };
    assert_eq!([runs("runs"), runs("runs/1")], [vec![100, 100], vec![100]]);
}

#[test]
fn streams_are_tracks_only_where_the_ids_say_nothing() {
    // So many that the fast path takes most.
    let kernels = |id: i32| {
        let kernel = |index: u64| {
            let (stream, start) = (index % 2, index / 2 * 10 + index % 2);
            json!({"ph": "X", "name": format!("k{stream}"), "pid": id, "tid": id, "ts": start,
                "dur": 8 - 2 * stream, "args": {"stream": stream.to_string()}})
        };
        (0..200).map(kernel).collect::<Value>().to_string()
    };
    let [first, second] = [800_000, 600_000].map(|time| [100, time, time]);
    top("", kernels(-1)).gives(&[("k0", first), ("k1", second)], "");
    top("--by arg:stream", kernels(-1)).gives(&[("0", first), ("1", second)], "");
    top("--thread stream~1", kernels(-1)).gives(&[("k1", second)], "");
    top("", kernels(-2)).gives(&[("k0", [100, 200_000, 800_000]), ("k1", second)], "");
}

#[test]
fn hints_name_what_to_change_in_the_tracer() {
    top("", example("bazel-merged.json")).says(&["--noslim_profile"]).exits(0);
    top("", chrome(&[("merged many events", 0, 1)])).is_quiet().exits(0);
    top("", fs::read(data("gate/overflowed.json")).unwrap())
        .gives(&[("f", [1, 1_000_000, 1_000_000])], "lost-events 1")
        .says(&["Chromium's trace buffer"]);
}

#[test]
fn the_arguments_of_an_end_add_to_those_of_its_begin_and_win() {
    top("--by name,arg:result", example("arguments-on-ends.json"))
        .gives(&[("get: hit", [1, 2000, 2000]), ("get: miss", [1, 9000, 9000])], "");
    let pair = |[begin, end]: [&str; 2]| {
        json!([
            {"ph": begin, "name": "get", "cat": "c", "id": 1, "ts": 0, "args": {"a": 1, "b": 1}},
            {"ph": end, "name": "get", "cat": "c", "id": 1, "ts": 1, "args": {"b": 2}},
        ])
    };
    for phases in [["B", "E"], ["b", "e"]] {
        top("--async --by category,arg:a,arg:b", pair(phases).to_string())
            .gives(&[("c: 1: 2", ONE_CALL)], "");
    }
}
