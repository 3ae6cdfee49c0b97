//! The plain path: takes a thread's records one by one, and makes them nest.
//!
//! Each record states its depth, so a gap shows as a jump. After a fork the stack is deeper than
//! its entries explain; after `longjmp`, `exec` or a loss it may be shallower.

use std::sync::Arc;

use super::parser::Stretch;
use super::record::{DEPTHS, Item, Record};
use super::scheduling::Pause;
use super::thread::{AddressCache, Thread, place};
use selftime_core::base::error::Result;
use selftime_core::base::ids::SymbolId;
use selftime_core::base::limits::{self, DEPTH};
use selftime_core::base::problem::{ProblemKind, Problems};
use selftime_core::collect::Trace;
use selftime_core::order::{ANY_NAME, Batch, Kind};

/// That these and their callers have no exit is no damage.
const NEVER_RETURNING: [&str; 16] = [
    "exit",
    "_exit",
    "_Exit",
    "quick_exit",
    "pthread_exit",
    "execl",
    "execle",
    "execlp",
    "execv",
    "execve",
    "execvp",
    "execvpe",
    "fexecve",
    "longjmp",
    "siglongjmp",
    "__longjmp_chk",
];

#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// `None` for a call whose entry was not seen: only its exit will tell.
    pub symbol: Option<SymbolId>,
    pub address: u64,
    pub start: i64,
    pub position: u64,
}

pub(super) struct Stack<'a> {
    thread: &'a Thread<'a>,
    pub problems: &'a mut Problems,
    frames: Vec<Frame>,
    /// The time of the latest record.
    now: i64,
    /// The pauses before `next_pause` have been dealt with.
    pub pauses: Arc<[Pause]>,
    next_pause: usize,
    /// What came after the latest record, if it was a loss or damage.
    gap: Option<ProblemKind>,
    addresses: AddressCache,
    batch: Batch,
    /// Rising times, each with the time that unclosed calls have affected until then.
    unclosed: Vec<(i64, u64)>,
}

impl<'a> Stack<'a> {
    pub fn new(thread: &'a Thread<'a>, problems: &'a mut Problems) -> Self {
        let (frames, pauses, addresses, batch) = Default::default();
        Self {
            thread,
            problems,
            frames,
            now: 0,
            pauses,
            next_pause: 0,
            gap: None,
            addresses,
            batch,
            unclosed: Vec::new(),
        }
    }

    pub fn add_pauses(&mut self, more: Vec<Pause>) {
        self.pauses = self.pauses[self.next_pause..].iter().copied().chain(more).collect();
        self.next_pause = 0;
    }

    /// Takes a whole stretch at once, if that gives what taking its records would. Says whether.
    pub fn join(&mut self, stretch: &Stretch, trace: &mut Trace) -> Result<bool> {
        let Some((first, position)) = stretch.first else { return Ok(true) };
        let mut open = self.frames.iter().rev().map(|frame| (frame.address, frame.symbol));
        let fits = self.gap.is_none()
            && first.time >= self.now
            && self.is_at_depth(first)
            && stretch.closed.iter().all(|&(at, symbol)| open.next() == Some((at, Some(symbol))));
        if fits {
            self.take_pauses(first, position);
            self.flush(trace)?;
            self.frames.truncate(self.frames.len() - stretch.closed.len());
            DEPTH.check(self.frames.len() + stretch.opened.len())?;
            limits::reserve(&mut self.frames, stretch.opened.len())?;
            self.frames.extend(&stretch.opened);
            self.now = stretch.end;
            self.next_pause = self.pauses.partition_point(|pause| pause.start < stretch.end);
        }
        Ok(fits)
    }

    pub fn take(&mut self, item: Item, position: u64, trace: &mut Trace) -> Result<()> {
        match item {
            Item::Edge(record) if record.time >= self.now => self.take_edge(record, position)?,
            Item::Edge(_) | Item::Damage => {
                if self.gap.replace(ProblemKind::InvalidEvent) != Some(ProblemKind::InvalidEvent) {
                    self.problems.report(ProblemKind::InvalidEvent, place(position));
                }
            }
            Item::Lost(count) => {
                self.gap = Some(ProblemKind::LostEvents);
                self.problems.report_many(ProblemKind::LostEvents, place(position), count.max(1));
            }
            Item::Event => {}
        }
        if self.batch.is_full() { self.flush(trace) } else { Ok(()) }
    }

    fn is_at_depth(&self, record: Record) -> bool {
        let surplus = self.frames.len().checked_sub(record.depth_before());
        surplus.is_some_and(|surplus| surplus % DEPTHS == 0)
    }

