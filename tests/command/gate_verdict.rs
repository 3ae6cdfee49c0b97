//! What the gate judges beside single functions, which rows it pairs, and what its verdict says.

use serde_json::{Value, json};

use crate::support::{CLASSIC, Sandbox, chrome, pick};

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// Calls one after the other.
fn table(calls: impl IntoIterator<Item = (String, u64)>) -> String {
    let rows =
        (0u64..).zip(calls).map(|(at, (name, time))| format!("{name},{},{time}\n", at * 10_000));
    rows.fold("name,start,duration\n".to_owned(), |all, row| all + &row)
}

fn many(name: &str, length: impl Fn(u64) -> u64) -> String {
    table((0..400).map(|index| (format!("{name}{index}"), length(index))))
}

#[test]
fn small_changes_are_judged_together_by_their_net_change() {
    let sandbox =
        Sandbox::new().with("base", many("f", |_| 100)).with("doubled", many("f", |_| 200));
    sandbox.write("shuffled", many("f", |index| 50 + index % 2 * 100));
    sandbox.run("diff base shuffled --fail-over 10% --min-change 1%").exits(0);
    sandbox.run("diff base doubled --fail-over 100%").exits(0);
    let run = sandbox.run("diff base doubled --fail-over 10% --min-change 1% --format json");
    let result =
        parsed(&run.exits(1).says(&["400 functions with small changes together grew"]).out);
    let small = json!({"functions": 400, "self_before": 40_000, "self_after": 80_000,
        "self_change": 40_000, "passed": false});
    assert_eq!((&result["small_changes"], &result["failures"]), (&small, &json!([])));
    assert_eq!(result["functions"].as_array().unwrap().len(), 400);

    for run in 0..4u64 {
        sandbox.write(&format!("before/{run}"), many("f", |_| 100 + run));
        sandbox.write(&format!("after/{run}"), many("f", |_| 200 + run));
    }
    let run = sandbox.run("diff before after --runs --fail-over 10% --min-change 1%");
    run.exits(1).prints(&["add up"]);
    sandbox.run("diff before before --runs --fail-over 10%").exits(0);
}

#[test]
fn a_budget_limits_total_time() {
    let trace = |end: u64| {
        chrome(&[("a=b", 0, end + 10), ("inner", 10, end + 10), ("rest", 9000, 900_000)])
    };
    let sandbox = Sandbox::new().with("base", trace(90)).with("new", trace(110));
    let gate = |options: &str| sandbox.run(&format!("diff base new --fail-total {options}"));
    gate("^a=b=20%").exits(0).prints(&["The gate passes."]);
    gate("^a=b=19% --min-change 1%").exits(0);
    gate("rest=0% --fail-total ^a=19ns")
        .exits(1)
        .says(&["total time of a=b grew from 100 ns to 120 ns"]);
    let totals = json!([{"name": "a=b", "total_before": 100, "total_after": 120}]);
    assert_eq!(parsed(&gate("^a=10% --format json").out)["total_failures"], totals);
    gate("absent=10%").refuses(&["--fail-total absent matches nothing"]);
    gate("inner").refuses(&["REGEX=10%"]);
}

