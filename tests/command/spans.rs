//! Distributed spans: their formats, their answers, and what the views make of them.

use std::fs;

use serde_json::json;

use crate::answers::{data, public_traces};
use crate::support::{Run, Sandbox, chrome, gzip, pick, top, zstd};
use crate::synthetic::spans::{self, EPOCH, Span, SpanAnswer, answer_in, prefixed};

fn case(name: &str) -> Vec<u8> {
    fs::read(data("spans").join(name)).unwrap()
}

fn expected(stem: &str) -> SpanAnswer {
    let row = |line: &str| {
        let cells: Vec<_> = line.split('\t').collect();
        let name = serde_json::from_str(&format!("\"{}\"", cells[0])).unwrap();
        (name, [1, 2, 3, 4].map(|column| cells[column].parse().unwrap()))
    };
    let text = String::from_utf8(case(&format!("{stem}.answer.tsv"))).unwrap();
    text.lines().skip(1).map(row).collect()
}

fn shop() -> Sandbox {
    Sandbox::new().with("shop", case("shop-otlp.json"))
}

fn sorted_problems(run: &Run) -> String {
    let mut problems: Vec<_> = run.problems().split(", ").map(str::to_owned).collect();
    problems.sort();
    problems.join(", ")
}

#[test]
fn each_case_gives_its_answer_and_reports_what_its_list_says() {
    let list = String::from_utf8(case("README.md")).unwrap();
    let cases: Vec<_> = list.lines().filter(|line| line.starts_with("| `")).collect();
    assert_eq!(cases.len(), 21);
    for case in cases {
        let cells: Vec<_> = case.split('|').map(|cell| cell.trim().trim_matches('`')).collect();
        let path = data("spans").join(cells[1]).display().to_string().replace(' ', "~");
        for options in ["", "--jobs 1 --memory 1MB"] {
            let run = top(&format!("{path} {options}"), "");
            assert_eq!(answer_in(&run.json()), expected(cells[1].split('.').next().unwrap()));
            assert_eq!(sorted_problems(&run), cells[3].replace("none", ""), "{case}");
            assert_eq!(run.json()["measure"], "spans");
        }
    }
}

#[test]
#[ignore = "needs the public traces"]
fn public_spans_give_their_figures() {
    let folder = public_traces();
    // A row with its calls, and its self, total and critical time in microseconds.
    for (file, row, [calls, own, total, critical]) in [
        (
            "opentelemetry-proto/trace.json",
            "my.service: I'm a server span",
            [1, 1_000_000, 1_000_000, 1_000_000],
        ),
        ("jaeger-ui/otlp2jaeger-in.json", "telemetrygen: okey-dokey-0", [1, 123, 123, 123]),
        ("jaeger-ui/otlp2jaeger-out.json", "telemetrygen: okey-dokey-0", [1, 123, 123, 123]),
        ("jaeger-ui/traceWithOverlappingChildren.json", "service-one: send", [1, 3, 51, 3]),
        (
            "jaeger-ui/TraceFlamegraph/testTrace.json",
            "load-generator: HTTP GET",
            [1, 1268, 968_334, 1268],
        ),
    ] {
        let answer = answer_in(&top("", fs::read(folder.join(file)).unwrap()).json());
        assert_eq!(answer[row], [calls, 1000 * own, 1000 * total, 1000 * critical], "{file}");
    }
}

#[test]
fn the_collector_may_compress_each_message() {
    let lines = case("shop-otlp-lines.jsonl");
    let json = lines.split_inclusive(|&it| it == b'\n').flat_map(|it| prefixed(&zstd(it)));
    let protobuf = prefixed(&zstd(case("shop-otlp-bare.pb")));
    for input in [json.collect(), protobuf.clone(), gzip(case("shop-otlp-framed.pb"))] {
        assert_eq!(answer_in(&top("", input).is_quiet().json()), expected("shop-otlp"));
    }
    let cut = [&protobuf, &protobuf[..20]].concat();
    assert_eq!(top("", cut).problems(), "truncated 1");
}

