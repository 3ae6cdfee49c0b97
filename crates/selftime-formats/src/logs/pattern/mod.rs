//! Any text log, by a pattern that is given or worked out. Its fields are the cells of a table's rows.

mod events;
mod inference;
mod matcher;
mod message;
mod names;
mod nearest;
mod splitter;
mod syntax;
mod text;
mod times;

pub(crate) use self::inference::{may_mean, paired};
pub(crate) use self::message::{MESSAGE_FORMS, MessageMatcher};
pub use self::syntax::Pattern;

use self::inference::{Inference, infer};
use self::nearest::Nearest;
use self::splitter::PatternSplitter;
use self::syntax::Field;
use crate::logs::table::{self, Notation, Preview, Splitter, Vocabulary};
use crate::scan::lines::{Opening, whole_lines};
use crate::{Context, FORMATS, Head, Likeness, Reader, foreign};
use selftime_core::base::error::{Error, ErrorKind, Position, Result, quoted};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::note::NoteKind;
use selftime_core::base::options::{ColumnRole, Options};
use selftime_core::collect::{Collector, Trace};
use selftime_core::input::Source;
use selftime_core::order::Kind;

const PATTERN_INFERRED: NoteKind = NoteKind {
    name: "pattern-inferred",
    words: |note| message!["read as with ", note.subject.clone()],
};

fn preview(head: &Head<'_>, pattern: &Pattern, vocabulary: &Vocabulary) -> Preview {
    let (mut lines, mut preview) = (whole_lines(head.bytes, head.is_all), Preview::default());
    let mut splitter = PatternSplitter::new(pattern, vocabulary, head.options);
    while let Some(line) = lines.next_line() {
        splitter.row(line).filter(|row| row.flaw.is_none()).inspect(|row| preview.add(row));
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

/// What the start of a text suggests as its pattern.
pub(crate) struct Guess(Option<Inference>);

impl Guess {
    pub fn of(source: &mut Source<'_>, options: &Options) -> Result<Self> {
        Ok(Self(infer(&Head::of(source, options)?)))
    }

    /// Looks further into the input, as long as that may change the result.
    pub fn look_further(&mut self, source: &mut Source<'_>, options: &Options) -> Result<()> {
        let mut is_all = Head::of(source, options)?.is_all;
        for size in [Head::LONG, 8 * Head::LONG] {
            if !is_all && !self.is_well_founded() {
                let head = Head::of_size(source, options, size)?;
                (self.0, is_all) = (infer(&head), head.is_all);
            }
        }
        Ok(())
    }

    pub fn is_well_founded(&self) -> bool {
        self.0.as_ref().is_some_and(|it| it.is_well_founded)
    }

    /// Whether a text that faintly resembles another format is rather a log. Cells between commas
    /// are not: their header, which may name a unit, would be passed over.
    pub fn is_evident(&self) -> bool {
        self.0.as_ref().is_some_and(|it| it.pattern.contains(' ') && it.doubt.is_none())
    }
}

/// Runs `read`, and adds a pattern to its error if one fits.
pub(crate) fn proposing<'a>(
    read: Reader,
    source: &mut Source<'_>,
    context: Context<'a>,
) -> Result<Collector<'a>> {
    let Head { bytes, is_all, .. } = Head::of(source, context.options)?;
    let bytes = &bytes.to_vec();
    read(source, context).map_err(|error| {
        let head =
            Head { bytes, is_all, keys: Vec::new(), options: context.options, is_wanted: true };
        let is_refusal = matches!(error.kind(), ErrorKind::NotATrace | ErrorKind::Malformed);
        match (is_refusal && !is_slip(&error, &head)).then(|| infer(&head)).flatten() {
            Some(inference) => with_proposal(error, &inference),
            None => error,
        }
    })
}

/// A fault in an entry of an event log is to be mended, not skipped.
fn is_slip(error: &Error, head: &Head<'_>) -> bool {
    let mut lines = whole_lines(head.bytes, head.is_all);
    let mut lines = std::iter::from_fn(|| lines.next_line());
    lines.find(|line| error.position() == Some(Position::Line(line.number))).is_some_and(|line| {
        let parts: Vec<_> = line.text().trim_ascii().rsplit(|&byte| byte == b':').collect();
        parts.len() > 2 && !parts[1].is_empty() && parts[1].iter().all(u8::is_ascii_alphabetic)
    })
}

fn with_proposal(error: Error, inference: &Inference) -> Error {
    // A list of the formats is of no use beside a pattern.
    let old = error.fix().filter(|old| old.parts().all(|it| it.1 != Some(Setting::Format)));
    let lead = old.map_or("".into(), |old| {
        message![
            old.clone(),
            "
or, "
        ]
    });
    let doubt = inference.doubt.map(|it| format!(", {it}")).unwrap_or_default();
    error.with_fix(message![
        lead,
        format!(
            "to read it as a log{doubt}, give
"
        ),
        inference.spelled()
    ])
}

