//! Gathers each track's events from the batches of a file into parcels, and decides where those go.
//!
//! ```text
//!                                          in order ─► walked at once, and forgotten
//! batches ─► a buffer for each track ─► parcel
//!                                          or else  ─► stored, and walked after the file's end
//! ```
//!
//! That a track is in order is a bet on the rest of the file. If an event turns up that belongs
//! before one that has been walked, the file is read again and every track is stored. So only a
//! file that can be read twice is walked early, and no result depends on the way that it took.

use std::mem;
use std::sync::Arc;

use super::batch::Batch;
use super::event::{Event, Family};
use super::extent::Extent;
use super::parcels::{Parcel, Parcels};
use super::run;
use super::sequence::Sequence;
use super::store::Stores;
use crate::base::error::{Error, Result};
use crate::base::ids::Id;
use crate::base::limits;
use crate::base::options::Resources;

/// Only the first tracks get a buffer. Where there are more, each has few events.
const BUFFERED_TRACKS: usize = 4096;

/// The most parcels that the buffers together have room for, whatever the memory budget.
const MOST_BUFFERED_PARCELS: usize = 256;

pub struct Intake {
    /// By track.
    buffers: Vec<Buffer>,
    /// How many events the buffers have room for, and may have.
    capacity: usize,
    most_capacity: usize,
    parcel_length: usize,
    /// Turning this off leaves the tracks that are being walked as they are.
    pub may_walk: bool,
    jobs: usize,
    parcels: Arc<Parcels>,
}

#[derive(Default)]
struct Buffer {
    /// By family.
    events: [Vec<Event>; 2],
    /// Whether an event has come out of order, or has gone to the store.
    must_be_stored: bool,
    /// The [order](Event::order) of the latest event.
    latest: Option<i128>,
    /// What has been walked: events of this family, all before this order.
    walked: Option<(Family, i128)>,
}

impl Intake {
    /// Without a `sequence`, every track is stored.
    pub fn new(stores: Stores, sequence: Option<Sequence>, resources: &Resources) -> Self {
        let parcel_length = (resources.block_size / 128).max(4);
        let within_budget = resources.memory / 8 / size_of::<Event>() / parcel_length;
        Self {
            buffers: Vec::new(),
            capacity: 0,
            most_capacity: within_budget.clamp(32, MOST_BUFFERED_PARCELS) * parcel_length,
            parcel_length,
            may_walk: sequence.is_some(),
            jobs: resources.jobs(),
            parcels: Arc::new(Parcels::new(stores, sequence, resources)),
        }
    }

    /// Empties a batch, and adds its events to the `extents` of their tracks. Batches must come in
    /// the order of the file.
    pub fn absorb(&mut self, batch: &mut Batch, extents: &mut [Extent]) -> Result<()> {
        let buffered_tracks = extents.len().min(BUFFERED_TRACKS).max(self.buffers.len());
        self.buffers.resize_with(buffered_tracks, Buffer::default);
        batch.seal();
        for lane in batch.lanes.iter_mut().filter(|lane| !lane.events.is_empty()) {
            let extent = &mut extents[lane.events[0].track];
            extent.join(&lane.extent);
            self.take(&mut lane.events, lane.is_in_order, extent)?;
        }
        let (mut unbuffered, mut single) = (Vec::new(), Vec::new());
        for event in &batch.loose {
            extents[event.track].note(event);
            if event.track.index() >= BUFFERED_TRACKS {
                unbuffered.push(*event);
            } else {
                single.push(*event);
                self.take(&mut single, !event.is_unfinished(), &extents[event.track])?;
            }
        }
        self.parcels.store_singly(&unbuffered)?;
        if self.capacity > self.most_capacity {
            self.empty_buffers()?;
        }
        batch.clear();
        batch.parcels = Some(Arc::clone(&self.parcels));
        // The threads follow up on their own. This is for a reader without blocks.
        self.parcels.work_off(self.most_waiting())
    }

