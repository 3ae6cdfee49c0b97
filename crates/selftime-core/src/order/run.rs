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

/// The fast path: the edges of one track as one run, if they are sorted and lie close together.
pub fn pack_sorted_edges(edges: &[Event]) -> Option<Run> {
    let first = edges.first().filter(|first| first.family() == Family::Edge)?;
    let base = Base { time: first.time, mark: first.mark.wrapping_sub(1 << 31) };
    let (mut previous, mut misfit) = (0, 0);
    let pack = |edge: &Event| {
        let (time, mark) =
            (edge.time.wrapping_sub(base.time) as u64, edge.mark.wrapping_sub(base.mark));
        let moment = time << 32 | mark;
        misfit |=
            (time | mark) >> 32 | u64::from(std::mem::replace(&mut previous, moment) > moment);
        Packed { time: time as u32, duration: 0, mark: mark as u32, symbol: edge.symbol }
    };
    let events = edges.iter().map(pack).collect();
    // Near the greatest time, a difference that has wrapped can be small too.
    let fits = misfit == 0 && first.time.checked_add(u32::MAX.into()).is_some();
    fits.then_some(Run { track: first.track, family: Family::Edge, base, events })
}

/// Packs sorted events of one track and family. What fits into no run goes to `outliers`.
pub fn pack(mut events: &[Event], runs: &mut Vec<Run>, outliers: &mut Vec<Event>) {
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
