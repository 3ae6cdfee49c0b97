//! Rows that are whole calls: each goes to its stack.

use std::collections::HashMap;

use selftime_core::base::error::Result;
use selftime_core::base::ids::{Id, TrackId};
use selftime_core::order::{Event, Kind, UNFINISHED};

use super::Common;
use super::crossings::{Crossing, Crossings};
use super::nest::{Call, Forest, Nester, Precision};
use super::order::CallOrder;
use super::reading::{NO_REQUEST, Reading, Request};
use super::timeline::{Clock, StepBack};
use crate::logs::table::Anchor;
use crate::scan::lines::Findings;

/// A call waits for its caller for at least so many lines before it is placed.
const PATIENCE: u64 = 1 << 16;

struct Slot {
    forest: Forest,
    /// The latest calls that the next may cross, where their stamps alone place them.
    recent: Vec<Call>,
    clock: Clock,
    /// The latest end so far, as shifted and then as placed.
    reached: [i64; 2],
    /// A request gets its lane when its first call is placed.
    track: Option<TrackId>,
    /// Of two equal pairs, the one with the earlier line is the caller, as the forest has it.
    kind: Kind,
}

impl Slot {
    fn new(track: Option<TrackId>) -> Self {
        Self {
            forest: Forest::default(),
            recent: Vec::new(),
            clock: Clock::NEW,
            reached: [i64::MIN; 2],
            track,
            kind: Kind::Complete,
        }
    }

    /// For calls that come by their starts, or by their ends.
    fn compare(
        &mut self,
        call: &Call,
        (precision, by_ends): (Precision, bool),
        crossings: &mut Crossings,
    ) {
        const MOST_KEPT: usize = 64;
        let length = |it: &Call| it.times.end.saturating_sub(it.times.start);
        crossings.calls += 1;
        while let Some(other) = self.recent.last() {
            let is_inside =
                (call.times.start, !call.times.end) >= (other.times.start, !other.times.end);
            let [outer, inner] = if is_inside { [other, call] } else { [call, other] };
            let names = [outer.name, inner.name];
            if precision.cross(&outer.times, &inner.times) {
                let fits = precision.has_lag && length(inner) <= length(outer);
                crossings.add(Crossing { line: call.line, names }, fits.then_some(names));
            } else if inner.times.end <= outer.times.end {
                crossings.add_nested(names);
            }
            // Later calls may yet cross a caller of this one. By ends, so may callers cross a sibling.
            if is_inside && (call.times.end <= other.times.end || by_ends) {
                break;
            }
            self.recent.pop();
        }
        if self.recent.len() == 2 * MOST_KEPT {
            self.recent.drain(..MOST_KEPT);
        }
        self.recent.push(call.clone());
    }

    fn place_before(&mut self, line: u64, track: TrackId, found: &mut Findings) {
        let (reached, kind) = (&mut self.reached[1], self.kind);
        self.forest.place_before(line, &mut |call| emit(call, kind, track, reached, found));
    }
}

#[inline(always)]
fn emit(call: &Call, kind: Kind, track: TrackId, reached: &mut i64, found: &mut Findings) {
    *reached = call.times.end.max(*reached);
    found.batch.push(Event::span(kind, track, call.symbol, call.times.clone(), call.line));
}

pub(super) struct Calls {
    pub order: CallOrder,
    pub nester: Nester,
    /// By track: the stacks of the rows without a request.
    threads: Vec<Slot>,
    /// The stacks of the requests that have rows to come, by thread.
    requests: HashMap<Request, Vec<(TrackId, Slot)>, foldhash::fast::RandomState>,
    spare: Vec<Forest>,
    next_placing: u64,
}

impl Calls {
    pub fn new(order: CallOrder, nester: Nester) -> Self {
        let (threads, requests, spare) = Default::default();
        Self { order, nester, threads, requests, spare, next_placing: 2 * PATIENCE }
    }

