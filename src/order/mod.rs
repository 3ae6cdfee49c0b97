//! From events in any order to calls in time order, track by track.
//!
//! A track's order, its name and its latest timestamp are known only at the end of the input, so a
//! [`Trace`] first collects packed events and then walks them. An event log is chronological by
//! definition and goes straight through a [`Nesting`].

mod batch;
mod event;
mod extent;
mod finish;
mod nesting;
mod open_calls;
mod pairing;
mod plan;
mod run;
mod sorter;
mod spill;
mod store;
mod sweep;
mod trace;
mod tracks;

pub(crate) use batch::Batch;
pub(crate) use event::{ANY_NAME, Event, Kind, UNFINISHED};
pub(crate) use nesting::Nesting;
pub(crate) use spill::spill_error;
pub(crate) use trace::{FileLabel, Trace};
pub(crate) use tracks::{Track, Tracks};
