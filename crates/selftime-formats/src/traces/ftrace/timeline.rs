//! Gives one task's calls times at which they have just their self times.
//!
//! Mostly it does not matter where in a call its callees lie, so they lie back to back:
//!
//! ```text
//! by timestamps   [ self [callee] self [callee] self ]
//! back to back    [[callee][callee]  self self self  ]
//! ```
//!
//! A window of time needs the first, as does a report of starts or idle time. A call's entry then
//! waits for its exit, since the gaps between its callees must fit into its self time.

use selftime_core::base::error::Result;
use selftime_core::base::ids::{SymbolId, TrackId};
use selftime_core::base::limits;
use selftime_core::order::{ANY_NAME, Batch, Event, Kind};

enum Waiting {
    Entry { symbol: SymbolId, time: Option<i64>, self_time: u64 },
    Exit { self_time: u64 },
}

/// How much self time an open call has for gaps between callees, and how much of it is used.
struct Room {
    all: u64,
    used: u64,
}

pub(super) struct Timeline {
    track: TrackId,
    uses_timestamps: bool,
    waiting: Vec<Waiting>,
    rooms: Vec<Room>,
    /// How many entries and exits have been placed, and the time of the latest.
    placed: u64,
    now: i64,
}

impl Timeline {
    pub fn new(track: TrackId, uses_timestamps: bool) -> Self {
        Self { track, uses_timestamps, waiting: Vec::new(), rooms: Vec::new(), placed: 0, now: 0 }
    }

    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    /// Gives the number of the entry.
    #[inline(always)]
    pub fn begin(&mut self, symbol: SymbolId, time: Option<i64>, batch: &mut Batch) -> u64 {
        let entry = self.placed + self.waiting.len() as u64;
        match self.uses_timestamps {
            true => self.waiting.push(Waiting::Entry { symbol, time, self_time: 0 }),
            false => self.put(Kind::Begin, symbol, batch),
        }
        entry
    }

    #[inline(always)]
    pub fn end(&mut self, entry: u64, self_time: u64, batch: &mut Batch) -> Result<()> {
        if !self.uses_timestamps {
            self.now = later(self.now, self_time)?;
            self.put(Kind::End, ANY_NAME, batch);
            return Ok(());
        }
        let index = entry.checked_sub(self.placed);
        if let Some(Waiting::Entry { self_time: room, .. }) =
            index.and_then(|index| self.waiting.get_mut(index as usize))
        {
            *room = self_time;
        }
        self.waiting.push(Waiting::Exit { self_time });
        Ok(())
    }

    /// An event's position only keeps the order within an instant.
    #[inline(always)]
    fn put(&mut self, kind: Kind, symbol: SymbolId, batch: &mut Batch) {
        batch.push(Event::edge(kind, self.track, symbol, self.now, self.placed));
        self.placed += 1;
    }

    /// Places what waits. The callees of a call that is still open lie back to back.
    pub fn place(&mut self, batch: &mut Batch) -> Result<()> {
        for waiting in std::mem::take(&mut self.waiting) {
            match waiting {
                Waiting::Entry { symbol, time, self_time } => {
                    if self.placed == 0 {
                        self.now = time.unwrap_or(0);
                    }
                    let mut gap = time.unwrap_or(self.now).max(self.now).abs_diff(self.now);
                    if let Some(room) = self.rooms.last_mut() {
                        gap = gap.min(room.all - room.used);
                        room.used += gap;
                    }
                    self.now = later(self.now, gap)?;
                    self.rooms.push(Room { all: self_time, used: 0 });
                    self.put(Kind::Begin, symbol, batch);
                }
                Waiting::Exit { self_time } => {
                    let used = self.rooms.pop().map_or(0, |room| room.used);
                    self.now = later(self.now, self_time - used)?;
                    self.put(Kind::End, ANY_NAME, batch);
                }
            }
        }
        Ok(())
    }
}

#[inline(always)]
pub(super) fn later(time: i64, by: u64) -> Result<i64> {
    time.checked_add_unsigned(by).filter(|&later| later < i64::MAX).ok_or_else(limits::overflow)
}
