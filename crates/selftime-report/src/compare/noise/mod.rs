//! Whether growth is more than noise.
//!
//! A machine that slows down slows every function. So the other functions of a run are a control:
//! they tell how fast the machine was, and how much a function varies without any change.

mod difference;
mod one_run;
mod runs;
mod student;

pub(super) use self::difference::Difference;
use self::one_run::OneRun;
use self::runs::Runs;
use super::runs::covered_by_run;
use super::{Change, Diff};
use selftime_core::base::sorting::IndirectSort;
use selftime_core::profile::Function;

/// With fewer runs on a side, their spread says too little.
pub(super) const FEWEST_RUNS: usize = 4;

/// A control has at least a hundredth of the covered time and this many samples, on both sides.
const CONTROL_SAMPLES: f64 = 10.0;
const MOST_CONTROLS: usize = 24;

/// A figure that is tested.
#[derive(Clone)]
pub(super) struct Series {
    /// By side and run.
    pub runs: [Vec<f64>; 2],
    /// What one of its samples weighs on each side; 0 unless it is of samples.
    pub grains: [f64; 2],
    /// The changes whose self times it adds up. They are no controls for it.
    pub parts: Vec<usize>,
    /// It is the covered time, for which nothing is left as a control.
    pub is_whole: bool,
}

impl Series {
    /// The self time of these changes together.
    pub fn of_self_time(diff: &Diff<'_>, parts: Vec<usize>) -> Self {
        let changes = parts.iter().map(|&index| &diff.changes()[index]);
        let mut runs = diff.sides.each_ref().map(|runs| vec![0.0; runs.len()]);
        for own in changes.map(|change| diff.by_run(change, Function::self_time)) {
            let pairs = runs.iter_mut().flatten().zip(own.iter().flatten());
            pairs.for_each(|(sum, &own)| *sum += own as f64);
        }
        let grains = [0, 1].map(|side| diff.grain(side, &parts));
        Self { runs, grains, parts, is_whole: false }
    }

    pub fn of_total_time(diff: &Diff<'_>, index: usize) -> Self {
        let change = &diff.changes()[index];
        let own = Self::of_self_time(diff, vec![index]).grains;
        let totals = change.both(Function::total_time);
        let grains = [0, 1].map(|side| {
            let own_share = change.self_time()[side] as f64 / totals[side].max(1) as f64;
            own_share * own[side] + (1.0 - own_share) * diff.grain_of_all(side)
        });
        let former = &diff.changes()[diff.former(index).unwrap_or(index)];
        let sides = [former, change];
        let runs = [0, 1].map(|side| floats(&diff.by_run(sides[side], Function::total_time)[side]));
        Self { runs, grains, parts: vec![index], is_whole: false }
    }

    /// A sum over many functions, by side and run.
    pub fn of_sum(diff: &Diff<'_>, runs: &[Vec<u64>; 2]) -> Self {
        let grains = [0, 1].map(|side| diff.grain_of_all(side));
        Self {
            runs: runs.each_ref().map(|it| floats(it)),
            grains,
            parts: Vec::new(),
            is_whole: false,
        }
    }

    pub fn of_covered(diff: &Diff<'_>) -> Self {
        Self {
            is_whole: true,
            ..Self::of_sum(diff, &diff.sides.each_ref().map(|runs| covered_by_run(runs)))
        }
    }

    /// Raises each run of the base.
    pub fn credited(mut self, credit: f64) -> Self {
        self.runs[0].iter_mut().for_each(|time| *time += credit);
        self
    }

    fn sides(&self) -> [&[f64]; 2] {
        self.runs.each_ref().map(Vec::as_slice)
    }
}

fn floats(times: &[u64]) -> Vec<f64> {
    times.iter().map(|&time| time as f64).collect()
}

pub(super) enum Noise {
    /// The figures are counts, or the controls show that they repeat exactly.
    Exact,
    /// Nothing tells how much they vary.
    Unknown,
    OneRun(OneRun),
    Runs(Runs),
}

impl Noise {
    pub fn of(diff: &Diff<'_>) -> Self {
        match diff.runs() {
            Some([base, new]) if base.min(new) >= FEWEST_RUNS => {
                Self::Runs(Runs::new(controls(diff)))
            }
            _ if diff.is_exact() => Self::Exact,
            Some(_) => Self::Unknown,
            None => {
                let one_run = OneRun::new(&controls(diff));
                match diff.samples() {
                    [Some(_), Some(_)] => Self::OneRun(one_run),
                    _ if !one_run.has_controls() => Self::Unknown,
                    _ if one_run.is_steady() => Self::Exact,
                    _ => Self::OneRun(one_run),
                }
            }
        }
    }

    pub fn is_tested(&self) -> bool {
        matches!(self, Self::OneRun(_) | Self::Runs(_))
    }

    /// `None` where nothing is tested.
    pub fn difference(&self, series: &Series) -> Option<Difference> {
        match self {
            Self::Exact | Self::Unknown => None,
            Self::OneRun(one_run) => Some(one_run.difference(series, 1.0)),
            Self::Runs(runs) => Some(runs.difference(series)),
        }
    }

    /// By what factor the samples of single runs must grow for the same growth to have at most this
    /// chance. `None` where more samples would not do, since the noise is the machine's.
    pub fn samples_needed(&self, series: &Series, chance: f64) -> Option<f64> {
        let Self::OneRun(one_run) = self else { return None };
        let suffices = |factor| one_run.difference(series, factor).chance() <= chance;
        let (mut too_few, mut enough) = (1.0, Some(1e6).filter(|&it| suffices(it))?);
        for _ in 0..24 {
            let middle = f64::sqrt(too_few * enough);
            *if suffices(middle) { &mut enough } else { &mut too_few } = middle;
        }
        Some(enough)
    }
}

/// The largest functions that no refactoring has touched.
fn controls(diff: &Diff<'_>) -> Vec<Series> {
    let least = |change: &Change<'_>| change.self_time()[0].min(change.self_time()[1]);
    let large = diff.changes().iter().enumerate().filter(|(_, change)| {
        (0..2).all(|side| change.self_time()[side] > diff.covered[side] / 100)
    });
    let mut large: Vec<_> = large.map(|(index, it)| (u64::MAX - least(it), index)).collect();
    large.indirect_sort();
    let untouched = large.into_iter().filter_map(|(_, index)| {
        let series = Series::of_self_time(diff, vec![index]);
        let time = least(&diff.changes()[index]) as f64;
        let grain = series.grains[0].max(series.grains[1]);
        // A rare call is sampled on one side only by chance.
        let is_touched = diff.calls().changed_time(index) as f64 > (time * grain).sqrt();
        (!is_touched && time >= CONTROL_SAMPLES * grain).then_some(series)
    });
    untouched.take(MOST_CONTROLS).collect()
}
