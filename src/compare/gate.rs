//! Which growth fails a build.

use super::{Diff, Failure, Threshold, Verdict, refusals, runs};
use crate::base::error::Result;
use crate::profile::Function;

/// Judges a [`Diff`]: has any function's self time grown too much?
///
/// ```
/// use selftime::{Analyzer, Diff, Gate, Threshold};
///
/// let analyze = |log: &str| Analyzer::new().analyze_reader(log.as_bytes());
/// let base = analyze("f:start:0 g:start:2 g:end:5 f:end:6")?;
/// let new = analyze("f:start:0 g:start:2 g:end:9 f:end:10")?;
///
/// let verdict = Gate::new(Threshold::percent(10.0)).judge(&Diff::new(&base, &new)?)?;
/// assert!(!verdict.passed());
/// assert_eq!(verdict.failures()[0].name(), "g");
/// # Ok::<(), selftime::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Gate {
    fail_over: Threshold,
    min_change: Threshold,
}

impl Gate {
    /// A gate that a function fails if its self time grows by more than `fail_over`: a time, or a
    /// share of what it was. A new function is judged by [`min_change`](Self::min_change) alone.
    pub fn new(fail_over: impl Into<Threshold>) -> Self {
        Self { fail_over: fail_over.into(), min_change: Threshold::percent(1.0) }
    }

    /// Smaller growth fails nothing: a time, or a share of the base's covered time. It is 1% unless
    /// it is set.
    pub fn min_change(self, min_change: impl Into<Threshold>) -> Self {
        Self { min_change: min_change.into(), ..self }
    }

    /// The verdict. Of [repeated runs](Diff::of_runs), growth fails only where its
    /// [p-value](Diff::p_values) is at most 0.05.
    ///
    /// # Errors
    ///
    /// Wherever the gate might pass by accident: a side is empty, is cut off or has lost events, the
    /// new side has more damage, a filter matches nothing, the sides were read in different ways, or
    /// the runs are too few. Also where a threshold is not in the unit of the profiles.
    pub fn judge(&self, diff: &Diff<'_>) -> Result<Verdict> {
        refusals::admit(diff, self.min_change)?;
        let (chances, unit) = (diff.p_values(self.min_change)?, diff.unit());
        if let Some(counts) = diff.runs() {
            runs::require_enough(counts, chances.iter().flatten().count())?;
        }
        let mut failures = Vec::new();
        for (change, chance) in diff.changes().iter().zip(chances) {
            let [before, after] = change.both(Function::self_time);
            let growth = after.saturating_sub(before);
            let is_over =
                self.fail_over.is_exceeded(growth, before, unit)? || change.before.is_none();
            let is_real = !diff.is_of_runs || chance.is_some_and(|it| it <= runs::SIGNIFICANCE);
            if self.min_change.is_reached(growth, diff.covered[0], unit)? && is_over && is_real {
                failures.push(Failure::of(change, unit));
            }
        }
        Ok(Verdict { failures })
    }
}
