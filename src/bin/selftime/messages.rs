//! What goes to standard error. A closed one is no reason to stop, so failures to write are ignored.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};
use selftime::{Failure, Profile, Setting};

use crate::error::Error;
use crate::report::LONGEST_NAME;
use crate::wrap;
use selftime_core::base::text::{self, printable};

/// What the command calls a setting of the library.
pub(super) fn flag(setting: Setting) -> String {
    match setting {
        Setting::Format => "--from".to_owned(),
        Setting::ExclusiveEnds => "--end exclusive".to_owned(),
        Setting::CountAsync => "--async".to_owned(),
        Setting::ClockRate => "--clock".to_owned(),
        Setting::Column => "--map".to_owned(),
        Setting::EventWords => "--events".to_owned(),
        Setting::GroupBy => "--by".to_owned(),
        Setting::Percentiles => "--columns with a mean, min, max or percentile".to_owned(),
        _ => format!("--{setting}").replace('_', "-"),
    }
}

/// Warns of a filter that matches nothing in `place`, and lists what the `profiles` have.
pub(super) fn matches_nothing<'a>(
    (setting, value): (Setting, &str),
    place: &str,
    profiles: impl IntoIterator<Item = &'a Profile>,
) {
    let choices: BTreeSet<_> = profiles.into_iter().flat_map(|it| it.choices(setting)).collect();
    // Another filter has then left out the calls that have it.
    let is_there = setting == Setting::GroupBy && choices.contains(value);
    let there_is = match setting {
        _ if is_there => "the other filters leave no call with it".to_owned(),
        Setting::GroupBy if !value.starts_with("arg:") => "no call has a category".to_owned(),
        _ => listing(choices.into_iter().collect(), value),
    };
    warning(&format!("{} {value} matches nothing{place}; {there_is}", flag(setting)));
}

/// Of too many choices, those most like `wanted`.
pub(super) fn listing(mut choices: Vec<&str>, wanted: &str) -> String {
    const SHOWN: usize = 12;
    const LONGEST: usize = 60;
    let more = choices.len().saturating_sub(SHOWN);
    if more > 0 {
        sort_by_likeness(&mut choices, wanted.trim_matches(['^', '$']));
    }
    let shown = choices.iter().take(SHOWN).map(|it| format!("`{}`", text::fit(it, LONGEST)));
    let shown = shown.collect::<Vec<_>>().join(", ");
    match (choices.len(), more) {
        (0, _) => "the input has none".to_owned(),
        (1, _) => format!("there is only {shown}"),
        (_, 0) => format!("there are {shown}"),
        _ => format!("there are {shown} and more"),
    }
}

pub(super) fn sort_by_likeness(names: &mut [&str], wanted: &str) {
    let wanted = wanted.to_lowercase();
    let likeness = |name| strsim::jaro_winkler(&wanted, &text::fit(name, 100).to_lowercase());
    names.sort_by_cached_key(|&name| Reverse((likeness(name) * 1e6) as u32));
}

fn line(label: &str, colour: AnsiColor, text: &str) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    let indent = label.len() + ": ".len();
    let text = wrap::lines(&printable(text), indent).join(&format!("\n{:indent$}", ""));
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#}: {text}");
}

pub(super) fn warning(text: &str) {
    line("warning", AnsiColor::Yellow, text);
}

pub(super) fn note(text: &str) {
    line("note", AnsiColor::Cyan, text);
}

pub(super) fn gate_failure(failure: &Failure) {
    let short = text::fit(failure.name(), LONGEST_NAME);
    line("failed", AnsiColor::Red, &failure.to_string().replacen(failure.name(), &short, 1));
}

pub(super) fn remarks(profile: &Profile) {
    remarks_but(profile, &[]);
}

/// Without the notes of some kinds, which do not concern a view.
pub(super) fn remarks_but(profile: &Profile, kinds: &[&str]) {
    profile.problems().iter().for_each(|it| warning(&it.describe(profile.unit())));
    for remark in profile.notes().filter(|it| !kinds.contains(&it.kind())) {
        let say = if remark.kind() == "other-answer" { warning } else { note };
        say(&remark.message().naming(flag));
    }
}

pub(super) fn unmatched_filters(profile: &Profile) {
    profile.unmatched_filters().for_each(|filter| matches_nothing(filter, "", [profile]));
    if profile.unmatched_filters().next().is_none() && profile.is_empty() {
        warning("the filters leave no call");
    }
}

pub(super) fn error(error: &Error) {
    let headline = wrap::lines(&printable(&error.headline), "error: ".len()).join("\n");
    // Unlike a primary title, this may have several lines.
    let mut group = Group::with_title(Level::ERROR.secondary_title(headline));
    if let Some(excerpt) = &error.excerpt {
        let (text, fault) = (&excerpt.text, &excerpt.fault);
        let [before, marked, after] =
            [&text[..fault.start], &text[fault.clone()], &text[fault.end..]].map(printable);
        let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
        group = group.element(
            Snippet::source([before, marked, after].concat())
                .line_start(excerpt.line)
                .annotation(mark),
        );
    }
    if let Some(fix) = &error.fix {
        // The margin is as wide as the excerpt's line number.
        let margin = error.excerpt.as_ref().map_or(0, |it| it.line.to_string().len());
        let wrapped = |line: &str| match line.starts_with("--") {
            // Flags that are there to be pasted stay on one line.
            true => printable(line).into_owned(),
            false => wrap::lines(&printable(line), margin + " = help: ".len()).join("\n"),
        };
        let lines: Vec<_> = fix.split('\n').map(wrapped).collect();
        group = group.element(Level::HELP.message(lines.join("\n")));
    }
    let _ = writeln!(anstream::stderr(), "{}", Renderer::styled().render(&[group]));
}