    fn most_waiting(&self) -> usize {
        if self.jobs == 1 { 0 } else { 16 * self.jobs }
    }

    /// Takes all `events`, which are of one track and one family. `extent` includes them.
    fn take(&mut self, events: &mut Vec<Event>, is_in_order: bool, extent: &Extent) -> Result<()> {
        let (first, last) = (events[0], events[events.len() - 1]);
        let Some(buffer) = self.buffers.get_mut(first.track.index()) else {
            return self.store(mem::take(events));
        };
        buffer.must_be_stored |= !is_in_order
            || buffer.latest > Some(first.order())
            || (extent.has_edges && extent.has_spans);
        buffer.latest = Some(last.order());
        if buffer.must_be_stored && buffer.has_walked_past(events) {
            return Err(self.parcels.give_up());
        }

        let gathered = &mut buffer.events[first.family() as usize];
        self.capacity -= gathered.capacity();
        if gathered.is_empty() && events.len() >= self.parcel_length {
            mem::swap(gathered, events);
        } else {
            limits::reserve(gathered, events.len())?;
            gathered.append(events);
        }
        if gathered.len() >= self.parcel_length {
            let full = mem::replace(gathered, self.parcels.spare_buffer());
            // A track that has filled one parcel will fill the next, and growing would copy it.
            limits::reserve(gathered, self.parcel_length / 8 * 9)?;
            self.parcels.post(buffer.parcel_of(full, self.may_walk, extent));
        }
        self.capacity += buffer.events[first.family() as usize].capacity();
        Ok(())
    }

    fn store(&self, events: Vec<Event>) -> Result<()> {
        if events.len() < run::SHORTEST {
            return self.parcels.store_singly(&events);
        }
        self.parcels.post(Parcel { events, to_walk: None });
        Ok(())
    }

    fn empty_buffers(&mut self) -> Result<()> {
        self.capacity = 0;
        for track in 0..self.buffers.len() {
            for events in mem::take(&mut self.buffers[track].events) {
                if !events.is_empty() {
                    self.buffers[track].must_be_stored = true;
                    self.store(events)?;
                }
            }
        }
        Ok(())
    }

    /// Gives what has been stored, and the walk so far.
    pub fn finish(&mut self) -> Result<(Stores, Option<Sequence>)> {
        self.empty_buffers()?;
        self.parcels.work_off(0)?;
        self.parcels.finish()
    }
}

impl Buffer {
    /// Whether some of `events` should have been walked with those that have been.
    fn has_walked_past(&self, events: &[Event]) -> bool {
        self.walked.is_some_and(|(family, until)| {
            // Beside spans, begins and ends must be turned into spans, all of them.
            events.iter().any(|event| match (family, event.family()) {
                (Family::Edge, Family::Span) => true,
                (Family::Edge, Family::Edge) => event.order() < until,
                (Family::Span, _) => Event::order_of_start(event.time) < until,
            })
        })
    }

    fn parcel_of(&mut self, mut events: Vec<Event>, may_walk: bool, extent: &Extent) -> Parcel {
        let last = events[events.len() - 1];
        // A longer span may yet start at the last instant, and be the parent of those there.
        let (ready, is_sure_of_order) = match last.family() {
            Family::Edge => (events.len(), true),
            Family::Span => {
                (events.partition_point(|it| it.time < last.time), extent.has_parents_first())
            }
        };
        self.must_be_stored |= !may_walk || !is_sure_of_order || 2 * ready < events.len();
        if self.must_be_stored {
            return Parcel { events, to_walk: None };
        }
        self.events[last.family() as usize].extend(events.drain(ready..));
        self.walked = Some((last.family(), last.order()));
        Parcel { events, to_walk: Some(*extent) }
    }
}

/// The error by which a reading gives up its early walk.
pub fn read_again() -> Error {
    Error::malformed("the file has changed while it was read").asking_to_read_again()
}
