//! Remarks on what was left out or assumed, though nothing is wrong with the trace.

use std::collections::BTreeMap;
use std::fmt;

use super::message::Message;

/// A kind of note. Each is a constant beside the code that finds it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NoteKind {
    pub name: &'static str,
    pub words: fn(&Note) -> Message,
}

/// A remark on a [`Profile`](crate::Profile): something was left out or assumed, though nothing is
/// wrong with the trace. It prints as a sentence.
#[derive(Clone, Debug)]
pub struct Note {
    kind: NoteKind,
    pub(crate) count: u64,
    /// What it is about, where the kind alone does not say.
    pub(crate) subject: Message,
}

impl Note {
    /// A short name for programs to go by, such as `async-left-out`.
    pub fn kind(&self) -> &'static str {
        self.kind.name
    }

    /// How many events, rows or files it is about.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The sentence.
    pub fn message(&self) -> Message {
        (self.kind.words)(self)
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(f)
    }
}

/// At most one note of each kind and subject.
#[derive(Clone, Debug, Default)]
pub(crate) struct Notes(BTreeMap<(&'static str, Message), Note>);

impl Notes {
    /// A count of zero adds no note.
    pub fn add(&mut self, kind: NoteKind, count: u64) {
        self.add_about(kind, Message::default(), count);
    }

    pub fn add_about(&mut self, kind: NoteKind, subject: impl Into<Message>, count: u64) {
        if count > 0 {
            let subject = subject.into();
            let entry = self.0.entry((kind.name, subject.clone()));
            let note = entry.or_insert(Note { kind, count: 0, subject });
            note.count = note.count.saturating_add(count);
        }
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_values().for_each(|it| self.add_about(it.kind, it.subject, it.count));
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Note> {
        self.0.values()
    }
}
