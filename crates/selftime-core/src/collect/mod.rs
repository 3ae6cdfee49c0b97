//! What a reader fills. `analyze/` makes a profile of it.

mod arguments;
mod frame;
mod log;
pub mod needs;
mod samples;
mod spans;
mod stack_table;
mod symbols;
mod trace;
mod tracks;

pub use arguments::{ArgumentRecords, ArgumentStore, Arguments, WantedSymbols};
pub(crate) use frame::folded_keys;
pub use frame::{Frame, folded_has_running_lines, is_library};
pub use log::{Entry, EntryError, Example, Log, outline_entries};
pub use samples::Samples;
pub use spans::{Pool, PooledFile, SpanFile, SpanSymbol, UNKNOWN_SERVICE};
pub use stack_table::{StackEntry, StackTable};
pub use symbols::{Attribute, SymbolTable};
pub use trace::{FileLabel, Hint, Trace};
pub use tracks::{Track, Tracks};

use crate::profile::Profile;

/// What an input has held.
pub enum Collector<'a> {
    /// Events of many tracks, in any order.
    Trace(Box<Trace>),
    Log(Box<Log>),
    /// The logs of a paste: at least one.
    Examples(Vec<Example>),
    /// Distributed spans, which have gone to the pool.
    Spans(Box<SpanFile<'a>>),
    Samples(Box<Samples<'a>>),
    /// Sums by function and by caller, or by path, before any filter.
    CallSums(Box<Profile>),
    /// A saved profile, before any filter.
    Saved(Box<Profile>),
}

impl From<Trace> for Collector<'_> {
    fn from(trace: Trace) -> Self {
        Self::Trace(Box::new(trace))
    }
}

impl<'a> From<Samples<'a>> for Collector<'a> {
    fn from(samples: Samples<'a>) -> Self {
        Self::Samples(Box::new(samples))
    }
}
