//! What a profile of [`Measure::CallSums`](super::Measure) has in the place of a call tree.

use std::collections::{BTreeMap, BTreeSet};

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
        other.0.iter().try_for_each(|(&edge, &sums)| self.add(moved(edge, row_here), sums))
    }

    /// The functions that `caller` calls, each with the time of those calls.
    pub(super) fn callees(&self, caller: RowId) -> impl Iterator<Item = (RowId, u64)> {
        let edges = self.0.range((Some(caller), RowId(0))..=(Some(caller), RowId(u32::MAX)));
        edges.map(|(&(_, callee), &[_, time])| (callee, time))
    }
}

/// The rows and edges whose time may count a stretch twice, since it is a sum over calls that can
/// lie within each other. Their figure is only an upper bound.
#[derive(Clone, Debug, Default)]
pub struct Bounded {
    pub rows: BTreeSet<RowId>,
    pub edges: BTreeSet<EdgeRows>,
}

impl Bounded {
    /// Adds those of `other`, whose rows `row_here` translates.
    pub fn absorb(&mut self, other: &Self, row_here: &[RowId]) {
        self.rows.extend(other.rows.iter().map(|&row| row_here[row]));
        self.edges.extend(other.edges.iter().map(|&edge| moved(edge, row_here)));
    }
}

pub(super) fn moved((caller, callee): EdgeRows, new_rows: &[RowId]) -> EdgeRows {
    (caller.map(|row| new_rows[row]), new_rows[callee])
}

pub(super) fn no_tree() -> Error {
    Error::usage("this profile has each function's callers, but no call tree")
        .with_fix("list the functions or their callers, or record stacks, as py-spy and perf do")
}
