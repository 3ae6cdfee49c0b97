//! When each track ran: what a file says of it, and the clock that the walk makes of that.
//!
//! A file has [`switches`] of its tracks in and out, or [`readings`] of their CPU clocks. Both are
//! stored and sorted as edges are. On a [`single_core`], the switches follow from the calls.

mod clock;
mod cursor;
mod readings;
mod single_core;
mod switches;

use std::ops::Range;

use self::clock::TrackClock;
pub use self::single_core::SharedCore;
use super::{Batch, Event, Kind, Store, Stores};
use crate::base::error::Result;
use crate::base::ids::{Id, SymbolId, TrackId};
use crate::base::limits;
use crate::base::options::Options;
use crate::walk::RunClock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    In,
    Out,
}

impl Switch {
    /// As it is stored: a time on the CPU begins and ends as a call does.
    pub fn edge(self, track: TrackId, time: i64, position: u64) -> Event {
        let kind = if self == Self::In { Kind::Begin } else { Kind::End };
        Event::edge(kind, track, SymbolId(0), time, position)
    }
}

/// What one block of a file says about when its tracks ran.
#[derive(Default)]
pub struct RunningBatch {
    switches: Batch,
    readings: Batch,
    has_switch_out: bool,
}

impl RunningBatch {
    pub fn push_switch(&mut self, switch: Switch, track: TrackId, time: i64, position: u64) {
        self.has_switch_out |= switch == Switch::Out;
        self.switches.push(switch.edge(track, time, position));
    }

    /// At `time`, the track's CPU clock showed `value`. An absurd value is no reading.
    pub fn push_reading(&mut self, track: TrackId, time: i64, value: i64) {
        if let Some(edge) = readings::edge(track, time, value) {
            self.readings.push(edge);
        }
    }

    /// Moves the switches so much further on in the file.
    pub fn shift(&mut self, distance: u64) {
        self.switches.shift(distance);
    }

    pub fn clear(&mut self) {
        self.switches.clear();
        self.readings.clear();
        self.has_switch_out = false;
    }
}

/// What a file has said so far about when its tracks ran.
pub struct Running {
    switches: Store,
    readings: Store,
    /// For readers that work on a single thread.
    batch: RunningBatch,
    has_switches: bool,
    has_switch_out: bool,
    has_readings: bool,
    /// By track: the time from which a lack of switches means that it ran.
    watched: Vec<Option<i64>>,
    watches_all: bool,
}

impl Running {
    /// It shares the budget of the `stores`.
    pub fn beside(stores: &Stores) -> Self {
        Self {
            switches: stores.edges.sibling(),
            readings: stores.edges.sibling(),
            batch: RunningBatch::default(),
            has_switches: false,
            has_switch_out: false,
            has_readings: false,
            watched: Vec::new(),
            watches_all: false,
        }
    }

    /// Where a reader that works on a single thread may put a few switches or readings.
    pub fn batch(&mut self) -> Result<&mut RunningBatch> {
        if self.batch.switches.is_full() || self.batch.readings.is_full() {
            self.flush()?;
        }
        Ok(&mut self.batch)
    }

    pub fn flush(&mut self) -> Result<()> {
        let mut batch = std::mem::take(&mut self.batch);
        self.absorb(&mut batch)?;
        self.batch = batch;
        Ok(())
    }

    /// Empties a batch.
    pub fn absorb(&mut self, batch: &mut RunningBatch) -> Result<()> {
        self.has_switches |= batch.switches.length > 0;
        self.has_readings |= batch.readings.length > 0;
        self.has_switch_out |= std::mem::take(&mut batch.has_switch_out);
        self.switches.add_batch(&mut batch.switches)?;
        self.readings.add_batch(&mut batch.readings)
    }

    pub fn has_switches(&self) -> bool {
        self.has_switches || self.batch.switches.length > 0
    }

    /// Says that from `time` on the file has every switch of this track, even if that is none.
    pub fn watch(&mut self, track: TrackId, time: i64) -> Result<()> {
        limits::lengthen(&mut self.watched, track.index() + 1, None)?;
        self.watched[track] = Some(time);
        Ok(())
    }

    /// Says that a file which switches any track out does so for all.
    pub fn watch_all(&mut self) {
        self.watches_all = true;
    }

    /// Whether the CPU time of any track is known. All must have been flushed.
    pub fn knows_any(&self) -> bool {
        self.has_readings || self.has_switch_out || self.watched.iter().any(Option::is_some)
    }

    /// The clock of a walk that takes the rising tracks of one of the `passes`, and then those of
    /// the other.
    pub fn into_clock(
        self,
        passes: [&[TrackId]; 2],
        window: Range<i64>,
        options: &Options,
    ) -> Result<Box<dyn RunClock>> {
        Ok(Box::new(TrackClock::new(self, passes, window, options)?))
    }
}