    fn take_edge(&mut self, record: Record, position: u64) -> Result<()> {
        if record.time >= self.addresses.layout.end {
            self.addresses.set_layout(self.thread.layout(record.time));
        }
        if self.is_at_depth(record) {
            self.take_pauses(record, position);
        } else {
            self.jump(record, position);
        }
        (self.now, self.gap) = (record.time, None);
        let (time, address) = (record.time, record.address());
        let symbol = self.addresses.symbol(address, self.thread.decoder.modules)?;
        let edge = |kind, time, position| self.thread.edge(kind, symbol, time, position);
        if !record.is_exit() {
            self.batch.push(edge(Kind::Begin, time, position));
            limits::reserve(&mut self.frames, 1)?;
            self.frames.push(Frame { symbol: Some(symbol), address, start: time, position });
            return DEPTH.check(self.frames.len());
        }
        match self.frames.pop() {
            Some(Frame { symbol: None, start, position, .. }) => {
                self.batch.push(edge(Kind::Begin, start, position));
            }
            Some(Frame { symbol: Some(other), address: entered, .. }) if entered == address => {
                self.batch.push(self.thread.edge(Kind::End, other, time, position));
                return Ok(());
            }
            // `setjmp` returns a second time, at the depth of another call.
            other => {
                let unclosed = other.and_then(|frame| frame.symbol);
                let end = |symbol| self.thread.edge(Kind::End, symbol, time, position);
                unclosed.into_iter().for_each(|symbol| self.batch.push(end(symbol)));
                self.batch.push(edge(Kind::Begin, time, position + 1));
            }
        }
        self.batch.push(edge(Kind::End, time, position + 2));
        Ok(())
    }

    fn take_pauses(&mut self, next: Record, position: u64) {
        while let Some(pause) = self.pauses.get(self.next_pause).filter(|it| it.start < next.time) {
            if !self.frames.is_empty() {
                self.batch.extend(self.thread.pause_edges(pause, next.time, position));
            }
            self.next_pause += 1;
        }
    }

    /// Brings the stack to the depth that `record` states.
    fn jump(&mut self, record: Record, position: u64) {
        let has_left_program =
            self.thread.layout(self.now).session != self.addresses.layout.session;
        // Across a gap or an `exec`, nobody knows how long the open calls went on.
        let is_unbroken = self.gap.is_none() && !has_left_program;
        let depth = record.depth_before();
        if is_unbroken && depth < self.frames.len() {
            self.take_pauses(record, position);
        }
        self.next_pause = self.pauses.partition_point(|pause| pause.start < record.time);
        self.close_above(depth, if is_unbroken { record.time } else { self.now }, position - 1);
        let unseen = (self.frames.len()..depth).map(|level| {
            let position = position - (depth - level) as u64;
            Frame { symbol: None, address: 0, start: record.time, position }
        });
        self.frames.extend(unseen);
    }

    fn close_above(&mut self, depth: usize, time: i64, position: u64) {
        let innermost = self.frames.last().and_then(|frame| frame.symbol);
        let names = &self.thread.decoder.modules.symbols.names;
        let is_expected =
            innermost.is_some_and(|it| NEVER_RETURNING.contains(&names.lock().text(it)));
        let closed = self.frames.split_off(depth.min(self.frames.len()));
        let (mut seen, mut added) = (closed.iter().filter(|it| it.symbol.is_some()).peekable(), 0);
        if let Some(outermost) = seen.peek().filter(|_| !is_expected) {
            added = self.count_as_unclosed(outermost.start, time);
        }
        for frame in seen {
            // These ends share a time and a position, so their order is lost: they name no call.
            self.batch.push(self.thread.edge(Kind::End, ANY_NAME, time, position));
            if !is_expected {
                let length = std::mem::take(&mut added);
                self.problems.report_timed(
                    ProblemKind::UnclosedCall,
                    place(frame.position),
                    length,
                );
            }
        }
    }

    /// Says what a call adds to the time in unclosed calls, in which each instant counts once.
    fn count_as_unclosed(&mut self, start: i64, end: i64) -> u64 {
        let so_far = |unclosed: &[(i64, u64)]| unclosed.last().map_or(0, |&(_, time)| time);
        let counted = so_far(&self.unclosed);
        self.unclosed.truncate(self.unclosed.partition_point(|&(until, _)| until <= start));
        let time = so_far(&self.unclosed).saturating_add(end.abs_diff(start));
        // Only the times before the starts of open calls are looked at again.
        let innermost = self.frames.last().map_or(i64::MIN, |frame| frame.start);
        self.unclosed.truncate(self.unclosed.partition_point(|&(until, _)| until <= innermost));
        self.unclosed.push((end, time));
        time.saturating_sub(counted)
    }

    pub fn flush(&mut self, trace: &mut Trace) -> Result<()> {
        if self.batch.length == 0 {
            return Ok(());
        }
        self.batch.seal();
        trace.absorb(&mut self.batch)
    }

    /// Open calls last until the thread ends, or else until its last record.
    pub fn finish(mut self, trace: &mut Trace, position: u64) -> Result<()> {
        let is_whole = self.gap.is_none() && !self.problems.has(ProblemKind::Truncated);
        let end = self.thread.end.filter(|_| is_whole).unwrap_or(0).max(self.now);
        if self.frames.iter().any(|frame| frame.symbol.is_some()) {
            for pause in self.pauses[self.next_pause..].iter().take_while(|it| it.start < end) {
                self.batch.extend(self.thread.pause_edges(pause, end, position));
            }
        }
        self.close_above(0, end, position);
        self.flush(trace)
    }
}
