//! `tree`, `callers`, `explain` and the further columns.

use std::collections::BTreeMap;

use serde_json::json;

use crate::support::{CLASSIC, Sandbox, chrome, chrome_of, pick, rows, workload};

/// ```text
/// main  [------------------------------------------]
/// a       [--------------------]   b  [--------]
/// b         [----------------]
/// a           [------]
/// ```
fn recursive() -> Sandbox {
    let calls = [("main", 0, 100), ("a", 10, 60), ("b", 15, 55), ("a", 20, 40), ("b", 70, 90)];
    Sandbox::new().with("t", chrome(&calls))
}

const PATH: &[&str] = &["name", "depth", "calls", "self", "total"];

#[test]
fn the_tree_has_each_path_and_says_what_it_prunes() {
    let sandbox = recursive();
    let whole = json!([
        ["main", 0, 1, 30, 100],
        ["a", 1, 1, 10, 50],
        ["b", 2, 1, 20, 40],
        ["a", 3, 1, 20, 20],
        ["b", 1, 1, 20, 20]
    ]);
    assert_eq!(pick(&sandbox.json("tree t"), "paths", PATH), whole);
    for option in ["--depth 2", "--min-percent 45"] {
        let pruned = &sandbox.json(&format!("tree t {option}"))["pruned"];
        let expected = if option == "--depth 2" { [2, 40] } else { [3, 60] };
        assert_eq!([&pruned["paths"], &pruned["self"]], expected);
        sandbox.run(&format!("tree t {option}")).prints(&["Pruned", option]);
    }
}

#[test]
fn a_call_counts_where_it_began_and_its_time_where_it_is_spent() {
    let sandbox = Sandbox::new().with("t", chrome(&[("a", 0, 10), ("b", 6, 20)]));
    let paths = json!([["a", 0, 1, 6, 10], ["b", 1, 1, 4, 4], ["b", 0, 0, 10, 10]]);
    assert_eq!(pick(&sandbox.json("tree t"), "paths", PATH), paths);
}

#[test]
fn every_view_agrees_with_top() {
    let (calls, answer) = workload(3, 800);
    let sandbox = Sandbox::new().with("t", chrome_of(&calls));
    let mut sums = BTreeMap::<String, [u64; 2]>::new();
    for path in rows(&sandbox.json("tree t"), "paths") {
        let sum = sums.entry(path["name"].as_str().unwrap().to_owned()).or_default();
        sum[0] += path["calls"].as_u64().unwrap();
        sum[1] += path["self"].as_u64().unwrap();
    }
    let inverted = sandbox.json("tree t --inverted --depth 1");
    let explained = sandbox.json("explain t --limit 0");
    assert_eq!(explained["functions"], sandbox.json("t")["functions"]);
    for (name, &[calls, self_time, total]) in &answer {
        assert_eq!(sums[name], [calls, self_time]);
        let root = rows(&inverted, "paths").iter().find(|path| path["name"] == **name).unwrap();
        assert_eq!([&root["calls"], &root["self"], &root["total"]], [calls, self_time, total]);
        let function = &sandbox.json(&format!("callers {name} t"))["function"];
        assert_eq!([&function["self"], &function["total"]], [self_time, total]);
        let credits = rows(&explained, "steps").iter().map(|step| &step["credit"]);
        let lengths = credits
            .filter(|credit| credit["name"] == **name)
            .map(|credit| credit["to"].as_u64().unwrap() - credit["from"].as_u64().unwrap());
        assert_eq!(lengths.sum::<u64>(), self_time);
    }
}

#[test]
fn callers_count_recursion_once() {
    let edge = &["name", "calls", "time"];
    let result = recursive().json("callers b t");
    assert_eq!(pick(&result, "callers", edge), json!([["a", 1, 40], ["main", 1, 20]]));
    assert_eq!(pick(&result, "callees", edge), json!([["a", 1, 20]]));
    let sandbox = Sandbox::new().with("t", chrome(&[("f", 0, 50), ("f", 10, 40), ("f", 20, 30)]));
    assert_eq!(pick(&sandbox.json("callers f t"), "callers", edge), json!([["f", 2, 30]]));
}

