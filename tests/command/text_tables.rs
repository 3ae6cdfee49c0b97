//! Dates, JSON lines, and the tables that lack a usual header.

use crate::support::top;
use crate::text_logs::{NESTED, NESTED_MS, by, log, nested};

const WORDS: [&str; 2] = ["enter", "exit"];
const SECOND: u64 = 1_000_000_000;

/// How long a call from `start` to `end` lasts: as events in each kind of log, and as one row.
#[track_caller]
fn length(start: &str, end: &str, options: &str) -> u64 {
    let object =
        |time, word| format!("{{\"time\":\"{time}\",\"event\":\"{word}\",\"name\":\"f\"}}\n");
    let runs = [
        by("{time} {event} {function}", options, format!("{start} enter f\n{end} exit f\n")),
        by("{function} {start} {end}", options, format!("f {start} {end} ok\n")),
        top(options, format!("time;event;name\n{start};enter;f\n{end};exit;f\n")),
        top(options, format!("name,start,end\nf,\"{start}\",\"{end}\"\n")),
        top(options, object(start, "enter") + &object(end, "exit")),
    ];
    let lengths = runs.map(|run| {
        assert_eq!(run.problems(), "", "{start}: {}", run.err);
        run.answer()["f"][1]
    });
    assert_eq!(lengths, [lengths[0]; 5], "{start}");
    lengths[0]
}

#[test]
fn dates_and_times_of_day_are_read_in_their_usual_forms() {
    for (start, end) in [
        ("2026-03-01T12:00:59Z", "2026-03-01T12:01:00.5Z"),
        ("2026-03-01 12:00:00,250", "2026-03-01 12:00:01,750"),
        ("2026-03-29T01:59:59+01:00", "2026-03-29T03:00:00.500000000+02:00"),
        ("2026-03-01 12:00:00 -0130", "2026-03-01 13:30:01.5 UTC"),
        ("2026-03-01T12:00+01", "2026-03-01T11:00:01.5Z"),
        ("20261231T235959Z", "20270101T000000.5Z"),
        ("2024/02/28 23:59:59", "2024/02/29 00:00:00.5"),
        ("01/Mar/2026:12:00:00 +0000", "01/Mar/2026:12:00:01.5 +0000"),
        ("Sun, 01 Mar 2026 12:00:00 GMT", "Sun, 01 Mar 2026 12:00:01.5 GMT"),
        ("Mar 1, 2026 11:59:59 AM", "Mar 1, 2026 12:00:00.5 PM"),
        ("Mar  9 23:59:59", "Mar 10 00:00:00.5"),
        ("Dec 31 23:59:59", "Jan  1 00:00:00.5"),
        ("02-28 23:59:59.000", "03-01 00:00:00.500"),
        ("02-28 23:59:59.000", "02-29 00:00:00.500"),
        ("02-29 23:59:59.000", "03-01 00:00:00.500"),
        ("02-28 23:59:59.000 +0100", "03-01 00:00:00.500 +0100"),
        ("02-28 23:59:59.000 -0800", "03-01 00:00:00.500 -0800"),
        ("03-29 01:59:59.000 +0100", "03-29 03:00:00.500 +0200"),
        ("23:59:59", "00:00:00.5"),
        ("2026-03-01 12:00:00:250", "2026-03-01 12:00:01:750"),
        ("9:59:59.5", "10:00:01"),
        ("00:00:01.000,000", "00:00:02.500,000"),
        ("31.01.2026 23:59:59", "01.02.2026 00:00:00,5"),
        ("1/31/2026 11:59:59 PM", "2/1/2026 12:00:00.5 AM"),
    ] {
        assert_eq!(length(start, end, ""), 3 * SECOND / 2, "{start}");
    }
    assert_eq!(length("2026-03-01 12:00:00", "2026-03-01 12:00:00.0000000015", ""), 2);
}

#[test]
fn midnight_may_pass_again_and_again() {
    let hours = (0..10).map(|step| format!("{:02}:00:00,{},f\n", step * 8 % 24, WORDS[step % 2]));
    let run = top("", "time,event,name\n".to_owned() + &hours.collect::<String>());
    assert_eq!(run.is_quiet().answer()["f"][1], 40 * 3600 * SECOND);
}

