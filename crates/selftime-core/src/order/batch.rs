//! The events of one block, sorted and packed by the thread that parsed them.

use super::event::{Event, Family, Kind};
use super::extent::Extent;
use super::run::{self, Run};
use crate::base::ids::{Id, SymbolId, TrackId};

/// Tracks are numbered from 0, so this many never share a lane.
const TRACK_LANES: usize = 256;

#[derive(Default)]
pub struct Batch {
    /// Each holds the edges or the spans of one track.
    lanes: Vec<Vec<Event>>,
    pub length: usize,
    scratch: [Vec<Event>; 2],
    /// Events that no extent covers, each track's in the order of the file.
    pub loose: Vec<Event>,
    pub extents: Vec<(TrackId, Extent)>,
    pub runs: Vec<Run>,
    /// Events that an extent covers but no run holds.
    pub outliers: Vec<Event>,
}

impl Batch {
    #[inline(always)]
    pub fn push(&mut self, event: Event) {
        self.length += 1;
        let index = event.track.index() % TRACK_LANES * 2 + event.family() as usize;
        if index >= self.lanes.len() {
            self.lanes.resize_with(index + 1, Vec::new);
        }
        let lane = &mut self.lanes[index];
        if lane.last().is_none_or(|last| last.track == event.track) {
            lane.push(event);
        } else {
            self.loose.push(event);
        }
    }

    /// Whether a reader without blocks should hand the batch on.
    pub fn is_full(&self) -> bool {
        self.length >= 8192
    }

    pub fn seal(&mut self) {
        for lane in &mut self.lanes {
            if lane.len() < run::SHORTEST {
                self.loose.append(lane);
                continue;
            }
            if let Some(run) = run::pack_sorted_edges(lane) {
                self.extents.push((run.track, Extent::of_sorted_edges(lane)));
                self.runs.push(run);
                lane.clear();
                continue;
            }
            let mut events = &mut *lane;
            let (extent, is_sorted) = Extent::of(events);
            self.extents.push((events[0].track, extent));
            if !is_sorted {
                let [sorted, stack] = &mut self.scratch;
                sort_nested(events, sorted, stack);
                events = sorted;
                events.sort_unstable_by_key(Event::moment);
            }
            run::pack(events, &mut self.runs, &mut self.outliers);
            lane.clear();
        }
        // Tracks take turns at being busy; each must not keep room for a whole block.
        if self.lanes.iter().map(Vec::capacity).sum::<usize>() > 8 * self.length.max(4096) {
            self.lanes.clear();
        }
    }

    /// Moves the events of a sealed batch so much further on in the file.
    pub fn shift(&mut self, distance: u64) {
        let events = self.loose.iter_mut().chain(&mut self.outliers);
        events.for_each(|event| *event = shifted(*event, distance));
        for Run { base, .. } in &mut self.runs {
            base.mark = base.mark.wrapping_add(mark_of(distance));
        }
    }

    pub fn clear(&mut self) {
        self.lanes.iter_mut().for_each(Vec::clear);
        self.length = 0;
        self.loose.clear();
        self.extents.clear();
        self.runs.clear();
        self.outliers.clear();
    }
}

/// What a position adds to an event's mark.
fn mark_of(position: u64) -> u64 {
    Event::edge(Kind::Begin, TrackId(0), SymbolId(0), 0, position).mark
}

fn shifted(event: Event, distance: u64) -> Event {
    let mark = event.mark + mark_of(distance);
    let rank = if event.family() == Family::Edge { mark as i64 } else { event.rank };
    Event { mark, rank, ..event }
}

/// Puts calls that were written as they ended in the order of their starts, in linear time: read
/// backwards, a parent comes before its children and waits on a stack until they are out. Any
/// other order comes out as some permutation, which the caller's sort then finishes.
fn sort_nested(events: &[Event], sorted: &mut Vec<Event>, stack: &mut Vec<Event>) {
    sorted.clear();
    for event in events.iter().rev() {
        while let Some(later) = stack.pop_if(|top| top.moment() > event.moment()) {
            sorted.push(later);
        }
        stack.push(*event);
    }
    sorted.extend(stack.drain(..).rev());
    sorted.reverse();
}
