//! Logs that are read with no flag: text, JSON lines, and what they come wrapped in.

use crate::synthetic::text_logs;
use regex::Regex;
use serde_json::json;

use crate::support::{Run, Sandbox, top, workload};
use crate::text_logs::{NESTED, NESTED_MS, by, log, nested};

const WORDS: [&str; 2] = ["ENTER", "EXIT"];
const MS: u64 = 1_000_000;

/// Runs the options that a note or an error shows, as a shell would.
fn as_shown(first: &Run, log: &str) -> Run {
    let flags = Regex::new("(?s)(--pattern '.*)").unwrap().captures(&first.err);
    let flags = flags.unwrap_or_else(|| panic!("{log}\n{}", first.err))[1]
        .lines()
        .next()
        .unwrap()
        .to_owned();
    Sandbox::new().with("log", log).shell(&format!("selftime log --format json {flags}"))
}

/// The pattern in the note must give the same.
#[track_caller]
fn reads(log: &str, figures: &[(&str, [u64; 3])]) {
    let run = top("", log);
    println!("{log}{}", run.err);
    as_shown(run.gives(figures, ""), log).gives(figures, "");
}

/// Two stacks whose calls interleave. `%s` in `form` is the stack.
fn interleaved(form: &str, stacks: [&str; 2]) -> String {
    let events = [(100, 0, 0, "a"), (110, 1, 0, "a"), (120, 0, 0, "b"), (130, 1, 0, "c")];
    let ends = [(150, 0, 1, "b"), (160, 0, 1, "a"), (170, 1, 1, "c"), (200, 1, 1, "a")];
    let line = |&(time, stack, word, name): &(u32, usize, usize, &str)| {
        let line = form.replace("%t", &time.to_string()).replace("%s", stacks[stack]);
        line.replace("%e", WORDS[word]).replace("%f", name) + "\n"
    };
    events.iter().chain(&ends).map(line).collect()
}

const APART: &[(&str, [u64; 3])] =
    &[("a", [2, 80 * MS, 150 * MS]), ("b", [1, 30 * MS, 30 * MS]), ("c", [1, 40 * MS, 40 * MS])];

#[test]
fn the_layouts_of_usual_loggers_are_worked_out() {
    for (form, words) in [
        ("2026-03-01 12:00:00,%t INFO  [pool-1 thread 2] c.e.Shop - %e %f", WORDS),
        ("2026-03-01 12:00:00,%t - shop - DEBUG - %e %f", WORDS),
        ("INFO:root:12:00:00.%t %e %f", WORDS),
        (
            "2026-03-01T12:00:00.%t+01:00  INFO 812 --- [shop] [           main] c.e.Shop     : %e %f",
            WORDS,
        ),
        ("[2026-03-01T12:00:00.%tZ INFO  shop::db] %e %f", WORDS),
        ("[2026-03-01 12:00:00.%t] [shop] [info] %e: %f", ["start", "end"]),
        ("I, [2026-03-01T12:00:00.%t #812]  INFO -- : %e %f", WORDS),
        ("2026/03/01 12:00:00.%t main.go:%t: %e %f", WORDS),
        ("[12:00:00.%t INF] %e \"%f\"", ["Starting", "Finished"]),
        ("03-01 12:00:00.%t  1234  1250 D Trace: %e %f", ["begin", "end"]),
        ("Mar  1 12:00:00.%t host app[812]: %f %e", ["started", "finished"]),
        ("[    0.%t000] driver: %e %f(arg=%t)", ["-->", "<--"]),
        ("time=2026-03-01T12:00:00.%tZ level=info event=%e fn=%f tid=7", ["start", "end"]),
        ("time=2026-03-01T12:00:00.%tZ level=INFO msg=\"%e %f\" n=%t", ["enter", "exit"]),
        ("2026-03-01T12:00:00.%tZ [info     ] %e          function=%f n=%t", ["enter", "exit"]),
        ("2026-03-01T12:00:00.%tZ\tINFO\tapp/main.go:%t\t%e %f\t{\"n\": %t}", ["enter", "exit"]),
        ("1772366400.%t INFO %e %f", WORDS),
        ("12:00:00.%t it's {%e} method '%f'", ["Entering", "Leaving"]),
        ("\x1b[32m12:00:00.%t\x1b[0m %e%f\n12:00:00.%t start server", [">", "<"]),
        ("12:00:00.%t %e %f id=%t\n12:00:00.%t start server", ["enter", "exit"]),
        ("12:00:00:%t %e %f", ["enter", "exit"]),
        ("2026-03-01T12:00:01.5Z stdout F 2026-03-01 12:00:00,%t INFO %e %f", WORDS),
    ] {
        reads(&log(form, words), NESTED_MS);
    }
    let with_arguments = nested(|time, word, function| match word {
        0 => format!("{time} Entering {function}(id={time}, x)"),
        _ => format!("{time} Exiting {function} after {time} steps"),
    });
    reads(&with_arguments, NESTED);
    reads(&log("%t %e %f", WORDS).split_inclusive('\n').rev().collect::<String>(), NESTED);
    for form in ["%e %f 71 %t", "I (%t) app: %f %e", "%f;%t;%e"] {
        reads(&log(form, ["E", "X"]), NESTED);
    }
    let (calls, answer) = workload(5, 300);
    for log in [text_logs::application(&calls), text_logs::hooks(&calls)] {
        assert_eq!(top("", log).answer(), answer);
    }
}

