//! JSON lines: an object a line, whose keys are the columns of a table.

mod keys;
mod splitter;

use self::keys::Paths;
use self::splitter::{JsonSplitter, object};
use super::csv::Columns;
use super::lines::{Line, Opening, whole_lines};
use super::table::{self, LINES_SKIPPED, Layout, Notation, Preview, Shape, Vocabulary};
use super::{Context, Head, Likeness};
use crate::base::error::{Error, ErrorKind, Position, Result, quoted};
use crate::base::filters::Key;
use crate::base::message::{Setting, message};
use crate::base::note::NoteKind;
use crate::base::options::{ColumnRole, Options};
use crate::base::problem::ProblemKind;
use crate::collect::{Collector, Hint};
use crate::input::Source;

const TIME_TAKEN_AS_START: NoteKind = NoteKind {
    name: "time-taken-as-start",
    words: |note| {
        let key = &note.subject;
        let cause = format!("`{key}` is taken as a call's start; if it is the end, give ");
        message![cause, Setting::Column, format!(" end={key}")]
    },
};

const THREADS_UNNAMED: NoteKind = NoteKind {
    name: "threads-unnamed",
    words: |_| {
        let cause = "no key names the thread, so all calls share one stack; log it (in \
            tracing-subscriber, with_thread_ids), or name its key with ";
        message![cause, Setting::Column, " thread=KEY"]
    },
};

/// Where `tracing-subscriber` has the span's name, and the message with and without `flatten_event`.
const SPAN_NAME: &str = "span.name";
const MESSAGES: [&str; 2] = ["fields.message", "message"];

/// Those of Chrome's events and of spans that nest by id, which are other formats.
const FOREIGN_KEYS: [&str; 6] =
    ["ph", "resourceSpans", "resource_spans", "parentSpanId", "parent_span_id", "parentId"];

pub(super) fn resembles(head: &Head<'_>) -> Likeness {
    let is_foreign = FOREIGN_KEYS.iter().any(|key| head.contains(&format!("\"{key}\":")));
    if !head.is_wanted || (is_foreign && head.options.column_names.is_empty()) {
        return Likeness::None;
    }
    let (mut lines, mut survey) = (whole_lines(head.bytes, head.is_all), Survey::new(head.options));
    let has_event = std::iter::from_fn(|| lines.next_line()).any(|line| survey.is_event(line));
    Likeness::of(has_event || (survey.objects > 1 && 2 * survey.objects > lines.count()), false)
}

/// What the lines so far have shown.
struct Survey<'a> {
    options: &'a Options,
    vocabulary: Vocabulary,
    paths: Paths,
    objects: u64,
    /// The first line that is no valid object though it starts like one, and how many there are.
    damage: Option<(u64, u64)>,
}

fn paths_of(line: Line<'_>) -> Option<Paths> {
    let mut paths = Paths::default();
    keys::pick(object(&line)?, &mut String::new(), &mut paths).then_some(paths)
}

impl<'a> Survey<'a> {
    fn new(options: &'a Options) -> Self {
        Self {
            options,
            vocabulary: Vocabulary::widest(options),
            paths: Paths::default(),
            objects: 0,
            damage: None,
        }
    }

    fn add(&mut self, paths: &Paths) {
        use keys::Picker;
        self.objects += 1;
        paths.0.iter().for_each(|path| self.paths.take(path, ""));
    }

    /// Whether the line has the keys and the values of an event or a call.
    fn is_event(&mut self, line: Line<'_>) -> bool {
        let Some(paths) = paths_of(line) else {
            if object(&line).is_some() {
                self.damage.get_or_insert((line.number, 0)).1 += 1;
            }
            return false;
        };
        self.add(&paths);
        self.layout(&paths.0).is_some_and(|(layout, vocabulary)| {
            let vocabulary = vocabulary.as_ref().unwrap_or(&self.vocabulary);
            JsonSplitter::new(&layout, vocabulary, &[]).row(line).is_some()
        })
    }

    /// With the event words, where the writer is known to use no others.
    fn layout(&self, paths: &[String]) -> Option<(Layout, Option<Vocabulary>)> {
        let has = |key: &&str| paths.iter().any(|path| path == key);
        let given = &self.options.column_names;
        let plain = Columns::new(paths, given).layout();
        let (layout, is_tracing) = match MESSAGES.into_iter().find(has).filter(|_| has(&SPAN_NAME))
        {
            Some(message) if given.is_empty() || plain.is_none() => {
                let usual = [(ColumnRole::Event, message), (ColumnRole::Function, SPAN_NAME)];
                let mapped =
                    [&usual.map(|(role, key)| (role, key.to_owned())), &given[..]].concat();
                (
                    Columns::new(paths, &mapped).layout()?,
                    given.iter().all(|it| it.0 != ColumnRole::Event),
                )
            }
            _ => (plain?, false),
        };
        // The program's own messages have the same key, and may well be `start`.
        let words = is_tracing && self.options.event_words.is_empty();
        let words = words.then(|| Vocabulary::of_pairs([["enter", "exit"]]));
        Some((Layout { is_log: true, ..layout }, words))
    }

