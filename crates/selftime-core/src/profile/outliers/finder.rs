//! Gathers, during a walk, what lies under each call of one function. Each thread has a finder, and
//! all fill one histogram.

use std::collections::HashMap;

use super::CallsByDuration;
use super::histogram::Bucket;
use super::sums::{Cell, Sums};
use crate::base::call_query::{CallQuery, Fit};
use crate::base::error::Result;
use crate::base::ids::{Id, RowId};
use crate::base::limits;
use crate::base::names::{Names, Shared};

/// So many cells and calls are worth taking the lock.
const BATCH: usize = 8192;

/// Each thread numbers its rows in its own way, so this has rows of its own.
#[derive(Default)]
struct Table {
    names: Names<RowId>,
    found: CallsByDuration,
    /// By serial number: what has come so far of the calls that are walked in pieces.
    pieces: HashMap<u64, Bucket>,
}

/// Tell it each row's name, offer it each call that counts, and while one is open add all that
/// happens. A call within another of the same function is part of that.
pub struct OutlierFinder {
    name: String,
    query: CallQuery,
    table: Shared<Table>,
    /// These two are by row.
    fits: Vec<Option<Fit>>,
    rows_in_table: Vec<RowId>,
    /// The row whose name fits best so far.
    function: Option<(Fit, RowId)>,
    has_rival: bool,
    is_open: bool,
    under_open_call: Sums,
    /// The calls that the table has yet to get: the duration of each, and where its cells end.
    calls: Vec<(u64, usize)>,
    cells: Vec<Cell>,
}

impl OutlierFinder {
    pub fn new(name: &str) -> Self {
        let (table, fits, rows_in_table, under_open_call, calls, cells) = Default::default();
        Self {
            name: name.to_owned(),
            query: CallQuery::new(name),
            table,
            fits,
            rows_in_table,
            function: None,
            has_rival: false,
            is_open: false,
            under_open_call,
            calls,
            cells,
        }
    }

    /// For another thread.
    pub fn helper(&self) -> Self {
        Self { table: self.table.clone(), ..Self::new(&self.name) }
    }

    /// The first row that it has not [met](Self::meet).
    pub fn next_row(&self) -> RowId {
        RowId::new(self.fits.len())
    }

    pub fn meet(&mut self, name: &[u8]) -> Result<()> {
        let (rows, in_table) = (self.fits.len() + 1, self.table.lock().names.intern(name)?);
        limits::lengthen(&mut self.fits, rows, self.query.fit(&String::from_utf8_lossy(name)))?;
        limits::lengthen(&mut self.rows_in_table, rows, in_table)
    }

    pub fn fit(&self, row: RowId) -> Option<Fit> {
        self.fits[row]
    }

    /// Says whether this call is the open one from now on.
    #[inline]
    pub fn offer(&mut self, row: RowId) -> bool {
        let Some(fit) = self.fits[row] else { return false };
        if self.function.is_none_or(|(best, _)| fit < best) {
            // What has been gathered is another function's, whose name fits less well.
            (self.function, self.has_rival, self.is_open) = (Some((fit, row)), false, false);
            (self.under_open_call, self.calls, self.cells) = Default::default();
        }
        self.has_rival |= self.function.is_some_and(|best| best.0 == fit && best.1 != row);
        let opens = !self.is_open && self.function == Some((fit, row));
        self.is_open |= opens;
        opens
    }

    /// Does nothing unless a call is open.
    #[inline]
    pub fn add(&mut self, row: RowId, self_time: u64, calls: u64) {
        if self.is_open {
            self.under_open_call.add(Cell { row, self_time, calls });
        }
    }

    /// Ends the open call.
    pub fn close(&mut self, duration: u64) -> Result<()> {
        self.take_cells();
        self.calls.push((duration, self.cells.len()));
        if self.calls.len() + self.cells.len() < BATCH { Ok(()) } else { self.hand_over(None) }
    }

    /// Ends a piece of the open call, whose other pieces any thread may have.
    pub fn close_piece(&mut self, serial: u64) -> Result<()> {
        self.take_cells();
        self.hand_over(Some(serial))
    }

    /// Ends a call whose pieces have all been closed.
    pub fn join_pieces(&mut self, serial: u64, duration: u64) -> Result<()> {
        let Table { found, pieces, .. } = &mut *self.table.lock();
        let Some(whole) = pieces.remove(&serial) else { return Ok(()) };
        found.histogram.add(duration, [1, duration], &whole.cells)
    }

    fn take_cells(&mut self) {
        self.is_open = false;
        let cells = self.under_open_call.drain();
        self.cells.extend(cells.map(|it| Cell { row: self.rows_in_table[it.row], ..it }));
    }

    /// The cells after those of the last call belong to the `piece`.
    fn hand_over(&mut self, piece: Option<u64>) -> Result<()> {
        let Some((fit, row)) = self.function else { return Ok(()) };
        let Table { found, pieces, .. } = &mut *self.table.lock();
        if found.is_outdone_by(fit) {
            pieces.clear();
        }
        if found.admit(fit, self.rows_in_table[row], self.has_rival) {
            let mut start = 0;
            for &(duration, end) in &self.calls {
                found.histogram.add(duration, [1, duration], &self.cells[start..end])?;
                start = end;
            }
            if let Some(serial) = piece {
                let so_far = pieces.entry(serial).or_default();
                so_far.add(&self.cells[start..], &mut self.under_open_call)?;
            }
        }
        self.calls.clear();
        self.cells.clear();
        Ok(())
    }

    /// Takes all that the table has, so the finders' results must be merged. Its rows are those of
    /// `names`, which gets any that only other threads have met.
    pub fn finish(mut self, names: &mut Names<RowId>) -> Result<CallsByDuration> {
        self.hand_over(None)?;
        let table = &mut *self.table.lock();
        let rows = table.names.ids().map(|row| names.intern(table.names.bytes(row)));
        let mut found = CallsByDuration { name: self.name, ..std::mem::take(&mut table.found) };
        found.move_rows(&rows.collect::<Result<Vec<_>>>()?);
        found.histogram.settle().map(|()| found)
    }
}
