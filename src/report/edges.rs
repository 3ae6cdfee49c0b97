//! Who calls whom, from the call tree.

use std::collections::HashMap;

use crate::base::error::Result;
use crate::base::ids::RowId;
use crate::profile::{NodeId, Profile, Total};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Edge {
    /// `None`: the callee is outermost.
    pub caller: Option<RowId>,
    pub callee: RowId,
    pub calls: u64,
    /// The time in which the caller is directly beneath the callee anywhere on the stack, so
    /// recursion counts once.
    pub time: u64,
}

/// The edges that are `wanted`, by falling time and then by name.
pub(super) fn edges(
    profile: &Profile,
    wanted: impl Fn(Option<RowId>, RowId) -> bool,
) -> Result<Vec<Edge>> {
    let tree = profile.call_tree()?;
    let mut found = HashMap::<_, (u64, Total), foldhash::fast::RandomState>::default();
    for (visit, times) in tree.laid_out(&profile.names) {
        let node = tree[visit.id];
        let caller = (node.parent != NodeId::ROOT).then(|| tree[node.parent].row);
        if wanted(caller, node.row) {
            let (calls, total) = found.entry((caller, node.row)).or_default();
            *calls += node.calls;
            total.cover(times);
        }
    }
    let mut edges: Vec<_> = found
        .into_iter()
        .map(|((caller, callee), (calls, total))| Edge {
            caller,
            callee,
            calls,
            time: total.time(),
        })
        .collect();
    let name = |row| profile.names.bytes(row);
    edges.sort_unstable_by_key(|edge| {
        (std::cmp::Reverse(edge.time), edge.caller.map(name), name(edge.callee))
    });
    Ok(edges)
}
