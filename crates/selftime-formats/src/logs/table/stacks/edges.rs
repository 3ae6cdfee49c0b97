//! Rows that are starts and ends, in the order of writing: each goes to its stack.

use std::collections::{BTreeSet, HashMap};

use selftime_core::base::error::{Error, Result};
use selftime_core::base::ids::{Id, SymbolId, TrackId};
use selftime_core::base::message::{Setting, message};
use selftime_core::order::Kind;

use super::Common;
use super::open_calls::{Evidence, Stack};
use super::reading::{NO_REQUEST, Reading, Request};
use super::timeline::{Clock, StepBack, has_halved};
use crate::scan::lines::Findings;

/// Past so many, the requests that have long been silent are taken to have thrown.
const MOST_OPEN_REQUESTS: usize = 1 << 16;

type Key = (Request, TrackId);

struct Slot {
    stack: Stack,
    clock: Clock,
    /// A thread's own, or one of its lanes.
    track: TrackId,
    thread: TrackId,
    /// The innermost call that a restart has cut off.
    cut_off: Option<SymbolId>,
}

#[derive(Default)]
pub(super) struct Edges {
    /// By track: the stacks of the rows without a request.
    threads: Vec<Slot>,
    /// The stacks of requests, which last only while a call is open.
    slots: Vec<Slot>,
    unused: Vec<usize>,
    open: HashMap<Key, usize, foldhash::fast::RandomState>,
    /// The keys of `open` in order, once a call has ended on another thread than its own.
    by_request: Option<BTreeSet<Key>>,
    pub evidence: Evidence,
}

impl Slot {
    fn new(thread: TrackId) -> Self {
        Self { stack: Stack::default(), clock: Clock::NEW, track: thread, thread, cut_off: None }
    }

    /// If time steps back before the order is settled: takes nothing, and gives the time before.
    #[inline(always)]
    fn take(
        &mut self,
        row: &Reading,
        common: &mut Common,
        (evidence, found): (&mut Evidence, &mut Findings),
    ) -> Result<Option<i64>> {
        if row.time < self.clock.last {
            if !common.is_settled {
                return Ok(Some(self.clock.last));
            }
            self.step_back(row, common, (evidence, found))?;
        }
        if self.stack.is_empty() {
            if row.kind == Kind::End && self.cut_off == Some(row.name) {
                return Err(counter_wraps());
            }
            common.timeline.join(&mut self.clock, row.name);
        }
        let time = self.clock.shifted(row.time)?;
        match row.kind {
            Kind::Begin => self.stack.begin(row, time, evidence)?,
            Kind::End => self.stack.end(row, (self.track, time), (evidence, found))?,
            _ => {}
        }
        (self.clock.last, self.stack.time, self.stack.line) = (row.time, time, row.line);
        common.timeline.reach(time);
        found.push(row.edge(self.track, time));
        Ok(None)
    }

    #[cold]
    fn step_back(
        &mut self,
        row: &Reading,
        common: &mut Common,
        out: (&mut Evidence, &mut Findings),
    ) -> Result<()> {
        let mut step = common.timeline.explain(&self.clock, row.time, row.name);
        if step == StepBack::Restart && row.kind == Kind::End && self.stack.can_end(row.name) {
            if has_halved(self.clock.last, row.time) && !common.dial.is_calendar {
                return Err(counter_wraps());
            }
            step = StepBack::Correction;
        }
        if step == StepBack::Restart {
            self.cut_off = self.stack.innermost().filter(|_| !common.dial.is_calendar);
            self.stack.abandon(0, self.track, true, out);
        }
        common.timeline.step(&mut self.clock, step, [self.stack.time, row.time], row.line);
        Ok(())
    }
}

#[cold]
fn counter_wraps() -> Error {
    Error::malformed("time has fallen within the call that ends here, as if a counter overflowed")
        .with_fix(message!["give the counter's width, as in ", Setting::WrapBits, " 32"])
}

impl Edges {
    /// As [`Slot::take`].
    #[inline(always)]
    pub fn take(
        &mut self,
        row: &Reading,
        common: &mut Common,
        found: &mut Findings,
    ) -> Result<Option<i64>> {
        let slot = if row.request == NO_REQUEST { None } else { self.slot_of(row, common, found)? };
        let Some(index) = slot else {
            while row.track.index() >= self.threads.len() {
                self.threads.push(Slot::new(TrackId::new(self.threads.len())));
            }
            return self.threads[row.track].take(row, common, (&mut self.evidence, found));
        };
        let before = self.slots[index.0].take(row, common, (&mut self.evidence, found))?;
        if self.slots[index.0].stack.is_empty() {
            self.close(index.1, common);
        }
        Ok(before)
    }

