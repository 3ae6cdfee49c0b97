//! The figures of repeated runs.

use super::diff::both_names;
use super::{Change, Diff, Figure};
use selftime_core::base::error::{Error, Result};
use selftime_core::base::limits::RUNS;
use selftime_core::profile::{Function, Profile, Tally};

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

pub(super) fn covered_by_run(runs: &[&Profile]) -> Vec<u64> {
    runs.iter().map(|run| run.covered()).collect()
}

impl<'a> Diff<'a> {
    /// Compares the medians of repeated runs, so that a `Gate` can tell change from
    /// noise. A function counts as 0 in a run that lacks it. Record the sides in turns.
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
        self.is_of_runs.then(|| self.sides.each_ref().map(Vec::len))
    }

    /// For the base and for the new side: the lower quartile, the median and the upper quartile of
    /// a function's self time over the runs.
    pub fn quartiles(&self, name: &str) -> [[u64; 3]; 2] {
        let row = (0..2).find_map(|side| {
            (0..self.sides[side].len()).find_map(|run| self.pairing.function_named(side, run, name))
        });
        let change = row.map(|index| &self.changes()[index]).filter(|it| it.name() == name);
        let change = change.or_else(|| self.changes().iter().find(|it| it.name() == name));
        change.map_or([[0; 3]; 2], |change| self.quartiles_of(change))
    }

    /// As [`quartiles`](Self::quartiles), for one of this diff's changes.
    #[doc(hidden)]
    pub fn quartiles_of(&self, change: &Change<'_>) -> [[u64; 3]; 2] {
        self.by_run(change, Function::self_time).map(|runs| quartiles(&runs))
    }

    /// A figure in each run of both sides.
    pub(super) fn by_run(&self, change: &Change<'_>, figure: Figure<'a>) -> [Vec<u64>; 2] {
        [0, 1].map(|side| {
            let sums = self.pairing.sums_by_run(change.function, side).into_iter();
            sums.map(|sums| figure(&Function::with_figures("", sums, true))).collect()
        })
    }

    /// What a sample of these changes' self time weighs on one side; 0 without samples. So one long
    /// sample blurs only the function that it lies in.
    pub(super) fn grain(&self, side: usize, changes: &[usize]) -> f64 {
        let Some(all) = self.tally(side) else { return 0.0 };
        let (mut time, mut squares) = (0.0, 0.0);
        for &index in changes {
            for (run, row) in self.pairing.rows(self.changes()[index].function, side) {
                let run = self.sides[side][run];
                let own = run.figures[row].self_time as f64;
                (time, squares) = (time + own, squares + own * run.grain(row).unwrap_or(0.0));
            }
        }
        if time > 0.0 { squares / time } else { all.sum as f64 / all.samples.max(1) as f64 }
    }

    pub(super) fn grain_of_all(&self, side: usize) -> f64 {
        self.tally(side).map_or(0.0, Tally::grain)
    }

    /// The samples of a side's first run, where both sides know theirs.
    fn tally(&self, side: usize) -> Option<Tally> {
        let [base, new] = self.sides.each_ref().map(|runs| runs[0].figures.sampling().weight);
        Some([base?, new?][side])
    }
}
