//! How far a run has come, and where its own time went.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

#[derive(Clone, Copy)]
pub(crate) enum Stage {
    Read,
    Parse,
    Absorb,
    Walk,
}

#[derive(Debug, Default)]
pub(crate) struct Progress {
    /// Bytes as they lie on disk.
    pub read: AtomicU64,
    pub total: AtomicU64,
    stage_nanoseconds: [AtomicU64; 4],
}

impl Progress {
    pub fn timed<T>(&self, stage: Stage, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        let spent = started.elapsed().as_nanos() as u64;
        self.stage_nanoseconds[stage as usize].fetch_add(spent, Ordering::Relaxed);
        result
    }

    pub fn stage_seconds(&self) -> [f64; 4] {
        self.stage_nanoseconds.each_ref().map(|spent| spent.load(Ordering::Relaxed) as f64 / 1e9)
    }
}
