//! Callgrind's format, as Valgrind and Xdebug write it.

use std::fs;

use serde_json::{Value, json};

use crate::answers::{check_by_name, data};
use crate::support::{Sandbox, gzip, pick, rows, top};

fn with_recordings() -> Sandbox {
    let sandbox = Sandbox::new();
    for entry in fs::read_dir(data("callgrind")).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        let stem = name.strip_suffix("grind.gz").and_then(|it| it.split('.').next());
        sandbox.write(stem.unwrap_or(&name), fs::read(entry.path()).unwrap());
    }
    sandbox
}

fn row<'a>(document: &'a Value, name: &str) -> &'a Value {
    rows(document, "functions").iter().find(|row| row["name"] == name).expect(name)
}

#[test]
fn every_recording_gives_its_answer_and_so_does_its_saved_profile() {
    let sandbox = with_recordings();
    let recordings = [
        ("callgrind-calc", "Ir"),
        ("callgrind-instr-calc", "Ir"),
        ("cachegrind-calc", "Ir"),
        ("xdebug-menu", "ns"),
    ];
    for (name, unit) in recordings {
        let found = sandbox.json(name);
        check_by_name(
            &sandbox.path(name),
            &data(&format!("callgrind/{name}.answer.tsv")),
            |name| name.replace("???", "[unknown]"),
        );
        assert_eq!((&found["unit"], &found["problems"]), (&json!(unit), &json!([])), "{name}");
        sandbox.run(&format!("export {name} -o saved.selftime")).ok();
        assert_eq!(sandbox.json("saved.selftime"), found, "{name}");
    }
    let table = sandbox.run("callgrind-calc");
    assert!(!table.prints(&["14058207 Ir in "]).is_quiet().out.contains("sample"));
}

#[test]
fn the_sample_type_chooses_the_event() {
    let sandbox = with_recordings();
    let reads = sandbox.json("callgrind-instr-calc --sample-type Dr");
    assert_eq!((&reads["unit"], &reads["covered"]), (&json!("Dr"), &json!(1_003_810)));
    let memory = sandbox.json("xdebug-menu --sample-type memory");
    assert_eq!((&memory["unit"], &row(&memory, "php::md5")["self"]), (&json!("bytes"), &json!(64)));
    sandbox.run("callgrind-instr-calc --sample-type Bc").refuses(&["`Bc`", "`Ir`, `Dr`"]);
}

#[test]
fn the_gate_takes_counts_as_exact() {
    let sandbox = with_recordings();
    sandbox.run("diff gate-base gate-same --fail-over 2%").exits(0);
    sandbox.run("diff gate-base gate-slower --fail-over 2%").exits(1).says(&["failed: checksum"]);
    sandbox.run("diff gate-base gate-slower --fail-over 4%").exits(0);
}

#[test]
fn callers_have_their_calls_and_xdebug_has_a_tree() {
    let sandbox = with_recordings();
    sandbox.run("callers fib callgrind-calc").prints(&["work", "5089320", "328320"]);
    sandbox.run("tree callgrind-calc").refuses(&["no call tree"]);
    assert_eq!(sandbox.json("xdebug-menu --focus is_even")["covered"], 183_620);
    sandbox.run("tree xdebug-menu").prints(&["{main}", "Menu->render"]);
}

const LINES: &str = "version: 1\ncreator: callgrind-3.19.0\npositions: instr line\nevents: Ir\n\
    fl=(1) a.c\nfn=(1) f\n0x10 7 5\nfi=(2) a.h\n+4 -4 20\nfe=(1)\n+4 +5 1\n\
    cfn=(2) g\ncalls=2 0x40 +12\n* * 30\nfn=(2)\n0x40 +12 30\ntotals: 56\n";

#[test]
fn a_line_has_its_own_cost_and_that_of_its_calls() {
    let found = top("--by name,line", LINES).json();
    let expected = json!([
        ["g: a.c:20", 30, 30],
        ["f: a.h:3", 20, 20],
        ["f: a.c:7", 5, 5],
        ["f: a.c:8", 1, 31]
    ]);
    assert_eq!(pick(&found, "functions", &["name", "self", "total"]), expected);
}

#[test]
fn lost_and_garbled_lines_are_problems() {
    let whole = [("f", [1, 26, 56]), ("g", [2, 30, 30])];
    top("", LINES).gives(&whole, "");
    top("", LINES.replace('\n', "\r\n").trim_end()).gives(&whole, "");
    top("", LINES.replace("totals: 56\n", "")).gives(&whole, "truncated 1");
    let lost = LINES.replace("0x10 7 5\n", "0x10 7\n");
    top("", lost).gives(&[("f", [1, 21, 51]), ("g", [2, 30, 30])], "invalid-event 1");
    // The cost of the calls must not pass for that of their caller.
    assert_eq!(row(&top("", LINES.replace("calls=", "c@lls=")).json(), "f")["self"], 26);
    let compressed = gzip(LINES);
    top("", &compressed[..compressed.len() - 4]).gives(&whole, "truncated 1");
    top("", &LINES[..70]).refuses(&["cut off"]);
}

