//! Damage that the new side has beyond the base's, and that may hide growth.
//!
//! Damage alone is no reason to refuse: a capture of a running system starts and stops in mid-call.

use std::collections::BTreeSet;

use super::Diff;
use super::diff::both_names;
use super::runs::median;
use selftime_core::base::error::{Error, Result};
use selftime_core::base::message::message;
use selftime_core::base::note::Note;
use selftime_core::base::problem::{Problem, ProblemKind};
use selftime_core::base::sorting::IndirectSort;
use selftime_core::profile::{Function, Profile};

/// The kinds of note that count what a directory held and was not read.
const SKIPPED: [&str; 3] = ["files-skipped", "format-skipped", "run-skipped"];

/// The kinds of note that count calls which are lost, or have lost their time.
const LOSSES: &[&str] = &[
    "damage-skipped",
    "message-damaged",
    "no-cpu-time",
    "no-cpu-time-at-end",
    "quote-unclosed",
    "rest-unread",
    "spans-without-end",
    "threads-without-records",
];

/// The kinds of note that leave out no work. A note of any other kind may stand for missing calls,
/// so the gate need not know each reader.
const HARMLESS: &[&str] = &[
    "addresses-unnamed",
    "below-zero",
    "clock-skew",
    "copies-left-out",
    "counts-rounded",
    "cpu-and-gpu",
    "epoch-assumed",
    "events-left-out",
    "frames-dropped",
    "gaps-left-out",
    "idle-left-out",
    "interval-measured",
    "launch-ambiguous",
    "other-sample-type",
    "pattern-inferred",
    "preemptions-lost",
    "pseudo-frame",
    "restarted",
    "rotated-logs",
    "stacks-cure",
    "starts-estimated",
    "unnamed-code",
    "weightless",
    "weights-are-events",
    "writer-hint",
];

pub(super) fn admit(diff: &Diff<'_>, min_change: u64) -> Result<()> {
    let [base, new] = &diff.sides;
    let typical =
        |figure: fn(&Profile) -> u64| median(&base.iter().copied().map(figure).collect::<Vec<_>>());
    let (covered, calls, shared) = (diff.covered[0], typical(whole_calls), typical(shared_time));
    // The first run with more of some damage, and with what that would do to its figures.
    let check = |count: &dyn Fn(&Profile) -> u64, shows: &dyn Fn(&Profile) -> bool, cause: &str| {
        let found = worse_runs(base, new, count).find(|(_, run)| shows(run));
        found.map_or(Ok(()), |(peer, run)| Err(refusal(cause).in_file(&both_names(peer, run))))
    };
    let problems = |kind| move |run: &Profile| run.diagnostics.problems().count(kind);

    check(&problems(ProblemKind::InvalidEvent), &|_| true, "has more events that cannot be read")?;
    check(
        &problems(ProblemKind::UnclosedCall),
        &|run| covered.saturating_sub(run.covered()) >= min_change || whole_calls(run) < calls,
        "has more unclosed calls, and less time or fewer whole calls, as a truncated run does",
    )?;
    check(
        &problems(ProblemKind::UnmatchedEnd),
        &|run| run.covered() < covered || whole_calls(run) < calls,
        "has more unmatched ends, and less time or fewer calls, as where starts were lost",
    )?;
    check(
        &problems(ProblemKind::Overlap),
        &|run| shared_time(run).saturating_sub(shared) >= min_change,
        "has more calls that overlap, and they take time from each other",
    )?;
    check(
        &problems(ProblemKind::MissingParent),
        &|run| whole_calls(run) < calls,
        "has more spans whose parent is missing, and fewer spans, as where a service's file is lost",
    )?;
    admit_notes(diff, min_change)?;

    let most_traces = base.iter().copied().filter_map(traces_of).max();
    check(
        &skipped,
        &|run| traces_of(run).zip(most_traces).is_some_and(|(found, most)| found < most),
        "has fewer traces and more files that are skipped, as where a program has crashed",
    )?;
    let [skipped_before, skipped_after] = diff
        .sides
        .each_ref()
        .map(|runs| runs.iter().copied().map(skipped).fold(0, u64::saturating_add));
    let [traces_before, traces_after] = diff.traces();
    if traces_after.zip(traces_before).is_some_and(|(after, before)| after < before)
        && skipped_after > skipped_before
    {
        return Err(refusal(
            "has fewer traces and more runs that are skipped, as where a program has crashed",
        ));
    }
    Ok(())
}

