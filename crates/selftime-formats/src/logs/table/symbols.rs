//! From the cells of a row to its symbol.

use super::layout::Layout;
use super::row::Row;
use crate::scan::cache::Cache;
use selftime_core::base::error::{Error, Result, quoted};
use selftime_core::base::ids::SymbolId;
use selftime_core::collect::{Attribute, SymbolTable};
use selftime_core::order::{ANY_NAME, Kind};

pub(super) struct SymbolFinder {
    symbols: SymbolTable,
    /// The function's column, and then the column of each attribute that grouping asks for.
    columns: Vec<usize>,
    /// The second is for ends that may have attributes, whose symbols differ from their begins'.
    known: [Cache<[SymbolId; 2]>; 2],
    key: Vec<u8>,
}

impl SymbolFinder {
    pub fn new(layout: &Layout, symbols: SymbolTable) -> Self {
        const MISSING: usize = usize::MAX;
        let column = |wanted: &[&str]| {
            let is_it = |name: &String| wanted.iter().any(|it| name.eq_ignore_ascii_case(it));
            layout.names.iter().position(is_it).unwrap_or(MISSING)
        };
        layout
            .names
            .iter()
            .filter(|it| !it.is_empty())
            .for_each(|name| symbols.offer_argument(name));
        let attributes = symbols.attributes().iter().map(|attribute| match attribute {
            Attribute::Argument(name) => column(&[name]),
            Attribute::Category => column(&["category", "cat"]),
        });
        let columns = [layout.function].into_iter().chain(attributes).collect();
        Self { symbols, columns, known: Default::default(), key: Vec::new() }
    }

    pub fn goes_by_name_alone(&self) -> bool {
        self.columns.len() == 1
    }

    /// The symbol, and that of the name alone.
    #[inline(always)]
    pub fn find(&mut self, row: &Row<'_>, kind: Kind) -> Result<[SymbolId; 2]> {
        let (text, key) = row.key(&self.columns, &mut self.key);
        if key.is_empty() && kind == Kind::End {
            return Ok([ANY_NAME; 2]);
        }
        let adds_attributes = (self.columns.len() > 1) & (kind == Kind::End);
        let known = &mut self.known[usize::from(adds_attributes)];
        match known.get_within(text, key.clone()) {
            Some(symbol) => Ok(symbol),
            None => {
                let symbol = intern(&self.symbols, &self.columns, row, adds_attributes)?;
                let name = match row.cell(self.columns[0]) {
                    _ if self.columns.len() == 1 => symbol,
                    [] if kind == Kind::End => ANY_NAME,
                    name => self.symbols.named(name)?,
                };
                Ok(known.insert(&text[key], [symbol, name]))
            }
        }
    }
}

#[inline(never)]
fn intern(
    symbols: &SymbolTable,
    columns: &[usize],
    row: &Row<'_>,
    adds_attributes: bool,
) -> Result<SymbolId> {
    let name = row.cell(columns[0]);
    if str::from_utf8(name).is_err() {
        let cause = format!("the name {} is not UTF-8", quoted(name));
        return Err(Error::malformed(cause).with_fix("save the table as CSV UTF-8"));
    }
    let value_of =
        |index: usize, _: &_| String::from_utf8_lossy(row.cell(columns[1 + index])).into_owned();
    match adds_attributes {
        true => symbols.end_with_attributes(Some(name).filter(|it| !it.is_empty()), value_of),
        false => symbols.with_attributes(name, value_of),
    }
}
