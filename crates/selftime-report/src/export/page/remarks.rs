//! The sentences at the top of a page. `script/data.js` describes the fields.

use serde::Serialize;

use crate::export::Subject;
use selftime_core::base::message::{Message, message};
use selftime_core::profile::{Profile, summary};

#[derive(Serialize)]
pub(super) struct Remarks {
    summary: String,
    nouns: [&'static str; 2],
    verdict: Option<Verdict>,
    filters: Vec<String>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Verdict {
    passed: bool,
    lines: Vec<String>,
}

impl Remarks {
    pub fn of(subject: Subject<'_>) -> Self {
        let nouns = nouns(subject.profile.grouping());
        let verdict = subject.verdict.map(|verdict| Verdict {
            passed: verdict.passed(),
            lines: verdict.to_string().lines().map(str::to_owned).collect(),
        });
        let summary = summary(subject, nouns);
        let (filters, warnings) = (by_side(subject, filters), by_side(subject, warnings));
        Self { summary, nouns, verdict, filters, warnings }
    }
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

fn summary(Subject { profile, base, is_of_runs, .. }: Subject<'_>, nouns: [&str; 2]) -> String {
    let of_what = summary::of_what(profile.measure());
    let Some(base) = base else {
        let (rows, covered) = (profile.figures.rows().count(), summary::covered(profile));
        let (noun, origin) = (nouns[usize::from(rows != 1)], summary::origin(profile));
        return format!("{covered}{of_what} in {rows} {noun}{origin}.");
    };
    let growth = summary::growth(profile, [base.covered(), profile.covered()]);
    let samples = base.samples().zip(profile.samples());
    let samples = samples.map(|(before, after)| format!(" Samples: {before} → {after}."));
    let runs = " Of each side this shows the run with the median time; a verdict is on all runs.";
    let (samples, runs) = (samples.unwrap_or_default(), if is_of_runs { runs } else { "" });
    format!("Covered: {growth}{of_what}.{samples}{runs}")
}

/// What `remarks` says of the profile. In a difference, what holds for one side only names it.
fn by_side(subject: Subject<'_>, remarks: fn(&Profile) -> Vec<Message>) -> Vec<String> {
    let [now, before] = [subject.profile, subject.base.unwrap_or(subject.profile)].map(remarks);
    let of_base = before.iter().filter(|it| !now.contains(it)).map(|it| ("Base: ", it));
    let of_new = now.iter().map(|it| (if before.contains(it) { "" } else { "New side: " }, it));
    let lines = of_base.chain(of_new).map(|(side, remark)| match subject.naming {
        Some(name) => format!("{side}{}", remark.naming(name)),
        None => format!("{side}{remark}"),
    });
    lines.collect()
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
    let problems = profile.problems().iter().map(|it| it.describe(profile.unit()).into());
    let unmatched = profile.unmatched_filters();
    let unmatched =
        unmatched.map(|(setting, value)| message![setting, " ", value, " matches nothing"]);
    let emptiness = profile.is_empty().then(|| "the filters leave no call".into());
    problems
        .chain(unmatched)
        .chain(emptiness)
        .chain(profile.notes().map(|it| it.message()))
        .collect()
}
