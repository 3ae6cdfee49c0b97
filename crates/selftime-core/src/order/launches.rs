//! Joins a device's work to the host's calls that launched it, within the memory budget. Both have
//! a correlation id and may lie anywhere in the file, so it takes two sorts:
//!
//! ```text
//! launches, work ─► by id ─► each piece of work with its launch ─► by the launch's track and time
//! ```
//!
//! Both sorts are those of events, whose fields are put to other uses here.

use std::collections::HashMap;

use super::event::Event;
use super::sorter::{Sorted, Sorter};
use crate::base::error::Result;
use crate::base::ids::{SymbolId, TrackId};
use crate::base::limits::{self, DEPTH};
use crate::base::options::Resources;
use crate::walk::Launches;

/// A launch, or a piece of work.
#[derive(Clone, Copy)]
pub struct Link(Event);

impl Link {
    /// The sort puts the launches of an id before its work, each by their starts.
    fn new(order: i64, call: &Event, mark: u64) -> Self {
        let symbol = SymbolId(call.track.0);
        Self(Event { track: TrackId(0), time: order, rank: call.time, mark, symbol })
    }

    pub fn launch(id: u64, call: &Event) -> Option<Self> {
        Some(Self::new(i64::try_from(id).ok()?.checked_mul(2)?, call, call.position()))
    }

    pub fn work(id: Option<u64>, call: &Event) -> Self {
        let order = id.and_then(|id| Self::launch(id, call)).map_or(-1, |launch| launch.0.time + 1);
        Self::new(order, call, call.end().abs_diff(call.time))
    }

    fn id(&self) -> i64 {
        self.0.time >> 1
    }

    fn is_work(&self) -> bool {
        self.0.time & 1 == 1
    }

    fn track(&self) -> TrackId {
        TrackId(self.0.symbol.0)
    }

    fn start(&self) -> i64 {
        self.0.rank
    }
}

/// Events of a sort, one at a time.
struct Queue {
    sorted: Sorted,
    /// The next ones, last first.
    ready: Vec<Event>,
}

impl Queue {
    fn of(sorter: Sorter, jobs: usize) -> Result<Self> {
        Ok(Self { sorted: sorter.into_sorted(jobs)?, ready: Vec::new() })
    }

    #[inline]
    fn next_if(&mut self, is_due: impl FnOnce(&mut Event) -> bool) -> Result<Option<Event>> {
        if self.ready.is_empty() {
            self.sorted.take_until((TrackId(u32::MAX), i128::MAX), 1024, &mut self.ready)?;
            self.ready.reverse();
        }
        Ok(self.ready.pop_if(is_due))
    }
}

/// The launches and the work of one file.
pub struct Links {
    by_id: Sorter,
    memory: usize,
    jobs: usize,
}

/// What [`Links::join`] has found.
pub struct Joined {
    pub launched: Launched,
    pub unlaunched: Unlaunched,
    /// How many pieces of work have an id that several threads have launched.
    pub ambiguous: u64,
}

impl Links {
    pub fn new(resources: &Resources) -> Self {
        Self { by_id: Sorter::default(), memory: resources.memory, jobs: resources.jobs() }
    }

    pub fn add(&mut self, link: Link) -> Result<()> {
        self.by_id.push(link.0, self.memory / 16, self.jobs)
    }

    /// `keeps` gets the track of each piece of work, and that of its launch if it has one.
    pub fn join(
        &mut self,
        mut keeps: impl FnMut(TrackId, Option<TrackId>) -> bool,
    ) -> Result<Joined> {
        let (budget, jobs) = (self.memory / 32, self.jobs);
        let mut by_id = Queue::of(std::mem::take(&mut self.by_id), jobs)?;
        let (mut launched, mut unlaunched) = (Sorter::default(), Sorter::default());
        let (mut launches, mut is_shared, mut ambiguous) = (Vec::<Link>::new(), false, 0);
        let mut are_sorted = true;
        while let Some(link) = by_id.next_if(|_| true)?.map(Link) {
            if launches.first().is_some_and(|launch| launch.id() != link.id()) {
                launches.clear();
                is_shared = false;
            }
            if !link.is_work() {
                DEPTH.check(launches.len() + 1)?;
                limits::reserve(&mut launches, 1)?;
                is_shared |= launches.first().is_some_and(|first| first.track() != link.track());
                launches.push(link);
                are_sorted = false;
                continue;
            }
            if !std::mem::replace(&mut are_sorted, true) {
                launches.sort_unstable_by_key(|launch| (launch.start(), launch.0.mark));
            }
            // Where an id recurs, the latest launch before the work. Clocks differ, so one will do
            // that seems to follow it.
            let before = launches.partition_point(|launch| launch.start() <= link.start());
            let launch = launches.get(before.saturating_sub(1));
            if !keeps(link.track(), launch.map(Link::track)) {
                continue;
            }
            ambiguous += u64::from(is_shared);
            let (sorter, cause) = match launch {
                Some(launch) => (&mut launched, launch),
                None => (&mut unlaunched, &link),
            };
            let (track, time, rank) = (cause.track(), cause.start(), cause.0.mark as i64);
            sorter.push(Event { track, time, rank, ..link.0 }, budget, jobs)?;
        }
        drop(by_id);
        let queue = Queue::of(launched, jobs)?;
        Ok(Joined {
            launched: Launched { queue, track: TrackId(0), due: HashMap::default() },
            unlaunched: Unlaunched(Queue::of(unlaunched, jobs)?),
            ambiguous,
        })
    }
}

/// Work by the track, the time and the position of its launch.
pub struct Launched {
    queue: Queue,
    track: TrackId,
    /// By position: the work of the launches that start at the present instant.
    due: HashMap<u64, u64, foldhash::fast::RandomState>,
}

impl Launches for Launched {
    fn begin_track(&mut self, track: TrackId) {
        self.track = track;
    }

    fn work_of(&mut self, start: i64, position: u64) -> Result<Option<u64>> {
        let now = (self.track, start);
        while let Some(work) = self.queue.next_if(|work| (work.track, work.time) <= now)? {
            let sum = self.due.entry(work.rank as u64).or_default();
            *sum = limits::add(*sum, work.mark)?;
        }
        Ok(if self.due.is_empty() { None } else { self.due.remove(&position) })
    }
}

/// Work without a known launch, by its own track and time.
pub struct Unlaunched(Queue);

impl Unlaunched {
    /// The track, the start and the duration.
    pub fn next(&mut self) -> Result<Option<(TrackId, i64, u64)>> {
        Ok(self.0.next_if(|_| true)?.map(|work| (work.track, work.time, work.mark)))
    }
}
