//! What changed between two sides, and whether a gate lets it pass. Every pair here is the base,
//! then the new side.

mod change;
mod diff;
mod gate;
mod rank_test;
mod refusals;
mod runs;
mod threshold;
mod verdict;

pub use change::Change;
pub use diff::Diff;
pub use gate::Gate;
pub use threshold::Threshold;
pub use verdict::{Failure, FailureKind, Verdict};
