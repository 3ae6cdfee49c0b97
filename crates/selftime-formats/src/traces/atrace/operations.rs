//! Async slices. They do not nest: a begin whose operation is open already says nothing new.

use std::collections::HashSet;

use super::mark::AsyncMark;
use selftime_core::base::error::Result;
use selftime_core::base::ids::TrackId;
use selftime_core::base::names::Shared;
use selftime_core::base::note::NoteKind;
use selftime_core::collect::{SymbolTable, Tracks};
use selftime_core::order::{ANY_NAME, Event, Kind};

pub(super) const BEGIN_REPEATED: NoteKind = NoteKind {
    name: "async-begin-repeated",
    words: |note| {
        format!("{} begin(s) of an async slice that is open already are left out", note.count)
            .into()
    },
};

/// Perfetto writes each CPU's marks in bundles of their own, so marks wait to be put in order. The
/// number is no share of the memory budget, since no result may depend on that.
const MOST_WAITING: usize = 1 << 17;

#[derive(Default)]
pub(super) struct Operations {
    waiting: Vec<Event>,
    open: HashSet<TrackId, foldhash::fast::RandomState>,
    pub repeated_begins: u64,
}

impl AsyncMark<'_> {
    pub fn edge(
        &self,
        symbols: &SymbolTable,
        tracks: &Shared<Tracks>,
        time: i64,
        position: u64,
    ) -> Result<Event> {
        let [pid, group, cookie] = [self.pid, self.group, self.cookie].map(String::from_utf8_lossy);
        let track = tracks.lock().operation(&group, &cookie, &pid)?;
        tracks.lock().set_owner(track, &pid);
        Ok(match self.is_begin {
            true => Event::edge(Kind::Begin, track, symbols.named(self.name)?, time, position),
            false => Event::edge(Kind::End, track, ANY_NAME, time, position),
        })
    }
}

impl Operations {
    /// Takes an edge, and gives those that need wait no longer.
    pub fn push(&mut self, edge: Event) -> Vec<Event> {
        self.waiting.push(edge);
        if self.waiting.len() < MOST_WAITING { Vec::new() } else { self.release(MOST_WAITING / 2) }
    }

    pub fn release_all(&mut self) -> Vec<Event> {
        self.release(self.waiting.len())
    }

    fn release(&mut self, count: usize) -> Vec<Event> {
        self.waiting.sort_by_key(Event::moment);
        let mut edges: Vec<_> = self.waiting.drain(..count).collect();
        edges.retain(|edge| match edge.is(Kind::Begin) {
            true => self.open.insert(edge.track),
            false => {
                self.open.remove(&edge.track);
                true
            }
        });
        self.repeated_begins += (count - edges.len()) as u64;
        edges
    }
}
