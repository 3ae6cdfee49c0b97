//! What a gate has found.

use std::fmt;

use super::Change;
use crate::base::text;
use crate::base::time::Unit;
use crate::profile::Function;

/// What a [`Gate`](crate::Gate) has found. It prints whether it passed, a line for each failure,
/// and the numbers of traces.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "a gate that fails is no error: ask the verdict whether it has passed"]
pub struct Verdict {
    pub(super) failures: Vec<Failure>,
    pub(super) small_changes: Option<SmallChanges>,
    pub(super) traces: [Option<u64>; 2],
}

impl Verdict {
    /// Whether nothing has failed.
    pub fn passed(&self) -> bool {
        self.failures.is_empty()
    }

    /// What has failed: self times, the largest growth first, then budgets, then the small changes.
    pub fn failures(&self) -> &[Failure] {
        &self.failures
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
    /// leaves no other sign.
    pub fn warning(&self) -> Option<String> {
        let [base, new] = [self.traces[0]?, self.traces[1]?];
        (base != new).then(|| {
            let base = text::counted(base, "trace");
            format!(
                "the base has {base} and the new side {new}, so they may not hold the same work"
            )
        })
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.passed() { "The gate passes." } else { "The gate fails:" })?;
        self.failures.iter().try_for_each(|failure| write!(f, "\n{failure}"))?;
        write!(f, "\n{}", text::traces(self.traces))?;
        self.warning().map_or(Ok(()), |warning| write!(f, "\nWarning: {warning}."))
    }
}

/// The functions whose own change, up or down, is under the gate's
/// [least change](crate::Gate::min_change). They are judged as one, by their net change.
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
    /// A function's total time grew by more than its [budget](crate::Gate::fail_total).
    TotalGrew,
    /// The [`SmallChanges`] add up to more growth than the gate allows.
    SmallChanges,
}

/// One reason why a gate fails. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    kind: FailureKind,
    name: String,
    time: [u64; 2],
    calls: Option<[u64; 2]>,
    unit: Unit,
}

impl Failure {
    pub(super) fn of(kind: FailureKind, change: &Change<'_>, time: [u64; 2], unit: Unit) -> Self {
        let calls = Some(change.both(Function::calls));
        Self { kind, name: change.name().to_owned(), time, calls, unit }
    }

    pub(super) fn of_small_changes(small: SmallChanges, unit: Unit) -> Self {
        let name =
            format!("{} with small changes", text::counted(small.functions as u64, "function"));
        Self { kind: FailureKind::SmallChanges, name, time: small.time, calls: None, unit }
    }

    /// Why it fails.
    pub fn kind(&self) -> FailureKind {
        self.kind
    }

    /// The name of the function, or for the small changes how many functions they are.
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
        let name = text::printable(&self.name);
        let [before, after] = self.time.map(|time| text::time_with_unit(time, self.unit));
        match self.kind {
            FailureKind::New => return write!(f, "{name} is new and takes {after}"),
            FailureKind::Grew => write!(f, "{name} grew")?,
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
