//! Nests whole calls that were written as they ended, each after its callees.
//!
//! A stamp is rounded, so it places its call only roughly. The order of the lines says who may be
//! whose callee, and the stamps say how many of the latest calls are. Each call is then moved as
//! little as it takes to lie within its caller and beside its siblings. It keeps its length.
//!
//! ```text
//! as stamped   query   [=======)         as placed   query    [=======)
//!              handle   [=========)                  handle   [=========)
//! ```

use std::collections::HashMap;
use std::ops::Range;

use selftime_core::base::ids::SymbolId;
use selftime_core::order::UNFINISHED;

use super::crossings::{Crossing, Crossings, MOST_PAIRS};

/// How far the stamps and the durations may be off.
#[derive(Clone, Copy)]
pub(super) struct Precision {
    pub stamps: i64,
    pub durations: i64,
    /// A logger reads the clock a little after the program has taken the duration.
    pub has_lag: bool,
}

/// Some writers round a length to three digits.
fn rounding(length: i64) -> i64 {
    length / 128
}

impl Precision {
    /// How far rounding may move a call's start.
    fn step(self) -> i64 {
        self.stamps.max(self.durations)
    }

    /// Calls that overlap by this much do so for real. `length` is the longer one's.
    pub fn slack(self, length: i64) -> i64 {
        const LAG: Range<i64> = 200_000..10_000_000;
        let lag = (length / 8).clamp(LAG.start, LAG.end) + rounding(length);
        self.step() + if self.has_lag { lag } else { 0 }
    }

    /// Whether `later` starts in `earlier` and outlasts it.
    pub fn cross(self, earlier: &Range<i64>, later: &Range<i64>) -> bool {
        let shared = earlier.end.saturating_sub(later.start);
        let apart =
            later.start.saturating_sub(earlier.start).min(later.end.saturating_sub(earlier.end));
        later.end != UNFINISHED && shared.min(apart) >= self.slack(shared)
    }
}

#[derive(Clone)]
pub(super) struct Call {
    pub times: Range<i64>,
    pub symbol: SymbolId,
    pub name: SymbolId,
    pub line: u64,
}

/// A call that has not been placed yet. It follows its callees.
struct Node {
    call: Call,
    /// How many nodes lie inside it, and the time in its direct callees among them.
    descendants: usize,
    inner: i64,
}

/// A call that no caller has claimed so far.
struct Root {
    /// As stamped.
    times: Range<i64>,
    name: SymbolId,
    line: u64,
    /// How many nodes its tree has, until it is placed.
    nodes: usize,
    placed: Range<i64>,
    /// It is not moved out of its predecessor's way.
    is_fixed: bool,
}

/// What all stacks have shown.
pub(super) struct Nester {
    pub precision: Precision,
    /// By caller and callee, for a callee too short for the stamps to tell: the sum of how far its
    /// middle lay after the caller's start. Rounding evens out over many calls.
    leanings: HashMap<[SymbolId; 2], i64, foldhash::fast::RandomState>,
    pub guesses: u64,
    pub crossings: Crossings,
}

fn length(times: &Range<i64>) -> i64 {
    times.end.saturating_sub(times.start)
}

impl Nester {
    pub fn new(precision: Precision) -> Self {
        let (leanings, guesses, crossings) = Default::default();
        Self { precision, leanings, guesses, crossings }
    }

    /// Keeps only what has been learned.
    pub fn anew(self) -> Self {
        Self { leanings: self.leanings, ..Self::new(self.precision) }
    }

    fn began_within(&mut self, earlier: &Root, call: &Call) -> bool {
        let before = call.times.start.saturating_sub(earlier.times.start);
        let after = earlier.times.end.saturating_sub(call.times.start);
        let leaning = after.saturating_sub(before);
        if before.max(after) >= self.precision.step() || self.leanings.len() >= MOST_PAIRS {
            return leaning > 0;
        }
        self.guesses += u64::from(length(&earlier.times) > 0);
        let sum = self.leanings.entry([call.name, earlier.name]).or_default();
        *sum = sum.saturating_add(leaning);
        *sum > 0 || (*sum == 0 && before <= 0 && earlier.name != call.name)
    }
}

