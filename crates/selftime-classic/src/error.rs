//! Why a log has no answer.

use std::fmt;
use std::ops::Range;

use crate::{MOST_FUNCTIONS, MOST_OPEN_CALLS};

/// Why a log has no answer. Its text names the entry, the cause and what to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// What is wrong.
    pub fault: Fault,
    /// The index of the entry at fault, from 0.
    pub entry: Option<u64>,
    /// The text of that entry, and the bytes of it that are at fault.
    pub excerpt: Option<(String, Range<usize>)>,
}

/// What is wrong with a log. It prints as the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// An entry lacks one of its two colons.
    NotThreeParts,
    /// An entry has this word in the place of `start` or `end`.
    NeitherStartNorEnd(String),
    /// An entry has nothing before its first colon.
    NoId,
    /// An id is not that of one of the `n` functions.
    IdOutOfRange {
        /// As the entry has it.
        id: String,
        /// The number of functions.
        n: u64,
    },
    /// An entry has this in the place of a timestamp.
    NotWhole(String),
    /// A timestamp does not fit 64 bits.
    TooLarge,
    /// Time runs backwards, from the first tick to the second.
    Backwards(i64, i64),
    /// One call ends with this tick, and the next starts with it.
    SharedTick(i64),
    /// An end has no open call.
    UnmatchedEnd,
    /// An end comes while the inner call that began at this entry is open.
    InnerCallOpen(u64),
    /// A start has no end.
    NeverEnds,
    /// `n` is over [`MOST_FUNCTIONS`].
    TooManyFunctions,
    /// More than [`MOST_OPEN_CALLS`] are open.
    TooDeep,
    /// There is no memory for `n` sums.
    OutOfMemory,
}

impl Fault {
    /// What to do about it.
    pub fn fix(&self) -> &'static str {
        match self {
            Self::NotThreeParts | Self::NeitherStartNorEnd(_) | Self::NoId => {
                "write each entry as id:start:time or id:end:time, such as 0:start:5"
            }
            Self::IdOutOfRange { .. } => "number the functions from 0 to n - 1",
            Self::NotWhole(_) => "write whole ticks",
            Self::TooLarge => "count from the start of the run",
            Self::Backwards(..) => "put the entries in time order",
            Self::SharedTick(_) => "let the next call start a tick later",
            Self::UnmatchedEnd => "add its start, or remove it",
            Self::InnerCallOpen(_) => "end the inner call first",
            Self::NeverEnds => "add its end",
            Self::TooManyFunctions => "number the functions from 0",
            Self::TooDeep => "check that the trace records the ends of calls",
            Self::OutOfMemory => "let the process have more",
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotThreeParts => write!(f, "this is not an entry of three parts"),
            Self::NeitherStartNorEnd(word) => {
                write!(f, "{} is neither `start` nor `end`", quoted(word))
            }
            Self::NoId => write!(f, "the entry has no id"),
            Self::IdOutOfRange { id, n } => {
                write!(f, "the id {} is not a number below n = {n}", quoted(id))
            }
            Self::NotWhole(tick) => {
                write!(f, "the timestamp {} is not a whole number", quoted(tick))
            }
            Self::TooLarge => write!(f, "the timestamp is too large for 64 bits"),
            Self::Backwards(from, to) => write!(f, "time runs backwards, from {from} to {to}"),
            Self::SharedTick(tick) => write!(
                f,
                "tick {tick} would belong to two functions: the entry before ends with it, and this one starts with it"
            ),
            Self::UnmatchedEnd => write!(f, "unmatched-end: this end has no open call"),
            Self::InnerCallOpen(start) => write!(
                f,
                "unclosed-call: this end does not match the running call; the one started at entry at index {start} is still open"
            ),
            Self::NeverEnds => write!(f, "this call starts and never ends"),
            Self::TooManyFunctions => write!(f, "over the limit of {MOST_FUNCTIONS} ids in a list"),
            Self::TooDeep => {
                write!(f, "over the limit of {MOST_OPEN_CALLS} calls open at once on one track")
            }
            Self::OutOfMemory => write!(f, "out of memory"),
        }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self { fault, entry: None, excerpt: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(index) = self.entry {
            write!(f, "entry at index {index}: ")?;
        }
        write!(f, "{}; {}", self.fault, self.fault.fix())
    }
}

impl std::error::Error for Error {}

/// The start of a user's text, short enough to quote in a message.
pub fn quoted(text: impl AsRef<[u8]>) -> String {
    const SHOWN: usize = 80;
    let text = text.as_ref();
    let more = if text.len() > SHOWN { "…" } else { "" };
    format!("`{}{more}`", String::from_utf8_lossy(&text[..text.len().min(SHOWN)]))
}
