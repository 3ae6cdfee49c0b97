//! Medians of repeated runs, and whether their change is more than noise.

use super::diff::both_names;
use super::rank_test::RankTest;
use super::sample_test::SampleTest;
use super::{Change, Diff};
use selftime_core::base::error::{Error, Result};
use selftime_core::base::limits::RUNS;
use selftime_core::base::text;
use selftime_core::profile::{Function, Profile};

/// The chance of a false alarm in a whole comparison, at most.
pub(super) const SIGNIFICANCE: f64 = 0.05;

/// The lower quartile, the median and the upper quartile. There is at least one value.
fn quartiles(values: &[u64]) -> [u64; 3] {
    let mut sorted = values.to_vec();
    sorted.sort_unstable();
    let last = sorted.len() - 1;
    [sorted[last / 4], sorted[last / 2].midpoint(sorted[last.div_ceil(2)]), sorted[last - last / 4]]
}

pub(super) fn median(values: &[u64]) -> u64 {
    quartiles(values)[1]
}

pub(super) fn covered_by_run(runs: &[Profile]) -> Vec<u64> {
    runs.iter().map(Profile::covered).collect()
}

impl<'a> Diff<'a> {
    /// Compares the medians of repeated runs, so that a `Gate` can tell change from
    /// noise. A function counts as 0 in a run that lacks it.
    ///
    /// # Errors
    ///
    /// Where a side has no run or more than the limit, or where units or groupings differ.
    pub fn of_runs(base: &'a [Profile], new: &'a [Profile]) -> Result<Self> {
        let (Some(first), Some(_)) = (base.first(), new.first()) else {
            return Err(Error::usage("a side has no run").with_fix("give each at least one"));
        };
        RUNS.check(base.len().max(new.len()))?;
        for run in base.iter().chain(new) {
            first
                .figures
                .check_comparable(&run.figures)
                .map_err(|error| error.in_file(&both_names(first, run)))?;
        }
        Self::of_sides([base, new], true)
    }

    /// The numbers of runs in the base and in the new side; `None` for two single profiles.
    pub fn runs(&self) -> Option<[usize; 2]> {
        self.is_of_runs.then(|| self.sides.map(<[Profile]>::len))
    }

    /// For the base and for the new side: the lower quartile, the median and the upper quartile of
    /// a function's self time over the runs.
    pub fn quartiles(&self, name: &str) -> [[u64; 3]; 2] {
        let lookup = self.pairing.lookup(name);
        self.sides
            .map(|runs| quartiles(&lookup.by_run(self.sides, runs, name, Function::self_time)))
    }

    /// For each of the changes, or for none of two single traces: the chance that noise alone makes
    /// any tested function grow so clearly. A function that is small on both sides is not tested, so
    /// that it costs the others no power.
    pub(super) fn p_values(&self, min_change: u64) -> Vec<Option<f64>> {
        let (mut of_runs, of_samples) = (self.runs().map(RankTest::new), SampleTest::of(self));
        if of_runs.is_none() && of_samples.is_none() {
            return Vec::new();
        }
        let is_tested = |change: &Change<'_>| change.self_time.iter().any(|&it| it >= min_change);
        let tested = self.changes().iter().filter(|change| is_tested(change)).count() as f64;
        let chances = self.changes().iter().map(|change| {
            let chance = match &mut of_runs {
                _ if !is_tested(change) => return None,
                Some(test) => test.chance_of_growth(&change.by_run(Function::self_time)),
                None => of_samples.as_ref()?.chance_of_growth(change.self_time),
            };
            Some((chance * tested).min(1.0))
        });
        chances.collect()
    }
}

/// With too few runs not even the clearest change is significant, and the gate would always pass.
pub(super) fn require_enough(counts: [usize; 2], tested: usize) -> Result<()> {
    let suffices = |counts| {
        RankTest::least_chance(counts) * tested.max(1) as f64 <= SIGNIFICANCE - f64::EPSILON
    };
    if suffices(counts) {
        return Ok(());
    }
    let needed = (1..).find(|&runs| suffices([runs; 2])).unwrap_or(usize::MAX);
    let (functions, [base, new]) = (text::counted(tested as u64, "function"), counts);
    Err(Error::usage(format!("too few runs to decide: {base} and {new}, where testing {functions} needs at least {needed} runs on each side"))
        .with_fix("record more runs; 15 or more find smaller changes on a noisy machine"))
}
