//! `explain` for students: both usual solutions, recursion and repairs.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{CLASSIC, Run, Sandbox, chrome, pick, rows};

fn explain(arguments: &str, input: &str) -> Run {
    Sandbox::new().pipe(&format!("explain {arguments}"), input)
}

#[test]
fn by_durations_a_call_goes_to_its_function_and_comes_off_its_caller() {
    explain("--method durations", CLASSIC).prints(&[
        "call    [2, 6): 5 − 2 + 1 = 4\n   credit  4 to 1, 4 off 0\n   totals  0: -4, 1: 4\n",
        "call    [0, 7): 6 − 0 + 1 = 7\n   credit  7 to 0\n   totals  0: 3, 1: 4\n",
        "Result, by id: [3, 4]",
    ]);
}

#[test]
fn the_durations_add_up_to_the_self_times_with_crossing_calls_and_filters() {
    let mut random = fastrand::Rng::with_seed(13);
    for filter in ["", "--hide b", "--focus a", "--since 20ns --until 70ns"].repeat(8) {
        let calls = (0..12).map(|_| {
            let start = random.u64(..80);
            (["a", "b", "c"][random.usize(..3)], start, start + random.u64(..40))
        });
        let trace = chrome(&calls.collect::<Vec<_>>());
        let result = explain(&format!("--method durations --format json {filter}"), &trace).json();
        let sum = |rows: &mut dyn Iterator<Item = &Value>| {
            let mut sums = BTreeMap::<String, i64>::new();
            for row in rows {
                *sums.entry(row["name"].to_string()).or_default() += row["self"].as_i64().unwrap();
            }
            sums.retain(|_, sum| *sum != 0);
            sums
        };
        let ends = rows(&result, "steps").iter().filter(|step| step["event"] == "end");
        let changes = sum(&mut ends.flat_map(|step| rows(&step["call"], "changes")));
        assert_eq!(changes, sum(&mut rows(&result, "functions").iter()), "{filter} {trace}");
    }
}

#[test]
fn the_timeline_tells_nested_calls_of_a_recursion_apart() {
    let log = "0:start:0 0:start:2 0:end:5 0:end:6";
    explain("", log).prints(&["\n0     # # - - - - #\n0 ↳2  . . # # # # .\n"]);
    let timeline = &explain("--format json", log).json()["timeline"];
    assert_eq!(pick(timeline, "rows", &["name", "ticks"]), json!([["0", "#######"]]));
    let levels = pick(timeline, "levels", &["level", "ticks"]);
    assert_eq!(levels, json!([[1, "##----#"], [2, "..####."]]));
}

#[test]
fn repaired_and_ignored_entries_are_marked() {
    let log = "2:end:0 0:start:1 1:start:2 0:end:5 1:end:6";
    explain("", log).prints(&[
        "   2:end:0  (ignored: it has no open call)\n\n1. 0:start:1\n",
        "3. 1:end:5  (repair: the input lacks this end)\n",
        "4. 0:end:5\n",
        "   1:end:6  (ignored: it has no open call)\n",
    ]);
    let result = explain("--format json", log).json();
    let ignored = pick(&result, "ignored", &["name", "time", "steps_before"]);
    assert_eq!(ignored, json!([["2", 0, 0], ["1", 6, 4]]));
    assert_eq!(pick(&result, "steps", &["repair"]), json!([[false], [false], [true], [false]]));
}

#[test]
fn an_ignored_end_may_have_no_name() {
    let trace = r#"[{"ph":"E","ts":0}, {"ph":"B","name":"a","ts":1}, {"ph":"E","ts":2}]"#;
    let result = explain("--format json", trace).json();
    assert_eq!(pick(&result, "ignored", &["name", "time"]), json!([["", 0]]));
    Sandbox::new().pipe("export -o page.html", trace).ok();
}

#[test]
fn repairs_are_marked_in_traces_too() {
    let event = |name, phase, time| json!({"name": name, "ph": phase, "ts": time});
    let pairs = json!([event("a", "B", 0), event("b", "E", 1)]).to_string();
    explain("", &pairs).prints(&["b:end:1000  (ignored", "a:end:1000  (repair"]);
    let unfinished = json!([event("a", "X", 0), {"name": "b", "ph": "X", "ts": 1, "dur": 1}]);
    explain("", &unfinished.to_string()).prints(&["b:end:2000\n", "a:end:2000  (repair"]);
}

#[test]
fn each_example_of_a_paste_is_explained() {
    let paste = "f(['0:start:0', '0:end:1'])\nf(['0:start:0', '0:end:2'])";
    explain("", paste).prints(&["Example 1\n", "by id: [2]\n\nExample 2\n", "by id: [3]"]);
    explain("--format json", paste).refuses(&["several examples"]);
}

#[test]
fn a_deep_stack_says_how_much_of_it_is_not_shown() {
    let log: String = (0..40).map(|depth| format!("{depth}:start:{depth}\n")).collect();
    explain("", &log).prints(&["→ [… 32 more, 32, 33, 34, 35, 36, 37, 38, 39]"]);
}
