//! What particular samplers do oddly, beyond the cases in `tests/data/sample-writers`.

use std::fs;

use serde_json::{Value, json};

use crate::answers::data;
use crate::sampled::times;
use crate::support::{Sandbox, pick, top};

fn example(name: &str) -> Vec<u8> {
    fs::read(data("sample-writers").join(name)).unwrap()
}

/// One sample of `perf script`. Each frame is a symbol and its object, innermost first.
fn perf_sample(frames: &[&str]) -> String {
    let frames: String = frames.iter().map(|frame| format!("\t1f {frame}\n")).collect();
    format!("app 7 1.0: 1000 cpu-clock: \n{frames}\n")
}

#[test]
fn a_stack_of_perf_is_broken_only_where_it_shows_a_sign() {
    let (nowhere, kernel) = ("[unknown] ([unknown])", "fault ([kernel.kallsyms])");
    let too_deep = ["f (/app)"; 127];
    for (frames, is_broken) in [
        (&["f (/app)"][..], true),
        (&[kernel, "f (/app)"], true),
        (&["f (/app)", "g (/app)", nowhere], true),
        (&too_deep, true),
        (&["f (/app)", "coroutine (/app)"], false),
        (&["main (/app)"], false),
        (&[kernel], false),
        (&["f (/app)", "__libc_start_main (/lib/libc.so.6)", nowhere], false),
        (&["f (/app)", "[unknown] (/lib/libc.so.6)", nowhere], false),
    ] {
        let expected = if is_broken { "broken-stacks 1" } else { "" };
        assert_eq!(top("", perf_sample(frames)).problems(), expected, "{frames:?}");
    }
    assert_eq!(top("", example("flat.perf")).problems(), "");
}

#[test]
fn broken_stacks_are_reported_with_their_share_unless_they_are_few() {
    let [whole, broken] = [&["f (/app)", "main (/app)"][..], &["f (/app)"]].map(perf_sample);
    assert_eq!(top("", whole.repeat(9) + &broken).problems(), "");
    let sandbox = Sandbox::new().with("many", whole + &broken.repeat(3));
    sandbox.run("export many -o saved.selftime").ok();
    sandbox.run("saved.selftime").says(&["75% of 4 samples", "-fno-omit-frame-pointer"]);
    sandbox.run("saved.selftime many").says(&["75% of 8 samples"]);
    sandbox.run("diff many many --fail-over 10%").exits(0);
}

#[test]
fn the_events_that_perf_has_lost_are_counted_and_stop_the_gate() {
    let whole = perf_sample(&["main (/app)"]);
    let lost = "app 7 1.0: PERF_RECORD_LOST lost 43\n";
    let sandbox = Sandbox::new().with("base", &whole).with("new", [lost, &whole, lost].concat());
    assert_eq!(sandbox.run("new --format json").problems(), "lost-events 86");
    sandbox.run("diff base new --fail-over 10%").refuses(&["lost"]);
}

#[test]
fn a_window_needs_samples_with_times() {
    top("--since 1ms", example("perf-no-time.txt")).refuses(&["--since", "timestamps"]);
    let running = top("--until 1ms", example("perf-off-cpu.txt"));
    assert_eq!(running.says(&["offcpu-time"]).json()["covered"], 1_000_000);
    let waiting = top("--sample-type offcpu-time", example("perf-off-cpu.txt")).json();
    assert_eq!((&waiting["unit"], &waiting["sample_type"]), (&json!("ns"), &json!("offcpu-time")));
}

#[test]
fn a_name_in_folded_stacks_may_end_in_a_number() {
    let numbered = "worker 1;step 2 30\nworker 1 10\n";
    assert_eq!(times(&top("", numbered)), json!([["step 2", 30, 30], ["worker 1", 10, 40]]));
    let forced = top("--from folded", example("two-counts.folded"));
    assert_eq!(times(&forced)[0], json!(["parse 20", 30, 30]));
}

#[test]
fn the_counts_of_tracing_flame_are_nanoseconds() {
    let result = top("", example("tracing-flame.folded")).json();
    assert_eq!((&result["unit"], &result["samples"]), (&json!("ns"), &Value::Null));
}

fn edited(name: &str, edit: impl FnOnce(&mut Value)) -> String {
    let mut file = serde_json::from_slice(&example(name)).unwrap();
    edit(&mut file);
    file.to_string()
}