/// Refuses where a reader has left out more of the new side, and that may be why it has less.
fn admit_notes(diff: &Diff<'_>, min_change: u64) -> Result<()> {
    let [base, new] = &diff.sides;
    let kinds: BTreeSet<_> = new.iter().copied().flat_map(Profile::notes).map(Note::kind).collect();
    // Whether so many left-out calls could be why a function has lost a good deal of time.
    let could_explain = |left_out: u64| {
        diff.changes().iter().filter(|it| diff.renamed(it).is_none()).any(|change| {
            let [before, after] = change.both(Function::calls);
            let (lost, time) = (before.saturating_sub(after), change.both(Function::total_time)[0]);
            let lost_time = u128::from(time) * u128::from(lost) / u128::from(before.max(1));
            (1..=left_out).contains(&lost) && lost_time >= min_change.into()
        })
    };
    for kind in kinds.into_iter().filter(|it| !HARMLESS.contains(it) && !SKIPPED.contains(it)) {
        let count = |run: &Profile| noted(run, &[kind]);
        let shows = |peer, run: &Profile| match run.figures.sampling().weight {
            _ if LOSSES.contains(&kind) => true,
            // Such a note counts samples. Their number varies, and a few hide nothing.
            Some(weight) => {
                let more = count(run) - count(peer);
                let time = u128::from(more) * u128::from(weight.sum / weight.samples.max(1));
                time >= min_change.into() && more > 4 * count(run).isqrt()
            }
            None => could_explain(count(run) - count(peer)),
        };
        if let Some((peer, run)) = worse_runs(base, new, &count).find(|it| shows(it.0, it.1)) {
            let note = run.notes().find(|note| note.kind() == kind).map(Note::message);
            let cause = "the gate cannot judge: the new side leaves out more than the base: ";
            return Err(Error::malformed(message![cause, note.unwrap_or_default()])
                .with_fix("mend what the note names, and record it again")
                .in_file(&both_names(peer, run)));
        }
    }
    Ok(())
}

fn refusal(cause: &str) -> Error {
    Error::malformed(format!("the gate cannot judge: the new side {cause}"))
        .with_fix("mend what the warning or note names, and record it again")
}

/// The new runs with more damage than the base run of the same rank in damage, each after that run.
/// So every run is checked, and sides that are damaged alike pass.
fn worse_runs<'a>(
    base: &'a [&'a Profile],
    new: &'a [&'a Profile],
    count: &dyn Fn(&Profile) -> u64,
) -> impl Iterator<Item = (&'a Profile, &'a Profile)> {
    let [base, new] = [base, new].map(|runs| {
        let mut ranked: Vec<_> = runs.to_vec();
        ranked.indirect_sort_by_key(|run| count(run));
        ranked
    });
    let runs = new.len();
    let pairs =
        (1..).zip(new).map(move |(rank, run)| (base[(rank * base.len()).div_ceil(runs) - 1], run));
    pairs.filter(move |(peer, run)| count(run) > count(peer))
}

fn whole_calls(run: &Profile) -> u64 {
    let calls = run.figures.rows().map(|row| run.figures[row].calls).fold(0, u64::saturating_add);
    calls.saturating_sub(run.diagnostics.problems().count(ProblemKind::UnclosedCall))
}

fn shared_time(run: &Profile) -> u64 {
    let overlaps = run.problems().iter().find(|it| it.kind == ProblemKind::Overlap);
    overlaps.and_then(Problem::time).unwrap_or(0)
}

fn skipped(run: &Profile) -> u64 {
    noted(run, &SKIPPED)
}

fn noted(run: &Profile, kinds: &[&str]) -> u64 {
    let notes = run.notes().filter(|note| kinds.contains(&note.kind()));
    notes.map(|note| note.count).fold(0, u64::saturating_add)
}

fn traces_of(run: &Profile) -> Option<u64> {
    run.provenance.traces()
}
