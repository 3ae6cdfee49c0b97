//! The kernel's text formats: ftrace's `function_graph`, and atrace.

use serde_json::json;

use crate::support::{Sandbox, pick, top, zlib};

#[test]
fn a_stack_belongs_to_a_task_and_interrupts_nest() {
    let trace = "\
# tracer: function_graph
#
# CPU  DURATION                  FUNCTION CALLS
 0)               |  read(fd=3) {
 1)   0.500 us    |  idle();
 0)   ==========> |
 0)               |    irq() {
 0)               |      /* a marker */
 0)   1.000 us    |      ack(); /* ret=0x0 */
 0)   3.000 us    |    } /* irq */
 0)   <========== |
 ------------------------------------------
 0)    cat-10    =>    sh-20
 ------------------------------------------

 0)   2.000 us    |  write();
 ------------------------------------------
 1)    <idle>-0    =>    cat-10
 ------------------------------------------

 1) + 20.000 us   |  } /* read */
";
    let figures = [
        ("read", [1, 17_000, 20_000]),
        ("irq", [1, 2000, 3000]),
        ("ack", [1, 1000, 1000]),
        ("idle", [1, 500, 500]),
        ("write", [1, 2000, 2000]),
    ];
    top("", trace).is_quiet().gives(&figures, "");
    top("--thread sh", trace).gives(&figures[4..], "");
    top("--since 1us", trace).refuses(&["timestamps", "funcgraph-abstime"]);
}

#[test]
fn children_may_exceed_a_parent_whose_duration_is_cut() {
    let trace = " 0)               |  f() {\n 0) * 12345.67 us |    g();\n 0)   0.009 us    |    h();\n 0) * 12345.67 us |  }\n";
    let found = top("", trace).is_quiet().answer();
    assert_eq!((found["f"][1], found["g"][1], found["h"][1]), (0, 12_345_670, 9));
}

#[test]
fn ftrace_may_start_and_end_in_mid_stack_and_lose_events() {
    let trace = "\
 10.000001 |   0)  cat-10  |   1.000 us    |      a();
 10.000003 |   0)  cat-10  |   9.000 us    |    } /* outer */
CPU:0 [LOST 12 EVENTS]
 10.000010 |   0)  cat-10  |               |    b() {
 10.000012 |   0)  cat-10  |   2.000 us    |      a();
";
    let run = top("", trace);
    assert_eq!(run.answer()["a"], [2, 3000, 3000]);
    assert_eq!(run.problems(), "unmatched-end 1, unclosed-call 1, lost-events 12");
    assert_eq!(top("--since 5us", trace).answer()["a"], [1, 2000, 2000]);
    top("", " 0) f() {\n 0)   g();\n 0) }\n").refuses(&["funcgraph-duration"]);
}

#[test]
fn atrace_marks_read_alike_in_every_wrapper() {
    let marks = "\
# tracer: nop
 my [app]-1-100 (  100) [001] ...1 5.000010: tracing_mark_write: B|100|draw|frame 1
   <...>-101 (-----) [000] d..2 5.000011: sched_switch: prev_comm=a prev_pid=1
  worker-101 [000] 5.000012: tracing_mark_write: B|100|load
 my [app]-1-100 (  100) [001] ...1 5.000013: tracing_mark_write: B|100|load
 my [app]-1-100 (  100) [001] ...1 5.000014: tracing_mark_write: C|100|queue|3
 my [app]-1-100 (  100) [001] ...1 5.000015: tracing_mark_write: E
  worker-101 [000] 5.000016: 0: E|100
 my [app]-1-100 (  100) [001] ...1 5.000020: tracing_mark_write: E|100
";
    let page = format!(
        "<!DOCTYPE html>\n<html><script>var a = 1;</script>\n\
         <script class=\"trace-data\" type=\"application/text\">\n{marks}</script></html>"
    );
    for input in [
        marks.into(),
        page.into_bytes(),
        json!({"traceEvents": [], "systemTraceEvents": marks}).to_string().into_bytes(),
        [b"capturing trace... done\nTRACE:\n".to_vec(), zlib(marks)].concat(),
    ] {
        top("", &input)
            .gives(&[("draw|frame 1", [1, 8000, 10_000]), ("load", [2, 6000, 6000])], "");
        top("--thread worker", &input).gives(&[("load", [1, 4000, 4000])], "");
    }
}

