//! Any text log, by a pattern of the user's. Its fields are the cells of a table's rows.

mod events;
mod matcher;
mod nearest;
mod proposal;
mod splitter;
mod syntax;
mod text;
mod times;

pub(crate) use self::proposal::{proposing, with_proposal};
pub use self::syntax::Pattern;

use self::matcher::Matcher;
use self::nearest::Nearest;
use self::splitter::PatternSplitter;
use self::syntax::Field;
use crate::logs::table::{self, LINES_SKIPPED, Notation, Preview, Vocabulary};
use crate::scan::lines::{Opening, whole_lines};
use crate::{Context, FORMATS, Head, Likeness};
use selftime_core::base::error::{Error, Result};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::options::{ColumnRole, Options};
use selftime_core::collect::Collector;
use selftime_core::input::Source;
use selftime_core::order::Kind;

fn splitter(pattern: &Pattern, vocabulary: &Vocabulary, options: &Options) -> PatternSplitter {
    PatternSplitter::new(Matcher::new(pattern, vocabulary, options.resources.fast_paths))
}

fn preview(head: &Head<'_>, pattern: &Pattern, vocabulary: &Vocabulary) -> Preview {
    let (mut lines, mut preview) = (whole_lines(head.bytes, head.is_all), Preview::default());
    let mut splitter = splitter(pattern, vocabulary, head.options);
    while let Some(line) = lines.next_line() {
        splitter.row(line).inspect(|row| preview.add(row));
    }
    preview
}

/// The words that `{event}` matches. Any line may hold a 1 or a 0, so those are a last resort.
fn vocabulary(head: &Head<'_>, pattern: &Pattern) -> Vocabulary {
    let [usual, widest] =
        [Vocabulary::of([].into_iter(), head.options), Vocabulary::widest(head.options)];
    let Some(event) = pattern.position(Field::Role(ColumnRole::Event)) else { return usual };
    let has_both_kinds = |matched: &Vocabulary| {
        let preview = preview(head, pattern, matched);
        let meant = Vocabulary::of(preview.column(event), head.options);
        let has = |kind| preview.column(event).any(|word| meant.kind_of(word) == Some(kind));
        has(Kind::Begin) && has(Kind::End)
    };
    if !has_both_kinds(&usual) && has_both_kinds(&widest) { widest } else { usual }
}

/// Whether there is a pattern, and one of the first lines holds it.
pub(crate) fn is_in(head: &Head<'_>) -> bool {
    let pattern = head.options.pattern.as_deref().and_then(|it| Pattern::parse(it).ok());
    pattern.is_some_and(|it| preview(head, &it, &vocabulary(head, &it)).rows().next().is_some())
}

/// Traces of other formats may be read beside the logs.
pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    if head.options.pattern.is_none() {
        return Likeness::None;
    }
    // Of a log or a table, the user wants to hear why it does not match.
    let mut rivals = FORMATS.iter().filter(|it| it.name != "pattern");
    let has_rival = rivals
        .any(|it| !(it.takes_clock && head.is_wanted) && (it.resembles)(head) == Likeness::Clear);
    // The first match may lie anywhere, but a directory's binary files are not searched for one.
    let may_match_later = !has_rival && (head.is_wanted || !head.bytes.contains(&0));
    Likeness::of(may_match_later || is_in(head), false)
}

pub(crate) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let options = context.options;
    let refused = |why: String| Error::usage(message![Setting::Pattern, " ", why]);
    let text = options.pattern.as_deref().ok_or_else(|| refused("is missing".into()))?;
    let pattern = Pattern::parse(text).map_err(refused)?;
    let layout = pattern.layout().map_err(refused)?;
    let vocabulary = vocabulary(&Head::of(source, options)?, &pattern);
    let mut splitter = splitter(&pattern, &vocabulary, options);

    let mut nearest = Nearest::new(text, &vocabulary);
    let opening = Opening::skip(source, |line| {
        let is_match = splitter.row(line).is_some();
        if !is_match {
            nearest.consider(line);
        }
        is_match
    })?;
    let opening = opening.ok_or_else(|| nearest.into_error(&vocabulary))?;
    let mut preview = Preview::default();
    Opening::preview(source, |line| _ = splitter.row(line).inspect(|row| preview.add(row)))?;
    let habits = preview.habits(&layout, Notation::new(b' '), options);
    for (column, dates) in layout.shape.time_columns().iter().zip(habits.dates) {
        if dates.is_none() {
            splitter.matcher.expect_numbers(column.index);
        }
    }
    let mut trace =
        table::read(source, opening.lines, (&layout, &habits), options, || splitter.clone())?;
    trace.notes.add(LINES_SKIPPED, opening.skipped);
    Ok(trace.into())
}
