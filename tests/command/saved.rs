//! Saved profiles.

use selftime::Analyzer;
use serde_json::json;

use crate::support::{CLASSIC, Sandbox, chrome, chrome_of, pick, workload};

/// Never write these files again: every release must open them as they are.
const VERSION_1: &[u8] = include_bytes!("../fixtures/version-1.selftime");
const VERSION_2: &[u8] = include_bytes!("../fixtures/version-2.selftime");

#[test]
fn a_version_1_profile_opens_whole() {
    let sandbox = Sandbox::new().with("old", VERSION_1);
    let flat = sandbox.json("old --columns pauses,self_min,duration_max,duration_p50");
    assert_eq!((&flat["unit"], &flat["covered"]), (&json!("ns"), &json!(130_000)));
    let keys = ["name", "calls", "self", "total", "pauses", "self_min", "duration_max"];
    let functions = json!([
        ["階乗", 3, 70_000, 70_000, 1, 20_000, 50_000],
        ["main", 1, 40_000, 100_000, 2, 40_000, 100_000],
        ["open", 1, 20_000, 20_000, 0, 20_000, 20_000]
    ]);
    assert_eq!(pick(&flat, "functions", &keys), functions);
    let paths = json!([
        ["main", 0, 1, 40_000],
        ["階乗", 1, 2, 40_000],
        ["階乗", 2, 1, 20_000],
        ["open", 0, 1, 20_000],
        ["階乗", 0, 0, 10_000]
    ]);
    assert_eq!(
        pick(&sandbox.json("tree old"), "paths", &["name", "depth", "calls", "self"]),
        paths
    );
    let problems = json!([
        ["unmatched-end", 1, {"file": "crashed.json", "byte": 253}, null],
        ["unclosed-call", 1, {"file": "crashed.json", "byte": 212}, 20_000],
        ["overlap", 1, {"file": "crashed.json", "byte": 159}, 10_000]
    ]);
    assert_eq!(pick(&flat, "problems", &["kind", "count", "first", "time"]), problems);
    sandbox.run("diff old old --fail-over 1%").refuses(&["truncated"]);
}

#[test]
fn a_version_2_profile_opens_whole() {
    let sandbox = Sandbox::new().with("old", VERSION_2);
    let run = sandbox.run("old --columns duration_max --format json");
    let functions =
        json!([["階乗", 2, 70_000, 70_000, 50_000], ["main", 1, 40_000, 100_000, 100_000]]);
    let keys = ["name", "calls", "self", "total", "duration_max"];
    assert_eq!(pick(&run.json(), "functions", &keys), functions);
    run.says(&[
        "`階乗` starts in `main` and outlasts it",
        "1 async slice(s) are on no thread's stack and left out; --async counts them",
        "skipped 1 file(s)",
        "--hide absent matches nothing",
    ]);
    saves_again_whole(&sandbox, "--columns p50");
}

/// The profile `old`, saved in the present version, gives the same figures and messages.
fn saves_again_whole(sandbox: &Sandbox, flags: &str) {
    sandbox.run(&format!("export old -o again.selftime {flags}")).ok();
    let [old, again] = ["old", "again.selftime"]
        .map(|it| sandbox.pipe(&format!("--format json {flags}"), sandbox.read(it)));
    assert_eq!((old.json(), &old.err), (again.json(), &again.err));
}

#[test]
fn version_2_profiles_of_samples_sums_and_spans_open_whole() {
    let open = |bytes: &[u8], measure: &str, keys: &[&str], functions| {
        let sandbox = Sandbox::new().with("old", bytes);
        let found = sandbox.json("old");
        assert_eq!(
            (&found["measure"], pick(&found, "functions", keys)),
            (&json!(measure), functions)
        );
        saves_again_whole(&sandbox, "");
        sandbox
    };
    let keys = ["name", "calls", "self", "total"];
    let rows = json!([["f", null, 900, 900], ["main", null, 300, 1200]]);
    let samples =
        open(include_bytes!("../fixtures/version-2-samples.selftime"), "samples", &keys, rows);
    samples.run("old").prints(&["1200 cycles in 2 functions, from 3 samples."]);

    let rows = json!([
        ["f (a.py:3)", 2, 500_000_000, 500_000_000],
        ["main (a.py:1)", 1, 250_000_000, 750_000_000]
    ]);
    let sums =
        open(include_bytes!("../fixtures/version-2-sums.selftime"), "call-sums", &keys, rows);
    assert_eq!(
        pick(&sums.json("callers f old"), "callers", &["name", "calls"]),
        json!([["main (a.py:1)", 2]])
    );

    let by = |service, name| json!({"service": service, "name": name});
    let rows = json!([[by("db", "query"), 11_000, 6000], [by("web", "GET"), 4000, 4000]]);
    open(
        include_bytes!("../fixtures/version-2-spans.selftime"),
        "spans",
        &["by", "self", "critical"],
        rows,
    );
}

