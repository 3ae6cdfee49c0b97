//! Runs the command in a directory of its own.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::synthetic::{Answer, Call, Shape, Workload, answer_in, writers};

pub const SELFTIME: &str = env!("CARGO_BIN_EXE_selftime");
pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");
pub const CLASSIC: &str = "0:start:0\n1:start:2\n1:end:5\n0:end:6\n";

/// Names that are markup, a formula or an escape to some reader.
pub const HOSTILE_NAMES: [&str; 7] = [
    "</script><img src=x onerror=alert(1)>",
    "=cmd|' /C calc'!A0",
    "\u{1b}[2J\u{1b}]0;title\u{7}\u{9b}31m",
    "a;b\nc 7",
    "`x` | [link](y) @team ``",
    "]]>&amp;<!--",
    "\u{202e}reversed",
];

pub struct Sandbox(tempfile::TempDir);

pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub fn with(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.write(name, bytes);
        self
    }

    /// A script for `sh` in `bin/`, which comes first on the `PATH`.
    #[cfg(unix)]
    pub fn with_program(self, name: &str, script: &str) -> Self {
        let name = format!("bin/{name}");
        // Another test's child could hold a file that this process writes, and then it cannot run.
        self.write("script", format!("#!/bin/sh\n{script}\n"));
        self.shell(&format!("install -D script {name}; rm script")).exits(0);
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn file_names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let paths = std::env::var_os("PATH").unwrap_or_default();
        let own = Path::new(SELFTIME).parent().unwrap().to_owned();
        let paths = std::env::join_paths(
            [self.path("bin"), own].into_iter().chain(std::env::split_paths(&paths)),
        );
        command.current_dir(self.0.path()).env("COLUMNS", "100").env("PATH", paths.unwrap());
        command
    }

    /// Single spaces part the arguments; `~` stands for a space within one.
    pub fn run(&self, arguments: &str) -> Run {
        self.pipe(arguments, "")
    }

    pub fn pipe(&self, arguments: &str, input: impl AsRef<[u8]>) -> Run {
        let arguments = arguments.split_whitespace().map(|argument| argument.replace('~', " "));
        Run::of(self.command(SELFTIME).args(arguments).write_stdin(input.as_ref()))
    }

    pub fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --format json")).json()
    }

    pub fn answer(&self, arguments: &str) -> Answer {
        self.run(&format!("{arguments} --format json")).answer()
    }

    pub fn shell(&self, script: &str) -> Run {
        Run::of(self.command("bash").args(["-e", "-o", "pipefail", "-c", script]))
    }
}

/// `top` as JSON, on standard input.
pub fn top(arguments: &str, input: impl AsRef<[u8]>) -> Run {
    Sandbox::new().pipe(&format!("{arguments} --format json"), input)
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Self { code: output.status.code(), out, err }
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "{:.2000}\n{:.2000}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn ok(&self) -> &str {
        &self.exits(0).out
    }

    #[track_caller]
    pub fn is_quiet(&self) -> &Self {
        assert_eq!(self.err, "");
        self
    }

    #[track_caller]
    pub fn says(&self, parts: &[&str]) -> &Self {
        assert_holds(&self.err, parts);
        self
    }

    #[track_caller]
    pub fn prints(&self, parts: &[&str]) -> &Self {
        assert_holds(&self.out, parts);
        self
    }

    /// Exit 2, no result, and a message with these parts.
    #[track_caller]
    pub fn refuses(&self, parts: &[&str]) {
        assert_eq!(self.exits(2).says(parts).out, "");
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(self.ok()).unwrap()
    }

    #[track_caller]
    pub fn answer(&self) -> Answer {
        answer_in(self.ok().as_bytes())
    }

    /// The kinds with their counts, as in `unmatched-end 2, overlap 1`.
    #[track_caller]
    pub fn problems(&self) -> String {
        let describe = |it: &Value| format!("{} {}", it["kind"].as_str().unwrap(), it["count"]);
        rows(&self.json(), "problems").iter().map(describe).collect::<Vec<_>>().join(", ")
    }

    #[track_caller]
    pub fn gives(&self, figures: &[(&str, [u64; 3])], problems: &str) -> &Self {
        assert_eq!(self.answer(), answer(figures));
        assert_eq!(self.problems(), problems);
        self
    }
}

#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text:.3000}"));
}

/// By name: calls, self time and total time.
pub fn answer(figures: &[(&str, [u64; 3])]) -> Answer {
    figures.iter().map(|&(name, figures)| (name.to_owned(), figures)).collect()
}

pub fn rows<'a>(document: &'a Value, key: &str) -> &'a [Value] {
    document[key].as_array().unwrap()
}

/// The values of these keys in each row of a list.
pub fn pick(document: &Value, list: &str, keys: &[&str]) -> Value {
    let values = |row: &Value| keys.iter().map(|key| row[key].clone()).collect::<Value>();
    rows(document, list).iter().map(values).collect()
}

/// An `X` event. Times are nanoseconds.
pub fn event(name: &str, start: u64, end: u64) -> Value {
    let [ts, dur] = [start, end - start].map(|time| time as f64 / 1000.0);
    json!({"name": name, "ph": "X", "pid": 1, "tid": 1, "ts": ts, "dur": dur})
}

/// A Chrome trace of one thread.
pub fn chrome(calls: &[(&str, u64, u64)]) -> String {
    calls.iter().map(|&(name, start, end)| event(name, start, end)).collect::<Value>().to_string()
}

pub fn hostile_trace() -> String {
    let nested = (0..).zip(HOSTILE_NAMES).map(|(depth, name)| (name, 100 * depth, 2000 - depth));
    chrome(&nested.collect::<Vec<_>>())
}

/// The calls of three threads, with recursion, and their figures.
pub fn workload(seed: u64, calls: usize) -> (Vec<Call>, Answer) {
    let shape = Shape { functions: 25, paths: 120, threads: 3, calls, longest_step: 900 };
    let mut workload = Workload::new(seed, shape, 5_000_000);
    (workload.episode(), workload.answer(crate::synthetic::name))
}

pub fn chrome_of(calls: &[Call]) -> String {
    let events: String = calls.iter().map(writers::chrome_with_arguments).collect();
    format!("[{}]", events.trim_end_matches([',', '\n']))
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn zlib(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn zstd(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    zstd::encode_all(bytes.as_ref(), 1).unwrap()
}
