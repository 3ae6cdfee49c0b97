//! Self times and calls by row, added up with neither hashing nor sorting.

use crate::base::ids::{Id, RowId};

/// What one row has under some calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C, packed(4))]
pub(super) struct Cell {
    pub row: RowId,
    pub self_time: u64,
    pub calls: u64,
}

#[derive(Clone, Default)]
pub(super) struct Sums {
    /// Self time and calls.
    by_row: Vec<[u64; 2]>,
    /// The first `count` are the rows that have something. There is one spare place.
    rows: Vec<RowId>,
    count: usize,
}

impl Sums {
    /// Whether a row is new is as good as random, so this does not branch on it.
    #[inline(always)]
    pub fn add(&mut self, Cell { row, self_time, calls }: Cell) {
        if row.index() >= self.by_row.len() {
            self.make_room(row);
        }
        let [time_before, calls_before] = self.by_row[row];
        // Only a damaged packed profile has more than fits.
        self.by_row[row] =
            [time_before.saturating_add(self_time), calls_before.saturating_add(calls)];
        self.rows[self.count] = row;
        self.count += usize::from((time_before | calls_before == 0) & (self_time | calls != 0));
    }

    #[cold]
    fn make_room(&mut self, row: RowId) {
        self.by_row.resize(row.index() + 1, [0; 2]);
        self.rows.resize(row.index() + 2, row);
    }

    /// A cell for each row that has something. Once all have been taken, it is empty.
    pub fn drain(&mut self) -> impl ExactSizeIterator<Item = Cell> {
        self.rows[..std::mem::take(&mut self.count)].iter().map(|&row| {
            let [self_time, calls] = std::mem::take(&mut self.by_row[row]);
            Cell { row, self_time, calls }
        })
    }
}
