//! Reports problems at the positions that events carry.

use crate::base::error::Position;
use crate::base::ids::SymbolId;
use crate::base::names::{PART_SEPARATOR, Symbols};
use crate::base::problem::{ProblemKind, Problems};

pub(crate) struct Reporter {
    pub problems: Problems,
    /// What the positions count.
    pub place: fn(u64) -> Position,
    symbols: Symbols,
}

impl Reporter {
    pub fn new(place: fn(u64) -> Position, symbols: Symbols) -> Self {
        Self { problems: Problems::default(), place, symbols }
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

    /// The second of the `calls`, which stands at `position`, outlasts the first.
    #[cold]
    pub fn overlap(&mut self, position: u64, time: u64, calls: [SymbolId; 2]) {
        let name = |symbol| {
            let symbols = self.symbols.lock();
            let name = symbols.bytes(symbol).split(|&byte| byte == PART_SEPARATOR).next();
            String::from_utf8_lossy(name.unwrap_or_default()).into_owned()
        };
        self.problems.report_overlap((self.place)(position), time, || calls.map(name));
    }
}
