//! How busy each track was.

use std::cmp::Reverse;

use super::{Measure, Origin, Profile};
use crate::base::error::{Error, Result};
use crate::base::message::{Setting, message};
use crate::base::sorting::IndirectSort;

/// A thread, a GPU's stream, or whatever else has its own stack. Times are in the profile's
/// `Unit`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Track {
    #[doc(hidden)]
    pub origin: Origin,
    #[doc(hidden)]
    pub span: u64,
    #[doc(hidden)]
    pub busy: u64,
    #[doc(hidden)]
    pub calls: u64,
    #[doc(hidden)]
    pub top: String,
    #[doc(hidden)]
    pub top_self_time: u64,
}

impl Track {
    /// Its name and ids, as `Key::Thread` gives them. The one track of an
    /// event log has none.
    pub fn name(&self) -> &str {
        &self.origin.thread
    }

    /// Its process, as `Key::Process` gives it.
    pub fn process(&self) -> &str {
        &self.origin.process
    }

    /// Its input, as `Key::File` gives it.
    pub fn file(&self) -> &str {
        &self.origin.file
    }

    /// The time from its first start to its last end. Of the filters, only the window shortens it.
    pub fn span(&self) -> u64 {
        self.span
    }

    /// The time in which some function ran on it: its part of [`Profile::covered`].
    pub fn busy(&self) -> u64 {
        self.busy
    }

    /// The rest of the span.
    pub fn idle(&self) -> u64 {
        self.span.saturating_sub(self.busy)
    }

    /// The number of its calls.
    pub fn calls(&self) -> u64 {
        self.calls
    }

    /// The function with the most self time on it; of equal ones, the first by name.
    pub fn top_function(&self) -> &str {
        &self.top
    }

    /// That function's self time on this track.
    pub fn top_self_time(&self) -> u64 {
        self.top_self_time
    }
}

impl Profile {
    /// The tracks on which the filters leave a call or some time, the busiest first.
    /// `Analyzer::only` chooses them by their names or top functions.
    ///
    /// # Errors
    ///
    /// Without `Analyzer::tracks`, or where an input has no timeline of
    /// its threads, as a saved or sampled profile has not.
    pub fn tracks(&self) -> Result<impl ExactSizeIterator<Item = &Track>> {
        let lacking = || match self.measure() {
            Measure::GpuTime => Error::usage("GPU time by operator has no timeline of threads")
                .with_fix(message![
                    "read the trace without ",
                    Setting::Gpu,
                    ": a stream's share of busy time is its utilisation"
                ]),
            _ => self.lacks("no timeline of threads"),
        };
        let tracks = self.details.tracks().get("record of its tracks", Setting::Tracks, lacking)?;
        let mut tracks: Vec<_> = tracks
            .iter()
            .filter(|it| self.is_chosen(it.name()) || self.is_chosen(&it.top))
            .collect();
        tracks.indirect_sort_by_key(|&it| {
            (Reverse(it.busy), &it.origin, it.span, it.calls, &it.top, it.top_self_time)
        });
        Ok(tracks.into_iter())
    }

    /// The error for a view that needs more than these inputs hold.
    pub(super) fn lacks(&self, what: &str) -> Error {
        let (inputs, fix) = match self.measure() {
            Measure::CallSums => ("sums by function hold", "give a trace of starts and ends"),
            Measure::Samples => ("samples hold", "give a trace of starts and ends"),
            Measure::Spans | Measure::CriticalPath => (
                "spans or their saved profile hold",
                "give a trace of threads, or for single calls the spans themselves",
            ),
            _ => (
                "a saved profile, an export or Xdebug's file holds",
                "give a trace of starts and ends",
            ),
        };
        Error::usage(format!("{inputs} {what}")).in_file(&self.provenance.name()).with_fix(fix)
    }
}
