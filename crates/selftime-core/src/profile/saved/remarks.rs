//! Problems, notes and messages as version 2 stores them. Kinds and settings go by name, so that a
//! later release can add some. These structs never change.

use serde::{Deserialize, Serialize};

use super::unknown;
use crate::base::error::{Position, Result};
use crate::base::message::{Message, Setting};
use crate::base::note::Note;
use crate::base::problem::{Problem, ProblemKind};

#[derive(Serialize, Deserialize)]
pub(super) enum SavedPosition {
    Entry(u64),
    Line(u64),
    Byte(u64),
}

impl From<Position> for SavedPosition {
    fn from(position: Position) -> Self {
        match position {
            Position::Entry(index) => Self::Entry(index),
            Position::Line(line) => Self::Line(line),
            Position::Byte(offset) => Self::Byte(offset),
        }
    }
}

impl From<SavedPosition> for Position {
    fn from(position: SavedPosition) -> Self {
        match position {
            SavedPosition::Entry(index) => Self::Entry(index),
            SavedPosition::Line(line) => Self::Line(line),
            SavedPosition::Byte(offset) => Self::Byte(offset),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedProblem {
    kind: String,
    count: u64,
    file: String,
    position: SavedPosition,
    /// Of broken stacks, which affect no time: the number of samples that they are a share of.
    time: Option<u64>,
    crossing: Option<[String; 2]>,
}

impl SavedProblem {
    pub fn of(problem: &Problem) -> Self {
        Self {
            kind: problem.kind.to_string(),
            count: problem.count,
            file: problem.file().to_owned(),
            position: problem.position.into(),
            time: problem.time.or(problem.out_of),
            crossing: problem.crossing.clone(),
        }
    }

    pub fn restore(self) -> Result<Problem> {
        let Self { kind, count, file, position, time, crossing } = self;
        let known = ProblemKind::ALL.into_iter().find(|it| it.to_string() == kind);
        let kind = known.ok_or_else(|| unknown("kind of problem", &kind))?;
        let (time, out_of) =
            if kind == ProblemKind::BrokenStacks { (None, time) } else { (time, None) };
        Ok(Problem { kind, count, file, position: position.into(), time, out_of, crossing })
    }
}

/// Stretches of text, each with the name of the setting that follows it.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedMessage(Vec<(String, Option<String>)>);

impl SavedMessage {
    pub fn of(message: &Message) -> Self {
        let parts = message.parts();
        Self(
            parts
                .map(|(text, setting)| (text.to_owned(), setting.map(|it| it.to_string())))
                .collect(),
        )
    }

    /// A setting that this release lacks stays as text.
    pub fn restore(self) -> Message {
        let mention = |name: String| -> Message {
            Setting::named(&name).map_or_else(|| format!("`{name}`").into(), Message::from)
        };
        self.0.into_iter().fold(Message::default(), |message, (text, setting)| {
            message.and(text).and(setting.map(mention).unwrap_or_default())
        })
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedNote {
    kind: String,
    count: u64,
    subject: SavedMessage,
    template: SavedMessage,
}

impl SavedNote {
    pub fn of(note: &Note) -> Self {
        let [subject, template] = [&note.subject, &note.template()].map(SavedMessage::of);
        Self { kind: note.kind().to_owned(), count: note.count, subject, template }
    }

    pub fn restore(self) -> Note {
        Note::from_template(self.kind, self.count, self.subject.restore(), self.template.restore())
    }
}
