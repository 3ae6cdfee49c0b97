//! The Mann-Whitney rank test, one-sided and exact.

/// For two numbers of runs: by U, the chance of a U that is no greater, if the sides do not differ.
pub(super) struct RankTest(Vec<f64>);

impl RankTest {
    pub fn new([base, new]: [usize; 2]) -> Self {
        // `orders[b][u]`: the orders of `b` base runs and the new ones so far in which `u` pairs
        // have the base run above. The highest run is a new one, or a base run above all of them.
        let mut orders = vec![vec![1.0]; base + 1];
        for placed in 1..=new {
            for b in 1..=base {
                let (fewer, rest) = orders.split_at_mut(b);
                rest[0].resize(b * placed + 1, 0.0);
                rest[0][placed..]
                    .iter_mut()
                    .zip(&fewer[b - 1])
                    .for_each(|(sum, more)| *sum += more);
            }
        }
        let counts = orders.swap_remove(base);
        let all: f64 = counts.iter().sum();
        let running = counts.iter().scan(0.0, |sum, count| {
            *sum += count;
            Some(*sum / all)
        });
        Self(running.collect())
    }

    /// The chance that `new` lies this far above `base` though nothing has changed. A tie counts
    /// half, rounded against the alarm.
    pub fn chance_of_growth(&self, base: &[u64], new: &[u64]) -> f64 {
        let halves = |before: &u64| {
            new.iter().map(|after| (before.cmp(after) as isize + 1) as usize).sum::<usize>()
        };
        self.0[base.iter().map(halves).sum::<usize>().div_ceil(2)]
    }

    /// The least chance that any result has.
    pub fn least_chance([base, new]: [usize; 2]) -> f64 {
        (1..=new).map(|run| run as f64 / (base + run) as f64).product()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_counting_every_order() {
        let (base_runs, runs) = (4, 9);
        let split = |mask: u32| (0..runs).partition::<Vec<u64>, _>(|run| mask >> run & 1 == 1);
        let above = |mask| {
            split(mask)
                .0
                .iter()
                .map(|b| split(mask).1.iter().filter(|n| b > n).count())
                .sum::<usize>()
        };
        let masks: Vec<u32> =
            (0..1u32 << runs).filter(|mask| mask.count_ones() == base_runs).collect();
        let test = RankTest::new([4, 5]);
        for &mask in &masks {
            let as_extreme = masks.iter().filter(|&&other| above(other) <= above(mask)).count();
            let chance = test.chance_of_growth(&split(mask).0, &split(mask).1);
            assert!((chance - as_extreme as f64 / masks.len() as f64).abs() < 1e-12);
        }
        assert!((RankTest::least_chance([4, 5]) - 1.0 / 126.0).abs() < 1e-12);
    }
}
