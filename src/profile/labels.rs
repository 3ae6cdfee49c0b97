//! `--by`, `--rename`, `--hide` and `--focus`: from a symbol to its row and row.

use regex::Regex;

use super::FilteredRow;
use crate::base::error::Result;
use crate::base::filters::{Filters, Key, Watched};
use crate::base::ids::RowId;
use crate::base::names::{Names, PART_SEPARATOR, UNNAMED};

/// The label of a row whose calls have none of the values that `--by` asks for.
const NO_VALUE: &str = "(none)";

/// The labels of a track and of what it lies in.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Origin {
    pub thread: String,
    pub process: String,
    pub file: String,
    /// What the filters take to select them. Empty where nothing does.
    pub thread_id: String,
    pub process_id: String,
}

pub(crate) struct Labels<'a> {
    filters: &'a Filters,
    pub origin: Origin,
    names: Names<RowId>,
}

impl<'a> Labels<'a> {
    pub fn new(filters: &'a Filters) -> Self {
        Self { filters, origin: Origin::default(), names: Names::default() }
    }

    /// Whether each symbol is a row as it stands, so that no second table of names is needed.
    pub fn are_symbols(&self) -> bool {
        self.filters.rows_are_names() && !self.filters.matches_names()
    }

    pub fn depend_on_track(&self) -> bool {
        self.filters.by.iter().any(|key| matches!(**key, Key::Thread | Key::Process))
    }

    pub fn filtered_row(&mut self, symbol: &[u8]) -> Result<FilteredRow> {
        let filters = self.filters;
        let mut values = symbol
            .split(|&byte| byte == PART_SEPARATOR)
            .map(|part| str::from_utf8(part).unwrap_or(""));
        let name = &*filters.symbols.resolve(values.next().unwrap_or(UNNAMED));
        let keys = &filters.by;
        let parts = keys.iter().map(|key| match **key {
            Key::Name => name,
            Key::Thread => &self.origin.thread,
            Key::Process | Key::Service => &self.origin.process,
            Key::File => &self.origin.file,
            Key::Category | Key::Argument(_) => {
                values.next().filter(|value| key.matched(!value.is_empty())).unwrap_or("")
            }
        });
        let parts = if filters.rows_are_names() {
            vec![name]
        } else {
            parts.filter(|part| !part.is_empty()).collect()
        };
        let renamed: Vec<_> = parts.iter().map(|part| filters.rename(part)).collect();
        let label = match renamed.join(": ") {
            _ if parts.is_empty() => NO_VALUE.to_owned(),
            label if label.is_empty() => UNNAMED.to_owned(),
            label => label,
        };

        // An argument or a service is part of what a call is ("Source: vector"); its thread and
        // file are not.
        let has_argument = keys.iter().any(|key| matches!(**key, Key::Argument(_) | Key::Service));
        let (new_name, old_label) = (filters.rename(name), parts.join(": "));
        let subjects = [name, &new_name, &old_label, &label];
        let subjects = &subjects[..if has_argument { 4 } else { 2 }];
        let matches = |patterns: &[Watched<Regex>]| {
            Watched::any(patterns, |pattern| subjects.iter().any(|text| pattern.is_match(text)))
        };
        let row = self.names.intern(label.as_bytes())?;
        // Under device time, the category chooses among the work and not among its callers.
        let is_left_out = !filters.gpu && !filters.keeps_category(values.next().unwrap_or(""));
        Ok(FilteredRow::new(row, matches(&filters.hide) | is_left_out, matches(&filters.focus)))
    }

    pub fn name(&self, row: RowId) -> &[u8] {
        self.names.bytes(row)
    }

    pub fn take_names(&mut self) -> Names<RowId> {
        std::mem::take(&mut self.names)
    }
}
