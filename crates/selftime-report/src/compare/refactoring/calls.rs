//! The calls that only one side makes.

use std::collections::BTreeMap;

use crate::compare::Diff;

/// Stands for the caller of the outermost functions.
pub(super) const OUTSIDE: usize = usize::MAX;

/// By caller and callee, the time of their calls.
type Edges = BTreeMap<(usize, usize), u64>;

/// It is empty where a side does not know its callers.
#[derive(Clone, Default)]
pub(in crate::compare) struct Calls {
    /// What only the base calls.
    pub(super) dropped: Edges,
    /// The calls of new functions, by callee and then caller.
    pub(super) of_new: Edges,
    /// Of each new or vanished function: the time and the caller of its longest calls.
    main_callers: BTreeMap<usize, (u64, usize)>,
    /// By function: the time of the calls above that it makes or takes.
    changed: BTreeMap<usize, u64>,
}

impl Calls {
    pub fn of(diff: &Diff<'_>) -> Self {
        let mut calls = Self::default();
        let (Some(base), Some(new)) = (edges(diff, 0), edges(diff, 1)) else { return calls };
        for (&(caller, callee), &time) in &base {
            if !new.contains_key(&(caller, callee)) {
                calls.dropped.insert((caller, callee), time);
                calls.note(diff, (caller, callee), time);
            }
        }
        for (&(caller, callee), &time) in &new {
            if diff.changes()[callee].is_new() {
                calls.of_new.insert((callee, caller), time);
                calls.note(diff, (caller, callee), time);
            }
        }
        calls
    }

    fn note(&mut self, diff: &Diff<'_>, (caller, callee): (usize, usize), time: u64) {
        let is_lasting = |function: usize| {
            diff.changes().get(function).is_none_or(|it| !it.is_new() && !it.has_vanished())
        };
        if caller != callee && !is_lasting(callee) {
            let main = self.main_callers.entry(callee).or_default();
            *main = (time, caller).max(*main);
        }
        // A function whose caller has only been renamed keeps its time.
        let keeps_time = !is_lasting(caller) && {
            let [before, after] = diff.changes()[callee].self_time();
            before <= after
        };
        for function in [Some(caller), (!keeps_time).then_some(callee)].into_iter().flatten() {
            let changed = self.changed.entry(function).or_default();
            *changed = changed.saturating_add(time);
        }
    }

    /// How much time a refactoring may have moved into or out of a function.
    pub fn changed_time(&self, function: usize) -> u64 {
        self.changed.get(&function).copied().unwrap_or(0)
    }

    /// Of a new or vanished function: the nearest of its main callers that both sides have.
    pub(super) fn lasting_caller(&self, function: usize) -> usize {
        // Recursion makes circles.
        const FARTHEST: usize = 100;
        let main_caller = |function: &usize| Some(self.main_callers.get(function)?.1);
        let callers = std::iter::successors(main_caller(&function), main_caller).take(FARTHEST);
        callers.last().filter(|it| main_caller(it).is_none()).unwrap_or(OUTSIDE)
    }
}

/// Of runs, each edge has its longest time.
fn edges(diff: &Diff<'_>, side: usize) -> Option<Edges> {
    let mut longest = Edges::new();
    for (number, run) in diff.sides[side].iter().enumerate() {
        let function = |name| diff.pairing.function_named(side, number, name);
        let mut edges = Edges::new();
        for edge in run.edges(|_, _| true).ok()? {
            let caller = edge.caller().map_or(Some(OUTSIDE), function);
            if let Some(ends) = caller.zip(function(edge.callee())) {
                let sum = edges.entry(ends).or_default();
                *sum = sum.saturating_add(edge.known_time().unwrap_or(run.covered()));
            }
        }
        for (edge, time) in edges {
            let longest = longest.entry(edge).or_default();
            *longest = time.max(*longest);
        }
    }
    Some(longest)
}
