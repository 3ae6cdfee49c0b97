//! Formats in lines: whatever depends on earlier lines reads alike wherever the seams fall.

use super::for_each_seed;
use super::seams::{outcome, reads_alike_at_every_seam};
use selftime_core::base::options::Options;

const QUOTED: &str = "Run 7\r\nname,start,end\r\n\"a\r\nb,1,2\n\"\"c\"\"\",0,10\r\n\r\n\"d,e\",2,\"4\"\r\
    5\" disk,5,6\nf,soon,7\n\u{FEFF}name,start,end\ng,7,8\nh,8,\"9\nnever closed,1,2\n";

const TOTALS: &str =
    "name,start,duration\nsum,0,5\nb,5,5\nsum,10,10\nb,20,5\nSum,35,25\nb,30,1\nTotal,,26\n";

const PAGE: &str = "<!DOCTYPE html>\n  app-1 [000] .... 0.000001: tracing_mark_write: B|1|outside
<script class=\"trace-data\">
  <...>-1 (-----) [000] .... 1.000001: tracing_mark_write: B|1|first
  app-1 (  1) [000] .... 1.000002: sched_switch: prev_comm=a next_comm=b
  app-1 (  1) [000] .... 1.000002: tracing_mark_write: S|1|wake|0
  app-1 (  1) [000] .... 1.000003: tracing_mark_write: S|1|wake|0
  app-1 (  1) [000] .... 1.000003: tracing_mark_write: C|1|queue|4
CPU:0 [LOST 3 EVENTS]
  app-1 (  1) [000] .... 1.000004: tracing_mark_write: F|1|wake|0
  app-1 (  1) [000] .... 1.000004: tracing_mark_write: E|1
  app-1 (  1) [000] .... 1.000005: tracing_mark_write: E
</script>
  app-1 (  1) [000] .... 2.000001: tracing_mark_write: B|1|outside
<script>\n  var linuxPerfData = \"\\
  app-1 (  1) [000] .... 3.000001: tracing_mark_write: B|1|second\\n\\
  app-1 (  1) [000] .... 3.000002: tracing_mark_write: E\\n\";\n</script>
";

const GRAPH: &str = "# tracer: function_graph
 0)   1.000 us    |    } /* before */
 0)               |  wait() {
 0)               |    schedule() {
 1)   1.000 us    |      finish_task_switch(); /* ret=0x0 */
 1) # 5000.000 us |    } /* schedule */
 1)    cat-10    =>    sh-20
 1)               |  write() {
 1)   0.500 us    |    copy();
 0)    <idle>-0    =>    cat-10
 0) # 5010.000 us |  } /* wait */
";

const REPORT: &str = "cpus=2
   cat-400   [001] d..1.  100.000001: funcgraph_entry:                   |  vfs_read() {
   cat-400   [001] d..1.  100.000002: funcgraph_entry:        2.000 us   |    verify();
   cat-400   [001] d..1.  100.000003: sched_waking:         comm=a|b(); pid=3
   cat-400   [001] d..1.  100.000005: funcgraph_entry:      + 11.000 us  |    ext4_read();
   cat-400   [000] d..1.  100.000021: funcgraph_exit:       + 20.000 us  |  }
";

#[test]
fn quoted_line_breaks_and_line_numbers_survive_every_seam() {
    let expected = ["b,1,2", "\"d,e\": [1, 2, 2]", "line 9 is left out", "quote in line 12"];
    reads_alike_at_every_seam(QUOTED, &Options::default(), &expected);
}

#[test]
fn totals_and_falls_are_found_across_every_seam() {
    let expected = ["\"sum\": [2, 15, 15]", "2 row(s) of totals"];
    reads_alike_at_every_seam(TOTALS, &Options::default(), &expected);
    let table = "time,event,function\n650,start,f\n654,end,f\n655,start,f\n100,end,f\n";
    reads_alike_at_every_seam(table, &Options::default(), &["line 5: time has fallen"]);
}

#[test]
fn a_counter_wraps_across_every_seam() {
    let rows = (0..40).map(|step| format!("{},{},f\n", step * 100 % 256, ["B", "E"][step % 2]));
    let table = "time,event,function\n".to_owned() + &rows.collect::<String>();
    let mut options = Options::default();
    options.clock.wrap_bits = Some(8);
    reads_alike_at_every_seam(&table, &options, &["[20, 2000, 2000]"]);
    reads_alike_at_every_seam(&(table + "300,B,f\n1.5,B,f\n"), &options, &["line 42", "width"]);
}

#[test]
fn a_decimal_mark_may_be_learned_late() {
    let whole_numbers = "f,0,0\n".repeat(12_000);
    let table = format!("name,start_us,end_us\n{whole_numbers}g,0,\"0,5\"\n{whole_numbers}");
    for (last_row, expected) in [("h,1,\"1,250\"", "[1, 250, 250]"), ("h,1,1.5", "line 24003")] {
        let text = format!("{table}{last_row}\n");
        for (block_size, jobs) in [(1 << 20, 1), (20_000, 8), (3000, 3)] {
            let found = outcome(text.as_bytes(), &Options::default(), block_size, jobs, true);
            assert!(found.contains(expected), "{found}");
        }
    }
}

#[test]
fn the_kernels_formats_keep_their_state_across_every_seam() {
    let options = Options { count_async: true, ..Options::default() };
    let slices =
        r#"{"first": [1, 3000, 3000], "second": [1, 1000, 1000], "wake": [1, 2000, 2000]}"#;
    reads_alike_at_every_seam(PAGE, &options, &[slices, "Line(9)", "Line(12)"]);
    reads_alike_at_every_seam(GRAPH, &options, &["\"wait\": [1, 10000, 5010000]", "Line(8)"]);
    reads_alike_at_every_seam(REPORT, &options, &["\"vfs_read\": [1, 7000, 20000]", "} [] []"]);
}

#[test]
fn garbled_lines_read_alike_on_the_fast_and_the_plain_path() {
    const MARKS: &[u8] = b"\"|:.,()[]{}#+-!*/ 019usBE\n\r\t\x00\xFF";
    let timed = GRAPH.replace("\n ", "\n  12.000345 |  ");
    let wide = timed.replace(")  ", ")    a longer name-12    |  d..1 |  ");
    let samples = [QUOTED, TOTALS, PAGE, GRAPH, &timed, &wide, REPORT].map(|it| it.repeat(2));
    for_each_seed(2000, |random| {
        let mut bytes = samples[random.usize(..samples.len())].clone().into_bytes();
        for _ in 0..random.usize(1..6) {
            let at = random.usize(30..bytes.len() - 3);
            let marks: Vec<_> =
                (0..random.usize(..3)).filter_map(|_| random.choice(MARKS)).collect();
            bytes.splice(at..at + random.usize(..3), marks.into_iter().copied());
        }
        let read = |size, fast| outcome(&bytes, &Options::default(), size, 1, fast);
        let shown = String::from_utf8_lossy(&bytes);
        assert_eq!(read(random.usize(100..2000), true), read(1 << 20, false), "{shown}");
    });
}
