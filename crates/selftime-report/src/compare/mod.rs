//! What changed between two sides, and whether a gate lets it pass. Every pair here is the base,
//! then the new side.

mod budgets;
mod change;
mod damage;
mod diff;
mod estimate;
mod failure;
mod gate;
mod noise;
mod pairing;
mod refactoring;
mod refusals;
mod requests;
mod rounds;
mod runs;
mod threshold;
mod trial;
mod verdict;
mod wording;

pub use change::Change;
pub use diff::Diff;
pub use estimate::Estimate;
pub use failure::{Failure, FailureKind};
pub use gate::Gate;
pub(crate) use requests::PARTS_OF_A_CALL;
pub use requests::RequestChange;
pub use rounds::Round;
pub use threshold::Threshold;
pub use verdict::{SmallChanges, Verdict};

use selftime_core::profile::{Function, Profile};

/// The runs of the base and of the new side. Each has at least one.
type Sides<'a> = [Vec<&'a Profile>; 2];

type Figure<'a> = fn(&Function<'a>) -> u64;
