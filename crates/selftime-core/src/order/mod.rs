//! From events in any order to calls in time order, track by track.
//!
//! The [`Intake`] has a track that comes in order walked at once. For any other, a [`Store`] keeps
//! packed events within the memory budget, and a [`Reader`] gives them back sorted. Either way they
//! go through the [`Sequence`], which matches begins with ends, or takes calls that were stated
//! whole. An event log has rules of its own for that: [`Nesting`].

mod batch;
mod event;
mod extent;
mod huge_pages;
mod intake;
mod launches;
mod nesting;
mod open_calls;
mod pairing;
mod parcels;
mod reader;
mod reporter;
mod run;
mod running;
mod sequence;
mod sorter;
mod span_store;
mod spill;
mod store;
mod sweep;

pub use batch::Batch;
pub use event::{ANY_NAME, Event, Family, Kind, UNFINISHED};
pub use extent::Extent;
pub use intake::{Intake, read_again};
pub use launches::{Joined, Link, Links};
pub use nesting::{Nesting, end_refused};
pub use open_calls::{OpenCall, OpenCalls};
pub use pairing::{Calls, Ending, Pairing, ToWalk};
pub use reader::{Piece, Reader};
pub use reporter::Reporter;
pub use running::{Running, RunningBatch, SharedCore, Switch};
pub use sequence::{Leg, Sequence, outline};
pub use span_store::{Span, SpanFlags, SpanKind, SpanStore};
pub use spill::Spill;
pub use store::{Store, Stores};