#[test]
fn a_long_gap_is_a_sleep_only_where_the_sampler_is_buns() {
    let covered = |edit: fn(&mut Value)| {
        top("", edited("bun-sleep.cpuprofile", edit)).json()["covered"].clone()
    };
    assert_eq!(covered(|_| {}), 59_000_000);
    assert_eq!(
        covered(|file| file["nodes"][1]["callFrame"]["functionName"] = json!("")),
        558_000_000
    );
    let commonjs = |file: &mut Value| {
        file["nodes"][1]["callFrame"]["functionName"] = json!("");
        file["startTime"] = json!(1_790_000_000_000_000.5);
    };
    assert_eq!(covered(commonjs), 59_000_000);
    let with_program = |file: &mut Value| {
        let program = json!({"id": 9, "callFrame": {"functionName": "(program)"}});
        file["nodes"].as_array_mut().unwrap().push(program);
    };
    assert_eq!(covered(with_program), 558_000_000);
}

#[test]
fn profiles_of_v8_count_once_for_each_thread_and_time() {
    // The second profile, which is the third and fourth event, then samples only `print`.
    let of_print = |edit: fn(&mut Value)| {
        let file = edited("v8-two-profiles.json", |file| {
            file["traceEvents"][3]["args"]["data"]["cpuProfile"]["samples"] =
                json!([3, 3, 3, 3, 3]);
            edit(&mut file["traceEvents"][2]);
        });
        top("--samples --only print", file).json()["functions"][0]["self"].clone()
    };
    assert_eq!(of_print(|_| {}), 1_000_000);
    assert_eq!(of_print(|start| start["args"]["data"]["source"] = json!("Internal")), 4_000_000);
    assert_eq!(of_print(|start| start["tid"] = json!(41)), 5_000_000);
    assert_eq!(of_print(|start| start["args"]["data"]["startTime"] = json!(9000)), 5_000_000);
}

#[test]
fn the_tracks_of_samplys_cpus_count_once_when_they_are_asked_for() {
    for filter in ["--process CPU", "--thread CPU~0", "--thread CPU"] {
        assert_eq!(top(filter, example("samply-per-cpu.json")).json()["covered"], 4_000_000);
    }
}

#[test]
fn an_interval_is_believed_unless_the_timestamps_contradict_it() {
    let each = |gaps: &[f64], cpu: u64| {
        let file = edited("firefox-66.json", |file| {
            file["threads"][0]["samples"] = json!({"stack": vec![0; gaps.len()], "timeDeltas": gaps,
                "threadCPUDelta": vec![cpu; gaps.len()]});
        });
        top("", file).json()["covered"].as_u64().unwrap() / gaps.len() as u64
    };
    assert_eq!(each(&[0.5; 12], 0), 500_000);
    assert_eq!(each(&[10.0; 12], 0), 10_000_000);
    // A thread that waits: by its CPU times, or by its uneven gaps.
    assert_eq!(each(&[10.0; 12], 1000), 1_000_000);
    assert_eq!(each(&[1.0, 7.0, 30.0, 4.0].repeat(3), 0), 1_000_000);
}

#[test]
fn firefoxs_cpu_time_is_not_compared_with_its_wall_time() {
    let sandbox = Sandbox::new().with("a", example("firefox-cpu.json"));
    sandbox.run("a --cpu-time").prints(&["1.00 ms of CPU time"]);
    sandbox.run("export a --cpu-time -o cpu.selftime").ok();
    assert_eq!(sandbox.json("cpu.selftime --cpu-time")["covered"], 1_000_000);
    sandbox.run("diff cpu.selftime a").refuses(&["CPU time"]);
    top("--cpu-time", example("firefox-66.json")).refuses(&["no CPU time"]);
}

#[test]
fn the_latest_firefox_format_says_by_flags_which_columns_count() {
    let file = edited("firefox-66.json", |file| {
        let shared = &mut file["shared"];
        shared["stringArray"] = json!(["main", "run", "a.js", "b.js"]);
        shared["sources"] = json!({"filename": [2, 3]});
        shared["funcTable"] = json!({"name": [0, 1, 1], "flags": [0, 24, 24], "resource": [0, 0, 0],
            "source": [0, 0, 1], "lineNumber": [0, 3, 7]});
    });
    let names = pick(&top("", file).json(), "functions", &["name"]);
    assert_eq!(names, json!([["run (b.js:7)"], ["main"], ["run (a.js:3)"]]));
}

