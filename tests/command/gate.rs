//! `diff`, and the gate.

use selftime::{Analyzer, Diff};
use serde_json::json;

use crate::support::{CLASSIC, Sandbox, chrome, pick};

/// Calls one after the other, with their lengths in microseconds.
fn trace(lengths: &[(&str, u64)]) -> String {
    let calls = (0..).step_by(10_000_000).zip(lengths);
    chrome(&calls.map(|(at, &(name, length))| (name, at, at + 1000 * length)).collect::<Vec<_>>())
}

fn sides(base: &[(&str, u64)], new: &[(&str, u64)]) -> Sandbox {
    Sandbox::new().with("base", trace(base)).with("new", trace(new))
}

#[test]
fn a_diff_tells_called_more_from_got_slower() {
    let sandbox = sides(
        &[("slower", 100), ("more", 10), ("gone", 40), ("same", 5)],
        &[("slower", 150), ("more", 10), ("more", 10), ("fresh", 20), ("same", 5)],
    );
    let result = sandbox.json("diff base new");
    let changes = json!([
        ["slower", "changed", 50_000, 50.0, 0],
        ["gone", "vanished", -40_000, -100.0, -1],
        ["fresh", "new", 20_000, null, 1],
        ["more", "changed", 10_000, 100.0, 1],
        ["same", "unchanged", 0, 0.0, 0]
    ]);
    let keys = ["name", "status", "self_change", "percent_change", "calls_change"];
    assert_eq!(pick(&result, "functions", &keys), changes);
    assert_eq!(result["covered_change"], 40_000);
    sandbox.run("diff base new --format csv").exits(0).prints(&["gone,", "-40000"]);
    sandbox.run("diff base new --format markdown").exits(0).prints(&["| `slower` |", "+50.0%"]);

    let [base, new] =
        ["base", "new"].map(|side| Analyzer::new().analyze_path(sandbox.path(side)).unwrap());
    assert_eq!(Diff::new(&base, &new).unwrap().changes()[1].name(), "gone");
}

#[test]
fn the_gate_names_what_grew_even_where_the_sum_stayed() {
    let sandbox =
        sides(&[("a", 1000), ("b", 1000), ("tiny", 2)], &[("a", 1200), ("b", 796), ("tiny", 6)]);
    let gate = |options: &str| sandbox.run(&format!("diff base new --fail-over {options}"));
    let run = gate("10%");
    run.exits(1).says(&["a grew from 1.00 ms to 1.20 ms (+20.0%)"]);
    assert!(!run.err.contains("tiny"));
    gate("20%").exits(0);
    gate("19.999%").exits(1);
    gate("0.2ms").exits(0);
    gate("199us").exits(1);
    gate("20% --min-change 1us").exits(1).says(&["tiny"]);
    gate("10").refuses(&["--fail-over", "unit"]);
    let result: serde_json::Value = serde_json::from_str(&gate("10% --format json").out).unwrap();
    assert_eq!((&result["passed"], &result["failures"]), (&json!(false), &json!(["a"])));
}

#[test]
fn a_new_function_is_judged_by_the_least_change_alone() {
    let sandbox = sides(&[("f", 1000)], &[("f", 1000), ("large", 10), ("small", 9)]);
    let run = sandbox.run("diff base new --fail-over 5s");
    assert!(!run.exits(1).says(&["large is new"]).err.contains("small"));
    run.prints(&["under --min-change 10.0 µs: small +9.00 µs."]);
}

