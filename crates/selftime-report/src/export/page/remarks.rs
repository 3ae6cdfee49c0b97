//! The sentences at the top of a page. `script/data.js` describes the fields.

use selftime_core::base::message::{Message, message};
use selftime_core::base::problem::Problem;
use selftime_core::base::text::printable;
use selftime_core::profile::{Measure, Profile, summary};
use serde_json::{Value, json};

use crate::export::Subject;

/// The one kind of note that says that a figure is not what the reader expects.
const ALARMING_NOTE: &str = "other-answer";

pub(super) fn of(subject: Subject<'_>) -> [(&'static str, Value); 7] {
    let nouns = nouns(subject.profile.grouping());
    let verdict = subject.verdict.map(|verdict| {
        let mut lines = verdict.lines(&|name| printable(name).into());
        lines.extend(verdict.warning().map(|warning| format!("Warning: {warning}.").into()));
        let lines: Vec<_> = lines.iter().map(|line| worded(subject, line)).collect();
        json!({ "passed": verdict.passed(), "lines": lines })
    });
    let sides = [subject.base.unwrap_or(subject.profile), subject.profile];
    let problems = subject.diff.map_or(sides.map(Profile::problems), |diff| diff.problems());
    // As in the title, the exporter's folders stay out of it.
    let described = |problem: &Problem| {
        problem.describe(subject.profile.unit()).replacen(&problem.file, problem.file(), 1).into()
    };
    let damage = problems.map(|problems| problems.iter().map(described).collect());
    [
        ("verdict", verdict.into()),
        ("summary", summary(subject, nouns).into()),
        ("nouns", nouns.as_slice().into()),
        ("damage", by_side(subject, damage).into()),
        ("warnings", by_side(subject, sides.map(warnings)).into()),
        ("filters", by_side(subject, sides.map(filters)).into()),
        ("notes", [meanings(subject), by_side(subject, sides.map(notes))].concat().into()),
    ]
}

/// What one row is, and what several are.
fn nouns(grouping: &str) -> [&'static str; 2] {
    match grouping {
        "name" => ["function", "functions"],
        "thread" => ["thread", "threads"],
        "process" => ["process", "processes"],
        "category" => ["category", "categories"],
        "file" => ["file", "files"],
        _ => ["row", "rows"],
    }
}

fn summary(Subject { profile, diff, .. }: Subject<'_>, nouns: [&str; 2]) -> String {
    let Some(diff) = diff else {
        let (rows, covered) = (profile.figures.rows().count(), summary::covered_of_what(profile));
        let (noun, origin) = (nouns[usize::from(rows != 1)], summary::origin(profile));
        return format!("{covered} in {rows} {noun}{origin}.");
    };
    let of_what = summary::of_what(profile.measure());
    if !diff.requests().is_empty() {
        return format!("Means of one request{of_what}, for each kind of request.");
    }
    let samples = match diff.samples() {
        [Some(before), Some(after)] => format!(" Samples: {before} → {after}."),
        _ => String::new(),
    };
    format!("Covered: {}{of_what}.{samples}", summary::growth(profile, diff.covered()))
}

/// What a reader who has not made the page must know about its figures.
fn meanings(Subject { profile, diff, verdict, .. }: Subject<'_>) -> Vec<String> {
    let of_measure = match profile.measure() {
        _ if profile.is_sampled() => Some(
            "The figures are estimates from samples of the stack. One that rests on 100 samples \
             may be off by a fifth.",
        ),
        Measure::Spans if diff.is_some() => None,
        Measure::Spans | Measure::CriticalPath => Some(
            "Critical time is time on the critical path: what requests have waited for. Of spans \
             that run side by side, it counts only the one that holds its parent up.",
        ),
        _ => None,
    };
    let of_runs = diff.filter(|it| it.requests().is_empty()).and_then(|it| it.runs()).map(
        |[before, after]| {
            let of_paths = match profile.measure() {
                Measure::CallSums => "Callers and callees are those of one typical run.",
                _ => "The graph and the callers divide each function's median among its paths.",
            };
            format!("The figures are medians of {before} and {after} runs. {of_paths}")
        },
    );
    let is_trimmed = verdict.is_some_and(|it| it.failures().iter().any(|it| it.is_trimmed()));
    let trimmed =
        is_trimmed.then_some("Trimmed: the means without the fastest and the slowest tenth.");
    of_measure.into_iter().chain(trimmed).map(str::to_owned).chain(of_runs).collect()
}

/// What holds for only one side of a difference names it.
fn by_side(subject: Subject<'_>, [before, now]: [Vec<Message>; 2]) -> Vec<String> {
    let of_base = before.iter().filter(|it| !now.contains(it)).map(|it| ("Base: ", it));
    let of_new = now.iter().map(|it| (if before.contains(it) { "" } else { "New side: " }, it));
    of_base.chain(of_new).map(|(side, it)| format!("{side}{}", worded(subject, it))).collect()
}

fn worded(subject: Subject<'_>, remark: &Message) -> String {
    subject.naming.map_or_else(|| remark.to_string(), |name| remark.naming(name))
}

fn filters(profile: &Profile) -> Vec<Message> {
    let ways = profile.provenance.reading().into_iter().flatten().map(|(way, &is_of_all)| {
        message![way.clone(), if is_of_all { "" } else { " (some traces only)" }]
    });
    let flags =
        profile.provenance.switches().into_iter().filter(|it| it.1).map(|it| Message::from(it.0));
    let all = ways.chain(flags).reduce(|all, next| message![all, "  ", next]);
    all.map(|all| message!["Read with ", all]).into_iter().collect()
}

fn warnings(profile: &Profile) -> Vec<Message> {
    let unmatched = profile.unmatched_filters();
    let unmatched =
        unmatched.map(|(setting, value)| message![setting, " ", value, " matches nothing"]);
    let emptiness = profile.is_empty().then(|| "the filters leave no call".into());
    let notes = profile.notes().filter(|it| it.kind() == ALARMING_NOTE).map(|it| it.message());
    unmatched.chain(emptiness).chain(notes).collect()
}

fn notes(profile: &Profile) -> Vec<Message> {
    profile.notes().filter(|it| it.kind() != ALARMING_NOTE).map(|it| it.message()).collect()
}
