//! The gate on each kind of request. What is over its limit in the average request fails, unless the
//! single requests show that it may be chance.

use super::RequestChange;
use super::sample::{self, Average};
use super::side::{Figure, Side};
use crate::compare::gate::{COARSE_MIN_CHANGE, FINE_MIN_CHANGE};
use crate::compare::trial::{SIGNIFICANCE, Trial};
use crate::compare::{Diff, Failure, FailureKind, Gate, Verdict};
use selftime_core::base::error::{Error, Result};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::text;

/// Of a kind's chance of a false alarm, the share of its duration. Its functions have the rest.
const DURATION: f64 = 0.25;

pub(super) fn unmatched() -> Error {
    let cause = "most requests find no partner of their kind on the other side, as where the names of spans hold ids";
    Error::usage(cause).with_fix(message![
        "take the ids out with ",
        Setting::Rename,
        r" '\d+=>N', or give the kinds their old names with it"
    ])
}

impl Gate {
    /// `diff` is of spans, and has been admitted.
    pub(in crate::compare) fn judge_requests(&self, diff: &Diff<'_>) -> Result<Verdict> {
        let mut verdict = Trial::exact(self, diff)?.verdict();
        (verdict.failures, verdict.undecided, verdict.under_min_change) = Default::default();
        (verdict.small_changes, verdict.min_change) = (None, 0);
        let paired =
            || diff.requests().iter().filter_map(|kind| Some((kind, &**kind.sides.as_ref()?)));
        let (count, mut untested) = (paired().count(), 0);
        for (kind, sides) in paired() {
            let case = Case { gate: self, kind, sides, share: 1.0 / count as f64 };
            let is_tested = sides.iter().all(Side::has_samples)
                && sample::are_enough(sides.each_ref().map(|it| it.observations));
            untested += u64::from(!is_tested);
            let mut own = if is_tested { case.test()? } else { case.as_single_runs()? };
            for growth in
                own.failures.iter_mut().chain(&mut own.undecided).chain(&mut own.under_min_change)
            {
                growth.request = Some(kind.name.clone());
            }
            if verdict.min_change == 0 || !own.under_min_change.is_empty() {
                verdict.min_change = verdict.min_change.max(own.min_change);
            }
            verdict.failures.extend(own.failures);
            verdict.undecided.extend(own.undecided);
            verdict.under_min_change.extend(own.under_min_change);
        }
        verdict.count_under_min_change = verdict.under_min_change.len();
        let remark = |count: u64, what| {
            (count > 0).then(|| format!("{} of request: {what}.", text::counted(count, "kind")))
        };
        verdict.remarks.extend(remark(
            untested,
            "too few single requests are known to tell chance, so judged as single runs",
        ));
        verdict.remarks.extend(remark(
            (diff.requests().len() - count) as u64,
            "on one side only, so not judged",
        ));
        Ok(verdict)
    }
}

struct Case<'a> {
    gate: &'a Gate,
    kind: &'a RequestChange,
    sides: &'a [Side; 2],
    /// Of the chance of a false alarm.
    share: f64,
}

