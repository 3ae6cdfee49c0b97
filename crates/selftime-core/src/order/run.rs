//! A sorted stretch of one track's events, packed to half their size.

use bytemuck::{Pod, Zeroable};

use super::event::{Event, Family};
use crate::base::ids::{SymbolId, TrackId};

/// Fewer events are not worth an entry in a store's index.
pub const SHORTEST: usize = 24;

/// An event as differences from its run's base.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Packed {
    time: u32,
    duration: u32,
    mark: u32,
    symbol: SymbolId,
}

#[derive(Clone, Copy, Debug)]
pub struct Base {
    pub time: i64,
    pub mark: u64,
}

pub struct Run {
    pub track: TrackId,
    pub family: Family,
    pub base: Base,
    pub events: Vec<Packed>,
}

impl Base {
    /// `None` where a difference is too large, as the length of a call over 4 seconds is.
    #[inline(always)]
    fn pack(self, event: &Event, family: Family) -> Option<Packed> {
        let time = event.time.wrapping_sub(self.time) as u64;
        let mark = event.mark.wrapping_sub(self.mark);
        let duration =
            if family == Family::Span { event.end().wrapping_sub(event.time) as u64 } else { 0 };
        ((time | mark | duration) <= u32::MAX.into()).then_some(Packed {
            time: time as u32,
            duration: duration as u32,
            mark: mark as u32,
            symbol: event.symbol,
        })
    }

    #[inline(always)]
    pub fn unpack(self, packed: &Packed, track: TrackId, family: Family) -> Event {
        let time = self.time.wrapping_add(packed.time.into());
        let mark = self.mark.wrapping_add(packed.mark.into());
        let rank = match family {
            Family::Edge => mark as i64,
            Family::Span => !time.wrapping_add(packed.duration.into()),
        };
        Event { time, rank, mark, symbol: packed.symbol, track }
    }
}

/// Sorts and packs the events of one track and family.
#[derive(Default)]
pub struct Packer {
    pub runs: Vec<Run>,
    /// What fits into no run.
    pub outliers: Vec<Event>,
    sorted: Vec<Event>,
    stack: Vec<(i128, usize)>,
}

impl Packer {
    pub fn pack(&mut self, events: &[Event]) {
        let Self { runs, outliers, sorted, stack } = self;
        if events.is_sorted_by_key(Event::moment) {
            return pack_sorted(events, runs, outliers);
        }
        sort_nested(events, sorted, stack);
        sort_by_moment(sorted);
        pack_sorted(sorted, runs, outliers);
    }
}

#[inline(never)]
pub fn sort_by_moment(events: &mut [Event]) {
    events.sort_unstable_by_key(Event::moment);
}

/// Puts calls that were written as they ended in the order of their starts, in linear time: read
/// backwards, a parent comes before its children and waits on a stack until they are out. Any
/// other order comes out as some permutation, which the caller's sort then finishes.
fn sort_nested(events: &[Event], sorted: &mut Vec<Event>, stack: &mut Vec<(i128, usize)>) {
    sorted.resize(events.len(), Event::zeroed());
    stack.resize(events.len() + 1, (i128::MIN, 0));
    let (mut unread, mut unwritten) = (events.len(), events.len());
    // Each round pushes or pops. It does not branch on which, since no processor can predict that.
    while unread > 0 {
        let (depth, next) = (unwritten - unread, events[unread - 1].moment());
        let (top, index) = stack[depth];
        (sorted[unwritten - 1], stack[depth + 1]) = (events[index], (next, unread - 1));
        unwritten -= usize::from(top > next);
        unread -= usize::from(top <= next);
    }
    for (place, &(_, index)) in sorted.iter_mut().zip(&stack[1..=unwritten]) {
        *place = events[index];
    }
}

fn pack_sorted(mut events: &[Event], runs: &mut Vec<Run>, outliers: &mut Vec<Event>) {
    while let Some(first) = events.first() {
        let reach = first.time.saturating_add(u32::MAX.into());
        let (near, rest) = events.split_at(events.partition_point(|event| event.time <= reach));
        events = rest;
        if near.len() < SHORTEST {
            outliers.extend(near);
            continue;
        }
        // The other events of a block lie close to this one in the file, on either side.
        let base = Base { time: first.time, mark: near[near.len() / 2].mark.wrapping_sub(1 << 31) };
        let family = first.family();
        let mut packed = Vec::with_capacity(near.len());
        for event in near {
            match base.pack(event, family) {
                Some(event) => packed.push(event),
                None => outliers.push(*event),
            }
        }
        runs.push(Run { track: first.track, family, base, events: packed });
    }
}
