//! From the cells of a row to its track.

use super::layout::Layout;
use super::row::Row;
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
    key: Vec<u8>,
}

impl<'a> TrackFinder<'a> {
    pub fn new(layout: &'a Layout, tracks: Shared<Tracks>) -> Self {
        let columns = layout.track.all().collect();
        Self { layout, columns, tracks, known: Cache::default(), key: Vec::new() }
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
}

/// A table's only process tells no threads apart.
pub(super) fn note_only_process(trace: &Trace) {
    let tracks = &mut *trace.tracks.lock();
    // A block that began in mid-row may have added tracks that are none.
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
    let others = others.map(|&column| format!("{} {}", layout.names[column], cell(Some(column))));
    let name = Some(cell(columns.thread_name).into_owned()).filter(|name| !name.is_empty());
    let name = name.into_iter().chain(others).collect::<Vec<_>>().join(", ");
    Track { name: name.into(), ..Track::thread(&cell(columns.process), &cell(columns.thread)) }
}
