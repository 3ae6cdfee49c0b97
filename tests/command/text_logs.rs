//! Any text log, by a pattern.

use crate::support::{Run, SELFTIME, Sandbox, gzip, top};

pub const NESTED: &[(&str, [u64; 3])] = &[("main", [1, 70, 100]), ("read", [1, 30, 30])];

/// The same in milliseconds.
pub const NESTED_MS: &[(&str, [u64; 3])] =
    &[("main", [1, 70_000_000, 100_000_000]), ("read", [1, 30_000_000, 30_000_000])];

/// `line` gets the time, the index into `words`, and the function.
pub fn nested(line: impl Fn(u64, usize, &str) -> String) -> String {
    let events = [(100, 0, "main"), (120, 0, "read"), (150, 1, "read"), (200, 1, "main")];
    events.map(|(time, word, function)| line(time, word, function) + "\n").concat()
}

/// In `form`, `%t` is the time, `%e` the event and `%f` the function.
pub fn log(form: &str, words: [&str; 2]) -> String {
    nested(|time, word, function| {
        form.replace("%t", &time.to_string()).replace("%e", words[word]).replace("%f", function)
    })
}

pub fn by(pattern: &str, options: &str, log: impl AsRef<[u8]>) -> Run {
    let mut command = Sandbox::new().command(SELFTIME);
    command.args(["--pattern", pattern, "--format", "json"]).args(options.split_whitespace());
    Run::of(command.current_dir(".").write_stdin(log.as_ref()))
}

const WORDS: [&str; 2] = ["enter", "exit"];

