//! What a gate has found.

use std::fmt;

use super::sample_test::SampleTest;
use super::{Change, Diff};
use selftime_core::base::text;
use selftime_core::profile::Function;

/// What a `Gate` has found. It prints whether it passed, a line for each failure,
/// and the numbers of traces.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "a gate that fails is no error: ask the verdict whether it has passed"]
pub struct Verdict {
    pub(super) failures: Vec<Failure>,
    pub(super) undecided: Vec<Failure>,
    /// The sides are sampled, and one does not tell how many samples it has.
    pub(super) lacks_samples: bool,
    pub(super) small_changes: Option<SmallChanges>,
    pub(super) traces: [Option<u64>; 2],
}

impl Verdict {
    /// Whether nothing has failed.
    pub fn passed(&self) -> bool {
        self.failures.is_empty()
    }

    /// What has failed: self times, the largest growth first, then budgets, then sums.
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    /// What is over its limit but fails nothing, since the samples are too few to tell that from
    /// chance. Each says how many it [would need](Failure::samples_needed).
    pub fn undecided(&self) -> &[Failure] {
        &self.undecided
    }

    /// What was judged together; `None` where the gate has only budgets on total time.
    pub fn small_changes(&self) -> Option<SmallChanges> {
        self.small_changes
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

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.passed() { "The gate passes." } else { "The gate fails:" })?;
        self.failures.iter().try_for_each(|failure| write!(f, "\n{failure}"))?;
        self.undecided.iter().try_for_each(|growth| write!(f, "\nUndecided: {growth}"))?;
        write!(f, "\n{}", text::traces(self.traces))?;
        self.warning().map_or(Ok(()), |warning| write!(f, "\nWarning: {warning}."))
    }
}

/// The functions whose own change, up or down, is under the gate's
/// least change (`Gate::min_change`). They are judged as one, by their net change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SmallChanges {
    pub(super) functions: usize,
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

/// Why something fails a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FailureKind {
    /// A function's self time grew by more than the gate allows.
    Grew,
    /// A function that the base lacks takes at least the gate's least change.
    New,
    /// A function's total time grew by more than its budget (`Gate::fail_total`).
    TotalGrew,
    /// The [`SmallChanges`] add up to more growth than the gate allows.
    SmallChanges,
    /// Several functions grew too much, each perhaps by chance, and the covered time beyond chance.
    CoveredGrew,
}

impl FailureKind {
    /// Whether the [name](Failure::name) of such a failure is a function's.
    pub fn is_of_function(self) -> bool {
        matches!(self, Self::Grew | Self::New | Self::TotalGrew)
    }
}

/// One reason why a gate fails. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    kind: FailureKind,
    name: String,
    time: [u64; 2],
    /// The same as people read it.
    amounts: [String; 2],
    calls: Option<[u64; 2]>,
    samples_needed: Option<u64>,
}

impl Failure {
    pub(super) fn of(
        kind: FailureKind,
        change: &Change<'_>,
        time: [u64; 2],
        diff: &Diff<'_>,
    ) -> Self {
        let has_calls = change.after().or(change.before()).is_some_and(|it| it.has_calls);
        let calls = has_calls.then(|| change.both(Function::calls));
        let (name, amounts) = (change.name().to_owned(), diff.amounts(time));
        Self { kind, name, time, amounts, calls, samples_needed: None }
    }

    pub(super) fn of_small_changes(small: SmallChanges, diff: &Diff<'_>) -> Self {
        let name =
            format!("{} with small changes", text::counted(small.functions as u64, "function"));
        Self::of_sum(FailureKind::SmallChanges, name, small.time, diff)
    }

    pub(super) fn of_covered(diff: &Diff<'_>) -> Self {
        Self::of_sum(FailureKind::CoveredGrew, "the covered time".to_owned(), diff.covered, diff)
    }

    fn of_sum(kind: FailureKind, name: String, time: [u64; 2], diff: &Diff<'_>) -> Self {
        Self { kind, name, time, amounts: diff.amounts(time), calls: None, samples_needed: None }
    }

    pub(super) fn needing(self, test: &SampleTest, tested: usize) -> Self {
        Self { samples_needed: Some(test.samples_needed(self.time, tested)), ..self }
    }

    /// For [undecided](Verdict::undecided) growth: the least number of samples on the new side at
    /// which the same growth would fail, if the base has more in the same proportion.
    pub fn samples_needed(&self) -> Option<u64> {
        self.samples_needed
    }

    /// Why it fails.
    pub fn kind(&self) -> FailureKind {
        self.kind
    }

    /// The name of the function, or some words for the sum that was judged.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The time that was judged, in the base and in the new side.
    pub fn time(&self) -> [u64; 2] {
        self.time
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_growth(f)?;
        self.samples_needed.map_or(Ok(()), |needed| {
            write!(f, ", which may be chance; telling needs at least {needed} samples a side")
        })
    }
}

impl Failure {
    fn write_growth(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = text::printable(&self.name);
        let [before, after] = &self.amounts;
        match self.kind {
            FailureKind::New => return write!(f, "{name} is new and takes {after}"),
            FailureKind::Grew | FailureKind::CoveredGrew => write!(f, "{name} grew")?,
            FailureKind::TotalGrew => write!(f, "the total time of {name} grew")?,
            FailureKind::SmallChanges => write!(f, "{name} together grew")?,
        }
        write!(f, " from {before} to {after}")?;
        if let Some(percent) = text::percent_change(self.time) {
            write!(f, " ({percent:+.1}%)")?;
        }
        match self.calls {
            None => Ok(()),
            Some([before, after]) if before == after => write!(f, ", with as many calls"),
            Some([before, after]) => write!(f, ", with calls from {before} to {after}"),
        }
    }
}
