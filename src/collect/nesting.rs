//! The entries of an event log, which come in time order: checks them, and repairs their nesting.

use crate::base::error::{Error, Position, Result};
use crate::base::ids::SymbolId;
use crate::base::problem::{ProblemKind, Problems};
use crate::order::{OpenCall, OpenCalls};
use crate::profile::FilteredRow;
use crate::walk::{Call, Walk};

pub(crate) struct Nesting {
    open: OpenCalls<Call>,
    place: fn(u64) -> Position,
    pub problems: Problems,
}

impl Nesting {
    pub fn new(place: fn(u64) -> Position) -> Self {
        Self { open: OpenCalls::default(), place, problems: Problems::default() }
    }

    #[inline(always)]
    pub fn start(
        &mut self,
        walk: &mut Walk,
        name: SymbolId,
        filtered: FilteredRow,
        time: i64,
        position: u64,
    ) -> Result<()> {
        self.keep_open(walk.enter(time, filtered)?, name, time, position)
    }

    /// Notes a call that the walk has entered.
    #[inline(always)]
    pub fn keep_open(
        &mut self,
        handle: Call,
        name: SymbolId,
        start: i64,
        position: u64,
    ) -> Result<()> {
        self.open.push(OpenCall { name, start, position, handle })
    }

    /// Says whether the end closed the innermost call, as it should.
    #[inline(always)]
    pub fn end(
        &mut self,
        walk: &mut Walk,
        name: SymbolId,
        time: i64,
        position: u64,
    ) -> Result<bool> {
        let is_innermost = self.open.top().is_some_and(|top| top.name == name);
        if (is_innermost || self.unwind_to(walk, name, time, position)?)
            && let Some(call) = self.open.pop()
        {
            walk.leave(time, call.handle)?;
        }
        Ok(is_innermost)
    }

    /// Closes what is open inside the innermost call of `name`; false if there is no such call.
    #[cold]
    fn unwind_to(
        &mut self,
        walk: &mut Walk,
        name: SymbolId,
        time: i64,
        position: u64,
    ) -> Result<bool> {
        let depth = self.open.depths_of(name).next();
        match depth {
            Some(depth) => self.close_unclosed(walk, depth + 1, time)?,
            None => self.problems.report(ProblemKind::UnmatchedEnd, (self.place)(position)),
        }
        Ok(depth.is_some())
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// Closes at `time` all but the outermost `keep` calls.
    pub fn close_unclosed(&mut self, walk: &mut Walk, keep: usize, time: i64) -> Result<()> {
        while self.open.len() > keep
            && let Some(call) = self.open.pop()
        {
            let position = (self.place)(call.position);
            self.problems.report_timed(
                ProblemKind::UnclosedCall,
                position,
                time.abs_diff(call.start),
            );
            walk.leave(time, call.handle)?;
        }
        Ok(())
    }

    /// Why strict reading refuses the end that [`end`](Self::end) has just repaired.
    pub fn refusal(&self) -> Error {
        let skipped = self.problems.as_slice().iter().find(|p| p.kind == ProblemKind::UnclosedCall);
        match skipped {
            Some(call) => Error::malformed(format!(
                "unclosed-call: this end does not match the running call; the one started at {} is still open",
                call.position
            ))
            .with_fix("end the inner call first"),
            None => Error::malformed("unmatched-end: this end has no open call")
                .with_fix("add its start, or remove it"),
        }
    }
}
