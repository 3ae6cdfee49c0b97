//! What a function is: its name and place, its label, and the line that was running.

use serde_json::{Value, json};

use crate::support::{CLASSIC, Sandbox, chrome, pick, rows};

const JOBS: &str = include_str!("../../samples/jobs.cpuprofile");
const MS: u64 = 1_000_000;

/// Each row's label and self time, from the top.
fn ranking(sandbox: &Sandbox, arguments: &str) -> Value {
    pick(&sandbox.json(arguments), "functions", &["name", "self"])
}

/// A text of `perf script` with one sample of 1 ns for each stack, whose lines are given innermost
/// first.
fn perf(stacks: &[&[&str]]) -> String {
    let line = |text: &&str| {
        if text.starts_with("  ") { format!("{text}\n") } else { format!("\t{text}\n") }
    };
    let sample = |stack: &&[&str]| {
        format!("app 7 1.5: 1 cpu-clock:\n{}\n", stack.iter().map(line).collect::<String>())
    };
    stacks.iter().map(sample).collect()
}

#[test]
fn functions_that_only_share_a_name_are_different_rows() {
    let sandbox = Sandbox::new().with("jobs", JOBS);
    let keys = ["name", "self", "total", "bare_name", "file", "line", "column", "object"];
    let expected = json!([
        ["parse", 5 * MS, 5 * MS, "parse", "file:///app/csv.js", 3, 15, null],
        ["run (jobs.js:7)", 3 * MS, 8 * MS, "run", "file:///app/jobs.js", 7, 13, null],
        ["run (mail.js:18)", 2 * MS, 2 * MS, "run", "file:///app/mail.js", 18, 13, null]
    ]);
    sandbox.run("export jobs -o saved.selftime").ok();
    for input in ["jobs", "saved.selftime"] {
        assert_eq!(pick(&sandbox.json(input), "functions", &keys), expected, "{input}");
        let by_file = sandbox.json(&format!("{input} --by file,name"));
        assert_eq!(
            by_file["functions"][1]["by"],
            json!({"file": input, "name": "run (jobs.js:7)"})
        );
        let callees =
            pick(&sandbox.json(&format!("callers run~(jobs.js:7) {input}")), "callees", &["name"]);
        assert_eq!(callees, json!([["parse"]]));
    }
}

#[test]
fn labels_follow_from_all_the_inputs_in_any_order() {
    let sandbox = Sandbox::new()
        .with("a", perf(&[&["1 step (/x/app)"], &["1 copy (/lib/libc.so.6)"]]))
        .with("b", perf(&[&["1 step (/y/app)"], &["1 copy (/lib/libc.so.6)"]]));
    assert_eq!(ranking(&sandbox, "a"), json!([["copy", 1], ["step", 1]]));
    sandbox.run("export a -o a.selftime").ok();
    for inputs in ["a b", "b a", "a.selftime b"] {
        let expected = json!([["copy", 2], ["step (x/app)", 1], ["step (y/app)", 1]]);
        assert_eq!(ranking(&sandbox, inputs), expected, "{inputs}");
    }
}

#[test]
fn a_pattern_meets_a_place_only_if_it_spells_it() {
    let sandbox = Sandbox::new().with("jobs", JOBS);
    sandbox.run("export jobs -o saved.selftime").ok();
    let [parse, jobs, mail] = [("parse", 5), ("run (jobs.js:7)", 3), ("run (mail.js:18)", 2)]
        .map(|(name, time)| json!([name, time * MS]));
    for input in ["jobs", "saved.selftime"] {
        for (filter, expected) in [
            (r"--focus run~\(mail", json!([["run", 2 * MS]])),
            (r"--hide mail\.js", json!([parse, ["run", 3 * MS]])),
            ("--hide ^run$", json!([parse])),
            ("--hide csv", json!([parse, jobs, mail])),
            ("--only mail", json!([mail])),
            ("--only ^run$", json!([jobs, mail])),
            (r"--rename ~\(.*=>", json!([parse, ["run", 5 * MS]])),
            ("--rename run=>go", json!([["go", 5 * MS], parse])),
            (r"--rename ^run~\(mail.*=>send", json!([parse, ["run", 3 * MS], ["send", 2 * MS]])),
        ] {
            assert_eq!(
                ranking(&sandbox, &format!("{input} {filter}")),
                expected,
                "{input} {filter}"
            );
        }
    }
}

#[test]
fn a_budget_on_a_name_is_for_each_function_of_that_name() {
    let steps = |count| {
        perf(&[vec![&["1 step (/app)"][..]; count], vec![&["1 step (/lib.so)"]; 500]].concat())
    };
    let sandbox = Sandbox::new().with("base", steps(500)).with("new", steps(1000));
    sandbox.run("diff base base --fail-total ^step$=10%").ok();
    sandbox.run("diff base new --fail-total ^step$=10%").exits(1).says(&["step (app)"]);
}

