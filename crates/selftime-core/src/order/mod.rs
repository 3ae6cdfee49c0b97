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

pub(crate) use batch::Batch;
pub(crate) use event::{ANY_NAME, Event, Kind, UNFINISHED};
pub(crate) use extent::Extent;
pub(crate) use launches::{Joined, Link, Links};
pub(crate) use nesting::{Nesting, end_refused};
pub(crate) use pairing::{Calls, Ending, Pairing, ToWalk, outline_edges};
pub(crate) use reader::{Piece, Reader};
pub(crate) use reporter::Reporter;
pub(crate) use running::{Running, RunningBatch, SharedCore, Switch};
pub(crate) use span_store::{Span, SpanKind, SpanStore};
pub(crate) use spill::{Spill, spill_error};
pub(crate) use store::{Store, Stores};
pub(crate) use sweep::{Sweep, outline_spans};