/// The calls of one stack.
#[derive(Default)]
pub(super) struct Forest {
    nodes: Vec<Node>,
    roots: Vec<Root>,
    /// How many of the roots have been placed.
    placed: usize,
    /// The placed start of the earliest root that has been forgotten.
    first_start: Option<i64>,
}

impl Forest {
    /// For a call whose order says nothing.
    pub fn add_fixed(&mut self, call: Call) {
        self.push(Node { call, descendants: 0, inner: 0 }, true);
    }

    fn push(&mut self, node: Node, is_fixed: bool) {
        let Call { ref times, name, line, .. } = node.call;
        let (placed, nodes) = (times.clone(), node.descendants + 1);
        self.roots.push(Root { times: times.clone(), name, line, nodes, placed, is_fixed });
        self.nodes.push(node);
    }

    /// `emit` gets a call whose callees have had to be placed already, and the rest of those.
    pub fn add(&mut self, mut call: Call, nester: &mut Nester, emit: &mut dyn FnMut(&Call)) {
        let (own, precision) = (length(&call.times), nester.precision);
        let (mut descendants, mut inner, mut room, mut is_fixed) = (0, 0i64, own, false);
        let mut covered: Option<Range<i64>> = None;
        room = room.saturating_add(rounding(own));
        // However late its stamp, the call has ended after its callees.
        let last_end = self.roots.last().map_or(i64::MAX, |it| it.times.end);
        let earliest_start = last_end.saturating_sub(room).saturating_sub(precision.step());
        let mut is_late = false;
        while let Some(root) = self.roots.last() {
            let its = length(&root.times);
            let left = room.saturating_add(precision.durations).saturating_sub(its);
            let pair = [call.name, root.name];
            let fits = precision.has_lag && left >= 0 && root.times.start >= earliest_start;
            // A late stamp moves a call away from the one before it, and never onto it.
            let overlaps = root.times.end.saturating_sub(call.times.start)
                > 2 * precision.step() + rounding(own);
            let is_callee = (left >= 0 && nester.began_within(root, &call))
                || (fits && overlaps && nester.crossings.has_nested(pair));
            let misfit = match is_callee {
                true => call.times.start.saturating_sub(root.times.start),
                false => root.times.end.saturating_sub(call.times.start),
            };
            is_fixed = misfit.max(root.times.end.saturating_sub(call.times.end))
                >= precision.slack(own.max(its));
            let takes_late = if is_fixed {
                let crossing = Crossing { line: call.line, names: [root.name, call.name] };
                nester.crossings.add(crossing, fits.then_some(pair))
            } else {
                is_late && !is_callee && fits && nester.crossings.has_nested(pair)
            };
            if takes_late {
                call.times = root.times.start..root.times.start.saturating_add(own);
                (is_late, is_fixed) = (true, false);
            } else if is_fixed || !is_callee {
                break;
            } else {
                nester.crossings.add_nested(pair);
            }
            if self.roots.len() <= self.placed {
                call.line = root.line.saturating_sub(1);
                let end = covered.map_or(root.placed.end, |it| it.end);
                (covered, self.placed) = (Some(root.placed.start..end), self.placed - 1);
            } else {
                descendants += root.nodes;
                inner = inner.saturating_add(length(&root.placed));
            }
            room = left;
            self.roots.pop();
        }
        nester.crossings.calls += 1;
        // Rounding may make the callees add up to more than their caller.
        let stamped = call.times.clone();
        call.times.start = call.times.end.saturating_sub(own.max(inner));
        self.push(Node { call, descendants, inner }, is_fixed);
        let last = self.roots.len() - 1;
        self.roots[last].times = stamped;
        if let Some(covered) = covered {
            self.place_around(covered, precision, emit);
        }
    }

