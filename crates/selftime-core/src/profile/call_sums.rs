//! What a profile of [`Measure::CallSums`](super::Measure) has in the place of a call tree.

use std::collections::BTreeMap;

use crate::base::error::{Error, Result};
use crate::base::ids::RowId;
use crate::base::limits::add;

/// A caller and its callee. Outermost calls have no caller.
pub type EdgeRows = (Option<RowId>, RowId);

/// For each edge, its calls and their time.
#[derive(Clone, Debug, Default)]
pub struct EdgeSums(pub BTreeMap<EdgeRows, [u64; 2]>);

impl EdgeSums {
    pub fn add(&mut self, edge: EdgeRows, [calls, time]: [u64; 2]) -> Result<()> {
        let sums = self.0.entry(edge).or_default();
        *sums = [add(sums[0], calls)?, add(sums[1], time)?];
        Ok(())
    }

    /// Adds the edges of `other`, whose rows `row_here` translates.
    pub fn absorb(&mut self, other: &Self, row_here: &[RowId]) -> Result<()> {
        other.0.iter().try_for_each(|(&(caller, callee), &sums)| {
            self.add((caller.map(|row| row_here[row]), row_here[callee]), sums)
        })
    }
}

pub(super) fn no_tree() -> Error {
    Error::usage("this profile has each function's callers, but no call tree")
        .with_fix("list the functions or their callers, or record stacks, as py-spy and perf do")
}
