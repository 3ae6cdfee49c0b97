//! Categories, and what is said where a filter matches nothing.

use std::fs;

use crate::answers::data;
use crate::support::{CLASSIC, Sandbox, top};

const STEPS: &str = include_str!("../../samples/gpu.json");

#[test]
fn a_category_keeps_its_calls_and_gives_them_the_time_of_other_callees() {
    top("--category kernel --category gpu_memcpy", STEPS).gives(
        &[
            ("sgemm", [2, 900_000, 900_000]),
            ("Memcpy HtoD", [1, 80_000, 80_000]),
            ("relu", [1, 20_000, 20_000]),
        ],
        "",
    );
    let operators = top("--category cpu_op", STEPS).answer();
    assert_eq!(operators, top("--process CPU --hide ^cuda|Step", STEPS).answer());
    let several = r#"[{"ph":"B","cat":"v8,gc","name":"f","ts":0}, {"ph":"E","ts":2}]"#;
    for category in ["gc", "v8,gc"] {
        top(&format!("--category {category}"), several).gives(&[("f", [1, 2000, 2000])], "");
    }
    let sandbox = Sandbox::new().with("t", STEPS);
    sandbox.run("export t -o t.selftime").ok();
    sandbox.run("t.selftime --category kernel").refuses(&["--category", "saved profile"]);
}

#[test]
fn a_filter_that_matches_nothing_lists_what_is_there() {
    let perfetto = fs::read(data("recorded/chromium-list-proto.pftrace.gz")).unwrap();
    let spans = r#"[{"traceId":"1","id":"1","timestamp":1,"duration":1,"name":"f",
        "localEndpoint":{"serviceName":"shop"},"tags":{"route":"/"}}]"#;
    let sandbox = Sandbox::new().with("t", STEPS).with("log", CLASSIC).with("perfetto", perfetto);
    sandbox.write("csv", "start_us,end_us,function,size\n0,1,f,7\n").write("spans", spans);
    for (arguments, parts) in [
        ("t --thread main", &["`7 (stream 7)`", "`90`"][..]),
        ("t --process GPU", &["`0 (GPU 0)`", "`90 (CPU)`"]),
        ("t --category gpu", &["`cpu_op`", "`kernel`"]),
        ("t --gpu --category cpu_op", &["there are `gpu_memcpy`, `kernel`"]),
        ("t --by arg:id", &["there is only `arg:correlation`"]),
        ("t --focus gemv", &["`sgemm`"]),
        ("diff t t --hide gemv", &["on either side", "`sgemm`"]),
        ("log --category c", &["the input has none"]),
        ("csv --by arg:length", &["`arg:size`"]),
        ("perfetto --by arg:m", &["there are `arg:"]),
        ("spans --by arg:path", &["`arg:route`"]),
        ("spans --process web", &["`shop`"]),
    ] {
        let run = sandbox.shell(&format!("COLUMNS=1000 selftime {arguments}"));
        run.exits(0).says(parts);
    }
}