#[test]
fn the_gate_never_passes_by_accident() {
    let sound = trace(&[("f", 100), ("g", 100)]);
    let open = r#"[{"ph":"B","name":"f","ts":0},{"ph":"X","name":"g","ts":1,"dur":5},"#;
    let lossy = format!(r#"{{"traceEvents":{sound},"viztracer_metadata":{{"overflow":true}}}}"#);
    let sandbox = Sandbox::new()
        .with("sound", &sound)
        .with("empty", "")
        .with("no-calls", "[]")
        .with("cut", &sound[..sound.len() - 5])
        .with("crashed", open)
        .with("lossy", lossy)
        .with("ticks", CLASSIC)
        .with("folder/sound", &sound)
        .with("folder/broken", &sound[..20])
        .with("unbracketed", sound.trim_end_matches(']'));
    for side in ["absent", "empty", "no-calls", "cut", "crashed", "lossy", "ticks", "folder"] {
        let is_saved = sandbox.run(&format!("export {side} -o {side}.selftime")).code == Some(0);
        assert_eq!(is_saved, !["absent", "empty", "no-calls"].contains(&side));
        for side in [side.to_owned(), format!("{side}.selftime")] {
            sandbox.run(&format!("diff sound {side} --fail-over 10%")).refuses(&[&side]);
            sandbox.run(&format!("diff {side} sound --fail-over 10%")).refuses(&[&side]);
        }
    }
    for filter in
        ["--focus z", "--hide z", "--rename z=>y", "--thread z", "--process z", "--since 9s"]
    {
        sandbox.run(&format!("diff sound sound --fail-over 10% {filter}")).refuses(&["filter"]);
    }
    sandbox.run("diff sound unbracketed --fail-over 10%").exits(0);
    sandbox.run("diff sound cut").exits(0).says(&["truncated"]);
}

#[test]
fn a_dead_trace_in_a_directory_stops_the_gate() {
    let (sound, metadata) = (trace(&[("f", 100)]), r#"[{"ph":"M","name":"thread_name","pid":1},"#);
    for (name, dead) in
        [("json", "["), ("json", "\n"), ("json", metadata), ("gz", "\0\0\0"), ("csv", "")]
    {
        let sandbox =
            Sandbox::new().with("new/a.json", &sound).with(&format!("new/b.{name}"), dead);
        sandbox.run("diff new/a.json new --fail-over 10%").refuses(&[&format!("b.{name}")]);
    }
}

#[test]
fn damage_that_could_hide_growth_stops_the_gate() {
    let events = "time,event,function\n0,start,main\n1,start,f\n90,end,f\n";
    let sandbox = Sandbox::new()
        .with("log", CLASSIC)
        .with("crashed-log", "0:start:0\n1:start:2\n")
        .with("capture", events)
        .with("crashed-capture", events.replace("90,end,f\n", ""))
        .with("calls", "name,start,duration\nf,0,100\ng,100,100\n")
        .with("garbled-calls", "name,start,duration\nf,0,100\ng,100,#VALUE!\n");
    let gate = |sides: &str| sandbox.run(&format!("diff {sides} --fail-over 10%"));
    gate("log crashed-log").refuses(&["truncated"]);
    gate("capture crashed-capture").refuses(&["unclosed calls"]);
    gate("calls garbled-calls").refuses(&["cannot be read"]);
    gate("capture capture").exits(0);
}

#[test]
fn a_thread_must_be_on_both_sides() {
    let table = |thread| format!("name,start,end,thread\nf,0,9,1\ng,0,9,{thread}\n");
    let sandbox = Sandbox::new().with("base", table(2)).with("new", table(3));
    sandbox.run("diff base new --fail-over 10% --thread 1").exits(0);
    sandbox
        .run("diff base new --fail-over 10% --thread 1 --thread 2")
        .refuses(&["new", "--thread 2"]);
}

#[test]
fn repeated_runs_tell_change_from_noise() {
    let sandbox = Sandbox::new();
    let noisy = [[100, 300, 110, 290, 120, 280, 130], [105, 295, 115, 285, 275, 125, 270]];
    for (side, (steady, noisy)) in
        ["base", "new"].into_iter().zip([1000, 1200].into_iter().zip(noisy))
    {
        for (run, noisy) in (0..).zip(noisy) {
            let text = trace(&[("steady", steady + run), ("noisy", noisy)]);
            sandbox.write(&format!("{side}/{run}.json"), &text);
            sandbox.write(&format!("few-{side}/{}/trace.json", run % 3), &text);
        }
    }
    let run = sandbox.run("diff base new --runs --fail-over 10%");
    assert!(!run.exits(1).says(&["steady grew"]).err.contains("noisy"));
    let keys = ["name", "q1_before", "self_before", "q3_before", "self_after"];
    let spread = json!([
        ["steady", 1_001_000, 1_003_000, 1_005_000, 1_203_000],
        ["noisy", 110_000, 130_000, 290_000, 270_000]
    ]);
    assert_eq!(pick(&sandbox.json("diff base new --runs"), "functions", &keys), spread);
    sandbox.run("diff base base --runs --fail-over 10%").exits(0);
    sandbox
        .run("diff few-base few-new --runs --fail-over 10%")
        .refuses(&["too few runs", "at least 4"]);
    sandbox.run("diff base/0.json new --runs").refuses(&["directory"]);
}

#[test]
fn runs_fail_on_a_slowdown_that_is_steady_only_in_its_sum() {
    let sandbox = Sandbox::new();
    for (side, sum) in [("base", 1000), ("new", 1200)] {
        for run in 0..8 {
            let part = 100 + 100 * if sum == 1000 { run } else { 8 - run };
            sandbox.write(&format!("{side}/{run}"), trace(&[("f", part), ("g", sum - part)]));
        }
    }
    let gate = |new| sandbox.run(&format!("diff base {new} --runs --fail-over 10%"));
    gate("new").exits(1).prints(&["The gate fails: the covered time grew too much."]);
    gate("base").exits(0);
}