#[test]
fn a_renamed_function_merges_with_those_of_its_new_name_and_recursion_counts_once() {
    let evented = json!({
        "shared": {"frames": [{"name": "run", "file": "a.py", "line": 1}, {"name": "parse", "file": "a.py", "line": 5}, {"name": "rest"}]},
        "profiles": [{"type": "evented", "unit": "nanoseconds", "events": [
            {"type": "O", "frame": 0, "at": 0}, {"type": "O", "frame": 1, "at": 1},
            {"type": "C", "frame": 1, "at": 2}, {"type": "C", "frame": 0, "at": 2},
            {"type": "O", "frame": 2, "at": 2}, {"type": "C", "frame": 2, "at": 9}
        ]}]
    });
    let sandbox = Sandbox::new()
        .with(
            "perf",
            perf(&[&["1 parse (/app)", "2 run (/app)"], &["2 run (/app)"], &["3 rest (/app)"]]),
        )
        .with("evented", evented.to_string());
    sandbox.run("export perf -o saved.selftime").ok();
    for input in ["perf", "saved.selftime", "evented"] {
        let found = sandbox.run(&format!("{input} --rename parse=>run --only run --format json"));
        assert_eq!(
            pick(&found.json(), "functions", &["name", "self", "total"]),
            json!([["run", 2, 2]]),
            "{input}"
        );
        assert!(!found.err.contains("twice"), "{}", found.err);
    }
}

#[test]
fn inlined_code_is_of_the_object_that_it_was_inlined_in() {
    let (inlined, called) =
        (["5 mix+0x5 (inlined)", "5 main+0x5 (/app)"], ["9 mix (/app)", "6 main (/app)"]);
    let sandbox = Sandbox::new().with("perf", perf(&[&inlined, &called]));
    assert_eq!(
        pick(&sandbox.json("perf"), "functions", &["name", "self", "object"]),
        json!([["mix", 2, "/app"], ["main", 0, "/app"]])
    );
}

#[test]
fn what_is_no_part_of_a_function_is_no_part_of_its_row() {
    for (stacks, expected) in [
        ("a;f_[j] 1\na;f_[i] 2", "f"),
        ("a;f+0x10 1\na;f+0x2f 2", "f"),
        ("a;m::f::h0123456789abcdef 1\na;m::f::hfedcba9876543210 2", "m::f"),
        ("a;A$$Lambda$1/0x0800.run 1\na;A$$Lambda$2/0x0900.run 2", "A$$Lambda.run"),
        ("a;_ZN1m1fEi 1\na;m::f(int) 2", "m::f(int)"),
        ("a;libz.so.1+0x10 1\na;libz.so.1+0x2f 2", "[unknown] (libz.so.1)"),
        ("a;f (a.py:3) 3", "f (a.py)"),
        ("a;f (/a.py:3) 1\na;f (/a.py:4) 2", "f (/a.py)"),
        ("a;f - a.rb:3 1\na;f - a.rb:4 2", "f - a.rb"),
        // As a trace of VizTracer is exported: the line is the function's first.
        ("a;f (/a.py:3) 3", "f (/a.py:3)"),
    ] {
        let sandbox = Sandbox::new().with("stacks", stacks);
        assert_eq!(ranking(&sandbox, "stacks"), json!([[expected, 3], ["a", 0]]));
    }
    let calls = [("ProfilerStep#1", 0, 1), ("ProfilerStep#2", 1, 3), ("_Z4gemmv", 3, 4)];
    let sandbox = Sandbox::new().with("t", chrome(&calls));
    assert_eq!(ranking(&sandbox, "t"), json!([["ProfilerStep", 3], ["gemm()", 1]]));
    assert_eq!(ranking(&sandbox, "t --focus Step#2"), json!([["ProfilerStep#2", 2]]));
}

#[test]
fn a_name_that_spells_its_place_gives_it_as_fields() {
    let calls =
        [("safe (/opt/queens.py:3)", 0, 3), ("nn/model.py(12): forward", 3, 5), ("len", 5, 6)];
    let found = Sandbox::new().with("t", chrome(&calls)).json("t");
    let places =
        json!([["safe", "/opt/queens.py", 3], ["forward", "nn/model.py", 12], [null, null, null]]);
    assert_eq!(pick(&found, "functions", &["bare_name", "file", "line"]), places);
    assert_eq!(rows(&found, "functions")[0]["name"], calls[0].0);
}

