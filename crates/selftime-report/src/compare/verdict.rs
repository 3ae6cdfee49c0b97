//! What a gate has found.

use super::{Estimate, Failure};
use selftime_core::base::text;
use selftime_core::base::time::Unit;

/// What a [`Gate`](super::Gate) has found. It prints as a few lines: whether it passed, the limits,
/// and what grew.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "a gate that fails is no error: ask the verdict whether it has passed"]
pub struct Verdict {
    pub(super) failures: Vec<Failure>,
    pub(super) undecided: Vec<Failure>,
    pub(super) under_min_change: Vec<Failure>,
    /// With those that the list has no room for.
    pub(super) count_under_min_change: usize,
    pub(super) small_changes: Option<SmallChanges>,
    pub(super) estimates: Vec<Option<Estimate>>,
    /// More runs would be unlikely to make anything fail.
    pub(super) rules_out_growth: bool,
    /// The limit on self time, and the budgets with their patterns, as people read them.
    pub(super) fail_over: Option<String>,
    pub(super) budgets: Vec<(String, String)>,
    pub(super) min_change: u64,
    pub(super) unit: Unit,
    /// The sides are sampled, and one does not tell how many samples it has.
    pub(super) lacks_samples: bool,
    pub(super) traces: [Option<u64>; 2],
    /// Sentences on the kinds of request that could not be judged as usual.
    pub(super) remarks: Vec<String>,
}

impl Verdict {
    /// Whether nothing has failed.
    pub fn passed(&self) -> bool {
        self.failures.is_empty()
    }

    /// What has failed: self times, the largest growth first, then budgets, then sums. Of spans, that
    /// holds within each kind of request, whose duration comes first.
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    /// What is over its limit but fails nothing, since the runs or samples are too few to tell that
    /// from chance.
    pub fn undecided(&self) -> &[Failure] {
        &self.undecided
    }

    /// What is over its limit but fails nothing, since it grew by less than
    /// [`min_change`](Self::min_change): the largest 1,000.
    pub fn under_min_change(&self) -> &[Failure] {
        &self.under_min_change
    }

    /// The least growth that could fail, in the unit of the profiles.
    pub fn min_change(&self) -> u64 {
        self.min_change
    }

    /// What was judged together; `None` where the gate has only budgets on total time.
    pub fn small_changes(&self) -> Option<SmallChanges> {
        self.small_changes
    }

    /// The [estimates](super::Gate::estimates) that it rests on.
    pub fn estimates(&self) -> &[Option<Estimate>] {
        &self.estimates
    }

    /// How many traces the base and the new side had, in all their runs. `None` where some were saved
    /// in version 1 of the format, which did not count them.
    pub fn traces(&self) -> [Option<u64>; 2] {
        self.traces
    }

    /// A sentence where the numbers of [traces](Self::traces) differ: a trace that was never written
    /// leaves no other sign. Also where sampled profiles are judged without their sampling error.
    pub fn warning(&self) -> Option<String> {
        let traces = self.traces[0].zip(self.traces[1]).filter(|(base, new)| base != new);
        let traces = traces.map(|(base, new)| {
            let base = text::counted(base, "trace");
            format!(
                "the base has {base} and the new side {new}, so they may not hold the same work"
            )
        });
        let samples = self.lacks_samples.then(|| {
            "a side does not tell its number of samples, so its figures are judged as exact"
                .to_owned()
        });
        traces.into_iter().chain(samples).reduce(|first, second| format!("{first}; {second}"))
    }
}

/// The functions whose own change, up or down, is under the gate's
/// [least change](super::Gate::min_change). They are judged as one, by their net change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SmallChanges {
    pub(super) functions: usize,
    pub(super) changed: usize,
    pub(super) time: [u64; 2],
}

impl SmallChanges {
    /// How many there are, unchanged ones included.
    pub fn functions(&self) -> usize {
        self.functions
    }

    /// The sum of their self times in the base and in the new side; of runs, its medians.
    pub fn time(&self) -> [u64; 2] {
        self.time
    }
}
