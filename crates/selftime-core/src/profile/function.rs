//! One row of a profile, as users see it.

use std::fmt;

use super::{Sketch, Spread, Sums, not_gathered};
use crate::base::error::Result;
use crate::base::identity::{Identity, Place};
use crate::base::message::Setting;

/// One row of a `Profile`. Times are in the profile's `Unit`.
#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub(super) name: &'a str,
    /// Of its function; `None` where the rows do not go by function.
    pub(super) key: Option<&'a str>,
    #[doc(hidden)]
    pub figures: Sums,
    pub(super) critical: Option<u64>,
    #[doc(hidden)]
    pub has_calls: bool,
    #[doc(hidden)]
    pub is_total_bounded: bool,
    pub(super) has_pauses: bool,
    pub(super) spread: Option<&'a Spread>,
}

impl<'a> Function<'a> {
    /// The label of its row, which no other row has: mostly the name, or the id in an event log.
    /// Where functions share a name, it has as much of the place as tells them apart: `walk (a.js:3)`.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The name of the function alone: `walk`. Where the rows do not go by function, the label.
    pub fn bare_name(&self) -> &'a str {
        self.key.map_or(self.name, |key| Identity::of(key).name)
    }

    /// Where the function is, if the input tells that and no rename has dropped it.
    pub fn place(&self) -> Option<Place<'a>> {
        Some(Identity::of(self.key?).place).filter(Place::is_known)
    }

    /// The time in which it was on top of the stack.
    pub fn self_time(&self) -> u64 {
        self.figures.self_time
    }

    /// The time in which it was anywhere on the stack; recursion counts once. Where that is
    /// [unknown](Self::known_total_time), this is an upper bound.
    pub fn total_time(&self) -> u64 {
        self.figures.total
    }

    /// The same, or `None` where an input without stacks cannot tell it, as for functions of cProfile
    /// that a rename has merged and that reach each other through others.
    pub fn known_total_time(&self) -> Option<u64> {
        (!self.is_total_bounded).then_some(self.figures.total)
    }

    /// The number of its calls, those of zero length included. It is 0 where they are
    /// [unknown](Self::known_calls).
    pub fn calls(&self) -> u64 {
        self.figures.calls
    }

    /// Its time on the critical paths of distributed traces: what requests have waited for. It can
    /// exceed the self time, where a child runs that is not waited for.
    ///
    /// # Errors
    ///
    /// Where the profile is not of spans.
    pub fn critical_time(&self) -> Result<u64> {
        self.critical.ok_or_else(super::no_critical_path)
    }

    /// The number of its calls; `None` in a profile of samples, which cannot know it.
    pub fn known_calls(&self) -> Option<u64> {
        self.has_calls.then_some(self.figures.calls)
    }

    /// How often it was paused by a call that it made.
    ///
    /// # Errors
    ///
    /// Without `Analyzer::pauses`.
    pub fn pauses(&self) -> Result<u64> {
        let pauses = self.has_pauses.then_some(self.figures.pauses);
        pauses.ok_or_else(|| not_gathered("count of pauses", Setting::Pauses))
    }

    /// The self times of its single calls.
    ///
    /// # Errors
    ///
    /// Without `Analyzer::percentiles`.
    pub fn self_times(&self) -> Result<Distribution<'a>> {
        Ok(Distribution(&self.spread()?.self_time))
    }

    /// The lengths of its single calls, from start to end.
    ///
    /// # Errors
    ///
    /// Without `Analyzer::percentiles`.
    pub fn durations(&self) -> Result<Distribution<'a>> {
        Ok(Distribution(&self.spread()?.duration))
    }

    fn spread(&self) -> Result<&'a Spread> {
        self.spread.ok_or_else(|| not_gathered("record of single calls", Setting::Percentiles))
    }

    /// A function that belongs to no one profile, such as the median of several runs.
    #[doc(hidden)]
    pub fn with_figures(name: &'a str, figures: Sums, has_calls: bool) -> Self {
        Self {
            name,
            key: Some(name),
            figures,
            critical: None,
            has_calls,
            is_total_bounded: false,
            has_pauses: false,
            spread: None,
        }
    }
}

/// Compares the name, the self time, the total time and the calls.
impl PartialEq for Function<'_> {
    fn eq(&self, other: &Self) -> bool {
        let compared = |it: &Self| (it.name, it.self_time(), it.total_time(), it.calls());
        compared(self) == compared(other)
    }
}

impl Eq for Function<'_> {}

impl fmt::Debug for Function<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Function");
        fields.field("name", &self.name).field("figures", &self.figures).finish_non_exhaustive()
    }
}

/// How a figure is spread over the calls of a [`Function`]. Its methods give `None` where no call
/// was counted, as for a function that began before the time that the filters keep.
#[derive(Clone, Copy, Debug)]
pub struct Distribution<'a>(&'a Sketch);

impl Distribution<'_> {
    /// The mean, rounded half up.
    pub fn mean(&self) -> Option<u64> {
        self.0.mean()
    }

    /// The least value that `percent` of the calls do not exceed, within 1%. 0 gives the least value
    /// and 100 or more the greatest, both exactly.
    pub fn percentile(&self, percent: u8) -> Option<u64> {
        self.0.percentile(percent.min(100).into())
    }
}
