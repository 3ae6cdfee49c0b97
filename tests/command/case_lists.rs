//! Runs each line of a `cases.jsonl`; `tests/data/README.md` explains the keys.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use crate::answers::{data, public_traces};
use crate::support::{Run, SELFTIME, Sandbox, rows};

/// Starts an argument that lies among the public traces.
const PUBLIC: &str = "$PUBLIC/";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    run: Vec<String>,
    why: String,
    #[serde(default)]
    exit: i32,
    #[serde(rename = "self")]
    self_times: Option<BTreeMap<String, u64>>,
    covered: Option<u64>,
    problems: Option<Vec<String>>,
    prints: Option<String>,
    says: Option<String>,
}

impl Case {
    fn wants_json(&self) -> bool {
        self.self_times.is_some() || self.problems.is_some()
    }

    fn is_public(&self) -> bool {
        self.run.iter().any(|argument| argument.starts_with(PUBLIC))
    }

    fn run_in(&self, folder: &Path) -> Run {
        let mut command = Sandbox::new().command(SELFTIME);
        for argument in &self.run {
            match argument.strip_prefix(PUBLIC) {
                Some(name) => command.arg(public_traces().join(name)),
                None => command.arg(argument),
            };
        }
        if self.wants_json() {
            command.args(["--format", "json"]);
        }
        Run::of(command.current_dir(folder))
    }

    /// The first way in which the run falls short.
    fn fault(&self, run: &Run) -> Option<String> {
        let says = |pattern| Regex::new(pattern).unwrap().is_match(&(run.out.clone() + &run.err));
        if run.code != Some(self.exit) {
            Some(format!("exit {:?}", run.code))
        } else if self.exit == 2 && run.err.contains("Usage:") {
            Some("the arguments were refused".into())
        } else if let Some(pattern) = self.says.as_deref().filter(|pattern| !says(pattern)) {
            Some(format!("does not say `{pattern}`"))
        } else if self.prints.as_ref().is_some_and(|expected| *expected != run.out) {
            Some(format!("prints {:?}", run.out))
        } else if self.wants_json() {
            self.fault_in_json(&serde_json::from_str(&run.out).unwrap())
        } else {
            None
        }
    }

    fn fault_in_json(&self, result: &Value) -> Option<String> {
        let problems = rows(result, "problems").iter();
        let mut kinds: Vec<_> = problems.map(|it| it["kind"].as_str().unwrap()).collect();
        kinds.sort_unstable();
        if self.problems.as_ref().is_some_and(|expected| *expected != kinds) {
            return Some(format!("problems {kinds:?}"));
        }
        let expected = self.self_times.as_ref()?;
        let found: BTreeMap<_, _> = rows(result, "functions")
            .iter()
            .map(|it| (it["name"].as_str().unwrap(), it["self"].as_u64().unwrap()))
            .collect();
        let is_right = expected.iter().all(|(name, time)| found.get(name.as_str()) == Some(time))
            && result["covered"] == self.covered.unwrap_or_else(|| expected.values().sum());
        (!is_right).then(|| format!("covered {}, self {found:?}", result["covered"]))
    }
}

fn check_cases(name: &str) {
    check_chosen_cases(name, |case| !case.is_public());
}

fn check_chosen_cases(name: &str, is_chosen: fn(&Case) -> bool) {
    let folder = data(name);
    let list = fs::read_to_string(folder.join("cases.jsonl")).unwrap();
    let cases = list.lines().map(|line| serde_json::from_str(line).unwrap());
    let cases: Vec<Case> = cases.filter(is_chosen).collect();
    assert!(!cases.is_empty());
    let mut faults = Vec::new();
    for case in cases {
        let run = case.run_in(&folder);
        if let Some(fault) = case.fault(&run) {
            let (arguments, why) = (case.run.join(" "), case.why);
            faults.push(format!("selftime {arguments}: {fault:.300}\n({why})\n{:.500}", run.err));
        }
    }
    assert!(faults.is_empty(), "{} case(s) fall short:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn what_real_tools_write_gives_the_right_answer() {
    check_cases("writers");
}

#[test]
#[ignore = "needs the public traces"]
fn public_cases_give_the_right_answer() {
    check_chosen_cases("writers", Case::is_public);
    check_chosen_cases("questions", Case::is_public);
}

#[test]
fn spans_as_their_writers_give_them_have_the_right_answer() {
    check_cases("span-writers");
}

#[test]
fn what_samplers_write_gives_the_right_answer_with_no_flag() {
    check_cases("sample-writers");
}

#[test]
fn the_gate_passes_only_on_evidence() {
    check_cases("gate");
}

#[test]
fn the_gate_passes_equal_work_and_no_slower_program() {
    check_cases("gate-changes");
}

#[test]
fn logs_as_people_have_them_give_the_right_answer() {
    check_cases("logs");
}

#[test]
fn logs_give_the_right_answer_with_no_flag() {
    check_cases("log-defaults");
}

#[test]
fn the_next_questions_are_answered() {
    check_cases("questions");
}
