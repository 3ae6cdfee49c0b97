//! The calls of one function by duration, with the time of each function under them.
//!
//! Each duration has a bucket of its own until that takes too much room. Then durations are rounded
//! to as many binary digits as fit, which does not depend on the order in which the calls came.
//!
//! A bucket is a list that is added up only when it is full. Looking each row up in a table this
//! large would miss the cache for every call.

use foldhash::fast::RandomState;
use hashbrown::HashMap;

use super::sums::{Cell, Sums};
use crate::base::error::Result;
use crate::base::limits;

/// The numbers of digits to try. With 7, the durations in a bucket are within 1.6% of each other.
const DIGITS: [u32; 11] = [64, 16, 13, 10, FINE_DIGITS, 6, 5, 4, 3, 2, 1];
const FINE_DIGITS: u32 = 7;

/// Of cells and buckets: the most that finer digits are worth, and the most at all.
const MOST_FINE_CELLS: usize = 100_000;
const MOST_CELLS: usize = 700_000;

/// What the most cells take, with their spare room.
pub const HISTOGRAM_BYTES: usize = 32 << 20;

/// What lies under some calls.
#[derive(Clone, Default)]
pub(super) struct Bucket {
    pub calls: u64,
    /// The sum of theirs.
    pub duration: u64,
    /// A row may have several.
    pub cells: Vec<Cell>,
    /// How many rows it had when the cells were last added up.
    rows: usize,
}

impl Bucket {
    /// `sums` is empty scratch space.
    pub fn add(&mut self, cells: &[Cell], sums: &mut Sums) -> Result<()> {
        if cells.len() > self.cells.capacity() - self.cells.len() {
            return self.add_up(cells, sums);
        }
        self.cells.extend_from_slice(cells);
        Ok(())
    }

    /// Leaves one cell for each row, and spare room enough that this is seldom needed.
    fn add_up(&mut self, more: &[Cell], sums: &mut Sums) -> Result<()> {
        self.cells.drain(..).for_each(|cell| sums.add(cell));
        more.iter().for_each(|&cell| sums.add(cell));
        let cells = sums.drain();
        self.rows = cells.len();
        if self.cells.capacity() < self.rows * 3 / 2 {
            self.cells = Vec::new();
            self.cells.try_reserve_exact(self.rows * 7 / 4).map_err(|_| limits::out_of_memory())?;
        }
        self.cells.extend(cells);
        Ok(())
    }
}

#[derive(Clone)]
pub(super) struct Histogram {
    pub digits: u32,
    /// By rounded duration.
    pub buckets: HashMap<u64, Bucket, RandomState>,
    /// The sum of the buckets' `rows`, which is all of them once it is [settled](Self::settle).
    cells: usize,
    sums: Sums,
}

impl Default for Histogram {
    fn default() -> Self {
        Self::with_digits(DIGITS[0])
    }
}

fn rounded(duration: u64, digits: u32) -> u64 {
    let dropped = (u64::BITS - duration.leading_zeros()).saturating_sub(digits);
    duration >> dropped << dropped
}

impl Histogram {
    pub fn with_digits(digits: u32) -> Self {
        Self { digits, buckets: HashMap::default(), cells: 0, sums: Sums::default() }
    }

    /// Adds so many `calls`, which took about `each` and together `duration`.
    pub fn add(&mut self, each: u64, [calls, duration]: [u64; 2], cells: &[Cell]) -> Result<()> {
        let bucket = self.buckets.entry(rounded(each, self.digits)).or_default();
        bucket.calls = limits::add(bucket.calls, calls)?;
        bucket.duration = limits::add(bucket.duration, duration)?;
        let rows_before = bucket.rows;
        bucket.add(cells, &mut self.sums)?;
        self.cells = self.cells - rows_before + bucket.rows;
        self.round_if_full()
    }

    fn round_if_full(&mut self) -> Result<()> {
        let most = if self.digits > FINE_DIGITS { MOST_FINE_CELLS } else { MOST_CELLS };
        if self.cells + self.buckets.len() <= most {
            return Ok(());
        }
        DIGITS.into_iter().find(|&it| it < self.digits).map_or(Ok(()), |it| self.round_to(it))
    }

    fn round_to(&mut self, digits: u32) -> Result<()> {
        let finer = std::mem::replace(self, Self::with_digits(digits));
        self.absorb(finer)
    }

    /// Its rows must be those of this one.
    pub fn absorb(&mut self, other: Self) -> Result<()> {
        if self.buckets.is_empty() && other.digits <= self.digits {
            *self = other;
            return Ok(());
        }
        if other.digits < self.digits {
            self.round_to(other.digits)?;
        }
        let mut buckets = other.buckets.into_iter();
        buckets.try_for_each(|(each, it)| self.add(each, [it.calls, it.duration], &it.cells))
    }

    /// Counts the cells exactly, so that the digits no longer depend on when each was added up.
    pub fn settle(&mut self) -> Result<()> {
        loop {
            for bucket in self.buckets.values_mut().filter(|it| it.cells.len() > it.rows) {
                let rows_before = bucket.rows;
                bucket.add_up(&[], &mut self.sums)?;
                self.cells = self.cells - rows_before + bucket.rows;
            }
            let digits = self.digits;
            self.round_if_full()?;
            if self.digits == digits {
                return Ok(());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::ids::RowId;

    #[test]
    fn rounding_bounds_the_room_and_does_not_depend_on_the_order() {
        let mut random = fastrand::Rng::with_seed(1);
        let call = |_| (random.u64(1 << 20..1 << 22), RowId(random.u32(..20)));
        let mut calls: Vec<_> = (0..150_000).map(call).collect();
        let histogram = |calls: &[(u64, RowId)]| {
            let mut histogram = Histogram::default();
            for &(time, row) in calls {
                histogram.add(time, [1, time], &[Cell { row, self_time: time, calls: 1 }]).unwrap();
            }
            histogram
        };
        let contents = |mut histogram: Histogram| {
            histogram.settle().unwrap();
            let buckets = histogram.buckets.iter();
            let cells = buckets.flat_map(|(&each, it)| it.cells.iter().map(move |&it| (each, it)));
            (histogram.digits, std::collections::BTreeSet::from_iter(cells))
        };
        let whole = contents(histogram(&calls));
        assert!(whole.0 == 10 && whole.1.len() <= MOST_FINE_CELLS);
        calls.sort_unstable();
        let mut merged = histogram(&calls[140_000..]);
        merged.absorb(histogram(&calls[..140_000])).unwrap();
        assert!(contents(merged) == whole);
    }
}
