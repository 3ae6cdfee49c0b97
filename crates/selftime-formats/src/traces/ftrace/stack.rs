//! One task's open calls.
//!
//! The kernel gives durations in nanoseconds and timestamps, if any, in microseconds, so the
//! durations decide: a call's self time is its duration less those of its callees, and never below
//! zero.

use super::parser::Record;
use super::timeline::Timeline;
use crate::scan::lines::Findings;
use selftime_core::base::error::{Position, Result};
use selftime_core::base::ids::SymbolId;
use selftime_core::base::limits::{self, DEPTH};
use selftime_core::base::problem::ProblemKind;
use selftime_core::order::ANY_NAME;

pub(super) struct Frame {
    pub symbol: SymbolId,
    pub indent: u32,
    line: u64,
    /// The time of its callees so far.
    callees: u64,
    /// How much of that lies in calls without an exit.
    unclosed: u64,
    /// By the timestamps: when it began, and the time before and between its callees.
    start: i64,
    gaps: u64,
    /// What the timeline knows it by.
    entry: u64,
}

impl Frame {
    #[inline(always)]
    pub fn is_ended_by(&self, exit: &Record) -> bool {
        self.indent == exit.indent && (exit.symbol == ANY_NAME || exit.symbol == self.symbol)
    }
}

pub(super) struct Stack {
    frames: Vec<Frame>,
    /// By the timestamps: where the latest call began or ended.
    now: Option<i64>,
    pub timeline: Timeline,
}

impl Stack {
    pub fn new(timeline: Timeline) -> Self {
        Self { frames: Vec::new(), now: None, timeline }
    }

    #[inline(always)]
    pub fn top(&self) -> Option<&Frame> {
        self.frames.last()
    }

    #[inline(always)]
    pub fn enter(&mut self, record: &Record, line: u64, found: &mut Findings) -> Result<()> {
        let Record { symbol, indent, time, .. } = *record;
        self.abandon(indent, found)?;
        DEPTH.check(self.frames.len() + 1)?;
        let now = self.now.or(time).unwrap_or(0);
        let start = time.unwrap_or(now).max(now);
        self.now = Some(start);
        if let Some(caller) = self.frames.last_mut() {
            caller.gaps = caller.gaps.saturating_add(start.abs_diff(now));
        }
        let entry = self.timeline.begin(symbol, time, &mut found.batch);
        self.frames.push(Frame {
            symbol,
            indent,
            line,
            callees: 0,
            unclosed: 0,
            start,
            gaps: 0,
            entry,
        });
        Ok(())
    }

    /// Says whether a call was open at this indentation, under this name if there is one.
    #[inline(always)]
    pub fn exit(&mut self, record: &Record, duration: u64, found: &mut Findings) -> Result<bool> {
        self.abandon(record.indent + 1, found)?;
        let Some(frame) = self.frames.pop_if(|frame| frame.is_ended_by(record)) else {
            return self.abandon(record.indent, found).map(|()| false);
        };
        self.end(&frame, duration.saturating_sub(frame.callees), found).map(|_| true)
    }

    /// Ends the calls at `indent` or deeper, whose exits are lost.
    #[inline(always)]
    fn abandon(&mut self, indent: u32, found: &mut Findings) -> Result<()> {
        while let Some(frame) = self.frames.pop_if(|frame| frame.indent >= indent) {
            self.end_unclosed(&frame, 0, found)?;
        }
        Ok(())
    }

    /// Ends the innermost of the calls that the file stops in. No duration binds it, so the
    /// timestamps do.
    pub fn close_top(&mut self, found: &mut Findings) -> Result<()> {
        self.frames.pop().map_or(Ok(()), |frame| self.end_unclosed(&frame, frame.gaps, found))
    }

    #[cold]
    fn end_unclosed(&mut self, frame: &Frame, self_time: u64, found: &mut Findings) -> Result<()> {
        let unreported = self.end(frame, self_time, found)? - frame.unclosed;
        if let Some(caller) = self.frames.last_mut() {
            caller.unclosed += unreported;
        }
        let place = Position::Line(frame.line);
        found.problems.report_timed(ProblemKind::UnclosedCall, place, unreported);
        Ok(())
    }

    /// Gives the call's length.
    #[inline(always)]
    fn end(&mut self, frame: &Frame, self_time: u64, found: &mut Findings) -> Result<u64> {
        let length = limits::add(frame.callees, self_time)?;
        if let Some(caller) = self.frames.last_mut() {
            caller.callees = limits::add(caller.callees, length)?;
            caller.unclosed += frame.unclosed;
        }
        self.now = Some(frame.start.saturating_add_unsigned(length));
        self.timeline.end(frame.entry, self_time, &mut found.batch).map(|()| length)
    }
}
