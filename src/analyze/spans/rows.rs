//! The row of each span's symbol, and what the filters say of it.

use selftime_core::base::error::Result;
use selftime_core::base::filters::{Filters, Key};
use selftime_core::base::ids::{RowId, SymbolId};
use selftime_core::base::matches::Matches;
use selftime_core::base::message::Setting;
use selftime_core::base::names::Names;
use selftime_core::base::options::Options;
use selftime_core::collect::SpanSymbol;
use selftime_core::profile::{FilteredRow, Labels, Origin};

pub(super) struct Rows {
    pub names: Names<RowId>,
    /// Each symbol's row, and whether the filters keep its service.
    pub by_symbol: Vec<(FilteredRow, bool)>,
    pub matches: Matches,
}

/// The filters, with a row being `service: name` unless they say otherwise.
pub(super) fn with_usual_rows(filters: &Filters) -> Filters {
    let mut filters = filters.clone();
    if filters.by.is_empty() {
        filters.by = vec![Key::Service, Key::Name];
    }
    filters
}

impl Rows {
    pub fn new(symbols: &Names<SymbolId>, options: &Options) -> Result<Self> {
        let filters = with_usual_rows(&options.filters);
        let mut labels = Labels::new(&filters);
        let by_symbol = symbols.ids().map(|id| {
            let symbol = SpanSymbol::of(symbols.bytes(id));
            let [service, file] =
                [symbol.service, symbol.file].map(|it| String::from_utf8_lossy(it).into_owned());
            labels.matches.offer_for(Setting::Process, &filters.processes, || service.clone());
            let is_kept = filters.processes.is_empty()
                || labels
                    .matches
                    .any(Setting::Process, &filters.processes, |wanted| *wanted == service);
            labels.origin = Origin { process: service, file, ..Origin::default() };
            Ok((labels.filtered_row(symbol.call)?, is_kept))
        });
        let by_symbol = by_symbol.collect::<Result<_>>()?;
        Ok(Self { names: labels.take_names(), by_symbol, matches: labels.matches })
    }
}
