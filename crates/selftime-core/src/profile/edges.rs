//! Who calls whom, from the call tree.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::call_sums::EdgeRows;
use super::{Measure, NodeId, Profile, Total};
use crate::base::error::{Error, Result, quoted};
use crate::base::ids::RowId;
use crate::base::sorting::IndirectSort;

/// The calls that one function made directly to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge<'a> {
    caller: Option<&'a str>,
    callee: &'a str,
    calls: u64,
    time: Option<u64>,
}

impl<'a> Edge<'a> {
    /// The function that calls; `None` for the calls in which the callee is outermost.
    pub fn caller(&self) -> Option<&'a str> {
        self.caller
    }

    /// The function that is called.
    pub fn callee(&self) -> &'a str {
        self.callee
    }

    /// The number of such calls; 0 where they are unknown (`Profile::has_calls`).
    pub fn calls(&self) -> u64 {
        self.calls
    }

    /// The time in which the caller is directly beneath the callee anywhere on the stack, so
    /// recursion counts once. It is 0 where it is [unknown](Self::known_time).
    pub fn time(&self) -> u64 {
        self.time.unwrap_or(0)
    }

    /// The same, or `None` where the input only counts each caller's calls, as Python's module
    /// `profile` does, or cannot tell whether they lie within each other.
    pub fn known_time(&self) -> Option<u64> {
        self.time
    }
}

impl Profile {
    /// The edges into and out of the function of this name, by falling time and then by name.
    ///
    /// # Errors
    ///
    /// Without `Analyzer::call_tree`, or where no function has this
    /// name.
    pub fn callers_and_callees(&self, name: &str) -> Result<Vec<Edge<'_>>> {
        let row = self.figures.find(name);
        let row =
            row.ok_or_else(|| Error::usage(format!("no function is named {}", quoted(name))))?;
        if self.figures.sampling().lacks_stacks {
            return Err(Error::usage("callers are unknown: the samples have no stacks")
                .in_file(&self.provenance.name())
                .with_fix("record call graphs too, as with `perf record -g`"));
        }
        self.edges(|caller, callee| caller == Some(row) || callee == row)
    }

    /// The edges that are `wanted`, by falling time and then by name.
    #[doc(hidden)]
    pub fn edges(&self, wanted: impl Fn(Option<RowId>, RowId) -> bool) -> Result<Vec<Edge<'_>>> {
        let name = |row| self.figures.label(row);
        let is_timed =
            |edge| !self.figures.lacks_edge_times() && !self.figures.bounded.edges.contains(&edge);
        let edge = |((caller, callee), [calls, time]): (EdgeRows, [u64; 2])| Edge {
            caller: caller.map(name),
            callee: name(callee),
            calls,
            time: is_timed((caller, callee)).then_some(time),
        };
        let mut edges: Vec<_> = if self.measure() == Measure::CallSums {
            let sums = self.figures.edges().0.iter().map(|(&rows, &sums)| (rows, sums));
            sums.filter(|&((caller, callee), _)| wanted(caller, callee)).map(edge).collect()
        } else {
            self.edges_of_tree(wanted)?.map(edge).collect()
        };
        edges.indirect_sort_by_key(|edge| (Reverse(edge.time), edge.caller, edge.callee));
        Ok(edges)
    }

    /// By caller and callee: the calls and their time.
    fn edges_of_tree(
        &self,
        wanted: impl Fn(Option<RowId>, RowId) -> bool,
    ) -> Result<impl Iterator<Item = (EdgeRows, [u64; 2])>> {
        let tree = self.call_tree()?;
        let mut found = HashMap::<_, (u64, Total), foldhash::fast::RandomState>::default();
        for (visit, times) in tree.laid_out(self.figures.names()) {
            let node = tree[visit.id];
            let caller = (node.parent != NodeId::ROOT).then(|| tree[node.parent].row);
            if wanted(caller, node.row) {
                let (calls, total) = found.entry((caller, node.row)).or_default();
                *calls += node.calls;
                total.cover(times);
            }
        }
        Ok(found.into_iter().map(|(rows, (calls, total))| (rows, [calls, total.time()])))
    }
}
