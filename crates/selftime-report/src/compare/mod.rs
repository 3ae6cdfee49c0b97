//! What changed between two sides, and whether a gate lets it pass. Every pair here is the base,
//! then the new side.

mod budgets;
mod change;
mod damage;
mod diff;
mod gate;
mod pairing;
mod rank_test;
mod refusals;
mod runs;
mod sample_test;
mod threshold;
mod verdict;

pub use change::Change;
pub use diff::Diff;
pub use gate::Gate;
pub use threshold::Threshold;
pub use verdict::{Failure, FailureKind, SmallChanges, Verdict};

use selftime_core::profile::{Function, Profile};

/// The runs of the base and of the new side. Each has at least one.
type Sides<'a> = [&'a [Profile]; 2];

type Figure<'a> = fn(&Function<'a>) -> u64;
