//! Which growth fails a build.

use super::budgets::{self, Budget};
use super::rank_test::RankTest;
use super::runs::{SIGNIFICANCE, covered_by_run, median, require_enough};
use super::sample_test::SampleTest;
use super::{Change, Diff, Failure, FailureKind, SmallChanges, Threshold, Verdict, refusals};
use selftime_core::base::error::{Error, Result};
use selftime_core::base::message::{Setting, message};
use selftime_core::profile::{Function, Measure};

const USUAL_MIN_CHANGE_PERCENT: f64 = 1.0;

/// Judges a [`Diff`]: has any function's self time grown too much?
///
/// The default gate has no limit yet; give it one with [`fail_total`](Self::fail_total).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Gate {
    fail_over: Option<Threshold>,
    min_change: Option<Threshold>,
    budgets: Vec<Budget>,
    has_own_windows: bool,
}

/// Something other than a function's self time that is over its limit, with its time in each run.
pub(super) type Suspect = (Failure, [Vec<u64>; 2]);

impl Gate {
    /// A gate that a function fails if its self time grows by more than `fail_over`: a time, or a
    /// share of what it was. A new function is judged by [`min_change`](Self::min_change) alone.
    pub fn new(fail_over: impl Into<Threshold>) -> Self {
        Self { fail_over: Some(fail_over.into()), ..Self::default() }
    }

    /// A time, or a share of the base's covered time. The functions that change by less fail nothing
    /// alone and are [judged together](SmallChanges). Unless it is set it is 1%, or `fail_over` if
    /// that is a shorter time.
    pub fn min_change(self, min_change: impl Into<Threshold>) -> Self {
        Self { min_change: Some(min_change.into()), ..self }
    }

    /// Lets the sides have different windows of time, as two steps of one trace do. Otherwise the
    /// gate takes that for a mistake.
    pub fn own_windows(self, has_own_windows: bool) -> Self {
        Self { has_own_windows, ..self }
    }

    /// Adds a budget: each function whose name matches fails if its total time grows by more than
    /// `growth`. Only a [`min_change`](Self::min_change) that has been set applies to it.
    pub fn fail_total(mut self, pattern: &str, growth: impl Into<Threshold>) -> Self {
        self.budgets.push(Budget { pattern: pattern.to_owned(), growth: growth.into() });
        self
    }

    /// For each of the [changes](Diff::changes) between repeated runs: the chance that noise alone
    /// makes any tested function grow so clearly, by an exact rank test. A function that is smaller
    /// than the least change on both sides is not tested, and has `None`. The list is empty for two
    /// single profiles, unless both know their samples (`Profile::samples`): the chance is then
    /// that of sampling error.
    ///
    /// # Errors
    ///
    /// Where a threshold is not in the unit of the profiles.
    pub fn p_values(&self, diff: &Diff<'_>) -> Result<Vec<Option<f64>>> {
        let is_tested = diff.runs().is_some() || SampleTest::of(diff).is_some();
        Ok(if is_tested { diff.p_values(self.least_change(diff)?) } else { Vec::new() })
    }

