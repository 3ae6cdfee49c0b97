//! Every JSON format reads the same string alike.

use crate::support::top;

/// Each has one function, which takes 2 µs. `NAME` stands for its name, with the quotes.
const FILES: [(&str, &str); 10] = [
    ("chrome", r#"[{"ph":"X","ts":1,"dur":2,"name":NAME}]"#),
    ("jsonl", r#"{"start_us":1,"duration_us":2,"name":NAME}"#),
    (
        "speedscope",
        r#"{"shared":{"frames":[{"name":NAME}]},"profiles":[{"type":"evented","unit":"microseconds",
        "events":[{"type":"O","frame":0,"at":1},{"type":"C","frame":0,"at":3}]}]}"#,
    ),
    (
        "speedscope",
        r#"{"name":NAME,"profiles":[{"type":"sampled","unit":"microseconds","samples":[[0]],
        "weights":[2]}],"shared":{"frames":[{"name":NAME,"col":1}]}}"#,
    ),
    (
        "cpuprofile",
        r#"{"nodes":[{"id":1,"callFrame":{"functionName":NAME}}],"samples":[1,1],"timeDeltas":[1,2]}"#,
    ),
    (
        "firefox",
        r#"{"meta":{"interval":0.002,"preprocessedProfileVersion":49},"threads":[{"stringArray":[NAME],
        "funcTable":{"name":[0]},"frameTable":{"func":[0]},"stackTable":{"prefix":[null],"frame":[0]},
        "samples":{"stack":[0],"time":[0]}}]}"#,
    ),
    ("zipkin", r#"[{"traceId":"1","id":"1","name":NAME,"timestamp":1,"duration":2}]"#),
    (
        "jaeger",
        r#"{"spans":[{"traceID":"1","spanID":"1","operationName":NAME,"startTime":1,"duration":2}]}"#,
    ),
    (
        "otlp",
        r#"{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":"1","spanId":"1","name":NAME,
        "startTimeUnixNano":"1000","endTimeUnixNano":"3000"}]}]}]}"#,
    ),
    (
        "otel-console",
        r#"{"name":NAME,"context":{"trace_id":"0x1","span_id":"0x1"},
        "start_time":"2024-01-01T00:00:00.000001Z","end_time":"2024-01-01T00:00:00.000003Z"}"#,
    ),
];

#[test]
fn a_name_is_read_alike_in_every_format() {
    let names: [(&[u8], &str); 6] = [
        (br#""C:\dir""#, r"C:\dir"),
        (br#""C:\\dir""#, r"C:\dir"),
        (br#""C:\temp\""#, r"C:\temp\"),
        (br#""say \"a\"}""#, r#"say "a"}"#),
        (br#""cut\ud83d""#, "cut\u{FFFD}"),
        (b"\"caf\xE9\"", "caf\u{FFFD}"),
    ];
    for (format, template) in FILES {
        for (token, meant) in names {
            let pieces: Vec<_> = template.split("NAME").map(str::as_bytes).collect();
            let file = [pieces.join(token), b"\n".to_vec()].concat();
            let profile = top(&format!("--strict --from {format} --by name"), file).json();
            let function = &profile["functions"][0];
            assert_eq!(function["name"], meant, "{format}");
            assert_eq!(function["self"], 2000, "{format}");
        }
    }
}
