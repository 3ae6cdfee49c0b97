//! The figures that a gate judges, each with its limit and its test.
//!
//! The tests share one chance of a false alarm, by a weighted Bonferroni correction. A function's
//! weight follows its time, so that hundreds of tiny ones cost the large ones little power.

use std::cmp::Reverse;

use super::{MISS, SIGNIFICANCE, Trial};
use crate::compare::noise::{Difference, Series};
use crate::compare::runs::{covered_by_run, median};
use crate::compare::{Estimate, FailureKind, SmallChanges, Threshold};
use selftime_core::base::error::Result;
use selftime_core::base::message::Setting;
use selftime_core::base::sorting::IndirectSort;
use selftime_core::profile::Function;

/// The share of the budgets, where there is a limit on self time too.
const BUDGETS: f64 = 0.3;
/// Of the rest, the share of the covered time.
const COVERED: f64 = 0.2;
/// Of the functions' share, what is dealt out evenly and not by time.
const EVENLY: f64 = 0.2;

pub(super) struct Claim {
    pub kind: FailureKind,
    pub function: Option<usize>,
    pub time: [u64; 2],
    /// The most growth that is within the limit.
    allowed: u64,
    pub min_change: u64,
    pub test: Option<Test>,
}

pub(super) struct Test {
    pub series: Series,
    difference: Difference,
    /// Its part of the chance of a false alarm.
    pub allowed_chance: f64,
    /// Of runs, the test's estimate is more precise than their medians, and is what is judged.
    is_of_runs: bool,
}

pub(super) enum Outcome {
    Passes,
    TooSmall,
    MayBeChance,
    Fails,
}

impl Claim {
    /// What is judged.
    pub fn growth(&self) -> u64 {
        match &self.test {
            Some(test) if test.is_of_runs => test.difference.value.round() as u64,
            _ => self.time[1].saturating_sub(self.time[0]),
        }
    }

    pub fn outcome(&self) -> Outcome {
        match &self.test {
            _ if self.growth() <= self.allowed => Outcome::Passes,
            _ if self.growth() < self.min_change => Outcome::TooSmall,
            Some(test) if test.difference.chance() > test.allowed_chance => Outcome::MayBeChance,
            _ => Outcome::Fails,
        }
    }

    pub fn estimate(&self) -> Option<Estimate> {
        let Test { difference, allowed_chance, .. } = self.test.as_ref()?;
        let most = u64::MAX as f64 / 2.0;
        Some(Estimate {
            before: self.time[0],
            change: (difference.value.clamp(-most, most).round() as i128)
                .max(-i128::from(self.time[0])),
            margin: difference.margin(*allowed_chance).min(most).round() as i128,
            p: (difference.chance() * SIGNIFICANCE / allowed_chance).min(1.0),
        })
    }

    /// Growth just over the limit can never be told from growth just under it. So it is enough that
    /// the estimate is within the limit, and that twice the limit is out of the question.
    pub fn rules_out_growth(&self, notable: u64) -> bool {
        self.test.as_ref().is_none_or(|test| {
            self.room(notable).is_some_and(|room| test.difference.margin(MISS) <= room)
        })
    }

    /// How far its growth lies below twice the limit. `None` where it is over the limit.
    pub fn room(&self, notable: u64) -> Option<f64> {
        let notable = if self.kind == FailureKind::TotalGrew { self.min_change } else { notable };
        let growth = self.test.as_ref().map_or(self.growth() as f64, |it| it.difference.value);
        let most = self.allowed.saturating_mul(2).max(notable);
        (self.growth() <= self.allowed.max(notable)).then_some(most as f64 - growth)
    }
}

