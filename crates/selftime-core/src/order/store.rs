//! Keeps events within the memory budget and gives them back sorted.
//!
//! Each parcel arrives sorted, and in most traces it follows on the previous one, save for the few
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
use super::huge_pages::HugePages;
use super::reader::{Place, Reader};
use super::run::{self, Base, Packed, Packer, Run};
use super::sorter::Sorter;
use super::spill::Spill;
use crate::base::error::Result;
use crate::base::ids::Id;
use crate::base::limits;
use crate::base::options::Resources;

#[derive(Default)]
struct Chain {
    runs: Vec<(Base, Place)>,
    last_moment: Option<i128>,
}

/// The events of a file. Edges and spans lie apart and share one budget.
pub struct Stores {
    pub edges: Store,
    pub spans: Store,
}

impl Stores {
    pub fn new(resources: &Resources) -> Self {
        let held = Arc::default();
        let store = |family| Store::new(family, resources.memory, resources.jobs(), &held);
        Self { edges: store(Family::Edge), spans: store(Family::Span) }
    }

    #[inline]
    pub fn of(&mut self, family: Family) -> &mut Store {
        match family {
            Family::Edge => &mut self.edges,
            Family::Span => &mut self.spans,
        }
    }
}

pub struct Store {
    family: Family,
    /// By track.
    chains: Vec<Chain>,
    pages: HugePages,
    spill: Spill,
    stragglers: Sorter,
    memory: usize,
    jobs: usize,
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
    fn new(family: Family, memory: usize, jobs: usize, held: &Arc<Held>) -> Self {
        let (chains, pages, spill, stragglers) = Default::default();
        Self { family, chains, pages, spill, stragglers, memory, jobs, held: Arc::clone(held) }
    }

    /// An empty store of the same family, within the same budget.
    pub fn sibling(&self) -> Self {
        Self::new(self.family, self.memory, self.jobs, &self.held)
    }

    fn room_for_runs(&self) -> usize {
        (self.memory / 2).saturating_sub(self.held.runs.load(Ordering::Relaxed))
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
        self.stragglers.push(event, budget, self.jobs)
    }

    fn add_run(&mut self, Run { track, family, base, mut events }: Run) -> Result<()> {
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
            let is_long = self.held.runs.fetch_add(size, Ordering::Relaxed) > HugePages::WORTHWHILE;
            let spot = is_long.then(|| self.pages.add(&events)).flatten();
            spot.map_or_else(|| Place::Heap(events.into()), Place::HugePages)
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

    /// Takes what the `packer` has packed.
    pub fn add_packed(&mut self, packer: &mut Packer) -> Result<()> {
        packer.outliers.drain(..).try_for_each(|event| self.add_event(event))?;
        packer.runs.drain(..).try_for_each(|run| self.add_run(run))
    }

    /// Empties a batch whose events all belong here and change no track's extent.
    pub fn add_batch(&mut self, batch: &mut Batch) -> Result<()> {
        let mut packer = Packer::default();
        batch.lanes.iter().for_each(|lane| packer.pack(&lane.events));
        packer.outliers.extend(&batch.loose);
        batch.clear();
        self.add_packed(&mut packer)
    }

    pub fn into_reader(self) -> Result<Reader> {
        let runs = self.chains.into_iter().map(|chain| chain.runs).collect();
        Ok(Reader::new(
            self.family,
            runs,
            self.pages,
            self.spill,
            self.stragglers.into_sorted(self.jobs)?,
        ))
    }
}
