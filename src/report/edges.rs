//! Who calls whom, from the call tree.

use std::collections::HashMap;

use crate::base::error::Result;
use crate::base::ids::RowId;
use crate::profile::{NodeId, Profile};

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
    let totals = tree.totals();
    let mut edges: Vec<Edge> = Vec::new();
    let mut indices = HashMap::<_, _, foldhash::fast::RandomState>::default();
    // By edge: how often it lies on the present path.
    let (mut open, mut path) = (Vec::<u32>::new(), Vec::<Option<usize>>::new());
    for visit in tree.depth_first(&profile.names, |_| 0) {
        path.drain(visit.depth..).flatten().for_each(|index| open[index] -= 1);
        let node = tree[visit.id];
        let (caller, callee) =
            ((node.parent != NodeId::ROOT).then(|| tree[node.parent].row), node.row);
        path.push(wanted(caller, callee).then(|| {
            let index = *indices.entry((caller, callee)).or_insert(edges.len());
            if index == edges.len() {
                edges.push(Edge { caller, callee, ..Edge::default() });
                open.push(0);
            }
            edges[index].calls += node.calls;
            edges[index].time += if open[index] == 0 { totals[visit.id.index()] } else { 0 };
            open[index] += 1;
            index
        }));
    }
    let name = |row| profile.names.bytes(row);
    edges.sort_unstable_by_key(|edge| {
        (std::cmp::Reverse(edge.time), edge.caller.map(name), name(edge.callee))
    });
    Ok(edges)
}
