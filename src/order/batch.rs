//! The events of one block, sorted and packed by the thread that parsed them.

use super::event::{Event, Family, Kind, UNFINISHED};
use super::run::{self, Run};

/// Tracks are numbered from 0, so this many never share a lane.
const TRACK_LANES: usize = 256;

#[derive(Default)]
pub(crate) struct Batch {
    /// Each holds the edges or the spans of one track.
    lanes: Vec<Vec<Event>>,
    length: usize,
    scratch: [Vec<Event>; 2],
    /// Events that no extent covers, each track's in the order of the file.
    pub(super) loose: Vec<Event>,
    pub(super) extents: Vec<(u32, Extent)>,
    pub(super) runs: Vec<Run>,
    /// Events that an extent covers but no run holds.
    pub(super) outliers: Vec<Event>,
}

impl Batch {
    #[inline(always)]
    pub fn push(&mut self, event: Event) {
        self.length += 1;
        let index = event.track as usize % TRACK_LANES * 2 + event.family() as usize;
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
    pub(super) fn is_full(&self) -> bool {
        self.length >= 8192
    }

    pub fn seal(&mut self) {
        for lane in &mut self.lanes {
            if lane.len() < run::SHORTEST {
                self.loose.append(lane);
                continue;
            }
            let mut extent = Extent::default();
            lane.iter().for_each(|event| extent.note(event));
            self.extents.push((lane[0].track, extent));
            let mut events = &mut *lane;
            if !events.is_sorted_by_key(Event::moment) {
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

    pub fn clear(&mut self) {
        self.lanes.iter_mut().for_each(Vec::clear);
        self.length = 0;
        self.loose.clear();
        self.extents.clear();
        self.runs.clear();
        self.outliers.clear();
    }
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

/// What must be known of a whole track before it is walked.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub first_start: Option<i64>,
    pub latest: i64,
    pub has_edges: bool,
    pub has_spans: bool,
    /// Start and end of the first and the last `Complete` event in the file.
    outer: Option<[(i64, i64); 2]>,
    starts_fall: bool,
    ends_fall: bool,
}

impl Default for Extent {
    fn default() -> Self {
        Self {
            first_start: None,
            latest: i64::MIN,
            has_edges: false,
            has_spans: false,
            outer: None,
            starts_fall: false,
            ends_fall: false,
        }
    }
}

impl Extent {
    #[inline(always)]
    pub fn note(&mut self, event: &Event) {
        if self.first_start.is_none_or(|first| event.time < first) && !event.is(Kind::End) {
            self.first_start = Some(event.time);
        }
        self.latest = self.latest.max(event.time);
        if event.family() == Family::Edge {
            self.has_edges = true;
            return;
        }
        self.has_spans = true;
        if event.end() != UNFINISHED {
            self.latest = self.latest.max(event.end());
            if event.is(Kind::Complete) {
                self.follow([(event.time, event.end()); 2]);
            }
        }
    }

    /// Adds what comes next in the file.
    pub fn join(&mut self, next: &Self) {
        self.first_start = self.first_start.into_iter().chain(next.first_start).min();
        self.latest = self.latest.max(next.latest);
        self.has_edges |= next.has_edges;
        self.has_spans |= next.has_spans;
        self.starts_fall |= next.starts_fall;
        self.ends_fall |= next.ends_fall;
        if let Some(outer) = next.outer {
            self.follow(outer);
        }
    }

    #[inline(always)]
    fn follow(&mut self, [first, last]: [(i64, i64); 2]) {
        let [_, previous] = self.outer.get_or_insert([first; 2]);
        self.starts_fall |= first.0 < previous.0;
        self.ends_fall |= first.1 < previous.1;
        *previous = last;
    }

    pub fn has_events(&self) -> bool {
        self.has_edges || self.has_spans
    }

    pub fn is_written_as_calls_end(&self) -> bool {
        self.starts_fall && !self.ends_fall
    }
}
