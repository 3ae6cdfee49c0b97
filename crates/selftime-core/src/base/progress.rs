//! How far a run has come, and where its own time went.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

use super::error::{Error, ErrorKind, Result};

#[derive(Clone, Copy)]
pub enum Stage {
    /// Reading a pipe or inflating, which one thread does at a time.
    Stream,
    Read,
    Parse,
    /// One thread at a time.
    Absorb,
    FollowUp,
    /// Adding a parcel to the store, one thread at a time.
    Store,
    /// Taking the next piece of a stored track, one thread at a time.
    Fetch,
    /// Working out which calls are open at a seam, one thread at a time.
    Join,
    Walk,
    /// Adding the threads' sums up, on one thread.
    Merge,
}

/// A handle by which another thread watches an analysis, or cancels it. Its clones share one state,
/// and its counts add up over all the analyses that it is given to.
#[derive(Clone, Default)]
pub struct Progress(Arc<State>);

#[derive(Default)]
struct State {
    read: AtomicU64,
    total: AtomicU64,
    is_cancelled: AtomicBool,
    stage_nanoseconds: [AtomicU64; 10],
}

impl Progress {
    /// A handle for `Analyzer::progress`.
    pub fn new() -> Self {
        Self::default()
    }

    /// The bytes read so far, as they lie on disk.
    pub fn bytes_read(&self) -> u64 {
        self.0.read.load(Ordering::Relaxed)
    }

    /// The size of the files to read. A stream has none, so more than this may be read.
    pub fn bytes_total(&self) -> u64 {
        self.0.total.load(Ordering::Relaxed)
    }

    /// Makes every analysis that has this handle, now or later, end with [`ErrorKind::Cancelled`].
    /// One that waits for a stream ends when that read returns.
    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// Counts bytes that are going to be read.
    #[doc(hidden)]
    pub fn expect(&self, bytes: u64) {
        self.0.total.fetch_add(bytes, Ordering::Relaxed);
    }

    /// Counts bytes that have been read. It fails once the work has been cancelled.
    #[doc(hidden)]
    pub fn advance(&self, bytes: u64) -> Result<()> {
        self.0.read.fetch_add(bytes, Ordering::Relaxed);
        self.check()
    }

    /// Fails once the work has been cancelled.
    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        match self.0.is_cancelled.load(Ordering::Relaxed) {
            true => Err(Error::new(ErrorKind::Cancelled, "cancelled")),
            false => Ok(()),
        }
    }

    #[doc(hidden)]
    pub fn timed<T>(&self, stage: Stage, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        let spent = started.elapsed().as_nanos() as u64;
        self.0.stage_nanoseconds[stage as usize].fetch_add(spent, Ordering::Relaxed);
        result
    }
}

// The benchmark reads the stages' times from this text, which keeps them out of the interface.
impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = |spent: &AtomicU64| spent.load(Ordering::Relaxed) as f64 / 1e9;
        f.debug_struct("Progress")
            .field("bytes_read", &self.0.read)
            .field("bytes_total", &self.0.total)
            .field("is_cancelled", &self.0.is_cancelled)
            .field("stage_seconds", &self.0.stage_nanoseconds.each_ref().map(seconds))
            .finish()
    }
}
