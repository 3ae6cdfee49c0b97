//! What a profile's figures measure.

use std::fmt;

use crate::base::error::{Error, Result};
use crate::base::message::{Message, Setting, message};
use crate::base::sorting::IndirectSort;

/// What the figures of a `Profile` measure. Profiles of different measures are
/// neither added nor compared. It prints as in the command's JSON, such as `wall-time`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Measure {
    /// The time from the start of each traced call to its end.
    WallTime,
    /// The part of that time in which the call's thread ran on a processor.
    CpuTime,
    /// What a profiler has summed by function and by caller, as cProfile and Callgrind do. It has
    /// no call tree.
    CallSums,
    /// The weights of the stacks that a sampler has seen.
    Samples,
    /// The time of distributed spans, whose children may run in parallel.
    Spans,
    /// Of distributed spans, only the time on the critical path: see `Weight`.
    CriticalPath,
    /// The time of a GPU's work, given to the operators that launched it.
    GpuTime,
}

impl Measure {
    #[doc(hidden)]
    pub const ALL: [Self; 7] = [
        Self::WallTime,
        Self::CpuTime,
        Self::CallSums,
        Self::GpuTime,
        Self::Samples,
        Self::Spans,
        Self::CriticalPath,
    ];

    /// The one that prints so.
    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.to_string() == name)
    }

    /// Whether figures of this measure can have numbers of calls. `Profile::has_calls`
    /// says whether those of a profile do.
    pub fn has_calls(self) -> bool {
        self != Self::Samples
    }

    fn in_words(self) -> &'static str {
        match self {
            Self::WallTime => "traced wall time",
            Self::CpuTime => "traced CPU time",
            Self::CallSums => "sums by function",
            Self::GpuTime => "GPU time",
            Self::Samples => "samples",
            Self::Spans => "spans",
            Self::CriticalPath => "the critical path of spans",
        }
    }

    pub(super) fn check_same(self, other: Self) -> Result<()> {
        if self == other {
            return Ok(());
        }
        // In a fixed order, so that the message does not depend on which file was read first.
        let mut both = [self, other];
        both.indirect_sort_by_key(|&measure| measure as u8);
        let fix: Message = match both {
            [Self::WallTime, Self::CpuTime] => {
                message!["read or save both with ", Setting::CpuTime, ", or both without"]
            }
            [Self::WallTime, Self::GpuTime] => {
                message!["read or save both with ", Setting::Gpu, ", or both without"]
            }
            [Self::Spans, Self::CriticalPath] => {
                message!["read both with ", Setting::Weight, " critical"]
            }
            _ => "give inputs of one kind at a time".into(),
        };
        let [one, other] = both.map(Self::in_words);
        Err(Error::usage(format!("{one} and {other} measure different things")).with_fix(fix))
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::WallTime => "wall-time",
            Self::CpuTime => "cpu-time",
            Self::CallSums => "call-sums",
            Self::GpuTime => "gpu-time",
            Self::Samples => "samples",
            Self::Spans => "spans",
            Self::CriticalPath => "critical-path",
        })
    }
}
