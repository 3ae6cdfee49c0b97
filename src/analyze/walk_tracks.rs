//! Walks the stored tracks of a trace on all cores, a piece at a time.
//!
//! ```text
//! in turns:      take a piece                         pair or sweep its loose events
//! side by side:               unpack and outline it                                    walk it
//! ```

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use super::pairs_as_spans::PairsAsSpans;
use selftime_core::base::error::{Error, Result};
use selftime_core::base::ids::{SymbolId, TrackId};
use selftime_core::base::limits::DEPTH;
use selftime_core::base::options::Options;
use selftime_core::base::progress::Stage;
use selftime_core::base::threads::{self, Turns, lock};
use selftime_core::collect::{FileLabel, SymbolTable, Tracks};
use selftime_core::order::{
    Batch, Event, Extent, Family, Kind, Leg, Pairing, Piece, Reader, Running, Sequence, Store,
    Stores, outline,
};
use selftime_core::profile::Origin;
use selftime_core::walk::Stretch;

/// A piece has an event for so many bytes of a block, and so stays in a core's cache too.
const BYTES_PER_EVENT: usize = 64;

/// Fewer pieces than this are not worth starting threads for.
const FEWEST_SHARED_PIECES: usize = 16;

pub(super) struct Plan<'a> {
    pub options: &'a Options,
    pub file: FileLabel<'a>,
    pub symbols: &'a SymbolTable,
    /// By symbol, its bare name; empty where each symbol is its own.
    pub names: Arc<[SymbolId]>,
    pub tracks: &'a Tracks,
    pub extents: &'a [Extent],
    pub device_tracks: &'a BTreeSet<TrackId>,
    pub events: usize,
    /// Launches, and the arguments of single calls, are looked up by their positions.
    pub needs_positions: bool,
}

/// The tracks of one store that are still to be handed out.
struct Supply<'a> {
    reader: &'a mut Reader,
    family: Family,
    tracks: &'a [TrackId],
    is_within_track: bool,
    next_number: u64,
}

/// What the threads take turns at.
struct Joint<'a> {
    sequence: &'a mut Sequence,
    failure: Option<Error>,
}

