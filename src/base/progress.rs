//! How far a run has come, and where its own time went.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

use super::error::{Error, ErrorKind, Result};

#[derive(Clone, Copy)]
pub(crate) enum Stage {
    /// Reading a pipe or inflating, which one thread does at a time.
    Stream,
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
    pub is_cancelled: AtomicBool,
    stage_nanoseconds: [AtomicU64; 5],
}

impl Progress {
    /// Counts bytes that have been read. It fails once the work has been cancelled.
    pub fn advance(&self, bytes: u64) -> Result<()> {
        self.read.fetch_add(bytes, Ordering::Relaxed);
        self.check()
    }

    /// Fails once the work has been cancelled.
    pub fn check(&self) -> Result<()> {
        match self.is_cancelled.load(Ordering::Relaxed) {
            true => Err(Error::new(ErrorKind::Cancelled, "cancelled")),
            false => Ok(()),
        }
    }

    pub fn timed<T>(&self, stage: Stage, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        let spent = started.elapsed().as_nanos() as u64;
        self.stage_nanoseconds[stage as usize].fetch_add(spent, Ordering::Relaxed);
        result
    }

    pub fn stage_seconds(&self) -> [f64; 5] {
        self.stage_nanoseconds.each_ref().map(|spent| spent.load(Ordering::Relaxed) as f64 / 1e9)
    }
}
