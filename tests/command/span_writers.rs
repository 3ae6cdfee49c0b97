//! Spans as real SDKs and servers write them: with other clocks, in pieces, and as plain records.

use std::fs;

use serde_json::{Value, json};

use crate::answers::data;
use crate::support::{PROJECT, Run, Sandbox, top};
use crate::synthetic::protobuf::message;
use crate::synthetic::spans::{EPOCH, answer_in, prefixed};

const SERVER: u8 = 2;
const CLIENT: u8 = 3;

/// The name, which is also the id; the parent's; the kind; and the start and end in microseconds.
type Span = (char, char, u8, u64, u64);

fn otlp(language: &str, spans: &[Span]) -> String {
    let attribute = |key, value| json!({"key": key, "value": {"stringValue": value}});
    let mut attributes = vec![attribute("service.name", "s")];
    attributes
        .extend((!language.is_empty()).then(|| attribute("telemetry.sdk.language", language)));
    let span = |&(name, parent, kind, start, end): &Span| {
        json!({
            "traceId": "1", "spanId": name, "parentSpanId": parent, "name": name, "kind": kind,
            "startTimeUnixNano": EPOCH + 1000 * start, "endTimeUnixNano": EPOCH + 1000 * end,
        })
    };
    let scopes = json!([{"spans": spans.iter().map(span).collect::<Value>()}]);
    json!({"resourceSpans": [{"resource": {"attributes": attributes}, "scopeSpans": scopes}]})
        .to_string()
}

/// Self and critical time in microseconds, by name.
fn times(run: &Run) -> Vec<[u64; 2]> {
    answer_in(&run.json()).values().map(|figures| [figures[1] / 1000, figures[3] / 1000]).collect()
}

#[test]
fn a_server_outside_its_client_is_moved_into_it_with_its_descendants() {
    let with_server = |start, end| {
        let spans = [
            ('a', '0', CLIENT, 501, 601),
            ('b', 'a', SERVER, start, end),
            ('c', 'b', 1, start + 1, start + 11),
        ];
        top("", otlp("", &spans))
    };
    for start in [1, 500, 602, 9000] {
        assert_eq!(
            times(with_server(start, start + 80).says(&["another clock"])),
            [[20; 2], [70; 2], [10; 2]]
        );
    }
    assert_eq!(times(&with_server(1, 201)), [[0; 2], [190, 90], [10; 2]]);
    // The client has timed out.
    assert_eq!(times(with_server(551, 631).is_quiet()), [[50; 2], [70, 40], [10; 2]]);
}

#[test]
fn cut_starts_are_put_in_a_row_only_where_that_is_possible() {
    let own_time = |language, end, children: &[(u64, u64)]| {
        let children =
            ('b'..).zip(children).map(|(name, &(start, end))| (name, 'a', 1, start, end));
        let spans: Vec<_> = [('a', '0', 1, 0, end)].into_iter().chain(children).collect();
        times(&top("", otlp(language, &spans)))[0]
    };
    let short = [(0, 300); 3];
    assert_eq!(own_time("nodejs", 2000, &short), [1100; 2]);
    assert_eq!(own_time("", 2100, &short), [1200; 2]);
    assert_eq!(own_time("python", 2100, &short)[0], 1800);
    // The row would not fit in the parent, or would not start within one millisecond.
    assert_eq!(own_time("nodejs", 400, &short), [100; 2]);
    assert_eq!(own_time("nodejs", 9000, &[(0, 600); 3]), [8400; 2]);
    assert_eq!(own_time("nodejs", 9000, &[(0, 5000), (0, 5200)]), [3800; 2]);
    assert_eq!(own_time("nodejs", 9000, &[(0, 2700), (2000, 4000)]), [4300; 2]);
    // The parent began late in its millisecond.
    assert_eq!(own_time("nodejs", 700, &[(1000, 1500)]), [200; 2]);
}

#[test]
#[ignore = "needs the packages for Node that .ci/run installs"]
fn a_node_service_has_the_self_times_that_it_has_measured() {
    let sandbox = Sandbox::new();
    let measured =
        sandbox.shell(&format!("node '{PROJECT}/tests/programs/service.mjs' spans.json")).json();
    let found = sandbox.answer("spans.json --by name,arg:round");
    for (name, truths) in measured.as_object().unwrap() {
        let ratio = |(round, truth): (usize, &Value)| {
            found[&format!("{name}: {round}")][1] as f64 / truth.as_f64().unwrap()
        };
        let ratios = Vec::from_iter(truths.as_array().unwrap().iter().enumerate().map(ratio));
        // A busy machine may stop a request between the SDK's reading of the clock and its own.
        let close = ratios.iter().filter(|ratio| (0.9..1.1).contains(*ratio)).count();
        assert!(2 * close > ratios.len(), "{name}: {ratios:?}");
    }
}

