//! Medians of repeated runs, and whether their change is more than noise.

use std::collections::BTreeSet;

use super::diff::both_names;
use super::rank_test::RankTest;
use super::{Change, Diff, Threshold};
use crate::base::error::{Error, Result};
use crate::base::limits::RUNS;
use crate::base::text;
use crate::profile::{Figures, Function, Profile};

/// The chance of a false alarm in a whole comparison, at most.
pub(super) const SIGNIFICANCE: f64 = 0.05;

/// The lower quartile, the median and the upper quartile. There is at least one value.
fn quartiles(values: &[u64]) -> [u64; 3] {
    let mut sorted = values.to_vec();
    sorted.sort_unstable();
    let last = sorted.len() - 1;
    [sorted[last / 4], sorted[last / 2].midpoint(sorted[last.div_ceil(2)]), sorted[last - last / 4]]
}

/// By run; all zero where the function is absent.
fn figures(runs: &[Profile], name: &str) -> impl Iterator<Item = Figures> {
    runs.iter().map(move |run| run.function(name).map(|it| it.figures).unwrap_or_default())
}

/// `None` where no run has the function.
fn median_function<'a>(runs: &[Profile], name: &'a str) -> Option<Function<'a>> {
    runs.iter().find_map(|run| run.function(name))?;
    let all: Vec<_> = figures(runs, name).collect();
    let median =
        |figure: fn(&Figures) -> u64| quartiles(&all.iter().map(figure).collect::<Vec<_>>())[1];
    let medians = Figures {
        self_time: median(|it| it.self_time),
        total: median(|it| it.total),
        calls: median(|it| it.calls),
        ..Figures::default()
    };
    Some(Function::with_figures(name, medians))
}

impl<'a> Diff<'a> {
    /// Compares the medians of repeated runs, so that a [`Gate`](crate::Gate) can tell change from
    /// noise. A function counts as 0 in a run that lacks it.
    ///
    /// ```
    /// use selftime::{Analyzer, Diff};
    ///
    /// let run = |end: u64| Analyzer::new().analyze_reader(format!("f:start:1 f:end:{end}").as_bytes());
    /// let base = [run(10)?, run(11)?, run(90)?];
    /// let new = [run(14)?, run(15)?, run(16)?];
    /// assert_eq!(Diff::of_runs(&base, &new)?.changes()[0].self_time_change(), 4);
    /// # Ok::<(), selftime::Error>(())
    /// ```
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
            first.check_comparable(run).map_err(|error| error.in_file(&both_names(first, run)))?;
        }
        let covered = [base, new]
            .map(|runs| quartiles(&runs.iter().map(Profile::covered).collect::<Vec<_>>())[1]);
        let names = |run: &'a Profile| run.rows().map(|row| run.names.text(row));
        let names: BTreeSet<_> = base.iter().chain(new).flat_map(names).collect();
        let changes = names.into_iter().map(|name| Change {
            name,
            before: median_function(base, name),
            after: median_function(new, name),
        });
        let mut diff = Self::of_changes([base, new], covered, changes.collect());
        diff.is_of_runs = true;
        Ok(diff)
    }

    /// The numbers of runs in the base and in the new side; `None` for two single profiles.
    pub fn runs(&self) -> Option<[usize; 2]> {
        self.is_of_runs.then(|| self.sides.map(<[Profile]>::len))
    }

    /// For the base and for the new side: the lower quartile, the median and the upper quartile of
    /// a function's self time over the runs.
    pub fn quartiles(&self, name: &str) -> [[u64; 3]; 2] {
        self.self_times(name).map(|times| quartiles(&times))
    }

    /// For each of the [changes](Self::changes): the chance that noise alone makes any tested
    /// function grow so clearly, by an exact rank test.
    ///
    /// A function that is smaller than `min_change` on both sides is not tested, so that it costs
    /// the others no power, and has `None`. Nothing is tested in two single profiles.
    ///
    /// # Errors
    ///
    /// Where `min_change` is not in the unit of the profiles.
    pub fn p_values(&self, min_change: Threshold) -> Result<Vec<Option<f64>>> {
        let mut chances = vec![None; self.changes().len()];
        let Some(test) = self.runs().map(RankTest::new) else { return Ok(chances) };
        for (chance, change) in chances.iter_mut().zip(self.changes()) {
            let [before, after] = change.both(Function::self_time);
            if min_change.is_reached(before.max(after), self.covered[0], self.unit())? {
                let [base, new] = self.self_times(change.name);
                *chance = Some(test.chance_of_growth(&base, &new));
            }
        }
        let tested = chances.iter().flatten().count() as f64;
        chances.iter_mut().flatten().for_each(|chance| *chance = (*chance * tested).min(1.0));
        Ok(chances)
    }

    fn self_times(&self, name: &str) -> [Vec<u64>; 2] {
        self.sides.map(|runs| figures(runs, name).map(|it| it.self_time).collect())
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
