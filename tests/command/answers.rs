//! Traces with known answers: our own in `tests/data/`, and other projects' where they are at hand.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{PROJECT, Run, SELFTIME, Sandbox};
use crate::synthetic::Answer;

pub fn data(name: &str) -> PathBuf {
    Path::new(PROJECT).join("tests/data").join(name)
}

/// Other projects' traces. They have licences of their own, so they lie outside the repository.
/// A test that needs them is ignored, and has a name that begins with `public_`.
pub fn public_traces() -> PathBuf {
    Path::new(PROJECT).join("../shared/traces/public")
}

fn top(path: &Path, arguments: &[&str]) -> Run {
    Run::of(Sandbox::new().command(SELFTIME).arg(path).args(["--format", "json"]).args(arguments))
}

/// PyTorch's numbered steps are one function, so their rows are added up.
fn read_answer(path: &Path) -> Answer {
    let mut answer = Answer::new();
    for line in fs::read_to_string(path).unwrap().lines().skip(1) {
        let cells: Vec<_> = line.split('\t').collect();
        let name = if cells[0].starts_with("ProfilerStep#") { "ProfilerStep" } else { cells[0] };
        let sums = answer.entry(serde_json::from_str(&format!("\"{name}\"")).unwrap()).or_default();
        *sums = [0, 1, 2].map(|at| sums[at] + cells[at + 1].parse::<u64>().unwrap());
    }
    answer
}

/// Checks a recording against an answer that adds up the rows of one name, and leaves empty what it
/// does not know. `as_ours` turns its names into the profile's.
pub fn check_by_name(recording: &Path, answer: &Path, as_ours: impl Fn(&str) -> String) {
    let (mut expected, mut found) = (BTreeMap::new(), BTreeMap::<_, [u64; 3]>::new());
    for line in fs::read_to_string(answer).unwrap().lines().skip(1) {
        let cells: Vec<_> = line.split('\t').collect();
        let sums = expected.entry(as_ours(cells[0])).or_insert([Some(0); 3]);
        *sums = [0, 1, 2].map(|at| Some(sums[at]? + cells[at + 1].parse::<u64>().ok()?));
    }
    for it in selftime::Analyzer::new().analyze_path(recording).unwrap().functions() {
        let sums = found.entry(it.bare_name().to_owned()).or_default();
        *sums = [sums[0] + it.calls(), sums[1] + it.self_time(), sums[2] + it.total_time()];
    }
    assert!(found.keys().eq(expected.keys()), "{answer:?}: {:?}", found.keys());
    for ((name, found), expected) in found.into_iter().zip(expected.into_values()) {
        assert_eq!(found, [0, 1, 2].map(|at| expected[at].unwrap_or(found[at])), "{name}");
    }
}

/// Checks each trace that has an answer beside it, and counts them.
fn check_answers(folder: &Path) -> usize {
    let mut checked = 0;
    for entry in walkdir::WalkDir::new(folder) {
        let path = entry.unwrap().into_path();
        let Some(stem) = path.to_str().unwrap().strip_suffix(".answer.tsv") else { continue };
        let endings = [".json", ".json.gz", ".pftrace", ".pftrace.gz"];
        let trace = endings.map(|ending| PathBuf::from(format!("{stem}{ending}")));
        let trace = trace.iter().find(|trace| trace.exists()).expect(stem);
        // The answer beside this trace counts Kineto's `cuda_sync` slices, which are copies.
        let is_superseded = path.parent().unwrap().ends_with("critical_path/alexnet");
        let expected = read_answer(&if is_superseded {
            data("writers/alexnet.answer.tsv")
        } else {
            path.clone()
        });
        for arguments in [&[][..], &["--jobs", "1", "--memory", "1MB"]] {
            let mut found = top(trace, arguments).answer();
            if stem.ends_with("chromium-list-proto") {
                // This answer leaves out the offsets between the trace's clocks.
                for (found, expected) in found.values_mut().zip(expected.values()) {
                    assert!((1..3).all(|figure| found[figure].abs_diff(expected[figure]) <= 2000));
                    found[1..].copy_from_slice(&expected[1..]);
                }
            }
            assert_eq!(found, expected, "{stem}");
        }
        checked += 1;
    }
    checked
}

