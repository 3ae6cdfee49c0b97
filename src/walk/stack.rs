//! The stack walk. Every format, every view and `exclusive_time` go through it. Only
//! `nested.rs` goes round it, as a fast path for logs that tests hold to the same figures.
//!
//! At each event, the time since the last one belongs to the function on top of the stack; then
//! the event pushes or pops.
//!
//! ```text
//! time    0   1   2   3   4   5   6   7
//! f       [=======................====)     self 3, total 7
//! g               [===============)         self 4, total 4
//! ```

use std::ops::Range;

use super::FilteredRow;
use super::detail::Detail;
use super::filter_clock::FilterClock;
use crate::base::error::Result;
use crate::base::ids::RowId;
use crate::base::limits;
use crate::base::options::Options;
use crate::profile::{Figures, Profile, Total};

/// An open call: what [`Walk::enter`] gives and [`Walk::leave`] takes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Call {
    /// Rises from the bottom of the stack to the top.
    serial: u64,
    filtered: FilteredRow,
}

struct Frame {
    serial: u64,
    row: RowId,
}

/// The row of a call that ended beneath the top of the stack, and waits to be swept away.
const ENDED: RowId = RowId(u32::MAX);

#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    self_time: u64,
    total: Total,
    calls: u64,
}

impl Tally {
    #[inline(always)]
    pub fn credit(&mut self, elapsed: u64) -> Result<()> {
        self.self_time = limits::add(self.self_time, elapsed)?;
        Ok(())
    }

    #[inline(always)]
    pub fn count(&mut self, now: u64, is_end: bool, is_counted: bool) {
        self.total.pass(now, is_end);
        self.calls += u64::from(is_counted);
    }
}

pub(crate) struct Walk {
    stack: Vec<Frame>,
    /// By row.
    tallies: Vec<Tally>,
    /// The clock at the last event.
    now: u64,
    next_serial: u64,
    ended_in_stack: usize,
    /// Whether there is no filter and no detail to mind.
    is_plain: bool,
    is_filtered: bool,
    filter_clock: FilterClock,
    pub(super) detail: Option<Detail>,
}

/// What the fast path in `nested` borrows.
pub(super) struct Lent<'a> {
    pub running: Option<RowId>,
    pub now: &'a mut u64,
    pub tallies: &'a mut [Tally],
    pub filter_clock: &'a mut FilterClock,
}

// The algorithm.
impl Walk {
    /// Credits the time since the last event to the function on top of the stack.
    #[inline(always)]
    fn advance(&mut self, now: u64) -> Result<()> {
        if let Some(top) = self.stack.last() {
            self.tallies[top.row].credit(now.wrapping_sub(self.now))?;
        }
        self.now = now;
        Ok(())
    }

    #[inline(always)]
    fn push(&mut self, now: u64, frame: Frame, is_counted: bool) -> Result<()> {
        self.advance(now)?;
        self.tallies[frame.row].count(now, false, is_counted);
        self.stack.push(frame);
        Ok(())
    }

    /// Says whether the call was on top, and so is off the stack.
    #[inline(always)]
    fn pop(&mut self, now: u64, serial: u64, row: RowId) -> Result<bool> {
        self.advance(now)?;
        self.tallies[row].count(now, true, false);
        Ok(self.ended_in_stack == 0 && self.stack.pop_if(|top| top.serial == serial).is_some())
    }
}

// Filters, detail and overlaps around it.
impl Walk {
    pub fn new(options: &Options) -> Self {
        let (filters, detail) = (&options.filters, Detail::new(options.extras));
        let is_filtered =
            filters.has_window() || !filters.focus.is_empty() || !filters.hide.is_empty();
        Self {
            stack: Vec::new(),
            tallies: Vec::new(),
            now: 0,
            next_serial: 0,
            ended_in_stack: 0,
            is_plain: options.resources.fast_paths && detail.is_none() && !is_filtered,
            is_filtered,
            filter_clock: FilterClock::new(!filters.focus.is_empty()),
            detail,
        }
    }

