//! Text logs read alike on the fast and the plain paths, wherever the seams fall.

use super::for_each_seed;
use super::seams::{outcome, reads_alike_at_every_seam};
use selftime_core::base::options::Options;

const PATTERN: &str = "{time} [{thread}] INFO {event} {function}";

const DATED: &str = "2026-03-01T12:00:58.100+01:00 [main] INFO Starting in 5 s
2026-03-01T12:00:58.123+01:00 [w 3] INFO ENTER order
2026-03-01T12:00:59.5+01:00 [w 3]  INFO > pay card\r
\x1b[32m2026-03-01T12:01:00.183+01:00\x1b[0m [w 3] INFO < pay card
x 2026-03-01T11:01:00,190Z [w 3] INFO e order
";

const CLOCKED: &str = "23:59:58.125 [a] INFO enter f\nother\n23:59:59.250 [a] INFO enter g
00:00:00.250 [a] INFO exit g\n00:00:00.x [a] INFO exit g\n00:00:01.125 [a] INFO exit f\n";

const JSON: &str = r#"{"ts":"02-28 23:59:59.5","event":"B","name":"f\n","tid":1,"a":{"ts":[1,"}"]}}
{"ts":"02-28 23:59:59.7","event":"other","name":"f\n","tid":1,"a":{"ts":[2,"}"]}}
{"ts":"02-28 23:59:59.8","event":"B","name":"g","tid":22,"a":{"ts":[3,"}"]}}
{"ts":"03-01 00:00:00.5","event":"E","name":"f\n","tid":1,"a":{"ts":[4,"}"]}}
{"ts":"03-01 00:00:00.6","event":"E","name":"g","tid":22,"a":{"ts":[5,"}"]}}
"#;

const REQUESTS: &str = "[pod/a/b] 12:00:00.124 INFO load config took 30.4 ms request_id=1
[pod/a/b] 12:00:00.125 INFO query took 1s 5ms request_id=2
[pod/a/b] 12:00:00.127 INFO handle took 33.1 ms request_id=1
";

const DOCKER: &str = r#"{"log":"12:00:00.1 [t1] ENTER f(1)\n","stream":"stdout","time":"2026-03-01T12:00:00Z"}
{"log":"12:00:00.3 [t1] EX","stream":"stdout","time":"2026-03-01T12:00:00Z"}
{"log":"IT f in 200 ms\n","stream":"stdout","time":"2026-03-01T12:00:00Z"}
"#;

const ARRAY: &str = r#"[{"time":1772366400100,"msg":"enter f","req":{"id":1}},
 {"time":1772366400200,"msg":"exit f",
  "req":{"id":1}}, {"time":1772366400300,"msg":"enter g"},{"time":1772366400400,"msg":"exit g"}]
"#;

const PINS: &str =
    "Time [s],a,b\n0.0,0,0\n0.1,1,0\n0.2,1,1\n0.25,1,?\n0.3,1,0\n0.4,0,0\n0.5,0,1\n0.7,0,1";

fn under(pattern: &str) -> Options {
    Options { pattern: (!pattern.is_empty()).then(|| pattern.to_owned()), ..Options::default() }
}

#[test]
fn what_depends_on_earlier_lines_survives_every_seam() {
    let figures = r#""f": [1, 2000000000, 3000000000]"#;
    reads_alike_at_every_seam(CLOCKED, &under(PATTERN), &[figures, "Line(5)", "skipped 1 line"]);
    reads_alike_at_every_seam(DATED, &under(PATTERN), &["\"pay card\": [1, 683000000,"]);
    reads_alike_at_every_seam(JSON, &under(""), &["[1, 1000000000, 1000000000]", "skipped 1 line"]);
    reads_alike_at_every_seam(PINS, &under(""), &["\"a\": [1, 200000000, 300000000]", "line 5"]);
    reads_alike_at_every_seam(REQUESTS, &under(""), &["\"handle\": [1, 2700000, 33100000]"]);
    let boots = "time,event,name\n10,B,f\n90,E,f\n".repeat(2);
    reads_alike_at_every_seam(&boots, &under(""), &["[2, 160, 160]", "first at line 5"]);
    for last in ["1", "1:sta", "1:start:2"] {
        let log = format!("0:start:0\n0:end:20\n{last}");
        reads_alike_at_every_seam(&log, &under(""), &["[1, 21, 21]", "Truncated", "Line(3)"]);
    }
}

#[test]
fn the_end_of_a_line_is_not_taken_for_a_call_in_another_layout() {
    let first = "web-1  | 2026-03-01 10:00:05,000 INFO db took 1000 ms";
    let rest = "-03-01 10:00:07,000 INFO handle took 6000 ms";
    let log = format!("{first}\nweb-2  | 2026{}{rest}\n", "\0".repeat(100));
    reads_alike_at_every_seam(&log, &under(""), &["\"handle\": [1, 6000000000, 6000000000]"]);
}

#[test]
fn garbled_logs_read_alike_on_the_fast_and_the_plain_path() {
    const MARKS: &[u8] = b"\"\\:.,[]{}+-<> \t019eZTxPM\n\r\x1b\x00\xFF";
    let numbers = "E main 71 1000\nE io::read 71 1200 ms\n  X io::read 71 1500\nX main 71 2000\n";
    let calls = "12:00:00.150, read took 30 ms, ok\n12:00:00.200,120 main took 0.1s\n";
    let samples = [
        (DATED, PATTERN),
        (DATED, "{time} {*} {event} {function}"),
        (DATED, "{time}+{*}{event}{function}"),
        (DATED, "{time} {*} {event} {function}{*}"),
        (CLOCKED, PATTERN),
        (numbers, " {function} {start} {duration}"),
        (numbers, "{event} {function} {thread} {time}"),
        (numbers, "{function} {start} {end}"),
        (calls, "{end},{*} {function} took {duration}"),
        (JSON, ""),
        (PINS, ""),
        (DATED, ""),
        (CLOCKED, ""),
        (calls, ""),
        (REQUESTS, ""),
        (DOCKER, ""),
        (ARRAY, ""),
    ];
    for_each_seed(800, |random| {
        let (text, pattern) = samples[random.usize(..samples.len())];
        let mut bytes = text.repeat(3).into_bytes();
        for _ in 0..random.usize(1..8) {
            let at = random.usize(..bytes.len() - 3);
            let marks: Vec<_> =
                (0..random.usize(..3)).filter_map(|_| random.choice(MARKS)).collect();
            bytes.splice(at..at + random.usize(..3), marks.into_iter().copied());
        }
        let read = |size, fast| outcome(&bytes, &under(pattern), size, 1, fast);
        let shown = String::from_utf8_lossy(&bytes);
        assert_eq!(read(random.usize(100..2000), true), read(1 << 20, false), "{pattern}\n{shown}");
    });
}

/// A search that tried each field's ends anew for each end of the others would never finish.
#[test]
fn a_line_that_nearly_matches_in_many_ways_is_passed() {
    let log = "1 enter a b ".repeat(20_000) + "\n1 enter a b c d;\n3 exit a b c d;\n";
    let options = under("{time} {event} {function} {*} {*} {thread};");
    let found = outcome(log.as_bytes(), &options, 1 << 20, 1, true);
    assert!(found.contains("\"a\": [1, 2, 2]"), "{found}");
    let log = ":a".repeat(400_000) + "\n1:f took 3 at 5\n";
    for name in ["{function}{*}", "{function}{details}"] {
        let options = under(&format!("{{*}}:{name} took {{duration}} at {{end}}"));
        let found = outcome(log.as_bytes(), &options, 1 << 20, 1, true);
        assert!(found.contains("\"f\": [1, 3, 3]"), "{found}");
    }
}
