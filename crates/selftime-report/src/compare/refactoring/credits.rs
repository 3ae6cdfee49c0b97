//! Which growth is explained by what other functions have lost.
//!
//! A new function draws on its callers. A caller draws on the callees that it no longer calls, the
//! vanished ones among them. Each loss is credited once, so this is a problem of maximum flow.

use std::collections::BTreeMap;

use super::Calls;
use super::calls::OUTSIDE;
use super::flow::Network;
use crate::compare::Diff;
use crate::compare::noise::{Noise, Series};
use selftime_core::base::sorting::IndirectSort;

/// Growth with less than this chance is taken to be real.
const REAL: f64 = 0.01;

#[derive(Default)]
pub(in crate::compare) struct Credits {
    /// By function: what it has taken over from others, or minus what it has handed over.
    net: BTreeMap<usize, i128>,
    /// By function: those that it has taken work from, or has handed work to.
    partners: BTreeMap<usize, Vec<usize>>,
}

impl Credits {
    pub fn of(diff: &Diff<'_>, calls: &Calls, noise: &Noise) -> Self {
        let (mut credits, changes) = (Self::default(), diff.changes());
        let mut network = Network::default();
        for rename in &diff.renames {
            let time = changes[rename.old].self_time()[0].min(changes[rename.new].self_time()[1]);
            credits.add(rename.new, rename.old, time);
            // The two may be alike by chance, so the new one gives way if it can draw elsewhere.
            network.connect(rename.old, rename.new, time);
        }
        for (&(node, neighbour), &time) in calls.dropped.iter().chain(&calls.of_new) {
            network.connect(node, neighbour, time);
            if neighbour != OUTSIDE {
                let [before, after] = credits.time(diff, neighbour);
                network.supply(neighbour, before.saturating_sub(after));
            }
        }
        // The largest draw first, so that what is left unexplained stands out against a small
        // function. But what may be noise must not use up what a refactoring has moved.
        let mut growing = [Vec::new(), Vec::new()];
        for (index, change) in changes.iter().enumerate() {
            if change.growth() > 0 && network.has_neighbours(index) {
                let test = || noise.difference(&credits.series(diff, calls, index));
                let may_be_noise = (!change.is_new() || diff.former(index).is_some())
                    && test().is_some_and(|it| it.chance() > REAL);
                growing[usize::from(may_be_noise)].push((u64::MAX - change.self_time()[1], index));
            }
        }
        growing.iter_mut().for_each(|it| it.indirect_sort());
        for (_, index) in growing.concat() {
            let [before, after] = credits.time(diff, index);
            let mut wanted = after.saturating_sub(before);
            while wanted > 0
                && let Some((source, amount)) = network.draw(index, wanted)
            {
                credits.add(index, source, amount);
                wanted -= amount;
            }
        }
        credits
    }

    fn add(&mut self, taker: usize, giver: usize, time: u64) {
        for (function, partner, sign) in [(taker, giver, 1), (giver, taker, -1)] {
            *self.net.entry(function).or_default() += sign * i128::from(time);
            self.partners.entry(function).or_default().push(partner);
        }
    }

    pub fn net(&self, function: usize) -> i128 {
        self.net.get(&function).copied().unwrap_or(0)
    }

    /// The self time of a function as if the base had been refactored in the same way.
    pub fn time(&self, diff: &Diff<'_>, function: usize) -> [u64; 2] {
        let [before, after] = diff.changes()[function].self_time();
        [(i128::from(before) + self.net(function)) as u64, after]
    }

    /// That time in each run. It is as noisy as all the functions together between which the work
    /// may have moved.
    pub fn series(&self, diff: &Diff<'_>, calls: &Calls, function: usize) -> Series {
        const MOST_PARTS: usize = 50;
        let partners = |it: &usize| self.partners.get(it).into_iter().flatten().take(MOST_PARTS);
        let mut parts = vec![function];
        if self.net(function) != 0 {
            parts.extend(partners(&function));
            parts.extend(partners(&function).flat_map(partners).take(MOST_PARTS));
        }
        // Noise can hide what a caller has lost.
        if diff.changes()[function].is_new() && diff.former(function).is_none() {
            parts.extend(Some(calls.lasting_caller(function)).filter(|&it| it != OUTSIDE));
        }
        parts.indirect_sort();
        parts.dedup();
        let others = parts.iter().filter(|&&part| part != function);
        let their_change: i128 = others.map(|&it| diff.changes()[it].self_time_change()).sum();
        let credit = their_change + self.net(function);
        Series::of_self_time(diff, parts).credited(credit as f64)
    }
}
