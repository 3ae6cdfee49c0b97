//! The one filter vocabulary.

use serde_json::{Value, json};

use crate::support::{CLASSIC, Sandbox, answer, chrome, chrome_of, event, rows, top, workload};

fn two_processes() -> Sandbox {
    let on = |mut event: Value, [pid, tid]: [u32; 2], category: &str, detail: &str| {
        (event["pid"], event["tid"]) = (pid.into(), tid.into());
        (event["cat"], event["args"]) = (category.into(), json!({"detail": detail}));
        event
    };
    let name = |kind, pid, tid, name| json!({"ph": "M", "name": kind, "pid": pid, "tid": tid, "args": {"name": name}});
    let trace = json!([
        on(event("load", 1000, 1100), [1, 11], "io", "a.h"),
        on(event("load", 1020, 1050), [1, 11], "io", "b.h"),
        on(event("draw", 1500, 1507), [1, 12], "gpu", "a.h"),
        on(event("draw", 1500, 1502), [2, 21], "gpu", "a.h"),
        name("thread_name", 1, 12, "worker"),
        name("thread_name", 2, 21, "worker"),
        name("process_name", 2, 0, "helper"),
    ]);
    Sandbox::new().with("t", trace.to_string())
}

#[test]
fn threads_and_processes_go_by_name_or_id() {
    let sandbox = two_processes();
    for (filter, figures) in [
        ("--thread worker", [2, 9, 9]),
        ("--thread 12", [1, 7, 7]),
        ("--thread 12 --thread 21", [2, 9, 9]),
        ("--process helper", [1, 2, 2]),
        ("--process 1 --thread worker", [1, 7, 7]),
        // The window counts from the file's first call, which is on another thread.
        ("--thread 12 --since 503ns", [0, 4, 4]),
    ] {
        assert_eq!(
            sandbox.answer(&format!("t {filter}")),
            answer(&[("draw", figures)]),
            "{filter}"
        );
    }
    sandbox.run("t --thread wroker").says(&["--thread", "wroker", "matches nothing"]);
}

#[test]
fn by_decides_what_a_row_is() {
    let sandbox = two_processes();
    assert_eq!(
        sandbox.answer("t --by category"),
        answer(&[("io", [2, 100, 100]), ("gpu", [2, 9, 9])])
    );
    let details =
        [("load: a.h", [1, 70, 100]), ("load: b.h", [1, 30, 30]), ("draw: a.h", [2, 9, 9])];
    assert_eq!(sandbox.answer("t --by name,arg:detail"), answer(&details));
    assert_eq!(sandbox.answer("t --by file"), answer(&[("t", [4, 109, 109])]));
    assert_eq!(sandbox.answer("t --by process").len(), 2);
    let threads = sandbox.answer("t --by thread");
    assert_eq!(threads.keys().filter(|label| label.contains("worker")).count(), 2);
    assert_eq!(threads.len(), 3);
    sandbox.run("t --by colour").refuses(&["colour", "arg:KEY"]);
}

#[test]
fn adjoining_windows_add_up_to_the_whole() {
    let (calls, whole) = workload(5, 400);
    let sandbox = Sandbox::new().with("t", chrome_of(&calls));
    for edge in
        [0, calls[300].start - calls[0].start, calls[300].end - calls[0].start, 77_777, 1 << 40]
    {
        let halves = ["until", "since"].map(|side| sandbox.answer(&format!("t --{side} {edge}ns")));
        for (name, figures) in &whole {
            let sum = |figure: usize| {
                halves.iter().filter_map(|half| Some(half.get(name)?[figure])).sum::<u64>()
            };
            assert_eq!([0, 1, 2].map(sum), *figures, "{name} at {edge}");
        }
    }
    top("--since 1 --until 4", CLASSIC).gives(&[("0", [0, 1, 3]), ("1", [1, 2, 2])], "");
    top("--since 1ms", CLASSIC).refuses(&["--since", "ticks"]);
    sandbox.run("t --since 5").refuses(&["--since", "unit"]);
}

#[test]
fn focus_hide_and_rename() {
    let calls = [
        ("main", 0, 100),
        ("sort<int>", 10, 60),
        ("swap", 15, 55),
        ("sort<char>", 20, 40),
        ("swap", 70, 90),
    ];
    let trace = chrome(&calls);
    let (outer, inner) = (("sort<int>", [1, 10, 50]), ("sort<char>", [1, 20, 20]));
    top("--focus int", &trace)
        .gives(&[("main", [0, 0, 50]), outer, inner, ("swap", [1, 20, 40])], "");
    top("--hide swap", &trace)
        .gives(&[("main", [1, 50, 100]), ("sort<int>", [1, 30, 50]), inner], "");
    let merged = [("main", [1, 30, 100]), ("sort<…>", [2, 30, 50]), ("exchange", [2, 40, 60])];
    top("--rename (\\w+)<.*>=>$1<…> --rename swap=>exchange", &trace).gives(&merged, "");
    top("--focus (", &trace).refuses(&["--focus"]);
    top("--rename swap", &trace).refuses(&["=>"]);
}

#[test]
fn every_view_and_export_takes_the_filters() {
    let sandbox = Sandbox::new().with("t", chrome_of(&workload(6, 300).0));
    let filters = "--thread 5332 --since 9us --hide 1$ --rename _.*=> --by name,category";
    let flat = sandbox.json(&format!("top t {filters}"));
    let name = rows(&flat, "functions")[0]["name"].as_str().unwrap().replace(' ', "~");
    for view in ["tree t", "explain t", &format!("callers {name} t")] {
        assert_eq!(
            sandbox.json(&format!("{view} {filters}"))["covered"],
            flat["covered"],
            "{view}"
        );
    }
    assert_eq!(sandbox.json(&format!("diff t t {filters}"))["covered_after"], flat["covered"]);
    sandbox.run(&format!("export t -o t.selftime {filters}")).ok();
    assert_eq!(sandbox.json("t.selftime"), flat);
}