/// The fixture with one more section, as a later release might write it.
fn with_section(name: &str, must_be_known: bool) -> Vec<u8> {
    const NUMBER_OF_SECTIONS: usize = 12;
    let mut file = VERSION_2[..VERSION_2.len() - 4].to_vec();
    file[NUMBER_OF_SECTIONS] += 1;
    file.extend([&[name.len() as u8], name.as_bytes(), &[must_be_known.into(), 2, 7, 7]].concat());
    let mut checksum = flate2::Crc::new();
    checksum.update(&file);
    [file, checksum.sum().to_le_bytes().into()].concat()
}

#[test]
fn a_later_section_is_skipped_unless_it_must_be_known() {
    let sandbox = Sandbox::new()
        .with("plain", VERSION_2)
        .with("more", with_section("weather", false))
        .with("other", with_section("warp", true));
    assert_eq!(sandbox.json("more"), sandbox.json("plain"));
    sandbox.run("other").refuses(&["`warp`", "upgrade"]);
}

#[test]
fn notes_are_saved_and_add_up() {
    let trace = r#"[{"ph":"X","name":"f","ts":0,"dur":9},{"ph":"b","name":"g","ts":0,"id":1,"cat":"c"},
        {"ph":"e","name":"g","ts":5,"id":1,"cat":"c"}]"#;
    let sandbox = Sandbox::new().with("a", trace).with("b", trace);
    sandbox.run("export a -o a.selftime").ok();
    let whole = sandbox.run("a b");
    whole.says(&["2 async slice(s)", "--async"]);
    for inputs in ["a.selftime b", "b a.selftime"] {
        assert_eq!(sandbox.run(inputs).err, whole.err);
    }
}

#[test]
fn a_saved_profile_answers_as_its_trace_does() {
    let sandbox = Sandbox::new().with("t", chrome_of(&workload(8, 2000).0));
    sandbox.run("export t -o t.selftime --columns p99").ok();
    assert!(sandbox.read("t.selftime").len() * 20 < sandbox.read("t").len());
    for view in [
        "top",
        "top --columns pauses,p90,duration_mean",
        "tree",
        "tree --inverted",
        "callers run_0",
    ] {
        assert_eq!(sandbox.json(&format!("{view} t.selftime")), sandbox.json(&format!("{view} t")));
    }
    for filter in
        ["--focus [12]$", "--hide [345]$", "--rename _.*=>", "--focus 3 --hide 0$ --rename \\d=>"]
    {
        for view in ["top --columns pauses", "tree"] {
            let [saved, raw] =
                ["t.selftime", "t"].map(|it| sandbox.json(&format!("{view} {it} {filter}")));
            assert_eq!(saved, raw, "{view} {filter}");
        }
    }
    for option in ["--since 1ms", "--by thread", "--thread 1"] {
        sandbox.run(&format!("t.selftime {option}")).refuses(&[&option[..4], "when saving"]);
    }
    sandbox.run("export t -o plain.selftime").ok();
    sandbox.run("plain.selftime --columns p99").refuses(&["when saving"]);
}

#[test]
fn the_stated_length_of_a_list_is_saved() {
    let sandbox = Sandbox::new().with("log", format!("3\n{CLASSIC}"));
    sandbox.run("export log -o log.selftime").ok();
    assert_eq!(sandbox.run("log.selftime --format list").ok(), "[3, 4, 0]\n");
    sandbox.write("log", "0:start:0\n0:end:1\n2:end:6").run("export log -o log.selftime").ok();
    for arguments in ["log", "log.selftime", "log --hide z"] {
        assert_eq!(sandbox.run(&format!("{arguments} --format list")).ok(), "[2, 0, 0]\n");
    }
}

