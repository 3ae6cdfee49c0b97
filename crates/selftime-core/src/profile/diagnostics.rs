//! What was wrong with a profile's inputs, what was left out, and what its filters matched.

use crate::base::error::Position;
use crate::base::matches::Matches;
use crate::base::message::Message;
use crate::base::note::{Note, NoteKind, Notes};
use crate::base::problem::{Problem, ProblemKind, Problems};

/// It only grows, so nothing that one stage has found is lost in the next.
#[derive(Clone, Default)]
pub struct Diagnostics {
    problems: Problems,
    notes: Notes,
    is_incomplete: bool,
    matches: Matches,
}

impl Diagnostics {
    pub fn problems(&self) -> &Problems {
        &self.problems
    }

    pub fn add_problem(&mut self, problem: Problem) {
        self.problems.add(problem);
    }

    pub fn add_problems(&mut self, problems: Problems) {
        self.problems.merge(problems);
    }

    /// Names the file of the problems that have none yet.
    pub fn set_file(&mut self, file: &str) {
        self.problems.set_file(file);
    }

    /// For an input that was joined from several files: `place` gives the file and the place in it.
    pub fn move_problems<'a>(&mut self, place: &dyn Fn(Position) -> Option<(&'a str, Position)>) {
        for mut problem in std::mem::take(&mut self.problems).as_slice().iter().cloned() {
            if let Some((file, position)) = place(problem.position) {
                (problem.file, problem.position) = (file.to_owned(), position);
            }
            self.problems.add(problem);
        }
    }

    /// A saved problem has only the name of its file. `paths` are in the order of the problems.
    pub(super) fn restore_paths(&mut self, paths: Vec<String>) {
        let problems = std::mem::take(&mut self.problems);
        for (problem, file) in problems.as_slice().iter().cloned().zip(paths) {
            self.problems.add(Problem { file, ..problem });
        }
    }

    /// A trace stops in mid-run or could not be read whole, so no gate may pass on it.
    pub fn is_incomplete(&self) -> bool {
        self.is_incomplete || self.problems.has(ProblemKind::Truncated)
    }

    pub fn mark_incomplete_if(&mut self, is_incomplete: bool) {
        self.is_incomplete |= is_incomplete;
    }

    pub fn notes(&self) -> impl ExactSizeIterator<Item = &Note> {
        self.notes.iter()
    }

    /// A count of zero adds no note.
    pub fn note(&mut self, kind: NoteKind, count: u64) {
        self.notes.add(kind, count);
    }

    pub fn note_about(&mut self, kind: NoteKind, subject: impl Into<Message>, count: u64) {
        self.notes.add_about(kind, subject, count);
    }

    pub fn add_notes(&mut self, notes: Notes) {
        self.notes.merge(notes);
    }

    pub fn matches(&self) -> &Matches {
        &self.matches
    }

    pub fn add_matches(&mut self, matches: &Matches) {
        self.matches.merge(matches);
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.problems.merge(other.problems);
        self.notes.merge(other.notes);
        self.is_incomplete |= other.is_incomplete;
        self.matches.merge(&other.matches);
    }
}
