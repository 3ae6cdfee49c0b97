//! New functions that stand where others have vanished: under the same caller, with as many calls
//! and about the same time.

use std::collections::BTreeMap;

use super::Calls;
use crate::compare::Diff;
use selftime_core::base::sorting::IndirectSort;
use selftime_core::profile::Function;

/// By how many percent the times may differ. The closest are paired first. The last holds only where
/// the callers are known.
const TOLERANCES: [u64; 4] = [0, 2, 10, 30];

#[derive(Clone, Copy, Debug)]
pub(in crate::compare) struct Rename {
    pub old: usize,
    pub new: usize,
}

/// The self time and the index of each vanished function, and of each new one.
type Candidates = [Vec<(u64, usize)>; 2];

pub(in crate::compare) fn find_renames(diff: &Diff<'_>, calls: &Calls) -> Vec<Rename> {
    let mut groups = BTreeMap::<(usize, u64), Candidates>::new();
    for (index, change) in diff.changes().iter().enumerate() {
        if change.is_new() || change.has_vanished() {
            let side = usize::from(change.is_new());
            let key = (calls.lasting_caller(index), change.both(Function::calls)[side]);
            groups.entry(key).or_default()[side].push((change.self_time()[side], index));
        }
    }
    let mut renames = Vec::new();
    for ((caller, _), mut candidates) in groups {
        candidates.iter_mut().for_each(|side| side.indirect_sort());
        let caller_growth = diff.changes().get(caller).map_or(0, |it| it.growth());
        for &tolerance in &TOLERANCES[..TOLERANCES.len() - usize::from(calls.of_new.is_empty())] {
            let is_close = |before: u64, after: u64| {
                let gap = before.abs_diff(after);
                // Where the caller has grown by just that time, this is rather an inlining.
                u128::from(gap) * 100 <= u128::from(before) * u128::from(tolerance)
                    && gap <= before.abs_diff(caller_growth)
            };
            candidates = pair(candidates, &is_close, &mut renames);
        }
    }
    renames
}

/// Gives the candidates that are left.
fn pair(
    candidates: Candidates,
    is_close: &dyn Fn(u64, u64) -> bool,
    renames: &mut Vec<Rename>,
) -> Candidates {
    let ([mut vanished, mut fresh], mut left) = (candidates, Candidates::default());
    while let (Some(&(before, old)), Some(&(after, new))) = (vanished.last(), fresh.last()) {
        if is_close(before, after) {
            renames.push(Rename { old, new });
            vanished.pop();
            fresh.pop();
        } else if before > after {
            left[0].extend(vanished.pop());
        } else {
            left[1].extend(fresh.pop());
        }
    }
    vanished.extend(left[0].iter().rev());
    fresh.extend(left[1].iter().rev());
    [vanished, fresh]
}