impl Plan<'_> {
    /// Walks the `selected` tracks, which rise, or what the `sequence` has left of them.
    pub fn walk(
        &self,
        selected: &[TrackId],
        Stores { edges, mut spans }: Stores,
        running: Option<Running>,
        sequence: &mut Sequence,
    ) -> Result<()> {
        let (of_spans, of_edges): (Vec<_>, Vec<_>) = selected.iter().partition(|&&track| {
            self.extents[track].has_spans || self.symbols.ends_have_attributes()
        });
        if let Some(running) = running {
            let clock = |window| running.into_clock([&of_edges, &of_spans], window, self.options);
            sequence.to.dispatcher.set_run_clock(clock)?;
        }
        sequence.names = Arc::clone(&self.names);
        let mut edges = edges.into_reader()?;

        // The store gives its tracks in one order, whatever becomes of them.
        let is_walked_as_edges = |track: &TrackId| of_edges.binary_search(track).is_ok();
        for tracks in selected.chunk_by(|a, b| is_walked_as_edges(a) == is_walked_as_edges(b)) {
            if is_walked_as_edges(&tracks[0]) {
                self.walk_store(&mut edges, Family::Edge, tracks, sequence)?;
            } else {
                self.turn_into_spans(&mut edges, tracks, &mut spans, sequence)?;
            }
        }
        drop(edges);
        self.walk_store(&mut spans.into_reader()?, Family::Span, &of_spans, sequence)
    }

    fn piece_length(&self) -> usize {
        (self.options.resources.block_size / BYTES_PER_EVENT).max(1)
    }

    fn turn_into_spans(
        &self,
        edges: &mut Reader,
        tracks: &[TrackId],
        spans: &mut Store,
        sequence: &mut Sequence,
    ) -> Result<()> {
        let (symbols, reporter, mut events) = (self.symbols, &mut sequence.to.reporter, Vec::new());
        let mut calls =
            PairsAsSpans { track: tracks[0], symbols, batch: Batch::default(), spans, reporter };
        for &track in tracks {
            let mut pairing = Pairing::new(Arc::clone(&self.names));
            calls.track = track;
            edges.begin_track(track)?;
            while edges.peek().is_some() {
                self.options.resources.progress.check()?;
                edges.take(self.piece_length())?.unpack(&mut events);
                pairing.take(&events, &mut calls)?;
            }
            sequence.has_open_calls |= pairing.finish(self.extents[track].latest, &mut calls)?;
        }
        calls.spans.add_batch(&mut calls.batch)
    }

    fn walk_store(
        &self,
        reader: &mut Reader,
        family: Family,
        tracks: &[TrackId],
        sequence: &mut Sequence,
    ) -> Result<()> {
        let is_long =
            !tracks.is_empty() && self.events >= FEWEST_SHARED_PIECES * self.piece_length();
        let jobs = if is_long { self.options.resources.jobs() } else { 1 };
        sequence.may_share = jobs > 1;
        let supply = Supply { reader, family, tracks, is_within_track: false, next_number: 0 };
        // Each thread goes on adding to one of the stretches.
        let (supply, idle) =
            (Mutex::new(supply), Mutex::new(std::mem::take(&mut sequence.stretches)));
        let joint = Turns::new(Joint { sequence, failure: None });
        threads::run(jobs, || {
            let mut stretch = lock(&idle).pop().unwrap_or_default();
            if let Err(error) = self.work(&supply, &joint, &mut stretch) {
                joint.out_of_turn().failure.get_or_insert(error);
            }
            lock(&idle).push(stretch);
        });
        let Joint { sequence, failure } = joint.into_inner();
        sequence.stretches = threads::unlocked(idle);
        failure.map_or(Ok(()), Err)
    }

    fn work(
        &self,
        supply: &Mutex<Supply<'_>>,
        joint: &Turns<Joint<'_>>,
        stretch: &mut Stretch,
    ) -> Result<()> {
        let (resources, mut events) = (&self.options.resources, Vec::new());
        let progress = &resources.progress;
        loop {
            progress.check()?;
            let fetch =
                |supply: &mut Supply<'_>| progress.timed(Stage::Fetch, || self.next_piece(supply));
            let Some((number, piece, leg)) = fetch(&mut threads::lock_soon(supply))? else {
                return Ok(());
            };
            let ticket = joint.claim(number);
            progress.timed(Stage::Walk, || {
                piece.unpack(&mut events);
                outline(&mut stretch.outline, &mut events, leg, &self.names, resources.fast_paths);
                if self.needs_positions {
                    stretch.outline.note_positions(&events, |it| (it.position(), it.is(Kind::End)));
                }
            });
            let origin = || {
                let is_device = self.device_tracks.contains(&leg.track);
                let shown =
                    self.options.shows_tracks().then(|| self.tracks.origin(leg.track, self.file));
                Origin { is_device, ..shown.unwrap_or_default() }
            };
            let may_go_on = ticket.take(|Joint { sequence, failure }| {
                if failure.is_none() {
                    let join = || sequence.take(leg, &events, stretch, origin);
                    *failure = progress.timed(Stage::Join, join).err();
                }
                failure.is_none()
            });
            if !may_go_on {
                return Ok(());
            }
            progress.timed(Stage::Walk, || stretch.walk())?;
        }
    }

    /// With its number.
    fn next_piece(&self, supply: &mut Supply<'_>) -> Result<Option<(u64, Piece, Leg<'_>)>> {
        let Some(&track) = supply.tracks.first() else { return Ok(None) };
        // After an error here, no other thread goes on.
        let (tracks, reader) = (std::mem::take(&mut supply.tracks), &mut *supply.reader);
        if !supply.is_within_track {
            reader.begin_track(track)?;
        }
        let mut piece = reader.take(self.piece_length())?;
        // Spans with one interval are put in order together. Those of no length hold no other, so
        // only the steps of the walk would show their order.
        let (extent, family) = (&self.extents[track], supply.family);
        let belong_together = |last: &Event, next: &Event| {
            let times = extent.times_of(last);
            times == extent.times_of(next) && (!times.is_empty() || self.options.extras.steps > 0)
        };
        while family == Family::Span
            && piece
                .last()
                .zip(reader.peek())
                .is_some_and(|(last, next)| belong_together(last, &next))
        {
            DEPTH.check(piece.len().saturating_sub(self.piece_length()))?;
            reader.extend(&mut piece, 1)?;
        }
        let ends_track = reader.peek().is_none();
        (supply.tracks, supply.is_within_track) = (&tracks[ends_track.into()..], !ends_track);
        supply.next_number += 1;
        Ok(Some((supply.next_number - 1, piece, Leg { track, family, extent, ends_track })))
    }
}
