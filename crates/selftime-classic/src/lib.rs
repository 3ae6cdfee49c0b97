//! The classic problem: given a log of when functions started and ended, how long did each run
//! itself, without what it called?
//!
//! ```
//! let logs = ["0:start:0", "1:start:2", "1:end:5", "0:end:6"];
//! assert_eq!(selftime_classic::exclusive_time(2, logs)?, [3, 4]);
//! # Ok::<(), selftime_classic::Error>(())
//! ```
//!
//! `walk.rs` has the algorithm, `entry.rs` reads an entry, and this file checks the log on the way.
//! The crate `selftime` has the same call, and reads traces, logs and profiles too.

#![warn(missing_docs, missing_debug_implementations)]

mod entry;
mod error;
mod fast_path;
mod walk;

pub use error::{Error, Fault};

/// What the other crates of `selftime` build on. Any release may change it.
#[doc(hidden)]
pub mod internal {
    pub use crate::entry::{ParsedEntry, Stamp, numeric_id, parse_entry};
    pub use crate::error::quoted;
    pub use crate::fast_path::eight_digits;
    pub use crate::walk::{OpenCall, Walk, unsigned};
}

use std::ops::Range;

use entry::{ParsedEntry, Stamp, numeric_id, parse_entry};
use walk::{OpenCall, Walk, unsigned};

/// The greatest `n`.
pub const MOST_FUNCTIONS: usize = 10_000_000;

/// The greatest depth of the stack.
pub const MOST_OPEN_CALLS: usize = 4_000_000;

/// The exclusive time of each of `n` functions, from a log of `"{id}:start:{t}"` and
/// `"{id}:end:{t}"` entries.
///
/// A start lies at the beginning of tick `t` and an end at its end, so a call from 2 to 5 lasts 4
/// ticks. Calls may be recursive. It makes one pass, and needs memory only for the functions and
/// the open calls.
///
/// # Errors
///
/// For an id of `n` or more, an entry that cannot be read, time that runs backwards, an end that
/// does not match the running call, or a start that never ends.
pub fn exclusive_time<I>(n: usize, logs: I) -> Result<Vec<u64>, Error>
where
    I: IntoIterator,
    I::Item: AsRef<str>,
{
    let mut solver = Solver::new(n)?;
    for (index, text) in (0..).zip(logs) {
        let text = text.as_ref();
        if !solver.take_usual(text.as_bytes(), index) {
            solver.take(text, index)?;
        }
    }
    solver.finish()
}

/// The stack walk, with the checks that a log must pass.
struct Solver {
    walk: Walk<Call>,
    previous: Stamp,
}

#[derive(Clone, Copy)]
struct Call {
    function: usize,
    /// The index of its start, for an error.
    entry: u64,
}

impl OpenCall for Call {
    #[inline]
    fn function(self) -> usize {
        self.function
    }
}

impl Solver {
    fn new(n: usize) -> Result<Self, Fault> {
        if n > MOST_FUNCTIONS {
            return Err(Fault::TooManyFunctions);
        }
        let mut self_times = Vec::new();
        self_times.try_reserve_exact(n).map_err(|_| Fault::OutOfMemory)?;
        self_times.resize(n, 0);
        Ok(Self { walk: Walk::new(self_times), previous: Stamp { tick: i64::MIN, is_end: false } })
    }

    /// The plain path, which reads every spelling and says what is wrong.
    #[cold]
    fn take(&mut self, text: &str, entry: u64) -> Result<(), Error> {
        let error = |fault, part: Range<usize>| Error {
            fault,
            entry: Some(entry),
            excerpt: Some((text.to_owned(), part)),
        };
        let ParsedEntry { id, stamp, id_range, stamp_range } =
            parse_entry(text).map_err(|(fault, part)| error(fault, part))?;
        let n = self.walk.self_times.len() as u64;
        let Some(function) = numeric_id(id.as_bytes()).filter(|&id| id < n) else {
            return Err(error(Fault::IdOutOfRange { id: id.to_owned(), n }, id_range));
        };
        let now = stamp.follow(Some(self.previous), true).map_err(|it| error(it, stamp_range))?;
        self.previous = stamp;
        let call = Call { function: function as usize, entry };
        if stamp.is_end { self.end(call, unsigned(now)) } else { self.start(call, unsigned(now)) }
            .map_err(|fault| error(fault, id_range))
    }

    fn start(&mut self, call: Call, now: u64) -> Result<(), Fault> {
        if self.walk.stack.len() == MOST_OPEN_CALLS {
            return Err(Fault::TooDeep);
        }
        self.walk.start(call, now);
        Ok(())
    }

    fn end(&mut self, call: Call, now: u64) -> Result<(), Fault> {
        let stack = &self.walk.stack;
        let depth = stack.iter().rposition(|open| open.function == call.function);
        if let Some(inner) = stack.get(depth.ok_or(Fault::UnmatchedEnd)? + 1) {
            return Err(Fault::InnerCallOpen(inner.entry));
        }
        self.walk.end(now);
        Ok(())
    }

    fn finish(self) -> Result<Vec<u64>, Error> {
        match self.walk.stack.first() {
            Some(open) => Err(Error { entry: Some(open.entry), ..Fault::NeverEnds.into() }),
            None => Ok(self.walk.self_times),
        }
    }
}