#[test]
fn how_a_trace_was_read_is_saved() {
    let sandbox = Sandbox::new().with("log", CLASSIC);
    for option in ["--async", "--end exclusive"] {
        sandbox.run("export log -o without.selftime").ok();
        sandbox.run(&format!("export log {option} -o with.selftime")).ok();
        sandbox.run(&format!("without.selftime {option}")).refuses(&[option, "when saving"]);
        sandbox.run("diff with.selftime log --fail-over 90%").refuses(&[option]);
        sandbox.run(&format!("diff with.selftime log --fail-over 1% {option}")).ok();
    }
}

#[test]
fn merging_is_exact_and_free_of_order() {
    let crossing = chrome(&[("x", 0, 10), ("y", 5, 15)]);
    let sandbox = Sandbox::new()
        .with("z/a.json", &crossing)
        .with("y/b.json", &crossing)
        .with("x/c.json", chrome_of(&workload(9, 300).0));
    let save = |inputs: &str, name: &str| {
        sandbox.run(&format!("export {inputs} -o {name}.selftime --columns p50")).ok();
        sandbox.read(&format!("{name}.selftime"))
    };
    let whole = save("x y z", "all");
    ["x", "y", "z"].into_iter().for_each(|part| drop(save(part, part)));
    for inputs in [
        "z y x --jobs 1",
        "y.selftime z.selftime x.selftime",
        "x.selftime y z.selftime",
        "all.selftime",
    ] {
        assert!(save(inputs, "merged") == whole, "{inputs}");
    }
    assert_eq!(sandbox.json("all.selftime")["problems"][0]["first"]["file"], "a.json");
    sandbox.run(".").refuses(&[".selftime", ".json", "twice"]);
}

#[test]
fn a_cut_corrupted_or_newer_file_is_refused() {
    for file in [VERSION_1, VERSION_2] {
        for at in 0..file.len() {
            let mut changed = file.to_vec();
            changed[at] ^= 4;
            assert!(Analyzer::new().analyze_reader(&file[..at]).is_err(), "cut at {at}");
            assert!(Analyzer::new().analyze_reader(&changed[..]).is_err(), "changed at {at}");
        }
    }
    let mut newer = VERSION_1.to_vec();
    newer[8] = 7;
    let sandbox = Sandbox::new().with("newer", newer).with("parts/cut", &VERSION_1[..40]);
    sandbox.run("newer").refuses(&["version 7", "upgrade"]);
    sandbox.run("parts/cut").refuses(&["cut off or corrupted"]);
}

#[test]
fn a_version_3_profile_opens_whole() {
    let sandbox = Sandbox::new().with("old", include_bytes!("../fixtures/version-3.selftime"));
    let rows = json!([
        ["parse: csv.js:6", 4_000_000, "file:///app/csv.js", 3, 15],
        ["run (jobs.js:7): jobs.js:8", 3_000_000, "file:///app/jobs.js", 7, 13]
    ]);
    let keys = ["name", "self", "file", "line", "column"];
    assert_eq!(pick(&sandbox.json("old --limit 2"), "functions", &keys), rows);
}

#[test]
fn a_profile_without_places_compares_with_a_new_recording_and_adds_to_one() {
    let stacks = |time| {
        format!(
            "main (a.py:9);work (a.py:5) {time}\nmain (a.py:10);Cart.sum_[i] 200\n\
             main (a.py:10);m::f::hfedcba9876543210 200\n"
        )
    };
    let sandbox = Sandbox::new()
        .with("old-jobs", include_bytes!("../fixtures/version-2-jobs.selftime"))
        .with("old-names", include_bytes!("../fixtures/version-2-names.selftime"))
        .with("jobs", include_str!("../../samples/jobs.cpuprofile"))
        .with("same", stacks(600))
        .with("slower", stacks(1200));
    sandbox.run("old-names").prints(&["work (a.py:3)", "work (a.py:4)", "Cart.sum_[j]"]);
    sandbox.run("export old-names -o again.selftime").ok();
    for (sides, count) in [("old-jobs jobs", 2), ("old-names same", 4), ("same again.selftime", 4)]
    {
        let diff = sandbox.json(&format!("diff {sides} --fail-over 10% --limit 0"));
        let changes = pick(&diff, "functions", &["self_change"]);
        assert_eq!(changes, json!(vec![[0]; count]), "{sides}");
    }
    sandbox.run("diff old-names slower --fail-over 10%").exits(1).says(&["work (a.py)"]);
    let sum = pick(&sandbox.json("old-jobs jobs"), "functions", &["name", "self"]);
    assert_eq!(sum, json!([["parse", 10_000_000], ["run", 10_000_000]]));
}
