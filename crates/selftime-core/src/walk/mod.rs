//! The stack walk on real traces.
//!
//! The textbook walk, in `selftime-classic`, gives self times. `walker` adds totals, filters and the
//! call tree around it; `outline` and `nested` are its fast path; and `stretch` shares one track
//! among threads.

mod call_finder;
mod device_sums;
mod device_time;
mod filter_clock;
mod lookout;
mod nested;
mod outline;
mod rows;
mod run_clock;
mod split_calls;
mod spreads;
mod stretch;
mod track_sums;
mod walker;

pub use device_time::{DeviceTime, Launches};
pub use outline::{Edge, Outline};
pub use run_clock::RunClock;
pub use stretch::{Bookmark, Dispatcher, Stretch};
pub use walker::Call;

use selftime_classic::internal::OpenCall;

use crate::base::ids::{Id, RowId};

type Walk = selftime_classic::internal::Walk<RowId>;

impl OpenCall for RowId {
    #[inline]
    fn function(self) -> usize {
        self.index()
    }
}
