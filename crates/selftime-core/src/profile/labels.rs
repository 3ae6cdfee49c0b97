//! `--by`, `--rename`, `--hide` and `--focus`: from a symbol to its row, which may be hidden
//! or in focus.

use std::borrow::Cow;

use regex::Regex;

use super::FilteredRow;
use crate::base::error::Result;
use crate::base::filters::{Filters, Key};
use crate::base::identity::{Identity, usual_label};
use crate::base::ids::RowId;
use crate::base::matches::Matches;
use crate::base::message::Setting;
use crate::base::names::{Names, PART_SEPARATOR, UNNAMED};
use crate::base::row_names::{BETWEEN, NO_VALUE, joined, label_of_values};

/// The labels of a track and of what it lies in.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub struct Origin {
    pub thread: String,
    pub process: String,
    pub file: String,
    /// What the filters take to select them. Empty where nothing does.
    pub thread_id: String,
    pub process_id: String,
    /// Whether it holds the work of a GPU.
    #[serde(skip)]
    pub is_device: bool,
}

pub struct Labels {
    filters: Filters,
    pub origin: Origin,
    /// What the filters have met so far.
    pub matches: Matches,
    names: Names<RowId>,
}

impl Labels {
    pub fn new(filters: &Filters) -> Self {
        Self {
            filters: filters.clone(),
            origin: Origin::default(),
            matches: Matches::default(),
            names: Names::default(),
        }
    }

    /// Whether each symbol is a row as it stands, so that no second table of names is needed.
    pub fn are_symbols(&self) -> bool {
        self.filters.rows_are_names() && !self.filters.matches_names()
    }

    pub fn depend_on_track(&self) -> bool {
        self.filters.by.iter().any(|key| matches!(key, Key::Thread | Key::Process))
    }

    pub fn filtered_row(&mut self, symbol: &[u8]) -> Result<FilteredRow> {
        let Self { filters, origin, matches, names } = self;
        let mut values = symbol
            .split(|&byte| byte == PART_SEPARATOR)
            .map(|part| str::from_utf8(part).unwrap_or(""));
        let function = values.next().unwrap_or(UNNAMED);
        let has_line = filters.by.contains(&Key::Line);
        let (name, line) =
            function.rsplit_once(BETWEEN).filter(|_| has_line).unwrap_or((function, ""));
        let name = &*filters.symbols.resolve(name, &mut matches.resolved);
        let parts = filters.by.iter().map(|key| match key {
            Key::Name => name,
            Key::Line => line,
            Key::Thread => &origin.thread,
            Key::Process | Key::Service => &origin.process,
            Key::File => &origin.file,
            Key::Category | Key::Argument(_) => {
                let value = values.next().unwrap_or("");
                matches.record(Setting::GroupBy, key, !value.is_empty());
                value
            }
        });
        let parts: Vec<_> = parts.collect();
        let filtered = Self::intern(names, matches, filters, name, &parts, false)?;
        // Under device time, the category chooses among the work and not among its callers.
        let is_left_out =
            !filters.gpu && !filters.keeps_category(values.next().unwrap_or(""), matches);
        let is_hidden = filtered.is_hidden() || is_left_out;
        Ok(FilteredRow::new(filtered.row(), is_hidden, filtered.is_focused()))
    }

    /// The row of the function `name`, where `parts` are its values for the keys.
    pub fn row_of(
        &mut self,
        name: &str,
        parts: &[&str],
        label_counts: bool,
    ) -> Result<FilteredRow> {
        let resolved = self.filters.symbols.resolve(name, &mut self.matches.resolved);
        let part = |(key, &part): (&Key, _)| if *key == Key::Name { &*resolved } else { part };
        let parts: Vec<_> = self.filters.by.iter().zip(parts).map(part).collect();
        Self::intern(
            &mut self.names,
            &mut self.matches,
            &self.filters,
            &resolved,
            &parts,
            label_counts,
        )
    }

    /// With `label_counts`, patterns meet the whole label whatever the keys are.
    fn intern(
        names: &mut Names<RowId>,
        matches: &mut Matches,
        filters: &Filters,
        name: &str,
        parts: &[&str],
        label_counts: bool,
    ) -> Result<FilteredRow> {
        let parts = if filters.rows_are_names() { &[name] } else { parts };
        let rename =
            |part| if str::is_empty(part) { part.into() } else { filters.rename(part, matches) };
        let renamed: Vec<Cow<'_, str>> = parts.iter().copied().map(rename).collect();
        let key = match &renamed[..] {
            [only] if !only.is_empty() => only.to_string(),
            [_, _, ..] => joined(&renamed),
            [_] if filters.rows_are_names() || parts != [""] => UNNAMED.to_owned(),
            _ => NO_VALUE.to_owned(),
        };
        let (row, new_name) = (names.intern(key.as_bytes())?, filters.rename(name, matches));
        if filters.hide.is_empty() && filters.focus.is_empty() {
            return Ok(FilteredRow::shown(row));
        }

        let mut subjects = Vec::from([name, &new_name].map(usual_label));
        // An argument or a service is part of what a call is ("Source: vector"); its thread and
        // file are not.
        let is_own = |key: &Key| matches!(key, Key::Argument(_) | Key::Service);
        if label_counts || filters.by.iter().any(is_own) {
            subjects.push(label_of_values(parts.iter().copied()).into());
            subjects.push(label_of_values(key.split(BETWEEN)).into());
        }
        let mut is_among = |setting, patterns: &[Regex]| {
            matches.any(setting, patterns, |pattern| {
                subjects.iter().any(|text| pattern.is_match(text))
                    || Identity::placed(name).is_some_and(|it| it.label_matching(pattern).is_some())
            })
        };
        let (is_hidden, is_focused) =
            (is_among(Setting::Hide, &filters.hide), is_among(Setting::Focus, &filters.focus));
        Ok(FilteredRow::new(row, is_hidden, is_focused))
    }

    pub fn name(&self, row: RowId) -> &[u8] {
        self.names.bytes(row)
    }

    pub fn take_names(&mut self) -> Names<RowId> {
        std::mem::take(&mut self.names)
    }
}
