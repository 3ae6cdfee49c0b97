//! Collects the events of one file.

use std::collections::BTreeSet;

use super::{ArgumentStore, SymbolTable, Tracks};
use crate::base::error::{Position, Result};
use crate::base::ids::{Id, TrackId};
use crate::base::limits;
use crate::base::message::{Setting, message};
use crate::base::names::Shared;
use crate::base::note::{NoteKind, Notes};
use crate::base::options::Options;
use crate::base::problem::Problems;
use crate::base::time::Unit;
use crate::order::{
    Batch, Event, Extent, Intake, Links, Reporter, Running, Sequence, Stores, ToWalk,
};
use crate::profile::Profile;
use crate::walk::Dispatcher;

const ASYNC_LEFT_OUT: NoteKind = NoteKind {
    name: "async-left-out",
    words: |note| {
        let count =
            format!("{} async slice(s) are on no thread's stack and left out; ", note.count);
        message![count, Setting::CountAsync, " counts them"]
    },
};

/// How `--by` tells one input from another.
#[derive(Clone, Copy, Default)]
pub struct FileLabel<'a> {
    pub name: &'a str,
    pub is_one_of_many: bool,
}

/// A note that holds only if the walk bears it out.
pub struct Hint {
    pub kind: NoteKind,
    pub subject: String,
    pub holds: fn(&Profile) -> bool,
}

/// What a reader has found in one file so far.
pub struct Trace {
    pub unit: Unit,
    pub symbols: SymbolTable,
    pub tracks: Shared<Tracks>,
    pub problems: Problems,
    pub notes: Notes,
    pub hints: Vec<Hint>,
    /// The file ends without its closing bracket: legal, but a crash if calls are still open.
    pub is_open_ended: bool,
    /// Some of the file could not be read.
    pub is_partly_read: bool,
    /// Async slices count without being asked for, since no thread has any.
    pub has_only_async: bool,
    /// What the file holds other than calls, for the error if it holds no call.
    pub other_content: Vec<String>,
    /// What the positions of events count.
    pub place: fn(u64) -> Position,
    batch: Batch,
    pub extents: Vec<Extent>,
    pub intake: Intake,
    pub events: usize,
    pub arguments: ArgumentStore,
    /// The tracks that hold a GPU's work.
    pub device_tracks: BTreeSet<TrackId>,
    pub links: Links,
    pub running: Running,
    /// Names that are no functions. Their time is their callers'.
    pub pseudo_frames: Vec<&'static str>,
    /// Names whose unmatched ends have a known cause, each with the note that tells it.
    pub explained_ends: Vec<(&'static str, NoteKind)>,
}

impl Trace {
    pub fn new(unit: Unit, place: fn(u64) -> Position, options: &Options) -> Self {
        let stores = Stores::new(&options.resources);
        let symbols = SymbolTable::new(&options.filters);
        let early_walk =
            options.allows_early_walk().then(|| new_walk(unit, place, &symbols, options));
        Self {
            unit,
            arguments: ArgumentStore::new(options, &symbols.names),
            symbols,
            tracks: Shared::default(),
            problems: Problems::default(),
            notes: Notes::default(),
            hints: Vec::new(),
            is_open_ended: false,
            is_partly_read: false,
            has_only_async: false,
            other_content: Vec::new(),
            place,
            batch: Batch::default(),
            extents: Vec::new(),
            running: Running::beside(&stores),
            pseudo_frames: Vec::new(),
            explained_ends: Vec::new(),
            intake: Intake::new(stores, early_walk, &options.resources),
            events: 0,
            device_tracks: BTreeSet::new(),
            links: Links::new(&options.resources),
        }
    }

    /// A walk that has not begun.
    pub fn new_walk(&self, options: &Options) -> Sequence {
        new_walk(self.unit, self.place, &self.symbols, options)
    }

    /// Says that async slices were met and not counted.
    pub fn note_async(&mut self, count: u64) {
        self.notes.add(ASYNC_LEFT_OUT, count);
    }

    /// Takes one event from a reader that works on a single thread.
    #[inline(always)]
    pub fn push(&mut self, event: Event) -> Result<()> {
        self.batch.push(event);
        if self.batch.is_full() { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<()> {
        let mut batch = std::mem::take(&mut self.batch);
        self.absorb(&mut batch)?;
        self.batch = batch;
        Ok(())
    }

    /// Empties a batch into the trace. Batches must come in the order of the file.
    pub fn absorb(&mut self, batch: &mut Batch) -> Result<()> {
        limits::lengthen(&mut self.extents, self.tracks.lock().len(), Extent::default())?;
        self.events += batch.length;
        self.intake.absorb(batch, &mut self.extents)
    }

    /// Makes a track last until `time` at least.
    pub fn extend_track(&mut self, track: TrackId, time: i64) -> Result<()> {
        limits::lengthen(&mut self.extents, track.index() + 1, Extent::default())?;
        let latest = &mut self.extents[track].latest;
        *latest = time.max(*latest);
        Ok(())
    }
}

fn new_walk(
    unit: Unit,
    place: fn(u64) -> Position,
    symbols: &SymbolTable,
    options: &Options,
) -> Sequence {
    let dispatcher = Dispatcher::new(options, unit, symbols.names.clone());
    let to = ToWalk { dispatcher, reporter: Reporter::new(place, symbols.names.clone()) };
    Sequence::new(to, options.resources.jobs() > 1)
}
