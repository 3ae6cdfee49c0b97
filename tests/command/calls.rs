//! `calls`: the slowest single calls of a function.

use std::cmp::Reverse;

use serde_json::{Value, json};

use crate::answers::data;
use crate::support::{CLASSIC, Sandbox, chrome, gzip, pick, rows};

const REQUESTS: &str = include_str!("../data/questions/requests.json");
const TIMES: &[&str] = &["start", "duration", "self"];

#[test]
fn calls_are_ranked_by_duration_or_self_time_and_obey_the_filters() {
    let sandbox = Sandbox::new().with("t", REQUESTS);
    let calls = |flags| pick(&sandbox.json(&format!("calls serve t {flags}")), "calls", TIMES);
    let [first, slow, last] =
        [[0, 50_000, 40_000], [1_000_000, 400_000, 30_000], [2_000_000, 60_000, 60_000]];
    assert_eq!(calls(""), json!([slow, last, first]));
    assert_eq!(calls("--sort self --limit 2"), json!([last, first]));
    assert_eq!(calls("--thread 1 --since 1us"), json!([last]));
    assert_eq!(calls("--until 15us"), json!([[0, 15_000, 10_000]]));
    assert_eq!(calls("--hide query --sort self --limit 1"), json!([[1_000_000, 400_000, 400_000]]));
    assert_eq!(
        sandbox.run("calls QUE t --format csv").ok(),
        "start,duration,self,thread,file,arguments,trace_id\n\
         1020000,370000,370000,\"pid 1, tid 2\",t,table=orders,\n\
         10000,10000,10000,\"pid 1, tid 1\",t,table=a: b,\n"
    );
}

#[test]
fn a_whole_name_wins_over_the_names_that_hold_it() {
    let sandbox = Sandbox::new()
        .with("a", chrome(&[("read_all", 0, 900), ("reader", 1000, 1800)]))
        .with("b", chrome(&[("read_all", 0, 500), ("read", 600, 610)]));
    let calls = sandbox.json("calls read a b --limit 1");
    assert_eq!(pick(&calls, "calls", &["duration", "file"]), json!([[10, "b"]]));
    sandbox.run("calls read a").refuses(&["part of 2 names", "read_all", "reader"]);
    sandbox.run("calls write a").refuses(&["nearest names"]);
    sandbox.run("calls a read").refuses(&["selftime calls NAME INPUT"]);
    sandbox.run("export a -o a.selftime").ok();
    sandbox.run("calls reader a.selftime").refuses(&["a.selftime", "no single calls"]);
}

#[test]
#[cfg(unix)]
fn the_table_ends_with_a_command_that_shows_that_very_call() {
    let sandbox = Sandbox::new().with("build/it's t", REQUESTS).with("log", CLASSIC);
    for (calls, tree) in [
        (
            "serve build --rename q.*=>ask~db",
            json!([["serve", 1, 400_000], ["ask db", 1, 370_000]]),
        ),
        ("1 log --end exclusive", json!([["0", 0, 3], ["1", 1, 3]])),
    ] {
        let run = sandbox.run(&format!("calls {calls}"));
        let command = run.ok().lines().last().unwrap();
        let shown = sandbox.shell(&format!("{command} --format json")).is_quiet().json();
        assert_eq!(pick(&shown, "paths", &["name", "calls", "total"]), tree, "{command}");
    }
}

#[test]
fn each_call_has_its_own_arguments_however_the_trace_is_read() {
    let (mut random, mut events, mut expected) = (fastrand::Rng::with_seed(3), vec![], vec![]);
    for number in 0..60_000u64 {
        let (ts, dur, tid) = (1000 * number, random.u64(2..900), number % 2);
        let event = |ph, ts| json!({"name": "f", "ph": ph, "pid": 1, "tid": tid, "ts": ts});
        let mut start = event(["X", "B"][tid as usize], ts);
        (start["dur"], start["args"]) = (dur.into(), json!({"n": number}));
        events.extend([start].into_iter().chain((tid == 1).then(|| event("E", ts + dur))));
        expected.push((Reverse(1000 * dur), 1000 * ts, number));
    }
    expected.sort_unstable();
    let row = |&(duration, start, number): &(Reverse<u64>, u64, u64)| json!([duration.0, start, {"n": number.to_string()}]);
    let expected: Value = expected[..150].iter().map(row).collect();
    let trace = Value::from(events).to_string();
    let sandbox = Sandbox::new().with("t", &trace);
    for way in ["t -j 1", "t -j 4 --hide g", "- --memory 1KB"] {
        let run = sandbox.pipe(&format!("calls f {way} --limit 150 --format json"), gzip(&trace));
        assert_eq!(pick(&run.json(), "calls", &["duration", "start", "arguments"]), expected);
    }
}

#[test]
fn the_slowest_header_is_named_in_either_form_of_clang() {
    for version in [14, 19] {
        let trace =
            std::fs::read(data(&format!("recorded/clang{version}-tuples.json.gz"))).unwrap();
        let sandbox = Sandbox::new().with("t", trace);
        let calls = sandbox.json("calls Source t --limit 1");
        let by_header = sandbox.json("t --by name,arg:detail --sort duration_max");
        let is_source = |row: &&Value| row["name"].as_str().unwrap().starts_with("Source: ");
        let slowest = rows(&by_header, "functions").iter().find(is_source).unwrap();
        let call = &calls["calls"][0];
        let name = format!("Source: {}", call["arguments"]["detail"].as_str().unwrap());
        assert_eq!([&name.into(), &call["duration"]], [&slowest["name"], &slowest["duration_max"]]);
    }
}

#[test]
fn a_call_of_a_perfetto_trace_has_its_arguments() {
    let trace = std::fs::read(data("recorded/chromium-list-proto.pftrace.gz")).unwrap();
    let sandbox = Sandbox::new().with("t", trace);
    let by_url = sandbox.json("t --by name,arg:url --only requestResource --sort duration_max");
    let slowest = &by_url["functions"][0];
    let call = &sandbox.json("calls ResourceFetcher::requestResource t")["calls"][0];
    assert!(call["arguments"]["url"].is_string());
    assert_eq!(
        [&call["arguments"]["url"], &call["duration"]],
        [&slowest["by"]["arg:url"], &slowest["duration_max"]]
    );
}

#[test]
fn markdown_escapes_a_bar_only_in_a_table() {
    let sandbox = Sandbox::new().with("t", chrome(&[("f|", 0, 9), ("g", 1, 2)]));
    sandbox.run("calls f| t --hide g|h --format markdown").prints(&["of `f|`.", "--hide 'g|h'"]);
}
