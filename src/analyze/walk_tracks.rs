//! Walks the stored tracks of a trace on all cores, a piece at a time.
//!
//! ```text
//! in turns:      take a piece                         pair or sweep its loose events
//! side by side:               unpack and outline it                                    walk it
//! ```

use std::sync::Mutex;

use super::pairs_as_spans::PairsAsSpans;
use selftime_core::base::error::{Error, Result};
use selftime_core::base::ids::{SymbolId, TrackId};
use selftime_core::base::limits::DEPTH;
use selftime_core::base::options::Options;
use selftime_core::base::progress::Stage;
use selftime_core::base::threads::{self, Turns, lock};
use selftime_core::collect::{FileLabel, SymbolTable, Tracks};
use selftime_core::order::{
    Batch, Event, Extent, Kind, Pairing, Piece, Reader, Running, Store, Stores, Sweep, ToWalk,
    outline_edges, outline_spans,
};
use selftime_core::profile::Profile;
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
    pub names: Vec<SymbolId>,
    pub tracks: &'a Tracks,
    pub extents: &'a [Extent],
    pub events: usize,
    /// Launches, and the arguments of single calls, are looked up by their positions.
    pub needs_positions: bool,
}

/// The tracks of one store that are still to be handed out.
struct Supply<'a> {
    reader: Reader,
    tracks: &'a [TrackId],
    is_within_track: bool,
    next_number: u64,
}

struct Task {
    piece: Piece,
    track: TrackId,
    ends_track: bool,
}

enum Order<'p, 'a> {
    Edges(Pairing<'p, ToWalk<'a>>),
    Spans(Sweep<'p>),
}

/// What the pieces go through one after the other.
struct Sequence<'p, 'a> {
    to: ToWalk<'a>,
    /// Of the present track.
    order: Option<Order<'p, 'a>>,
    has_open_calls: bool,
    failure: Option<Error>,
}

impl<'a> Plan<'a> {
    /// Walks the `selected` tracks, which rise. Also says whether calls were open at the end of one.
    pub fn walk(
        &self,
        selected: &[TrackId],
        stores: Stores,
        running: Option<Running>,
        mut to: ToWalk<'a>,
    ) -> Result<(Profile, bool)> {
        let Stores { edges, mut spans } = stores;
        let (of_spans, of_edges): (Vec<_>, Vec<_>) = selected.iter().partition(|&&track| {
            self.extents[track].has_spans || self.symbols.ends_have_attributes()
        });
        if let Some(running) = running {
            let clock = |window| running.into_clock([&of_edges, &of_spans], window, self.options);
            to.dispatcher.set_run_clock(clock)?;
        }
        let mut sequence = Sequence { to, order: None, has_open_calls: false, failure: None };
        let (mut edges, mut stretches) = (edges.into_reader()?, Vec::new());

        // The store gives its tracks in one order, whatever becomes of them.
        let is_walked_as_edges = |track: &TrackId| of_edges.binary_search(track).is_ok();
        for tracks in selected.chunk_by(|a, b| is_walked_as_edges(a) == is_walked_as_edges(b)) {
            if is_walked_as_edges(&tracks[0]) {
                (edges, sequence) =
                    self.walk_store(edges, tracks, false, sequence, &mut stretches)?;
            } else {
                self.turn_into_spans(&mut edges, tracks, &mut spans, &mut sequence)?;
            }
        }
        drop(edges);
        (_, sequence) =
            self.walk_store(spans.into_reader()?, &of_spans, true, sequence, &mut stretches)?;

        let ToWalk { dispatcher, reporter } = sequence.to;
        let progress = &self.options.resources.progress;
        let mut profile = progress.timed(Stage::Merge, || dispatcher.finish(stretches))?;
        profile.diagnostics.add_problems(reporter.problems);
        profile.diagnostics.add_notes(reporter.notes);
        Ok((profile, sequence.has_open_calls))
    }

    fn piece_length(&self) -> usize {
        (self.options.resources.block_size / BYTES_PER_EVENT).max(1)
    }