#[test]
fn what_is_made_of_samples_has_no_calls() {
    for name in ["pyspy-chrome.json", "pyinstrument.pstats", "python315-sampled.pstats"] {
        let sandbox = Sandbox::new().with("a", example(name));
        sandbox.run("export a -o saved.selftime").ok();
        for view in ["a", "saved.selftime", "a saved.selftime", "callers main a", "diff a a"] {
            let text = sandbox.json(view).to_string();
            let mut values = text.split("\"calls").skip(1).map(|it| it.split_once(':').unwrap().1);
            assert!(text.contains("\"calls") && values.all(|it| it.starts_with("null")), "{text}");
        }
        sandbox.run("a --columns p99").refuses(&["single calls"]);
    }
    let sandbox = Sandbox::new().with("a", example("pyspy-chrome.json"));
    sandbox.run("calls work a").refuses(&["single calls"]);
    assert_eq!(sandbox.json("threads a")["threads"][0]["calls"], Value::Null);
}

#[test]
fn the_time_of_a_caller_that_has_only_a_count_is_all_or_unknown() {
    let whole = example("profile-module.pstats");
    // `main` then makes one of the two calls.
    let count = whole.windows(4).position(|it| it == b"main").unwrap() + 4;
    let part = [&whole[..count], b"i\x01\0\0\0", &whole[count + 5..]].concat();
    let sandbox = Sandbox::new().with("whole", whole).with("part", part);
    sandbox.run("export part -o saved.selftime").ok();
    let callers = |input| {
        pick(&sandbox.json(&format!("callers walk {input}")), "callers", &["calls", "time"])
    };
    assert_eq!(callers("whole"), json!([[2, 30_000_000]]));
    assert_eq!(
        [callers("part"), callers("saved.selftime")],
        [json!([[1, null]]), json!([[1, null]])]
    );
    assert!(!sandbox.run("callers walk part").ok().contains("0 ns"));
}

#[test]
fn callers_are_unknown_without_stacks_and_absent_only_with_them() {
    let sandbox = Sandbox::new().with("flat", example("flat.perf")).with("deep", "main;sort 3\n");
    sandbox.run("export flat -o saved.selftime").ok();
    sandbox.run("callers sort saved.selftime").refuses(&["unknown", "-g"]);
    sandbox.run("callers sort deep --hide main").prints(&["Nothing calls it"]);
}

#[test]
fn speedscope_tells_its_number_of_samples_only_if_it_has_not_added_them_up() {
    let samples = |stacks: Value, weights: Value| {
        let profile = json!({"type": "sampled", "unit": "milliseconds", "samples": stacks, "weights": weights});
        let file =
            json!({"shared": {"frames": [{"name": "f"}, {"name": "g"}]}, "profiles": [profile]});
        top("", file.to_string()).json()["samples"].clone()
    };
    assert_eq!(samples(json!([[0], [0], [1]]), json!([9, 11, 10])), 3);
    assert_eq!(samples(json!([[0], [1], [0]]), json!([10, 10, 10])), 3);
    assert_eq!(samples(json!([[0], [1], [0]]), json!([10, 700, 30])), Value::Null);
    assert_eq!(samples(json!([[0], [1]]), json!([9000, 9000])), Value::Null);
}

#[test]
#[ignore = "needs Node.js"]
fn two_profilers_of_node_give_the_time_of_one() {
    let sandbox =
        Sandbox::new().with("fib.js", "const f = (n) => n < 2 ? n : f(n - 1) + f(n - 2); f(34);");
    let record = "node --cpu-prof --cpu-prof-name one.json --trace-event-file-pattern both.json \
        --trace-event-categories disabled-by-default-v8.cpu_profiler fib.js";
    sandbox.shell(record).ok();
    let time =
        |input| sandbox.json(&format!("{input} --only ^f$"))["functions"][0]["self"].as_f64();
    let ratio = time("both.json --samples").unwrap() / time("one.json").unwrap();
    assert!((0.7..1.4).contains(&ratio), "{ratio}");
}
