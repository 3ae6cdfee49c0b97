//! The gate on each kind of request. What is over its limit in the average request fails, unless the
//! single requests show that it may be chance.

use super::RequestChange;
use super::sample::{self, Average};
use super::side::{Figure, Side};
use crate::compare::gate::COARSE_MIN_CHANGE;
use crate::compare::noise::Noise;
use crate::compare::trial::{MISS, SIGNIFICANCE, Trial};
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
    pub(in crate::compare) fn judge_requests(
        &self,
        diff: &Diff<'_>,
        share: f64,
    ) -> Result<Verdict> {
        let mut verdict = self.blank_verdict(diff);
        let paired =
            || diff.requests().iter().filter_map(|kind| Some((kind, &**kind.sides.as_ref()?)));
        let (count, mut untested) = (paired().count(), 0);
        for (kind, sides) in paired() {
            let case = Case { gate: self, kind, sides, share: share / count as f64 };
            let is_tested = sides.iter().all(Side::has_samples)
                && sample::are_enough(sides.each_ref().map(|it| it.observations));
            untested += u64::from(!is_tested);
            let own = if is_tested { case.test()? } else { case.as_single_runs()? };
            verdict.rules_out_growth &= own.rules_out_growth;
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
        let trial = Trial::new(self.gate, &diff, Noise::of(&diff), self.share)?;
        Ok(trial.of_request(&self.kind.name, self.kind.duration, false)?.verdict())
    }

    fn test(&self) -> Result<Verdict> {
        let (mut verdict, trimmed) =
            (self.test_with(Average::Mean)?, self.test_with(Average::Trimmed)?);
        let is_among = |one: &Failure, all: &[Failure]| {
            all.iter().any(|it| (it.kind, &it.name) == (one.kind, &one.name))
        };
        for failure in trimmed.failures {
            if !is_among(&failure, &verdict.failures) {
                verdict.failures.push(Failure { is_trimmed: true, ..failure });
            }
        }
        verdict.undecided.retain(|growth| !is_among(growth, &verdict.failures));
        Ok(verdict)
    }

    fn test_with(&self, average: Average) -> Result<Verdict> {
        let [base, new] = [self.sides[0].typical(average)?, self.sides[1].typical(average)?];
        let diff = Diff::new(&base, &new)?;
        let duration = self.sides.each_ref().map(|side| {
            side.sample(Figure::Duration)
                .map_or(side.duration, |it| it.scale(side.duration, average))
        });
        let trial = Trial::new(self.gate, &diff, Noise::Exact, 1.0)?;
        let trial = trial.of_request(&self.kind.name, duration, true)?;
        let mut verdict = trial.verdict();
        // Noise alone goes as far down as up.
        verdict.rules_out_growth = average == Average::Mean
            && trial.rooms().all(|(growth, room)| {
                room.is_some_and(|room| self.chance(&growth, room, average) <= MISS)
            });

        let tests = diff.changes().len() * (1 + usize::from(!self.gate.budgets.is_empty())) + 1;
        let is_real = |growth: &Failure| {
            let weight = if growth.kind == FailureKind::RequestGrew {
                DURATION
            } else {
                (1.0 - DURATION) / tests as f64
            };
            // Each of the two averages has half.
            self.chance(growth, growth.growth() as f64, average)
                <= SIGNIFICANCE * self.share * weight / 2.0
        };
        let notable = self.gate.least_change(&diff, COARSE_MIN_CHANGE)?;
        for growth in std::mem::take(&mut verdict.failures) {
            if is_real(&growth) {
                verdict.failures.push(growth);
            } else if growth.growth() >= notable.into() {
                verdict.undecided.push(Failure { is_undecided: true, ..growth });
            }
        }
        verdict.under_min_change.retain(is_real);
        Ok(verdict)
    }

    /// The chance that noise alone adds `amount` to this figure.
    fn chance(&self, growth: &Failure, amount: f64, average: Average) -> f64 {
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
        sample::chance([&base, &new], average, amount, growth.is_credited)
    }
}
