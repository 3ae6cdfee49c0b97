//! Reports problems at the positions that events carry.

use super::ANY_NAME;
use crate::base::error::Position;
use crate::base::ids::SymbolId;
use crate::base::names::Symbols;
use crate::base::note::{NoteKind, Notes};
use crate::base::problem::{ProblemKind, Problems};

pub struct Reporter {
    pub problems: Problems,
    /// What the positions count.
    pub place: fn(u64) -> Position,
    symbols: Symbols,
    /// Names whose unmatched ends have a known cause, each with the note that tells it.
    pub explained: Vec<(&'static str, NoteKind)>,
    pub notes: Notes,
}

impl Reporter {
    pub fn new(place: fn(u64) -> Position, symbols: Symbols) -> Self {
        let (problems, explained, notes) = Default::default();
        Self { problems, place, symbols, explained, notes }
    }

    /// `time` is what the call adds to the time affected, in which each instant counts once.
    #[cold]
    pub fn unclosed_call(&mut self, position: u64, time: u64) {
        self.problems.report_timed(ProblemKind::UnclosedCall, (self.place)(position), time);
    }

    #[cold]
    pub fn unmatched_ends(&mut self, position: u64, count: u64) {
        self.problems.report_many(ProblemKind::UnmatchedEnd, (self.place)(position), count);
    }

    /// Notes why so many ends of this name have no start, if that is known.
    #[cold]
    pub fn explain_unmatched(&mut self, name: SymbolId, count: u64) {
        for &(known, note) in &self.explained {
            if name != ANY_NAME && self.symbols.lock().bytes(name) == known.as_bytes() {
                self.notes.add(note, count);
            }
        }
    }

    /// The second of the `calls`, which stands at `position`, outlasts the first.
    #[cold]
    pub fn overlap(&mut self, position: u64, time: u64, calls: [SymbolId; 2]) {
        let name = |symbol| self.symbols.function_name(symbol);
        self.problems.report_overlap((self.place)(position), time, || calls.map(name));
    }
}
