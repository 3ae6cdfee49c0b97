//! Which growth fails a build.

use super::budgets::Budget;
use super::noise::{FEWEST_RUNS, Noise};
use super::trial::Trial;
use super::{Diff, Estimate, Threshold, Verdict, refusals};
use selftime_core::base::error::{Error, Result};
use selftime_core::base::message::{Setting, message};
use selftime_core::profile::Measure;

/// The least change in percent of the covered time: where the figures are exact or tested, and
/// where nothing tells how much they vary.
pub(super) const FINE_MIN_CHANGE: f64 = 0.1;
pub(super) const COARSE_MIN_CHANGE: f64 = 1.0;

/// Judges a [`Diff`]: has any function's self time grown too much?
///
/// Work that a rename, an inlining or a split has moved is no growth. To see more than plain renames,
/// the gate needs each function's callers: read both sides with `Analyzer::callers`.
///
/// The default gate has no limit yet; give it one with [`fail_total`](Self::fail_total).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Gate {
    pub(super) fail_over: Option<Threshold>,
    pub(super) min_change: Option<Threshold>,
    pub(super) budgets: Vec<Budget>,
    has_own_windows: bool,
}

impl Gate {
    /// A gate that a function fails if its self time grows by more than `fail_over`: a time, or a
    /// share of what it was. New work is judged by [`min_change`](Self::min_change) alone.
    pub fn new(fail_over: impl Into<Threshold>) -> Self {
        Self { fail_over: Some(fail_over.into()), ..Self::default() }
    }

    /// A time, or a share of the base's covered time. The functions that change by less fail nothing
    /// alone and are [judged together](super::SmallChanges). Unless it is set it is 0.1% where the
    /// figures are exact or tested and else 1%, or `fail_over` if that is a shorter time.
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

    /// For each of the [changes](Diff::changes): its size net of noise, with its interval. A function
    /// that has vanished, or is smaller than the least change, is not tested, and has `None`. The list is
    /// empty where the figures are exact, where nothing tells how much they vary, and for requests.
    ///
    /// # Errors
    ///
    /// Where a threshold is not in the unit of the profiles.
    pub fn estimates(&self, diff: &Diff<'_>) -> Result<Vec<Option<Estimate>>> {
        match diff.requests().is_empty().then(|| Noise::of(diff)).filter(Noise::is_tested) {
            Some(noise) => Ok(Trial::new(self, diff, noise, 1.0)?.estimates()),
            None => self.least_change(diff, COARSE_MIN_CHANGE).map(|_| Vec::new()),
        }
    }

    /// The [chance](Estimate::p) of each of the [estimates](Self::estimates).
    ///
    /// # Errors
    ///
    /// Where a threshold is not in the unit of the profiles.
    pub fn p_values(&self, diff: &Diff<'_>) -> Result<Vec<Option<f64>>> {
        Ok(self.estimates(diff)?.into_iter().map(|it| Some(it?.p())).collect())
    }

    /// The verdict. Growth that is [tested](Self::estimates) fails only where its chance is at most
    /// 0.05.
    ///
    /// # Errors
    ///
    /// Wherever the gate might pass by accident: a side is empty, is cut off or has lost events, the
    /// new side has more damage, a filter or a budget matches nothing, the sides were read in different
    /// ways, or the runs are too few. Also where a threshold is not in the unit of the profiles.
    pub fn judge(&self, diff: &Diff<'_>) -> Result<Verdict> {
        self.admit(diff)?;
        require_enough_runs(diff)?;
        self.look(diff, 1.0)
    }

    /// The verdict on a `diff` that has been admitted, at this `share` of the chance of a false alarm.
    pub(super) fn look(&self, diff: &Diff<'_>, share: f64) -> Result<Verdict> {
        if diff.requests().is_empty() {
            Ok(Trial::new(self, diff, Noise::of(diff), share)?.verdict())
        } else {
            self.judge_requests(diff, share)
        }
    }

    /// One that has found nothing yet.
    pub(super) fn blank_verdict(&self, diff: &Diff<'_>) -> Verdict {
        let budgets = self.budgets.iter().map(|it| (it.pattern.clone(), it.growth.to_string()));
        Verdict {
            failures: Vec::new(),
            undecided: Vec::new(),
            under_min_change: Vec::new(),
            count_under_min_change: 0,
            small_changes: None,
            estimates: Vec::new(),
            rules_out_growth: true,
            fail_over: self.fail_over.map(|it| it.to_string()),
            budgets: budgets.collect(),
            min_change: 0,
            unit: diff.unit(),
            lacks_samples: false,
            traces: diff.traces(),
            remarks: Vec::new(),
        }
    }

    /// Refuses what might pass by accident.
    pub(super) fn admit(&self, diff: &Diff<'_>) -> Result<()> {
        if self.fail_over.is_none() && self.budgets.is_empty() {
            let fix = message!["give it ", Setting::FailOver, " or ", Setting::FailTotal];
            return Err(Error::usage("the gate has no limit").with_fix(fix));
        }
        refusals::admit(diff, self.least_change(diff, COARSE_MIN_CHANGE)?, self.has_own_windows)?;
        diff.unmatched_requests().map_or(Ok(()), Err)?;
        self.budgets.iter().try_for_each(|budget| budget.admit(diff))
    }

    /// In the unit of the profiles, where the default is `usual` percent.
    pub(super) fn least_change(&self, diff: &Diff<'_>, usual: f64) -> Result<u64> {
        let time = |it: Threshold, setting| it.least_time(diff.covered[0], diff.unit(), setting);
        let least = time(self.min_change.unwrap_or(Threshold::percent(usual)), Setting::MinChange)?;
        match self.fail_over.filter(|it| it.is_time() && self.min_change.is_none()) {
            Some(limit) => Ok(least.min(time(limit, Setting::FailOver)?)),
            None => Ok(least),
        }
    }
}

/// Whoever repeats runs expects noise, unless a simulator has counted the events.
fn require_enough_runs(diff: &Diff<'_>) -> Result<()> {
    let is_counted = diff.is_exact() && diff.measure() == Measure::CallSums;
    match diff.runs() {
        Some([base, new]) if base.min(new) < FEWEST_RUNS && !is_counted => {
            let need = format!("it takes at least {FEWEST_RUNS} runs on each side");
            Err(Error::usage(format!("too few runs to decide: {base} and {new}, where {need}"))
                .with_fix("record more runs; 8 or more find smaller changes on a noisy machine"))
        }
        _ => Ok(()),
    }
}