#[test]
fn a_message_that_starts_like_json_is_still_protobuf() {
    let span =
        |name| Span { trace: 1, id: 1, name, start: EPOCH, end: EPOCH + 5, ..Span::default() };
    let mut bytes = spans::otlp_protobuf(&[span(1)]);
    // An unknown field makes the resource 123 bytes long, which is `{`.
    let missing = b'{' - bytes[1];
    bytes.extend([0x1A, missing - 2].into_iter().chain(vec![b' '; usize::from(missing) - 2]));
    bytes[1] = b'{';
    top("", bytes).gives(&[("s0: op1", [1, 5, 5])], "");
}

#[test]
fn a_line_that_a_crash_has_cut_does_not_end_the_reading() {
    let span = |id| Span {
        trace: 1,
        id,
        service: id as u32,
        start: EPOCH,
        end: EPOCH + 5,
        ..Span::default()
    };
    let [first, cut, next, last] = [1, 2, 3, 4].map(|id| spans::otlp_json(&[span(id)]));
    for length in 1..cut.len() - 1 {
        let text = format!("{first}{}\n{next}{last}", &cut[..length]);
        let profile = selftime::Analyzer::new().jobs(1).analyze_reader(text.as_bytes()).unwrap();
        assert_eq!(profile.problems()[0].kind(), selftime::ProblemKind::InvalidEvent);
        let has = |service| profile.function(&format!("s{service}: op0")).is_some();
        // Where a value is due, the next line passes for it.
        let is_value_due = cut[..length].ends_with(['[', ':']);
        assert!(has(1) && (has(3) || is_value_due) && has(4), "{length}");
    }
}

#[test]
fn a_note_says_what_damage_has_cost() {
    let json = String::from_utf8(case("shared-ids.json")).unwrap();
    top("", json.replace("}\n]", "},\n]")).is_quiet().ok();
    top("", json.replace("\"shared\":", "")).says(&["invalid-event", "byte(s), from JSON"]);
    let [mut bare, mut framed] = ["bare", "framed"].map(|it| case(&format!("shop-otlp-{it}.pb")));
    bare.extend([0; 40]);
    top("", bare).says(&["invalid-event", "only up to their damage"]).ok();
    framed.extend([0xFF; 40]);
    top("", framed).says(&["invalid-event", "the rest of the file is not read"]).ok();
}

#[test]
fn the_console_may_hold_other_output() {
    let spans = String::from_utf8(case("shop-console.txt")).unwrap();
    let noise = "}\n[INFO] {'port': 80}\n{'done': True}\n{\"body\": \"a log record\"}\n{\n";
    let run = top("", format!("starting\n{}", spans.replacen("}\n{\n", noise, 1)));
    assert_eq!(answer_in(&run.says(&["skipped 4 line(s)"]).json()), expected("shop-console"));
    assert_eq!(run.problems(), "");
    let prompted = top("", spans.replace("}\n{\n", "}\nloading {1 of 2}... {\n"));
    assert_eq!(answer_in(&prompted.json()), expected("shop-console"));
    let damaged = spans.replacen("\"kind\":", "\"kind\"", 1);
    assert_eq!(top("", damaged).problems(), "invalid-event 1");
}

#[test]
fn more_spans_may_precede_their_resource_than_memory_holds() {
    let span = |id| Span { trace: id, id, start: EPOCH, end: EPOCH + 1000, ..Span::default() };
    let text = spans::jaeger(&(1..10_000).map(span).collect::<Vec<_>>());
    top("--memory 1MB", text).gives(&[("s0: op0", [9999, 9_999_000, 9_999_000])], "");
}