#[test]
fn trace_cmd_reports_calls_among_other_events() {
    let idle: String = (2..40).map(|cpu| format!("CPU {cpu} is empty\n")).collect();
    for cpu in ["[001]", "[001] d..1.", "1d..1."] {
        let report = format!(
            "version = 6\n{idle}cpus=40
 flush-8:0-601 {cpu} 100.000001: funcgraph_entry:                   |  read() {{
 flush-8:0-601 {cpu} 100.000002: irq_handler_entry:    irq=27 name=a|b();
        sh-602 {cpu} 100.000003: funcgraph_entry:        1.000 us   |  fput(); (ret=0x0)
 flush-8:0-601 {cpu} 100.000005: funcgraph_entry:      + 11.000 us  |    copy();
 flush-8:0-601 {cpu} 100.000021: funcgraph_exit:       + 20.000 us  |  }} (ret=0x1)
"
        );
        let figures =
            [("fput", [1, 1000, 1000]), ("read", [1, 9000, 20_000]), ("copy", [1, 11_000, 11_000])];
        top("", &report).is_quiet().gives(&figures, "");
        top("--thread flush-8:0", &report).gives(&figures[1..], "");
        assert_eq!(top("--until 10us", &report).answer()["copy"][1], 6000);
        top("", report + "CPU:1 [7 EVENTS DROPPED]\n").gives(&figures, "lost-events 7");
    }
}

#[test]
fn starts_and_idle_time_come_from_the_timestamps_or_are_said_to_be_unknown() {
    let lines = [
        ("10.000000", "          |  a() {"),
        ("10.000003", " 1.000 us |    b();"),
        ("10.000010", "10.000 us |  }"),
        ("10.000100", "          |  a() {"),
        ("10.000105", " 4.000 us |    b();"),
        ("10.000110", "10.000 us |  }"),
    ];
    let sandbox = Sandbox::new()
        .with("timed", lines.map(|(time, call)| format!("{time} |  0) {call}\n")).concat())
        .with("untimed", lines.map(|(_, call)| format!(" 0) {call}\n")).concat())
        .with("exits", "1.5 |  0) ! 100.000 us |  } /* b */\n");
    assert_eq!(
        pick(&sandbox.json("calls b timed"), "calls", &["start"]),
        json!([[105_000], [3000]])
    );
    sandbox.run("calls b timed").is_quiet().prints(&["--since 105us --until 109us"]);
    sandbox.run("threads timed").is_quiet().prints(&["110 µs", "90.0 µs"]);
    for command in ["calls b untimed", "calls b exits", "threads untimed"] {
        assert!(!sandbox.run(command).says(&["back to back"]).ok().contains("--since"));
    }
    let calls = sandbox.json("calls b untimed");
    assert_eq!(pick(&calls, "calls", &["start"]), json!([[null], [null]]));
    let threads = sandbox.json("threads untimed");
    assert_eq!(pick(&threads, "threads", &["span", "busy", "idle"]), json!([[null, 20_000, null]]));
    assert!(!sandbox.run("threads untimed").ok().contains('%'));
    sandbox.run("untimed").is_quiet();
}

#[test]
fn exits_alone_nest_by_their_depth() {
    let trace = "\
 0) ! 100.000 us  |        } /* deep */
 1) ! 700.000 us  |    } /* other */
 0) ! 200.000 us  |    } /* read */
 0) ! 300.000 us  |    } /* read */
 0) ! 500.000 us  |  } /* main */
";
    let figures = |times: u64| {
        let once = [
            ("deep", [1, 100_000, 100_000]),
            ("other", [1, 700_000, 700_000]),
            ("read", [2, 400_000, 500_000]),
            ("main", [1, 0, 500_000]),
        ];
        once.map(|(name, figures)| (name, figures.map(|figure| figure * times)))
    };
    // The larger one is more than the reader holds back while it waits for an entry.
    for times in [1, 41_000] {
        top("", trace.repeat(times)).is_quiet().gives(&figures(times as u64), "");
    }
    top("--since 1us", "1.5 |  0) ! 100.000 us |  } /* f */\n").refuses(&["tracing_thresh"]);
}