#[test]
fn a_writer_without_marks_has_its_recursion_counted_once() {
    let text =
        "events: ns\nfn=main\n1 5\ncfn=f\ncalls=1 1\n1 30\nfn=f\n1 30\ncfn=f\ncalls=2 1\n1 25";
    top("", text).gives(&[("f", [3, 30, 30]), ("main", [1, 5, 35])], "");
}

#[test]
fn functions_that_call_each_other_without_marks_have_their_cycle_s_total_for_a_bound() {
    let text = "events: Ir\nfn=main\n1 100\ncfn=even\ncalls=1 1\n1 45\n\
        fn=even\n1 20\ncfn=odd\ncalls=2 1\n1 50\n\
        fn=odd\n1 20\ncfn=even\ncalls=1 1\n1 25\ncfn=leaf\ncalls=1 1\n1 5\nfn=leaf\n1 5\n";
    let run = top("", text);
    let totals = ["main", "even", "odd", "leaf"].map(|it| row(&run.json(), it)["total"].as_u64());
    assert_eq!(totals, [Some(145), None, None, Some(5)]);
    Sandbox::new().with("t", text).run("t").prints(&["≤ 45"]);
}

/// `main` calls `a1` and `b1`. `a1` calls `a2`, which calls `leaf`; `b1` calls `b2` through `via`.
const NAMESAKES: &str = "events: Ir\nfn=main\n1 1\ncfn=a1\ncalls=1 1\n1 14\ncfn=b1\ncalls=1 1\n1 112\n\
    fn=a1\n1 2\ncfn=a2\ncalls=1 1\n1 12\nfn=a2\n1 4\ncfn=leaf\ncalls=1 1\n1 8\nfn=leaf\n1 8\n\
    fn=b1\n1 16\ncfn=via\ncalls=1 1\n1 96\nfn=via\n1 32\ncfn=b2\ncalls=1 1\n1 64\nfn=b2\n1 64\n";

#[test]
fn the_total_of_merged_sums_is_exact_or_unknown() {
    let sandbox = Sandbox::new().with("t", NAMESAKES);
    let total = |arguments: &str, name| row(&sandbox.json(arguments), name)["total"].as_u64();
    for (merged, expected) in [
        ("a1|a2", Some(14)),
        ("a2|b2", Some(76)),
        ("b1|via|b2", Some(112)),
        ("main|leaf", Some(127)),
        ("b1|b2", None),
    ] {
        let renamed = format!("t --rename {merged}=>x");
        sandbox.run(&format!("export {renamed} -o saved.selftime")).ok();
        assert_eq!([total(&renamed, "x"), total("saved.selftime", "x")], [expected; 2], "{merged}");
    }
    assert_eq!(total("t saved.selftime", "x"), None);
    sandbox.run("saved.selftime --format csv").prints(&["\nx,2,80,\n"]);
    sandbox.run("callers x saved.selftime").prints(&["total ≤ 127"]);
    sandbox.run("diff saved.selftime saved.selftime --fail-total x=1%").refuses(&["unknown"]);
    let nested = sandbox.json("callers x t --rename b1|via|b2=>x");
    assert!(nested["callees"][0]["time"].is_null());
}

#[test]
fn cachegrind_s_calls_are_unknown() {
    let found = with_recordings().json("cachegrind-calc");
    assert_eq!(row(&found, "fib")["calls"], Value::Null);
}

#[test]
#[ignore = "needs cc and valgrind"]
fn fresh_recordings_agree_with_their_own_sums() {
    let sandbox = with_recordings();
    sandbox.shell("cc -O1 -g -pthread calc.c -o calc").ok();
    for flags in ["", "--separate-callers=2 --compress-strings=no --dump-instr=yes"] {
        let record =
            format!("valgrind --tool=callgrind {flags} --callgrind-out-file=out ./calc 1 0");
        sandbox.shell(&record).ok();
        let (found, text) = (sandbox.json("out --strict"), sandbox.text("out"));
        assert!(text.ends_with(&format!("totals: {}\n", found["covered"])), "{flags}");
        let fib = row(&found, "fib");
        assert_eq!((&fib["calls"], &fib["total"]), (&json!(8361), &fib["self"]), "{flags}");
    }
}
