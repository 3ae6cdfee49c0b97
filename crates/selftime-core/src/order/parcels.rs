//! Walks or stores the parcels of a file while it is being read, on whichever thread is free.
//!
//! ```text
//!            side by side        in turns                 side by side
//! to walk:   outline it          pair its loose events    walk it
//! to store:  sort and pack it    add it to the store
//! ```

use std::collections::VecDeque;
use std::sync::Mutex;
use std::thread::{self, ThreadId};

use super::event::Event;
use super::extent::Extent;
use super::intake::read_again;
use super::run::{Packer, sort_by_moment};
use super::sequence::{Leg, Sequence, outline};
use super::store::Stores;
use crate::base::error::{Error, Result};
use crate::base::options::Resources;
use crate::base::progress::Stage;
use crate::base::threads::{Ticket, Turns, lock};
use crate::profile::Origin;
use crate::walk::Stretch;

/// Events of one track and one family, in the order of the file. It is never empty.
pub(super) struct Parcel {
    pub events: Vec<Event>,
    /// If it is to be walked at once: the extent of its track so far.
    pub to_walk: Option<Extent>,
}

pub(super) struct Parcels {
    resources: Resources,
    queue: Mutex<Queue>,
    destination: Turns<Option<Destination>>,
}

#[derive(Default)]
struct Queue {
    waiting: VecDeque<Parcel>,
    taken: u64,
    spare_buffers: Vec<Vec<Event>>,
    /// Each with the thread that had it last, in whose cache its sums lie.
    idle: Vec<(ThreadId, Worker)>,
    has_failed: bool,
}

/// It is dropped at the first error.
struct Destination {
    stores: Stores,
    sequence: Option<Sequence>,
}

#[derive(Default)]
struct Worker {
    stretch: Stretch,
    packer: Packer,
}

impl Parcels {
    pub fn new(stores: Stores, sequence: Option<Sequence>, resources: &Resources) -> Self {
        let destination = Turns::new(Some(Destination { stores, sequence }));
        Self { resources: resources.clone(), queue: Mutex::default(), destination }
    }

    pub fn post(&self, parcel: Parcel) {
        lock(&self.queue).waiting.push_back(parcel);
    }

    pub fn spare_buffer(&self) -> Vec<Event> {
        lock(&self.queue).spare_buffers.pop().unwrap_or_default()
    }

    /// Stores events that are too few to be worth sorting first.
    pub fn store_singly(&self, events: &[Event]) -> Result<()> {
        if events.is_empty() {
            return Ok(());
        }
        let mut destination = self.destination.out_of_turn();
        let Some(Destination { stores, .. }) = &mut *destination else { return Ok(()) };
        events.iter().try_for_each(|event| stores.of(event.family()).add_event(*event))
    }

    /// Ends the early walk for good, with the error that has the file read again.
    pub fn give_up(&self) -> Error {
        lock(&self.queue).has_failed = true;
        read_again()
    }

    /// Works until at most so many parcels are waiting.
    pub fn work_off(&self, most_waiting: usize) -> Result<()> {
        let thread = thread::current().id();
        let mut queue = lock(&self.queue);
        while queue.waiting.len() > most_waiting
            && let Some(Parcel { mut events, to_walk }) = queue.waiting.pop_front()
        {
            let ticket = self.destination.claim(queue.taken);
            queue.taken += 1;
            let mut worker = queue.worker_for(thread);
            drop(queue);
            match to_walk {
                // The walk of stored tracks meets the same error, and gives it the right place.
                Some(extent) => (self.walk(&mut events, &extent, ticket, &mut worker.stretch))
                    .map_err(|_| self.give_up())?,
                None => (self.store(&events, ticket, &mut worker.packer))
                    .inspect_err(|_| lock(&self.queue).has_failed = true)?,
            }
            events.clear();
            queue = lock(&self.queue);
            queue.idle.push((thread, worker));
            if queue.spare_buffers.len() < 4 * queue.idle.len() {
                queue.spare_buffers.push(events);
            }
        }
        Ok(())
    }

    fn walk(
        &self,
        events: &mut [Event],
        extent: &Extent,
        ticket: Ticket<'_, Option<Destination>>,
        stretch: &mut Stretch,
    ) -> Result<()> {
        let (track, family) = (events[0].track, events[0].family());
        if extent.has_spans && !events.is_sorted_by_key(Event::moment) {
            sort_by_moment(events);
        }
        let leg = Leg { track, family, extent, ends_track: false };
        outline(&mut stretch.outline, events, leg, &[], self.resources.fast_paths);
        self.in_turn(ticket, Stage::Join, |Destination { sequence, .. }| {
            let sequence = sequence.as_mut().ok_or_else(read_again)?;
            sequence.take(leg, events, stretch, Origin::default)
        })?;
        stretch.walk()
    }

    fn store(
        &self,
        events: &[Event],
        ticket: Ticket<'_, Option<Destination>>,
        packer: &mut Packer,
    ) -> Result<()> {
        let family = events[0].family();
        packer.pack(events);
        self.in_turn(ticket, Stage::Store, |it| it.stores.of(family).add_packed(packer))
    }

    fn in_turn(
        &self,
        ticket: Ticket<'_, Option<Destination>>,
        stage: Stage,
        work: impl FnOnce(&mut Destination) -> Result<()>,
    ) -> Result<()> {
        ticket.take(|destination| {
            let Some(present) = destination else { return Ok(()) };
            self.resources
                .progress
                .timed(stage, || work(present))
                .inspect_err(|_| *destination = None)
        })
    }

    pub fn finish(&self) -> Result<(Stores, Option<Sequence>)> {
        let mut queue = lock(&self.queue);
        let destination = self.destination.out_of_turn().take().filter(|_| !queue.has_failed);
        let Destination { stores, mut sequence } = destination.ok_or_else(read_again)?;
        if let Some(sequence) = &mut sequence {
            sequence.stretches.extend(queue.idle.drain(..).map(|(_, worker)| worker.stretch));
        }
        *queue = Queue::default();
        Ok((stores, sequence))
    }
}

impl Queue {
    fn worker_for(&mut self, thread: ThreadId) -> Worker {
        let own = self.idle.iter().position(|(last_user, _)| *last_user == thread);
        let any = own.or(self.idle.len().checked_sub(1));
        any.map(|index| self.idle.swap_remove(index).1).unwrap_or_default()
    }
}