#[test]
fn every_case_and_recording_gives_its_answer() {
    assert!(check_answers(&data("cases")) >= 15);
    assert!(check_answers(&data("recorded")) >= 13);
}

#[test]
#[ignore = "needs the public traces"]
fn public_traces_give_their_answers() {
    let folder = public_traces();
    assert!(check_answers(&folder) >= 58);
}

#[test]
fn each_case_reports_what_its_list_says() {
    let list = fs::read_to_string(data("cases/README.md")).unwrap();
    let cases: Vec<_> = list.lines().filter(|line| line.starts_with("| `")).collect();
    assert!(cases.len() >= 15);
    for case in cases {
        let cells: Vec<_> = case.split('|').map(|cell| cell.trim().trim_matches('`')).collect();
        let run = top(&data("cases").join(cells[1]), &[]);
        assert_eq!(run.problems(), cells[3].replace("none", ""), "{case}");
        assert_eq!(run.err.is_empty(), cells[3] == "none", "{case}");
    }
}

#[test]
fn the_chromium_recording_has_lost_nothing() {
    let problems = top(&data("recorded/chromium-list-proto.pftrace.gz"), &[]).problems();
    assert!(!problems.contains("lost-events"), "{problems}");
}

#[test]
#[ignore = "needs the public traces"]
fn public_ftrace_files_give_what_was_worked_out_from_their_lines() {
    let folder = public_traces();
    let run = |name: &str| top(&folder.join("perf-tools").join(name), &[]);
    let figures = [
        ("do_nanosleep", [1, 1_000_154_000 - 1919 - 1_000_149_000 - 699, 1_000_154_000]),
        ("hrtimer_start_range_ns", [1, 1919 - 1115, 1919]),
        ("__hrtimer_start_range_ns", [1, 1115, 1115]),
        ("schedule", [1, 1_000_149_000 - 1_000_131_000 - 11_006, 1_000_149_000]),
        ("__schedule", [1, 1_000_131_000, 1_000_131_000]),
        ("xen_evtchn_do_upcall", [1, 11_006, 11_006]),
        ("hrtimer_cancel", [1, 699 - 212, 699]),
        ("hrtimer_try_to_cancel", [1, 212, 212]),
    ];
    run("do_nanosleep-depth3.txt").gives(&figures, "");

    // Two tasks, and both stop in mid-stack.
    let two_tasks = run("do_nanosleep.txt");
    assert_eq!(two_tasks.problems(), "unclosed-call 4");
    let found = two_tasks.answer();
    assert_eq!(found["lock_hrtimer_base.isra.24"], [2, 908 - 198 + 831 - 217, 908 + 831]);
    assert_eq!(found["__hrtimer_start_range_ns"], [2, 3447 - 1532 + 4050 - 2281, 3447 + 4050]);
    assert_eq!(found["load_TLS_descriptor"], [3, 576 + 540 + 556, 1744 + 1583 + 1586]);
    assert_eq!(found["do_nanosleep"][0], 2);

    run("do_sys_open-no-duration.txt").refuses(&["funcgraph-duration"]);
    assert!(run("vfs_read-abstime.txt").answer().contains_key("vfs_read"));
}

#[test]
#[ignore = "needs the public traces"]
fn public_systrace_and_speedscope_files_are_read() {
    let folder = public_traces();
    let run = |name: &str| top(&folder.join(name), &[]);
    let plain = run("catapult/decompressed_atrace_data.txt").answer();
    assert!(!plain.is_empty());
    run("catapult/atrace_data_raw").refuses(&["no calls", "116 kernel event(s)"]);
    let figures = [("a", [1, 0, 14]), ("b", [1, 5, 14]), ("c", [2, 5, 5]), ("d", [1, 4, 4])];
    run("speedscope/speedscope/0.0.1/simple.speedscope.json").gives(&figures, "");
    run("speedscope/Chrome/116/Trace-20230603T221323.json.gz").says(&["samples", "not counted"]);
}
