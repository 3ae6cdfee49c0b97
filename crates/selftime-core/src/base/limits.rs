//! The stated limits. Each keeps the program within a 1 GB address space.

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::{Message, Setting, message};

pub struct Limit {
    pub most: usize,
    what: &'static str,
    fix: fn() -> Message,
}

const MIB: usize = 1 << 20;

fn shorten_names() -> Message {
    "keep addresses, ids and arguments out of the names, or split the trace".into()
}

fn shrink_tree() -> Message {
    use Setting::{Focus, Hide, Rename};
    message![
        "merge or drop functions with ",
        Rename,
        ", ",
        Hide,
        " or ",
        Focus,
        ", or do without the tree"
    ]
}

pub const DEPTH: Limit = Limit {
    most: selftime_classic::MOST_OPEN_CALLS,
    what: "calls open at once on one track",
    fix: || "check that the trace records the ends of calls".into(),
};
pub const TRACKS: Limit =
    Limit { most: 1_000_000, what: "tracks in one file", fix: || "split the trace".into() };
pub(crate) const TRACE_SPANS: Limit = Limit {
    most: 4_000_000,
    what: "spans with one trace id",
    fix: || "start a new trace for each request or job".into(),
};
pub const NAMES: Limit = Limit { most: 7_000_000, what: "different names", fix: shorten_names };
pub const NAME_BYTES: Limit =
    Limit { most: 400 * MIB, what: "bytes of different names", fix: shorten_names };
pub const CHUNK_BYTES: Limit = Limit {
    most: 400 * MIB,
    what: "bytes in one chunk of Flight Recorder",
    fix: || "record with a smaller maxchunksize".into(),
};
pub const EVENT_BYTES: Limit = Limit {
    most: 96 * MIB,
    what: "bytes in one event, line or stretch of blanks",
    fix: || "check that the input is a trace, and that its lines and strings end".into(),
};
pub(crate) const TREE_NODES: Limit =
    Limit { most: 7_000_000, what: "paths in the call tree", fix: shrink_tree };
pub(crate) const TREE_STEPS: Limit = Limit {
    most: 100_000_000,
    what: "steps to rearrange the call tree (overlapping calls, or inverting it)",
    fix: shrink_tree,
};
pub const SAVED_BYTES: Limit =
    Limit { most: 256 * MIB, what: "bytes in a saved profile", fix: shrink_tree };
pub const EXPORT_BYTES: Limit =
    Limit { most: 1024 * MIB, what: "bytes of stacks in one export", fix: shrink_tree };
pub const PAGE_ROWS: Limit = Limit {
    most: 1_000_000,
    what: "functions and caller-callee pairs in a page",
    fix: shrink_tree,
};
pub const STACK_FRAMES: Limit = Limit {
    most: 4_000_000,
    what: "frames in one sample",
    fix: || "record shallower stacks".into(),
};
pub const INLINED_FRAMES: Limit = Limit {
    most: 100_000_000,
    what: "inlined frames in a pprof profile, beyond 8 for each location of a sample",
    fix: || "write it without them: `go tool pprof -noinlines -proto FILE`".into(),
};
pub const PSTATS_VALUES: Limit = Limit {
    most: 5_000_000,
    what: "values in one pstats file",
    fix: || "profile a smaller part of the program".into(),
};
pub const SAMPLES_HELD: Limit = Limit {
    most: 10_000_000,
    what: "samples, stacks or names in one table of a sampled profile",
    fix: || "record for a shorter time, or at a lower rate".into(),
};
pub const LIST_LENGTH: Limit = Limit {
    most: selftime_classic::MOST_FUNCTIONS,
    what: "ids in a list",
    fix: || "number the functions from 0".into(),
};
pub const RUNS: Limit =
    Limit { most: 200, what: "runs on one side", fix: || "keep the latest runs only".into() };

impl Limit {
    #[inline]
    pub fn check(&self, amount: usize) -> Result<()> {
        if amount > self.most { Err(self.exceeded()) } else { Ok(()) }
    }

    #[cold]
    pub fn exceeded(&self) -> Error {
        Error::new(ErrorKind::Limit, format!("over the limit of {} {}", self.most, self.what))
            .with_fix((self.fix)())
    }
}

/// Makes room for `more` items. It grows by a quarter, since doubling a large table would waste
/// the address space, and it reports a failed allocation where `Vec` would abort.
#[inline]
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    if items.capacity() - items.len() >= more {
        return Ok(());
    }
    items.try_reserve_exact(more.max(items.len() / 4 + 16)).map_err(|_| out_of_memory())
}

/// Lengthens `items` to at least `length`.
#[inline]
pub fn lengthen<T: Clone>(items: &mut Vec<T>, length: usize, fill: T) -> Result<()> {
    if length > items.len() {
        reserve(items, length - items.len())?;
        items.resize(length, fill);
    }
    Ok(())
}

pub fn out_of_memory() -> Error {
    Error::new(ErrorKind::Limit, "out of memory").with_fix(message![
        "lower ",
        Setting::Memory,
        " or ",
        Setting::Jobs,
        ", or let the process have more"
    ])
}

/// Adds times or counts; a sum never wraps.
#[inline]
pub fn add(a: u64, b: u64) -> Result<u64> {
    a.checked_add(b).ok_or_else(overflow)
}

#[cold]
pub fn overflow() -> Error {
    Error::new(ErrorKind::Limit, "a time or a sum of times overflows 64 bits")
        .with_fix("check the timestamps and their unit")
}
