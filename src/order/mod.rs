//! From events in any order to calls in time order, track by track.
//!
//! A [`Store`] keeps packed events within the memory budget and gives them back sorted. Then
//! [`Pairing`] matches begins with ends, and [`Sweep`] takes calls that were stated whole.

mod batch;
mod calls;
mod event;
mod extent;
mod open_calls;
mod pairing;
mod run;
mod sorter;
mod spill;
mod store;
mod sweep;

pub(crate) use batch::Batch;
pub(crate) use calls::{Calls, Reporter};
pub(crate) use event::{ANY_NAME, Event, Family, Kind, UNFINISHED};
pub(crate) use extent::Extent;
pub(crate) use open_calls::{OpenCall, OpenCalls};
pub(crate) use pairing::Pairing;
pub(crate) use spill::spill_error;
pub(crate) use store::{Shard, Store};
pub(crate) use sweep::Sweep;