#[test]
fn rows_that_differ_only_by_ids_addresses_or_the_file_are_summed() {
    let pool = |first: u64, time: u64| {
        let events = (first..first + 2).flat_map(|tid| {
            let name = format!("<Job at {:#x}>", 0x7f00_0000_0000 + 16 * first + tid);
            [
                json!({"ph": "X", "name": name, "pid": first, "tid": tid, "ts": 0, "dur": time}),
                json!({"ph": "M", "name": "thread_name", "pid": first, "tid": tid, "args": {"name": "pool"}}),
            ]
        });
        events.collect::<Value>().to_string()
    };
    let sandbox = Sandbox::new().with("a", pool(1, 5)).with("b", pool(2, 5)).with("c", pool(7, 10));
    for (by, name) in
        [("name", "<Job at 0x…>"), ("thread", "pool"), ("file,thread", "(file): pool")]
    {
        sandbox.run(&format!("export a -o a.selftime --by {by}")).ok();
        sandbox.run(&format!("export b -o b.selftime --by {by}")).ok();
        sandbox.run("diff a.selftime b.selftime --fail-over 1%").exits(0);
        sandbox.run(&format!("diff a c --by {by} --fail-over 1%")).exits(1).says(&[name]);
        let result = sandbox.json(&format!("diff a b --by {by}"));
        let rows = pick(&result, "functions", &["name", "status", "self_after"]);
        assert_eq!(rows, json!([[name, "unchanged", 10_000]]));
    }
    let same = json!([["pool (pid 1, tid 1)"], ["pool (pid 1, tid 2)"]]);
    assert_eq!(pick(&sandbox.json("diff a a --by thread"), "functions", &["name"]), same);
    sandbox.run("diff a c -o diff.svg").ok();
    assert!(sandbox.text("diff.svg").contains("0x…") && !sandbox.text("diff.svg").contains("0x7f"));
}

#[test]
fn a_saved_profile_must_have_the_filters_of_the_other_side() {
    let sandbox = Sandbox::new().with("log", CLASSIC);
    for option in ["--hide 1", "--focus 1", "--rename 1=>f", "--since 1", "--wrap-bits 32"] {
        sandbox.run(&format!("export log {option} -o with.selftime")).ok();
        sandbox.run("diff log with.selftime --fail-over 1%").refuses(&[option]);
        sandbox.run("diff with.selftime with.selftime --fail-over 1%").exits(0);
    }
    sandbox.run("export log --hide 1 -o with.selftime").ok();
    sandbox.run("diff with.selftime with.selftime --hide 1 --fail-over 1%").exits(0);
    sandbox.run("export log with.selftime -o mixed.selftime").ok();
    sandbox.run("diff mixed.selftime with.selftime --fail-over 1%").refuses(&["--hide 1"]);
    sandbox.run("export log --hide z -o stale.selftime").ok();
    sandbox.run("diff stale.selftime stale.selftime --fail-over 1%").refuses(&["matches nothing"]);
}

#[test]
fn a_saved_profile_is_not_taken_to_be_read_as_the_other_side_is() {
    let sandbox = Sandbox::new().with("table", "function,start,duration,cpu\nf,0,9,2\n");
    sandbox.run("export table -o without.selftime").ok();
    for option in ["--map duration=cpu", "--wrap-bits 32", "--events in/out", "--date-order dmy"] {
        let gate = |base| sandbox.run(&format!("diff {base} table {option} --fail-over 1%"));
        sandbox.run(&format!("export table {option} -o with.selftime")).ok();
        gate("with.selftime").exits(0);
        gate("without.selftime").refuses(&[option, "on one side only"]);
    }
}

#[test]
fn what_version_1_did_not_record_is_not_compared() {
    // Ticks, by name, and one call of `f` that lasts 7.
    let mut old = b"SELFTIME\x01\0\0\0\0\0\0\0\x04name\0\x01\x01f\x01\0\0\x01\x07\0\0".to_vec();
    let mut checksum = flate2::Crc::new();
    checksum.update(&old);
    old.extend(checksum.sum().to_le_bytes());
    let sandbox = Sandbox::new().with("old", old).with("log", "g:start:0\ng:end:6\n");
    sandbox.run("export log --rename g=>f -o new.selftime").ok();
    sandbox.run("diff old new.selftime --fail-over 1%").exits(0).is_quiet();
}

