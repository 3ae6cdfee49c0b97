//! The clock on which the walk runs. It stands still while no call is open, outside the window of
//! time, and outside the focus, so self times and totals obey the filters without knowing of them.

use std::ops::Range;

use crate::base::error::Result;
use crate::base::limits;

pub(super) struct FilterClock {
    pub window: Range<i64>,
    pub has_focus: bool,
    /// How many of the open calls match the focus.
    pub focused_calls: u32,
    /// The time of the last event, clipped to the window.
    time: i64,
    /// The time covered so far. No figure of the walk exceeds it, so only this sum needs a check.
    now: u64,
    /// How much of the way to the next event counts, where that is not all of it.
    pub stated: Option<u64>,
}

impl FilterClock {
    pub fn new(has_focus: bool) -> Self {
        let window = i64::MIN..i64::MAX;
        Self { window, has_focus, focused_calls: 0, time: 0, now: 0, stated: None }
    }

    pub fn now(&self) -> u64 {
        self.now
    }

    #[inline(always)]
    pub fn is_in_focus(&self) -> bool {
        !self.has_focus || self.focused_calls > 0
    }

    /// Whether a call that starts at `time` is counted, as far as the window goes.
    #[inline(always)]
    pub fn is_in_window(&self, time: i64) -> bool {
        (time >= self.window.start) & ((time < self.window.end) | (self.window.end == i64::MAX))
    }

    #[inline(always)]
    pub fn clip(&self, time: i64) -> i64 {
        time.max(self.window.start).min(self.window.end)
    }

    /// Moves to `time` without running, and says how much of the way lies in the window.
    #[inline(always)]
    pub fn move_to(&mut self, time: i64) -> u64 {
        let time = self.clip(time);
        let elapsed = time.abs_diff(std::mem::replace(&mut self.time, time));
        self.stated.take().unwrap_or(elapsed)
    }

    #[inline(always)]
    pub fn run(&mut self, elapsed: u64) -> Result<()> {
        self.now = limits::add(self.now, elapsed)?;
        Ok(())
    }
}
