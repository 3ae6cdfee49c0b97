//! What the records of one block come to, in either mode.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::clock::Clock;
use selftime_core::base::error::{Error, Position, Result};
use selftime_core::base::ids::{SymbolId, TrackId};
use selftime_core::base::names::Shared;
use selftime_core::base::problem::{ProblemKind, Problems};
use selftime_core::base::symbols::xray_name;
use selftime_core::collect::{SymbolTable, Trace, Tracks};
use selftime_core::order::{Batch, Event, Kind};

/// By the number that both modes give them. A tail call leaves its caller before it enters, so the
/// two are siblings.
const KINDS: [Kind; 4] = {
    let [entry, exit, tail_exit, entry_with_argument] =
        [Kind::Begin, Kind::End, Kind::End, Kind::Begin];
    [entry, exit, tail_exit, entry_with_argument]
};

/// Ids count from 1, so a table holds those of most programs.
const DENSE_IDS: usize = 1 << 18;

pub(super) struct Events<'a> {
    clock: Clock,
    symbols: &'a SymbolTable,
    tracks: &'a Shared<Tracks>,
    /// By id.
    known_symbols: Vec<Option<SymbolId>>,
    /// By pid and tid.
    known_tracks: HashMap<[u32; 2], TrackId, RandomState>,
    pub batch: Batch,
    pub problems: Problems,
    failure: Option<Error>,
}

impl<'a> Events<'a> {
    pub fn new(clock: Clock, symbols: &'a SymbolTable, tracks: &'a Shared<Tracks>) -> Self {
        let (known_symbols, known_tracks, batch, problems, failure) = Default::default();
        Self { clock, symbols, tracks, known_symbols, known_tracks, batch, problems, failure }
    }

    pub fn is_kind(kind: u8) -> bool {
        usize::from(kind) < KINDS.len()
    }

    #[inline(always)]
    pub fn add(&mut self, track: TrackId, kind: u8, id: u32, cycles: u64, offset: u64) {
        let (Some(&kind), Some(time)) = (KINDS.get(usize::from(kind)), self.clock.time(cycles))
        else {
            return self.report_invalid(offset);
        };
        let symbol = match self.known_symbols.get(id as usize) {
            Some(&Some(symbol)) => symbol,
            _ => self.new_symbol(id),
        };
        self.batch.push(Event::edge(kind, track, symbol, time, offset));
    }

    #[cold]
    fn new_symbol(&mut self, id: u32) -> SymbolId {
        let (symbol, index) = (self.symbols.named(xray_name(id).as_bytes()), id as usize);
        if index < DENSE_IDS {
            self.known_symbols.resize(self.known_symbols.len().max(index + 1), None);
            self.known_symbols[index] = symbol.as_ref().ok().copied();
        }
        self.or_fail(symbol)
    }

    pub fn track(&mut self, ids @ [pid, tid]: [u32; 2]) -> TrackId {
        if let Some(&track) = self.known_tracks.get(&ids) {
            return track;
        }
        let track = self.tracks.lock().thread(&pid.to_string(), &tid.to_string());
        self.known_tracks.extend(track.iter().map(|&track| (ids, track)));
        self.or_fail(track)
    }

    /// An error counts only once the block is known to begin at a record.
    fn or_fail<T: Default>(&mut self, result: Result<T>) -> T {
        result.unwrap_or_else(|error| {
            self.failure.get_or_insert(error);
            T::default()
        })
    }

    #[cold]
    pub fn report_invalid(&mut self, offset: u64) {
        self.problems.report(ProblemKind::InvalidEvent, Position::Byte(offset));
    }

    pub fn clear(&mut self) {
        self.batch.clear();
        (self.problems, self.failure) = Default::default();
    }

    pub fn hand_over(&mut self, trace: &mut Trace) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)?;
        trace.problems.merge(std::mem::take(&mut self.problems));
        trace.absorb(&mut self.batch)
    }
}