impl Case<'_> {
    fn as_single_runs(&self) -> Result<Verdict> {
        let diff = Diff::new(&self.sides[0].mean, &self.sides[1].mean)?;
        let mut verdict = Trial::new(self.gate, &diff, self.share)?.verdict();
        verdict.failures.splice(..0, self.slower(&diff, self.kind.duration, COARSE_MIN_CHANGE)?);
        Ok(verdict)
    }

    fn test(&self) -> Result<Verdict> {
        let (mut verdict, trimmed) =
            (self.test_with(Average::Mean)?, self.test_with(Average::Trimmed)?);
        let is_among = |one: &Failure, all: &[Failure]| {
            all.iter().any(|it| (it.kind, &it.name) == (one.kind, &one.name))
        };
        for failure in trimmed.failures {
            if !is_among(&failure, &verdict.failures) {
                verdict.failures.push(failure);
            }
        }
        verdict.undecided.retain(|growth| !is_among(growth, &verdict.failures));
        Ok(verdict)
    }

    fn test_with(&self, average: Average) -> Result<Verdict> {
        let [base, new] = [self.sides[0].typical(average)?, self.sides[1].typical(average)?];
        let diff = Diff::new(&base, &new)?;
        let mut verdict = Trial::exact(self.gate, &diff)?.verdict();
        let duration = self.sides.each_ref().map(|side| {
            side.sample(Figure::Duration)
                .map_or(side.duration, |it| it.scale(side.duration, average))
        });
        let over = self.slower(&diff, duration, FINE_MIN_CHANGE)?.into_iter();
        let over: Vec<_> = over.chain(std::mem::take(&mut verdict.failures)).collect();

        let tests = diff.changes().len() * (1 + usize::from(!self.gate.budgets.is_empty())) + 1;
        let is_real = |growth: &Failure| {
            let weight = if growth.kind == FailureKind::RequestGrew {
                DURATION
            } else {
                (1.0 - DURATION) / tests as f64
            };
            // Each of the two averages has half.
            self.chance(growth, average) <= SIGNIFICANCE * self.share * weight / 2.0
        };
        let notable = self.gate.least_change(&diff, COARSE_MIN_CHANGE)?;
        for growth in over {
            if is_real(&growth) {
                verdict.failures.push(growth);
            } else if growth.growth() >= notable.into() {
                verdict.undecided.push(Failure { is_undecided: true, ..growth });
            }
        }
        verdict.under_min_change.retain(is_real);
        Ok(verdict)
    }

    fn chance(&self, growth: &Failure, average: Average) -> f64 {
        let figure = match growth.kind {
            FailureKind::RequestGrew => Figure::Duration,
            FailureKind::Grew | FailureKind::New => Figure::SelfTime(&growth.name),
            FailureKind::TotalGrew => Figure::Total(&growth.name),
            FailureKind::SmallChanges | FailureKind::CoveredGrew => Figure::Work,
        };
        let is_mean = average == Average::Mean;
        // What cannot be tested is judged by its mean, as in single runs.
        let [Some(base), Some(new)] = self.sides.each_ref().map(|side| side.sample(figure)) else {
            return if is_mean { 0.0 } else { 1.0 };
        };
        // Trimmed means do not add up, so they say nothing of sums or of work that has moved.
        let is_own =
            matches!(figure, Figure::Duration | Figure::SelfTime(_)) && !growth.is_credited;
        if !is_mean
            && (!is_own || new.is_often_absent() || (growth.time[0] > 0 && base.is_often_absent()))
        {
            return 1.0;
        }
        sample::chance(
            [&base, &new],
            average,
            growth.time[1].saturating_sub(growth.time[0]),
            growth.is_credited,
        )
    }

    /// Work that was parallel and is now serial shows in nothing but the duration. A budget on the
    /// root's total holds for that too.
    fn slower(&self, diff: &Diff<'_>, time: [u64; 2], usual_least: f64) -> Result<Option<Failure>> {
        let (gate, name, growth) = (self.gate, &self.kind.name, time[1].saturating_sub(time[0]));
        let mut is_over = false;
        if let Some(limit) = gate.fail_over {
            is_over = growth > limit.allowed(time[0], diff.unit(), Setting::FailOver)?;
        }
        for budget in &gate.budgets {
            let is_for_root =
                budget.functions(diff)?.iter().any(|&it| diff.changes()[it].name() == name);
            is_over |= is_for_root
                && growth > budget.growth.allowed(time[0], diff.unit(), Setting::FailTotal)?;
        }
        let fails = is_over && time[0] > 0 && growth >= gate.least_change(diff, usual_least)?;
        Ok(fails.then(|| Failure {
            kind: FailureKind::RequestGrew,
            name: name.clone(),
            time,
            amounts: diff.amounts(time),
            request: None,
            is_credited: false,
            calls: None,
            estimate: None,
            is_undecided: false,
            samples_needed: None,
        }))
    }
}
