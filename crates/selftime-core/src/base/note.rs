//! Remarks on what was left out or assumed, though nothing is wrong with the trace.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt;

use super::message::Message;

/// A kind of note. Each is a constant beside the code that finds it.
#[derive(Clone, Copy, Debug)]
pub struct NoteKind {
    pub name: &'static str,
    pub words: fn(&Note) -> Message,
}

/// Stands for the count in a template: Unicode's object replacement character.
const COUNT: &str = "\u{FFFC}";

#[derive(Clone, Debug)]
enum Wording {
    OfKind(fn(&Note) -> Message),
    /// From a saved profile, whose notes may be of kinds that this release lacks.
    Template(Message),
}

/// A remark on a `Profile`: something was left out or assumed, though nothing is
/// wrong with the trace. It prints as a sentence.
#[derive(Clone, Debug)]
pub struct Note {
    kind: Cow<'static, str>,
    wording: Wording,
    #[doc(hidden)]
    pub count: u64,
    /// What it is about, where the kind alone does not say.
    #[doc(hidden)]
    pub subject: Message,
}

impl Note {
    /// A short name for programs to go by, such as `async-left-out`.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// How many events, rows or files it is about.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The sentence.
    pub fn message(&self) -> Message {
        match &self.wording {
            Wording::OfKind(words) => words(self),
            Wording::Template(template) => template.replace(COUNT, &self.count.to_string()),
        }
    }

    /// The sentence with a gap for the count, which changes when saved profiles are merged.
    #[doc(hidden)]
    pub fn template(&self) -> Message {
        let marked = Self { count: u64::MAX, ..self.clone() };
        marked.message().replace(&marked.count.to_string(), COUNT)
    }

    pub(crate) fn from_template(
        kind: String,
        count: u64,
        subject: Message,
        template: Message,
    ) -> Self {
        Self { kind: kind.into(), wording: Wording::Template(template), count, subject }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(f)
    }
}

/// At most one note of each kind and subject.
#[derive(Clone, Debug, Default)]
pub struct Notes(BTreeMap<(Cow<'static, str>, Message), Note>);

impl Notes {
    /// A count of zero adds no note.
    pub fn add(&mut self, kind: NoteKind, count: u64) {
        self.add_about(kind, Message::default(), count);
    }

    pub fn add_about(&mut self, kind: NoteKind, subject: impl Into<Message>, count: u64) {
        if count > 0 {
            let wording = Wording::OfKind(kind.words);
            self.insert(Note { kind: kind.name.into(), wording, count, subject: subject.into() });
        }
    }

    pub fn insert(&mut self, new: Note) {
        let old = match self.0.entry((new.kind.clone(), new.subject.clone())) {
            Entry::Vacant(place) => {
                place.insert(new);
                return;
            }
            Entry::Occupied(old) => old.into_mut(),
        };
        old.count = old.count.saturating_add(new.count);
        // Releases may word a note differently, and the order of merging must not choose.
        let is_saved = |note: &Note| matches!(note.wording, Wording::Template(_));
        if (is_saved(old) || is_saved(&new)) && new.template() < old.template() {
            old.wording = new.wording;
        }
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_values().for_each(|note| self.insert(note));
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Note> {
        self.0.values()
    }
}
