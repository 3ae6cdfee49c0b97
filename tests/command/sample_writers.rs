//! What particular samplers do oddly, beyond the cases in `tests/data/sample-writers`.

use std::fs;

use serde_json::{Value, json};

use crate::answers::data;
use crate::support::{Run, Sandbox, pick, top};

fn example(name: &str) -> Vec<u8> {
    fs::read(data("sample-writers").join(name)).unwrap()
}

/// By falling self time: name, self and total.
fn times(run: &Run) -> Value {
    pick(&run.json(), "functions", &["name", "self", "total"])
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
