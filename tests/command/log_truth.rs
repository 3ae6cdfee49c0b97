//! Logs against the truth: random runs in many layouts, and real programs that time themselves.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::json;

use crate::support::{PROJECT, Sandbox, gzip};
use crate::synthetic::Answer;

const NAMES: [&str; 6] = ["handle", "load config", "load model", "db.query", "io::read", "render"];

/// A start or an end. Times are microseconds since the program started.
struct Row {
    time: u64,
    /// Of an end.
    length: Option<u64>,
    name: &'static str,
    stack: u64,
}

#[derive(Default)]
struct Program {
    rows: Vec<Row>,
    answer: Answer,
}

impl Program {
    /// Gives the end. A callee may begin and end within a microsecond of its caller.
    fn call(&mut self, random: &mut Rng, function: usize, start: u64, stack: u64) -> u64 {
        let (name, mut inner) = (NAMES[function], 0);
        self.rows.push(Row { time: start, length: None, name, stack });
        let mut time = start + random.u64(..300);
        for _ in 0..random.usize(..3).min(NAMES.len() - 1 - function) {
            let callee = random.usize(function + 1..NAMES.len());
            let end = self.call(random, callee, time, stack);
            (inner, time) = (inner + end - time, end + random.u64(..300));
        }
        let end = time + if inner == 0 { random.u64(2000..9000) } else { 0 };
        self.rows.push(Row { time: end, length: Some(end - start), name, stack });
        let [calls, own, total] = self.answer.entry(name.to_owned()).or_default();
        (*calls, *own, *total) =
            (*calls + 1, *own + 1000 * (end - start - inner), *total + 1000 * (end - start));
        end
    }

    /// Three workers, which keep a stack each or take a new one for each request.
    fn run(&mut self, random: &mut Rng, has_requests: bool) {
        let (first, mut requests) = (self.rows.len(), 100..);
        for worker in 0..3 {
            let mut time = 20_000;
            for request in requests.by_ref().take(random.usize(8..14)) {
                let (start, stack) =
                    (time + random.u64(..5000), if has_requests { request } else { worker });
                time = self.call(random, 0, start, stack);
            }
        }
        self.rows[first..].sort_by_key(|row| row.time);
    }
}

/// `%d` and `%m` are a date in microseconds and in milliseconds, `%u` is the bare time, `%l` a length
/// in milliseconds, `%b` a start, `%k` what `%s` counts. Those with `%u` may restart.
const LAYOUTS: [(&str, &str); 11] = [
    ("", "%d INFO [%k-%s] shop.api - %e %f"),
    ("", "time=%d level=debug msg=%e func=\"%f\" %K=%s"),
    ("", "[%uus] <%k> %f %e %K=%s"),
    ("", r#"{"timestamp":"%d","event":"%e","function":"%f","%K":%s}"#),
    ("", r#"{"time_us":%u,"msg":"%e %f","%K":%s}"#),
    ("time_us,%K,event,function\n", "%u,%s,%e,%f"),
    ("", "%m INFO [%k-%s] %f took %l ms"),
    ("", "%uus INFO [%k-%s] %f took %l ms"),
    ("", r#"{"timestamp":"%m","event":"done","function":"%f","duration_ms":%l,"%K":%s}"#),
    ("timestamp,%K,function,duration_ms\n", "%m,%s,%f,%l"),
    ("%K,function,start_us,end_us\n", "%s,%f,%b,%u"),
];

fn line(layout: &str, row: &Row, has_requests: bool) -> String {
    let length = row.length.unwrap_or(0);
    let date = format!("2026-03-01T12:00:{:02}.{:06}", row.time / 1_000_000, row.time % 1_000_000);
    let values = [
        ("%m", date[..date.len() - 3].to_owned()),
        ("%d", date),
        ("%u", row.time.to_string()),
        ("%b", (row.time - length).to_string()),
        ("%l", format!("{}.{:03}", length / 1000, length % 1000)),
        ("%e", if row.length.is_some() { "exit" } else { "enter" }.to_owned()),
        ("%f", row.name.to_owned()),
        ("%s", row.stack.to_string()),
        ("%k", if has_requests { "req" } else { "worker" }.to_owned()),
        ("%K", if has_requests { "request_id" } else { "thread" }.to_owned()),
    ];
    values.iter().fold(layout.to_owned(), |line, (mark, value)| line.replace(mark, value))
}

#[test]
fn one_run_gives_one_answer_in_every_layout() {
    for seed in 0..12 {
        let (random, has_requests, has_restart) =
            (&mut Rng::with_seed(seed), seed % 2 == 0, seed % 3 == 0);
        let mut program = Program::default();
        (0..=u8::from(has_restart)).for_each(|_| program.run(random, has_requests));
        for (header, layout) in LAYOUTS.into_iter().filter(|it| !has_restart || it.1.contains("%u"))
        {
            let rows =
                program.rows.iter().filter(|row| layout.contains("%e") || row.length.is_some());
            let mut lines: Vec<_> =
                rows.map(|row| line(layout, row, has_requests) + "\n").collect();
            if header.is_empty() && random.u8(..4) == 0 {
                let wrap = |line: &String| json!({"log": line, "stream": "stdout", "time": "2026-03-01T12:00:00Z"});
                lines = lines.iter().map(|line| format!("{}\n", wrap(line))).collect();
            }
            let header = line(header, &program.rows[0], has_requests);
            let (older, live) = lines.split_at(random.usize(1..lines.len()));
            let sandbox = Sandbox::new()
                .with("whole.log", header.clone() + &lines.concat())
                .with("a.log.1.gz", gzip(header.clone() + &older.concat()))
                .with("a.log", header + &live.concat());
            let run = sandbox.run(
                ["whole.log --format json", "a.log a.log.1.gz --format json"][random.usize(..2)],
            );
            let context = format!("seed {seed}, {layout}\n{}", run.err);
            assert_eq!(run.code, Some(0), "{context}");
            assert_eq!(
                (run.answer(), run.problems()),
                (program.answer.clone(), String::new()),
                "{context}"
            );
        }
    }
}

/// The program prints the self times that it has measured. Its logger reads the clock a little
/// later than it does.
fn agrees_with(command: &str) {
    let sandbox = Sandbox::new();
    let truth = sandbox.shell(&format!(
        "{} app.log",
        command.replace("PROGRAMS", &format!("{PROJECT}/tests/programs"))
    ));
    let truth: BTreeMap<String, u64> = serde_json::from_str(truth.ok()).unwrap();
    let run = sandbox.run(&format!("{} --format json", sandbox.file_names().join(" ")));
    let answer = run.answer();
    assert!(answer.keys().eq(truth.keys()), "{command}: {answer:?}\n{}", run.err);
    for (name, &time) in &truth {
        let found = answer[name][1];
        assert!(
            found.abs_diff(time) <= time / 10,
            "{command}: {name} has {found}, not {time}\n{}",
            run.err
        );
    }
}

#[test]
#[ignore = "needs structlog"]
fn pythons_loggers_give_what_the_program_has_measured() {
    for logger in ["logging", "structlog", "structlog-console"] {
        for lines in ["events", "durations"] {
            agrees_with(&format!("python3 PROGRAMS/logged.py {logger} {lines}"));
        }
    }
}

#[test]
#[ignore = "needs pino"]
fn pino_gives_what_the_program_has_measured() {
    for lines in ["events", "durations"] {
        agrees_with(&format!("node PROGRAMS/logged.mjs {lines}"));
    }
}
