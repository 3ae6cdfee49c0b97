//! What goes to standard error. A closed one is no reason to stop, so failures to write are ignored.

use std::collections::BTreeSet;
use std::io::Write;

use anstyle::{AnsiColor, Style};
use selftime::{Failure, Profile, Setting};
use unicode_width::UnicodeWidthStr;

use crate::error::{Error, Excerpt};
use crate::likeness::sort_by_likeness;
use crate::report::LONGEST_NAME;
use crate::terminal::wrapped;
use selftime_core::base::text::{self, printable};

/// Warns of a filter that matches nothing in `place`, and lists what the `profiles` have.
pub(super) fn matches_nothing<'a>(
    (setting, value): (Setting, &str),
    place: &str,
    profiles: impl IntoIterator<Item = &'a Profile>,
) {
    let choices: BTreeSet<_> = profiles.into_iter().flat_map(|it| it.choices(setting)).collect();
    // A key that the input has can only miss because the other filters have removed its calls.
    let is_there = setting == Setting::GroupBy && choices.contains(value);
    let there_is = match setting {
        _ if is_there => "the other filters leave no call with it".to_owned(),
        Setting::GroupBy if !value.starts_with("arg:") => "no call has a category".to_owned(),
        _ => listing(choices.into_iter().collect(), value),
    };
    warning(&format!("{} {value} matches nothing{place}; {there_is}", setting.flag()));
}

/// Lists the choices. Where they are too many, it picks those most like `wanted`.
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

fn bold(colour: AnsiColor) -> Style {
    Style::new().bold().fg_color(Some(colour.into()))
}

fn line(label: &str, colour: AnsiColor, text: &str) {
    let (style, text) = (bold(colour), wrapped(&printable(text), label.len() + ": ".len()));
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#}: {text}");
}

pub(super) fn warning(text: &str) {
    line("warning", AnsiColor::Yellow, text);
}

pub(super) fn note(text: &str) {
    line("note", AnsiColor::Cyan, text);
}

/// The command has a line of its own and is not wrapped, so that it can be pasted.
pub(super) fn suggest(purpose: &str, command: &str) {
    let _ = writeln!(anstream::stderr(), "{purpose}:\n  {}", printable(command));
}

pub(super) fn gate_failure(failure: &Failure) {
    let short = text::fit(failure.name(), LONGEST_NAME);
    line("failed", AnsiColor::Red, &failure.to_string().replacen(failure.name(), &short, 1));
}

/// Prints the profile's problems and notes.
pub(super) fn remarks(profile: &Profile) {
    remarks_except(profile, &[]);
}

/// Like [`remarks`], without the notes of these kinds.
pub(super) fn remarks_except(profile: &Profile, kinds: &[&str]) {
    profile.problems().iter().for_each(|it| warning(&it.describe(profile.unit())));
    for remark in profile.notes().filter(|it| !kinds.contains(&it.kind())) {
        let say = if remark.kind() == "other-answer" { warning } else { note };
        say(&remark.message().naming(Setting::flag));
    }
}

pub(super) fn unmatched_filters(profile: &Profile) {
    profile.unmatched_filters().for_each(|filter| matches_nothing(filter, "", [profile]));
    let is_explained = profile.notes().any(|note| note.kind() == "weightless");
    if profile.unmatched_filters().next().is_none() && profile.is_empty() && !is_explained {
        warning("the filters leave no call");
    }
}

/// Prints an error as rustc does: the cause, the faulty line and the fix.
pub(super) fn error(error: &Error) {
    line("error", AnsiColor::Red, &error.headline);
    let (blue, red) = (bold(AnsiColor::BrightBlue), bold(AnsiColor::Red));
    let number = error.excerpt.as_ref().map(|it| it.line.to_string()).unwrap_or_default();
    let margin = " ".repeat(number.len() + 1);
    let bar = format!("{margin}{blue}|{blue:#}");
    let mut lines = String::new();
    if let Some(Excerpt { text, fault, .. }) = &error.excerpt {
        let [before, marked, after] =
            [&text[..fault.start], &text[fault.clone()], &text[fault.end..]].map(printable);
        let marks = " ".repeat(before.width()) + &"^".repeat(marked.width().max(1));
        lines += &format!("{bar}\n{blue}{number} |{blue:#} {before}{marked}{after}\n");
        lines += &format!("{bar} {red}{marks}{red:#}\n");
    }
    if let Some(fix) = &error.fix {
        let indent = margin.len() + "= help: ".len();
        let wrap = |line: &str| match line.starts_with("--") {
            // Flags that are there to be pasted stay on one line.
            true => printable(line).into_owned(),
            false => wrapped(&printable(line), indent),
        };
        let fix = fix.split('\n').map(wrap).collect::<Vec<_>>().join(&format!("\n{:indent$}", ""));
        lines += &format!("{bar}\n{margin}{blue}= help{blue:#}: {fix}\n");
    }
    let _ = write!(anstream::stderr(), "{lines}");
}