#[test]
fn lines_with_a_duration_are_worked_out() {
    for form in [
        "12:00:00.%t INFO %f took %d ms",
        "12:00:00.%t INFO shop.db %f took %dms (rows: %t)",
        "12:00:00.%t [main] Function '%f' executed in %d.0 ms",
        "12:00:00.%t INFO Finished %f in %d ms",
        "12:00:00.%t INFO %f(id=%t) took %d ms",
        "time=2026-03-01T12:00:00.%tZ level=INFO msg=done func=%f duration=%dms",
        "2026-03-01T12:00:00.%tZ [info     ] done    duration_ms=%d function=%f",
        "2026-03-01T12:00:00.%tZ  INFO outer{a=1}:%f{b=\"x y\"}: app: close time.busy=%d.0ms time.idle=4µs",
    ] {
        let line = |time: &str, name, length| {
            form.replace("%t", time).replace("%f", name).replace("%d", length) + "\n"
        };
        reads(&(line("150", "read", "30") + &line("200", "main", "100")), NESTED_MS);
    }
}

#[test]
fn a_date_beside_the_time_counts() {
    for (form, days) in [
        ("%D %T  1234 a.cc:12] %m", ["I0301", "W0302"]),
        ("%D %T 1234 a.cc:12] %m", ["I20260301", "I20260302"]),
        ("%D-%T INFO %m", ["20260301", "20260302"]),
        ("[%D][%T][INFO] %m", ["2026-03-01", "2026-03-02"]),
        ("%D|%T|INFO|%m", ["2026-03-31", "2026-04-01"]),
        ("%D\t%T\t%m", ["2026-12-31", "2027-01-01"]),
        ("[GIN] %D - %T INFO %m", ["2026/03/01", "2026/03/02"]),
        ("%D INFO %T %m", ["13.03.2026", "14.03.2026"]),
        ("%T %D INFO %m", ["2026-03-01", "2026-03-02"]),
        ("date=%D time=%T level=info msg=\"%m\"", ["2026-03-01", "2026-03-02"]),
        ("%D %T INFO %m", ["2026-Mar-01", "2026-Mar-02"]),
        ("%D %T INFO %m", ["September 9, 2026", "September 10, 2026"]),
        ("%D %T INFO %m", ["9 Mar", "10 Mar"]),
        ("%D %T INFO %m", ["13/03", "14/03"]),
        (r#"{"date":%D,"time":"%T","msg":"%m"}"#, ["46082", "46083"]),
        (r#"{"date":"%D","time":"%T","msg":"%m"}"#, ["2026-03-01", "2026-03-02"]),
    ] {
        let line = |day: usize, time: &str, message: &str| {
            let line = form.replace("%D", days[day]).replace("%T", &format!("12:00:00.{time}"));
            line.replace("%m", message) + "\n"
        };
        let calls = line(0, "150", "read took 30 ms") + &line(1, "200", "main took 100 ms");
        println!("{calls}");
        top("", calls).gives(&[("main", [1, 100 * MS, 100 * MS]), NESTED_MS[1]], "");
        let events = line(0, "100", "ENTER main")
            + &line(0, "120", "ENTER read")
            + &line(0, "150", "EXIT read")
            + &line(1, "200", "EXIT main");
        assert_eq!(top("", events).answer()["main"][2], 86_400_100 * MS);
    }
    let over_leap_day = "[Mon Feb 28 12:00:00 2028] ENTER f\n[Wed Mar  1 12:00:00 2028] EXIT f\n";
    assert_eq!(top("", over_leap_day).answer()["f"][1], 2 * 86_400_000 * MS);
    let glog = "I0301 12:00:00.1 ENTER f\nI0303 12:00:00.1 EXIT f\n";
    assert_eq!(by("{time} {event} {function}", "", glog).answer()["f"][1], 2 * 86_400_000 * MS);
    let table =
        "date,start,end,name\n2026-03-01,23:59:59,00:00:01,f\n2026-03-03,00:00:00,00:00:01,g\n";
    top("", table).gives(&[("f", [1, 2000 * MS, 2000 * MS]), ("g", [1, 1000 * MS, 1000 * MS])], "");
    // A process's id is no date.
    let traced = "1201 12:00:00.100 ENTER f\n1201 12:00:00.200 EXIT f\n1399 12:00:00.300 ENTER f\n1399 12:00:00.400 EXIT f\n";
    top("", traced).gives(&[("f", [2, 200 * MS, 200 * MS])], "");
}

#[test]
fn whatever_tells_stacks_apart_is_kept() {
    for (form, stacks) in [
        ("12:00:00.%t %s INFO shop.%f: %e %f", ["MainThread", "Thread-1 (work)"]),
        ("12:00:00.%t INFO [%s] %e %f", ["alice", "bob"]),
        ("12:00:00.%t INFO [main] [%s] %e %f", ["", "3f2a9c1e"]),
        ("12:00:00.%t INFO [shop,%s,%f1] [main] %e %f", ["4bf92f3577b34da6", "00f067aa0ba902b7"]),
        ("Mar  1 12:00:00.%t web app[%s]: %e %f", ["812", "813"]),
        ("Mar  1 12:00:00.%t %s app[812]: %e %f", ["web", "db"]),
        ("12:00:00.%t INFO %e %f request_id=%s", ["1", "2"]),
        ("12:00:00.%t INFO %e %f%s", ["", " trace_id=2"]),
        ("12:00:00.%t INFO job=%s %e %f", ["x", "y"]),
        ("%s  | 12:00:00.%t INFO %e %f", ["web-1", "web-2"]),
        ("[pod/%s/app] 12:00:00.%t INFO [main] %e %f", ["a", "b"]),
    ] {
        reads(&interleaved(form, stacks), APART);
    }
    // These nest on one stack too, with another answer.
    let lucky = "1 [t1] enter a\n3 [t2] enter b\n6 [t2] exit b\n9 [t1] exit a\n";
    reads(lucky, &[("a", [1, 8, 8]), ("b", [1, 3, 3])]);
    // A logger, a depth and a line's number part no stacks.
    for form in ["12:00:00.%t [%f] %e %f", "12:00:00.%t [shop.%f] app.py:%t %e %f"] {
        reads(&log(form, WORDS), NESTED_MS);
    }
    top("", interleaved("12:00:00.%t shop.%f %e %f", ["", ""])).refuses(&["interleave"]);
}

#[test]
fn a_name_keeps_all_its_words_and_none_of_its_details() {
    let figures = [("load all", NESTED_MS[0].1), ("load one", NESTED_MS[1].1)];
    for [start, end] in [
        ["BEGIN %f", "END %f in 3 ms"],
        ["BEGIN %f id=%t", "END %f (ok)"],
        ["Starting %f...", "Finished %f successfully"],
        ["%f started", "%f finished after 3 s"],
    ] {
        let line = |time: u64, word: usize, name: &str| {
            let name = if name == "main" { "load all" } else { "load one" };
            format!("12:00:00.%t INFO {}", [start, end][word])
                .replace("%t", &time.to_string())
                .replace("%f", name)
        };
        reads(&nested(line), &figures);
    }
    let unclear = nested(|time, word, name| {
        format!("{time} {} load {name} {}", WORDS[word], ["now", "ok"][word])
    });
    top("", unclear).refuses(&["first word", "--pattern"]);
}

#[test]
fn the_pattern_is_checked_against_the_whole_file() {
    let early = (0..1500)
        .map(|it| log(&format!("12:{:02}:{:02}.%t INFO [main] %e %f", it / 60, it % 60), WORDS));
    let early: String = early.collect();
    let with = |late: &str| top("", early.clone() + late);
    assert_eq!(
        with(&log("13:00:00.%t NOTICE [w 2] %e late %f", WORDS)).answer()["late read"][1],
        30 * MS
    );
    with(&log("13:00:00.%t INFO [main] shop - %e other%f", WORDS))
        .refuses(&["several ways", "--pattern '"]);
    with(&log("13:00:00.%t INFO [main] %e other%f", ["BEGIN", "END"])).refuses(&["several ways"]);
    let keyed = with(&interleaved("13:00:00.%t INFO [main] %e %f request_id=%s", ["1", "2"]));
    assert_eq!(keyed.says(&["{request:request_id}"]).answer()["a"], APART[0].1);
    let late_thread = early.clone() + &interleaved("13:00:00.%t INFO [%s] %e %f", ["main", "io"]);
    top("", late_thread.replace("[main]", "[reactor]")).refuses(&["interleave", "[{thread}]"]);
    for bad in [
        "13:00:00.100 INFO [main] ENTER\n",
        "INFO [main] ENTER read\n",
        "13:00:00.1x INFO [main] EXIT read\n",
    ] {
        assert_eq!(with(bad).problems(), "invalid-event 1", "{bad}");
    }
    assert_eq!(with("13:00:00.100 INFO [main] press ENTER to go on\n").problems(), "");
}

#[test]
fn what_the_lines_leave_open_is_only_proposed() {
    let classic = "boot rom 2.1\nready\n".to_owned() + &log("%f:%e:%t", ["start", "end"]);
    as_shown(top("", &classic).exits(2), &classic).gives(NESTED, "");
    let fractions = log("0.%t %e %f", WORDS);
    as_shown(top("", &fractions).exits(2).says(&["if its times are seconds"]), &fractions)
        .gives(NESTED_MS, "");
    for text in [
        "We start in 5 minutes.\nWe end at 7.\n",
        "12:00:00 INFO Starting server\n12:00:01 WARN retry in 5 s\n12:30:00 INFO Stopped server\n",
        "1 user logged in\n2 user logged out\n3 user logged in\n4 user logged out\n",
        "1 start server\n2 start worker\n3 stop worker\n4 stop server\n",
        "0:start:0\n1:strat:2\n1:end:5\n0:end:6\n",
    ] {
        assert!(!top("", text).exits(2).err.contains("--pattern '"), "{text}");
    }
}

#[test]
fn json_lines_are_read_as_loggers_write_them() {
    for (form, words) in [
        (
            r#"{"level":30,"time":1772366400%t,"pid":1,"hostname":"h","name":"app","fn":"%f","msg":"%e"}"#,
            WORDS,
        ),
        (r#"{"level":"info","ts":1772366400.%t,"caller":"a.go:%t","msg":"%e","func":"%f"}"#, WORDS),
        (
            r#"{"event":"function_%e","function":"%f","timestamp":"2026-03-01T12:00:00.%tZ"}"#,
            ["started", "finished"],
        ),
        (r#"{"level":30,"time":1772366400%t,"name":"app","msg":"%e %f"}"#, ["enter", "exit"]),
        (r#"{"time":"12:00:00.%t","funcName":"wrapper","message":"%f %e"}"#, ["started", "done"]),
    ] {
        let lines = log(form, words);
        top("", &lines).gives(NESTED_MS, "");
        let records: Vec<serde_json::Value> = lines.lines().map(|it| it.parse().unwrap()).collect();
        top("", json!(records).to_string()).gives(NESTED_MS, "");
        top("", format!("{:#}", json!(records))).gives(NESTED_MS, "");
    }
    for form in [
        r#"{"level":"info","ts":1772366400.%t,"msg":"done","func":"%f","duration":0.%d}"#,
        r#"{"level":30,"time":1772366400%t,"name":"app","msg":"%f","elapsed_s":0.%d}"#,
        r#"{"timestamp":"12:00:00.%t","event":"%f","duration":"0.%ds"}"#,
        r#"{"timestamp":"12:00:00.%t","msg":"%f took 0.%d s"}"#,
    ] {
        let line = |time, name, length| {
            form.replace("%t", time).replace("%f", name).replace("%d", length) + "\n"
        };
        top("", line("150", "read", "030") + &line("200", "main", "100")).gives(NESTED_MS, "");
    }
    for key in ["request_id", "traceId", "correlation_id", "hostname", "pid", "threadName"] {
        let calm = log(r#"{"time":"11:00:00.%t","event":"%e","fn":"z"}"#, WORDS);
        let lines = interleaved(
            &format!(r#"{{"time":"12:00:00.%t","event":"%e","fn":"%f","in":{{"{key}":"%s"}}}}"#),
            ["1", "2"],
        );
        let late = calm + &"{\"msg\":\"idle\"}\n".repeat(5000) + &lines;
        assert_eq!(top("", late).answer()["a"], APART[0].1, "{key}");
    }
}

#[test]
fn a_call_that_lacks_a_field_is_an_invalid_event() {
    let calls = "{\"start_ms\":100,\"name\":\"main\",\"duration_ms\":100}\n{\"start_ms\":120,\"name\":\"read\",\"duration_ms\":30}\n";
    for bad in [r#""duration_ms":null"#, r#""took":3"#, r#""duration_ms":"2 days""#] {
        top("", format!("{calls}{{\"start_ms\":300,\"name\":\"f\",{bad}}}\n"))
            .gives(NESTED_MS, "invalid-event 1");
    }
    for (form, lacking, other) in [
        (
            r#""msg":"done","fn":"%f","duration_ms":%d"#,
            r#""msg":"done","fn":"f""#,
            r#""msg":"miss","fn":"read""#,
        ),
        (r#""fn":"%f","duration_ms":%d"#, r#""fn":"f""#, r#""fn":"read","cache":"miss""#),
        (r#""msg":"%f","duration_ms":%d"#, r#""msg":"read""#, r#""msg":"listening""#),
        (r#""msg":"%f took %d ms""#, r#""msg":"f took n/a""#, r#""msg":"listening""#),
    ] {
        let line = |time, keys: &str| format!("{{\"time\":\"12:00:00.{time}\",{keys}}}\n");
        let call = |time, name, length| line(time, &form.replace("%f", name).replace("%d", length));
        let calls = call(150, "read", "30") + &call(200, "main", "100");
        top("", calls.clone() + &line(300, lacking)).gives(NESTED_MS, "invalid-event 1");
        top("", calls + &line(300, other)).gives(NESTED_MS, "");
    }
    let events = log(r#"{"ts_ms":%t,"phase":"%e","fn":"%f"}"#, WORDS);
    top("", events + "{\"ts_ms\":300,\"fn\":\"f\"}\n").gives(NESTED_MS, "invalid-event 1");
    // Each call announces itself.
    let announced = nested(|time, word, name| {
        let length = format!(",\"duration_ms\":{}", if name == "main" { 100 } else { 30 });
        let length = ["", &length][word];
        format!(r#"{{"time":"12:00:00.{time}","fn":"{name}"{length}}}"#)
    });
    top("", announced).gives(NESTED_MS, "");
}

#[test]
fn a_damaged_record_of_an_array_costs_no_other() {
    let lines = log(r#"{"ts_ms":%t,"event":"%e","fn":"%f","in":{"a":1}}"#, WORDS);
    for damaged in [r#"{"ts_ms":1x0}"#, r#"{"ts_ms":1"#, r#"{"fn":"ma"#, r#"{"ids":["#] {
        for separator in [",", ",\n"] {
            let mut records: Vec<_> = lines.lines().collect();
            records.insert(1, damaged);
            top("", format!("[{}]", records.join(separator))).gives(NESTED_MS, "invalid-event 1");
        }
    }
    top("", format!("[{}{{\"ts_ms\":3", lines.replace('\n', ","))).gives(NESTED_MS, "truncated 1");
}

#[test]
fn a_duration_is_read_whole_or_not_at_all() {
    let length = |pattern: &str, text: &str| {
        by(pattern, "--time-unit ms", format!("12:00:00 g took 1ms\n18:00:00 f took {text}\n"))
    };
    for pattern in ["{time} {function} took {duration}", "{time} {function} took {duration}ms"] {
        for (text, ms) in [
            ("2 min", 120_000),
            ("1s 500ms", 1500),
            ("1m2.5s", 62_500),
            ("1 h, 2 min", 3_720_000),
            ("2s, 5 rows", 2000),
        ] {
            assert_eq!(length(pattern, text).answer()["f"][1], ms * MS, "{text}");
        }
        for bad in ["2 days", "n/a", ""] {
            assert_eq!(length(pattern, bad).problems(), "invalid-event 1", "{bad}");
        }
    }
}

#[test]
fn wrappings_come_off() {
    let wrapped = |lines: &str, wrap: &dyn Fn(&str, &str) -> String| -> String {
        lines
            .lines()
            .filter_map(|it| it.split_once('|'))
            .map(|(tag, line)| wrap(tag, line) + "\n")
            .collect()
    };
    let docker = |time: &str, line: &str| {
        json!({"log": line, "stream": "stdout", "time": format!("2026-03-01T12:00:00.{time}Z")})
            .to_string()
    };
    let whole = |time: &str, line: &str| docker(time, &format!("{line}\n"));
    let split = |time: &str, line: &str| docker(time, &line[..4]) + "\n" + &whole(time, &line[4..]);
    for form in ["%t|%e %f", "999|12:00:00.%t %e %f", r#"999|{"ts_ms":%t,"event":"%e","fn":"%f"}"#]
    {
        top("", wrapped(&log(form, WORDS), &whole)).gives(NESTED_MS, "");
        top("", wrapped(&log(form, WORDS), &split)).gives(NESTED_MS, "");
        top("", wrapped(&log(form, WORDS), &whole) + "{\"log\":\"12")
            .gives(NESTED_MS, "truncated 1");
    }
    let journal = |tag: &str, line: &str| {
        let time = format!("1772366400{}000", &tag[1..]);
        json!({"__REALTIME_TIMESTAMP": time, "_PID": tag[..1], "_HOSTNAME": "h", "MESSAGE": line})
            .to_string()
    };
    top("", wrapped(&interleaved("%s%t|%e %f", ["1", "2"]), &journal)).gives(APART, "");
    top("", interleaved(r#"[pod/%s/app] {"ts_ms":%t,"event":"%e","fn":"%f"}"#, ["a", "b"]))
        .gives(APART, "");
    by("{time} {event} {function}", "", interleaved("[pod/%s/app] 12:00:00.%t %e %f", ["a", "b"]))
        .gives(APART, "");
}

#[test]
fn a_pattern_of_many_words_passes_over_a_line_that_nearly_fits() {
    let pattern = format!("{}{{event}};{{function}};{{time}}", "{word}:".repeat(25));
    let fields = "a:".repeat(25);
    let log = format!("{fields}start;f;1\n{}start\n{fields}end;f;5\n", "a:".repeat(100));
    let sandbox = Sandbox::new().with("log", log);
    assert_eq!(sandbox.answer(&format!("log --pattern {pattern}"))["f"], [1, 4, 4]);
}
