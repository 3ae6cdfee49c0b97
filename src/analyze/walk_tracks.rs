//! Walks the tracks of a collected trace, a shard to a thread.

use std::cell::RefCell;
use std::sync::Mutex;

use crate::base::error::{Position, Result};
use crate::base::ids::{Id, SymbolId, TrackId};
use crate::base::names::Symbols;
use crate::base::options::Options;
use crate::base::threads;
use crate::base::time::Unit;
use crate::collect::{FileLabel, Tracks};
use crate::order::{Batch, Calls, Event, Extent, Kind, Pairing, Reporter, Shard, Store, Sweep};
use crate::profile::{Origin, Profile};
use crate::walk::Walker;

pub(super) struct Plan<'a> {
    pub options: &'a Options,
    pub file: FileLabel<'a>,
    pub unit: Unit,
    pub symbols: &'a Symbols,
    /// By symbol, its bare name; empty where each symbol is its own.
    pub names: Vec<SymbolId>,
    pub tracks: &'a Tracks,
    pub extents: &'a [Extent],
    /// The tracks to walk, rising.
    pub selected: Vec<TrackId>,
    pub shard_count: usize,
    pub first_start: i64,
    pub place: fn(u64) -> Position,
}

pub(super) struct Walked {
    pub profile: Profile,
    /// Calls were still open at the end of a track.
    pub has_open_calls: bool,
}

impl Plan<'_> {
    pub fn walk(&self, shards: Vec<Shard>, is_worth_threads: bool) -> Result<Walked> {
        let threads = if is_worth_threads { shards.len().min(self.selected.len()) } else { 1 };
        let shards = Mutex::new(shards.into_iter().enumerate());
        let next_shard = || threads::lock(&shards).next();
        let (own, others) = threads::run(threads, || {
            let symbols = if threads > 1 { self.symbols.duplicate() } else { self.symbols.clone() };
            let mut walker = Walker::new(self.options, self.unit, symbols);
            walker.set_first_start(self.first_start)?;
            let (problems, mut has_open_calls) = (RefCell::default(), false);
            while let Some((index, shard)) = next_shard() {
                let report = Reporter { problems: &problems, place: self.place };
                has_open_calls |= self.walk_shard(index, shard, &mut walker, report)?;
            }
            let mut profile = walker.finish()?;
            profile.problems = problems.into_inner();
            Ok(Walked { profile, has_open_calls })
        });
        others.into_iter().try_fold(own?, |sum, next: Result<Walked>| {
            let next = next?;
            Ok(Walked {
                profile: sum.profile.merge(next.profile)?,
                has_open_calls: sum.has_open_calls || next.has_open_calls,
            })
        })
    }

    fn begin_track(&self, walker: &mut Walker<'_>, track: TrackId) {
        let is_needed = !self.options.filters.rows_are_names() || self.options.extras.steps > 0;
        walker.begin_track(if is_needed {
            self.tracks.origin(track, self.file)
        } else {
            Origin::default()
        })
    }

    /// Says whether calls were still open at the end of a track.
    fn walk_shard(
        &self,
        index: usize,
        mut shard: Shard,
        walker: &mut Walker<'_>,
        report: Reporter<'_>,
    ) -> Result<bool> {
        let own = self.selected.iter().filter(|&&track| track.index() % self.shard_count == index);
        let tracks = own.map(|&track| (track, &self.extents[track]));
        let (progress, mut has_open_calls) = (&self.options.resources.progress, false);

        // Pairs of edges nest by themselves. Only beside spans must they become spans too.
        let (mut edges, mut paired) = (shard.edges.into_reader()?, Batch::default());
        for (track, extent) in tracks.clone().filter(|(_, extent)| extent.has_edges) {
            has_open_calls |= if extent.has_spans {
                let mut calls = PairsAsSpans { track, batch: &mut paired, spans: &mut shard.spans };
                let mut pairing = Pairing::new(&mut calls, &self.names, report);
                edges.read(track, |events| progress.check().and_then(|()| pairing.take(events)))?;
                pairing.finish(extent.latest)?
            } else {
                self.begin_track(walker, track);
                let mut pairing = Pairing::new(walker, &self.names, report);
                edges.read(track, |events| progress.check().and_then(|()| pairing.take(events)))?;
                pairing.finish(extent.latest)?
            };
        }
        drop(edges);
        shard.spans.add_batch(&mut paired)?;

        let mut spans = shard.spans.into_reader()?;
        for (track, extent) in tracks.filter(|(_, extent)| extent.has_spans) {
            self.begin_track(walker, track);
            let mut sweep = Sweep::new(walker, extent, report);
            spans.read(track, |events| progress.check().and_then(|()| sweep.take(events)))?;
            has_open_calls |= sweep.finish()?;
        }
        Ok(has_open_calls)
    }
}

struct PairsAsSpans<'a> {
    track: TrackId,
    batch: &'a mut Batch,
    spans: &'a mut Store,
}

impl Calls for PairsAsSpans<'_> {
    type Open = Event;

    fn open(&mut self, time: i64, symbol: SymbolId, position: u64) -> Result<Event> {
        Ok(Event::edge(Kind::Begin, self.track, symbol, time, position))
    }

    fn close(&mut self, time: i64, begin: Event) -> Result<()> {
        let span =
            Event::span(Kind::Pair, self.track, begin.symbol, begin.time..time, begin.position());
        self.batch.push(span);
        if self.batch.is_full() { self.spans.add_batch(self.batch) } else { Ok(()) }
    }
}
