//! The open calls of one stack, followed in the order of writing. The walk pairs them again; this
//! finds what only that order shows: calls that threw, and calls that interleave.
//!
//! A call that threw logs no end, so what its thread does next seems to happen inside it:
//!
//! ```text
//! ENTER handle  ENTER query  . . . idle . . .  ENTER handle  EXIT handle
//!                          ^ both end here     ^ belongs at the bottom of the stack
//! ```
//!
//! That might be recursion, until the first `handle` turns out never to end.
//!
//! Calls interleave where one ends after its caller. A lost end, and soon after it a lost start of
//! that function, look the same; but a log that loses lines has many more ends without a start.

use selftime_core::base::error::{Position, Result};
use selftime_core::base::ids::{Id, SymbolId, TrackId};
use selftime_core::base::problem::{ProblemKind, Problems};
use selftime_core::order::{ANY_NAME, Event, Kind, OpenCall, OpenCalls};

use super::crossings::Crossing;
use super::reading::Reading;
use crate::scan::lines::Findings;

/// The last sign of life of some open calls, if they have thrown.
#[derive(Clone, Copy)]
struct Throw {
    time: i64,
    line: u64,
    /// The function that has begun next, and the depth at which it belongs.
    next: SymbolId,
    depth: u32,
}

#[derive(Clone, Copy)]
struct Frame {
    symbol: SymbolId,
    throw: Option<Throw>,
}

#[derive(Clone, Copy)]
struct Habit {
    /// The least depth at which the function has begun.
    depth: u32,
    /// It has begun deeper than that, in a call that then ended well.
    is_also_deeper: bool,
}

/// What all stacks have shown.
#[derive(Default)]
pub(super) struct Evidence {
    /// By name.
    habits: Vec<Habit>,
    /// Whether a function that is outermost on one stack is taken to be so on all.
    pub shares_roots: bool,
    /// The ends within a call that no start explains.
    lost_starts: u64,
    crossings: u64,
    first_crossing: Option<Crossing>,
    pub problems: Problems,
}

impl Evidence {
    /// The first crossing, unless lost lines explain them all.
    pub fn interleaving(&self) -> Option<Crossing> {
        const LOST_STARTS_PER_CROSSING: u64 = 4;
        self.first_crossing.filter(|_| self.crossings * LOST_STARTS_PER_CROSSING > self.lost_starts)
    }
}

/// A call that was still open when its caller ended.
struct PassedOver {
    /// The caller's, and its own.
    names: [SymbolId; 2],
    time: i64,
    /// After so many further calls of its function, its end is no longer expected.
    patience: u8,
}

#[derive(Default)]
pub(super) struct Stack {
    open: OpenCalls<Frame>,
    /// The latest of them.
    passed_over: Vec<PassedOver>,
    /// Of the latest row.
    pub time: i64,
    pub line: u64,
}

