//! The calls of one function by duration, with the time of each function under them.
//!
//! Each duration has a bucket of its own until that takes too much room. Then durations are rounded
//! to as many binary digits as fit, which does not depend on the order in which the calls came.

use foldhash::fast::RandomState;
use hashbrown::HashMap;

use crate::base::error::Result;
use crate::base::ids::RowId;
use crate::base::limits;

/// The row whose sums are the calls themselves, and their durations.
pub(super) const WHOLE: RowId = RowId(u32::MAX);

/// With so many digits, the durations in a bucket are within 1.6% of each other.
const FINE_DIGITS: u32 = 7;
/// The cells that fill a table of 4 MB, and those of 32 MB, which coarser buckets are worth.
const MOST_CELLS: usize = 114_688;
const MOST_COARSE_CELLS: usize = 8 * MOST_CELLS;

/// Self time and calls.
pub(super) type Cell = [u64; 2];

#[derive(Clone)]
pub(super) struct Histogram {
    pub digits: u32,
    /// By rounded duration and row.
    pub cells: HashMap<(u64, RowId), Cell, RandomState>,
}

impl Default for Histogram {
    fn default() -> Self {
        Self { digits: u64::BITS, cells: HashMap::default() }
    }
}

fn rounded(duration: u64, digits: u32) -> u64 {
    let dropped = (u64::BITS - duration.leading_zeros()).saturating_sub(digits);
    duration >> dropped << dropped
}

impl Histogram {
    #[inline]
    pub fn add(&mut self, duration: u64, row: RowId, more: Cell) -> Result<()> {
        let key = (rounded(duration, self.digits), row);
        let Some(cell) = self.cells.get_mut(&key) else { return self.add_new(key, more) };
        *cell = [limits::add(cell[0], more[0])?, limits::add(cell[1], more[1])?];
        Ok(())
    }

    #[inline(never)]
    fn add_new(&mut self, key: (u64, RowId), cell: Cell) -> Result<()> {
        let most = if self.digits > FINE_DIGITS { MOST_CELLS } else { MOST_COARSE_CELLS };
        if self.cells.len() >= most && self.digits > 1 {
            // Past 40 digits lie minutes, to the nanosecond.
            self.round_to((self.digits - 1).min(40))?;
            return self.add(key.0, key.1, cell);
        }
        self.cells.try_reserve(1).map_err(|_| limits::out_of_memory())?;
        self.cells.insert(key, cell);
        Ok(())
    }

    fn round_to(&mut self, digits: u32) -> Result<()> {
        self.digits = digits;
        let moved =
            self.cells.extract_if(|&(duration, _), _| rounded(duration, digits) != duration);
        let moved: Vec<_> = moved.collect();
        moved.into_iter().try_for_each(|((duration, row), cell)| self.add(duration, row, cell))
    }

    /// `row_here` translates the rows of `other`.
    pub fn absorb(&mut self, other: Self, row_here: &[RowId]) -> Result<()> {
        if other.digits < self.digits {
            self.round_to(other.digits)?;
        }
        other.cells.into_iter().try_for_each(|((duration, row), cell)| {
            self.add(duration, if row == WHOLE { WHOLE } else { row_here[row] }, cell)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_bounds_the_room_and_does_not_depend_on_the_order() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut durations: Vec<_> = (0..150_000).map(|_| random.u64(1 << 20..1 << 22)).collect();
        let histogram = |durations: &[u64]| {
            let mut histogram = Histogram::default();
            durations.iter().for_each(|&it| histogram.add(it, WHOLE, [it, 1]).unwrap());
            histogram
        };
        let whole = histogram(&durations);
        assert!(whole.cells.len() <= MOST_CELLS && (15..22).contains(&whole.digits));
        durations.sort_unstable();
        let mut merged = histogram(&durations[100_000..]);
        merged.absorb(histogram(&durations[..100_000]), &[]).unwrap();
        assert!((merged.digits, merged.cells) == (whole.digits, whole.cells));
    }
}
