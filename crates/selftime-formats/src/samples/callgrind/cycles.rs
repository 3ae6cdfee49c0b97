//! Finds the functions that call each other in a circle, by Kosaraju's two searches.

/// For each of `count` functions, one that stands for its cycle. Outside a cycle that is itself.
pub(super) fn cycles(count: usize, edges: &[[usize; 2]]) -> Vec<usize> {
    let (mut callees, mut callers) = (vec![Vec::new(); count], vec![Vec::new(); count]);
    for &[caller, callee] in edges {
        callees[caller].push(callee);
        callers[callee].push(caller);
    }
    let mut cycle_of = vec![None; count];
    for first in by_finishing(callees).into_iter().rev() {
        let mut pending = vec![first];
        while let Some(function) = pending.pop() {
            if cycle_of[function].is_none() {
                cycle_of[function] = Some(first);
                pending.append(&mut callers[function]);
            }
        }
    }
    cycle_of.into_iter().flatten().collect()
}

/// All functions, in the order in which a depth-first search is done with them.
fn by_finishing(mut callees: Vec<Vec<usize>>) -> Vec<usize> {
    let (mut is_seen, mut finished, mut path) =
        (vec![false; callees.len()], Vec::new(), Vec::new());
    for first in 0..callees.len() {
        path.extend((!std::mem::replace(&mut is_seen[first], true)).then_some(first));
        while let Some(&function) = path.last() {
            match callees[function].pop() {
                Some(callee) if std::mem::replace(&mut is_seen[callee], true) => {}
                Some(callee) => path.push(callee),
                None => finished.extend(path.pop()),
            }
        }
    }
    finished
}
