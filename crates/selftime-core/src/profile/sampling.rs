//! How many samples lie behind a profile's figures, and what they weigh.

use super::Measure;
use crate::base::error::{Error, Result, quoted};
use crate::base::ids::{Id, RowId};
use crate::base::limits::{self, add};
use crate::base::message::{Setting, message};
use crate::base::sorting::IndirectSort;

/// Some samples, summed. The squares tell how coarse the figures are that they add up to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub sum: u64,
    pub samples: u64,
    /// The sum of the squares of the samples' weights. It never exceeds `sum` squared.
    pub squares: u128,
}

impl Tally {
    pub fn of_one(weight: u64) -> Self {
        Self { sum: weight, samples: 1, squares: u128::from(weight).pow(2) }
    }

    /// So many samples of equal weight, which add up to `sum`.
    pub fn of_many(samples: u64, sum: u64) -> Self {
        Self { sum, samples, squares: u128::from(sum).pow(2) / u128::from(samples.max(1)) }
    }

    #[inline]
    pub fn add(&mut self, other: Self) -> Result<()> {
        *self = Self {
            sum: add(self.sum, other.sum)?,
            samples: add(self.samples, other.samples)?,
            squares: self.squares.checked_add(other.squares).ok_or_else(limits::overflow)?,
        };
        Ok(())
    }

    /// The weight of the sample in which a random bit of the sum lies. A figure is as uncertain as
    /// a count of `figure / grain` samples.
    pub fn grain(self) -> f64 {
        (self.squares as f64 / self.sum.max(1) as f64).max(1.0)
    }

    /// What each sample weighs, if all weigh the same.
    pub fn period(self) -> Option<u64> {
        let period = self.sum.checked_div(self.samples)?;
        (u128::from(period) * u128::from(self.sum) == self.squares).then_some(period)
    }
}

/// Empty unless samples lie behind the profile.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sampling {
    /// What the weights are of, unless that is running time or the samples themselves.
    pub kind: Option<String>,
    /// The samples with a stack, before the filters on names. `None` where an input has only sums.
    pub weight: Option<Tally>,
    /// No sample has more than one frame, or sums have no calls, so callers are unknown.
    pub lacks_stacks: bool,
    /// A sampler has written its samples as calls, or as their sums. Those calls are not real.
    pub is_disguised: bool,
}

impl Sampling {
    /// The kind of weights that are the CPU time between samples, which their threads have measured.
    pub const CPU_TIME: &str = "CPU time";

    /// Whether weights of this name are running time or the samples themselves.
    pub fn is_usual(name: &[u8]) -> bool {
        matches!(name, b"cpu" | b"time" | b"samples" | b"cpu-clock" | b"task-clock")
    }

    pub fn check_same(&self, other: &Self) -> Result<()> {
        if self.kind == other.kind {
            return Ok(());
        }
        let mut kinds = [&self.kind, &other.kind];
        kinds.indirect_sort();
        let [one, other] = kinds.map(|kind| kind.as_ref().map_or("running time".into(), quoted));
        Err(Error::usage(format!("samples of {one} and of {other} do not go together"))
            .with_fix(message!["record the same event, or choose one with ", Setting::SampleType]))
    }

    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.lacks_stacks &= other.lacks_stacks;
        self.is_disguised |= other.is_disguised;
        match (&mut self.weight, other.weight) {
            (Some(ours), Some(theirs)) => ours.add(theirs)?,
            _ => self.weight = None,
        }
        Ok(())
    }
}

impl super::Profile {
    /// Whether numbers of calls are known. They are not in a profile of samples, nor where a sampler
    /// has written a trace or sums, as py-spy and pyinstrument do; they are then all 0.
    pub fn has_calls(&self) -> bool {
        let sampling = self.figures.sampling();
        self.measure().has_calls() && !sampling.is_disguised && !sampling.lacks_stacks
    }

    /// Whether the figures are estimates from samples, whatever form their file had.
    #[doc(hidden)]
    pub fn is_sampled(&self) -> bool {
        self.measure() == Measure::Samples || self.figures.sampling().is_disguised
    }

    /// Says that the calls were made up from samples.
    #[doc(hidden)]
    pub fn forget_calls(&mut self) {
        self.figures.forget_calls();
        self.details.forget_calls();
    }

    /// [`Tally::grain`] of the samples that make up a row's self time, so that a long sample blurs
    /// no other row. Where those are unknown or none, that of all samples.
    #[doc(hidden)]
    pub fn grain(&self, row: RowId) -> Option<f64> {
        let all = self.figures.sampling().weight?;
        let squares =
            self.details.squares().and_then(|it| it.get(row.index())).filter(|&&it| it > 0);
        let own =
            squares.map(|&squares| Tally { sum: self.figures[row].self_time, squares, ..all });
        Some(own.unwrap_or(all).grain())
    }

    /// How many samples (`Measure::Samples`) with a stack were taken from the inputs, before
    /// the filters on names. `None` for other measures, and where an input does not tell.
    pub fn samples(&self) -> Option<u64> {
        self.figures.sampling().weight.map(|weight| weight.samples)
    }

    /// What the samples weigh, as the input calls it: `cycles`, say, or `alloc_space`. `None` for
    /// running time and for plain numbers of samples.
    pub fn sample_type(&self) -> Option<&str> {
        self.figures.sampling().kind.as_deref()
    }
}
