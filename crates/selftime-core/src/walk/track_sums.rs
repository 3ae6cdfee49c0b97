//! The figures of each track. Several threads may walk stretches of one track: each adds its part
//! when it moves on, and the last to do so concludes the track. So only the tracks that are being
//! walked have a figure for each function.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::rows::Rows;
use crate::base::error::Result;
use crate::base::ids::{Id, RowId};
use crate::base::limits::{self, add};
use crate::base::threads::{lock, unlocked};
use crate::profile::{Origin, Track, Tree};

/// A track that is being walked.
#[derive(Default)]
pub(super) struct SharedTrack {
    pub origin: Arc<Origin>,
    sum: Mutex<Sum>,
}

#[derive(Default)]
struct Sum {
    span: u64,
    busy: u64,
    calls: u64,
    /// By name, since each thread numbers the rows in its own way.
    self_times: HashMap<Vec<u8>, u64, foldhash::fast::RandomState>,
}

impl SharedTrack {
    pub fn new(origin: Origin) -> Self {
        Self { origin: Arc::new(origin), sum: Mutex::default() }
    }

    pub fn set_span(&self, span: u64) {
        lock(&self.sum).span = span;
    }
}

/// One thread's part of its present track, and the tracks that it has concluded.
#[derive(Default)]
pub(super) struct TrackSums {
    /// By row; `None` for a row that the track has not met.
    self_times: Vec<Option<u64>>,
    met: Vec<RowId>,
    calls: u64,
    pub concluded: Vec<Track>,
    /// The paths of the tracks that it has left. The walker's own tree holds only the present one.
    pub tree: Tree,
}

impl TrackSums {
    /// No sum here exceeds the walk's covered time, which is checked.
    #[inline]
    pub fn credit(&mut self, row: RowId, self_time: u64, is_counted: bool) -> Result<()> {
        limits::lengthen(&mut self.self_times, row.index() + 1, None)?;
        *self.self_times[row].get_or_insert_with(|| {
            self.met.push(row);
            0
        }) += self_time;
        self.calls += u64::from(is_counted);
        Ok(())
    }

    /// This thread is done with `track`.
    pub fn leave(&mut self, track: Arc<SharedTrack>, rows: &Rows) -> Result<()> {
        let mut sum = lock(&track.sum);
        sum.calls = add(sum.calls, std::mem::take(&mut self.calls))?;
        for row in self.met.drain(..) {
            let time = self.self_times[row].take().unwrap_or(0);
            sum.busy = add(sum.busy, time)?;
            *sum.self_times.entry(rows.name(row)).or_default() += time;
        }
        drop(sum);
        let Some(SharedTrack { origin, sum }) = Arc::into_inner(track) else { return Ok(()) };
        let Sum { span, busy, calls, self_times } = unlocked(sum);
        let top = self_times.into_iter().map(|(name, time)| (Reverse(time), name)).min();
        if let Some((Reverse(top_self_time), top)) = top.filter(|_| busy > 0 || calls > 0) {
            let (origin, top) =
                (Arc::unwrap_or_clone(origin), String::from_utf8_lossy(&top).into());
            limits::reserve(&mut self.concluded, 1)?;
            self.concluded.push(Track { origin, span, busy, calls, top, top_self_time });
        }
        Ok(())
    }
}
