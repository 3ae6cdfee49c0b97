//! Growth that is over its limit.

use std::fmt;

use super::Estimate;
use super::requests::PARTS_OF_A_CALL;
use selftime_core::base::text;

/// Why something fails a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FailureKind {
    /// A function's self time grew by more than the gate allows.
    Grew,
    /// A function that the base lacks takes more time than others have handed over to it.
    New,
    /// A function's total time grew by more than its budget.
    TotalGrew,
    /// The [`SmallChanges`](super::SmallChanges) add up to more growth than the gate allows.
    SmallChanges,
    /// Functions grew too much, each perhaps by chance, and the covered time beyond chance.
    CoveredGrew,
    /// A [kind of request](super::RequestChange) takes longer from its start to its end.
    RequestGrew,
}

impl FailureKind {
    /// Whether the [name](Failure::name) of such a failure is a function's.
    pub fn is_of_function(self) -> bool {
        matches!(self, Self::Grew | Self::New | Self::TotalGrew | Self::RequestGrew)
    }

    /// Whether such a failure is of a function with all that it calls.
    #[doc(hidden)]
    pub fn is_of_total(self) -> bool {
        matches!(self, Self::TotalGrew | Self::RequestGrew)
    }
}

/// One reason why a gate fails. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub(super) kind: FailureKind,
    pub(super) name: String,
    pub(super) time: [u64; 2],
    /// The same as people read it.
    pub(super) amounts: [String; 2],
    /// The time before includes work that it has taken over from other functions.
    pub(super) is_credited: bool,
    pub(super) request: Option<String>,
    /// The times are trimmed means of the requests.
    pub(super) is_trimmed: bool,
    /// In a request, they are [`PARTS_OF_A_CALL`].
    pub(super) calls: Option<[u64; 2]>,
    pub(super) estimate: Option<Estimate>,
    pub(super) is_undecided: bool,
    pub(super) samples_needed: Option<u64>,
}

impl Failure {
    /// Why it fails.
    pub fn kind(&self) -> FailureKind {
        self.kind
    }

    /// The name of the function, or some words for the sum that was judged.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The time that was judged, in the base and in the new side. That of the base includes the work
    /// that a rename, an inlining or a split has moved here.
    pub fn time(&self) -> [u64; 2] {
        self.time
    }

    /// Of spans: the [kind of request](super::RequestChange) in which it grew. Its times are then
    /// those of one request.
    pub fn request(&self) -> Option<&str> {
        self.request.as_deref()
    }

    /// Of spans: whether its times leave out the fastest and the slowest tenth of the requests. It
    /// fails so where stray requests blur the plain means.
    pub fn is_trimmed(&self) -> bool {
        self.is_trimmed
    }

    /// The kind of request, unless that is what has failed.
    pub(super) fn within(&self) -> Option<&str> {
        self.request().filter(|_| self.kind != FailureKind::RequestGrew)
    }

    /// As people read them.
    pub(super) fn call_counts(&self) -> Option<[String; 2]> {
        Some(self.calls?.map(|calls| match self.request {
            Some(_) => text::mean_count(calls as f64 / PARTS_OF_A_CALL as f64),
            None => calls.to_string(),
        }))
    }

    /// The growth with its interval, where it was tested.
    pub fn estimate(&self) -> Option<Estimate> {
        self.estimate
    }

    /// For [undecided](super::Verdict::undecided) growth between two sampled profiles: the least
    /// number of samples on the new side at which the same growth would fail, if the base has more in
    /// the same proportion. `None` where only repeated runs can tell.
    pub fn samples_needed(&self) -> Option<u64> {
        self.samples_needed
    }

    pub(super) fn growth(&self) -> i128 {
        self.estimate.map_or(text::change(self.time), |it| it.change())
    }

    fn write_growth(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = text::printable(&self.name);
        let [before, after] = &self.amounts;
        match self.kind {
            FailureKind::New if self.is_credited => {
                return write!(f, "{name} is new and takes {after}, in the place of {before}");
            }
            FailureKind::New => return write!(f, "{name} is new and takes {after}"),
            FailureKind::Grew | FailureKind::CoveredGrew => write!(f, "{name} grew")?,
            FailureKind::RequestGrew => write!(f, "{name} takes longer: a request grew")?,
            FailureKind::TotalGrew => write!(f, "the total time of {name} grew")?,
            FailureKind::SmallChanges => write!(f, "{name} together grew")?,
        }
        let credit = if self.is_credited { ", with what it has taken over," } else { "" };
        write!(f, " from {before}{credit} to {after}")?;
        if let Some(percent) = text::percent_change(self.time) {
            write!(f, " ({percent:+.1}%")?;
            let growth = self.estimate.and_then(|it| it.percent(it.change()));
            if let Some(growth) = growth.filter(|it| (it - percent).abs() > percent / 4.0) {
                write!(f, "; {growth:+.1}% net of noise")?;
            }
            f.write_str(")")?;
        }
        match self.call_counts() {
            None => Ok(()),
            Some([before, after]) if before == after => write!(f, ", with as many calls"),
            Some([before, after]) => write!(f, ", with calls from {before} to {after}"),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_growth(f)?;
        self.within().map_or(Ok(()), |kind| write!(f, ", in each {}", text::printable(kind)))?;
        if self.is_trimmed {
            f.write_str(", by trimmed means")?;
        }
        if self.is_undecided {
            write!(f, ", which may be chance; telling needs {}", self.need())?;
        }
        Ok(())
    }
}