#[test]
fn rows_go_by_the_line_that_was_running() {
    let speedscope = json!({
        "profiles": [{"type": "sampled", "unit": "none", "samples": [[0], [1], [1]], "weights": [1, 1, 1]}],
        "shared": {"frames": [{"name": "f", "file": "/a.py", "line": 3}, {"name": "f", "file": "/a.py", "line": 4}]},
        "exporter": "py-spy@0.4.4"
    });
    let inlined = ["5 mix+0x5", "  a.h:3 (inlined)", "5 main+0x5 (/app)", "  a.c:8"];
    let flat = "  app 7 1.5: 1 cpu-clock: 55 f+0x1 (/app)\n  a.c:3\n  app 7 1.6: 2 cpu-clock: 56 f+0x2 (/app)\n  a.c:4\n";
    let node = json!({"id": 1, "callFrame": {"functionName": "f", "url": "a.js", "lineNumber": 0}});
    let data = json!({"cpuProfile": {"nodes": [node], "samples": [1, 1, 1]}, "timeDeltas": [0, 1, 2], "lines": [3, 4, 3]});
    let devtools = json!([
        {"name": "Profile", "ph": "P", "pid": 1, "tid": 1, "id": "1", "ts": 0, "args": {"data": {"startTime": 0}}},
        {"name": "ProfileChunk", "ph": "P", "pid": 1, "tid": 1, "id": "1", "ts": 9, "args": {"data": data}}
    ]);
    let event = |phase, line, time| json!({"args": {"filename": "/a.py", "line": line}, "cat": "py-spy", "name": "f", "ph": phase, "pid": 1, "tid": 1, "ts": time});
    let py_spy = json!([event("B", 3, 0), event("E", 3, 1), event("B", 4, 1), event("E", 4, 3)]);
    let jobs = [
        ("parse: csv.js:6", 4),
        ("run (jobs.js:7): jobs.js:8", 3),
        ("run (mail.js:18): mail.js:19", 2),
        ("parse: csv.js:4", 1),
        ("run (jobs.js:7)", 0),
    ];
    for (input, flags, expected) in [
        (
            "f (a.py:3) 1\nf (a.py:4) 2\n".to_owned(),
            "",
            json!([["f (a.py): a.py:4", 2], ["f (a.py): a.py:3", 1]]),
        ),
        (speedscope.to_string(), "", json!([["f: a.py:4", 2], ["f: a.py:3", 1]])),
        (
            perf(&[
                &inlined,
                &inlined,
                &["9 main+0x9 (/app)", "  a.c:9 (discriminator 2)", "1 _start (/app)", "  ??:0"],
            ]),
            "",
            json!([["mix: a.h:3", 2], ["main: a.c:9", 1], ["_start", 0], ["main: a.c:8", 0]]),
        ),
        (py_spy.to_string(), "", json!([["f: a.py:4", 2000], ["f: a.py:3", 1000]])),
        (flat.to_owned(), "", json!([["f: a.c:4", 2], ["f: a.c:3", 1]])),
        (JOBS.to_owned(), "", json!(jobs.map(|(name, time)| json!([name, time * MS])))),
        (devtools.to_string(), "--samples", json!([["f: a.js:4", 2000], ["f: a.js:3", 1000]])),
    ] {
        let sandbox = Sandbox::new().with("input", &input);
        assert_eq!(
            ranking(&sandbox, &format!("input {flags} --by name,line")),
            expected,
            "{input}"
        );
        sandbox.run(&format!("export input {flags} --by name,line -o saved.selftime")).ok();
        assert_eq!(ranking(&sandbox, "saved.selftime"), expected, "{input}");
        let by_name = sandbox.json(&format!("input {flags}"));
        assert_eq!(
            sandbox.json("saved.selftime --by name")["functions"],
            by_name["functions"],
            "{input}"
        );
    }
}

#[test]
fn the_lines_of_a_pprof_profile_are_those_that_pprof_lists() {
    let found = crate::sampled::with_recordings().json("go-routes.pb.gz --by name,line --limit 2");
    assert_eq!(
        pick(&found, "functions", &["name", "self"]),
        json!([
            ["runtime.asyncPreempt: preempt_amd64.s:7", 610 * MS],
            ["demo/routes/rail.Search.func1: rail.go:15", 270 * MS]
        ])
    );
}

#[test]
fn lines_of_files_with_one_name_stay_apart() {
    let sandbox = Sandbox::new().with("stacks", "f (x/a.py:3) 2\ng (y/a.py:3) 1\n");
    assert_eq!(ranking(&sandbox, "stacks --by line"), json!([["x/a.py:3", 2], ["y/a.py:3", 1]]));
}

#[test]
fn an_input_without_lines_says_how_to_record_them() {
    for input in
        [CLASSIC.to_owned(), chrome(&[("f", 0, 1)]), "a;b 1\n".to_owned(), perf(&[&["1 f (/app)"]])]
    {
        let run = Sandbox::new().with("input", input).run("input --by name,line");
        run.refuses(&["input: --by line needs", "-F +srcline", "py-spy"]);
    }
}
