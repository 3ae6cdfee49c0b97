//! The noise of repeated runs: an analysis of covariance, with the machine's speed as the covariate.
//!
//! Functions suffer unequally from a busy machine. So the runs of each side tell how a function's
//! time goes with that of the controls, and that part is taken out before the sides are compared.

use super::Series;
use super::difference::{Difference, mean, median, sorted, squares};

const FEWEST_CONTROLS: usize = 3;

/// With fewer runs on a side, the slope costs more precision than it gains.
const FEWEST_RUNS: usize = 6;

/// What differs between the sides with less than this chance has itself changed, and is no control.
const CHANGED: f64 = 0.01;

/// A sampler's clock is regular, so a large count varies less than Poisson's would. It is still
/// taken to vary by this many samples.
const LEAST_SPREAD: f64 = 3.0;

struct Control {
    index: usize,
    /// By side and run, as a multiple of its median.
    times: [Vec<f64>; 2],
    has_changed: bool,
}

pub(in crate::compare) struct Runs(Vec<Control>);

impl Runs {
    pub(super) fn new(controls: Vec<Series>) -> Self {
        let controls = controls.into_iter().map(|series| {
            let typical = median(&series.runs.concat()).max(1.0);
            Control {
                index: series.parts[0],
                has_changed: Difference::of_groups(series.sides()).stands_out(CHANGED / 2.0),
                times: series.runs.map(|runs| runs.iter().map(|it| it / typical).collect()),
            }
        });
        Self(controls.collect())
    }

    pub(super) fn difference(&self, series: &Series) -> Difference {
        let plain = Difference::of_runs(series.sides());
        let mut found = match self.slowness(series) {
            Some(slowness) => adjusted(series.sides(), &slowness),
            None => plain,
        };
        // What only seems to grow, as the others have got faster, has not grown.
        if plain.value <= 0.0 && found.value > 0.0 {
            found = plain;
        }
        Difference { variance: found.variance.max(sampling_variance(series)), ..found }
    }

    /// By side and run: how slow the machine was. `None` where the controls cannot tell, as they are
    /// few or the change has affected them too.
    fn slowness(&self, series: &Series) -> Option<[Vec<f64>; 2]> {
        let others = || self.0.iter().filter(|it| !series.parts.contains(&it.index));
        let controls: Vec<_> = others().filter(|it| !it.has_changed).collect();
        if series.is_whole
            || series.runs.iter().any(|runs| runs.len() < FEWEST_RUNS)
            || controls.len() < FEWEST_CONTROLS
            || 4 * controls.len() < 3 * others().count()
        {
            return None;
        }
        let slowness = [0, 1].map(|side| {
            let in_run = |run| controls.iter().map(|it| it.times[side][run]).collect::<Vec<_>>();
            (0..series.runs[side].len()).map(|run| median(&in_run(run))).collect::<Vec<_>>()
        });
        let shift = Difference::of_groups([&slowness[0], &slowness[1]]);
        (shift.variance > 0.0 && !shift.stands_out(CHANGED)).then_some(slowness)
    }
}

/// The difference at equal slowness.
fn adjusted(times: [&[f64]; 2], slowness: &[Vec<f64>; 2]) -> Difference {
    let slope = slope(times, slowness);
    let [base, new] = [0, 1].map(|side| {
        let runs = times[side].iter().zip(&slowness[side]);
        runs.map(|(time, slowness)| time - slope * slowness).collect::<Vec<_>>()
    });
    let found = Difference::of_groups([&base, &new]);
    // The slope is an estimate too. It takes a degree of freedom, and its error counts the more,
    // the farther the sides lie apart in slowness.
    let [base, new] = [base.len() as f64, new.len() as f64];
    let apart = (mean(&slowness[1]) - mean(&slowness[0])).powi(2);
    let leverage =
        apart / (squares(&slowness[0]) + squares(&slowness[1])) / (1.0 / base + 1.0 / new);
    let factor = (1.0 + leverage) * found.freedom / (found.freedom - 1.0);
    Difference::new(found.value, found.variance * factor, found.freedom - 1.0)
}

/// Theil and Sen's slope, which a stray run does not tilt: the median of the slopes between two runs
/// of one side. Only runs that lie well apart are compared.
fn slope(times: [&[f64]; 2], slowness: &[Vec<f64>; 2]) -> f64 {
    let (mut steps, mut rises) = (Vec::new(), Vec::new());
    for (times, slowness) in times.iter().zip(slowness) {
        for (one, other) in (0..times.len()).flat_map(|one| (0..one).map(move |it| (one, it))) {
            steps.push(slowness[one] - slowness[other]);
            rises.push(times[one] - times[other]);
        }
    }
    let lengths = sorted(&steps.iter().map(|it| it.abs()).collect::<Vec<_>>());
    let least = lengths[lengths.len() / 2].max(f64::MIN_POSITIVE);
    let long = steps.iter().zip(rises).filter(|(step, _)| step.abs() >= least);
    let slopes: Vec<_> = long.map(|(step, rise)| rise / step).collect();
    if slopes.is_empty() { 0.0 } else { median(&slopes).max(0.0) }
}

/// The least variance that sampling leaves, though a few small counts may happen to agree.
fn sampling_variance(series: &Series) -> f64 {
    let time = mean(&series.runs.concat());
    let of_side = |(runs, grain): (&Vec<f64>, f64)| {
        (time * grain).min((LEAST_SPREAD * grain).powi(2)) / runs.len() as f64
    };
    series.runs.iter().zip(series.grains).map(of_side).sum()
}
