//! Where calls go once they are in order, and where the problems with them go.

use std::cell::RefCell;

use crate::base::error::{Position, Result};
use crate::base::ids::SymbolId;
use crate::base::problem::{ProblemKind, Problems};
use crate::walk::{Call, Walker};

/// Where matched calls go.
pub(crate) trait Calls {
    type Open: Copy;

    fn open(&mut self, time: i64, symbol: SymbolId, position: u64) -> Result<Self::Open>;

    fn close(&mut self, time: i64, call: Self::Open) -> Result<()>;
}

/// Reports problems at the positions that events carry.
#[derive(Clone, Copy)]
pub(crate) struct Reporter<'a> {
    pub problems: &'a RefCell<Problems>,
    pub place: fn(u64) -> Position,
}

impl Reporter<'_> {
    #[cold]
    pub fn timed(&self, kind: ProblemKind, position: u64, start: i64, end: i64) {
        self.problems.borrow_mut().report_timed(kind, (self.place)(position), end.abs_diff(start));
    }

    #[cold]
    pub fn unmatched_ends(&self, position: u64, count: u64) {
        self.problems.borrow_mut().report_many(
            ProblemKind::UnmatchedEnd,
            (self.place)(position),
            count,
        );
    }
}

impl Calls for Walker<'_> {
    type Open = Call;

    #[inline(always)]
    fn open(&mut self, time: i64, symbol: SymbolId, _: u64) -> Result<Call> {
        let filtered = self.filtered_row(symbol)?;
        self.walk.enter(time, filtered)
    }

    #[inline(always)]
    fn close(&mut self, time: i64, call: Call) -> Result<()> {
        self.walk.leave(time, call)
    }
}
