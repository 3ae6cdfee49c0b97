//! What goes to standard error. A closed one is no reason to stop, so failures to write are ignored.

use std::io::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use crate::base::error::{Error, Position};
use crate::base::message::{Message, Setting};
use crate::profile::Profile;
use crate::report::text::printable;
use crate::report::warnings;

/// The message, with each setting called by its flag.
pub(super) fn with_flags(message: &Message) -> String {
    message.naming(|setting| match setting {
        Setting::Format => "--from".to_owned(),
        Setting::ExclusiveEnds => "--end exclusive".to_owned(),
        Setting::CountAsync => "--async".to_owned(),
        Setting::ClockRate => "--clock".to_owned(),
        Setting::Column => "--map".to_owned(),
        Setting::GroupBy => "--by".to_owned(),
        Setting::Percentiles => "--columns with a mean, min, max or percentile".to_owned(),
        _ => format!("--{setting}").replace('_', "-"),
    })
}

pub(super) fn matches_nothing((setting, value): (Setting, &str)) -> String {
    format!("{} {value} matches nothing", with_flags(&setting.into()))
}

fn line(label: &str, colour: AnsiColor, text: &str) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#}: {}", printable(text));
}

pub(super) fn warning(text: &str) {
    line("warning", AnsiColor::Yellow, text);
}

pub(super) fn note(text: &str) {
    line("note", AnsiColor::Cyan, text);
}

pub(super) fn gate_failure(name: &str, growth: &str) {
    line("failed", AnsiColor::Red, &format!("{name} {growth}"));
}

pub(super) fn remarks(profile: &Profile) {
    warnings(profile).iter().for_each(|text| warning(text));
    profile.notes.iter().for_each(|it| note(&with_flags(&it.message())));
}

pub(super) fn unmatched_filters(profile: &Profile) {
    let unmatched: Vec<_> = profile.matches.unmatched().map(matches_nothing).collect();
    unmatched.iter().for_each(|filter| warning(filter));
    if unmatched.is_empty() && profile.rows().next().is_none() {
        warning("the filters leave no call");
    }
}

pub(super) fn error(error: &Error) {
    let mut group = Group::with_title(
        Level::ERROR.primary_title(printable(&with_flags(&error.headline())).into_owned()),
    );
    if let Some(excerpt) = error.excerpt() {
        let (text, fault) = (&excerpt.text, &excerpt.fault);
        let [before, marked, after] =
            [&text[..fault.start], &text[fault.clone()], &text[fault.end..]].map(printable);
        let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
        let line =
            if let Some(Position::Line(line)) = error.position() { line as usize } else { 1 };
        group = group.element(
            Snippet::source([before, marked, after].concat()).line_start(line).annotation(mark),
        );
    }
    if let Some(fix) = error.fix() {
        group = group
            .element(Level::HELP.message(
                with_flags(fix).split('\n').map(printable).collect::<Vec<_>>().join("\n"),
            ));
    }
    let _ = writeln!(anstream::stderr(), "{}", Renderer::styled().render(&[group]));
}