#[test]
fn ambiguous_days_and_months_are_never_guessed() {
    let (start, end) = ("01/02/2026 12:00:00", "02/02/2026 12:00:00");
    let table = |end| format!("name,start,end\nf,{start},{end}\n");
    top("", table(end)).refuses(&["line 2", "ambiguous", "--date-order"]);
    // Either column may settle the order for both.
    assert_eq!(length(start, "01/14/2026 12:00:00", ""), 12 * 86_400 * SECOND);
    assert_eq!(length("31/01/2026 12:00:00", end, ""), 2 * 86_400 * SECOND);
    assert_eq!(length(start, end, "--date-order dmy"), 86_400 * SECOND);
    assert_eq!(length(start, end, "--date-order mdy"), 31 * 86_400 * SECOND);
    assert_eq!(
        length("26/02/01 12:00:00", "26/02/02 12:00:00", "--date-order ymd"),
        86_400 * SECOND
    );
    top("", table("01/02/2026 12:00:01"))
        .gives(&[("f", [1, SECOND, SECOND])], "")
        .says(&["ambiguous"]);
    top("", format!("time,f\n{start},1\n01/02/2026 12:00:01,0\n"))
        .gives(&[("f", [1, SECOND, SECOND])], "")
        .says(&["ambiguous"]);
}

#[test]
fn a_bad_date_costs_its_row_and_a_misfit_is_named() {
    let table = "time,event,name\n".to_owned() + &log("2026-03-01 12:00:00.%t,%e,%f", WORDS);
    for bad in
        ["2026-02-30 12:00:00", "2026-03-01 24:00:00", "2026-03-01 12:00:61", "12:00:00", "7"]
    {
        top("", format!("{table}{bad},enter,f\n")).gives(NESTED_MS, "invalid-event 1").says(&[bad]);
    }
    top("--clock 1MHz", &table).refuses(&["--clock"]);
    top("", "name,start,end\nf,12:00:00,7\n").refuses(&["`end`"]);
    top("", "name,start,duration\nf,12:00:00,7\n").refuses(&["`duration`", "--time-unit"]);
    top("", "name,start,duration\nmain,12:00:00.1,0:00:00.1\nread,12:00:00.12,00:00:00.03\n")
        .gives(NESTED_MS, "");
}