#[test]
fn callers_takes_a_unique_part_and_otherwise_lists_candidates() {
    let calls = [("parse_file", 0, 9), ("parse_line", 1, 5), ("parse", 2, 3)];
    let sandbox = Sandbox::new().with("t", chrome(&calls));
    assert_eq!(sandbox.json("callers line t")["function"]["name"], "parse_line");
    assert_eq!(sandbox.json("callers parse t")["function"]["name"], "parse");
    sandbox.run("callers parse_ t").refuses(&["parse_file", "parse_line"]);
    sandbox.run("callers prase_line t").refuses(&["no function", "parse_line"]);
}

#[test]
fn explain_shows_the_arithmetic_and_stops_at_the_limit() {
    let sandbox = Sandbox::new().with("log", CLASSIC);
    let parts = ["[0, 1] → [0]", "5 − 2 + 1 = 4", "hence the + 1", "0     # # - - - - #", "[3, 4]"];
    sandbox.run("explain log").exits(0).prints(&parts);
    sandbox.run("explain log --end exclusive").prints(&["5 − 2 = 3", "[3, 3]"]);
    sandbox.run("explain log --limit 2").prints(&["--limit", "[3, 4]"]);
    let cut = sandbox.json("explain log --limit 2");
    assert_eq!((rows(&cut, "steps").len(), &cut["complete"]), (2, &json!(false)));
}

#[test]
fn paused_time_and_pauses() {
    let result = recursive().json("t --columns paused,pauses --sort name");
    let figures = json!([["a", 20, 1], ["b", 20, 1], ["main", 70, 2]]);
    assert_eq!(pick(&result, "functions", &["name", "paused", "pauses"]), figures);
}

#[test]
fn percentiles_lie_within_one_per_cent_and_merge() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut lengths: Vec<_> = (0..1000).map(|_| random.u64(1..3000).pow(2)).collect();
    let sandbox = Sandbox::new();
    for (file, lengths) in lengths.chunks(400).enumerate() {
        let starts = (0..).step_by(10_000_000).zip(lengths);
        let calls = starts.flat_map(|(at, length)| {
            [("f", at, at + 2 * length), ("g", at + length, at + 2 * length)]
        });
        sandbox.write(&file.to_string(), chrome(&calls.collect::<Vec<_>>()));
    }
    lengths.sort_unstable();
    let mean = (lengths.iter().sum::<u64>() + 500) / 1000;
    let ranks = [("min", 0), ("p50", 499), ("p90", 899), ("p99", 989), ("max", 999)];
    for (figure, expected) in
        ranks.map(|(figure, rank)| (figure, lengths[rank])).into_iter().chain([("mean", mean)])
    {
        let result =
            sandbox.json(&format!(". --sort name --columns self_{figure},duration_{figure}"));
        for (kind, expected) in [("self", expected), ("duration", 2 * expected)] {
            let found = result["functions"][0][format!("{kind}_{figure}")].as_u64().unwrap();
            let allowed = if figure.starts_with('p') { expected / 100 } else { 1 };
            assert!(
                found.abs_diff(expected) <= allowed,
                "{kind} {figure}: {found}, not {expected}"
            );
        }
    }
}

#[test]
fn an_explanation_does_not_depend_on_the_memory_budget() {
    let names: Vec<_> = (0..400).map(|index| format!("f{index}")).collect();
    let calls = (0..).zip(&names).map(|(index, name)| (&name[..], index * 7 % 3, index * 7 % 3));
    let sandbox = Sandbox::new().with("t", chrome(&calls.collect::<Vec<_>>()));
    assert!(sandbox.json("explain t") == sandbox.json("explain t --memory 1KB"));
}
