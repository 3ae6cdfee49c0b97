//! Whether growth between two sampled profiles is more than sampling error.
//!
//! A function's samples on each side are taken for Poisson counts. If its time is the same, each of
//! their sum lies on the new side with a known chance, so the new side's count is binomial.

use super::Diff;
use super::runs::SIGNIFICANCE;

pub(super) struct SampleTest {
    /// What one sample weighs on each side.
    grains: [f64; 2],
    /// Of the new side.
    samples: u64,
}

impl SampleTest {
    /// For two single profiles that know their samples. Between repeated runs, sampling error is
    /// part of the noise.
    pub fn of(diff: &Diff<'_>) -> Option<Self> {
        let [base, new] =
            diff.sides.map(|runs| runs[0].figures.sampling().weight.filter(|_| !diff.is_of_runs));
        Some(Self { grains: [base?.grain(), new?.grain()], samples: new?.samples })
    }

    /// The chance that sampling alone shows such growth.
    pub fn chance_of_growth(&self, time: [u64; 2]) -> f64 {
        self.chance_with_more_samples(time, 1.0)
    }

    fn chance_with_more_samples(&self, time: [u64; 2], factor: f64) -> f64 {
        let [base, new] =
            [0, 1].map(|side| (time[side] as f64 / self.grains[side] * factor).round());
        upper_tail(base + new, new, self.grains[0] / (self.grains[0] + self.grains[1]))
    }

    /// How many samples the new side needs, and the base in proportion, for the same growth to stand
    /// out among so many tests.
    pub fn samples_needed(&self, time: [u64; 2], tested: usize) -> u64 {
        let factor = |samples: u64| samples as f64 / self.samples.max(1) as f64;
        let (mut too_few, mut enough) = (self.samples, u64::MAX);
        while enough - too_few > 1 {
            let middle = too_few.midpoint(enough);
            let chance = self.chance_with_more_samples(time, factor(middle));
            *if chance * tested as f64 <= SIGNIFICANCE { &mut enough } else { &mut too_few } =
                middle;
        }
        enough
    }
}

/// The chance of `least` hits or more in `trials`, each with the chance `p`.
fn upper_tail(trials: f64, least: f64, p: f64) -> f64 {
    // From here on only the distance from the mean counts, in standard deviations.
    const MANY: f64 = 1e6;
    let (trials, least) = match trials > MANY {
        true => (MANY, (MANY * p + (least - trials * p) * (MANY / trials).sqrt()).round()),
        false => (trials, least),
    };
    // Each term is relative to the likeliest number of hits, and they fall off to both sides.
    let (mode, odds) = (((trials + 1.0) * p).floor().min(trials), p / (1.0 - p));
    let (mut all, mut tail) = (1.0, f64::from(mode >= least));
    for step in [1.0, -1.0] {
        let (mut hits, mut term) = (mode + step, 1.0);
        while (0.0..=trials).contains(&hits) && term > 1e-30 {
            term *= match step > 0.0 {
                true => (trials - hits + 1.0) / hits * odds,
                false => (hits + 1.0) / (trials - hits) / odds,
            };
            all += term;
            tail += if hits >= least { term } else { 0.0 };
            hits += step;
        }
    }
    tail / all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tail_agrees_with_trying_every_outcome() {
        for (trials, p) in (0..=12).flat_map(|trials| [0.5f64, 0.1, 0.93].map(|p| (trials, p))) {
            for least in 0..=trials {
                let hits =
                    (0u32..1 << trials).map(|it| it.count_ones() as i32).filter(|&it| it >= least);
                let expected: f64 = hits.map(|it| p.powi(it) * (1.0 - p).powi(trials - it)).sum();
                assert!((upper_tail(trials.into(), least.into(), p) - expected).abs() < 1e-12);
            }
        }
    }

    #[test]
    fn huge_counts_follow_the_normal_distribution() {
        // Two standard deviations.
        assert!((upper_tail(1e18, 5e17 + 1e9, 0.5) - 0.02275).abs() < 1e-4);
    }
}