#[test]
fn the_verdict_counts_traces_and_each_file_once() {
    let sandbox =
        Sandbox::new().with("base/a", CLASSIC).with("base/b", CLASSIC).with("new/a", CLASSIC);
    let run = sandbox.run("diff base new --fail-over 1%");
    run.exits(0).says(&["2 traces and the new side 1"]);
    assert_eq!(sandbox.json("base base/a ./base/b")["covered"], 14);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("a", sandbox.path("base/latest")).unwrap();
        std::fs::hard_link(sandbox.path("base/a"), sandbox.path("base/c")).unwrap();
        assert_eq!(sandbox.run("base --format json").says(&["left out 2"]).json()["covered"], 14);
    }
}

#[test]
fn markdown_fits_in_a_comment() {
    let name = "|".repeat(190);
    let side = |time| many(&name, move |_| time);
    let sandbox = Sandbox::new().with("base", side(100)).with("new", side(200));
    let run = sandbox.run("diff base new --fail-over 1% --min-change 1 --format markdown");
    run.exits(1).prints(&["would not fit in a comment", "400 functions grew too much"]);
    assert!((50_000..=65_536).contains(&run.out.len()));
}

#[test]
fn an_address_that_comes_or_goes_hides_no_other_function() {
    for pattern in ["@ (app)", "hash<@>"] {
        let name = |number: u64| pattern.replace('@', &format!("{:#x}", 0x40_1100 + number));
        let sandbox = Sandbox::new()
            .with("base", table([(name(1), 100), (name(2), 200)]))
            .with("gone", table([(name(1), 200)]))
            .with("moved", table([(name(1), 200), (name(3), 100)]));
        for new in ["gone", "moved"] {
            sandbox.run(&format!("diff base {new} --fail-over 10%")).exits(1).says(&[&name(1)]);
        }
        let rows = pick(&sandbox.json("diff base gone"), "functions", &["name"]);
        assert_eq!(rows, json!([[name(2)], [name(1)]]));
    }
    let jobs = |moving: &str| table([("<Job at 0x7f0001>".into(), 100), (moving.into(), 200)]);
    let sandbox =
        Sandbox::new().with("a", jobs("<Job at 0x7f0002>")).with("b", jobs("<Job at 0x7f0003>"));
    sandbox.run("diff a b --fail-over 1%").exits(0).prints(&["2 functions unchanged"]);
}

#[test]
fn the_process_of_a_named_thread_in_a_table_makes_no_row_new() {
    let workers = |pids: &[usize]| {
        let rows = pids.iter().map(|pid| format!("f,0,{},worker,{pid}\n", 100 / pids.len()));
        format!("name,start,dur,thread,pid\n{}", rows.collect::<String>())
    };
    let sandbox = Sandbox::new().with("one", workers(&[1])).with("two", workers(&[1, 2]));
    for pids in [&[2][..], &[3, 4]] {
        sandbox.write("new", workers(pids));
        for base in ["one", "two"] {
            sandbox.run(&format!("diff {base} new --by thread,name --fail-over 5%")).exits(0);
        }
    }
    assert!(sandbox.answer("one --by thread,name").contains_key("tid worker: f"));
    assert!(sandbox.answer("two --by thread,name").contains_key("pid 2, tid worker: f"));
}

#[test]
fn a_rename_that_a_profile_was_saved_with_is_not_applied_again() {
    let sandbox = Sandbox::new().with("trace", table([("a::b::f".into(), 100)]));
    let rename = "--rename ::[^:]*$=>";
    sandbox.run(&format!("export trace {rename} -o r.selftime")).ok();
    for new in ["trace", "r.selftime"] {
        sandbox.run(&format!("diff r.selftime {new} {rename} --fail-over 1%")).exits(0).is_quiet();
    }
    assert!(sandbox.answer(&format!("r.selftime {rename} --rename b=>c")).contains_key("a::c"));
}

#[test]
fn the_verdict_is_a_few_lines_of_80_columns() {
    let sandbox = Sandbox::new().with("base", many("f", |_| 100)).with("new", many("f", |_| 200));
    let run = sandbox.run("diff base new --fail-over 10%");
    let summary = run.out.split("\n\n").last().unwrap();
    assert!(summary.contains("400 functions grew too much. The limit is 10%."), "{summary}");
    assert!(summary.lines().count() <= 8 && summary.lines().all(|it| it.chars().count() <= 80));
}

