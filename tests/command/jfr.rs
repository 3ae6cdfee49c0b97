//! Java Flight Recorder's files.

use std::fs;

use regex::Regex;
use serde_json::json;

use crate::answers::{check_by_name, data};
use crate::support::{Sandbox, gzip, pick, top};
use crate::synthetic::jfr::chunk;

fn recording(name: &str) -> Vec<u8> {
    fs::read(data(&format!("jfr/{name}.jfr"))).unwrap()
}

#[test]
fn every_recording_gives_its_answer() {
    // A lambda class's number and address differ from run to run, and are no part of its row.
    let address = Regex::new(r"\$\$Lambda(\$\d+\+|\.)0x[0-9a-f]+(\.\d+)?").unwrap();
    let lasting = |name: &str| address.replace(name, "$$$$Lambda").into_owned();
    for name in ["jfr-words", "jfr-emoji-words", "jfr-chunks-words"] {
        let found = top("", recording(name)).json();
        let [file, answer] = ["jfr", "answer.tsv"].map(|it| data(&format!("jfr/{name}.{it}")));
        check_by_name(&file, &answer, lasting);
        assert_eq!((&found["unit"], &found["samples"]), (&json!("samples"), &found["covered"]));
        assert_eq!(top("", gzip(recording(name))).json(), found);
    }
}

#[test]
fn threads_have_their_names() {
    top("--by thread", recording("jfr-emoji-words")).prints(&["📚 0", "📚 1", "main"]);
}

#[test]
fn samples_are_chosen_by_thread_and_time_and_split_by_line() {
    let samples = [(vec![0], 1), (vec![0, 1], 2), (vec![1], 4)];
    let bytes = [chunk(&samples, 2, 100), chunk(&samples, 2, 101)].concat();
    let covered = |arguments| top(arguments, &bytes).json()["covered"].clone();
    assert_eq!(covered("--thread worker~1"), 4);
    assert_eq!(covered("--until 2ms"), 3);
    assert_eq!(covered("--since 1001ms"), 6);
    let lines = pick(&top("--by name,line", &bytes).json(), "functions", &["self", "total"]);
    assert_eq!(lines, json!([[8, 8], [4, 4], [2, 6]]));
}

#[test]
fn a_line_is_of_its_class() {
    let bytes = recording("jfr-words");
    let lines = pick(&top("--by line --limit 2", bytes).json(), "functions", &["name", "self"]);
    assert_eq!(lines, json!([["Words:15", 115], ["Words:10", 43]]));
}

#[test]
fn stacks_that_java_has_cut_are_a_problem_with_its_cure() {
    let bytes = chunk(&[(vec![0; 64], 3), (vec![0; 63], 7)], 1, 0);
    top("", &bytes).says(&["stackdepth=2048"]);
    assert_eq!(top("", bytes).problems(), "broken-stacks 3");
    let few = chunk(&[(vec![0; 64], 1), (vec![0; 63], 299)], 1, 0);
    top("", few).says(&["broken-stacks (1 of 300 samples"]);
}

#[test]
fn a_damaged_chunk_spares_the_others() {
    let whole = chunk(&[(vec![0], 3)], 1, 0);

    let mut damaged = whole.clone();
    damaged[68..72].fill(0);
    for bytes in [[&damaged[..], &whole].concat(), [&whole[..], b"and more"].concat()] {
        let run = top("", bytes);
        assert_eq!(run.json()["covered"], 3);
        assert!(run.problems().starts_with("invalid-event"));
    }
    top("", damaged).refuses(&["cannot be read", "record or copy it again"]);
}

#[test]
fn a_real_recording_that_is_cut_gives_its_whole_chunks() {
    let bytes = recording("jfr-chunks-words");
    let first = u64::from_be_bytes(bytes[8..16].try_into().unwrap()) as usize;
    let cut = top("", &bytes[..first + 1000]);
    assert_eq!(cut.json()["functions"], top("", &bytes[..first]).json()["functions"]);
    assert!(cut.problems().contains("truncated 1"));
}

#[test]
#[ignore = "needs a JDK"]
fn a_fresh_recording_has_the_samples_that_jfr_counts() {
    let sandbox = Sandbox::new().with("Words.java", fs::read(data("jfr/Words.java")).unwrap());
    let script = "javac -encoding UTF-8 -d . Words.java
        java -XX:StartFlightRecording=filename=a.jfr,settings=profile -cp . demo.Words 500 >&2
        jfr summary a.jfr | awk '$1 == \"jdk.ExecutionSample\" { print $2 }'";
    let counted: u64 = sandbox.shell(script).ok().trim().parse().unwrap();
    let run = sandbox.run("a.jfr --format json");
    assert_eq!(run.json()["covered"], counted);
    assert!(!run.problems().contains("invalid-event"));
}
