//! The stack walk: the textbook solution of the classic problem.
//!
//! At each event, the time since the previous one belongs to the function on top of the stack.
//! Then a start pushes its function, and an end pops it.
//!
//! ```text
//! time    0   1   2   3   4   5   6   7
//! f       [=======................====)     self 3
//! g               [===============)         self 4
//! ```
//!
//! `exclusive_time` needs nothing more. For traces, `walker` adds totals, filters and the call tree
//! around it; `outline` and `nested` are its fast path; and `stretch` shares one track among threads.

mod call_finder;
mod device_time;
mod filter_clock;
mod nested;
mod outline;
mod rows;
mod run_clock;
mod split_calls;
mod spreads;
mod step;
mod stretch;
mod track_sums;
mod walker;

pub use device_time::{DeviceTime, Launches};
pub use outline::{Edge, Outline};
pub use run_clock::RunClock;
pub use step::push_or_pop;
pub use stretch::{Dispatcher, Stretch};
pub use walker::Call;

use crate::base::ids::RowId;

#[derive(Default)]
pub struct Walk {
    /// By function. The user of the walk makes it long enough.
    pub self_times: Vec<u64>,
    stack: Vec<RowId>,
    previous: u64,
}

impl Walk {
    #[inline]
    pub fn start(&mut self, function: RowId, now: u64) {
        self.credit_top(now);
        self.stack.push(function);
    }

    #[inline]
    pub fn end(&mut self, now: u64) {
        self.credit_top(now);
        self.stack.pop();
    }

    #[inline]
    fn credit_top(&mut self, now: u64) {
        if let Some(&top) = self.stack.last() {
            self.self_times[top] += now - self.previous;
        }
        self.previous = now;
    }

    /// The open calls, outermost first.
    #[inline]
    pub fn stack(&self) -> &[RowId] {
        &self.stack
    }
}