#[test]
fn the_verdict_tells_called_more_from_got_slower() {
    let side = |calls: &[(&str, u64)]| table(calls.iter().map(|&(name, time)| (name.into(), time)));
    let sandbox = Sandbox::new()
        .with("base", side(&[("a", 100), ("b", 90), ("@c", 10)]))
        .with("new", side(&[("a", 100), ("a", 100), ("b", 180), ("@c", 30), ("@c", 30)]));
    sandbox.run("diff base new --fail-over 10% --fail-total b=500%").exits(1).prints(&[
        "The limits are 10%, 500% on the total of b.\n\
        - a +100 (+100.0%): called more, 1 → 2 times\n\
        - b +90 (+100.0%): each call got slower\n\
        - @c +50 (+500.0%): called more, 1 → 2 times, and slower\n",
    ]);
    sandbox.run("diff base new --fail-over 10% --format markdown").prints(&["- `@c` +50"]);
}

#[test]
fn the_least_change_never_overrides_the_limit_in_silence() {
    let ticks = |time| table([("small".into(), time), ("rest".into(), 9300)]);
    let clock = |time: u64| chrome(&[("small", 0, time), ("rest", 1000, 10_300)]);
    let sandbox = Sandbox::new().with("base", ticks(700)).with("new", ticks(758));
    sandbox.write("base.json", clock(700)).write("new.json", clock(758));
    sandbox.run("diff base new --fail-over 2%").exits(1).says(&["small grew"]);
    // Nothing tells how much two functions vary by a clock.
    let gate = "diff base.json new.json --fail-over 2%";
    sandbox.run(gate).exits(0).prints(&["but under --min-change 100 ns: small +8.3%."]);
    let listed = pick(&sandbox.json(gate), "under_min_change", &["name", "before", "after"]);
    assert_eq!(listed, json!([["small", 700, 758]]));
}

#[test]
fn functions_of_one_name_pair_by_their_paths_and_their_order() {
    let side = |calls: &[(&str, u64)]| {
        table(calls.iter().map(|&(place, time)| (format!("run ({place})"), time)))
    };
    let base =
        [("/x/a/m.py:1", 100), ("/x/b/m.py:1", 900), ("/x/b/m.py:2", 300), ("/x/b/m.py:3", 50)];
    let new = [("/y/a/m.py:9", 100), ("/y/b/m.py:2", 900), ("/y/b/m.py:3", 390)];
    let sandbox = Sandbox::new().with("base", side(&base)).with("new", side(&new));
    let rows = pick(&sandbox.json("diff base new"), "functions", &["self_before", "self_after"]);
    assert_eq!(rows, json!([[300, 390], [50, 0], [100, 100], [900, 900]]));
    let run = sandbox.run("diff base new --fail-over 10%");
    run.exits(1)
        .prints(&["FAIL moved  run (/y/b/m.py:3)", "2 functions unchanged, 2 of them moved."]);

    // Functions that stay where they are do not swap.
    sandbox.write("base", side(&[("m.py:1", 100), ("m.py:2", 900)]));
    sandbox.write("new", side(&[("m.py:1", 900), ("m.py:2", 100)]));
    sandbox.run("diff base new --fail-over 10%").exits(1).says(&["run (m.py:1) grew"]);
}

#[test]
fn the_table_says_what_was_plainly_renamed() {
    let sandbox =
        Sandbox::new().with("base", "m;a 700\nm;z 900\n").with("new", "m;b 710\nm;z 900\n");
    sandbox.run("diff base new --fail-over 10%").exits(0).prints(&["renamed  a", "renamed  b"]);
    assert_eq!(sandbox.json("diff base new")["renamed"], json!([{"from": "a", "to": "b"}]));
}
