//! `--only`, a column for each key, and a window for each side of a comparison.

use serde_json::json;

use crate::support::{PROJECT, Sandbox, pick};

const REQUESTS: &str = include_str!("../data/questions/requests.json");
const STEPS: &str = include_str!("../../samples/gpu.json");

#[test]
fn only_chooses_rows_in_each_view_and_changes_no_figure() {
    let sandbox = Sandbox::new().with("t", STEPS);
    let view = |command| sandbox.json(&format!("{command} --process CPU --only linear|copy"));
    let (chosen, all) = (view("t"), sandbox.json("t --process CPU"));
    assert_eq!(chosen["covered"], all["covered"]);
    let figures = json!([["aten::linear", 200_000, 400_000], ["aten::copy_", 60_000, 90_000]]);
    assert_eq!(pick(&chosen, "functions", &["name", "self", "total"]), figures);
    let paths = |command| pick(&view(command), "paths", &["name", "parent"]);
    let [step, linear] = ["ProfilerStep", "aten::linear"];
    assert_eq!(paths("tree t"), json!([[step, null], [linear, 0], ["aten::copy_", 0]]));
    assert_eq!(
        paths("tree t --inverted"),
        json!([[linear, null], [step, 0], ["aten::copy_", null], [step, 2]])
    );
    let callees = pick(&view("callers Step t"), "callees", &["name"]);
    assert_eq!(callees, json!([[linear], ["aten::copy_"]]));
    assert_eq!(pick(&view("diff t t"), "functions", &["name"]), json!([["aten::copy_"], [linear]]));
    let threads = sandbox.run("threads t --only stream --format json").is_quiet().json();
    assert_eq!(pick(&threads, "threads", &["top"]), json!([["sgemm"]]));

    sandbox.run("t --process CPU --only linear").prints(&["200 µs of 2.00 ms in 1 function"]);
    sandbox.run("t --only linaer").says(&["--only linaer matches nothing", "`aten::linear`"]);
    sandbox.run("export t --only linear -o t.svg").refuses(&["--only", "--focus"]);
}

#[test]
fn each_key_has_a_column_and_each_row_an_object() {
    let sandbox = Sandbox::new().with("t", REQUESTS);
    let by = "--by name,arg:table";
    let (orders, serve) = (
        json!({"name": "query", "arg:table": "orders"}),
        json!({"name": "serve", "arg:table": null}),
    );
    assert_eq!(sandbox.json(&format!("t {by}"))["functions"][0]["by"], orders);
    assert_eq!(sandbox.json(&format!("tree t {by}"))["paths"][0]["by"], serve);
    assert_eq!(sandbox.json(&format!("diff t t {by}"))["functions"][2]["by"], serve);
    assert_eq!(sandbox.json(&format!("callers serve t {by}"))["callees"][0]["by"], orders);
    assert_eq!(sandbox.json(&format!("calls query:~orders t {by}"))["calls"][0]["self"], 370_000);
    assert_eq!(sandbox.json(&format!("threads t {by}"))["threads"][0]["top"], "query: orders");
    sandbox.run(&format!("t {by} --columns keys,self")).prints(&[
        "   self  name   arg:table\n 370 µs  query  orders\n 130 µs  serve  -\n",
        "query  a: b\n",
    ]);
}

#[test]
fn rows_with_different_values_stay_apart_though_their_labels_would_be_equal() {
    let event = |ts, args| json!({"name": "f", "ph": "X", "ts": ts, "dur": ts, "args": args});
    let one = json!([event(1, json!({"x": "a: b", "y": "c"})), event(4, json!({"x": "d"}))]);
    let other = json!([event(2, json!({"x": "a", "y": "b: c"})), event(8, json!({"y": "d"}))]);
    let sandbox = Sandbox::new().with("one", one.to_string()).with("other", other.to_string());
    for side in ["one", "other"] {
        sandbox.run(&format!("export {side} --by arg:x,arg:y -o {side}.selftime")).ok();
    }
    for inputs in ["one other", "one.selftime other", "other.selftime one.selftime"] {
        assert_eq!(
            sandbox
                .run(&format!("{inputs} --by arg:x,arg:y --columns keys,self,name --format csv"))
                .is_quiet()
                .ok(),
            "arg:x,arg:y,self,label\n,d,8000,(none): d\nd,,4000,d: (none)\n\
             a,b: c,2000,\"a: \"\"b: c\"\"\"\na: b,c,1000,\"\"\"a: b\"\": c\"\n"
        );
    }
}