pub(crate) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let options = context.options;
    if let Some(pattern) = &options.pattern {
        return Ok(read_by(pattern, None, source, options)?.into());
    }
    let mut guess = Guess::of(source, options)?;
    guess.look_further(source, options)?;
    read_as_guessed(guess, source, options)
}

/// Without a pattern that fits, it says that the format is unknown.
pub(crate) fn read_as_guessed<'a>(
    guess: Guess,
    source: &mut Source<'_>,
    options: &Options,
) -> Result<Collector<'a>> {
    let unknown = foreign::unknown(&Head::of(source, options)?);
    let inference = match guess.0 {
        Some(it) if it.doubt.is_none() => it,
        Some(doubtful) => return Err(with_proposal(unknown, &doubtful)),
        None => return Err(unknown),
    };
    let with_pattern = |error: Error| {
        let fix = error.fix().map_or("".into(), |fix| {
            message![
                fix.clone(),
                "
"
            ]
        });
        error.with_fix(message![
            fix,
            "the pattern that fits best is
",
            inference.spelled()
        ])
    };
    let read =
        read_by(&inference.pattern, Some(&inference), source, &inference.applied_to(options));
    let mut trace = read.map_err(|error| match (error.kind(), inference.with_thread()) {
        (_, Some(rival)) if table::is_interleaving(&error) => error.with_fix(message![
            "log the thread or the request of each; if the field in brackets is that, give\n",
            rival
        ]),
        (ErrorKind::Malformed | ErrorKind::Usage, _) => with_pattern(error),
        _ => error,
    })?;
    if let Some(line) = inference.check.stranger() {
        let cause =
            format!("its calls are written in several ways; one that differs is {}", quoted(line));
        return Err(with_pattern(
            Error::malformed(cause).with_fix("give a pattern that fits all; {*} skips text"),
        ));
    }
    trace.notes.add_about(PATTERN_INFERRED, inference.spelled(), 1);
    Ok(trace.into())
}

fn read_by(
    text: &str,
    inference: Option<&Inference>,
    source: &mut Source<'_>,
    options: &Options,
) -> Result<Trace> {
    let refused = |why: String| Error::usage(message![Setting::Pattern, " ", why]);
    let pattern = Pattern::parse(text).map_err(refused)?;
    let mut layout = pattern.layout().map_err(refused)?;
    let vocabulary = vocabulary(&Head::of(source, options)?, &pattern);
    let new_splitter = || {
        let mut splitter = PatternSplitter::new(&pattern, &vocabulary, options);
        splitter.check = inference.map(|it| &it.check);
        splitter
    };
    let mut splitter = new_splitter();

    let (mut nearest, mut flawed) = (Nearest::new(text, &vocabulary), None);
    let opening = Opening::skip(source, |line| {
        match splitter.row(line).map(|row| row.flaw) {
            Some(None) => return true,
            Some(Some(_)) => flawed.get_or_insert((line.number, 0)).1 += 1,
            None if inference.is_none() => nearest.consider(line),
            None => {}
        }
        false
    })?;
    splitter.confirm_lines();
    let opening = opening.ok_or_else(|| nearest.into_error(&vocabulary))?;
    let mut preview = Preview::default();
    Opening::preview(source, |line| {
        splitter.row(line).filter(|row| row.flaw.is_none()).inspect(|row| preview.add(row));
    })?;
    layout.track.requests.extend(inference.map(|_| layout.names.len()));
    layout.names.push(String::new());
    let prefix = layout.names.len();
    if preview.column(prefix).next().is_some() {
        layout.add_origin();
    }
    let mut habits = preview.habits(&layout, Notation::new(b' '), options);
    // Nobody sorts the lines of a text by their functions.
    habits.is_sorted_by_column = false;
    if inference.map_or(options.clock.exponent.is_some(), |it| it.has_level) {
        preview.take_for_logger(&mut layout, &mut habits, options)?;
    }
    let new_splitter = || {
        let mut splitter = new_splitter();
        let columns = layout.shape.time_columns().into_iter().zip(habits.dates);
        columns
            .filter(|it| it.1.is_none())
            .for_each(|it| splitter.matcher.expect_numbers(it.0.index));
        splitter.dates.take_if(|_| habits.date.is_none());
        splitter
    };
    let mut trace = table::read(source, opening.lines, (&layout, &habits), options, new_splitter)?;
    opening.report(flawed, &mut trace);
    Ok(trace)
}
