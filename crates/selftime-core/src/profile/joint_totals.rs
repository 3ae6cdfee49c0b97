//! The total of rows that merge where there is no call tree to go by.
//!
//! Their totals cannot simply be added, since one of them may run within another. If none of their
//! callees leads back to them, the joint total is their self time and that of the calls that leave
//! them. Otherwise sums by caller do not tell it.

use std::collections::{BTreeMap, HashSet};

use super::call_sums::{Bounded, moved};
use super::{Figures, Measure};
use crate::base::ids::RowId;

/// The edges that all searches together may follow. The rows that are left get a bound.
const MOST_STEPS: usize = 20_000_000;

/// The totals of the new rows that are less than the sum of their parts, and what is only a bound.
pub(super) fn of(old: &Figures, new_rows: &[RowId]) -> (Vec<(RowId, u64)>, Bounded) {
    let mut groups = BTreeMap::<RowId, Vec<RowId>>::new();
    old.rows().for_each(|row| groups.entry(new_rows[row]).or_default().push(row));
    groups.retain(|_, members| members.len() > 1);

    let (mut totals, mut bounded) = (Vec::new(), Bounded::default());
    let (mut reentered, mut steps) = (HashSet::new(), MOST_STEPS);
    for (&row, members) in &groups {
        let is_member = |other: RowId| new_rows[other] == row;
        let callees = || members.iter().flat_map(|&member| old.edges().callees(member));
        let leaving = || callees().filter(|&(callee, _)| !is_member(callee));
        let largest = members.iter().map(|&it| old[it].total).max().unwrap_or(0);
        let call_each_other = members.iter().any(|&member| {
            old.edges().callees(member).any(|(callee, _)| callee != member && is_member(callee))
        });
        let is_reentered = match old.measure() {
            Measure::CallSums => {
                leads_back(old, leaving().map(|it| it.0).collect(), &is_member, &mut steps)
            }
            // A name without a place takes in the functions of other files, and one cannot nest.
            _ => members.len() > 2,
        };
        reentered.extend(is_reentered.then_some(row));
        if is_reentered || (call_each_other && old.lacks_edge_times()) {
            bounded.rows.extend((largest < old.covered()).then_some(row));
        } else if call_each_other {
            let own = members.iter().map(|&it| old[it].self_time);
            let total = own.chain(leaving().map(|it| it.1)).fold(0, u64::saturating_add);
            totals.push((row, total.max(largest)));
        }
    }

    // Calls of one edge can lie within each other only where that edge is part of a cycle.
    let mut seen = HashSet::new();
    for edge in old.edges().0.keys().map(|&edge| moved(edge, new_rows)) {
        let (Some(caller), callee) = edge else { continue };
        let may_nest =
            caller == callee || reentered.contains(&caller) || reentered.contains(&callee);
        bounded.edges.extend((may_nest && !seen.insert(edge)).then_some(edge));
    }
    (totals, bounded)
}

/// Whether calls lead from one of the `pending` rows to a member, or the `steps` run out.
fn leads_back(
    figures: &Figures,
    mut pending: Vec<RowId>,
    is_member: &dyn Fn(RowId) -> bool,
    steps: &mut usize,
) -> bool {
    let mut seen = HashSet::<_, foldhash::fast::RandomState>::default();
    while let Some(row) = pending.pop() {
        if is_member(row) || *steps == 0 {
            return true;
        }
        if seen.insert(row) {
            let before = pending.len();
            pending.extend(figures.edges().callees(row).map(|(callee, _)| callee));
            *steps = steps.saturating_sub(pending.len() - before);
        }
    }
    false
}
