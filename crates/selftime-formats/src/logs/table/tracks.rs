//! From the cells of a row to its track and its request.

use std::hash::BuildHasher;

use super::layout::{Layout, Shape};
use super::row::Row;
use super::stacks::{NO_REQUEST, Request};
use super::switches;
use crate::scan::cache::Cache;
use selftime_core::base::error::Result;
use selftime_core::base::ids::{Id, TrackId};
use selftime_core::base::names::Shared;
use selftime_core::collect::{Trace, Track, Tracks};

pub(super) struct TrackFinder<'a> {
    layout: &'a Layout,
    columns: Vec<usize>,
    tracks: Shared<Tracks>,
    known: Cache<TrackId>,
    tasks: Cache<TrackId>,
    key: Vec<u8>,
}

impl<'a> TrackFinder<'a> {
    pub fn new(layout: &'a Layout, tracks: Shared<Tracks>) -> Self {
        let columns = layout.track.all().collect();
        Self {
            layout,
            columns,
            tracks,
            known: Cache::default(),
            tasks: Cache::default(),
            key: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn find(&mut self, row: &Row<'_>) -> Result<TrackId> {
        let (text, key) = row.key(&self.columns, &mut self.key);
        if let Some(track) = self.known.get_within(text, key.clone()) {
            return Ok(track);
        }
        let key = &text[key];
        let track =
            self.tracks.lock().find_or_add(&[b"row", key], || describe(self.layout, row))?;
        Ok(self.known.insert(key, track))
    }

    #[inline(always)]
    pub fn request(&self, row: &Row<'_>) -> Request {
        let mut ids = self.layout.track.requests.iter().map(|&column| row.cell(column));
        ids.find(|id| !id.is_empty()).map_or(NO_REQUEST, request_of)
    }

    /// The task that a switch names, and the track of the rows that name no task.
    #[inline(never)]
    pub fn of_switch(&mut self, row: &Row<'_>) -> Result<[TrackId; 2]> {
        let (own, layout) = (self.find(row)?, self.layout);
        let Shape::Events { event, .. } = layout.shape else { return Ok([own; 2]) };
        let task =
            layout.track.thread.filter(|&it| !layout.track.is_core && !row.cell(it).is_empty());
        if !switches::is_of_scheduler(row.cell(event)) {
            return Ok([own; 2]);
        }
        if let Some(column) = task {
            let mut cells = row.cells.to_vec();
            cells[column] = 0..0;
            return Ok([own, self.find(&Row { cells: &cells, ..*row })?]);
        }
        if row.cell(layout.function).is_empty() {
            return Ok([own; 2]);
        }
        let columns: Vec<_> = layout.track.beside_thread().chain([layout.function]).collect();
        let (text, key) = row.key(&columns, &mut self.key);
        if let Some(task) = self.tasks.get_within(text, key.clone()) {
            return Ok([task, own]);
        }
        let tid = String::from_utf8_lossy(row.cell(layout.function)).into();
        let describe = || Track { tid, ..describe(layout, row) };
        let task = self.tracks.lock().find_or_add(&[b"switched", &text[key.clone()]], describe)?;
        Ok([self.tasks.insert(&text[key], task), own])
    }
}

/// Two of a billion requests would have to overlap in time to be mixed up.
#[inline(always)]
pub(super) fn request_of(id: &[u8]) -> Request {
    foldhash::quality::FixedState::default().hash_one(id).max(NO_REQUEST + 1)
}

/// A table's only process tells no threads apart.
pub(super) fn note_only_process(trace: &Trace) {
    let tracks = &mut *trace.tracks.lock();
    // A block that began in mid-row may have added tracks that no real row has.
    let has_events = |&track: &TrackId| trace.extents[track].has_events();
    let mut pids =
        TrackId::all(trace.extents.len()).filter(has_events).map(|it| &tracks.get(it).pid);
    let first = pids.next();
    tracks.has_one_process = pids.all(|pid| Some(pid) == first);
}

/// A track that is no thread is named by its cells: `Device 0, Stream 7`.
#[cold]
fn describe(layout: &Layout, row: &Row<'_>) -> Track {
    let columns = &layout.track;
    let cell =
        |column: Option<usize>| String::from_utf8_lossy(column.map_or(&[], |it| row.cell(it)));
    let others = columns.others.iter().filter(|&&column| !row.cell(column).is_empty());
    let others = others.map(|&column| {
        let name = layout.names[column].trim_matches(['{', '}']);
        format!("{name} {}", cell(Some(column))).trim_start().to_owned()
    });
    let name = Some(cell(columns.thread_name).into_owned()).filter(|name| !name.is_empty());
    let name = name.into_iter().chain(others).collect::<Vec<_>>().join(", ");
    Track { name: name.into(), ..Track::thread(&cell(columns.process), &cell(columns.thread)) }
}