#[test]
fn json_lines_are_read_by_their_keys() {
    let flat = log(r#"{"ts":%t,"event":"%e","function":"%f","more":{"a":[1,{"ts":0}]}}"#, WORDS);
    top("", &flat).is_quiet().gives(NESTED, "");
    let mixed =
        format!("Compiling app\n{{\"msg\":\"up\"}}\n{flat}{{\"ts\":1,\"event\":\"login\"}}\n");
    top("", mixed).gives(NESTED, "").says(&["skipped 3 line(s)"]);
    top("", flat.replace("read", r"r\u0065ad").trim_end()).is_quiet().gives(NESTED, "");
    for bad in
        [r#"{"ts":7,"event":"enter"}"#, r#"{"event":"enter","function":"f"}"#, r#"{"ts":7,"ev"#]
    {
        top("", format!("{flat}{bad}\n")).gives(NESTED, "invalid-event 1").says(&["line 5"]);
    }
    top("--from jsonl", format!("{{\"ts\n{flat}")).gives(NESTED, "invalid-event 1");
    top("", format!("{flat}{{\"ts\":7,")).gives(NESTED, "truncated 1");

    let late = "{\"msg\":\"up\"}\n".repeat(9000) + "{?\n" + &flat;
    top("", late).gives(NESTED, "invalid-event 1").says(&["9000 line(s)", "line 9001"]);
    let apart = flat.replace(r#""read","#, r#""read","tid":2,"#);
    top("", apart).gives(&[("main", [1, 100, 100]), ("read", [1, 30, 30])], "");

    let deep = log(r#"{"at":{"tick":%t},"what":"%e","code":{"in":{"fn":"%f"}},"n":%t}"#, WORDS);
    top("", &deep).refuses(&["`code.in.fn`", "--map"]);
    let map = "--map time=at.tick,event=what,function=code.in.fn";
    top(map, &deep).is_quiet().gives(NESTED, "");
    top(&format!("{map} --by name,arg:n"), &deep).prints(&["read: 150"]);
    top("", log(r#"{"ts":%t,"event":"%e","name":"%f"}"#, ["up", "down"])).refuses(&["--events"]);
}

#[test]
fn a_json_line_may_be_a_whole_call() {
    let calls = r#"{"time":"12:00:00.150","name":"read","duration_ms":30}
{"time":"12:00:00.200","name":"main","duration_ms":100}"#;
    top("--map end=time", calls).is_quiet().gives(NESTED_MS, "");
    top("", calls).is_quiet().gives(NESTED_MS, "");
}

#[test]
fn tracings_own_messages_are_no_span_events() {
    let line = |time, message: &str, name: &str| {
        format!(
            r#"{{"timestamp":"2026-03-01T12:00:00.{time}Z","fields":{{"message":"{message}"}},"span":{{"name":"{name}"}}}}"#
        )
    };
    let events = nested(|time, word, name| {
        line(time, WORDS[word], name) + "\n" + &line(time, "start", name)
    });
    top("", &events).gives(NESTED_MS, "");
    top("--map function=span.name", &events).gives(NESTED_MS, "");
    top("", events.replace(r#""fields":{"#, "").replace(r#""},"span"#, r#"","span"#))
        .gives(NESTED_MS, "");
    let closes = nested(|time, word, name| line(time, ["new", "close"][word], name));
    top("", &closes).refuses(&["FmtSpan::ACTIVE"]);
    top("--events new/close", &closes).gives(NESTED_MS, "");
}

#[test]
fn columns_may_be_given_by_number() {
    let (map, rows) = ("--map time=1,event=2,function=3", log("%t,%e,%f", WORDS));
    top(map, &rows).is_quiet().gives(NESTED, "");
    top(map, log("%t\t%e\t%f", ["1", "0"])).is_quiet().gives(NESTED, "");
    top(map, format!("boot, step, 1\n1,2\n{rows}")).gives(NESTED, "").says(&["2 line(s)"]);
    top(map, format!("When (ms),What,Who\n{rows}")).is_quiet().gives(NESTED_MS, "");
    top("--map function=3", format!("time,event,who\n{rows}")).is_quiet().gives(NESTED, "");
    top("--map function=1,start=2,end=3", "main,100,200\nread,120,150")
        .is_quiet()
        .gives(NESTED, "");
    top(map, format!("n/a,enter,f\n{rows}")).gives(NESTED, "invalid-event 1");
    top(map, log("%t,%e,%f", ["up", "down"])).refuses(&["`up`", "--events"]);
    // A header that is a number stays a header.
    top("--map time=0,event=1,function=2", format!("0,1,2\n{rows}")).is_quiet().gives(NESTED, "");
    top("--map time=1,event=2,function=4", &rows).refuses(&["--map"]);
}

#[test]
fn rows_above_the_header_are_counted_and_a_title_is_not() {
    let table = |above| top("", format!("{above}function,start,end\nh,0,3\n"));
    table("f,0,5\ng,5,9\n").gives(&[("h", [1, 3, 3])], "").says(&["skipped 2 line(s)"]);
    table("Timings,,\n").is_quiet();
}

#[test]
fn a_header_may_lie_below_a_long_banner() {
    let table = "time,event,function\n".to_owned() + &log("%t,%e,%f", WORDS) + "7,oops,f\n";
    for (lines, width) in [(300, 20), (900, 200)] {
        let line = format!("\"boot, a name, start{}\n", ".".repeat(width));
        let text = [b"\0\xFF\n", line.repeat(lines).as_bytes(), table.as_bytes()].concat();
        let parts = [format!("{} line(s)", lines + 1), format!("line {}", lines + 7)];
        top("", text).gives(NESTED, "invalid-event 1").says(&[&parts[0], &parts[1]]);
    }
}

#[test]
fn a_pin_is_high_while_its_function_runs() {
    let pins = |rows: &str| top("", format!("Time (ticks),main,read\n{}", rows.replace(' ', "\n")));
    pins("-5,0,0 100,1,0 110,1,0 120,1,1 150,1,0 200,0,0 ").is_quiet().gives(NESTED, "");
    // Of pins that rise together the longer is the caller, or else the left one.
    pins("0,1,1 4,0,1 9,0,0 ").gives(&[("main", [1, 4, 4]), ("read", [1, 5, 9])], "");
    pins("0,1,1 4,0,0 ").gives(&[("main", [1, 0, 4]), ("read", [1, 4, 4])], "");
    pins("0,1,0 2,1,1 4,0,1 9,0,0 ")
        .gives(&[("main", [1, 2, 4]), ("read", [1, 7, 7])], "overlap 1");
    pins("0,1,0 3,1,0 5,1,x 9,1,0 ")
        .gives(&[("main", [1, 9, 9])], "unclosed-call 1, invalid-event 1");
    top("", "Time [ms];D0;D1\n1.250;1;0\n2.500;0;0\n").refuses(&["thousands"]);
    top("", "Time [ms];D0;D1\n1.25;1;0\n2.500;0;0\n").is_quiet();
    pins("5,1,0 3,0,0 ").refuses(&["line 3", "backwards"]);
    let analog = "Time,main,Volts,read,\n100,1,3.3,0,\n120,1,3.2,1,\n150,1,3.3,0,\n200,0,3.3,0,\n";
    top("", analog).gives(NESTED, "").says(&["`Volts`"]);
    top("--map time=1", "0,1\n5,0\n").is_quiet().gives(&[("2", [1, 5, 5])], "");
    top("", "time,load,idle\n0,17,1\n1,12,0\n").refuses(&["columns"]);
}
