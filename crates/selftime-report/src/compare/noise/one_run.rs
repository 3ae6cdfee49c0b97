//! The noise of one run against one. The scatter of the controls' changes stands for what repeated
//! runs would show, and a sampler's error comes on top.

use super::Series;
use super::difference::{Difference, median, sorted};

const FEWEST_CONTROLS: usize = 4;

/// A control that lies this many standard deviations from the closer ones has itself changed.
const OUTLIER: f64 = 6.0;

/// One pair of runs cannot tell a slower machine from a program that is slower throughout. The
/// machine is taken to vary by this multiple of the scatter, up to this standard deviation.
const MACHINE_PER_SCATTER: f64 = 5.0;
const MACHINE: f64 = 0.15;

/// Some functions suffer far more from a busy machine than the controls show. Each is taken to vary
/// by this multiple of the scatter, up to this standard deviation, or as much as sampling makes it.
const OWN_PER_SCATTER: f64 = 10.0;
const OWN: f64 = 0.1;

/// A common change with less than this chance is the program's, and not the machine's.
const CHANGED: f64 = 0.01;

struct Control {
    index: usize,
    time: f64,
    log_ratio: f64,
    /// The variance that sampling gives `log_ratio`.
    sampling: f64,
}

/// What the controls have in common, and how they differ, in logarithms of new over base.
#[derive(Default)]
struct Scatter {
    centre: f64,
    variance: f64,
    count: usize,
    /// The median time of a control.
    time: f64,
}

pub(in crate::compare) struct OneRun(Vec<Control>);

impl OneRun {
    pub(super) fn new(controls: &[Series]) -> Self {
        let controls = controls.iter().map(|series| {
            let (before, after) = (series.runs[0][0], series.runs[1][0]);
            let sampling = series.grains[0] / before + series.grains[1] / after;
            let (time, log_ratio) = (before.midpoint(after), (after / before).ln());
            Control { index: series.parts[0], time, log_ratio, sampling }
        });
        Self(controls.collect())
    }

    /// Whether there are enough even for a function that is one of them.
    pub(super) fn has_controls(&self) -> bool {
        self.0.len() > FEWEST_CONTROLS
    }

    pub(super) fn is_steady(&self) -> bool {
        self.scatter(&[]).variance == 0.0
    }

    /// As it would be with `factor` times the samples.
    pub(super) fn difference(&self, series: &Series, factor: f64) -> Difference {
        let (before, after) = (series.runs[0][0], series.runs[1][0]);
        let grains = series.grains.map(|grain| grain / factor);
        let scatter = self.scatter(&series.parts);
        let machine = (MACHINE_PER_SCATTER * scatter.variance.sqrt()).min(MACHINE).powi(2);
        let common = Difference::new(scatter.centre, machine + scatter.variance, f64::INFINITY);

        // By a clock, one interruption can double a small function: it varies as much as a control.
        let time = before.midpoint(after);
        let size = if grains == [0.0; 2] { time.max(scatter.time) } else { time };
        let found = if series.is_whole || scatter.count == 0 || common.stands_out(CHANGED) {
            let variance = size * size * scatter.variance + time * time * machine;
            Difference::new(after - before, variance, f64::INFINITY)
        } else {
            let count = scatter.count as f64;
            // A median of n values varies as a mean of n / 1.57 does.
            let variance = size * size * scatter.variance * (1.0 + 1.57 / count);
            // Functions suffer unequally from a slower machine.
            let unequal = (time * scatter.centre).powi(2) / 2.0;
            Difference::new(after / scatter.centre.exp() - before, variance, count - 1.0)
                .with_more_variance(unequal, f64::INFINITY)
        };
        let own = if series.is_whole { 0.0 } else { OWN_PER_SCATTER * scatter.variance.sqrt() };
        let own = (time * own.min(OWN)).powi(2).max(poisson([before, after], grains));
        let found = found.with_more_variance(own, f64::INFINITY);
        Difference { rounding: grains[0].midpoint(grains[1]), ..found }
    }

    /// Of the controls but `without`. It is all 0 where they are too few.
    fn scatter(&self, without: &[usize]) -> Scatter {
        let controls: Vec<_> = self.0.iter().filter(|it| !without.contains(&it.index)).collect();
        if controls.len() < FEWEST_CONTROLS {
            return Scatter::default();
        }
        let median_of = |figure: fn(&Control) -> f64| {
            median(&controls.iter().map(|it| figure(it)).collect::<Vec<_>>())
        };
        let unchanged = controls.iter().filter(|it| it.log_ratio == 0.0).count();
        if 2 * unchanged >= controls.len() {
            return Scatter::default();
        }
        let (centre, sampling) = (median_of(|it| it.log_ratio), median_of(|it| it.sampling));
        let squares: Vec<_> = controls.iter().map(|it| (it.log_ratio - centre).powi(2)).collect();
        let squares = sorted(&squares);
        let variance = |count: usize| squares[..count].iter().sum::<f64>() / (count - 1) as f64;
        // Up to a third may have changed, and would hide each other.
        let count = (squares.len() - squares.len() / 3..squares.len())
            .find(|&count| squares[count] > OUTLIER * OUTLIER * variance(count).max(sampling))
            .unwrap_or(squares.len());
        Scatter { centre, variance: variance(count), count, time: median_of(|it| it.time) }
    }
}

/// The variance of the difference between two Poisson counts of samples, if their time is the same.
fn poisson([before, after]: [f64; 2], [base, new]: [f64; 2]) -> f64 {
    (before * new + after * base).max(0.0)
}
