//! The events of one block, which the thread that parses them deals out by track.

use std::sync::Arc;

use super::event::{Event, Family, Kind};
use super::extent::Extent;
use super::parcels::Parcels;
use crate::base::error::Result;
use crate::base::ids::{Id, SymbolId, TrackId};

/// Tracks are numbered from 0, so this many never share a lane.
const TRACK_LANES: usize = 256;

#[inline(always)]
fn lane_of(event: &Event) -> usize {
    event.track.index() % TRACK_LANES * 2 + event.family() as usize
}

#[derive(Default)]
pub struct Batch {
    pub(super) lanes: Vec<Lane>,
    /// The events of tracks that have found their lane taken, in the order of the file.
    pub(super) loose: Vec<Event>,
    pub length: usize,
    /// Those of the trace that has absorbed it.
    pub(super) parcels: Option<Arc<Parcels>>,
}

/// The edges or the spans of one track, in the order of the file.
#[derive(Default)]
pub(super) struct Lane {
    pub events: Vec<Event>,
    /// The track of `events`. It stays when they are cleared.
    track: TrackId,
    /// `extent` and `is_in_order` are of so many events.
    sealed: usize,
    pub extent: Extent,
    pub is_in_order: bool,
}

impl Extend<Event> for Batch {
    fn extend<I: IntoIterator<Item = Event>>(&mut self, events: I) {
        events.into_iter().for_each(|event| self.push(event));
    }
}

impl Batch {
    #[inline(always)]
    pub fn push(&mut self, event: Event) {
        self.length += 1;
        let index = lane_of(&event);
        let events = match self.lanes.get_mut(index) {
            Some(lane) if lane.track == event.track => &mut lane.events,
            _ => self.claim_lane(index, event.track),
        };
        events.push(event);
    }

    /// Where the events of a track go whose lane does not know it.
    #[cold]
    fn claim_lane(&mut self, index: usize, track: TrackId) -> &mut Vec<Event> {
        self.lanes.resize_with(self.lanes.len().max(index + 1), Lane::default);
        let lane = &mut self.lanes[index];
        if !lane.events.is_empty() {
            return &mut self.loose;
        }
        lane.track = track;
        &mut lane.events
    }

    /// Fills an empty batch with `events`, which are of one track and one family, and leaves them
    /// empty. That is faster than pushing each.
    pub fn fill(&mut self, events: &mut Vec<Event>) {
        debug_assert_eq!(self.length, 0);
        let Some(&first) = events.first() else { return };
        self.push(first);
        let lane = &mut self.lanes[lane_of(&first)].events;
        std::mem::swap(lane, events);
        events.clear();
        self.length = lane.len();
    }

    /// Whether a reader without blocks should hand the batch on.
    pub fn is_full(&self) -> bool {
        self.length >= 8192
    }

    /// Sums each lane up. A parser does that before its turn, so that the turn is short.
    pub fn seal(&mut self) {
        for lane in self.lanes.iter_mut().filter(|lane| lane.sealed != lane.events.len()) {
            (lane.extent, lane.is_in_order) = Extent::of(&lane.events);
            lane.sealed = lane.events.len();
        }
    }

    /// Walks or stores what absorbing has left to do. A parser does that after its turn.
    pub fn follow_up(&self) -> Result<()> {
        self.parcels.as_ref().map_or(Ok(()), |parcels| parcels.work_off(0))
    }

    /// Moves the events so much further on in the file.
    pub fn shift(&mut self, distance: u64) {
        let distance = Event::edge(Kind::Begin, TrackId(0), SymbolId(0), 0, distance).mark;
        let lanes = self.lanes.iter_mut().map(|lane| &mut lane.events);
        for events in lanes.chain([&mut self.loose]) {
            for event in events {
                event.mark += distance;
                if event.family() == Family::Edge {
                    event.rank = event.mark as i64;
                }
            }
        }
    }

    pub fn clear(&mut self) {
        // Tracks take turns at being busy, and each must not keep a buffer for a whole block.
        let capacity = self.lanes.iter().map(|lane| lane.events.capacity()).sum::<usize>();
        if self.length > 0 && capacity > 8 * self.length.max(4096) {
            self.lanes.clear();
        }
        for lane in &mut self.lanes {
            lane.events.clear();
            lane.sealed = 0;
        }
        self.loose.clear();
        self.length = 0;
    }
}
