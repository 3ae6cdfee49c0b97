//! Calls in time order in, figures out.

mod detail;
mod filter_clock;
mod nested;
mod outline;
mod spreads;
mod stack;

use std::ops::Range;

pub(crate) use nested::Edge;
pub(crate) use stack::{Call, Walk};

use self::nested::Nested;
use self::outline::Outline;
use crate::base::error::Result;
use crate::base::ids::{Id, RowId, SymbolId};
use crate::base::limits;
use crate::base::message::Setting;
use crate::base::names::Symbols;
use crate::base::options::Options;
use crate::base::time::Unit;
use crate::profile::{FilteredRow, Labels, Origin, Profile};

/// The stack walk, with the filters that decide what each symbol is to it.
pub(crate) struct Walker<'a> {
    pub walk: Walk,
    options: &'a Options,
    unit: Unit,
    symbols: Symbols,
    labels: Labels<'a>,
    /// By symbol, worked out at its first call.
    filtered_rows: Vec<FilteredRow>,
    /// The symbols whose row holds for the present track only.
    track_bound: Vec<SymbolId>,
    nested: Nested,
}

impl<'a> Walker<'a> {
    pub fn new(options: &'a Options, unit: Unit, symbols: Symbols) -> Self {
        Self {
            walk: Walk::new(options),
            options,
            unit,
            symbols,
            labels: Labels::new(&options.filters),
            filtered_rows: Vec::new(),
            track_bound: Vec::new(),
            nested: Nested::default(),
        }
    }

    /// Places `--since` and `--until`, which count from the file's earliest call.
    pub fn set_first_start(&mut self, first_start: i64) -> Result<()> {
        self.walk.set_window(self.window(first_start)?);
        Ok(())
    }

    fn window(&self, first_start: i64) -> Result<Range<i64>> {
        let mut window = i64::MIN..i64::MAX;
        if let Some(since) = self.options.filters.since {
            window.start =
                first_start.saturating_add_unsigned(since.in_unit(self.unit, Setting::Since)?);
        }
        if let Some(until) = self.options.filters.until {
            window.end =
                first_start.saturating_add_unsigned(until.in_unit(self.unit, Setting::Until)?);
        }
        Ok(window)
    }

    pub fn keeps_steps(&self) -> bool {
        self.walk.detail.as_ref().is_some_and(detail::Detail::keeps_steps)
    }

    pub fn begin_track(&mut self, origin: Origin) {
        for symbol in self.track_bound.drain(..) {
            self.filtered_rows[symbol] = FilteredRow::UNKNOWN;
        }
        self.walk.begin_track(&origin.thread);
        self.labels.origin = origin;
    }

    #[inline(always)]
    pub fn filtered_row(&mut self, symbol: SymbolId) -> Result<FilteredRow> {
        match self.filtered_rows.get(symbol.index()) {
            Some(&filtered) if filtered != FilteredRow::UNKNOWN => Ok(filtered),
            _ => self.first_filtered_row(symbol),
        }
    }

    /// Takes as many edges as the fast path can. Returns their number, and each call that
    /// they leave open with the index of its start.
    pub fn take_nested(
        &mut self,
        edges: impl Iterator<Item = Edge> + Clone,
    ) -> Result<(usize, impl Iterator<Item = (usize, Call)>)> {
        let Self { nested, walk, filtered_rows, .. } = self;
        let edges =
            edges.take(if walk.detail.is_some() { Outline::MOST_EDGES } else { usize::MAX });
        let (taken, open) = match walk.lend() {
            (lent, true) => nested.take::<true>(lent, filtered_rows, edges.clone())?,
            (lent, false) => nested.take::<false>(lent, filtered_rows, edges.clone())?,
        };
        if let Some(detail) = &mut walk.detail {
            detail.take_nested(edges.take(taken), filtered_rows)?;
        }
        Ok((taken, nested.hand_over(walk, filtered_rows, open)))
    }

    #[cold]
    fn first_filtered_row(&mut self, symbol: SymbolId) -> Result<FilteredRow> {
        let filtered = if self.labels.are_symbols() {
            FilteredRow::shown(RowId(symbol.0))
        } else {
            self.labels.filtered_row(self.symbols.lock().bytes(symbol))?
        };
        if self.labels.depend_on_track() {
            self.track_bound.push(symbol);
        }
        self.walk.make_room(filtered.row().index() + 1)?;
        limits::lengthen(&mut self.filtered_rows, symbol.index() + 1, FilteredRow::UNKNOWN)?;
        self.filtered_rows[symbol] = filtered;
        Ok(filtered)
    }

    pub fn finish(self) -> Result<Profile> {
        let mut profile = Profile::empty(self.unit, self.options.filters.grouping());
        profile.names = if self.labels.are_symbols() {
            std::mem::take(&mut *self.symbols.lock()).retyped()
        } else {
            self.labels.into_names()
        };
        self.walk.finish(&mut profile)?;
        Ok(profile)
    }
}