    /// Places the only root that is still to be placed, whose first callees lie in `covered`.
    fn place_around(
        &mut self,
        covered: Range<i64>,
        precision: Precision,
        emit: &mut dyn FnMut(&Call),
    ) {
        let floor = self.floor();
        let (Some(root), Some(node)) = (self.roots.last_mut(), self.nodes.last()) else { return };
        let (own, least_end) = (length(&root.placed), covered.end.saturating_add(node.inner));
        let is_near = |first: &i64| root.placed.start < first.saturating_add(precision.slack(own));
        let latest_start = self.first_start.filter(is_near).filter(|_| self.placed == 0);
        let start = root.placed.start.max(least_end.saturating_sub(own)).max(floor);
        let start = start.min(latest_start.unwrap_or(covered.start)).min(covered.start);
        root.placed = start..start.saturating_add(own).max(least_end);
        place_tree(&self.nodes, root.placed.clone(), covered.end, emit);
        self.nodes.clear();
        self.placed += 1;
    }

    /// Where the placed roots end.
    fn floor(&self) -> i64 {
        self.placed.checked_sub(1).map_or(i64::MIN, |last| self.roots[last].placed.end)
    }

    /// No call that is still to be placed starts before this.
    pub fn earliest_start(&self) -> i64 {
        self.roots[self.placed..].iter().map(|root| root.placed.start).min().unwrap_or(i64::MAX)
    }

    pub fn has_calls_before(&self, line: u64) -> bool {
        self.roots.get(self.placed).is_some_and(|root| root.line < line)
    }

    /// Places the trees whose roots stand before `line`.
    pub fn place_before(&mut self, line: u64, emit: &mut dyn FnMut(&Call)) {
        /// A call that is much longer than the wait for it has to do with these of its callees.
        const ROOTS_KEPT: usize = 16;
        let forgotten = self.placed.saturating_sub(ROOTS_KEPT);
        if let Some(first) = self.roots.drain(..forgotten).next() {
            self.first_start.get_or_insert(first.placed.start);
        }
        self.placed -= forgotten;
        let mut taken = 0;
        while self.has_calls_before(line) {
            let floor = self.floor();
            let root = &mut self.roots[self.placed];
            if !root.is_fixed && root.placed.start < floor {
                root.placed = floor..floor.saturating_add(length(&root.placed));
            }
            let tree = &self.nodes[taken..][..root.nodes];
            place_tree(tree, root.placed.clone(), root.placed.start, emit);
            (taken, self.placed) = (taken + root.nodes, self.placed + 1);
        }
        self.nodes.drain(..taken);
    }

    /// Gives back the room of a stack that was busy once.
    pub fn shrink(&mut self) {
        self.nodes.shrink_to(4 * self.nodes.len());
        self.roots.shrink_to(4 * self.roots.len());
    }

    pub fn clear(&mut self) {
        self.nodes.clear();
        self.roots.clear();
        (self.placed, self.first_start) = (0, None);
    }
}

/// Gives the last of `nodes` these `times`, and fits the others in between `floor` and its end.
fn place_tree(nodes: &[Node], times: Range<i64>, floor: i64, emit: &mut dyn FnMut(&Call)) {
    /// The room for the callees of one call, which is filled from its end.
    struct Room {
        /// The next callee must end within this, or those before it would not fit.
        ends: Range<i64>,
        first_node: usize,
        caller: Call,
    }
    let Some((root, inside)) = nodes.split_last() else { return };
    let (ends, caller) = (floor.saturating_add(root.inner)..times.end, Call { times, ..root.call });
    emit(&caller);
    let mut room = Room { ends, first_node: 0, caller };
    let mut outer = Vec::new();
    for (index, node) in inside.iter().enumerate().rev() {
        while index < room.first_node
            && let Some(next) = outer.pop()
        {
            room = next;
        }
        let own = length(&node.call.times);
        let end = node.call.times.end.min(room.ends.end).max(room.ends.start);
        let start = end.saturating_sub(own);
        // Of two calls with the same times, the walk takes the later line for the callee.
        let line =
            if room.caller.times == (start..end) { room.caller.line + 1 } else { node.call.line };
        let call = Call { times: start..end, line, ..node.call };
        emit(&call);
        room.ends = room.ends.start.saturating_sub(own)..start;
        if node.descendants > 0 {
            let ends = start.saturating_add(node.inner)..end;
            outer.push(std::mem::replace(
                &mut room,
                Room { ends, first_node: index - node.descendants, caller: call },
            ));
        }
    }
}