    /// The verdict. Of [repeated runs](Diff::of_runs) and of samples, growth fails only where its
    /// [p-value](Self::p_values) is at most 0.05.
    ///
    /// # Errors
    ///
    /// Wherever the gate might pass by accident: a side is empty, is cut off or has lost events, the
    /// new side has more damage, a filter or a budget matches nothing, the sides were read in different
    /// ways, or the runs are too few. Also where a threshold is not in the unit of the profiles.
    pub fn judge(&self, diff: &Diff<'_>) -> Result<Verdict> {
        if self.fail_over.is_none() && self.budgets.is_empty() {
            let fix = message!["give it ", Setting::FailOver, " or ", Setting::FailTotal];
            return Err(Error::usage("the gate has no limit").with_fix(fix));
        }
        let least = self.least_change(diff)?;
        refusals::admit(diff, least, self.has_own_windows)?;
        let (mut tested, mut suspects) = budgets::judge(&self.budgets, diff)?;
        suspects.retain(|(it, _)| self.min_change.is_none() || grows_by(it.time(), least));
        let (mut failures, mut small_changes) = (Vec::new(), None);
        let (of_samples, mut undecided) = (SampleTest::of(diff), Vec::new());
        if let Some(fail_over) = self.fail_over {
            let is_over = |time| fail_over.is_exceeded(time, diff.unit(), Setting::FailOver);
            let chances = diff.p_values(least);
            let functions = chances.iter().flatten().count();
            tested += functions;
            // The changes fall in size.
            let large =
                diff.changes().partition_point(|it| it.self_time_change().abs() >= least.into());
            let mut doubtful = 0;
            for (index, change) in diff.changes()[..large].iter().enumerate() {
                let kind =
                    if change.before().is_some() { FailureKind::Grew } else { FailureKind::New };
                let is_real =
                    chances.get(index).is_none_or(|it| it.is_some_and(|it| it <= SIGNIFICANCE));
                if is_over(change.self_time)? || kind == FailureKind::New {
                    let failure = Failure::of(kind, change, change.self_time, diff);
                    doubtful += usize::from(!is_real);
                    match &of_samples {
                        _ if is_real => failures.push(failure),
                        Some(test) => undecided.push(failure.needing(test, functions)),
                        None => {}
                    }
                }
            }
            let rest = time_outside(&diff.changes()[..large], diff);
            let time = rest.each_ref().map(|runs| median(runs));
            let small = SmallChanges { functions: diff.changes().len() - large, time };
            if is_over(time)? && grows_by(time, least) {
                suspects.push((Failure::of_small_changes(small, diff), rest));
                tested += 1;
            }
            small_changes = Some(small);
            // Growth that may be chance in each function can be certain in their sum.
            let covered = diff.covered;
            if failures.is_empty() && doubtful > 1 && is_over(covered)? && grows_by(covered, least)
            {
                suspects.push((Failure::of_covered(diff), diff.sides.map(covered_by_run)));
                tested += 1;
            }
        }
        if let Some(runs) = diff.runs() {
            require_enough(runs, tested)?;
            let mut test = RankTest::new(runs);
            suspects
                .retain(|(_, times)| test.chance_of_growth(times) * tested as f64 <= SIGNIFICANCE);
        }
        for (failure, _) in suspects {
            match &of_samples {
                Some(test)
                    if test.chance_of_growth(failure.time()) * tested as f64 > SIGNIFICANCE =>
                {
                    undecided.push(failure.needing(test, tested))
                }
                _ => failures.push(failure),
            }
        }
        let lacks_samples =
            diff.measure() == Measure::Samples && diff.runs().is_none() && of_samples.is_none();
        Ok(Verdict { failures, undecided, lacks_samples, small_changes, traces: diff.traces() })
    }

    /// In the unit of the profiles.
    fn least_change(&self, diff: &Diff<'_>) -> Result<u64> {
        let time = |it: Threshold, setting| it.least_time(diff.covered[0], diff.unit(), setting);
        let usual = Threshold::percent(USUAL_MIN_CHANGE_PERCENT);
        let least = time(self.min_change.unwrap_or(usual), Setting::MinChange)?;
        match self.fail_over.filter(|it| it.is_time() && self.min_change.is_none()) {
            Some(limit) => Ok(least.min(time(limit, Setting::FailOver)?)),
            None => Ok(least),
        }
    }
}

fn grows_by([before, after]: [u64; 2], least: u64) -> bool {
    after.saturating_sub(before) >= least
}

/// By side and run, the self time of all the other functions.
fn time_outside(changes: &[Change<'_>], diff: &Diff<'_>) -> [Vec<u64>; 2] {
    let mut rest = diff.sides.map(covered_by_run);
    for own in changes.iter().map(|change| change.by_run(Function::self_time)) {
        let pairs = rest.iter_mut().flatten().zip(own.iter().flatten());
        pairs.for_each(|(rest, &own)| *rest = rest.saturating_sub(own));
    }
    rest
}
