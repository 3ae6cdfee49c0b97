//! Each problem is repaired, counted, placed and told.

use serde_json::json;

use crate::support::{Sandbox, chrome, chrome_of, gzip, top, workload, zstd};

#[test]
fn a_problem_has_a_count_a_first_place_and_the_time_affected() {
    let trace = chrome(&[("a", 0, 100), ("b", 60, 130), ("c", 200, 300), ("d", 290, 310)]);
    let second = trace.find("},{").unwrap() + 2;
    let sandbox = Sandbox::new().with("traces/t.json", trace);
    let run = sandbox.run("traces/t.json --format json");
    let first = json!({"file": "t.json", "byte": second});
    assert_eq!(
        run.json()["problems"],
        json!([{"kind": "overlap", "count": 2, "first": first, "time": 50}])
    );
    run.says(&["warning: overlap (2 times, affecting 50 ns", &format!("t.json at byte {second}")]);
    assert_eq!(run.err.lines().count(), 1);
    sandbox.run("traces/t.json --strict").refuses(&["overlap", "t.json"]);

    let problem = &top("", "0:start:0\n0:end:1\n\n5:end:2\n").json()["problems"][0];
    assert_eq!(problem["first"]["line"], 4);
}

#[test]
fn events_without_a_usable_field_are_left_out() {
    let trace = r#"[{"ph":"X","name":"a","ts":0,"dur":5},{"ph":"X","name":"no time","dur":1},
        {"ph":"B","name":"b","ts":"soon"},{"ph":"X","ts":1,"dur":1}]"#;
    top("", trace)
        .gives(&[("a", [1, 4000, 5000]), ("(unnamed)", [1, 1000, 1000])], "invalid-event 2");
}

#[test]
fn an_overflow_of_viztracer_warns_of_overstated_parents() {
    let trace = |overflow| {
        let events = chrome(&[("f", 0, 5)]);
        format!(r#"{{"traceEvents":{events},"viztracer_metadata":{{"overflow":{overflow}}}}}"#)
    };
    top("", trace(true)).gives(&[("f", [1, 5, 5])], "lost-events 1").says(&["overstated"]);
    top("", trace(false)).is_quiet().exits(0);
}

#[test]
fn samples_are_said_to_be_left_out() {
    let trace =
        r#"[{"ph":"X","name":"RunTask","ts":0,"dur":5},{"ph":"P","name":"ProfileChunk","ts":1}]"#;
    top("", trace).says(&["JavaScript", "not counted"]).exits(0);
}

#[test]
fn compressed_members_follow_each_other_and_a_cut_is_told() {
    let (calls, answer) = workload(1, 3000);
    let trace = chrome_of(&calls);
    let (first, second) = trace.split_at(trace.len() / 3);
    for compress in [|text: &str| gzip(text), |text: &str| zstd(text)] {
        let whole = [compress(first), compress(second)].concat();
        assert_eq!(top("", &whole).is_quiet().answer(), answer);
        assert!(top("", &whole[..whole.len() * 3 / 4]).problems().contains("truncated 1"));
    }
}

#[test]
fn compressed_data_that_is_corrupt_is_never_taken_for_sound() {
    let mut bytes = gzip(chrome(&[("f", 0, 5)]));
    let checksum = bytes.len() - 6;
    bytes[checksum] ^= 1;
    let run = top("", bytes);
    assert!(run.code == Some(2) || !run.problems().is_empty());
    assert_ne!(run.err, "");
}

#[test]
fn zeros_may_follow_a_gzip_member_and_nothing_else_may() {
    let trace = chrome(&[("f", 0, 5)]);
    let (first, second) = trace.split_at(9);
    for zeros in [1, 20, 200_000].map(|count| vec![0; count]) {
        let padded = [gzip(first), zeros.clone(), gzip(second), zeros].concat();
        top("", &padded).is_quiet().gives(&[("f", [1, 5, 5])], "");
        top("", [&padded, &b"no gzip member"[..]].concat()).refuses(&["corrupt"]);
    }
}

#[test]
fn nested_unclosed_calls_in_ftrace_affect_each_instant_once() {
    let trace = "# tracer: function_graph
 0)               |  a() {
 0)               |    b() {
 0)   5.000 us    |      c();
";
    let run = top("", trace);
    assert_eq!(run.problems(), "unclosed-call 2");
    assert_eq!(run.json()["problems"][0]["time"], 5000);
}

#[test]
fn an_unfinished_call_has_no_say_in_how_its_track_is_ordered() {
    let trace = r#"[{"ph":"X","name":"unfinished","ts":20},
        {"ph":"X","name":"first","ts":2,"dur":1},
        {"ph":"X","name":"inner","ts":0,"dur":9}, {"ph":"X","name":"outer","ts":0,"dur":9}]"#;
    let answer = top("", trace).answer();
    assert_eq!([answer["inner"][1], answer["outer"][1]], [8000, 0]);
}

#[test]
fn an_overlap_names_its_calls() {
    let run = top("", chrome(&[("load", 0, 100), ("draw", 60, 130), ("late", 70, 140)]));
    run.says(&["`draw` starts in `load` and outlasts it"]);
    assert_eq!(run.json()["problems"][0]["time"], 40);
}

#[test]
fn unclosed_calls_affect_each_instant_once() {
    let log = "a:start:0\nb:start:1\nc:start:2\nb:end:3\nd:start:6\nd:end:9\n";
    let events = r#"[{"ph":"B","name":"a","ts":0},{"ph":"B","name":"b","ts":0.002},
        {"ph":"X","name":"c","ts":0.003},{"ph":"X","name":"d","ts":0.004,"dur":0.006}]"#;
    for input in [log, events] {
        assert_eq!(top("", input).json()["problems"][0]["time"], 10);
    }
}
