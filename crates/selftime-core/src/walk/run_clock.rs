//! Where a track does not run all the time, a clock says how long it has run between two events.
//! The calls keep their order and their timestamps; only what is credited to them shrinks.
//!
//! ```text
//! f      [==========================)      self 3 + 2
//! g            [==============)            self 1 + 1
//! runs   ########..........##########
//! ```

use std::collections::HashSet;
use std::ops::Range;

use super::{Call, Dispatcher, Outline};
use crate::base::error::Result;
use crate::base::ids::TrackId;
use crate::base::note::Notes;

/// Gets the events of each track in the order of the walk. Each answer is the time that the track
/// has run since the previous answer, within the window.
pub trait RunClock: Send {
    fn begin_track(&mut self, track: TrackId) -> Result<()>;

    /// `None` where the clock is not known at `time`. The call is then left out.
    fn enter(&mut self, time: i64) -> Result<Option<u64>>;

    fn leave(&mut self, time: i64) -> Result<u64>;

    /// Whether the track is sure to run without a break from the first of `times` to the last.
    fn runs_throughout(&mut self, times: [i64; 2]) -> Result<bool>;

    fn notes(&self) -> Notes;
}

pub(super) struct Clocked {
    pub clock: Box<dyn RunClock>,
    /// The serial numbers of the open calls that the walk has not been given.
    pub left_out: HashSet<u64>,
}

impl Dispatcher {
    /// `new_clock` gets the window of time.
    pub fn set_run_clock(
        &mut self,
        new_clock: impl FnOnce(Range<i64>) -> Result<Box<dyn RunClock>>,
    ) -> Result<()> {
        self.clocked = Some(Clocked { clock: new_clock(self.window())?, left_out: HashSet::new() });
        Ok(())
    }

    pub fn begin_run_clock(&mut self, track: TrackId) -> Result<()> {
        self.clocked.as_mut().map_or(Ok(()), |it| it.clock.begin_track(track))
    }

    /// Lets the time up to the start of `call` pass. False if the call is left out.
    #[inline(never)]
    pub(super) fn run_to_start(&mut self, time: i64, call: Call) -> Result<bool> {
        let Some(Clocked { clock, left_out }) = &mut self.clocked else { return Ok(true) };
        let Some(ran) = clock.enter(time)? else {
            left_out.insert(call.serial);
            return Ok(false);
        };
        self.state_next_interval(ran);
        Ok(true)
    }

    /// Likewise, up to its end.
    #[inline(never)]
    pub(super) fn run_to_end(&mut self, time: i64, call: Call) -> Result<bool> {
        let Some(Clocked { clock, left_out }) = &mut self.clocked else { return Ok(true) };
        if !left_out.is_empty() && left_out.remove(&call.serial) {
            return Ok(false);
        }
        let ran = clock.leave(time)?;
        self.state_next_interval(ran);
        Ok(true)
    }

    /// Lets the time up to the first of these nested calls pass, if they can be walked whole by
    /// their timestamps. Else it takes them one by one, and says false.
    #[inline(never)]
    pub(super) fn run_to_nested(&mut self, outline: &Outline, calls: Range<usize>) -> Result<bool> {
        let Some(Clocked { clock, .. }) = &mut self.clocked else { return Ok(true) };
        let all = outline.calls();
        let (start, end) = (all[calls.start].start, all[outline.last_outermost(calls.clone())].end);
        if clock.runs_throughout([start, end])?
            && let Some(ran) = clock.enter(start)?
        {
            clock.leave(end)?;
            self.state_next_interval(ran);
            return Ok(true);
        }
        self.take_one_by_one(outline, calls).map(|()| false)
    }
}