#[test]
fn the_pieces_of_a_zipkin_span_join_across_files() {
    let web = json!({"serviceName": "web"});
    let pieces = [
        json!({"id": "1", "name": "get", "kind": "SERVER", "timestamp": 1000, "localEndpoint": web}),
        json!({"id": "1", "duration": 100}),
        json!({"id": "2", "name": "sql", "timestamp": 1020, "duration": 60}),
        json!({"id": "2", "parentId": "1", "localEndpoint": web, "tags": {"table": "items"}}),
        json!({"id": "3", "name": "lost"}),
    ];
    let sandbox = Sandbox::new();
    for (number, mut piece) in pieces.into_iter().enumerate() {
        piece["traceId"] = ["bb", "aa00000000000000bb"][number % 2].into();
        sandbox.write(&format!("d/{number}"), json!([piece]).to_string());
    }
    let figures = [("web: get", [1, 40_000, 100_000]), ("web: sql", [1, 60_000, 60_000])];
    for inputs in ["d", "d/4 d/3 d/2 d/1 d/0 --jobs 1"] {
        sandbox.run(&format!("{inputs} --format json")).gives(&figures, "invalid-event 1");
    }
    assert_eq!(sandbox.answer("d --by arg:table")["items"], [1, 60_000, 60_000]);
    sandbox.run("d/4").refuses(&["d/4", "no whole span"]);
}

/// Two requests side by side, one of them with a query.
const SIDE_BY_SIDE: [(&str, [u64; 3]); 3] = [
    ("web: report", [1, 60_500_000, 100_500_000]),
    ("web: query", [1, 40_000_000, 40_000_000]),
    ("web: health", [1, 30_000_000, 30_000_000]),
];

#[test]
fn records_with_the_ids_of_spans_never_share_a_stack() {
    let grafana = "\"traceID\",\"spanID\",\"parentSpanID\",\"operationName\",\"serviceName\",\"startTime\",\"duration\",\"tags\"\r\n\
        a1,01,,report,web,1772452800000.25,100.5,\"[{\"\"key\"\":\n1}]\"\r\n\
        a1,02,01,query,web,1772452800010.25,40,\r\n\
        a2,01,,health,web,1772452800020.25,30 ms,\r\n";
    for text in [grafana.to_owned(), format!("\u{FEFF}sep=,\r\n{grafana}")] {
        top("", text).gives(&SIDE_BY_SIDE, "").is_quiet();
    }
    let lines = r#"{"name":"report","service":"web","span_id":"r-1","start_ms":0,"duration":100.5}
        {"name":"query","service":"web","span_id":"q-1","parent_id":"r-1","start_ms":10,"duration":40}
        {"name":"health","service":"web","span_id":"h-1","parent_id":null,"start_ms":20,"duration":30}"#;
    top("", lines).refuses(&["spans", "`duration`", "--time-unit"]);
    top("--time-unit ms", lines).gives(&SIDE_BY_SIDE, "").is_quiet();
    let unusual = lines.replace("start_ms", "opened");
    top("--time-unit ms", &unusual).refuses(&["their start", "--map start="]);
    top("--time-unit ms --map start=opened", unusual).gives(&SIDE_BY_SIDE, "");
    let array = format!("[{}]", lines.replace('\n', ",").replace("duration", "took_ms"));
    top("--map duration=took_ms", array).gives(&SIDE_BY_SIDE, "").is_quiet();
}

#[test]
fn go_may_print_its_spans_indented_with_their_keys_in_any_order() {
    let lines = fs::read_to_string(data("span-writers/go-stdouttrace.jsonl")).unwrap();
    let indented =
        lines.lines().map(|it| format!("listening\n{:#}\n", it.parse::<Value>().unwrap()));
    assert_eq!(
        top("", indented.collect::<String>()).says(&["2 line(s)"]).answer(),
        top("", lines).answer()
    );
}

#[test]
fn a_collectors_message_is_recognised_with_its_ids_last() {
    let framed = fs::read(data("span-writers/collector-0.133.binpb")).unwrap();
    assert_eq!(top("", &framed[4..]).answer(), top("", &framed).answer());

    let mut span = message().bytes(9, message().bytes(1, "a".repeat(100_000)));
    for (tag, time) in [(8 << 3 | 1, EPOCH + 5), (7 << 3 | 1, EPOCH)] {
        span.0.extend([tag].into_iter().chain(time.to_le_bytes()));
    }
    let span = span.bytes(5, "get").bytes(2, [1; 8]).bytes(1, [1; 16]);
    let large = message().bytes(1, message().bytes(2, message().bytes(2, span)));
    top("", prefixed(&large.0)).gives(&[("unknown_service: get", [1, 5, 5])], "");
}
