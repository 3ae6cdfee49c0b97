//! Reports problems at the positions that events carry.

use std::collections::BTreeMap;

use crate::base::error::Position;
use crate::base::ids::SymbolId;
use crate::base::names::Symbols;
use crate::base::problem::{ProblemKind, Problems};

pub struct Reporter {
    pub problems: Problems,
    /// What the positions count.
    pub place: fn(u64) -> Position,
    symbols: Symbols,
    /// By name, how many ends have had no start.
    unmatched: BTreeMap<SymbolId, u64>,
}

impl Reporter {
    pub fn new(place: fn(u64) -> Position, symbols: Symbols) -> Self {
        Self { problems: Problems::default(), place, symbols, unmatched: BTreeMap::new() }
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

    #[cold]
    pub fn count_unmatched(&mut self, name: SymbolId, count: u64) {
        *self.unmatched.entry(name).or_default() += count;
    }

    /// How many ends of this name have had no start.
    pub fn unmatched_ends_of(&self, name: &str) -> u64 {
        let symbol = self.symbols.lock().find(name.as_bytes());
        symbol.and_then(|it| self.unmatched.get(&it).copied()).unwrap_or(0)
    }

    /// The second of the `calls`, which stands at `position`, outlasts the first.
    #[cold]
    pub fn overlap(&mut self, position: u64, time: u64, calls: [SymbolId; 2]) {
        let name = |symbol| self.symbols.function_name(symbol);
        self.problems.report_overlap((self.place)(position), time, || calls.map(name));
    }
}
