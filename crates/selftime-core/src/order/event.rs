//! The one event that every reader produces.

use super::Switch;
use crate::base::ids::{SymbolId, TrackId};
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

/// The symbol of an end that closes whatever is innermost.
pub const ANY_NAME: SymbolId = SymbolId(u32::MAX);

/// The end of a span that lasts to its track's latest timestamp.
pub const UNFINISHED: i64 = i64::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Begin,
    End,
    /// A call that the file states whole, as Chrome's `X` does.
    Complete,
    /// clang's `Source`, which crosses other calls by design.
    Source,
    /// A begin and its end, on a track that has spans too.
    Pair,
    /// Such a begin without an end of its own, which lasts until its caller or its track ends.
    UnclosedPair,
    /// A track gets a CPU, or leaves it. These are no calls, and are stored apart from those.
    SwitchIn,
    SwitchOut,
}

/// Edges and spans are stored apart, since they are put in order differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Edge,
    Span,
}

const KIND_BITS: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Event {
    pub time: i64,
    /// Orders the events of one instant: edges as in the file, spans with the longest first.
    pub rank: i64,
    /// The position in the file, and below it the kind.
    pub mark: u64,
    pub symbol: SymbolId,
    pub track: TrackId,
}

impl Event {
    #[inline(always)]
    pub fn edge(kind: Kind, track: TrackId, symbol: SymbolId, time: i64, position: u64) -> Self {
        let mark = position << KIND_BITS | kind as u64;
        Self { time, rank: mark as i64, mark, symbol, track }
    }

    #[inline(always)]
    pub fn span(
        kind: Kind,
        track: TrackId,
        symbol: SymbolId,
        times: Range<i64>,
        position: u64,
    ) -> Self {
        Self { rank: !times.end, ..Self::edge(kind, track, symbol, times.start, position) }
    }

    #[inline(always)]
    pub fn is(&self, kind: Kind) -> bool {
        self.mark % (1 << KIND_BITS) == kind as u64
    }

    #[inline(always)]
    pub fn family(&self) -> Family {
        if self.mark % (1 << KIND_BITS) <= Kind::End as u64 { Family::Edge } else { Family::Span }
    }

    #[inline(always)]
    pub fn switch(&self) -> Option<Switch> {
        let is_switch = self.mark % (1 << KIND_BITS) >= Kind::SwitchIn as u64;
        is_switch.then(|| if self.is(Kind::SwitchIn) { Switch::In } else { Switch::Out })
    }

    pub fn position(&self) -> u64 {
        self.mark >> KIND_BITS
    }

    /// Of a span.
    pub fn end(&self) -> i64 {
        !self.rank
    }

    /// The order within a track, as one number so that comparing takes no branch.
    #[inline(always)]
    pub fn moment(&self) -> i128 {
        i128::from(self.time) << 64 | i128::from(self.rank as u64 ^ 1 << 63)
    }

    pub fn is_unfinished(&self) -> bool {
        self.family() == Family::Span && self.end() == UNFINISHED
    }

    /// It never falls on a track that is in order. Spans that start together may come in any order.
    #[inline(always)]
    pub fn order(&self) -> i128 {
        match self.family() {
            Family::Edge => self.moment(),
            Family::Span => Self::order_of_start(self.time),
        }
    }

    pub fn order_of_start(time: i64) -> i128 {
        i128::from(time) << 64
    }

    /// The order across tracks.
    #[inline(always)]
    pub fn key(&self) -> (TrackId, i128) {
        (self.track, self.moment())
    }
}
