//! One task's calls, placed on a time line.
//!
//! The kernel gives durations in nanoseconds and timestamps, if any, in microseconds, so the
//! durations decide: a call's self time is its duration less those of its callees, and never below
//! zero. A timestamp only says where in that self time a callee lies.

use crate::base::error::{Position, Result};
use crate::base::ids::{SymbolId, TrackId};
use crate::base::limits::{self, DEPTH};
use crate::base::problem::ProblemKind;
use crate::collect::Trace;
use crate::order::{ANY_NAME, Event, Kind};

struct Frame {
    symbol: SymbolId,
    indent: usize,
    callees: u64,
    /// Its entry in `waiting`, counted from the first there ever was.
    entry: usize,
}

/// A call's self time is known only at its exit, so its entry waits until then.
enum Waiting {
    Entry {
        symbol: SymbolId,
        time: Option<i64>,
        line: u64,
        room: u64,
    },
    /// `None`: the call has no exit of its own.
    Exit {
        self_time: Option<u64>,
    },
}

/// A call whose entry has been placed.
struct Placed {
    start: i64,
    line: u64,
    /// How much self time it has for gaps between callees, and how much of that is used.
    room: u64,
    used: u64,
}

#[derive(Default)]
pub(super) struct Stack {
    frames: Vec<Frame>,
    waiting: Vec<Waiting>,
    already_placed: usize,
    placed: Vec<Placed>,
    cursor: Option<i64>,
}

impl Stack {
    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    pub fn enter(
        &mut self,
        symbol: SymbolId,
        indent: usize,
        time: Option<i64>,
        line: u64,
    ) -> Result<()> {
        self.abandon(indent)?;
        DEPTH.check(self.frames.len() + 1)?;
        self.frames.push(Frame {
            symbol,
            indent,
            callees: 0,
            entry: self.already_placed + self.waiting.len(),
        });
        self.waiting.push(Waiting::Entry { symbol, time, line, room: 0 });
        Ok(())
    }

    /// Says whether a call was open at this indentation, under this name if there is one.
    pub fn exit(&mut self, symbol: Option<SymbolId>, indent: usize, duration: u64) -> Result<bool> {
        self.abandon(indent + 1)?;
        let is_open = |frame: &Frame| {
            frame.indent == indent && symbol.is_none_or(|symbol| symbol == frame.symbol)
        };
        if !self.frames.last().is_some_and(is_open) {
            return self.abandon(indent).map(|()| false);
        }
        self.pop(Some(duration), 0).map(|()| true)
    }

    /// Ends the calls at `indent` or deeper, whose exits are lost.
    fn abandon(&mut self, indent: usize) -> Result<()> {
        while self.frames.last().is_some_and(|frame| frame.indent >= indent) {
            self.pop(None, 0)?;
        }
        Ok(())
    }

    /// Ends the calls that the file stops in. No duration binds them, so the timestamps do.
    pub fn close(&mut self) -> Result<()> {
        while !self.frames.is_empty() {
            self.pop(None, u64::MAX)?;
        }
        Ok(())
    }

    fn pop(&mut self, duration: Option<u64>, room_without_duration: u64) -> Result<()> {
        let Some(frame) = self.frames.pop() else { return Ok(()) };
        let self_time = duration.map(|duration| duration.saturating_sub(frame.callees));
        let entry = frame
            .entry
            .checked_sub(self.already_placed)
            .and_then(|index| self.waiting.get_mut(index));
        if let Some(Waiting::Entry { room, .. }) = entry {
            *room = self_time.unwrap_or(room_without_duration);
        }
        if let Some(caller) = self.frames.last_mut() {
            caller.callees = limits::add(caller.callees, frame.callees + self_time.unwrap_or(0))?;
        }
        self.waiting.push(Waiting::Exit { self_time });
        Ok(())
    }

    /// Hands on what waits. The callees of a call that is still open lie back to back.
    pub fn place(&mut self, trace: &mut Trace, track: TrackId) -> Result<()> {
        let first = self.already_placed as u64;
        self.already_placed += self.waiting.len();
        for (order, waiting) in (first..).zip(std::mem::take(&mut self.waiting)) {
            let (kind, symbol, now) = match waiting {
                Waiting::Entry { symbol, time, line, room } => {
                    let cursor = self.cursor.or(time).unwrap_or(0);
                    let mut gap =
                        time.filter(|&time| time > cursor).map_or(0, |time| time.abs_diff(cursor));
                    if let Some(caller) = self.placed.last_mut() {
                        gap = gap.min(caller.room - caller.used);
                        caller.used += gap;
                    }
                    let start = later(cursor, gap)?;
                    self.placed.push(Placed { start, line, room, used: 0 });
                    (Kind::Begin, symbol, start)
                }
                Waiting::Exit { self_time } => {
                    let Some(call) = self.placed.pop() else { continue };
                    let end = later(
                        self.cursor.unwrap_or(0),
                        self_time.map_or(0, |time| time - call.used),
                    )?;
                    if self_time.is_none() {
                        trace.problems.report_timed(
                            ProblemKind::UnclosedCall,
                            Position::Line(call.line),
                            end.abs_diff(call.start),
                        );
                    }
                    (Kind::End, ANY_NAME, end)
                }
            };
            self.cursor = Some(now);
            trace.push(Event::edge(kind, track, symbol, now, order))?;
        }
        Ok(())
    }
}

fn later(time: i64, by: u64) -> Result<i64> {
    time.checked_add_unsigned(by).filter(|&later| later < i64::MAX).ok_or_else(limits::overflow)
}
