//! Walks the tracks of a collected trace.

use std::cell::RefCell;

use super::open_calls::OpenCalls;
use super::pairing::{Calls, Pairing};
use super::store::Store;
use super::sweep::Sweep;
use super::{Batch, Event, FileLabel, Kind, Trace};
use crate::error::{Error, ErrorKind, Position, Result};
use crate::fold::{Call, Fold, Origin};
use crate::names::{PART_SEPARATOR, Symbols};
use crate::options::Options;
use crate::problem::{ProblemKind, Problems};
use crate::profile::Profile;

impl Trace {
    pub fn finish(mut self, options: &Options, file: FileLabel<'_>) -> Result<Profile> {
        self.flush()?;
        let tracks = std::mem::take(&mut *self.tracks.lock());
        let counted: Vec<_> = (0..self.extents.len() as u32)
            .filter(|&track| {
                self.extents[track as usize].has_events() && !tracks.is_left_out(track)
            })
            .collect();
        let starts = counted.iter().filter_map(|&track| self.extents[track as usize].first_start);
        let Some(first_start) = starts.min() else {
            return Err(self.no_calls(!counted.is_empty()));
        };
        let names = bare_names(&self.symbols, options)?;
        let mut fold = Fold::new(options, self.unit, self.symbols);
        fold.set_first_start(first_start)?;
        let needs_origin = !options.filters.rows_are_names() || options.wanted.steps > 0;
        let origin =
            |track| if needs_origin { tracks.origin(track, file) } else { Origin::default() };
        let selected =
            || counted.iter().copied().filter(|&track| tracks.is_selected(track, &options.filters));

        // Pairs of edges nest by themselves. Only beside spans must they become spans too.
        let problems = RefCell::new(self.problems);
        let mut open_at_end = false;
        let mut edges = self.edges.into_reader()?;
        let mut open_calls = OpenCalls::default();
        let mut paired = Batch::default();
        for track in selected().filter(|&track| self.extents[track as usize].has_edges) {
            let extent = &self.extents[track as usize];
            let report = Reporter { problems: &problems, place: self.place };
            open_at_end |= if extent.has_spans {
                let mut calls = PairsAsSpans { track, batch: &mut paired, spans: &mut self.spans };
                let mut open_calls = OpenCalls::default();
                let mut pairing = Pairing::new(&mut open_calls, &mut calls, &names, report);
                edges.read(track, |events| pairing.take(events))?;
                pairing.finish(extent.latest)?
            } else {
                fold.begin_track(origin(track))?;
                let mut pairing = Pairing::new(&mut open_calls, &mut fold, &names, report);
                edges.read(track, |events| pairing.take(events))?;
                pairing.finish(extent.latest)?
            };
        }
        drop((edges, open_calls));
        self.spans.add_batch(&mut paired)?;

        let mut spans = self.spans.into_reader()?;
        for track in selected().filter(|&track| self.extents[track as usize].has_spans) {
            fold.begin_track(origin(track))?;
            let report = Reporter { problems: &problems, place: self.place };
            let mut sweep = Sweep::new(&mut fold, &self.extents[track as usize], report);
            spans.read(track, |events| sweep.take(events))?;
            open_at_end |= sweep.finish()?;
        }
        drop(spans);

        let mut profile = fold.finish()?;
        profile.is_incomplete = self.is_partly_read || (self.is_open_ended && open_at_end);
        (profile.problems, profile.notes) = (problems.into_inner(), self.notes);
        Ok(profile)
    }

    fn no_calls(&self, has_ends: bool) -> Error {
        let mut contents = self.other_content.clone();
        contents.extend(has_ends.then(|| "ends without a start".to_owned()));
        let problems = self.problems.as_slice().iter();
        contents
            .extend(problems.map(|p| format!("{} {} (first at {})", p.count, p.kind, p.position)));
        let held = if contents.is_empty() { "nothing".to_owned() } else { contents.join(", ") };
        let is_damaged =
            [ProblemKind::Truncated, ProblemKind::InvalidEvent].map(|kind| self.problems.has(kind));
        let kind =
            if is_damaged.contains(&true) { ErrorKind::Malformed } else { ErrorKind::NoCalls };
        let notes: Vec<_> = self.notes.texts().collect();
        Error::new(kind, format!("the trace has no calls; it holds {held}")).with_fix(
            match notes[..] {
                [] => "record the start and end of functions or slices".to_owned(),
                _ => notes.join("; "),
            },
        )
    }
}

/// By symbol, the symbol of its name alone, which is what an end must match. Empty where `--by`
/// adds nothing to names, so that each symbol is its own.
fn bare_names(symbols: &Symbols, options: &Options) -> Result<Vec<u32>> {
    let mut symbols = symbols.lock();
    let count = if options.filters.event_fields().next().is_some() { symbols.len() } else { 0 };
    let mut name = Vec::new();
    let bare = |symbol| {
        name.clear();
        name.extend(symbols.bytes(symbol).iter().take_while(|&&byte| byte != PART_SEPARATOR));
        symbols.intern(&name)
    };
    (0..count as u32).map(bare).collect()
}

/// Reports problems at the positions that events carry.
#[derive(Clone, Copy)]
pub(super) struct Reporter<'a> {
    problems: &'a RefCell<Problems>,
    place: fn(u64) -> Position,
}

impl Reporter<'_> {
    #[cold]
    pub fn timed(&self, kind: ProblemKind, position: u64, start: i64, end: i64) {
        self.problems.borrow_mut().report_timed(kind, (self.place)(position), end.abs_diff(start));
    }

    #[cold]
    pub fn unmatched_ends(&self, position: u64, count: u64) {
        self.problems.borrow_mut().report_many(
            ProblemKind::UnmatchedEnd,
            (self.place)(position),
            count,
        );
    }
}

impl Calls for Fold<'_> {
    type Open = Call;

    #[inline(always)]
    fn open(&mut self, time: i64, symbol: u32, _: u64) -> Result<Call> {
        let role = self.role(symbol)?;
        self.walk.enter(time, role)
    }

    #[inline(always)]
    fn close(&mut self, time: i64, call: Call) -> Result<()> {
        self.walk.leave(time, call)
    }
}

struct PairsAsSpans<'a> {
    track: u32,
    batch: &'a mut Batch,
    spans: &'a mut Store,
}

impl Calls for PairsAsSpans<'_> {
    type Open = Event;

    fn open(&mut self, time: i64, symbol: u32, position: u64) -> Result<Event> {
        Ok(Event::edge(Kind::Begin, self.track, symbol, time, position))
    }

    fn close(&mut self, time: i64, begin: Event) -> Result<()> {
        let span =
            Event::span(Kind::Pair, self.track, begin.symbol, begin.time..time, begin.position());
        self.batch.push(span);
        if self.batch.is_full() { self.spans.add_batch(self.batch) } else { Ok(()) }
    }
}
