//! `diff`: what changed between two sides, and whether a gate lets it pass.

mod gate;
mod rank_test;
mod runs;
mod table;

pub(crate) use gate::{Gate, Threshold};
pub(crate) use table::write;

use crate::base::error::Result;
use crate::base::problem::Problems;
use crate::base::time::Unit;
use crate::profile::{Diff, Function, Profile};

/// Every pair is the base, then the new side.
pub(crate) struct Comparison<'a> {
    unit: Unit,
    covered: [u64; 2],
    /// By falling size of the change, then by name.
    rows: Vec<Row<'a>>,
    problems: [Problems; 2],
    /// With `--runs`: how many there are, and for how many functions the test allows.
    runs: Option<([usize; 2], usize)>,
    gate: Option<Gate>,
}

struct Row<'a> {
    name: &'a str,
    is_present: [bool; 2],
    self_time: [u64; 2],
    calls: [u64; 2],
    /// With `--runs`, where the figures above are medians: the quartiles of the self time.
    spread: Option<[[u64; 2]; 2]>,
    /// With `--runs`, for a function that is tested: how likely such growth is by chance in any.
    chance: Option<f64>,
    fails: bool,
}

fn change([before, after]: [u64; 2]) -> i128 {
    i128::from(after) - i128::from(before)
}

fn percent_change(pair: [u64; 2]) -> Option<f64> {
    (pair[0] > 0).then(|| change(pair) as f64 / pair[0] as f64 * 100.0)
}

impl<'a> Comparison<'a> {
    pub fn of_profiles([base, new]: [&'a Profile; 2]) -> Result<Self> {
        let diff = Diff::new(base, new)?;
        let rows = diff.changes().iter().map(|change| {
            let sides = [change.before(), change.after()];
            let figure = |figure: fn(&Function<'a>) -> u64| {
                sides.map(|side| side.as_ref().map_or(0, figure))
            };
            Row {
                name: change.name(),
                is_present: sides.map(|side| side.is_some()),
                self_time: figure(Function::self_time),
                calls: figure(Function::calls),
                spread: None,
                chance: None,
                fails: false,
            }
        });
        Ok(Self {
            unit: diff.unit(),
            covered: [base.covered, new.covered],
            rows: rows.collect(),
            problems: [base.problems.clone(), new.problems.clone()],
            runs: None,
            gate: None,
        })
    }
}