    fn refusal(&self) -> Error {
        const MOST_SHOWN: usize = 12;
        let paths = &self.paths.0;
        let (cause, fix) = match self.layout(paths) {
            Some((_, Some(_))) => (
                "tracing-subscriber has logged no span's `enter` and `exit`".to_owned(),
                "add .with_span_events(FmtSpan::ACTIVE) and .with_thread_ids(true) to it".into(),
            ),
            Some((Layout { shape: Shape::Events { event, .. }, names, .. }, _)) => (
                format!("no {} is one of {}", quoted(&names[event]), self.vocabulary.examples()),
                message![
                    "name the words with ",
                    Setting::EventWords,
                    ", or the key with ",
                    Setting::Column
                ],
            ),
            _ => {
                let needed =
                    "time, event and function, or function and two of start, end and duration";
                let keys: Vec<_> = paths.iter().take(MOST_SHOWN).map(quoted).collect();
                let found = if keys.is_empty() { "none".to_owned() } else { keys.join(", ") };
                let example = " function=span.name,event=msg";
                (
                    format!("no JSON line has the keys {needed}; the keys are {found}"),
                    message!["say which is which, as in ", Setting::Column, example],
                )
            }
        };
        Error::new(ErrorKind::NotATrace, cause).with_fix(fix)
    }
}

/// The keys whose values `group_by` asks for.
fn grouped_keys(options: &Options) -> Vec<&str> {
    let keys = options.filters.by.iter().flat_map(|key| match &**key {
        Key::Argument(name) => vec![name.as_str()],
        Key::Category => vec!["category", "cat"],
        _ => Vec::new(),
    });
    keys.collect()
}

pub(super) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let (options, grouped) = (context.options, grouped_keys(context.options));
    let (mut survey, mut first_paths) = (Survey::new(options), Paths::default());
    let opening = Opening::skip(source, |line| {
        let is_event = survey.is_event(line);
        first_paths = is_event.then(|| paths_of(line)).flatten().unwrap_or_default();
        is_event
    })?;
    let opening = opening.ok_or_else(|| survey.refusal())?;
    let (mut layout, words) = survey.layout(&first_paths.0).ok_or_else(|| survey.refusal())?;
    let is_new = |key: &&&str| !first_paths.0.iter().any(|it| it.eq_ignore_ascii_case(key));
    layout.names.extend(grouped.iter().filter(is_new).map(|&key| key.to_owned()));

    let mut preview = Preview::default();
    let mut splitter =
        JsonSplitter::new(&layout, words.as_ref().unwrap_or(&survey.vocabulary), &[]);
    Opening::preview(source, |line| {
        splitter.row(line).filter(|row| row.flaw.is_none()).inspect(|row| preview.add(row));
    })?;
    let mut habits = preview.habits(&layout, Notation::of_json(), options);
    habits.vocabulary = words.unwrap_or(habits.vocabulary);
    preview.drop_half_filled(&mut layout, &habits.vocabulary);

    let new_splitter = || JsonSplitter::new(&layout, &habits.vocabulary, &grouped);
    let mut trace = table::read(source, opening.lines, (&layout, &habits), options, new_splitter)?;
    trace.notes.add(LINES_SKIPPED, opening.skipped - survey.damage.map_or(0, |it| it.1));
    if let Some((line, count)) = survey.damage {
        trace.problems.report_many(ProblemKind::InvalidEvent, Position::Line(line), count);
    }
    if let Shape::CallsWithDuration { start, .. } = layout.shape
        && !Columns::new(&layout.names, &options.column_names).has(ColumnRole::Start)
    {
        trace.notes.add_about(TIME_TAKEN_AS_START, &*layout.names[start.index], 1);
    }
    trace.hints.extend(layout.track.thread.is_none().then(|| Hint {
        kind: THREADS_UNNAMED,
        subject: String::new(),
        holds: |profile| {
            [ProblemKind::UnclosedCall, ProblemKind::Overlap]
                .iter()
                .any(|&it| profile.problems.has(it))
        },
    }));
    Ok(trace.into())
}