#[test]
fn a_task_takes_its_stack_to_another_cpu_and_back() {
    let trace = "\
 0)               |  wait() {
 0)               |    schedule() {
 1)   1.000 us    |      finish_task_switch();
 1) + 10.000 us   |    } /* schedule */
 1)               |    nap() {
 0) + 20.000 us   |    }
 0) + 50.000 us   |  }
";
    let figures = [
        ("wait", [1, 20_000, 50_000]),
        ("schedule", [1, 9000, 10_000]),
        ("finish_task_switch", [1, 1000, 1000]),
        ("nap", [1, 20_000, 20_000]),
    ];
    top("", trace).is_quiet().gives(&figures, "");
}

#[test]
fn cpus_that_start_in_mid_stack_keep_their_own_stacks() {
    let trace = "\
 0)   9.000 us    |  } /* read */
 0)               |  read() {
 1)   1.000 us    |    copy();
 1) + 70.000 us   |  } /* read */
 0)   5.000 us    |  }
";
    top("", trace)
        .gives(&[("read", [1, 5000, 5000]), ("copy", [1, 1000, 1000])], "unmatched-end 2");
}

#[test]
fn a_call_that_the_file_stops_in_lasts_as_its_timestamps_say() {
    let trace = "\
 1.000000 |   0)               |  open() {
 1.000004 |   0)   1.000 us    |    a();
 1.000010 |   0)   2.000 us    |    a();
";
    for options in ["", "--since 0us"] {
        let figures = [("open", [1, 9000, 12_000]), ("a", [2, 3000, 3000])];
        top(options, trace).gives(&figures, "unclosed-call 1");
    }
}

#[test]
fn marks_may_be_print_events() {
    for event in ["print:", "print:   tracing_mark_write:", "bprint: 0xffffffff8119f3a4s:"] {
        let text = format!(
            "cpus=2\n app-9 [001] 1.000010: {event} B|9|io::load\n app-9 [001] 1.000030: {event} E|9\n"
        );
        top("", text).is_quiet().gives(&[("io::load", [1, 20_000, 20_000])], "");
    }
}

#[test]
fn an_older_page_holds_the_trace_in_a_string() {
    let page = "<!DOCTYPE HTML>\r\n<script>\r\n  var linuxPerfData = \"\\\r\n\
         app-1 [000] 1.000000: 0: B|1|say \"hi\"\\r\\n\\\r\n app-1 [000] 1.000002: 0: E\\n";
    let figures = [("say \"hi\"", [1, 2000, 2000])];
    top("", format!("{page}\\\r\n\\n\";\r\n</script>")).is_quiet().gives(&figures, "");
    top("", format!("{page}\\\r\n")).gives(&figures, "truncated 1");
}

#[test]
fn a_repeated_async_begin_does_not_nest() {
    let trace = |marks: &[(u32, &str)]| {
        let line = |(time, mark): &(u32, &str)| format!(" app-9 [001] 1.00000{time}: 0: {mark}\n");
        marks.iter().map(line).collect::<String>()
    };
    let repeated = trace(&[(0, "G|9|net|get|1"), (1, "G|9|net|get|1"), (3, "H|9|net|1")]);
    top("--async", repeated).gives(&[("get", [1, 3000, 3000])], "").says(&["open already"]);
    // What is repeated shows in the order of time, not in that of the file.
    let by_cpu = trace(&[(0, "S|9|get|1"), (4, "S|9|get|1"), (1, "F|9|get|1"), (6, "F|9|get|1")]);
    top("--async", by_cpu).is_quiet().gives(&[("get", [2, 3000, 3000])], "");
}

#[test]
fn the_replay_of_uftrace_is_no_function_graph() {
    let replay = "# DURATION     TID     FUNCTION\n            [  100] | main() {\n\
        \x20  2.000 us [  100] |   a();\n  10.000 us [  100] | } /* main */\n";
    assert!(!top("", replay).exits(2).err.contains("funcgraph"));
}
