//! A gate written in Rust judges, and refuses, as the command does.

use std::fs;

use selftime::ErrorKind::{Malformed, Usage};
use selftime::{
    Amount, Analyzer, Diff, Error, FailureKind, Gate, Input, Profile, Recorder, Threshold, Unit,
    Verdict,
};

use crate::{LOG, analyze, assert_refused};

fn gate() -> Gate {
    Gate::new(Threshold::percent(10.0))
}

fn judge(base: &Profile, new: &Profile) -> Result<Verdict, Error> {
    gate().judge(&Diff::new(base, new)?)
}

fn lasting(ticks: u64) -> String {
    format!("f:start:1\nf:end:{ticks}\n")
}

#[test]
fn the_verdict_says_what_failed_and_why() {
    let base = analyze(Analyzer::new(), &lasting(100));
    let new = analyze(Analyzer::new(), &(lasting(120) + "g:start:200\ng:end:204\n"));
    let verdict = judge(&base, &new).unwrap();
    let failures = verdict.failures().iter().map(|it| (it.kind(), it.name(), it.time()));
    assert!(failures.eq([(FailureKind::Grew, "f", [100, 120]), (FailureKind::New, "g", [0, 5])]));
    let text = "The gate fails: 2 functions grew too much. The limit is 10%.\n\
        - f +20 (+20.0%): each call got slower\n- g +5: new";
    assert_eq!(verdict.to_string(), text);

    let diff = Diff::new(&base, &new).unwrap();
    assert!(
        Gate::new(Amount::ticks(20)).min_change(Amount::ticks(6)).judge(&diff).unwrap().passed()
    );
    assert_refused(Gate::new(std::time::Duration::from_secs(1)).judge(&diff), Usage, "`fail_over`");
}

#[test]
fn an_empty_or_cut_side_is_refused() {
    let sound = analyze(Analyzer::new(), LOG);
    let empty = Recorder::new(Unit::Ticks).finish().unwrap();
    assert_refused(judge(&sound, &empty), Malformed, "empty");
    assert_refused(judge(&empty, &sound), Malformed, "empty");
    for length in "main:start:0".len()..LOG.len() - 1 {
        let input = Input::reader("cut.log", &LOG.as_bytes()[..length]);
        let cut = Analyzer::new().analyze([input]);
        assert_refused(cut.and_then(|cut| judge(&sound, &cut)), Malformed, "cut.log");
    }
}

#[test]
fn stale_filters_and_unlike_readings_are_refused() {
    let hiding = |log| analyze(Analyzer::new().hide("lock"), log);
    let other = lasting(5);
    assert_refused(judge(&hiding(&other), &hiding(&other)), Usage, "`hide` lock matches nothing");
    assert!(!judge(&hiding(LOG), &hiding(&other)).unwrap().passed());
    let exclusive = analyze(Analyzer::new().exclusive_ends(true), LOG);
    assert_refused(judge(&analyze(Analyzer::new(), LOG), &exclusive), Usage, "`exclusive_ends`");
}

#[test]
fn runs_must_be_enough_and_sound() {
    let directory = tempfile::tempdir().unwrap();
    for ticks in [100, 101, 102, 103, 200, 201, 202, 203] {
        fs::write(directory.path().join(format!("{ticks}.log")), lasting(ticks)).unwrap();
    }
    fs::write(directory.path().join("README"), "The runs.").unwrap();
    let mut runs = Analyzer::new().analyze_runs(&directory).unwrap();
    assert!(runs.iter().flat_map(Profile::notes).map(|note| note.kind()).eq(["run-skipped"]));

    let diff = Diff::of_runs(&runs[..4], &runs[4..]).unwrap();
    assert_eq!(diff.quartiles("f"), [[100, 101, 103], [200, 201, 203]]);
    // Each run has grown by just as much.
    assert_eq!(gate().p_values(&diff).unwrap(), [Some(0.0)]);
    assert!(!gate().judge(&diff).unwrap().passed());
    let few = Diff::of_runs(&runs[..2], &runs[6..]).unwrap();
    assert_refused(gate().judge(&few), Usage, "too few runs");
    assert_refused(Diff::of_runs(&runs, &[]), Usage, "no run");

    runs[7] = analyze(Analyzer::new(), "f:start:1\n");
    assert_refused(
        gate().judge(&Diff::of_runs(&runs[..4], &runs[4..]).unwrap()),
        Malformed,
        "truncated",
    );
}