    fn turn_into_spans(
        &self,
        edges: &mut Reader,
        tracks: &[TrackId],
        spans: &mut Store,
        sequence: &mut Sequence<'_, 'a>,
    ) -> Result<()> {
        let (symbols, reporter, mut events) = (self.symbols, &mut sequence.to.reporter, Vec::new());
        let mut calls =
            PairsAsSpans { track: tracks[0], symbols, batch: Batch::default(), spans, reporter };
        for &track in tracks {
            let mut pairing = Pairing::new(&self.names);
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

    /// Each thread goes on adding to one of the `stretches`.
    fn walk_store<'p>(
        &'p self,
        reader: Reader,
        tracks: &[TrackId],
        are_spans: bool,
        sequence: Sequence<'p, 'a>,
        stretches: &mut Vec<Stretch<'a>>,
    ) -> Result<(Reader, Sequence<'p, 'a>)> {
        let resources = &self.options.resources;
        let is_long =
            !tracks.is_empty() && self.events >= FEWEST_SHARED_PIECES * self.piece_length();
        let jobs = if is_long { resources.jobs() } else { 1 };
        let supply = Mutex::new(Supply { reader, tracks, is_within_track: false, next_number: 0 });
        let (sequence, idle) = (Turns::new(sequence), Mutex::new(stretches));
        threads::run(jobs, || {
            let mut stretch = lock(&idle).pop().unwrap_or_default();
            if let Err(error) = self.work(&supply, are_spans, jobs > 1, &sequence, &mut stretch) {
                sequence.out_of_turn().failure.get_or_insert(error);
            }
            lock(&idle).push(stretch);
        });
        let (supply, mut sequence) = (threads::unlocked(supply), sequence.into_inner());
        sequence.failure.take().map_or(Ok((supply.reader, sequence)), Err)
    }

    fn work<'p>(
        &'p self,
        supply: &Mutex<Supply<'_>>,
        are_spans: bool,
        may_share: bool,
        sequence: &Turns<Sequence<'p, 'a>>,
        stretch: &mut Stretch<'a>,
    ) -> Result<()> {
        let (resources, mut events) = (&self.options.resources, Vec::new());
        let progress = &resources.progress;
        loop {
            progress.check()?;
            let fetch = |supply: &mut Supply<'_>| {
                progress.timed(Stage::Fetch, || self.next_task(supply, are_spans))
            };
            let Some((number, Task { piece, track, ends_track })) =
                fetch(&mut threads::lock_soon(supply))?
            else {
                return Ok(());
            };
            let turn = sequence.claim(number);
            progress.timed(Stage::Walk, || {
                piece.unpack(&mut events);
                if are_spans {
                    self.extents[track].order_equal_spans(&mut events);
                }
                match (resources.fast_paths, are_spans) {
                    (false, _) => stretch.outline.of_nothing(events.len()),
                    (true, true) => outline_spans(&mut stretch.outline, &events),
                    (true, false) => outline_edges(&mut stretch.outline, &events, &self.names),
                }
                if self.needs_positions {
                    stretch.outline.note_positions(&events, |it| (it.position(), it.is(Kind::End)));
                }
            });
            let may_go_on = turn.take(|sequence| {
                if sequence.failure.is_none() {
                    let join = || {
                        self.begin_stretch(sequence, track, are_spans, may_share)?;
                        sequence.take(&events, stretch, ends_track.then_some(&self.extents[track]))
                    };
                    sequence.failure = progress.timed(Stage::Join, join).err();
                }
                sequence.failure.is_none()
            });
            if !may_go_on {
                return Ok(());
            }
            progress.timed(Stage::Walk, || stretch.walk())?;
        }
    }

    fn next_task(&self, supply: &mut Supply<'_>, are_spans: bool) -> Result<Option<(u64, Task)>> {
        let Some(&track) = supply.tracks.first() else { return Ok(None) };
        // After an error here, no other thread goes on.
        let (tracks, reader) = (std::mem::take(&mut supply.tracks), &mut supply.reader);
        if !supply.is_within_track {
            reader.begin_track(track)?;
        }
        let mut piece = reader.take(self.piece_length())?;
        // Spans with one interval are put in order together. Those of no length hold no other, so
        // only the steps of the walk would show their order.
        let extent = &self.extents[track];
        let belong_together = |last: &Event, next: &Event| {
            let times = extent.times_of(last);
            times == extent.times_of(next) && (!times.is_empty() || self.options.extras.steps > 0)
        };
        while are_spans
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
        Ok(Some((supply.next_number - 1, Task { piece, track, ends_track })))
    }

    fn begin_stretch<'p>(
        &'p self,
        sequence: &mut Sequence<'p, 'a>,
        track: TrackId,
        are_spans: bool,
        may_share: bool,
    ) -> Result<()> {
        let dispatcher = &mut sequence.to.dispatcher;
        if sequence.order.is_none() {
            let origin = self.options.shows_tracks().then(|| self.tracks.origin(track, self.file));
            dispatcher.begin_track(origin.unwrap_or_default())?;
            dispatcher.begin_run_clock(track)?;
            dispatcher.begin_launches(track);
        }
        let order = sequence.order.get_or_insert_with(|| match are_spans {
            true => Order::Spans(Sweep::new(&self.extents[track])),
            false => Order::Edges(Pairing::new(&self.names)),
        });
        match order {
            Order::Edges(it) => dispatcher.begin_stretch(may_share, it.depth(), || it.open_calls()),
            Order::Spans(it) => dispatcher.begin_stretch(may_share, it.depth(), || it.open_calls()),
        }
    }
}

impl<'a> Sequence<'_, 'a> {
    /// `ended` is the extent of a track whose last events these are.
    fn take(
        &mut self,
        events: &[Event],
        stretch: &mut Stretch<'a>,
        ended: Option<&Extent>,
    ) -> Result<()> {
        let to = &mut self.to;
        match &mut self.order {
            Some(Order::Edges(pairing)) => pairing.take_outlined(events, &stretch.outline, to)?,
            Some(Order::Spans(sweep)) => sweep.take(events, &stretch.outline, to)?,
            None => {}
        }
        self.has_open_calls |= match ended.and_then(|extent| Some((self.order.take()?, extent))) {
            Some((Order::Edges(mut pairing), extent)) => pairing.finish(extent.latest, to)?,
            Some((Order::Spans(mut sweep), _)) => sweep.finish(to)?,
            None => false,
        };
        to.dispatcher.end_stretch(stretch);
        Ok(())
    }
}
