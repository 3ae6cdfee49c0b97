//! What goes to standard error. A closed one is no reason to stop, so failures to write are ignored.

use std::io::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};
use selftime::{Failure, Profile, Setting};

use crate::error::Error;
use crate::text::printable;
use crate::wrap;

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

pub(super) fn matches_nothing((setting, value): (Setting, &str)) -> String {
    format!("{} {value} matches nothing", flag(setting))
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
    line("failed", AnsiColor::Red, &failure.to_string());
}

pub(super) fn remarks(profile: &Profile) {
    profile.problems().iter().for_each(|it| warning(&it.describe(profile.unit())));
    for remark in profile.notes() {
        let say = if remark.kind() == "other-answer" { warning } else { note };
        say(&remark.message().naming(flag));
    }
}

pub(super) fn unmatched_filters(profile: &Profile) {
    let unmatched: Vec<_> = profile.unmatched_filters().map(matches_nothing).collect();
    unmatched.iter().for_each(|filter| warning(filter));
    if unmatched.is_empty() && profile.is_empty() {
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
