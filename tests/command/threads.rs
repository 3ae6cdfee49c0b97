//! `threads`, and tables that must fit.

use serde_json::{Value, json};

use crate::support::{CLASSIC, Sandbox, chrome, chrome_of, pick, rows, workload};

const REQUESTS: &str = include_str!("../data/questions/requests.json");
const FIGURES: &[&str] = &["thread", "span", "busy", "idle", "calls", "top", "top_self"];

#[test]
fn each_thread_has_its_span_its_busy_time_and_its_top_function() {
    let sandbox = Sandbox::new().with("t", REQUESTS);
    let threads =
        |filters| pick(&sandbox.json(&format!("threads t {filters}")), "threads", FIGURES);
    let second = json!(["pid 1, tid 2", 400_000, 400_000, 0, 2, "query", 370_000]);
    let first = json!(["pid 1, tid 1", 2_060_000, 110_000, 1_950_000, 3, "serve", 100_000]);
    assert_eq!(threads(""), json!([second, first]));
    assert_eq!(threads("--thread 1"), json!([first]));
    assert_eq!(threads("--limit 1"), json!([second]));
    assert_eq!(
        threads("--until 100us"),
        json!([["pid 1, tid 1", 100_000, 50_000, 50_000, 2, "serve", 40_000]])
    );
    assert_eq!(
        threads("--focus query --thread 1"),
        json!([["pid 1, tid 1", 2_060_000, 10_000, 2_050_000, 1, "query", 10_000]])
    );
    assert_eq!(
        sandbox.run("threads t --thread 2 --format csv").ok(),
        "thread,process,file,span,busy,idle,calls,top,top_self\n\
         \"pid 1, tid 2\",pid 1,t,400000,400000,0,2,query,370000\n"
    );
}

#[test]
fn a_thread_s_figures_are_those_of_top_on_that_thread() {
    let sandbox = Sandbox::new().with("t", chrome_of(&workload(5, 80_000).0));
    let all = sandbox.json("threads t -j 4 --hide 1$");
    assert_eq!(all, sandbox.json("threads t -j 1 --hide 1$"));
    assert_eq!(rows(&all, "threads").len(), 3);
    for thread in rows(&all, "threads") {
        let id = thread["thread"].as_str().unwrap().rsplit(' ').next().unwrap();
        let top = sandbox.json(&format!("t --hide 1$ --thread {id}"));
        let first = &top["functions"][0];
        assert_eq!(
            [&thread["busy"], &thread["top"], &thread["top_self"]],
            [&top["covered"], &first["name"], &first["self"]]
        );
    }
}

#[test]
fn a_saved_profile_says_that_it_has_no_threads() {
    let sandbox = Sandbox::new().with("t", REQUESTS);
    sandbox.run("export t -o t.selftime").ok();
    sandbox.run("threads t.selftime").refuses(&["t.selftime", "no timeline", "give a trace"]);
    sandbox.run("threads t t.selftime").refuses(&["no timeline"]);
}

#[test]
fn a_subcommand_wins_over_a_file_of_its_name() {
    let sandbox = Sandbox::new().with("threads", CLASSIC).with("b", CLASSIC);
    let view: Value = sandbox.run("threads b --format json").is_quiet().json();
    assert_eq!(pick(&view, "threads", &["busy"]), json!([[7]]));
    assert_eq!(sandbox.run("./threads b --format list").ok(), "[6, 8]\n");
}

#[test]
fn no_table_has_a_line_that_is_too_long() {
    let long = |end| format!("std::{}::{end}", "x".repeat(5000));
    let trace = |end| chrome(&[(&long("outer"), 0, 1_000_000), (&long("inner"), 10, end)]);
    let sandbox = Sandbox::new().with("a", trace(500_000)).with("b", trace(600_000));
    let views = [
        "a",
        "a --columns self,total,calls,mean,p50,p90,p99,duration_p99",
        "tree a",
        "callers inner a",
        "threads a",
        "diff a b",
    ];
    for view in views {
        for (setting, most) in [("COLUMNS=60", 60), ("COLUMNS=80", 80), ("env -u COLUMNS", 300)] {
            let run = sandbox.shell(&format!("{setting} selftime {view}"));
            let lines = run.ok().lines().filter(|line| line.contains("std"));
            let longest = lines.map(|line| line.chars().count()).max().unwrap();
            assert!(longest <= most, "{setting} {view}:\n{:.2000}", run.out);
        }
    }
    assert!(sandbox.run("diff a b --fail-over 1%").exits(1).err.len() < 1000);
    sandbox.shell(&format!("COLUMNS=60 selftime {}", views[1])).prints(&["No room for", "p99"]);
}

#[test]
fn what_only_leaves_out_is_neither_summed_nor_taken_for_missing() {
    let sandbox = Sandbox::new().with("t", REQUESTS);
    sandbox.run("threads t --only serve").prints(&["110 µs busy on 1 thread."]);
    sandbox.run("calls query t --only query").prints(&["2 of 2 calls"]);
    sandbox.run("calls query t --only serve").refuses(&["--only leaves out `query`"]);
}

#[test]
fn a_page_has_each_thread_s_own_figures_on_any_number_of_cores() {
    let sandbox = Sandbox::new().with("t", chrome_of(&workload(5, 80_000).0));
    let filters = "--hide 1$ --rename [23]$=>x";
    let [page, on_one_core] = [4, 1].map(|jobs| {
        sandbox.run(&format!("export t -j {jobs} {filters} -o t.html")).ok();
        sandbox.text("t.html")
    });
    assert!(page == on_one_core);
    let data = page.split_once(r#"type="application/json">"#).unwrap().1;
    let data: Value = data.split_once("</script>").unwrap().0.parse().unwrap();
    assert_eq!(rows(&data, "threads").len(), 3);
    for thread in rows(&data, "threads") {
        let id = thread["name"].as_str().unwrap().rsplit(' ').next().unwrap();
        let top = sandbox.json(&format!("t {filters} --thread {id} --sort name"));
        let shown = rows(&thread["scope"], "rows").iter().map(|row| {
            json!([
                data["names"][row[0].as_u64().unwrap() as usize],
                row[1][0],
                row[1][1],
                row[1][2]
            ])
        });
        let expected = pick(&top, "functions", &["name", "calls", "self", "total"]);
        assert_eq!(shown.collect::<Value>(), expected);
    }
}
