//! speedscope's evented profiles.

use serde_json::json;

use crate::support::{Sandbox, gzip, top, workload};
use crate::synthetic::writers;

const FRAMES: &str = r#""shared":{"frames":[{"name":"main"},{"name":"work"}]}"#;

fn document(events: &str) -> String {
    format!(r#"{{{FRAMES},"profiles":[{{"unit":"nanoseconds","events":[{events}]}}]}}"#)
}

#[test]
fn a_frame_is_any_whole_number() {
    let events = |frame| {
        format!(r#"{{"type":"O","frame":{frame},"at":1}},{{"type":"C","frame":{frame},"at":4}}"#)
    };
    for frame in ["1", "1.0", "1.000", "1e0", "0.1E1"] {
        top("", document(&events(frame))).is_quiet().gives(&[("work", [1, 3, 3])], "");
    }
    for frame in ["0.5", "-1", "2", "null"] {
        let trace = document(&format!("{},{}", events("0.0"), events(frame)));
        top("", trace).gives(&[("main", [1, 3, 3])], "invalid-event 2");
    }
}

#[test]
fn events_may_come_before_their_unit_and_their_frames() {
    let (calls, answer) = workload(5, 9000);
    let trace = writers::speedscope(&calls);
    let sandbox = Sandbox::new().with("plain.json", &trace).with("packed.json.gz", gzip(&trace));
    assert_eq!(sandbox.answer("plain.json"), answer);
    assert_eq!(sandbox.answer("packed.json.gz"), answer);
}

#[test]
fn brackets_and_quotes_in_a_string_do_not_end_the_events() {
    let event = |kind, at| json!({"type": kind, "frame": 0, "at": at, "x": ["]\\", ["\"]"]]});
    let profile = json!({"events": [event("O", 1), event("C", 4)], "unit": "nanoseconds"});
    let trace = format!(r#"{{"profiles":[{profile},{profile}],{FRAMES}}}"#);
    top("", trace).is_quiet().gives(&[("main", [2, 6, 6])], "");
}
