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

mod analyze;
mod base;
mod classic;
mod collect;
mod compare;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod crosscheck;
mod export;
mod input;
#[cfg(feature = "tracing")]
mod layer;
mod order;
mod profile;
mod read;
#[cfg(test)]
mod tests;
mod walk;

pub use analyze::{Analyzer, Input, Recorder};
pub use analyze::{Location, Part};
pub use base::call_query::CallQuery;
pub use base::error::{Error, ErrorKind, Position};
pub use base::filters::Key;
pub use base::message::{Message, Setting};
pub use base::note::Note;
pub use base::options::{ColumnRole, DateOrder, Weight};
pub use base::problem::{Problem, ProblemKind};
pub use base::progress::Progress;
pub use base::time::{Amount, TimeUnit, Unit};
pub use classic::exclusive_time;
pub use compare::{Change, Diff, Failure, FailureKind, Gate, SmallChanges, Threshold, Verdict};
pub use export::{Export, ExportKind};
#[cfg(feature = "tracing")]
pub use layer::ProfileLayer;
pub use profile::Measure;
pub use profile::replay::{Credit, EndedCall, IgnoredEnd, Step, Steps, Timeline};
pub use profile::{Call, Track};
pub use profile::{CallPath, CallTree, Distribution, Edge, Function, Profile, TreeOptions};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryManual;
