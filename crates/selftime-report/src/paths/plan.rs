//! Which lines an outline spends its rows on.
//!
//! The *branches* are the paths over some weight. What lies in no branch is *gathered*, by function,
//! under the nearest one. With few branches, few rows name most of the time but say little about
//! where it is spent; with many, it is the other way round. So the plan is the one with the most
//! branches that still names enough.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::Paths;
use selftime_core::base::ids::RowId;
use selftime_core::base::sorting::IndirectSort;
use selftime_core::profile::{NodeId, Visit};

/// Of a chain of calls that only pass the time on: how many of the last ones keep their rows.
const CALLERS_SHOWN: [usize; 3] = [usize::MAX, 2, 0];

/// With fewer rows than this, none is spared for what remains.
const FEWEST_FOR_RESTS: usize = 10;

/// The paths to choose from.
pub(super) struct Candidates<'a> {
    paths: &'a Paths<'a>,
    /// Depth first.
    pub visits: Vec<Visit>,
    /// By node: the weight in and under it.
    masses: Vec<u64>,
    /// By node: the part of that which is in no other candidate.
    weights: Vec<u64>,
    /// What weighs less gets a row only if too much would be pruned without.
    least: u64,
    limit: usize,
}

/// One function's paths under one branch.
pub(super) struct Group {
    pub branch: NodeId,
    pub row: RowId,
}

pub(super) struct Plan {
    /// By node: the nearest branch at or above it, or the root.
    pub branch_of: Vec<NodeId>,
    /// Those that have a row, the heaviest first.
    pub groups: Vec<Group>,
    /// The other groups of a branch share a row.
    pub has_rests: bool,
    /// The weight that the branches and the groups show.
    named: u64,
}

impl<'a> Candidates<'a> {
    pub fn new(
        paths: &'a Paths<'a>,
        (visits, masses): (Vec<Visit>, Vec<u64>),
        least: u64,
        limit: usize,
    ) -> Self {
        let mut weights = masses.clone();
        for visit in &visits {
            let parent = &mut weights[paths.tree[visit.id].parent.index()];
            *parent = parent.saturating_sub(masses[visit.id.index()]);
        }
        Self { paths, visits, masses, weights, least, limit }
    }

    pub fn best_plan(&self) -> Plan {
        let whole = self.masses[0] - self.weights[0];
        let flat =
            |has_rests| self.plan(vec![NodeId::ROOT; self.masses.len()], 0, whole, has_rests);
        // No plan names more than the one without branches.
        let most = flat(false).named;
        // Where even that is little, the functions without a row are summed and not pruned.
        let has_rests = most < whole / 5 * 3 && self.limit >= FEWEST_FOR_RESTS;
        let enough = match has_rests {
            true => most - most / 3,
            false => (most - most / 5).max(most.min(whole / 2 + 1)),
        };

        let next = |&least: &u64| (least < whole).then(|| least.saturating_add(1 + least / 3));
        for threshold in std::iter::successors(Some(self.least), |it| next(&(*it).max(whole / 999)))
        {
            let distances = self.distances(threshold);
            for callers in CALLERS_SHOWN {
                let is_branch = |it: &Visit| {
                    distances[it.id.index()].is_some_and(|far| far <= callers || it.depth == 0)
                };
                let count = self.visits.iter().filter(|it| is_branch(it)).count();
                if count + usize::from(has_rests) * (count + 1) > self.limit {
                    continue;
                }
                let mut branch_of = vec![NodeId::ROOT; self.masses.len()];
                for visit in &self.visits {
                    let above = branch_of[self.paths.tree[visit.id].parent.index()];
                    branch_of[visit.id.index()] = if is_branch(visit) { visit.id } else { above };
                }
                let plan = self.plan(branch_of, count, enough, has_rests);
                if plan.named >= enough {
                    return plan;
                }
            }
        }
        flat(has_rests)
    }

    /// By node of at least this weight: how many calls down the time is spent or divides.
    fn distances(&self, threshold: u64) -> Vec<Option<usize>> {
        let mut distances = vec![None; self.masses.len()];
        for &Visit { id, .. } in self.visits.iter().rev() {
            let (mass, parent) = (self.masses[id.index()], self.paths.tree[id].parent.index());
            if mass >= threshold {
                let distance = *distances[id.index()].get_or_insert(0);
                if self.masses[parent] - mass < threshold {
                    distances[parent] = Some(distance + 1);
                }
            }
        }
        distances
    }

    /// Gives the rows that the branches leave to the heaviest groups.
    fn plan(&self, branch_of: Vec<NodeId>, branches: usize, enough: u64, has_rests: bool) -> Plan {
        let mut named = 0u64;
        // With the place of its first path, which decides between equal ones.
        let mut groups = HashMap::<_, (u64, usize), foldhash::fast::RandomState>::default();
        for (place, &Visit { id, .. }) in self.visits.iter().enumerate() {
            let (branch, weight) = (branch_of[id.index()], self.weights[id.index()]);
            if branch == id {
                named = named.saturating_add(weight);
            } else if weight > 0 {
                let sum =
                    &mut groups.entry((branch, self.paths.tree[id].row)).or_insert((0, place)).0;
                *sum = sum.saturating_add(weight);
            }
        }
        let mut ranked: Vec<_> = groups.into_values().map(|it| (Reverse(it.0), it.1)).collect();
        ranked.indirect_sort();
        let rows = self.limit.saturating_sub(branches + usize::from(has_rests) * (branches + 1));
        let mut groups = Vec::new();
        for (Reverse(weight), place) in ranked.into_iter().take(rows) {
            if weight < self.least && named >= enough {
                break;
            }
            named = named.saturating_add(weight);
            let id = self.visits[place].id;
            groups.push(Group { branch: branch_of[id.index()], row: self.paths.tree[id].row });
        }
        Plan { branch_of, groups, has_rests, named }
    }
}
