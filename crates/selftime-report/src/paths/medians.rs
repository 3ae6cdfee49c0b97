//! One call tree for a side of repeated runs.
//!
//! A gate judges each function's median, and the medians of its paths need not add up to that: a
//! path that few runs have sampled has a median of 0. So each path gets its median, and what that
//! leaves of the function's goes to its paths by their means.

use std::borrow::Cow;

use selftime_core::base::error::Result;
use selftime_core::base::names::Names;
use selftime_core::profile::{Function, Measure, Node, NodeId, Profile, Tree};

use super::{absorb, profile_like};
use crate::compare::Diff;

impl<'a> Diff<'a> {
    /// A profile for each side, under the names of the changes and with their figures.
    #[doc(hidden)]
    pub fn typical_profiles(&self) -> Result<[Cow<'a, Profile>; 2]> {
        let [base, new] = self.renamed_runs()?;
        Ok([self.typical_profile(base, 0)?, self.typical_profile(new, 1)?])
    }

    fn typical_profile(
        &self,
        mut runs: Vec<Cow<'a, Profile>>,
        side: usize,
    ) -> Result<Cow<'a, Profile>> {
        let mut covered: Vec<_> = runs.iter().zip(0..).map(|(it, at)| (it.covered(), at)).collect();
        covered.sort_unstable();
        let middle: usize = covered[covered.len() / 2].1;
        if runs.len() == 1 || self.measure() == Measure::CallSums {
            return Ok(runs.swap_remove(middle));
        }
        let (mut names, mut tree, mut nodes) = (Names::default(), Tree::default(), Vec::new());
        for run in &runs {
            let own = run.call_tree()?;
            let places = absorb((&mut names, &mut tree), (run.figures.names(), own))?;
            nodes.extend(own.ids().map(|id| (places[id.index()], &own[id])));
        }
        let mut functions = vec![None; names.len()];
        for change in self.changes() {
            if let Some(row) = names.find(change.name().as_bytes()) {
                functions[row] = [change.before(), change.after()][side];
            }
        }
        let order: Vec<_> = tree.depth_first(&names, |_| 0).iter().map(|it| it.id).collect();
        let divided = |of_path: fn(&Node) -> u64, of_function: fn(&Function<'a>) -> u64| {
            let values = nodes.iter().map(|&(id, node)| (of_path(node), id.index())).collect();
            let wholes = functions.iter().map(|it| it.as_ref().map_or(0, of_function)).collect();
            divide(&tree, &order, wholes, medians_and_means(values, runs.len(), tree.len()))
        };
        let calls = divided(|it| it.calls, Function::calls);
        let self_times = divided(|it| it.self_time, Function::self_time);
        for id in tree.ids() {
            (tree[id].calls, tree[id].self_time) = (calls[id.index()], self_times[id.index()]);
        }
        let mut profile = profile_like(&runs[middle], names, tree)?;
        profile.diagnostics = runs[middle].diagnostics.clone();
        profile.provenance = runs[middle].provenance.clone();
        Ok(Cow::Owned(profile))
    }
}

/// By node, from each value with its node. A path counts as 0 in a run that lacks it.
fn medians_and_means(mut values: Vec<(u64, usize)>, runs: usize, nodes: usize) -> [Vec<u64>; 2] {
    values.sort_unstable();
    let (mut medians, mut means, mut seen) = (vec![0; nodes], vec![0u64; nodes], vec![0; nodes]);
    // The greatest come first, so the missing ones are last.
    for &(value, node) in values.iter().rev() {
        let halves = u128::from(seen[node] == (runs - 1) / 2) + u128::from(seen[node] == runs / 2);
        medians[node] += halves * u128::from(value);
        means[node] = means[node].saturating_add(value.div_ceil(runs as u64));
        seen[node] += 1;
    }
    [medians.into_iter().map(|twice: u128| (twice / 2) as u64).collect(), means]
}

/// By node: its part of its function's figure in `wholes`.
fn divide(tree: &Tree, order: &[NodeId], mut wholes: Vec<u64>, weights: [Vec<u64>; 2]) -> Vec<u64> {
    let mut parts = vec![0; tree.len()];
    for (weights, is_last) in weights.iter().zip([false, true]) {
        let mut sums = vec![0u128; wholes.len()];
        order.iter().for_each(|&id| sums[tree[id].row] += u128::from(weights[id.index()]));
        for &id in order {
            let (weight, row) = (u128::from(weights[id.index()]), tree[id].row);
            let due = (weight * u128::from(wholes[row]) / sums[row].max(1)) as u64;
            let part = if is_last { due } else { due.min(weight as u64) };
            parts[id.index()] += part;
            wholes[row] -= part;
            sums[row] -= weight;
        }
    }
    parts
}