impl<'t> Trial<'t, '_> {
    /// Judges the duration of a kind of request too, since work that was parallel and is now serial
    /// shows in nothing else. A budget on the root's total holds for it.
    pub fn of_request(mut self, name: &'t str, time: [u64; 2], is_tested: bool) -> Result<Self> {
        let (diff, mut limits) = (self.diff, Vec::new());
        limits.extend(self.gate.fail_over.map(|limit| (limit, Setting::FailOver)));
        for budget in &self.gate.budgets {
            if budget.functions(diff)?.iter().any(|&it| diff.changes()[it].name() == name) {
                limits.push((budget.growth, Setting::FailTotal));
            }
        }
        let mut allowed = u64::MAX;
        for (limit, setting) in limits.into_iter().filter(|_| time[0] > 0) {
            allowed = allowed.min(limit.allowed(time[0], diff.unit(), setting)?);
        }
        let min_change = if is_tested { self.min_change } else { self.notable };
        let kind = FailureKind::RequestGrew;
        self.claims
            .insert(0, Claim { kind, function: None, time, allowed, min_change, test: None });
        self.request = Some(name);
        Ok(self)
    }

    /// In the order of a verdict's failures.
    pub(super) fn gather_claims(&mut self) -> Result<()> {
        let (gate, diff) = (self.gate, self.diff);
        // This also checks the limit's unit, which `untested_claim` relies on.
        let limit_on = |before, limit: Option<Threshold>| {
            limit.map_or(Ok(u64::MAX), |it| it.allowed(before, diff.unit(), Setting::FailOver))
        };
        let allowed_in_all = limit_on(diff.covered[0], gate.fail_over)?;
        let of_budgets = match (gate.budgets.is_empty(), gate.fail_over) {
            (true, _) => 0.0,
            (false, Some(_)) => BUDGETS,
            (false, None) => 1.0,
        };
        // Without a limit on self time, the functions are only shown.
        let of_self_time = if gate.fail_over.is_some() { 1.0 - of_budgets } else { 1.0 };

        let tested = self.sort_out_functions();
        let all_time = diff.covered[0] as f64 + diff.covered[1] as f64;
        let weight = |[before, after]: [u64; 2]| {
            let by_time = ((before as f64 + after as f64) / all_time.max(1.0)).min(1.0);
            let own = (1.0 - EVENLY) * by_time + EVENLY / tested.len().max(1) as f64;
            of_self_time * (1.0 - COVERED) * own
        };
        let mut claims = Vec::new();
        for &index in &tested {
            let claim = self.untested_claim(index);
            let series = || self.credits.series(diff, diff.calls(), index);
            claims.push(Claim { test: self.test(&series, weight(claim.time)), ..claim });
        }
        claims.indirect_sort_by_key(|claim| Reverse(claim.growth()));
        self.claims = claims;
        self.gather_budgets(of_budgets)?;

        if gate.fail_over.is_some() {
            let (small, series) = self.small_changes_together();
            let sum = |kind, time, allowed, test| Claim {
                kind,
                function: None,
                time,
                allowed,
                min_change: self.min_change,
                test,
            };
            let allowed = limit_on(small.time[0], gate.fail_over)?;
            let test = self.test(&|| series.clone(), weight(small.time));
            let mut sums = vec![sum(FailureKind::SmallChanges, small.time, allowed, test)];
            if let Some(test) = self.test(&|| Series::of_covered(diff), of_self_time * COVERED) {
                sums.push(sum(FailureKind::CoveredGrew, diff.covered, allowed_in_all, Some(test)));
            }
            self.claims.extend(sums);
            self.small_changes = Some(small);
        }
        Ok(())
    }

    /// Gives the functions that are large enough to fail, and notes which others are over the limit.
    fn sort_out_functions(&mut self) -> Vec<usize> {
        let mut large = Vec::new();
        for index in 0..self.diff.changes().len() {
            let claim = self.untested_claim(index);
            let is_large = claim.time.iter().any(|&time| time >= self.min_change);
            if is_large && !self.diff.changes()[index].has_vanished() {
                large.push(index);
            } else if claim.growth() > claim.allowed {
                self.tiny.push((claim.growth(), index));
            }
        }
        large
    }

    /// On the self time of a function.
    pub(super) fn untested_claim(&self, index: usize) -> Claim {
        let (is_new, time) =
            (self.diff.changes()[index].is_new(), self.credits.time(self.diff, index));
        let is_renamed = self.diff.former(index).is_some();
        let allowed = match self.gate.fail_over {
            None => u64::MAX,
            // It is mostly new work, which has no time before that a limit could start from.
            Some(_) if is_new && time[1] / 2 > time[0] => 0,
            Some(limit) => limit.allowed(time[0], self.diff.unit(), Setting::FailOver).unwrap_or(0),
        };
        let kind = if is_new && !is_renamed { FailureKind::New } else { FailureKind::Grew };
        Claim {
            kind,
            function: Some(index),
            time,
            allowed,
            min_change: self.min_change,
            test: None,
        }
    }

    fn gather_budgets(&mut self, share: f64) -> Result<()> {
        let (diff, mut allowances) = (self.diff, std::collections::BTreeMap::new());
        for budget in &self.gate.budgets {
            for index in budget.functions(diff)? {
                let [before, _] = diff.through_rename(index, Function::total_time);
                let allowed = budget.growth.allowed(before, diff.unit(), Setting::FailTotal)?;
                let least = allowances.entry(index).or_insert(allowed);
                *least = allowed.min(*least);
            }
        }
        let weight = share / allowances.len() as f64;
        for (index, allowed) in allowances {
            self.claims.push(Claim {
                kind: FailureKind::TotalGrew,
                function: Some(index),
                time: diff.through_rename(index, Function::total_time),
                allowed,
                min_change: if self.gate.min_change.is_some() { self.min_change } else { 1 },
                test: self.test(&|| Series::of_total_time(diff, index), weight),
            });
        }
        Ok(())
    }

    /// The covered time but for the functions that have changed by the least change or more.
    fn small_changes_together(&self) -> (SmallChanges, Series) {
        let diff = self.diff;
        let (mut rest, mut functions) =
            (diff.sides.each_ref().map(|runs| covered_by_run(runs)), diff.changes().len());
        let (mut credit, mut changed) = (0, 0);
        for (index, change) in diff.changes().iter().enumerate() {
            let [before, after] = self.credits.time(diff, index);
            if before.abs_diff(after) < self.min_change {
                credit += self.credits.net(index);
                changed += usize::from(before != after);
                continue;
            }
            functions -= 1;
            let own = diff.by_run(change, Function::self_time);
            let pairs = rest.iter_mut().flatten().zip(own.iter().flatten());
            pairs.for_each(|(rest, &own)| *rest = rest.saturating_sub(own));
        }
        let [before, after] = rest.each_ref().map(|runs| median(runs));
        let before = (i128::from(before) + credit).clamp(0, u64::MAX.into()) as u64;
        let series = Series::of_sum(diff, &rest).credited(credit as f64);
        (SmallChanges { functions, changed, time: [before, after] }, series)
    }

    fn test(&self, series: &dyn Fn() -> Series, weight: f64) -> Option<Test> {
        let series = self.noise.is_tested().then(series)?;
        Some(Test {
            difference: self.noise.difference(&series)?,
            series,
            allowed_chance: SIGNIFICANCE * self.share * weight,
            is_of_runs: self.diff.runs().is_some(),
        })
    }
}
