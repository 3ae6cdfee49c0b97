//! Says of a pattern that matches no line which line comes nearest, and where it stops matching.

use super::matcher::Matcher;
use super::splitter::append_plain;
use super::syntax::{Field, Pattern, field_name};
use crate::logs::table::Vocabulary;
use crate::scan::lines::Line;
use selftime_core::base::error::{Error, ErrorKind, Position, quoted};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::options::ColumnRole::Event;

/// The nearest of so many lines is near enough.
const MOST_LINES: u64 = 100_000;

struct Best {
    /// How many of the beginnings it matches, and whether it has an event word.
    nearness: (usize, bool),
    number: u64,
    text: Vec<u8>,
    stop: usize,
}

pub(super) struct Nearest<'a> {
    source: &'a str,
    /// Ever longer beginnings of the pattern, with their lengths.
    beginnings: Vec<(usize, Matcher)>,
    event: Option<Matcher>,
    best: Option<Best>,
}

/// After each field, and after each run of other text that has no blank.
fn piece_ends(source: &str) -> Vec<usize> {
    let (mut ends, mut at) = (Vec::new(), 0);
    while let Some(next) = source[at..].chars().next() {
        let field = field_name(&source[at..]);
        at += field.map_or(next.len_utf8(), |name| name.len() + "{}".len());
        let rest = &source[at..];
        let ends_run = rest.starts_with(' ') || field_name(rest).is_some();
        ends.extend((field.is_some() || (next != ' ' && ends_run)).then_some(at));
    }
    ends
}

impl<'a> Nearest<'a> {
    pub fn new(source: &'a str, vocabulary: &Vocabulary) -> Self {
        let matcher = |source: &str| {
            let pattern = Pattern::parse_part(source).ok()?;
            // Free text at the end would take the rest of any line.
            let is_free = |field: Field| !field.is_time() && field != Field::Role(Event);
            let is_open =
                pattern.steps.last().is_some_and(|it| it.then.is_empty() && is_free(it.field));
            (!is_open).then(|| Matcher::new(&pattern, vocabulary, true))
        };
        let ends = piece_ends(source).into_iter();
        let beginnings = ends.filter_map(|end| Some((end, matcher(&source[..end])?))).collect();
        Self { source, beginnings, event: matcher("{event}"), best: None }
    }

    pub fn consider(&mut self, line: Line<'_>) {
        if line.number > MOST_LINES || line.is_blank() {
            return;
        }
        let mut text = Vec::new();
        append_plain(&mut text, line.text().trim_ascii_end());
        let line = Line { block: &text, start: 0, end: text.len(), ..line };
        let matchers = self.beginnings.iter_mut().map(|(_, matcher)| matcher);
        let ends = matchers.map_while(|it| it.matches_well(&line).then_some(it.end));
        let (count, stop) = ends.fold((0, 0), |(count, _), end| (count + 1, end));
        if self.best.as_ref().is_none_or(|best| (count, true) > best.nearness) {
            let nearness = (count, self.event.as_mut().is_some_and(|it| it.matches(&line)));
            if self.best.as_ref().is_none_or(|best| nearness > best.nearness) {
                self.best = Some(Best { nearness, number: line.number, text, stop });
            }
        }
    }

    pub fn into_error(self, vocabulary: &Vocabulary) -> Error {
        let error = |rest: String| {
            Error::new(ErrorKind::NotATrace, message![Setting::Pattern, " matches no line", rest])
        };
        let Some(Best { nearness: (count, _), number, text, stop }) = self.best else {
            return error("; the input is empty".into()).with_fix("check that the log is written");
        };
        let length = count.checked_sub(1).map_or(0, |it| self.beginnings[it].0);
        let end = self.beginnings.get(count).map_or(self.source.len(), |it| it.0);
        let missing = self.source[length..end].trim();
        let cause = match length {
            0 => format!("; none has its beginning, {}", quoted(missing)),
            _ => {
                let [matched, missing] = [&self.source[..length], missing].map(quoted);
                format!("; the nearest matches {matched}, and then lacks {missing}")
            }
        };
        let fix = match missing.contains("{event}") {
            true => {
                let words = format!("the events are {} and the like; ", vocabulary.examples());
                message![words, Setting::EventWords, " names others, and {*} skips text"]
            }
            false => "mend the pattern there; {*} skips text".into(),
        };
        let start = text.len() - text[stop..].trim_ascii_start().len();
        let word = text[start..].iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
        error(cause).at(Position::Line(number)).showing(&text, start..start + word).with_fix(fix)
    }
}