#[test]
fn a_pattern_is_found_anywhere_in_its_line() {
    for (pattern, form) in [
        ("{time} {event} {function}", "%t %e %f"),
        ("{time} {event} {function}", "host app[7]:   %t\t%e   %f  \r"),
        ("{time} {event} {function} {*}", "%t %e %f at=%t"),
        ("{time} {event} {function} {*}", "%t %e %f"),
        ("{time} {*} {event} {function}", "%t center 1 of 2 %e %f"),
        ("{time} {*} {event} {function}", "%t %e %f"),
        ("[{time}] {event}: {function}(", "[   %t] %e: %f(%t)"),
        ("{function}:{event}:{time}", "09:30:00.010 > %f:%e:%t, ok"),
        ("{event} {function} at {time}", "reenter %e %f at %t."),
        ("t={time} {event} {function}", "\x1b[0;32mI t=%t \x1b[1m%e\x1b[0m %f\x1b[0m"),
        ("{time} {event} {function}", "%t \x1b[32m%e\x1b(B\x1b[m %f\x1b(B\x1b[m"),
        (r#"{"t":{time},"{event}":"{function}"}"#, r#"{"t":%t,"%e":"%f"}"#),
        ("{{time}} {time} {event} {function}", "{time} %t %e %f"),
        ("-{time}-{event}-{function}", "\u{feff}-%t-%e-%f"),
    ] {
        by(pattern, "", log(form, WORDS)).is_quiet().gives(NESTED, "");
    }
    by("{time} {event}{function}", "", log("%t %e%f", [">", "<"])).gives(NESTED, "");
    let spaced = "enter operator new(int) 5\nexit operator new(int) 9";
    by("{event} {function} {time}", "", spaced).gives(&[("operator new(int)", [1, 4, 4])], "");
}

#[test]
fn other_lines_are_counted_and_bad_values_reported() {
    let pattern = "{function}:{event}:{time}";
    let good = log("%f:%e:%t", WORDS);
    let others = [b"\0\xFF\xFEboot\n\nradio:up:7\n", good.as_bytes(), b"\xFF\n"].concat();
    by(pattern, "", &others).gives(NESTED, "").says(&["skipped 3 line(s)"]);
    for bad in
        [&b"f:enter:soon"[..], b"f:enter:12x4", b"f:enter:", b"f:enter:1.5", b"\xFFf:enter:9"]
    {
        let log = [good.as_bytes(), bad, b"\n"].concat();
        by(pattern, "", &log).gives(NESTED, "invalid-event 1").says(&["line 5"]);
        by(pattern, "--strict", &log).refuses(&["line 5"]);
    }
    by(pattern, "", good.clone() + "f:enter:").gives(NESTED, "truncated 1");
    let late = "some other line\n".repeat(20_000) + &good + "f:exit:x\n";
    by(pattern, "", late).gives(NESTED, "invalid-event 1").says(&["20000 line(s)", "line 20005"]);
}

#[test]
fn a_line_may_be_a_whole_call() {
    for (pattern, options, log) in [
        (
            "{end} {function} took {duration}",
            "",
            "12:00:00.150 read took 30 ms\n12:00:00.200 main took 0.1s, ok",
        ),
        (
            "{end} {function} took {duration}ms",
            "",
            "23:59:59.990 read took 30ms\n00:00:00.040 main took 100ms",
        ),
        (
            "{start} {function} took {duration}",
            "--time-unit ms",
            "120 read took 30\n100 main took 100",
        ),
        (
            "{end} {function} in {duration}",
            "--time-unit s",
            "0.15 read in 30ms\n0.2 main in 100000 us",
        ),
        (
            "{start},{duration},{function}",
            "--time-unit ms",
            "12:00:00.120,30,read\n12:00:00.100,100,main",
        ),
        (
            "{start}:{duration}:{function}",
            "--time-unit ms",
            "12:00:00:100:main\n12:00:00.02:30:read",
        ),
        ("{function} {start}..{end} ms", "--time-unit ms", "main 100..200 ms\nread 120..150 ms"),
    ] {
        by(pattern, options, log).is_quiet().gives(NESTED_MS, "");
    }
    let pattern = "{end} {function} took {duration}";
    by(pattern, "", "12:00:00.150 read took 30\n").refuses(&["{duration}", "--time-unit"]);
    by(pattern, "", "1.5 read took 30ms\n").refuses(&["{end}", "--time-unit"]);
    by(pattern, "", "9 total took 1\n9 total took 2\n9 total took 3\n")
        .gives(&[("total", [3, 3, 3])], "");
}

#[test]
fn ends_are_exclusive_unless_the_flag_says_otherwise() {
    let (pattern, log) = ("{function}:{event}:{time}", log("%f:%e:%t", WORDS));
    by(pattern, "--end exclusive", &log).gives(NESTED, "");
    by(pattern, "--end inclusive", &log)
        .gives(&[("main", [1, 70, 101]), ("read", [1, 31, 31])], "");
    assert_eq!(by(pattern, "--end inclusive --time-unit us", &log).answer()["read"][1], 31_000);
    by("{function} {start} {end}", "--end inclusive", "f 3 3\n").gives(&[("f", [1, 1, 1])], "");
    by(pattern, "", "f:enter:0.5\nf:exit:1.5\n").refuses(&["0.5", "--time-unit"]);
}

#[test]
fn events_may_be_signs_digits_letters_or_the_users_words() {
    let pattern = "{time} {event} {function}";
    for words in
        [[">", "<"], ["-->", "<--"], ["1", "0"], ["E", "X"], ["B", "E"], ["ENTRY", "RETURN"]]
    {
        by(pattern, "", log("%t %e %f", words)).is_quiet().gives(NESTED, "");
        let table = "time,event,function\n".to_owned() + &log("%t,%e,%f", words);
        top("", table).is_quiet().gives(NESTED, "");
        top("", log(r#"{"ts":%t,"type":"%e","name":"%f"}"#, words)).is_quiet().gives(NESTED, "");
    }
    let own = log("%t %e %f", ["Opened", "shut down"]) + "210 start server\n";
    by(pattern, "", &own).exits(0).says(&["unclosed"]);
    let pattern = "--pattern {time}~{event}~{function}";
    top(&format!("{pattern} --events opened/shut~down"), &own).gives(NESTED, "");
    top(&format!("{pattern} --events a/b,b/c"), &own).refuses(&["--events"]);
    // Beside words, digits are no events.
    top(pattern, log("%t %e %f\n%t 1 item\n%t 0 left", WORDS)).gives(NESTED, "");
    top("", "time,event,name\n0,B,f\n5,X,f\n7,E,f\n").gives(&[("f", [1, 7, 7])], "invalid-event 1");
}

#[test]
fn switches_pause_a_task_in_any_kind_of_log() {
    let events = [
        (0, "a", "enter", "f"),
        (10, "a", "switch_out", ""),
        (10, "b", "TASK SWITCHED IN", ""),
        (10, "b", "enter", "g"),
        (30, "b", "exit", "g"),
        (30, "a", "switch_in", ""),
        (35, "a", "exit", "f"),
    ];
    let lines = events.map(|(time, task, event, name)| format!("{time} [{task}] {event} {name}\n"));
    let objects = events.map(|(time, task, event, name)| {
        serde_json::json!({"ts": time, "task": task, "event": event, "name": name}).to_string()
            + "\n"
    });
    let runs =
        [by("{time} [{thread}] {event} {function}", "", lines.concat()), top("", objects.concat())];
    for run in runs {
        assert_eq!([run.answer()["f"][1], run.answer()["g"][1]], [15, 20]);
        assert_eq!(run.problems(), "");
    }
}

#[test]
fn a_bad_pattern_is_explained() {
    for (pattern, part) in [
        ("{time} {event} {name}", "no field `name`"),
        ("{time} {function}", "{event}"),
        ("{time} {event} {function} {time}", "twice"),
        ("{event} {function}{time}", "between {function} and {time}"),
    ] {
        by(pattern, "", "").refuses(&["--pattern", part]);
    }
    top("--from pattern", "x\n").refuses(&["--pattern"]);
}

#[test]
fn a_pattern_that_matches_nothing_shows_the_nearest_line() {
    let log = "boot\n5 [main] INFO ready\n".to_owned() + &log("%t [main] INFO %e %f", WORDS);
    by("{time} [{thread}] DEBUG {event} {function}", "", &log).refuses(&[
        "line 3",
        "matches `{time} [{thread}]`, and then lacks `DEBUG`",
        "3 | 100 [main] INFO enter main\n  |            ^^^^",
    ]);
    by("{time} [{thread}] {event} {function}", "", &log).refuses(&["lacks `{event}`", "--events"]);
    by("{time};{event};{function}", "", crate::support::CLASSIC).refuses(&["matches no line"]);
    by("at {time} {event} {function}", "", "x\n").refuses(&["none has its beginning, `at`"]);
}

#[test]
fn a_directorys_logs_are_read_only_on_request() {
    let table = |form, words| "time,event,function\n".to_owned() + &log(form, words);
    let sandbox = Sandbox::new()
        .with("in/trace.csv", "name,start_ns,end_ns\ntraced,0,7\n")
        .with("in/app.log.gz", gzip(log("12:00:00.%t %e %f", WORDS)))
        .with("in/app.jsonl", log(r#"{"ts_ms":%t,"event":"%e","fn":"json %f"}"#, WORDS))
        .with("in/dates.csv", table("12:00:00.%t,%e,dated %f", WORDS))
        .with("in/banner.csv", "boot\n".repeat(50) + "name,start_ns,end_ns\nlate,0,1\n")
        .with("in/pins.csv", "Time [s],pin\n0,1\n1,0\n")
        .with("signs/signs.csv", table("%t,%e,%f", [">", "<"]));
    let names = |options: &str| {
        sandbox.answer(&format!("in {options}")).into_keys().collect::<Vec<_>>().join(",")
    };
    assert_eq!(names(""), "traced");
    sandbox.run("in").says(&["skipped 5 file(s)"]);
    assert_eq!(names("--pattern {time}~{event}~{function}"), "main,read,traced");
    assert_eq!(names("--from jsonl"), "json main,json read");
    assert_eq!(names("--map function=fn"), "json main,json read");
    assert_eq!(names("--from csv"), "dated main,dated read,late,pin,traced");
    sandbox.run("signs").refuses(&["no trace", "--from"]);
}

#[test]
fn a_saved_profile_is_compared_with_a_log_under_the_same_pattern() {
    let sandbox = Sandbox::new().with("log", log("%t %e %f", WORDS));
    let pattern = "--pattern {time}~{event}~{function}";
    sandbox.run(&format!("export log -o base.selftime {pattern}")).exits(0);
    sandbox.run(&format!("diff base.selftime log --fail-over 1% {pattern}")).exits(0);
    sandbox
        .run(&format!("diff base.selftime log --fail-over 1% --end inclusive {pattern}"))
        .exits(2);
}

#[test]
fn an_event_logs_last_entry_may_have_been_cut() {
    let whole = log("%f:%e:%t", ["start", "end"]);
    for rest in ["m", "main:", "main:sta", "main:start:", "main:start:3", "12", "\"main:st"] {
        let run = top("--end exclusive", format!("{whole}{rest}"));
        run.gives(NESTED, "truncated 1").says(&["line 5"]);
        top("--end exclusive", format!("{whole}{rest}\n")).refuses(&["line 5"]);
        top("--end exclusive --strict", format!("{whole}{rest}")).refuses(&["truncated"]);
    }
    top("", r#"["0:start:0","0:end:50","1:start:6"#).gives(&[("0", [1, 51, 51])], "truncated 1");
    // What is closed, or has another entry after it, was not cut.
    for log in
        [r#"["0:start:5","0:end:2"]"#, "0:start:5 0:end:2 1:start:7", "0:start:5 0:ned:6 0:end:7"]
    {
        top("", log).refuses(&["line 1"]);
    }
}
