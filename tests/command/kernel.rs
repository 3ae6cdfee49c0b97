//! The kernel's text formats: ftrace's `function_graph`, and atrace.

use serde_json::json;

use crate::support::{top, zlib};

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
