//! Finds out which keys of JSON lines have which roles.

use super::keys::{self, Paths};
use super::splitter::{JsonSplitter, object};
use crate::logs::csv::Columns;
use crate::logs::table::{Layout, Shape, Vocabulary};
use crate::scan::lines::Line;
use selftime_core::base::error::{Error, ErrorKind, quoted};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::options::{ColumnRole, Options};

/// Where `tracing-subscriber` has the span's name, and the message with and without `flatten_event`.
const SPAN_NAME: &str = "span.name";
const MESSAGES: [&str; 2] = ["fields.message", "message"];

/// What the lines so far have shown.
pub(super) struct Survey<'a> {
    options: &'a Options,
    pub vocabulary: Vocabulary,
    paths: Paths,
    /// The paths of lines that lack the keys of an event.
    misfits: Vec<Vec<String>>,
    pub objects: u64,
    /// The first line that is no valid object though it starts like one, and how many there are.
    pub damage: Option<(u64, u64)>,
}

impl<'a> Survey<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            vocabulary: Vocabulary::widest(options),
            paths: Paths::default(),
            misfits: Vec::new(),
            objects: 0,
            damage: None,
        }
    }

    /// The paths of a line that has the keys and the values of an event or a call.
    pub fn event(&mut self, line: Line<'_>) -> Option<Paths> {
        const MOST_MISFITS: usize = 32;
        let mut paths = Paths::default();
        if !keys::pick(object(&line)?, &mut String::new(), &mut paths) {
            self.damage.get_or_insert((line.number, 0)).1 += 1;
            return None;
        }
        self.objects += 1;
        if self.misfits.contains(&paths.0) {
            return None;
        }
        self.paths.add(&paths);
        let Some((layout, words)) = self.layout(&paths.0) else {
            self.misfits.extend((self.misfits.len() < MOST_MISFITS).then_some(paths.0));
            return None;
        };
        let vocabulary = words.as_ref().unwrap_or(&self.vocabulary);
        JsonSplitter::new(&layout, vocabulary, &[]).row(line).map(|_| paths)
    }

    /// With the event words, where the writer is known to use no others.
    pub fn layout(&self, paths: &[String]) -> Option<(Layout, Option<Vocabulary>)> {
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

    pub fn refusal(&self) -> Error {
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
