//! From JSON lines to rows.

use std::ops::Range;

use super::keys::{self, Picker};
use crate::base::error::Result;
use crate::order::Kind;
use crate::read::lines::{Findings, Line, Lines};
use crate::read::table::{Layout, Row, Shape, Splitter, Vocabulary};

/// The fast paths for numbers and names look so far around a cell.
const MARGIN: usize = 48;

/// The object that the line is, or was meant to be.
pub(super) fn object<'a>(line: &Line<'a>) -> Option<&'a [u8]> {
    let text = line.text();
    let text = text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text).trim_ascii();
    text.starts_with(b"{").then_some(text)
}

struct Cells<'a> {
    /// The paths that matter, with their columns.
    wanted: Vec<(&'a str, usize)>,
    text: Vec<u8>,
    ranges: Vec<Range<usize>>,
}

impl Picker for Cells<'_> {
    fn enters(&self, path: &str) -> bool {
        self.wanted.iter().any(|(wanted, _)| wanted.starts_with(path))
    }

    fn take(&mut self, path: &str, value: &str) {
        if let Some(&(_, column)) = self.wanted.iter().find(|(wanted, _)| *wanted == path) {
            let start = self.text.len();
            self.text.extend(keys::text(value).as_bytes());
            self.ranges[column] = start..self.text.len();
        }
    }
}

pub(super) struct JsonSplitter<'a> {
    layout: &'a Layout,
    vocabulary: &'a Vocabulary,
    cells: Cells<'a>,
    path: String,
    skipped: u64,
}

impl<'a> JsonSplitter<'a> {
    /// Fills the columns that have a role, and those that rows are `grouped` by.
    pub fn new(layout: &'a Layout, vocabulary: &'a Vocabulary, grouped: &[&str]) -> Self {
        let is_wanted = |&(name, column): &(&str, usize)| {
            layout.has_role(column) || grouped.iter().any(|it| it.eq_ignore_ascii_case(name))
        };
        let wanted = layout.names.iter().map(String::as_str).zip(0..).filter(is_wanted).collect();
        let cells =
            Cells { wanted, text: vec![b' '; MARGIN], ranges: vec![0..0; layout.names.len()] };
        Self { layout, vocabulary, cells, path: String::new(), skipped: 0 }
    }

    /// `None` for a line that is about something else.
    pub fn row(&mut self, line: Line<'_>) -> Option<Row<'_>> {
        let Some(object) = object(&line) else {
            self.skipped += u64::from(!line.text().trim_ascii().is_empty());
            return None;
        };
        let cells = &mut self.cells;
        cells.text.truncate(MARGIN);
        cells.wanted.iter().for_each(|&(_, column)| cells.ranges[column] = 0..0);
        let is_whole = keys::pick(object, &mut self.path, cells);
        cells.text.extend([b' '; MARGIN]);
        // A whole object has not been cut, whatever follows it.
        let is_ended = is_whole || line.is_ended();
        let mut row = Row { text: &cells.text, cells: &cells.ranges, is_ended, flaw: None };
        let has = |column: usize| !row.cell(column).is_empty();
        let (is_ours, may_lack_name) = match self.layout.shape {
            Shape::Events { event, .. } => {
                let word = row.cell(event);
                (self.vocabulary.has(word), self.vocabulary.kind_of(word) != Some(Kind::Begin))
            }
            Shape::CallsWithEnd { start, .. } => (has(start.index), false),
            Shape::CallsWithDuration { duration, .. } | Shape::CallsUntil { duration, .. } => {
                (has(duration.index), false)
            }
        };
        if !is_whole {
            row.flaw = Some("it is not valid JSON");
        } else if !is_ours {
            self.skipped += 1;
            return None;
        } else if !may_lack_name && !has(self.layout.function) {
            row.flaw = Some("it names no function");
        }
        Some(row)
    }
}

impl Splitter for JsonSplitter<'_> {
    fn split<'s, 'a: 's>(
        &'s mut self,
        line: Line<'a>,
        _: &mut Lines<'a>,
        _: &mut Findings,
    ) -> Result<Option<Row<'s>>> {
        Ok(self.row(line))
    }

    fn take_skipped(&mut self) -> u64 {
        std::mem::take(&mut self.skipped)
    }
}