#[test]
fn saved_profiles_are_grouped_by_their_files_and_by_the_keys_that_they_store() {
    let sandbox = Sandbox::new().with("t", REQUESTS);
    for (file, flags) in [("runs/a", "--thread 1"), ("runs/b", "--thread 2")] {
        sandbox.write("runs/.keep", "").run(&format!("export t {flags} -o {file}.selftime")).ok();
    }
    assert_eq!(
        sandbox.run("runs --by file,name --only query --columns keys,self --format csv").ok(),
        "file,name,self\nb.selftime,query,370000\na.selftime,query,10000\n"
    );
    let files = sandbox.json("runs --by file");
    let expected = json!([["b.selftime", 400_000], ["a.selftime", 110_000]]);
    assert_eq!(pick(&files, "functions", &["name", "total"]), expected);
    sandbox.run("runs --by thread").refuses(&["--by needs what this saved profile"]);

    sandbox.run("export t --by thread,name,arg:table -o t.selftime").ok();
    for flags in
        ["--by arg:table,name", "--by thread", "--by name,arg:table --rename ^o=>O --hide serve"]
    {
        assert_eq!(
            sandbox.json(&format!("t.selftime {flags}")),
            sandbox.json(&format!("t {flags}"))
        );
    }
    let old = format!("{PROJECT}/tests/fixtures/version-1.selftime");
    let row = &sandbox.json(&format!("{old} --by file"))["functions"][0];
    assert_eq!([&row["by"]["file"], &row["self"]], [&json!(old), &sandbox.json(&old)["covered"]]);
}

#[test]
fn callers_takes_columns() {
    let sandbox = Sandbox::new().with("t", REQUESTS);
    let callers = sandbox.json("callers query t --columns self,duration_max");
    assert_eq!(callers["function"]["duration_max"], 370_000);
    let caller = json!({"name": "serve", "calls": 2, "time": 380_000, "self": 130_000, "duration_max": 400_000});
    assert_eq!(callers["callers"][0], caller);
    assert_eq!(
        sandbox.run("callers serve t --by name,arg:table --columns keys,calls --format csv").ok(),
        "relation,name,arg:table,calls,time\ncallee,query,orders,1,370000\ncallee,query,a: b,1,10000\n"
    );
    sandbox.run("callers query t --columns max").prints(&[", self max 370 µs", "self max  caller"]);
}

#[test]
fn a_caller_without_time_or_calls_of_its_own_is_still_a_caller() {
    let trace = crate::support::chrome(&[("main", 0, 100), ("instant", 10, 10)]);
    let callers = Sandbox::new().with("t", trace).json("callers instant t --focus instant");
    assert_eq!(pick(&callers, "callers", &["name", "calls"]), json!([["main", 1]]));
}

#[test]
fn each_side_of_a_comparison_may_have_its_own_window() {
    let sandbox = Sandbox::new().with("t", STEPS);
    let steps = "diff t t --gpu --base-until 1ms --new-since 1ms";
    let changes = sandbox.json(&format!("{steps} --only addmm"));
    let figures = pick(&changes, "functions", &["self_before", "self_after"]);
    assert_eq!(figures, json!([[400_000, 500_000]]));
    sandbox.run(&format!("{steps} --fail-over 30%")).exits(0);
    // The gate judges every row, whichever are chosen.
    sandbox.run(&format!("{steps} --fail-over 20% --only copy")).exits(1).prints(&["aten::addmm"]);
    let shared = sandbox.json("diff t t --gpu --since 100us --new-since 1ms");
    assert_eq!([&shared["covered_before"], &shared["covered_after"]], [900_000, 500_000]);
}
