//! Repairs the nesting of an event log, whose entries come in time order.

use super::Reporter;
use super::open_calls::{OpenCall, OpenCalls};
use crate::base::error::{Error, Position, Result};
use crate::base::ids::SymbolId;
use crate::walk::{Call, Dispatcher};

#[derive(Default)]
pub struct Nesting(OpenCalls<Call>);

/// Why strict reading refuses an end that does not close the innermost call. If it names one
/// further out, `skipped` is the place of the call just inside that.
pub fn end_refused(skipped: Option<Position>) -> Error {
    match skipped {
        Some(start) => Error::malformed(format!(
            "unclosed-call: this end does not match the running call; the one started at {start} is still open"
        ))
        .with_fix("end the inner call first"),
        None => selftime_classic::Fault::UnmatchedEnd.into(),
    }
}

impl Nesting {
    pub fn depth(&self) -> usize {
        self.0.len()
    }

    pub fn open_calls(&self) -> Vec<Call> {
        self.0.handles().copied().collect()
    }

    pub fn start(
        &mut self,
        walk: &mut Dispatcher,
        name: SymbolId,
        time: i64,
        position: u64,
    ) -> Result<()> {
        // A log has no arguments, so the walk needs no position.
        self.0.push(OpenCall::new(name, time, position, walk.enter(time, name, 0)?))
    }

    /// Closes the innermost call of `name` and all inside it. Says whether that was the top one.
    pub fn end(
        &mut self,
        walk: &mut Dispatcher,
        name: SymbolId,
        time: i64,
        position: u64,
        report: &mut Reporter,
    ) -> Result<bool> {
        let is_innermost = self.0.top().is_some_and(|top| top.name == name);
        if !is_innermost {
            let Some(depth) = self.0.depths_of(name).next() else {
                report.unmatched_ends(position, 1);
                walk.mark_ignored(time, Some(name));
                return Ok(false);
            };
            self.close_unclosed(walk, depth + 1, time, report)?;
        }
        self.0.pop().map_or(Ok(()), |call| walk.leave(time, call.handle))?;
        Ok(is_innermost)
    }

    /// Closes at `time` all but the outermost `keep` calls.
    pub fn close_unclosed(
        &mut self,
        walk: &mut Dispatcher,
        keep: usize,
        time: i64,
        report: &mut Reporter,
    ) -> Result<()> {
        while self.0.len() > keep {
            let added = self.0.count_top_as_unclosed(time);
            if let Some(call) = self.0.pop() {
                report.unclosed_call(call.position, added);
                walk.mark_unclosed(call.handle);
                walk.leave(time, call.handle)?;
            }
        }
        Ok(())
    }
}
