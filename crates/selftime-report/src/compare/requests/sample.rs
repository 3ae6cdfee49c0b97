//! One figure in each request of a kind, and whether its growth is more than chance.
//!
//! The mean sees a few requests that got much slower. But one stray request, such as a cold start,
//! blinds it. So the mean without the fastest and the slowest tenth is tested too, by Yuen's test.

use crate::compare::noise::{Difference, FEWEST_RUNS};
use selftime_core::profile::Sketch;

/// So many on one side tell how much even a single one on the other may stray.
const PLENTY: u64 = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Average {
    Mean,
    Trimmed,
}

pub(super) fn are_enough([base, new]: [u64; 2]) -> bool {
    base.min(new) >= FEWEST_RUNS as u64 || base.max(new) >= PLENTY
}

#[derive(Clone)]
pub(super) struct Sample {
    /// Rising, each with how often it occurs.
    values: Vec<(u64, u64)>,
    count: u64,
    /// The variance that the buckets of a sketch hide.
    hidden: f64,
}

struct Summary {
    average: f64,
    /// The sum of the squared distances from the mean, with the trimmed values moved inwards.
    squares: f64,
    /// How many are left after trimming.
    kept: f64,
}

impl Sample {
    pub fn of_values(mut values: Vec<u64>) -> Self {
        values.sort_unstable();
        Self {
            count: values.len() as u64,
            values: values.into_iter().map(|it| (it, 1)).collect(),
            hidden: 0.0,
        }
    }

    /// The requests that the sketch lacks have 0. `None` if it has more than `count`.
    pub fn of_sketch(sketch: &Sketch, count: u64) -> Option<Self> {
        let mut values = sketch.values();
        let zeros = values.iter().try_fold(count, |rest, value| rest.checked_sub(value.1))?;
        values.insert(0, (0, zeros));
        // A bucket is up to 1/64 of its values wide.
        let width = (sketch.sum as f64 / count as f64 / 64.0)
            .min(sketch.greatest.saturating_sub(sketch.least) as f64);
        Some(Self { values, count, hidden: width * width / 12.0 })
    }

    fn trimmed(&self, average: Average) -> u64 {
        if average == Average::Trimmed && self.count >= FEWEST_RUNS as u64 {
            self.count.div_ceil(10)
        } else {
            0
        }
    }

    /// Whether it is 0 in more requests than are trimmed. The trimmed mean then leaps at a few more.
    pub fn is_often_absent(&self) -> bool {
        let zeros: u64 = self.values.iter().take_while(|it| it.0 == 0).map(|it| it.1).sum();
        zeros > self.trimmed(Average::Trimmed)
    }

    fn summary(&self, average: Average) -> Summary {
        let (cut, mut below) = (self.trimmed(average), 0);
        let inner = self.values.iter().map(|&(value, times)| {
            below += times;
            (
                value as f64,
                below.min(self.count - cut).saturating_sub((below - times).max(cut)) as f64,
            )
        });
        let mut inner: Vec<_> = inner.filter(|it| it.1 > 0.0).collect();
        let sum =
            |values: &[(f64, f64)]| values.iter().map(|(value, times)| value * times).sum::<f64>();
        let (kept, count) = ((self.count - 2 * cut) as f64, self.count as f64);
        let average = sum(&inner) / kept;
        let ends = [inner.first(), inner.last()].map(|it| (it.map_or(0.0, |it| it.0), cut as f64));
        inner.extend(ends);
        let mean = sum(&inner) / count;
        let squares: f64 = inner.iter().map(|(value, times)| (value - mean).powi(2) * times).sum();
        Summary { average, squares: squares + self.hidden * count, kept }
    }

    /// This average, given the exact mean. The ratio cancels most of a sketch's rounding.
    pub fn scale(&self, mean: u64, average: Average) -> u64 {
        let ratio = self.summary(average).average / self.summary(Average::Mean).average;
        if ratio.is_finite() { (mean as f64 * ratio).round() as u64 } else { mean }
    }
}

/// The chance that noise alone makes the average grow so much. `is_new_like_base`: the base's time
/// was another function's, and is taken to vary as the new side's does.
pub(super) fn chance(
    samples: [&Sample; 2],
    average: Average,
    growth: f64,
    is_new_like_base: bool,
) -> f64 {
    let [mut base, new] = samples.map(|it| it.summary(average));
    let freedom = [&base, &new].map(|it| (it.kept - 1.0).max(1.0));
    if is_new_like_base {
        base.squares = base.squares.max(new.squares / freedom[1] * freedom[0]);
    }
    let apart = [base.squares / freedom[0] / base.kept, new.squares / freedom[1] / new.kept];
    let welch = apart[0] + apart[1];
    // Latencies are skewed, so a small side often shows too little spread. The pooled variance makes
    // up for that.
    let all_freedom = (base.kept + new.kept - 2.0).max(1.0);
    let pooled = (base.squares + new.squares) / all_freedom * (1.0 / base.kept + 1.0 / new.kept);
    if pooled == 0.0 {
        return 0.0;
    }
    let satterthwaite =
        welch * welch / (apart[0].powi(2) / freedom[0] + apart[1].powi(2) / freedom[1]);
    let chance = |variance, freedom| Difference::new(growth, variance, freedom).chance();
    let has_own_spreads = samples.iter().all(|it| it.count >= FEWEST_RUNS as u64);
    chance(pooled, all_freedom).max(if has_own_spreads {
        chance(welch, satterthwaite)
    } else {
        0.0
    })
}
