//! Given a record of when functions started and ended, how long did each run itself, without what
//! it called?
//!
//! The classic problem is one call:
//!
//! ```
//! let logs = ["0:start:0", "1:start:2", "1:end:5", "0:end:6"];
//! assert_eq!(selftime::exclusive_time(2, logs)?, [3, 4]);
//! # Ok::<(), selftime::Error>(())
//! ```
//!
//! For real traces, an [`Analyzer`] reads files and streams, and a [`Recorder`] takes events from
//! your own code. Both give a [`Profile`], which has each function's figures and, on request, the
//! [call tree](Profile::tree) and [percentiles](Distribution). It can be [saved](Profile::save) and
//! [exported](Export). A [`Diff`] compares two, and a [`Gate`] judges that.
//!
//! The default feature `cli` builds the `selftime` command. A library user can turn it off with
//! `default-features = false`.

#![warn(missing_docs, missing_debug_implementations)]

mod analyze;
mod classic;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod crosscheck;
#[cfg(feature = "tracing")]
mod layer;
#[cfg(test)]
mod tests;

pub use analyze::{Analyzer, Input, Recorder};
pub use analyze::{Location, Part};
pub use classic::exclusive_time;
#[cfg(feature = "tracing")]
pub use layer::ProfileLayer;
pub use selftime_core::base::call_query::CallQuery;
pub use selftime_core::base::error::{Error, ErrorKind, Position};
pub use selftime_core::base::filters::Key;
pub use selftime_core::base::identity::Place;
pub use selftime_core::base::message::{Message, Setting};
pub use selftime_core::base::note::Note;
pub use selftime_core::base::options::{ColumnRole, DateOrder, RowOrder, Weight};
pub use selftime_core::base::problem::{Problem, ProblemKind};
pub use selftime_core::base::progress::Progress;
pub use selftime_core::base::time::{Amount, TimeUnit, Unit};
pub use selftime_core::profile::Measure;
pub use selftime_core::profile::replay::{Credit, EndedCall, IgnoredEnd, Step, Steps, Timeline};
pub use selftime_core::profile::{Call, MeanChange, Outliers, Track};
pub use selftime_core::profile::{
    CallPath, CallTree, Distribution, Edge, Function, Profile, TreeOptions,
};
pub use selftime_report::compare::{
    Change, Diff, Estimate, Failure, FailureKind, Gate, RequestChange, Round, SmallChanges,
    Threshold, Verdict,
};
pub use selftime_report::export::{Export, ExportKind};

#[cfg(any(doc, doctest))]
#[doc = include_str!("examples.md")]
pub mod examples {}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryManual;
