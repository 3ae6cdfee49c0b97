//! `outliers`: the slowest calls of a function beside its typical ones.

use serde_json::json;

use crate::support::{Sandbox, chrome, pick};

/// Frames of 100 ns, in which `draw` takes 80. Each tenth also waits for so many ns.
fn frames(wait: u64) -> String {
    let frame = |number: u64| {
        let (start, wait) = (1000 * number, if number % 10 == 9 { wait } else { 0 });
        let calls = [("frame", start, start + 100 + wait), ("draw", start + 10, start + 90)];
        calls.into_iter().chain((wait > 0).then_some(("wait", start + 90, start + 90 + wait)))
    };
    chrome(&(0..20).flat_map(frame).collect::<Vec<_>>())
}

#[test]
fn it_ranks_by_what_the_slowest_calls_of_all_files_spend_more() {
    let sandbox = Sandbox::new().with("d/a", frames(300)).with("d/b", frames(500));
    let keys = ["name", "self_typical", "self_slowest", "calls_typical", "calls_slowest"];
    let found = sandbox.json("outliers fra d");
    let rows = json!([
        ["wait", 0, 500, 0.0, 1.0],
        ["draw", 80, 80, 1.0, 1.0],
        ["frame", 20, 20, 1.0, 1.0]
    ]);
    assert_eq!(pick(&found, "functions", &keys), rows);
    assert_eq!(
        [&found["calls"], &found["calls_slowest"], &found["duration_slowest"]],
        [40, 2, 600]
    );
    assert_eq!(
        pick(&sandbox.json("outliers frame d --hide wait --limit 1"), "functions", &keys),
        json!([["frame", 20, 520, 1.0, 1.0]])
    );
    sandbox
        .run("outliers frame d --format csv")
        .prints(&["name,self_typical,self_slowest", "wait,0,500,500"]);
    sandbox
        .pipe("outliers frame", frames(300))
        .prints(&["20 calls of frame", "the slowest 1 take 400 ns"]);
}

#[test]
fn it_says_why_there_are_none() {
    let sandbox = Sandbox::new().with("t", frames(300)).with("folded", "frame 3\n");
    sandbox.run("export t -o t.selftime").ok();
    for (arguments, cause) in [
        ("paint t", "no call"),
        ("ra t", "`draw`, `frame`"),
        ("frame t --until 500ns", "one call"),
        ("frame t.selftime", "no single calls"),
        ("frame t t.selftime", "no single calls"),
        ("frame folded", "no single calls"),
    ] {
        sandbox.run(&format!("outliers {arguments}")).refuses(&[cause]);
    }
}