    /// If time steps back before the order is settled: takes nothing, and gives the time before.
    #[inline(always)]
    pub fn take(
        &mut self,
        row: &Reading,
        common: &mut Common,
        found: &mut Findings,
    ) -> Result<Option<i64>> {
        if row.line >= self.next_placing {
            self.next_placing = row.line + PATIENCE;
            self.place_before(row.line - PATIENCE, common, found)?;
        }
        let slot = if row.request == NO_REQUEST {
            while row.track.index() >= self.threads.len() {
                self.threads.push(Slot::new(Some(TrackId::new(self.threads.len()))));
            }
            &mut self.threads[row.track]
        } else {
            let slots = self.requests.entry(row.request).or_default();
            let index = slots.binary_search_by_key(&row.track, |it| it.0).unwrap_or_else(|at| {
                let forest = self.spare.pop().unwrap_or_default();
                slots.insert(at, (row.track, Slot { forest, ..Slot::new(None) }));
                at
            });
            &mut slots[index].1
        };
        let mut times = row.times(self.order.anchor);
        if let Some(time) = self.order.rising_time(&times) {
            if time < slot.clock.last.saturating_sub(self.order.tolerance) {
                if !common.is_settled {
                    return Ok(Some(slot.clock.last));
                }
                let step = common.timeline.explain(&slot.clock, time, row.name);
                // The caller of this call is still to come, and may have begun with the run.
                let start =
                    if step == StepBack::Restart { times.start.min(0) } else { times.start };
                common.timeline.step(&mut slot.clock, step, [slot.reached[0], start], row.line);
            } else if slot.clock.last == i64::MIN {
                common.timeline.join(&mut slot.clock, row.name);
            }
            slot.clock.last = time;
        }
        times.start = slot.clock.shifted(times.start)?;
        let is_finished = times.end != UNFINISHED;
        if is_finished {
            times.end = slot.clock.shifted(times.end)?;
        }
        slot.reached[0] = slot.reached[0].max(if is_finished { times.end } else { times.start });
        common.timeline.reach(slot.reached[0]);

        let call = Call { times, symbol: row.symbol, name: row.name, line: row.line };
        let CallOrder { rises_by, is_nested_by_order, precision, .. } = self.order;
        if common.is_log && rises_by.is_some() && !is_nested_by_order && is_finished {
            let has_lag = common.dial.is_calendar || precision.stamps > 1;
            let order = (Precision { has_lag, ..precision }, rises_by == Some(Anchor::End));
            slot.compare(&call, order, &mut self.nester.crossings);
        }
        let (reached, track) = (&mut slot.reached[1], slot.track);
        match track {
            _ if is_nested_by_order && is_finished => {
                slot.kind = Kind::Pair;
                // A stack that has placed calls has a track.
                let track = track.unwrap_or(row.track);
                slot.forest.add(call, &mut self.nester, &mut |it| {
                    emit(it, Kind::Pair, track, reached, found)
                });
            }
            Some(track) => emit(&call, Kind::Complete, track, reached, found),
            None => slot.forest.add_fixed(call),
        }
        Ok(None)
    }

    /// The rows of requests follow those without one, from the first line again.
    pub fn begin_requests(&mut self, is_log: bool) {
        self.next_placing = 2 * PATIENCE;
        // Only the first rows have been judged, and a table may be sorted by anything.
        self.order.rises_by = self.order.rises_by.filter(|_| is_log);
    }

    /// No more rows of this request follow.
    pub fn end_request(
        &mut self,
        request: Request,
        common: &mut Common,
        found: &mut Findings,
    ) -> Result<()> {
        for (thread, mut slot) in self.requests.remove(&request).unwrap_or_default() {
            let lane = match slot.track {
                Some(lane) => lane,
                None => common.lanes.take(thread, slot.forest.earliest_start())?,
            };
            slot.place_before(u64::MAX, lane, found);
            common.lanes.give_back(thread, lane, slot.reached[1]);
            slot.forest.clear();
            self.spare.push(slot.forest);
        }
        Ok(())
    }

    pub fn place_before(
        &mut self,
        line: u64,
        common: &mut Common,
        found: &mut Findings,
    ) -> Result<()> {
        self.spare.clear();
        for (index, slot) in self.threads.iter_mut().enumerate() {
            slot.place_before(line, TrackId::new(index), found);
            slot.forest.shrink();
        }
        for (thread, slot) in self.requests.values_mut().flatten() {
            if slot.forest.has_calls_before(line) {
                // The caller that is still to come may have begun at any time.
                let lane = slot.track.map_or_else(|| common.lanes.take(*thread, i64::MIN), Ok)?;
                slot.track = Some(lane);
                slot.place_before(line, lane, found);
                slot.forest.shrink();
            }
        }
        Ok(())
    }
}
