//! Gives a device's time to the operators that launched its work. The host's calls come in as
//! usual, but the walk's clock runs only at a launch, for as long as its work took:
//!
//! ```text
//! step     [===================================)     self 0, total 7
//! addmm       [===========)                          self 7
//! launch         [=)  [=)
//! device            [===) [====)                     3 and 4
//! ```
//!
//! The walk learns of a call only once something is launched in it, so the others have no row.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::walker::{Call, Walker};
use crate::base::error::Result;
use crate::base::ids::{Id, SymbolId, TrackId};
use crate::base::limits::TREE_STEPS;

/// Knows the work of each launch. Tracks must rise, and within them the starts.
pub trait Launches: Send {
    fn begin_track(&mut self, track: TrackId);

    /// The device time of the call at this `position` of the file, if that is a launch.
    fn work_of(&mut self, start: i64, position: u64) -> Result<Option<u64>>;
}

#[derive(Clone, Copy)]
struct HostCall {
    call: Call,
    start: i64,
    position: u64,
    /// The walk has left it for a launch that belongs to a call further out.
    is_counted: bool,
}

pub struct DeviceTime {
    pub(super) launches: Box<dyn Launches>,
    /// By symbol.
    is_operator: Vec<bool>,
    /// Work counts if it is launched within this.
    pub(super) window: Range<i64>,
    /// The open calls by serial number: the outer ones, which the walk knows of, and the rest.
    entered: BTreeMap<u64, HostCall>,
    waiting: BTreeMap<u64, HostCall>,
    operators: BTreeSet<u64>,
    steps_back: usize,
}

impl DeviceTime {
    pub fn new(launches: Box<dyn Launches>, is_operator: Vec<bool>) -> Self {
        let (window, entered, waiting, operators) = Default::default();
        Self { launches, is_operator, window, entered, waiting, operators, steps_back: 0 }
    }

    pub(super) fn enter(
        &mut self,
        walker: &mut Walker,
        start: i64,
        call: Call,
        position: u64,
    ) -> Result<()> {
        self.waiting.insert(call.serial, HostCall { call, start, position, is_counted: false });
        // A pair whose end adds arguments gets a new symbol, and no launch is such a pair.
        if self.is_operator.get(call.symbol.index()).is_none_or(|&it| it) {
            self.operators.insert(call.serial);
        }
        let work = self.launches.work_of(start, position)?;
        let Some(work) = work.filter(|_| self.window.contains(&start)) else { return Ok(()) };
        // Outside any operator, the launch itself must do.
        let owner = self.operators.last().copied().unwrap_or(call.serial);
        while let Some(above) = self.entered.last_entry().filter(|it| *it.key() > owner) {
            let above = above.remove();
            self.steps_back += 1;
            TREE_STEPS.check(self.steps_back)?;
            walker.leave_at_once(start, above.call)?;
            self.waiting.insert(above.call.serial, HostCall { is_counted: true, ..above });
        }
        while let Some(next) = self.waiting.first_entry().filter(|it| *it.key() <= owner) {
            let next = next.remove();
            walker.enter_at_once(next)?;
            self.entered.insert(next.call.serial, next);
        }
        walker.run_for(start, work)
    }

    pub(super) fn leave(&mut self, walker: &mut Walker, time: i64, call: Call) -> Result<()> {
        self.operators.remove(&call.serial);
        if self.waiting.remove(&call.serial).is_some() {
            return Ok(());
        }
        self.entered.remove(&call.serial);
        walker.leave_at_once(time, call)
    }

    /// Makes a call of `symbol` out of work that has no known launch. No call may be open.
    pub(super) fn take_unlaunched(
        &self,
        walker: &mut Walker,
        symbol: SymbolId,
        start: i64,
        work: u64,
    ) -> Result<()> {
        if !self.window.contains(&start) {
            return Ok(());
        }
        let call = Call { serial: 0, symbol, is_ranked: false };
        walker.enter_at_once(HostCall { call, start, position: u64::MAX, is_counted: false })?;
        walker.run_for(start, work)?;
        walker.leave_at_once(start.saturating_add_unsigned(work), call)
    }
}

impl Walker {
    fn enter_at_once(&mut self, host: HostCall) -> Result<()> {
        self.clock.stated = Some(0);
        match host.is_counted {
            true => self.enter_uncounted(host.start, host.call),
            false => self.enter(host.start, host.call, host.position),
        }
    }

    fn leave_at_once(&mut self, time: i64, call: Call) -> Result<()> {
        self.clock.stated = Some(0);
        self.leave(time, call)
    }

    fn run_for(&mut self, now: i64, work: u64) -> Result<()> {
        self.clock.stated = Some(work);
        self.advance(now)
    }
}