#[test]
fn rows_go_by_service_kind_file_and_attribute() {
    let names = |arguments: &str, input: Vec<u8>| {
        top(arguments, input).answer().into_keys().collect::<Vec<_>>()
    };
    for file in ["otlp.json", "otlp-bare.pb", "jaeger.json", "zipkin.json", "console.txt"] {
        let input = || case(&format!("shop-{file}"));
        assert_eq!(names("--by service", input()), ["billing", "catalog", "gateway"]);
        assert_eq!(names("--by arg:telemetry.sdk.language", input()), ["python"], "{file}");
        let by = "--by service,arg:http.response.status_code";
        assert_eq!(names(by, input()), names(by, case("shop-otlp.json")), "{file}");
    }
    let codes = names("--by arg:http.response.status_code", case("shop-otlp.json"));
    assert_eq!(codes, ["(none)", "200"]);
    assert_eq!(names("--by name", case("shared-ids.json")), ["get", "page", "query"]);
    assert_eq!(names("--by category", case("shared-ids.json")), ["(none)", "client", "server"]);
    let folder = data("spans/three-files.d").display().to_string().replace(' ', "~");
    assert_eq!(
        names(&format!("{folder} --by file"), Vec::new()),
        ["api.json", "db.json", "web.json"]
    );
}

#[test]
fn filters_take_a_name_a_row_or_a_service() {
    let run = |arguments| top(arguments, case("shared-ids.json"));
    let of_api = [("api: get", [1, 40_000, 60_000]), ("api: query", [1, 20_000, 20_000])];
    run("--process api").gives(&of_api, "");
    run("--hide ^web:").gives(&of_api, "");
    assert_eq!(run("--hide ^query$").answer()["api: get"], [1, 60_000, 60_000]);
    assert_eq!(run("--focus api:~get").json()["covered"], 60_000);
    assert_eq!(run("--since 40us").json()["covered"], 60_000);
    assert_eq!(
        run("--category server").answer().into_keys().collect::<Vec<_>>(),
        ["api: get", "web: page"]
    );
    run("--process db").says(&["--process db matches nothing"]);
}

#[test]
fn the_tree_and_the_exports_can_be_weighted_by_the_critical_path() {
    let sandbox = Sandbox::new().with("t", case("whole-milliseconds.json"));
    let paths = |arguments| pick(&sandbox.json(arguments), "paths", &["name", "total", "critical"]);
    assert_eq!(paths("tree t")[0], json!(["api: request", 13_400_000, 4_000_000]));
    assert_eq!(paths("tree t --weight critical")[0], json!(["api: request", 10_000_000, null]));
    sandbox.run("export t -o t.selftime").ok();
    for input in ["t", "t.selftime"] {
        sandbox.run(&format!("export {input} --weight critical -o t.folded")).ok();
        let stacks = "# selftime ns samples critical time 0\n\
            api: request 4000000\napi: request;api: first 2000000\n\
            api: request;api: second 4000000\n";
        assert_eq!(sandbox.text("t.folded"), stacks);
        sandbox.run(&format!("export {input} --weight critical -o t.svg")).ok();
        let picture = sandbox.text("t.svg");
        assert!(picture.contains("critical path") && !picture.contains("alongside"));
    }
}

#[test]
fn a_saved_profile_keeps_every_figure() {
    let sandbox = shop();
    sandbox.run("export shop -o a.selftime --columns p50").ok();
    for view in
        ["top", "top --columns p50,duration_max,pauses", "tree --inverted", "callers gateway:~GET"]
    {
        assert_eq!(
            sandbox.json(&format!("{view} a.selftime")),
            sandbox.json(&format!("{view} shop"))
        );
    }
    let twice = answer_in(&sandbox.json("a.selftime shop"));
    assert!(expected("shop-otlp").iter().all(|(row, it)| twice[row] == it.map(|it| 2 * it)));
    assert_eq!(sandbox.json("a.selftime --by name"), sandbox.json("shop --by name"));
    sandbox.run("a.selftime --by category").refuses(&["--by", "does not store"]);
}

