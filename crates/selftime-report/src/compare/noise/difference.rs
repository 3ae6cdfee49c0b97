//! How far two sides lie apart, and how much of that may be chance.

use super::student;

/// The share of the chance of a false alarm that goes to comparing the runs in pairs. The rest goes
/// to comparing them as two groups.
const SHARE_OF_PAIRS: f64 = 0.25;

/// An estimate of the new side minus the base.
#[derive(Clone, Copy, Debug)]
pub(in crate::compare) struct Difference {
    pub value: f64,
    pub(super) variance: f64,
    /// The degrees of freedom with which the variance is known.
    pub(super) freedom: f64,
    /// What rounding to whole samples may add to `value`.
    pub(super) rounding: f64,
    /// Below 1 where this is the better of two tests, which must share the chance of a false alarm.
    pub(super) share: f64,
}

impl Difference {
    pub fn new(value: f64, variance: f64, freedom: f64) -> Self {
        Self { value, variance, freedom, rounding: 0.0, share: 1.0 }
    }

    /// Between repeated runs, at least two a side. Sides of equal length are compared in pairs
    /// where that is more precise, as it is where they took turns on a machine whose speed drifts.
    pub fn of_runs([base, new]: [&[f64]; 2]) -> Self {
        let groups = Self::of_groups([base, new]);
        if base.len() != new.len() {
            return groups;
        }
        let differences: Vec<_> = new.iter().zip(base).map(|(new, base)| new - base).collect();
        let pairs = Self { share: SHARE_OF_PAIRS, ..trimmed_mean(&differences) };
        let groups = Self { share: 1.0 - SHARE_OF_PAIRS, ..groups };
        if pairs.margin(0.01) < groups.margin(0.01) { pairs } else { groups }
    }

    /// Yuen's test: Welch's t-test on trimmed means, so that a stray run hides nothing.
    pub(super) fn of_groups(sides: [&[f64]; 2]) -> Self {
        let [base, new] = sides.map(trimmed_mean);
        Self::new(new.value - base.value, base.variance, base.freedom)
            .with_more_variance(new.variance, new.freedom)
    }

    /// Adds a source of noise. The degrees of freedom are Satterthwaite's.
    pub(super) fn with_more_variance(self, more: f64, its_freedom: f64) -> Self {
        let variance = self.variance + more;
        let doubt = self.variance.powi(2) / self.freedom + more.powi(2) / its_freedom;
        let freedom =
            if variance > 0.0 { variance.powi(2) / doubt } else { self.freedom + its_freedom };
        Self { variance, freedom, ..self }
    }

    /// The chance that noise alone shows such growth.
    pub fn chance(&self) -> f64 {
        (self.tail(self.value - self.rounding) / self.share).min(1.0)
    }

    /// Whether noise alone goes this far, up or down, with less than `chance` for either.
    pub(super) fn stands_out(&self, chance: f64) -> bool {
        self.tail(self.value.abs() - self.rounding) < chance
    }

    /// The growth that noise alone exceeds with this chance.
    pub fn margin(&self, chance: f64) -> f64 {
        student::quantile(chance * self.share, self.freedom) * self.variance.sqrt() + self.rounding
    }

    fn tail(&self, growth: f64) -> f64 {
        if self.variance > 0.0 {
            student::upper_tail(growth / self.variance.sqrt(), self.freedom)
        } else {
            f64::from(growth <= 0.0)
        }
    }
}

/// The mean without about a sixth of the values at each end, as a difference from 0.
fn trimmed_mean(values: &[f64]) -> Difference {
    let (sorted, cut) = (sorted(values), (values.len() + 1) / 6);
    let kept = &sorted[cut..sorted.len() - cut];
    let winsorized: Vec<_> =
        sorted.iter().map(|it| it.max(kept[0]).min(kept[kept.len() - 1])).collect();
    let count = kept.len() as f64;
    Difference::new(mean(kept), squares(&winsorized) / (count * (count - 1.0)), count - 1.0)
}

pub(super) fn sorted(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted
}

/// Of at least one value.
pub(super) fn median(values: &[f64]) -> f64 {
    let sorted = sorted(values);
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The sum of the squared distances from the mean.
pub(super) fn squares(values: &[f64]) -> f64 {
    let mean = mean(values);
    values.iter().map(|it| (it - mean).powi(2)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn four_runs_take_welchs_test() {
        // The variances are 5/3 and 20/3, so t = 5.5 / √(25/12) with 75/17 degrees of freedom.
        let found = Difference::of_groups([&[1.0, 2.0, 3.0, 4.0], &[5.0, 7.0, 9.0, 11.0]]);
        let figures = [found.value, found.variance, found.freedom];
        let expected = [5.5, 25.0 / 12.0, 75.0 / 17.0];
        assert!(figures.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{found:?}");
        assert!((found.margin(found.chance()) - found.value).abs() < 1e-6);
    }

    #[test]
    fn a_stray_run_hides_no_growth() {
        let base = [100.0, 103.0, 98.0, 9000.0, 101.0, 99.0];
        let new = [120.0, 118.0, 123.0, 121.0, 119.0, 122.0];
        assert!(Difference::of_runs([&base, &new]).chance() < 0.001);
    }

    #[test]
    fn pairs_see_through_a_drift() {
        let base = [100.0, 150.0, 200.0, 250.0, 300.0, 350.0];
        let new = [121.0, 169.0, 222.0, 268.0, 320.0, 371.0];
        assert!(Difference::of_groups([&base, &new]).chance() > 0.3);
        assert!(Difference::of_runs([&base, &new]).chance() < 0.001);
    }
}
