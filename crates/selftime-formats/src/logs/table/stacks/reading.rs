//! A row, once its cells have been read.

use std::ops::Range;

use selftime_core::base::ids::{SymbolId, TrackId};
use selftime_core::order::{Event, Kind, UNFINISHED};

use crate::logs::table::Anchor;

/// The hash of a request's id. Rows without one have [`NO_REQUEST`].
pub type Request = u64;
pub const NO_REQUEST: Request = 0;

/// The length of a call whose end the row leaves blank.
pub const OPEN_ENDED: i64 = -1;

#[derive(Clone, Copy)]
pub struct Reading {
    pub kind: Kind,
    /// In the counts of the table's counter at first, and in time once the block is joined.
    pub time: i64,
    /// Of a whole call.
    pub length: i64,
    pub line: u64,
    pub request: Request,
    pub track: TrackId,
    /// Of a switch that names a task: the track of the rows that name none.
    pub core: TrackId,
    pub symbol: SymbolId,
    /// The symbol without what grouping adds to it. Ends match their starts by this.
    pub name: SymbolId,
}

impl Reading {
    /// Rows share a stack if they agree in this.
    pub fn stack(&self) -> (Request, TrackId) {
        (self.request, self.track)
    }

    /// Of a whole call whose time is its `anchor`.
    #[inline(always)]
    pub fn times(&self, anchor: Anchor) -> Range<i64> {
        match anchor {
            _ if self.length == OPEN_ENDED => self.time..UNFINISHED,
            Anchor::Start => self.time..self.time.saturating_add(self.length),
            Anchor::End => self.time.saturating_sub(self.length)..self.time,
        }
    }

    #[inline(always)]
    pub fn edge(&self, track: TrackId, time: i64) -> Event {
        Event::edge(self.kind, track, self.symbol, time, self.line)
    }
}
