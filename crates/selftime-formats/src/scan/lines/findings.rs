//! What one block of lines holds.

use selftime_core::base::error::{Error, Position, Result};
use selftime_core::base::note::{NoteKind, Notes};
use selftime_core::base::problem::{Problem, ProblemKind, Problems};
use selftime_core::collect::Trace;
use selftime_core::order::{Batch, Event, RunningBatch};

/// Until the block is joined, its lines are numbered from 1. From then on, a line's number is the
/// one in the file, which [`line_in_file`](Self::line_in_file) gives.
#[derive(Default)]
pub(crate) struct Findings {
    pub batch: Batch,
    pub running: RunningBatch,
    pub problems: Problems,
    pub notes: Notes,
    /// Notes whose subject is a line.
    notes_on_lines: Vec<(NoteKind, u64)>,
    failure: Option<(u64, Error)>,
    lines_before: u64,
}

impl Findings {
    pub(super) fn clear(&mut self) {
        self.batch.clear();
        *self = Self { batch: std::mem::take(&mut self.batch), ..Self::default() };
    }

    /// Takes an event that may be a switch.
    #[inline(always)]
    pub fn push(&mut self, event: Event) {
        match event.switch() {
            None => self.batch.push(event),
            Some(it) => self.running.push_switch(it, event.track, event.time, event.position()),
        }
    }

    pub fn report(&mut self, kind: ProblemKind, line: u64) {
        self.problems.report(kind, Position::Line(line));
    }

    pub fn note_line(&mut self, kind: NoteKind, line: u64) {
        self.notes_on_lines.push((kind, line));
    }

    /// Ends the reading with the error of the earliest line.
    #[cold]
    pub fn fail(&mut self, line: u64, error: Error) {
        if self.failure.as_ref().is_none_or(|(first, _)| line < *first) {
            self.failure = Some((line, error));
        }
    }

    pub(super) fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    /// For a number that a parser has kept.
    #[inline(always)]
    pub fn line_in_file(&self, line_in_block: u64) -> u64 {
        self.lines_before + line_in_block
    }

    pub(super) fn number_after(&mut self, lines_before: u64) {
        self.lines_before = lines_before;
        self.batch.shift(lines_before);
        self.running.shift(lines_before);
        let lines = self.notes_on_lines.iter_mut().map(|(_, line)| line);
        let lines = lines.chain(self.failure.as_mut().map(|(line, _)| line));
        lines.for_each(|line| *line += lines_before);
        for problem in std::mem::take(&mut self.problems).as_slice() {
            let position = match problem.position {
                Position::Line(line) => Position::Line(lines_before + line),
                other => other,
            };
            self.problems.add(Problem { position, ..problem.clone() });
        }
    }

    pub fn move_into(&mut self, trace: &mut Trace) -> Result<()> {
        if let Some((line, error)) = self.failure.take() {
            return Err(error.at(Position::Line(line)));
        }
        trace.problems.merge(std::mem::take(&mut self.problems));
        trace.notes.merge(std::mem::take(&mut self.notes));
        for (kind, line) in self.notes_on_lines.drain(..) {
            trace.notes.add_about(kind, Position::Line(line).to_string(), 1);
        }
        trace.running.absorb(&mut self.running)?;
        trace.absorb(&mut self.batch)
    }
}
