//! `--runs`: medians of repeated runs, and whether their change is more than noise.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::rank_test::RankTest;
use super::{Comparison, Row, Threshold, change};
use crate::base::error::{Error, Result};
use crate::base::problem::Problems;
use crate::profile::{Figures, Profile};
use crate::report::text;

/// The chance of a false alarm in a whole comparison, at most.
pub(super) const SIGNIFICANCE: f64 = 0.05;

/// The lower quartile, the median and the upper quartile. There is at least one value.
fn quartiles(values: &[u64]) -> [u64; 3] {
    let mut sorted = values.to_vec();
    sorted.sort_unstable();
    let last = sorted.len() - 1;
    [sorted[last / 4], sorted[last / 2].midpoint(sorted[last.div_ceil(2)]), sorted[last - last / 4]]
}

impl<'a> Comparison<'a> {
    /// Each side has at least one run.
    pub fn of_runs(sides: [&'a [Profile]; 2], min_change: Threshold) -> Result<Self> {
        let (all, first) = (|| sides.into_iter().flatten(), &sides[0][0]);
        all().try_for_each(|run| first.check_comparable(run))?;
        let covered =
            sides.map(|runs| quartiles(&runs.iter().map(Profile::covered).collect::<Vec<_>>())[1]);
        let names: BTreeSet<_> =
            all().flat_map(|run| run.rows().map(|row| run.names.text(row))).collect();
        let counts = sides.map(<[Profile]>::len);
        let test = RankTest::new(counts);

        let mut rows = Vec::new();
        for name in names {
            let values = |figure: fn(Figures) -> u64| {
                sides.map(|runs| {
                    runs.iter()
                        .map(|run| run.function(name).map_or(0, |it| figure(it.figures)))
                        .collect::<Vec<_>>()
                })
            };
            let times = values(|figures| figures.self_time);
            let [before, after] = times.each_ref().map(|times| quartiles(times));
            // A function too small to fail is not tested, and so costs the others no power.
            let is_tested =
                min_change.is_reached(before[1].max(after[1]), covered[0], first.unit)?;
            rows.push(Row {
                name,
                is_present: sides.map(|runs| runs.iter().any(|run| run.function(name).is_some())),
                self_time: [before[1], after[1]],
                calls: values(|figures| figures.calls).map(|calls| quartiles(&calls)[1]),
                spread: Some([before, after].map(|[low, _, high]| [low, high])),
                chance: is_tested.then(|| test.chance_of_growth(&times[0], &times[1])),
                fails: false,
            });
        }
        let tested = rows.iter().filter(|row| row.chance.is_some()).count();
        for chance in rows.iter_mut().filter_map(|row| row.chance.as_mut()) {
            *chance = (*chance * tested as f64).min(1.0);
        }
        rows.sort_by_key(|row| Reverse(change(row.self_time).abs()));
        let problems = sides.map(|runs| {
            let mut problems = Problems::default();
            runs.iter().for_each(|run| problems.merge(run.problems.clone()));
            problems
        });
        Ok(Self {
            unit: first.unit,
            covered,
            rows,
            problems,
            runs: Some((counts, tested)),
            gate: None,
        })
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
