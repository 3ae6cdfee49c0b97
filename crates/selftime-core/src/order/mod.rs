//! From events in any order to calls in time order, track by track.
//!
//! A [`Store`] keeps packed events within the memory budget, and a [`Reader`] gives them back
//! sorted. Then [`Pairing`] matches begins with ends, and [`Sweep`] takes calls that were stated
//! whole. An event log is in order already, and needs only [`Nesting`].

mod batch;
mod event;
mod extent;
mod huge_pages;
mod launches;
mod nesting;
mod open_calls;
mod pairing;
mod reader;
mod reporter;
mod run;
mod running;
mod sorter;
mod span_store;
mod spill;
mod store;
mod sweep;

pub use batch::Batch;
pub use event::{ANY_NAME, Event, Kind, UNFINISHED};
pub use extent::Extent;
pub use launches::{Joined, Link, Links};
pub use nesting::{Nesting, end_refused};
pub use open_calls::{OpenCall, OpenCalls};
pub use pairing::{Calls, Ending, Pairing, ToWalk, outline_edges};
pub use reader::{Piece, Reader};
pub use reporter::Reporter;
pub use running::{Running, RunningBatch, SharedCore, Switch};
pub use span_store::{Span, SpanFlags, SpanKind, SpanStore};
pub use spill::Spill;
pub use store::{Store, Stores};
pub use sweep::{Sweep, outline_spans};
