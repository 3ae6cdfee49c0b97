//! Keeps events within the memory budget and gives them back sorted.
//!
//! Each block arrives sorted, and in most traces it follows on the previous one, save for the few
//! calls that were open across the boundary. So each track has one growing chain of runs that is
//! never sorted again, and only the stragglers go through a [`Sorter`]:
//!
//! ```text
//! chain       [run 1] [run 2] [run 3] ...  ──┐
//!                                            ├─ merge ─► sorted
//! stragglers  main, loop, ...  ─► sort ──────┘
//! ```

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::batch::Batch;
use super::event::{Event, Family};
use super::run::{self, Base, Packed, Run};
use super::sorter::{Sorted, Sorter};
use super::spill::Spill;
use crate::base::error::Result;
use crate::base::ids::{Id, TrackId};
use crate::base::limits;
use crate::base::options::Resources;

enum Place {
    Memory(Box<[Packed]>),
    Spill { offset: u64, count: u32 },
}

#[derive(Default)]
struct Chain {
    runs: Vec<(Base, Place)>,
    last_moment: Option<i128>,
}

/// The events of some of the tracks. Shards can be walked side by side.
pub(crate) struct Shard {
    pub edges: Store,
    pub spans: Store,
}

pub(crate) struct Store {
    family: Family,
    /// By track.
    chains: Vec<Chain>,
    spill: Spill,
    stragglers: Sorter,
    memory: usize,
    jobs: usize,
    shards: usize,
    held: Arc<Held>,
}

/// The bytes that a store and its siblings hold in memory.
#[derive(Default)]
struct Held {
    runs: AtomicUsize,
    /// Every run has an entry in a chain, spilt or not.
    index: AtomicUsize,
}

impl Store {
    /// `count` shards, which share one budget.
    pub fn shards(resources: &Resources, count: usize) -> Vec<Shard> {
        let (held, jobs) = (Arc::default(), resources.jobs());
        let store = |family| Self {
            family,
            chains: Vec::new(),
            spill: Spill::default(),
            stragglers: Sorter::default(),
            memory: resources.memory,
            jobs,
            shards: count,
            held: Arc::clone(&held),
        };
        (0..count)
            .map(|_| Shard { edges: store(Family::Edge), spans: store(Family::Span) })
            .collect()
    }

    fn room_for_runs(&self) -> usize {
        (self.memory / 8 * 5).saturating_sub(self.held.runs.load(Ordering::Relaxed))
    }

    /// It doubles as the index grows, until no run is that long. So the index stays bounded.
    fn shortest_run(&self) -> usize {
        let step = (self.memory / 64).max(64 << 10);
        run::SHORTEST << (self.held.index.load(Ordering::Relaxed) / step).min(20)
    }

    #[inline]
    pub fn add_event(&mut self, event: Event) -> Result<()> {
        // Where runs fill their share, stragglers are few and need little.
        let budget = (self.room_for_runs() / 10 * 3).max(self.memory / 64);
        self.stragglers.push(event, budget / self.shards, self.jobs)
    }

    pub fn add_run(&mut self, Run { track, family, base, mut events }: Run) -> Result<()> {
        let missing = (track.index() + 1).saturating_sub(self.chains.len());
        limits::reserve(&mut self.chains, missing)?;
        self.chains.extend(std::iter::repeat_with(Chain::default).take(missing));

        let unpack = |packed: &Packed| base.unpack(packed, track, family);
        let last_moment = self.chains[track].last_moment;
        let early = events.partition_point(|packed| Some(unpack(packed).moment()) < last_moment);
        let early = if events.len() - early < self.shortest_run() { events.len() } else { early };
        events.drain(..early).try_for_each(|packed| self.add_event(unpack(&packed)))?;
        let Some(last) = events.last().map(unpack) else { return Ok(()) };

        let size = size_of_val(&events[..]);
        let place = if size <= self.room_for_runs() {
            self.held.runs.fetch_add(size, Ordering::Relaxed);
            Place::Memory(events.into())
        } else {
            let offset = self.spill.end();
            self.spill.append(&events)?;
            Place::Spill { offset, count: events.len() as u32 }
        };
        self.held.index.fetch_add(size_of::<(Base, Place)>(), Ordering::Relaxed);
        let chain = &mut self.chains[track];
        chain.runs.push((base, place));
        chain.last_moment = Some(last.moment());
        Ok(())
    }

    /// Empties a batch whose events all belong here and change no track's extent.
    pub fn add_batch(&mut self, batch: &mut Batch) -> Result<()> {
        batch.seal();
        batch.loose.iter().chain(&batch.outliers).try_for_each(|event| self.add_event(*event))?;
        batch.runs.drain(..).try_for_each(|run| self.add_run(run))?;
        batch.clear();
        Ok(())
    }

    pub fn into_reader(self) -> Result<Reader> {
        Ok(Reader {
            family: self.family,
            chains: self.chains,
            spill: self.spill,
            stragglers: self.stragglers.into_sorted(self.jobs / self.shards)?,
            packed: Vec::new(),
            events: Vec::new(),
        })
    }
}

pub(crate) struct Reader {
    family: Family,
    chains: Vec<Chain>,
    spill: Spill,
    stragglers: Sorted,
    packed: Vec<Packed>,
    events: Vec<Event>,
}

impl Reader {
    /// Gives `take` the events of `track` in order, a slice at a time. Tracks must rise.
    pub fn read(
        &mut self,
        track: TrackId,
        mut take: impl FnMut(&[Event]) -> Result<()>,
    ) -> Result<()> {
        // Small enough to stay in the nearest cache.
        const SLICE: usize = 256;
        let Self { family, chains, spill, stragglers, packed, events } = self;
        while stragglers.take_if(|key| key.0 < track)?.is_some() {}
        let mut push = |events: &mut Vec<Event>, event: Option<Event>| {
            events.extend(event);
            if events.len() >= SLICE || event.is_none() {
                take(events)?;
                events.clear();
            }
            Ok(())
        };
        for (base, place) in chains.get(track.index()).map_or(&[][..], |chain| &chain.runs) {
            let mut rest = match *place {
                Place::Memory(ref run) => &run[..],
                Place::Spill { offset, count } => {
                    spill.read(offset, count as usize, packed)?;
                    &packed[..]
                }
            };
            let unpack = |packed: &Packed| base.unpack(packed, track, *family);
            while let Some(first) = rest.first() {
                let bound = unpack(first).key();
                while let Some(straggler) = stragglers.take_if(|key| key <= bound)? {
                    push(events, Some(straggler))?;
                }
                let mut slice = &rest[..rest.len().min(SLICE)];
                if let Some(next) = stragglers.next_key()
                    && next < unpack(&slice[slice.len() - 1]).key()
                {
                    slice = &slice[..slice.partition_point(|packed| unpack(packed).key() < next)];
                }
                events.extend(slice.iter().map(unpack));
                push(events, None)?;
                rest = &rest[slice.len()..];
            }
        }
        while let Some(straggler) = stragglers.take_if(|key| key.0 == track)? {
            push(events, Some(straggler))?;
        }
        push(events, None)
    }
}
