//! Gathers, during a walk, what lies under each call of one function.

use super::CallsByDuration;
use super::histogram::{Cell, Histogram, WHOLE};
use crate::base::call_query::{CallQuery, Fit};
use crate::base::error::Result;
use crate::base::ids::{Id, RowId};
use crate::base::limits;

/// Tell it each row's name, offer it each call that counts, and while one is open add all that
/// happens. A call within another of the same function is part of that.
pub struct OutlierFinder {
    query: CallQuery,
    /// These two are by row.
    fits: Vec<Option<Fit>>,
    under_open_call: Vec<Cell>,
    rows_under_open_call: Vec<RowId>,
    is_open: bool,
    found: CallsByDuration,
}

impl OutlierFinder {
    pub fn new(name: &str) -> Self {
        let (fits, under_open_call, rows_under_open_call) = Default::default();
        let (query, found) = (CallQuery::new(name), CallsByDuration::new(name));
        Self { query, fits, under_open_call, rows_under_open_call, is_open: false, found }
    }

    /// The first row that it has not [met](Self::meet).
    pub fn next_row(&self) -> RowId {
        RowId::new(self.fits.len())
    }

    pub fn meet(&mut self, name: &str) -> Result<()> {
        let rows = self.fits.len() + 1;
        limits::lengthen(&mut self.fits, rows, self.query.fit(name))?;
        limits::lengthen(&mut self.under_open_call, rows, [0; 2])
    }

    /// Says whether this call is the open one from now on.
    #[inline]
    pub fn offer(&mut self, row: RowId) -> bool {
        let Some(fit) = self.fits[row] else { return false };
        if self.found.function.is_none_or(|(best, _)| fit < best) {
            // What has been gathered is another function's, whose name fits less well.
            self.found.function = Some((fit, row));
            (self.found.histogram, self.found.has_rival) = (Histogram::default(), false);
            self.rows_under_open_call.drain(..).for_each(|row| self.under_open_call[row] = [0; 2]);
            self.is_open = false;
        }
        self.found.has_rival |=
            self.found.function.is_some_and(|best| best.0 == fit && best.1 != row);
        let opens = !self.is_open && self.found.function == Some((fit, row));
        self.is_open |= opens;
        opens
    }

    /// Does nothing unless a call is open.
    #[inline]
    pub fn add(&mut self, row: RowId, self_time: u64, calls: u64) {
        if !self.is_open || self_time | calls == 0 {
            return;
        }
        let cell = &mut self.under_open_call[row];
        if *cell == [0; 2] {
            self.rows_under_open_call.push(row);
        }
        *cell = [cell[0] + self_time, cell[1] + calls];
    }

    /// Ends the open call.
    pub fn close(&mut self, duration: u64) -> Result<()> {
        self.is_open = false;
        for row in self.rows_under_open_call.drain(..) {
            self.found.histogram.add(
                duration,
                row,
                std::mem::take(&mut self.under_open_call[row]),
            )?;
        }
        self.found.histogram.add(duration, WHOLE, [duration, 1])
    }

    pub fn finish(self) -> CallsByDuration {
        self.found
    }
}
