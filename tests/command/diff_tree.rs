//! The way on from a difference: `diff --tree`, a failed gate's last line, and its page after an error.

use serde_json::json;

use crate::support::{Run, Sandbox, chrome, pick};

const UNCHANGED: [(&str, u64, u64); 3] = [("main", 0, 1000), ("emit", 500, 700), ("lex", 510, 560)];

/// `name` gets slower under `parse`, and not under `emit`.
fn slower(name: &str) -> Sandbox {
    let side = |end| {
        let same = UNCHANGED.map(|it| if it.0 == "lex" { (name, it.1, it.2) } else { it });
        chrome(&[&same[..], &[("parse", 10, end + 10), (name, 20, end)]].concat())
    };
    Sandbox::new().with("old", side(120)).with("new", side(220))
}

fn words(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn table(run: &Run) -> Vec<String> {
    run.out.lines().take_while(|line| !line.is_empty()).map(words).collect()
}

fn last_command(run: &Run) -> &str {
    run.exits(1).err.lines().last().unwrap().trim()
}

#[test]
fn the_table_opens_where_the_change_is_even_if_the_totals_hide_it() {
    let run = slower("lex").run("diff old new --tree --fail-over 10%");
    let expected = [
        "in total before after change % calls change name",
        "0 ns 680 ns 580 ns -100 ns -14.7% 1 0 main",
        "+100 ns 20 ns 20 ns 0 ns +0.0% 1 0 parse",
        "+100 ns 100 ns 200 ns +100 ns +100.0% 1 0 FAIL lex",
    ];
    assert_eq!(table(run.exits(1).prints(&["The gate fails"])), expected);
}

#[test]
fn programs_get_every_path() {
    let sandbox = slower("lex");
    let keys = ["name", "depth", "parent", "status", "self_change", "total_before", "total_after"];
    let expected = json!([
        ["main", 0, null, "changed", -100, 1000, 1000],
        ["parse", 1, 0, "unchanged", 0, 120, 220],
        ["lex", 2, 1, "changed", 100, 100, 200],
        ["emit", 1, 0, "unchanged", 0, 200, 200],
        ["lex", 2, 3, "unchanged", 0, 50, 50]
    ]);
    assert_eq!(pick(&sandbox.json("diff old new --tree"), "paths", &keys), expected);
    let rooted = sandbox.json("diff old new --tree --root lex");
    assert_eq!(pick(&rooted, "paths", &keys), json!([["lex", 0, null, "changed", 100, 150, 250]]));
    assert_eq!(sandbox.run("diff old new --tree --format csv").ok().lines().count(), 6);
    sandbox.run("diff old new --root lex").refuses(&["--tree"]);
}

#[test]
fn the_paths_of_repeated_runs_add_up_to_the_medians() {
    let sandbox = Sandbox::new();
    for run in 0..9 {
        // One run is an outlier on one path. No run has two of the paths to `rare`.
        let stacks =
            |a: u64| format!("a;f {}\nb;f 10\nc{run};rare 18\n", if run == 4 { 1000 } else { a });
        sandbox.write(&format!("old/{run}"), stacks(10)).write(&format!("new/{run}"), stacks(30));
    }
    let diff = sandbox.json("diff old new --runs --tree");
    let paths = pick(&diff, "paths", &["name", "self_before", "self_after"]);
    let of = |name: &str| {
        json!(paths.as_array().unwrap().iter().filter(|it| it[0] == name).collect::<Vec<_>>())
    };
    assert_eq!(of("f"), json!([["f", 10, 30], ["f", 10, 10]]));
    assert_eq!(of("rare"), json!(vec![json!(["rare", 2, 2]); 9]));
}

#[cfg(unix)]
#[test]
fn a_failed_gate_ends_with_a_command_that_shows_the_path() {
    let long = "x".repeat(300);
    for name in ["lex", "operator[](a*, 'b') $(c) \\d", "a\u{1b}[31m\nb", "-f", &long] {
        let sandbox = slower(name);
        let failed =
            sandbox.run("diff old new --fail-over 10% --hide ^main$ --only emit --format json");
        assert!(!failed.err.contains('\u{1b}'));
        let shown = sandbox.shell(last_command(&failed));
        let lines = table(shown.is_quiet());
        assert_eq!(lines.len(), 3, "{}", shown.out);
        assert!(lines[1].ends_with(" parse") && lines[2].contains("100 ns 200 ns +100 ns"));
    }
    let sandbox = slower("lex");
    let failed = sandbox.run("diff old new --fail-over 10%");
    assert_eq!(last_command(&failed), "selftime diff old new --tree --only '^lex$'");
    let failed = sandbox.run("diff old new --fail-total parse=10% --new-until 900ns");
    let expected = "selftime diff old new --new-until 900ns --tree --root '^parse$'";
    assert_eq!(last_command(&failed), expected);
    sandbox.run("diff old old --fail-over 10%").is_quiet();
}

#[test]
fn after_an_error_no_page_says_that_the_gate_passes() {
    let sandbox = slower("lex").with("bad", "0:stop:0").with("mine.html", "The gate passes.");
    for (arguments, reason) in [
        ("old bad --fail-over 10% -o gate.html", "bad"),
        ("old absent --fail-over 10% --output=gate.html", "absent"),
        ("old old --fail-over 10% --hide <b> -o gate.html", "&lt;b&gt;"),
        ("old old --fail-over ten -o gate.html", "ten"),
    ] {
        sandbox.run("diff old old --fail-over 10% -o gate.html").exits(0);
        assert!(sandbox.text("gate.html").contains("The gate passes"));
        sandbox.run(&format!("diff {arguments}")).exits(2);
        let page = sandbox.text("gate.html");
        let body = page.split_once("<h1>No verdict</h1>").unwrap().1;
        assert!(body.contains(reason) && !page.contains("The gate passes"), "{body}");
    }
    sandbox.run("diff old bad --fail-over 10% -o mine.html").exits(2);
    assert_eq!(sandbox.text("mine.html"), "The gate passes.");
}

#[cfg(unix)]
#[test]
fn the_command_after_a_gate_on_spans_starts_from_the_request() {
    let sandbox = Sandbox::new()
        .with("old", include_str!("../../samples/requests.json"))
        .with("new", include_str!("../../samples/requests-later.json"));
    let failed = sandbox.run("diff old new --fail-over 10%");
    assert!(last_command(&failed).contains("--tree --root '^web: get /list$'"), "{}", failed.err);
    sandbox.shell(last_command(&failed)).exits(0).prints(&["+19.8 ms", "web: select"]);
}

#[test]
fn the_paths_under_a_renamed_function_pair_up() {
    let side = |name, end| chrome(&[("main", 0, 1000), (name, 10, end + 200), ("query", 20, end)]);
    let sandbox = Sandbox::new().with("old", side("checkout", 120)).with("new", side("pay", 220));
    for root in ["", "--root ^pay$"] {
        let tree = sandbox.json(&format!("diff old new --tree {root}"));
        let paths = pick(&tree, "paths", &["name", "total_before", "total_after"]);
        let query = paths.as_array().unwrap().iter().filter(|path| path[0] == "query");
        assert_eq!(query.collect::<Vec<_>>(), [&json!(["query", 100, 200])], "{root}");
    }
}
