//! The row of each symbol, worked out at its first call.

use crate::base::error::Result;
use crate::base::filters::Filters;
use crate::base::ids::{Id, RowId, SymbolId};
use crate::base::limits;
use crate::base::matches::Matches;
use crate::base::names::{Names, Symbols};
use crate::profile::{FilteredRow, Labels, Origin, OutlierFinder};

pub(super) struct Rows {
    symbols: Symbols,
    labels: Labels,
    by_symbol: Vec<FilteredRow>,
    /// The symbols whose row holds for the present track only.
    track_bound: Vec<SymbolId>,
    count: usize,
}

impl Rows {
    pub fn new(symbols: Symbols, filters: &Filters) -> Self {
        let labels = Labels::new(filters);
        Self { symbols, labels, by_symbol: Vec::new(), track_bound: Vec::new(), count: 0 }
    }

    /// Every row so far is below this.
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn begin_track(&mut self, origin: &Origin) {
        for symbol in self.track_bound.drain(..) {
            self.by_symbol[symbol] = FilteredRow::UNKNOWN;
        }
        self.labels.origin = origin.clone();
    }

    #[inline(always)]
    pub fn of(&mut self, symbol: SymbolId) -> Result<FilteredRow> {
        match self.by_symbol.get(symbol.index()) {
            Some(&row) if row != FilteredRow::UNKNOWN => Ok(row),
            _ => self.work_out(symbol),
        }
    }

    #[cold]
    fn work_out(&mut self, symbol: SymbolId) -> Result<FilteredRow> {
        let filtered = if self.labels.are_symbols() {
            FilteredRow::shown(RowId(symbol.0))
        } else {
            self.labels.filtered_row(self.symbols.lock().bytes(symbol))?
        };
        if self.labels.depend_on_track() {
            self.track_bound.push(symbol);
        }
        self.count = self.count.max(filtered.row().index() + 1);
        limits::lengthen(&mut self.by_symbol, symbol.index() + 1, FilteredRow::UNKNOWN)?;
        self.by_symbol[symbol] = filtered;
        Ok(filtered)
    }

    pub fn name(&self, row: RowId) -> Vec<u8> {
        match self.labels.are_symbols() {
            true => self.symbols.lock().bytes(SymbolId(row.0)).to_vec(),
            false => self.labels.name(row).to_vec(),
        }
    }

    /// Tells it the names of the rows that are new.
    #[inline]
    pub fn introduce_to(&self, outliers: &mut OutlierFinder) -> Result<()> {
        while outliers.next_row().index() < self.count {
            outliers.meet(&self.name(outliers.next_row()))?;
        }
        Ok(())
    }

    pub fn matches(&self) -> &Matches {
        &self.labels.matches
    }

    /// The last user of the symbols takes them. Any other copies those that it may have met.
    pub fn take_names(&mut self, is_last_user: bool) -> Result<Names<RowId>> {
        if !self.labels.are_symbols() {
            return Ok(self.labels.take_names());
        }
        let (mut symbols, mut names) = (self.symbols.lock(), Names::default());
        if is_last_user {
            return Ok(std::mem::take(&mut *symbols).retyped());
        }
        SymbolId::all(self.count).try_for_each(|it| names.intern(symbols.bytes(it)).map(drop))?;
        Ok(names)
    }
}
