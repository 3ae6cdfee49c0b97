//! The Mann-Whitney rank test, one-sided and exact, with ties too.
//!
//! Its statistic counts the pairs of a base run and a new run: 2 where the base run is the higher,
//! and 1 where they tie. Clear growth has a low count.

pub(super) struct RankTest {
    runs: [usize; 2],
    /// What [`splits`] gives where no runs tie, which is the same for every function.
    untied: Option<Vec<f64>>,
}

impl RankTest {
    pub fn new(runs: [usize; 2]) -> Self {
        Self { runs, untied: None }
    }

    /// The chance that the new runs lie this far above those of the base though nothing has changed.
    pub fn chance_of_growth(&mut self, [base, new]: &[Vec<u64>; 2]) -> f64 {
        let against = |before: &u64| {
            new.iter().map(|after| (before.cmp(after) as isize + 1) as usize).sum::<usize>()
        };
        let found = base.iter().map(against).sum();
        let mut values = [&base[..], new].concat();
        values.sort_unstable();
        let ties: Vec<_> = values.chunk_by(u64::eq).map(<[u64]>::len).collect();
        let as_clear: f64 = if ties.len() == values.len() {
            let untied = self.untied.get_or_insert_with(|| splits(self.runs, &ties, usize::MAX));
            untied[..=found].iter().sum()
        } else {
            splits(self.runs, &ties, found).iter().sum()
        };
        (as_clear / choose(values.len(), base.len())).min(1.0)
    }

    /// The least chance that any result has.
    pub fn least_chance([base, new]: [usize; 2]) -> f64 {
        1.0 / choose(base + new, new)
    }
}

fn choose(all: usize, some: usize) -> f64 {
    (1..=some).fold(1.0, |ways, taken| ways * (all - some + taken) as f64 / taken as f64)
}

/// By count, up to `most`: the ways to split the runs into two sides of these sizes. `ties` has the
/// numbers of runs that share a value, from the lowest value up.
fn splits([base, new]: [usize; 2], ties: &[usize], most: usize) -> Vec<f64> {
    // `ways[b][count]`: the splits of the runs so far that give `b` of them to the base.
    let mut ways = vec![Vec::new(); base + 1];
    ways[0].push(1.0);
    let mut placed = 0;
    for &tied in ties {
        // Downwards, so that each row is extended from rows that still lack these runs.
        for b in (0..=base.min(placed + tied)).rev() {
            let (lower, row) = ways.split_at_mut(b);
            let (row, of_new) = (&mut row[0], placed + tied - b);
            if of_new > new {
                *row = Vec::new();
                continue;
            }
            row.resize((2 * b * of_new).min(most) + 1, 0.0);
            for to_base in 1..=tied.min(b) {
                let Some(new_below) = placed.checked_sub(b - to_base) else { continue };
                let added = to_base * (2 * new_below + tied - to_base);
                let choices = choose(tied, to_base);
                let sums = row.get_mut(added..).unwrap_or_default();
                sums.iter_mut().zip(&lower[b - to_base]).for_each(|(sum, it)| *sum += choices * it);
            }
        }
        placed += tied;
    }
    ways.swap_remove(base)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_trying_every_split() {
        let mut random = fastrand::Rng::with_seed(1);
        for highest in [1, 2, 3, 5, 9, u64::MAX].repeat(20) {
            let (runs, of_base) = (9, random.usize(1..9));
            let values: Vec<_> = (0..runs).map(|_| random.u64(..highest)).collect();
            let split = |mask: usize| {
                let side = |bit| (0..runs).filter(move |run| mask >> run & 1 == bit);
                [1, 0].map(|bit| side(bit).map(|run| values[run]).collect::<Vec<_>>())
            };
            let growth = |mask| {
                let [base, new] = split(mask);
                base.iter().flat_map(|b| new.iter().map(move |n| n.cmp(b) as i32)).sum::<i32>()
            };
            let masks = (0..1usize << runs).filter(|mask| mask.count_ones() as usize == of_base);
            let (all, found) = (masks.map(growth).collect::<Vec<_>>(), (1 << of_base) - 1);
            let as_clear = all.iter().filter(|&&it| it >= growth(found)).count();
            let chance = RankTest::new([of_base, runs - of_base]).chance_of_growth(&split(found));
            assert!((chance - as_clear as f64 / all.len() as f64).abs() < 1e-12, "{values:?}");
        }
        assert!((RankTest::least_chance([4, 5]) - 1.0 / 126.0).abs() < 1e-12);
    }
}
