//! Total time, in which recursion counts once: each instant counts that any call covers.
//!
//! ```text
//! f   [==============)     [====)
//! f       [=====)                      total 15 + 5
//! ```

use std::ops::Range;

/// Takes the calls of one function, either whole or as starts and ends.
#[derive(Clone, Copy, Debug, Default)]
pub struct Total {
    time: u64,
    /// The time before this has been dealt with.
    counted_until: u64,
    open_calls: u64,
}

impl Total {
    /// Adds a whole call. Calls come in the order of their starts.
    #[inline(always)]
    pub fn cover(&mut self, call: Range<u64>) {
        // While a call is open, the time before this one counts too.
        let start = if self.open_calls > 0 { 0 } else { call.start };
        let end = self.counted_until.max(call.end);
        self.time += end - self.counted_until.max(start);
        self.counted_until = end;
    }

    #[inline]
    pub fn start(&mut self, now: u64) {
        self.cover(now..now);
        self.open_calls += 1;
    }

    #[inline]
    pub fn end(&mut self, now: u64) {
        self.cover(now..now);
        self.open_calls -= 1;
    }

    pub fn time(self) -> u64 {
        self.time
    }
}
