//! The slowest single calls of a function.

use std::cmp::{Ordering, Reverse};
use std::sync::Arc;

use super::{Origin, Profile};
use crate::base::call_query::{CallQuery, Fit};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::message::Setting;

/// One call of a function. Times are in the profile's `Unit`, and obey its filters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Call {
    #[doc(hidden)]
    pub name: Arc<str>,
    #[doc(hidden)]
    pub start: u64,
    #[doc(hidden)]
    pub end: u64,
    #[doc(hidden)]
    pub duration: u64,
    #[doc(hidden)]
    pub self_time: u64,
    #[doc(hidden)]
    pub origin: Arc<Origin>,
    #[doc(hidden)]
    pub file: Arc<str>,
    #[doc(hidden)]
    pub arguments: Vec<(String, String)>,
    #[doc(hidden)]
    pub trace_id: Option<String>,
    /// Where it stands in its file, until its arguments have been looked up by that.
    #[doc(hidden)]
    pub position: u64,
}

impl Call {
    /// Its function's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// When it started, counted as `Analyzer::since` counts.
    pub fn start(&self) -> u64 {
        self.start
    }

    /// When it ended, counted likewise. A window from the start to here holds this call.
    pub fn end(&self) -> u64 {
        self.end
    }

    /// Its time with that of its callees.
    pub fn duration(&self) -> u64 {
        self.duration
    }

    /// The time in which it was on top of the stack.
    pub fn self_time(&self) -> u64 {
        self.self_time
    }

    /// Its thread, as `Key::Thread` gives it.
    pub fn thread(&self) -> &str {
        &self.origin.thread
    }

    /// What selects its thread in `Analyzer::thread`, if anything does.
    pub fn thread_id(&self) -> Option<&str> {
        Some(&*self.origin.thread_id).filter(|id| !id.is_empty())
    }

    /// What selects its process in `Analyzer::process`, if anything does.
    pub fn process_id(&self) -> Option<&str> {
        Some(&*self.origin.process_id).filter(|id| !id.is_empty())
    }

    /// The path of its input, or the name of that stream.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The keys and values of the arguments with which it started, in the order of the file.
    pub fn arguments(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.arguments.iter().map(|(key, value)| (&**key, &**value))
    }

    /// Of a distributed span: the id of its trace.
    pub fn trace_id(&self) -> Option<&str> {
        self.trace_id.as_deref()
    }
}

/// The greater figure goes first, and of equal ones the earlier call.
type Rank = (Reverse<u64>, u64);

/// The slowest of the calls that it has been offered, in whatever order those came.
///
/// To feed it, ask [`CallQuery::fit`] once for each function, and [`admits`](Self::admits) for each
/// of its calls. Only a call that passes need be built and [offered](Self::offer).
#[derive(Clone, Debug)]
pub struct SlowestCalls {
    pub(super) limit: usize,
    pub(super) by_self_time: bool,
    /// Of the names of those that are kept. A call whose name fits better displaces them all.
    pub(super) fit: Fit,
    /// Up to twice the limit, in no order.
    pub(super) kept: Vec<Call>,
    /// Enough calls rank no later than this.
    cutoff: Rank,
}

impl SlowestCalls {
    const NO_CUTOFF: Rank = (Reverse(0), u64::MAX);

    pub fn new(query: &CallQuery) -> Self {
        let CallQuery { limit, by_self_time, .. } = *query;
        let (fit, cutoff) = (Fit::PartInAnyCase, Self::NO_CUTOFF);
        Self { limit, by_self_time, fit, kept: Vec::new(), cutoff }
    }

    #[inline(always)]
    fn rank(&self, start: u64, duration: u64, self_time: u64) -> Rank {
        (Reverse(if self.by_self_time { self_time } else { duration }), start)
    }

    fn order(&self, one: &Call, other: &Call) -> Ordering {
        let [ours, theirs] = [one, other].map(|it| {
            let rank = self.rank(it.start, it.duration, it.self_time);
            let place = (&it.file, &it.origin, &it.trace_id, &it.name, it.position, &it.arguments);
            (rank, Reverse((it.duration, it.self_time, it.end)), place)
        });
        ours.cmp(&theirs)
    }

    #[inline(always)]
    pub fn admits(&self, fit: Fit, start: u64, duration: u64, self_time: u64) -> bool {
        (fit, self.rank(start, duration, self_time)) <= (self.fit, self.cutoff)
    }

    pub fn offer(&mut self, fit: Fit, call: Call) -> Result<()> {
        if fit < self.fit {
            (self.fit, self.kept, self.cutoff) = (fit, Vec::new(), Self::NO_CUTOFF);
        }
        if fit == self.fit {
            limits::reserve(&mut self.kept, 1)?;
            self.kept.push(call);
        }
        if self.kept.len() / 2 > self.limit {
            self.trim();
        }
        Ok(())
    }

    fn trim(&mut self) {
        if self.kept.len() > self.limit {
            let mut kept = std::mem::take(&mut self.kept);
            let (_, next, _) = kept.select_nth_unstable_by(self.limit, |a, b| self.order(a, b));
            self.cutoff = self.rank(next.start, next.duration, next.self_time);
            kept.truncate(self.limit);
            self.kept = kept;
        }
    }

    pub fn merge(&mut self, other: Self) -> Result<()> {
        if self.by_self_time != other.by_self_time {
            return Err(Error::usage("the slowest calls are ranked by different figures")
                .with_fix("ask both analyses for the same calls"));
        }
        self.limit = self.limit.min(other.limit);
        other.kept.into_iter().try_for_each(|call| self.offer(other.fit, call))
    }

    /// The calls within the limit, to complete them. Their order must stay as it is.
    pub fn kept_mut(&mut self) -> &mut [Call] {
        self.trim();
        self.cutoff = Self::NO_CUTOFF;
        &mut self.kept
    }
}

impl Profile {
    /// The calls that `Analyzer::slowest_calls` has asked for, the
    /// slowest first, and of equal ones the earliest. `Analyzer::only` chooses
    /// among these.
    ///
    /// # Errors
    ///
    /// Where they were not asked for, or an input holds no single calls, as a saved or sampled
    /// profile does not.
    pub fn slowest_calls(&self) -> Result<impl ExactSizeIterator<Item = &Call>> {
        let lacking = || self.lacks("no single calls");
        let slowest =
            self.details.calls().get("list of single calls", Setting::SlowestCalls, lacking)?;
        let mut calls: Vec<_> = slowest.kept.iter().collect();
        calls.sort_unstable_by(|one, other| slowest.order(one, other));
        calls.truncate(slowest.limit);
        calls.retain(|it| self.is_chosen(&it.name));
        Ok(calls.into_iter())
    }
}
