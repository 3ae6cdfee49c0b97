//! Student's t-distribution.

use std::f64::consts::FRAC_2_PI;

/// With more degrees of freedom the distribution hardly changes.
const MOST_FREEDOM: f64 = 200.0;

/// The chance of a value above `t`.
pub(super) fn upper_tail(t: f64, freedom: f64) -> f64 {
    let freedom = if freedom >= 1.0 { freedom.min(MOST_FREEDOM) } else { 1.0 };
    let (whole, fraction) = (freedom as u32, freedom.fract());
    let below = whole_upper_tail(t, whole);
    if fraction == 0.0 {
        return below;
    }
    below.powf(1.0 - fraction) * whole_upper_tail(t, whole + 1).powf(fraction)
}

/// The value above which `chance` lies, which is at most a half.
pub(super) fn quantile(chance: f64, freedom: f64) -> f64 {
    // Halving the angle, unlike the value, needs no upper bound.
    let (mut low, mut high) = (0.0, std::f64::consts::FRAC_PI_2);
    for _ in 0..32 {
        let middle = f64::midpoint(low, high);
        *if upper_tail(middle.tan(), freedom) > chance { &mut low } else { &mut high } = middle;
    }
    high.tan()
}

/// For whole degrees of freedom the distribution is a finite series in the cosine of an angle.
fn whole_upper_tail(t: f64, freedom: u32) -> f64 {
    let angle = (t / f64::from(freedom).sqrt()).atan();
    let (sine, cosine) = angle.sin_cos();
    let is_odd = freedom % 2 == 1;
    let (mut sum, mut term) = (0.0, if is_odd { cosine } else { 1.0 });
    for power in (freedom % 2..freedom - 1).step_by(2) {
        sum += term;
        term *= cosine * cosine * f64::from(power + 1) / f64::from(power + 2);
    }
    let within = if is_odd { FRAC_2_PI * (angle + sine * sum) } else { sine * sum };
    ((1.0 - within) / 2.0).clamp(0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_printed_tables() {
        for (freedom, chance, t) in [
            (1.0, 0.05, 6.314),
            (2.0, 0.025, 4.303),
            (3.0, 0.001, 10.215),
            (7.0, 0.005, 3.499),
            (30.0, 0.0005, 3.646),
            (f64::INFINITY, 0.025, 1.972),
        ] {
            assert!((quantile(chance, freedom) - t).abs() < 1e-3, "{freedom}");
            assert!((upper_tail(-t, freedom) - (1.0 - chance)).abs() < 1e-4, "{freedom}");
        }
        assert!((2.015..2.132).contains(&quantile(0.05, 4.5)));
    }
}
