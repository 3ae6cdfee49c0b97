//! Total time, in which recursion counts once: each instant counts that any call covers.
//!
//! ```text
//! f   [==============)     [====)
//! f       [=====)                      total 15 + 5
//! ```

use std::hint::select_unpredictable;
use std::ops::Range;

/// Takes the calls of one function, either whole or as starts and ends.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Total {
    time: u64,
    /// The time before this has been dealt with.
    counted_until: u64,
    open_calls: u64,
}

impl Total {
    /// Adds a whole call. Calls come in the order of their starts.
    pub fn cover(&mut self, call: Range<u64>) {
        self.time += call.end.saturating_sub(call.start.max(self.counted_until));
        self.counted_until = self.counted_until.max(call.end);
    }

    /// Adds a start or an end. The time since the last one counts if a call was open.
    ///
    /// The sum may wrap only where the covered time does, which is checked.
    #[inline(always)]
    pub fn pass(&mut self, now: u64, is_end: bool) {
        let elapsed = now.wrapping_sub(self.counted_until);
        self.time = self.time.wrapping_add(select_unpredictable(self.open_calls > 0, elapsed, 0));
        self.counted_until = now;
        self.open_calls = self.open_calls.wrapping_add_signed(1 - 2 * i64::from(is_end));
    }

    pub fn time(self) -> u64 {
        self.time
    }
}