    /// The index and the key of the stack for a row of a request. `None`: that of its thread.
    #[inline(always)]
    fn slot_of(
        &mut self,
        row: &Reading,
        common: &mut Common,
        found: &mut Findings,
    ) -> Result<Option<(usize, Key)>> {
        let own = self.open.get(&row.stack()).copied();
        let index = match own {
            Some(own) if row.kind == Kind::Begin || self.slots[own].stack.can_end(row.name) => own,
            _ if row.kind == Kind::Begin => self.open_stack(row, common, found)?,
            _ if row.kind == Kind::End => return Ok(self.elsewhere(row, own)),
            _ => return Ok(None),
        };
        Ok(Some((index, row.stack())))
    }

    /// For an end that closes nothing on its own thread. Its request may have moved there.
    #[inline(never)]
    fn elsewhere(&mut self, row: &Reading, own: Option<usize>) -> Option<(usize, Key)> {
        const MOST_THREADS_TRIED: usize = 256;
        let keys = self.by_request.get_or_insert_with(|| self.open.keys().copied().collect());
        let others = keys.range((row.request, TrackId(0))..=(row.request, TrackId(u32::MAX)));
        let others = others.take(MOST_THREADS_TRIED).map(|key| (self.open[key], *key));
        let fitting = others.filter_map(|(index, key)| {
            let stack = &mut self.slots[index].stack;
            let rank = (stack.innermost() != Some(row.name), stack.line);
            stack.can_end(row.name).then_some((rank, index, key))
        });
        match (fitting.min(), own) {
            (Some((_, index, key)), None) => {
                keys.remove(&key);
                keys.insert(row.stack());
                self.open.remove(&key);
                self.open.insert(row.stack(), index);
                Some((index, row.stack()))
            }
            (Some((_, index, key)), Some(_)) => Some((index, key)),
            // The id may have been set only after the start was logged.
            (None, _) if self.thread_can_end(row) => None,
            (None, own) => own.map(|index| (index, row.stack())),
        }
    }

    fn thread_can_end(&mut self, row: &Reading) -> bool {
        self.threads.get_mut(row.track.index()).is_some_and(|it| it.stack.can_end(row.name))
    }

    fn open_stack(
        &mut self,
        row: &Reading,
        common: &mut Common,
        found: &mut Findings,
    ) -> Result<usize> {
        if self.open.len() >= MOST_OPEN_REQUESTS {
            self.give_up_oldest(MOST_OPEN_REQUESTS / 2, common, found);
        }
        let index = self.unused.pop().unwrap_or_else(|| {
            self.slots.push(Slot::new(row.track));
            self.slots.len() - 1
        });
        let slot = &mut self.slots[index];
        (slot.clock, slot.thread, slot.cut_off) = (Clock::NEW, row.track, None);
        common.timeline.join(&mut slot.clock, row.name);
        slot.track = common.lanes.take(row.track, slot.clock.shifted(row.time)?)?;
        self.open.insert(row.stack(), index);
        self.by_request.as_mut().map(|keys| keys.insert(row.stack()));
        Ok(index)
    }

    fn close(&mut self, key: Key, common: &mut Common) {
        let Some(index) = self.open.remove(&key) else { return };
        self.by_request.as_mut().map(|keys| keys.remove(&key));
        let slot = &mut self.slots[index];
        slot.stack.forget();
        common.lanes.give_back(slot.thread, slot.track, slot.stack.time);
        self.unused.push(index);
    }

    #[cold]
    fn give_up_oldest(&mut self, count: usize, common: &mut Common, found: &mut Findings) {
        let by_age = self.open.iter().map(|(key, &index)| (self.slots[index].stack.line, *key));
        for (_, key) in by_age.collect::<BTreeSet<_>>().into_iter().take(count) {
            let slot = &mut self.slots[self.open[&key]];
            slot.stack.abandon(0, slot.track, true, (&mut self.evidence, found));
            // Its calls must end before the lane's next begins.
            slot.stack.time = slot.stack.time.saturating_add(1);
            self.close(key, common);
        }
    }

    /// For rows that the store is to sort. A request keeps its lane, whatever the thread.
    pub fn take_unordered(
        &mut self,
        row: &Reading,
        common: &mut Common,
        found: &mut Findings,
    ) -> Result<()> {
        let track = match self.open.get(&row.stack()) {
            _ if row.request == NO_REQUEST => row.track,
            Some(&index) => self.slots[index].track,
            None => {
                let track = common.lanes.take(row.track, i64::MIN)?;
                self.open.insert(row.stack(), self.slots.len());
                self.slots.push(Slot { track, ..Slot::new(row.track) });
                track
            }
        };
        found.push(row.edge(track, row.time));
        Ok(())
    }

    pub fn finish(&mut self, found: &mut Findings) {
        for slot in self.threads.iter_mut().chain(&mut self.slots) {
            slot.stack.abandon(0, slot.track, false, (&mut self.evidence, found));
        }
    }
}