impl Stack {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.open.len() == 0
    }

    #[inline(always)]
    pub fn innermost(&self) -> Option<SymbolId> {
        self.open.top().map(|call| call.name)
    }

    #[inline(always)]
    fn ends_innermost(&self, name: SymbolId) -> bool {
        self.innermost().is_some_and(|top| top == name || name == ANY_NAME)
    }

    #[inline(always)]
    pub fn can_end(&mut self, name: SymbolId) -> bool {
        self.ends_innermost(name) || self.open.depths_of(name).next().is_some()
    }

    #[inline(always)]
    pub fn begin(&mut self, row: &Reading, time: i64, evidence: &mut Evidence) -> Result<()> {
        let (name, depth) = (row.name, self.open.len() as u32);
        if name.index() >= evidence.habits.len() {
            let unknown = Habit { depth: u32::MAX, is_also_deeper: false };
            evidence.habits.resize(name.index() + 1, unknown);
        }
        let habit = &mut evidence.habits[name];
        habit.depth = habit.depth.min(depth);
        let calls = self.open.as_mut_slice();
        let is_open = calls.get(habit.depth as usize).is_some_and(|it| it.name == name);
        let is_root = (habit.depth == 0) & evidence.shares_roots;
        // An end added at this very instant might close the call that begins here.
        if (is_open | is_root) & !habit.is_also_deeper & (time > self.time)
            && let Some(caller) = calls.last_mut()
        {
            let throw = Throw { time: self.time, line: self.line, next: name, depth: habit.depth };
            caller.handle.throw.get_or_insert(throw);
        }
        self.open.push(OpenCall::new(
            name,
            time,
            row.line,
            Frame { symbol: row.symbol, throw: None },
        ))
    }

    #[inline(always)]
    pub fn end(&mut self, row: &Reading, at: (TrackId, i64), out: Out<'_>) -> Result<()> {
        if self.ends_innermost(row.name) {
            self.pop_ended(out.0);
            if !self.passed_over.is_empty() {
                self.lose_patience(row.name);
            }
            return Ok(());
        }
        self.end_further_out(row, at, out)
    }

    #[inline(always)]
    fn pop_ended(&mut self, evidence: &mut Evidence) {
        if let Some(throw) = self.open.pop().and_then(|call| call.handle.throw) {
            evidence.habits[throw.next].is_also_deeper = true;
        }
    }

    #[inline(never)]
    fn lose_patience(&mut self, name: SymbolId) {
        self.passed_over.retain_mut(|call| {
            call.patience -= u8::from(call.names[1] == name);
            call.patience > 0
        });
    }

    #[cold]
    fn end_further_out(
        &mut self,
        row: &Reading,
        (track, time): (TrackId, i64),
        (evidence, found): Out<'_>,
    ) -> Result<()> {
        const REMEMBERED: usize = 64;
        let Some(depth) = self.open.depths_of(row.name).next() else {
            let index = self.passed_over.iter().rposition(|it| it.names[1] == row.name);
            match index.map(|it| self.passed_over.remove(it)) {
                // Writers get the order within one instant wrong.
                Some(call) if call.time == time => {}
                Some(PassedOver { names, .. }) => {
                    evidence.crossings += 1;
                    evidence.first_crossing.get_or_insert(Crossing { line: row.line, names });
                }
                // With nothing open, the start may lie before the log's first line.
                None => evidence.lost_starts += u64::from(!self.is_empty()),
            }
            return Ok(());
        };
        // As in the walk, a call begun at this very instant stays open.
        let mut lifted = Vec::new();
        while self.open.len() > depth + 1
            && lifted.len() < REMEMBERED
            && self.open.top().is_some_and(|top| top.start == time)
        {
            lifted.extend(self.open.pop());
        }
        let inside = self.open.as_mut_slice()[depth + 1..].iter();
        let names = inside.map(|call| [row.name, call.name]);
        self.passed_over.extend(names.map(|names| PassedOver { names, time, patience: 4 }));
        self.passed_over.drain(..self.passed_over.len().saturating_sub(REMEMBERED));
        self.abandon(depth + 1, track, false, (evidence, found));
        self.pop_ended(evidence);
        lifted.into_iter().rev().try_for_each(|call| self.open.push(call))
    }

    /// Gives up all but the outermost `keep` calls. Those that threw end where they did. The others
    /// are left to the walk, unless the track `goes_on` without them.
    pub fn abandon(
        &mut self,
        keep: usize,
        track: TrackId,
        goes_on: bool,
        (evidence, found): Out<'_>,
    ) {
        let mut throws: Vec<Throw> = Vec::new();
        // The time affected counts each instant once.
        let mut counted_from = i64::MAX;
        while self.open.len() > keep
            && let Some(call) = self.open.pop()
        {
            let is_likely = |throw: &Throw| !evidence.habits[throw.next].is_also_deeper;
            throws.extend(call.handle.throw.filter(is_likely));
            while throws.pop_if(|throw| throw.depth as usize > self.open.len()).is_some() {}
            let end = throws.last().map(|throw| (throw.time, throw.line));
            let Some((time, line)) = end.or(goes_on.then_some((self.time, self.line))) else {
                continue;
            };
            found.push(Event::edge(Kind::End, track, call.handle.symbol, time, line));
            let affected = time.min(counted_from).abs_diff(call.start);
            let place = Position::Line(call.position);
            evidence.problems.report_timed(ProblemKind::UnclosedCall, place, affected);
            counted_from = call.start;
        }
    }

    /// For another request.
    pub fn forget(&mut self) {
        self.passed_over.clear();
    }
}

pub(super) type Out<'a> = (&'a mut Evidence, &'a mut Findings);
