//! From a call's name and attributes to its symbol.

use std::sync::Arc;

use crate::base::error::Result;
use crate::base::filters::{Filters, Key};
use crate::base::ids::{Id, SymbolId};
use crate::base::names::{PART_SEPARATOR, Symbols, UNNAMED};

/// What an event may have beside its name, and grouping may ask for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Attribute {
    Category,
    Argument(String),
}

/// The symbols of one file. Its clones share them, so each thread can have one.
#[derive(Clone)]
pub(crate) struct SymbolTable {
    pub names: Symbols,
    attributes: Arc<[Attribute]>,
}

impl SymbolTable {
    pub fn new(filters: &Filters) -> Self {
        let attributes = filters.by.iter().filter_map(|key| match &**key {
            Key::Category => Some(Attribute::Category),
            Key::Argument(name) => Some(Attribute::Argument(name.clone())),
            _ => None,
        });
        Self { names: Symbols::default(), attributes: attributes.collect() }
    }

    /// What a reader must find in each event. Mostly nothing.
    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    /// The symbol of a name alone. Bytes that are not UTF-8 are replaced.
    pub fn named(&self, name: &[u8]) -> Result<SymbolId> {
        self.names.lock().intern(text_of(name).as_bytes())
    }

    /// The symbol of a call. `value_of` gets each attribute with its index in
    /// [`attributes`](Self::attributes), and gives the event's value: empty if it has none.
    pub fn with_attributes(
        &self,
        name: &[u8],
        mut value_of: impl FnMut(usize, &Attribute) -> String,
    ) -> Result<SymbolId> {
        let mut symbol = text_of(name).into_owned().into_bytes();
        for (index, attribute) in self.attributes.iter().enumerate() {
            symbol.push(PART_SEPARATOR);
            symbol.extend(value_of(index, attribute).bytes());
        }
        self.names.lock().intern(&symbol)
    }

    /// By symbol, the symbol of its name alone, which is what an end must match. Empty where
    /// there are no attributes, so that each symbol is its own.
    pub fn bare_names(&self) -> Result<Vec<SymbolId>> {
        let mut names = self.names.lock();
        let count = if self.attributes.is_empty() { 0 } else { names.len() };
        let mut name = Vec::new();
        let bare = |symbol| {
            name.clear();
            name.extend(names.bytes(symbol).iter().take_while(|&&byte| byte != PART_SEPARATOR));
            names.intern(&name)
        };
        SymbolId::all(count).map(bare).collect()
    }
}

fn text_of(name: &[u8]) -> std::borrow::Cow<'_, str> {
    if name.is_empty() { UNNAMED.into() } else { String::from_utf8_lossy(name) }
}
