//! `--since`, `--until` and `--focus`, as a clock that stands still while the time is excluded.
//! The walk runs on that clock, so self times and totals obey the filters without knowing of them.

use std::ops::Range;

use super::FilteredRow;

pub(super) struct FilterClock {
    pub window: Range<i64>,
    /// How many calls that match `--focus` are open; 1 more where there is no such filter.
    focus: u32,
    /// The last time seen, clipped to the window.
    time: i64,
    clock: u64,
}

impl FilterClock {
    pub fn new(has_focus: bool) -> Self {
        Self { window: i64::MIN..i64::MAX, focus: u32::from(!has_focus), time: 0, clock: 0 }
    }

    /// Only differences between two readings on one track mean anything.
    #[inline(always)]
    fn read_clock(&mut self, time: i64) -> u64 {
        let time = time.max(self.window.start).min(self.window.end);
        let elapsed = time.wrapping_sub(std::mem::replace(&mut self.time, time)) as u64;
        self.clock = self.clock.wrapping_add(if self.focus > 0 { elapsed } else { 0 });
        self.clock
    }

    /// The clock at a start or an end, and whether a call counts here: where it starts.
    #[inline(always)]
    pub fn pass(&mut self, time: i64, filtered: FilteredRow, is_end: bool) -> (u64, bool) {
        let clock = self.read_clock(time);
        let change = i32::from(filtered.is_focused()) * (1 - 2 * i32::from(is_end));
        self.focus = self.focus.wrapping_add_signed(change);
        let is_before_end = (time < self.window.end) | (self.window.end == i64::MAX);
        (clock, !is_end & (time >= self.window.start) & is_before_end & (self.focus > 0))
    }
}
