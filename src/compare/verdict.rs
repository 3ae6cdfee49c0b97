//! What a gate has found.

use std::fmt;

use super::Change;
use crate::base::text;
use crate::base::time::Unit;
use crate::profile::Function;

/// What a [`Gate`](crate::Gate) has found. It prints whether it passed, and a line for each failure.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "a gate that fails is no error: ask the verdict whether it has passed"]
pub struct Verdict {
    pub(super) failures: Vec<Failure>,
}

impl Verdict {
    /// Whether nothing has failed.
    pub fn passed(&self) -> bool {
        self.failures.is_empty()
    }

    /// What has failed, the largest growth first.
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.passed() { "The gate passes." } else { "The gate fails:" })?;
        self.failures.iter().try_for_each(|failure| write!(f, "\n{failure}"))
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
}

/// One reason why a gate fails. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    kind: FailureKind,
    name: String,
    time: [u64; 2],
    calls: [u64; 2],
    unit: Unit,
}

impl Failure {
    pub(super) fn of(change: &Change<'_>, unit: Unit) -> Self {
        Self {
            kind: if change.before.is_some() { FailureKind::Grew } else { FailureKind::New },
            name: change.name.to_owned(),
            time: change.both(Function::self_time),
            calls: change.both(Function::calls),
            unit,
        }
    }

    /// Why it fails.
    pub fn kind(&self) -> FailureKind {
        self.kind
    }

    /// The name of what fails.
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
        if self.kind == FailureKind::New {
            return write!(f, "{name} is new and takes {after}");
        }
        write!(f, "{name} grew from {before} to {after}")?;
        if let Some(percent) = text::percent_change(self.time) {
            write!(f, " ({percent:+.1}%)")?;
        }
        match self.calls {
            [before, after] if before == after => write!(f, ", with as many calls"),
            [before, after] => write!(f, ", with calls from {before} to {after}"),
        }
    }
}