#[test]
fn calls_leads_to_the_trace_of_the_slowest_span() {
    let sandbox = Sandbox::new();
    let span = |trace, id: u64, length| {
        let (start, name) = (EPOCH + 10 * trace, id as u32);
        Span { trace, id, parent: id - 1, name, start, end: start + length, ..Span::default() }
    };
    for (file, id, lengths) in [("d/a", 1, [50, 90, 70]), ("d/b", 2, [5, 80, 7])] {
        let spans: Vec<_> = (1..).zip(lengths).map(|(trace, it)| span(trace, id, it)).collect();
        sandbox.write(file, spans::otlp_json(&spans));
    }
    let calls = |arguments| {
        pick(&sandbox.json(arguments), "calls", &["start", "duration", "self", "file", "trace_id"])
    };
    let [second, third] = [2, 3].map(|trace| format!("{trace:032x}"));
    let slowest = json!([[10, 90, 10, "d/a", second], [20, 70, 63, "d/a", third]]);
    assert_eq!(calls("calls op1 d --limit 2"), slowest);
    assert_eq!(calls("calls op1 d --sort self")[0], slowest[1]);

    let table = sandbox.run("calls op1 d");
    let tree = sandbox.shell(&format!("{} --format json", table.ok().lines().last().unwrap()));
    assert_eq!(pick(&tree.json(), "paths", &["calls", "total"]), json!([[1, 90], [1, 80]]));
    sandbox.run("d --trace-id 0xF").says(&["--trace-id", "matches nothing"]);
}

#[test]
fn the_gate_judges_self_time_or_the_critical_path() {
    let trace = |background| {
        let span = |id: u64, end| {
            let (parent, name) = ((id > 1).into(), id as u32);
            Span { trace: 1, id, parent, name, start: EPOCH, end: EPOCH + end, ..Span::default() }
        };
        [span(1, 100), span(2, 90), span(3, background)]
    };
    let sandbox = Sandbox::new()
        .with("base", spans::otlp_json(&trace(10)))
        .with("new", spans::otlp_json(&trace(80)))
        .with("lost", spans::otlp_json(&trace(10)[1..]));
    sandbox.run("diff base new --fail-over 10%").exits(1).says(&["s0: op3"]);
    sandbox.run("diff base new --fail-over 10% --weight critical").exits(0);
    sandbox.run("diff base lost --fail-over 10%").exits(2).says(&["parent is missing"]);
    sandbox.run("export base --weight critical -o base.selftime").ok();
    sandbox.run("diff base.selftime new").refuses(&["measure different things", "--weight"]);
}

#[test]
fn an_option_that_needs_what_the_input_lacks_says_so() {
    let sandbox =
        shop().with("trace", chrome(&[("f", 0, 1)])).with("logs", r#"{"resourceLogs":[]}"#);
    for (arguments, cause) in [
        ("shop --thread 1", "spans have none"),
        ("shop --by thread", "spans have none"),
        ("threads shop", "spans"),
        ("explain shop", "spans"),
        ("shop trace", "measure different things"),
        ("trace --columns critical", "only distributed spans"),
        ("trace --sort critical", "only distributed spans"),
        ("tree trace --weight critical", "only distributed spans"),
        ("trace --by service", "needs distributed spans"),
        ("trace --trace-id 1", "needs distributed spans"),
        ("shop --trace-id xyz", "hexadecimal"),
        ("shop --cpu-time", "--cpu-time"),
        ("shop --async", "async slices"),
        ("logs", "holds no span"),
    ] {
        sandbox.run(arguments).refuses(&[cause]);
    }
}

#[test]
fn each_run_is_a_pool_of_its_own() {
    let sandbox = Sandbox::new();
    for run in 0..10 {
        sandbox.write(&format!("{}/{run}", run % 2), case("shared-ids.json"));
    }
    sandbox.run("diff 0 1 --runs --fail-over 10%").exits(0).is_quiet();
}
