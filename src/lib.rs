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
//! your own code. Both give a [`Profile`], and a [`Diff`] compares two.
//!
//! The default feature `cli` builds the `selftime` command. A library user can turn it off with
//! `default-features = false`.

// Trees, filters and saving have no caller but the command.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod analyze;
mod base;
mod classic;
#[cfg(feature = "cli")]
mod cli;
mod collect;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod crosscheck;
mod input;
#[cfg(feature = "tracing")]
mod layer;
mod order;
mod profile;
mod read;
#[cfg(feature = "cli")]
mod report;
#[cfg(test)]
mod tests;
mod walk;

pub use analyze::{Analyzer, Recorder};
pub use base::error::{Error, ErrorKind, Position};
pub use base::message::{Message, Setting};
pub use base::note::Note;
pub use base::problem::{Problem, ProblemKind};
pub use base::time::Unit;
pub use classic::exclusive_time;
/// The entry point of the `selftime` binary, and no part of the library's interface.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as __command_main;
#[cfg(feature = "tracing")]
pub use layer::ProfileLayer;
pub use profile::{Change, Diff, Function, Profile};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
