//! The kernel's `sched_switch` events, as the kernel and as `trace-cmd report` print them.
//!
//! ```text
//! prev_comm=app prev_pid=7 prev_prio=120 prev_state=S ==> next_comm=sh next_pid=9 next_prio=120
//! app:7 [120] S ==> sh:9 [120]
//! ```

use memchr::memmem;

use crate::scan::cache::Cache;
use crate::traces::kernel_text::EventLine;
use selftime_core::base::error::Result;
use selftime_core::base::ids::TrackId;
use selftime_core::base::names::Shared;
use selftime_core::base::time::{self, SECONDS};
use selftime_core::collect::Tracks;
use selftime_core::order::{RunningBatch, Switch};

pub(super) const EVENT: &[u8] = b"sched_switch";

/// The id of the idle task of every CPU.
const IDLE: &[u8] = b"0";

/// The id in one half of the event. What follows it shows that it was not cut short.
fn tid<'a>(half: &'a [u8], priority: &[u8]) -> Option<&'a [u8]> {
    let end = memmem::rfind(half, priority).or_else(|| memmem::rfind(half, b" ["))?;
    let start = half[..end].iter().rposition(|byte| !byte.is_ascii_digit())?;
    Some(&half[start + 1..end]).filter(|tid| !tid.is_empty() && b"=:".contains(&half[start]))
}

/// The time, the thread that leaves the CPU and the one that gets it.
fn parse<'a>(line: &EventLine<'a>) -> Option<(i64, [&'a [u8]; 2])> {
    let (previous, next) = line.payload.split_at(memmem::find(line.payload, b" ==> ")?);
    let tids = [tid(previous, b" prev_prio=")?, tid(next, b" next_prio=")?];
    Some((time::decimal(line.time, SECONDS)?, tids))
}

pub(super) struct Switches {
    /// By tid.
    tasks: Cache<TrackId>,
}

impl Switches {
    /// `None` where switches are of no use.
    pub fn new(are_wanted: bool) -> Option<Self> {
        are_wanted.then(|| Self { tasks: Cache::default() })
    }

    /// Takes any event, and says false of a switch that cannot be read.
    pub fn take(
        &mut self,
        line: &EventLine<'_>,
        position: u64,
        tracks: &Shared<Tracks>,
        batch: &mut RunningBatch,
    ) -> Result<bool> {
        if line.event != EVENT {
            return Ok(true);
        }
        let Some((time, [previous, next])) = parse(line) else { return Ok(false) };
        let switches = [(Switch::Out, previous), (Switch::In, next)];
        for (switch, tid) in switches.into_iter().filter(|&(_, tid)| tid != IDLE) {
            let track = match self.tasks.get(tid) {
                Some(track) => track,
                None => self.tasks.insert(tid, tracks.lock().task(&String::from_utf8_lossy(tid))?),
            };
            batch.push_switch(switch, track, time, position);
        }
        Ok(true)
    }
}
