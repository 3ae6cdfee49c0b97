//! The stack walk. Every format, every view and `exclusive_time` go through it.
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

use super::detail::Detail;
use crate::error::Result;
use crate::limits;
use crate::options::Wanted;
use crate::profile::{Figures, Profile};

/// The row that a call adds to, and what the filters say of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Role(u32);

impl Role {
    const HIDDEN: u32 = 1 << 31;
    const FOCUSED: u32 = 1 << 30;
    pub const UNKNOWN: Self = Self(u32::MAX);

    pub fn shown(row: u32) -> Self {
        Self(row)
    }

    pub fn new(row: u32, is_hidden: bool, is_focused: bool) -> Self {
        Self(row | (u32::from(is_hidden) * Self::HIDDEN) | (u32::from(is_focused) * Self::FOCUSED))
    }

    pub fn row(self) -> u32 {
        self.0 & !(Self::HIDDEN | Self::FOCUSED)
    }

    pub fn is_hidden(self) -> bool {
        self.0 & Self::HIDDEN != 0
    }

    pub fn is_focused(self) -> bool {
        self.0 & Self::FOCUSED != 0
    }
}

/// An open call: what [`Walk::enter`] gives and [`Walk::leave`] takes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Call {
    /// Rises from the bottom of the stack to the top.
    serial: u64,
    role: Role,
}

/// A call that ended beneath the top of the stack, and waits there to be swept away.
const ENDED: Role = Role::UNKNOWN;

pub(crate) struct Walk {
    stack: Vec<Call>,
    ended_in_stack: usize,
    next_serial: u64,
    figures: Vec<Figures>,
    /// By row: how many of its calls are on the stack.
    open: Vec<u32>,
    now: i64,
    /// The time credited on this track so far. It stands still while the stack is empty and while
    /// a filter excludes the time, so totals measured on it obey the filters too.
    clock: u64,
    covered_by_earlier_tracks: u64,
    window: Range<i64>,
    /// How many calls that match `--focus` are open; 1 more where there is no such filter.
    focus: u32,
    detail: Option<Box<Detail>>,
}

impl Walk {
    pub fn new(wanted: Wanted, has_focus: bool) -> Self {
        Self {
            stack: Vec::new(),
            ended_in_stack: 0,
            next_serial: 0,
            figures: Vec::new(),
            open: Vec::new(),
            now: i64::MIN,
            clock: 0,
            covered_by_earlier_tracks: 0,
            window: i64::MIN..i64::MAX,
            focus: u32::from(!has_focus),
            detail: Detail::new(wanted).map(Box::new),
        }
    }

    /// Credits the time up to `time` to the function on top of the stack.
    #[inline(always)]
    fn advance(&mut self, time: i64) {
        let now = time.max(self.window.start).min(self.window.end);
        if let Some(top) = self.stack.last()
            && self.focus > 0
        {
            let elapsed = now.wrapping_sub(self.now) as u64;
            let figures = &mut self.figures[top.role.row() as usize];
            // No figure exceeds the covered time, whose sum is checked.
            figures.self_time = figures.self_time.wrapping_add(elapsed);
            self.clock += elapsed;
        }
        self.now = now;
    }

    #[inline(always)]
    pub fn enter(&mut self, time: i64, role: Role) -> Result<Call> {
        self.advance(time);
        self.focus += u32::from(role.is_focused());
        let call = Call { role, serial: self.next_serial };
        self.next_serial += 1;
        if role.is_hidden() {
            return Ok(call);
        }
        let is_counted = self.window.contains(&time) && self.focus > 0;
        if let Some(caller) = self.stack.last() {
            self.figures[caller.role.row() as usize].pauses += u64::from(is_counted);
        }
        let row = role.row() as usize;
        let (figures, open) = (&mut self.figures[row], &mut self.open[row]);
        figures.calls += u64::from(is_counted);
        // Only the outermost call of a recursion adds to the total: its end minus its start.
        figures.total = figures.total.wrapping_sub(self.clock * u64::from(*open == 0));
        *open += 1;
        self.stack.push(call);
        if let Some(detail) = &mut self.detail {
            detail.enter(time, self.clock, role.row(), is_counted)?;
        }
        Ok(call)
    }

    #[inline(always)]
    pub fn leave(&mut self, time: i64, call: Call) -> Result<()> {
        self.advance(time);
        self.focus -= u32::from(call.role.is_focused());
        if call.role.is_hidden() {
            return Ok(());
        }
        let row = call.role.row() as usize;
        let (figures, open) = (&mut self.figures[row], &mut self.open[row]);
        *open -= 1;
        figures.total = figures.total.wrapping_add(self.clock * u64::from(*open == 0));
        if self.ended_in_stack > 0 || self.stack.last().is_none_or(|top| top.serial != call.serial)
        {
            return self.leave_amid_overlap(time, call);
        }
        self.stack.pop();
        match &mut self.detail {
            Some(detail) => detail.leave_top(time, self.clock),
            None => Ok(()),
        }
    }

    /// Where calls cross, one ends while a later one lies on top of it. Taking it out at once would
    /// make a staircase of such calls quadratic, so it is marked and swept away later.
    #[cold]
    fn leave_amid_overlap(&mut self, time: i64, call: Call) -> Result<()> {
        let depth = self.stack.partition_point(|below| below.serial < call.serial);
        if let Some(detail) = &mut self.detail {
            detail.leave_at(depth, time, self.clock)?;
        }
        self.stack[depth].role = ENDED;
        self.ended_in_stack += 1;
        while self.stack.pop_if(|top| top.role == ENDED).is_some() {
            self.ended_in_stack -= 1;
        }
        if self.ended_in_stack > self.stack.len() / 2 {
            self.stack.retain(|call| call.role != ENDED);
            self.ended_in_stack = 0;
        }
        if let Some(detail) = &mut self.detail {
            detail.sweep_to(self.stack.len());
        }
        Ok(())
    }

    pub fn make_room(&mut self, rows: usize) -> Result<()> {
        limits::lengthen(&mut self.figures, rows, Figures::default())?;
        limits::lengthen(&mut self.open, rows, 0)
    }

    pub fn set_window(&mut self, window: Range<i64>) {
        self.window = window;
    }

    /// Every call of the previous track must have left.
    pub fn begin_track(&mut self, label: &str) -> Result<()> {
        let covered = std::mem::take(&mut self.clock);
        self.covered_by_earlier_tracks = limits::add(self.covered_by_earlier_tracks, covered)?;
        if let Some(detail) = &mut self.detail {
            detail.begin_track(label);
        }
        Ok(())
    }

    pub fn self_times(&self) -> impl Iterator<Item = u64> {
        self.figures.iter().map(|figures| figures.self_time)
    }

    /// Moves the figures into `profile`, which has the names of the rows.
    pub fn finish(mut self, profile: &mut Profile) -> Result<()> {
        profile.covered = limits::add(self.covered_by_earlier_tracks, self.clock)?;
        limits::lengthen(&mut self.figures, profile.names.len(), Figures::default())?;
        profile.figures = self.figures;
        self.detail.map_or(Ok(()), |detail| detail.finish(profile))
    }
}
