//! What a table makes of a large call tree, and `--root`.

use serde_json::json;

use crate::support::{Sandbox, pick, rows};

/// The lines of a table of samples: the figure in the column `self`, and the indented name.
fn lines(table: &str) -> Vec<(u64, &str)> {
    let mut lines = table.lines().take_while(|line| !line.is_empty());
    let heading = lines.next().unwrap();
    let (end, name) = (heading.find("self").unwrap() + 4, heading.find("name").unwrap());
    lines
        .map(|line| (line[..end].rsplit(' ').next().unwrap().parse().unwrap(), &line[name..]))
        .collect()
}

fn chain(name: &str, length: usize) -> String {
    (0..length).map(|depth| format!("{name}{depth};")).collect()
}

#[test]
fn a_root_merges_the_paths_under_its_calls() {
    let stacks = "main;a;parse;lex 10\nmain;b;c;parse;lex 20\nmain;b;c;parse 5\n\
        main;parse;x;parse;lex 1\nmain 64\n";
    let sandbox = Sandbox::new().with("t", stacks);
    let tree = sandbox.json("tree t --root ^parse$");
    let expected = json!([
        ["parse", 0, 5, 36],
        ["lex", 1, 30, 30],
        ["x", 1, 0, 1],
        ["parse", 2, 0, 1],
        ["lex", 3, 1, 1]
    ]);
    assert_eq!(pick(&tree, "paths", &["name", "depth", "self", "total"]), expected);
    assert_eq!(tree["pruned"]["self"], 0);
    let table = sandbox.run("tree t --root ^parse$");
    assert_eq!(lines(table.ok()), [(5, "parse [2 deep]"), (31, "  lex")]);

    let callers = sandbox.json("tree t --root ^parse$ --inverted --depth 2");
    let expected = json!([["parse", 36], ["c", 25], ["a", 10], ["main", 1], ["x", 1]]);
    assert_eq!(pick(&callers, "paths", &["name", "total"]), expected);
    sandbox.run("tree t --root prase").refuses(&["--root prase matches nothing", "`parse`"]);
}

#[test]
fn a_small_root_is_pruned_by_its_own_time() {
    let sandbox = Sandbox::new().with("t", "main 100000\nmain;small;a 3\nmain;small;b 2\n");
    let table = sandbox.run("tree t --root small");
    assert_eq!(lines(table.ok()), [(0, "small"), (3, "  a"), (2, "  b")]);
}

#[test]
fn a_table_folds_recursion_and_json_does_not() {
    let walk = |depth| format!("main;{}leaf 10\n", "walk;visit;".repeat(depth));
    let sandbox = Sandbox::new().with("t", (1..=40).map(walk).collect::<String>());
    let table = sandbox.run("tree t");
    let expected =
        [(0, "main"), (0, "  walk [40 deep]"), (0, "    visit [40 deep]"), (400, "      leaf")];
    assert_eq!(lines(table.ok()), expected);
    let table = sandbox.run("tree t --inverted");
    let expected = ["leaf", "  visit [40 deep]", "    walk [40 deep]", "      main"];
    assert_eq!(lines(table.ok()), expected.map(|name| (400, name)));
    assert_eq!(rows(&sandbox.json("tree t"), "paths").len(), 121);
}

#[test]
fn long_chains_of_callers_give_way_to_the_time() {
    let stacks = format!("{}hot 70\n{}warm 30\n", chain("a", 100), chain("b", 100));
    let sandbox = Sandbox::new().with("t", stacks);
    let table = sandbox.run("tree t");
    let expected = [(0, "a0"), (0, "  … a98 [98 calls down]"), (0, "    a99"), (70, "      hot")];
    assert_eq!(lines(table.ok())[..4], expected);
    assert_eq!(lines(table.ok())[7], (30, "      warm"));
    assert!(lines(sandbox.run("tree t --inverted").ok()).contains(&(30, "warm")));
    assert_eq!(lines(sandbox.run("tree t --limit 0").ok()).len(), 202);
}

#[test]
fn a_function_on_many_small_paths_is_gathered() {
    let stacks: String = (0..1000).map(|at| format!("main;case{at};alloc 1\n")).collect();
    let table = Sandbox::new().pipe("tree", stacks);
    assert_eq!(lines(table.ok()), [(0, "main"), (1000, "  … alloc [1000 paths]")]);
}

#[test]
fn no_shape_of_tree_loses_most_of_its_time() {
    let mut random = fastrand::Rng::with_seed(26);
    for (functions, depth) in [(5, 60), (40, 30), (150, 8), (3000, 2), (3000, 40)] {
        let mut stacks = String::new();
        let (mut stack, mut covered) = (Vec::new(), 0);
        for _ in 0..1500 {
            stack.truncate(random.usize(stack.len() / 2..=stack.len()).min(depth - 1));
            let length = random.usize(stack.len() + 1..=depth);
            stack.resize_with(length, || format!("f{}", random.usize(..functions)));
            let weight = random.u64(1..10);
            stacks += &format!("{} {weight}\n", stack.join(";"));
            covered += weight;
        }
        let sandbox = Sandbox::new().with("t", stacks);
        for view in ["tree t", "tree t --inverted"] {
            let run = sandbox.run(view);
            let lines = lines(run.ok());
            let counts = |line: &&(u64, &str)| view == "tree t" || !line.1.starts_with(' ');
            let shown: u64 = lines.iter().filter(counts).map(|line| line.0).sum();
            assert!(lines.len() <= 60 && shown > covered / 2, "{}", run.ok());
            if shown < covered {
                run.prints(&[&format!("with {} sample", covered - shown)]);
            }
        }
    }
}