    #[inline(always)]
    pub fn enter(&mut self, time: i64, filtered: FilteredRow) -> Result<Call> {
        let serial = self.next_serial;
        self.next_serial += 1;
        if self.is_plain {
            self.push(time as u64, Frame { serial, row: filtered.plain_row() }, true)?;
        } else if let (now, is_counted) = self.filter_clock.pass(time, filtered, false)
            && !filtered.is_hidden()
        {
            self.push(now, Frame { serial, row: filtered.row() }, is_counted)?;
            if let Some(detail) = &mut self.detail {
                detail.enter(time, now, filtered.row(), is_counted)?;
            }
        }
        Ok(Call { serial, filtered })
    }

    #[inline(always)]
    pub fn leave(&mut self, time: i64, Call { serial, filtered }: Call) -> Result<()> {
        if self.is_plain {
            let was_on_top = self.pop(time as u64, serial, filtered.plain_row())?;
            return if was_on_top { Ok(()) } else { self.leave_amid_overlap(time, serial) };
        }
        let (now, _) = self.filter_clock.pass(time, filtered, true);
        if filtered.is_hidden() {
            return Ok(());
        }
        match (self.pop(now, serial, filtered.row())?, &mut self.detail) {
            (true, Some(detail)) => detail.leave_top(time, now),
            (true, None) => Ok(()),
            (false, _) => self.leave_amid_overlap(time, serial),
        }
    }

    /// Where calls cross, one ends while a later one lies on top of it. Taking it out at once would
    /// make a staircase of such calls quadratic, so it is marked and swept away later.
    #[cold]
    fn leave_amid_overlap(&mut self, time: i64, serial: u64) -> Result<()> {
        let depth = self.stack.partition_point(|below| below.serial < serial);
        if let Some(detail) = &mut self.detail {
            detail.leave_at(depth, time, self.now)?;
        }
        self.stack[depth].row = ENDED;
        self.ended_in_stack += 1;
        while self.stack.pop_if(|top| top.row == ENDED).is_some() {
            self.ended_in_stack -= 1;
        }
        if self.ended_in_stack > self.stack.len() / 2 {
            self.stack.retain(|frame| frame.row != ENDED);
            self.ended_in_stack = 0;
        }
        if let Some(detail) = &mut self.detail {
            detail.sweep_to(self.stack.len());
        }
        Ok(())
    }

    /// Whether the fast path in `nested` can gather all that is wanted.
    pub fn has_fast_path(&self) -> bool {
        self.detail.as_ref().is_none_or(|detail| !self.is_filtered && !detail.keeps_steps())
    }

    /// With whether there is a filter to mind.
    pub(super) fn lend(&mut self) -> (Lent<'_>, bool) {
        let running = self.stack.last().map(|top| top.row);
        let Self { now, tallies, filter_clock, .. } = self;
        (Lent { running, now, tallies, filter_clock }, self.is_filtered)
    }

    /// Puts a call on the stack whose start is tallied already.
    pub(super) fn adopt(&mut self, filtered: FilteredRow) -> Call {
        let serial = self.next_serial;
        self.next_serial += 1;
        self.stack.extend((!filtered.is_hidden()).then_some(Frame { serial, row: filtered.row() }));
        Call { serial, filtered }
    }

    pub fn make_room(&mut self, rows: usize) -> Result<()> {
        limits::lengthen(&mut self.tallies, rows, Tally::default())
    }

    pub fn set_window(&mut self, window: Range<i64>) {
        self.filter_clock.window = window;
    }

    /// Every call of the previous track must have left.
    pub fn begin_track(&mut self, label: &str) {
        if let Some(detail) = &mut self.detail {
            detail.begin_track(label);
        }
    }

    pub fn self_times(&self) -> impl Iterator<Item = u64> {
        self.tallies.iter().map(|tally| tally.self_time)
    }

    /// Moves the figures into `profile`, which has the names of the rows.
    pub fn finish(mut self, profile: &mut Profile) -> Result<()> {
        profile.covered = self.self_times().try_fold(0, limits::add)?;
        self.make_room(profile.names.len())?;
        let figures = |Tally { self_time, total, calls, .. }| Figures {
            self_time,
            total: total.time(),
            calls,
            pauses: 0,
        };
        profile.figures = self.tallies.into_iter().map(figures).collect();
        self.detail.map_or(Ok(()), |detail| detail.finish(profile))
    }
}
