//! From JSON lines to rows.

use std::ops::Range;

use super::fast_path;
use super::keys::{self, Picker};
use crate::logs::table::{Layout, Row, Shape, Splitter, Vocabulary, Words};
use crate::scan::json;
use crate::scan::lines::{Findings, Line, Lines};
use selftime_core::base::error::Result;
use selftime_core::order::Kind;

/// The object that the line is, or was meant to be.
pub(super) fn object<'a>(line: &Line<'a>) -> Option<&'a [u8]> {
    let text = line.without_byte_order_marks().text().trim_ascii();
    text.starts_with(b"{").then_some(text)
}

struct Cells<'a> {
    /// The paths that matter, with their columns.
    wanted: Vec<(&'a str, usize)>,
    text: Vec<u8>,
    ranges: Vec<Range<usize>>,
}

impl Cells<'_> {
    fn clear(&mut self) {
        self.text.clear();
        self.wanted.iter().for_each(|&(_, column)| self.ranges[column] = 0..0);
    }
}

impl Picker for Cells<'_> {
    fn enters(&self, path: &str) -> bool {
        self.wanted.iter().any(|(wanted, _)| wanted.starts_with(path))
    }

    fn take(&mut self, path: &str, value: &[u8]) {
        if let Some(&(_, column)) = self.wanted.iter().find(|(wanted, _)| *wanted == path) {
            let start = self.text.len();
            self.text.extend(json::text(value).as_bytes());
            self.ranges[column] = start..self.text.len();
        }
    }
}

pub(super) struct JsonSplitter<'a> {
    layout: &'a Layout,
    words: Words<'a>,
    cells: Cells<'a>,
    path: String,
    skipped: u64,
    has_fast_path: bool,
}

impl<'a> JsonSplitter<'a> {
    /// Fills the columns that have a role, and those that rows are `grouped` by.
    pub fn new(layout: &'a Layout, vocabulary: &'a Vocabulary, grouped: &[&str]) -> Self {
        let is_wanted = |&(name, column): &(&str, usize)| {
            layout.has_role(column) || grouped.iter().any(|it| it.eq_ignore_ascii_case(name))
        };
        let wanted = layout.names.iter().map(String::as_str).zip(0..).filter(is_wanted).collect();
        let cells = Cells { wanted, text: Vec::new(), ranges: vec![0..0; layout.names.len()] };
        Self {
            layout,
            words: Words::new(vocabulary),
            cells,
            path: String::new(),
            skipped: 0,
            has_fast_path: false,
        }
    }

    pub fn with_fast_path(self, has_fast_path: bool) -> Self {
        Self { has_fast_path, ..self }
    }

    /// `None` for a line that is about something else.
    #[inline(always)]
    pub fn row<'s>(&'s mut self, line: Line<'s>) -> Option<Row<'s>> {
        let Some(object) = object(&line) else {
            self.skipped += u64::from(!line.is_blank());
            return None;
        };
        let cells = &mut self.cells;
        cells.clear();
        let (range, Cells { wanted, ranges, .. }) = (line.start..line.end, &mut *cells);
        let (is_whole, text) =
            if self.has_fast_path && fast_path::pick(line.block, range, wanted, ranges).is_some() {
                (true, line.block)
            } else {
                cells.clear();
                (keys::pick(object, &mut self.path, cells), &cells.text[..])
            };
        // A whole object has not been cut, whatever follows it.
        let is_ended = is_whole || line.is_ended();
        let mut row = Row { text, cells: &cells.ranges, is_ended, flaw: None };
        let has = |column: usize| !row.cell(column).is_empty();
        let (is_ours, may_lack_name) = match self.layout.shape {
            Shape::Events { event, .. } => {
                let kind = self.words.kind(text, row.range(event));
                let is_ours = kind.is_some() || self.words.vocabulary.has(row.cell(event));
                (is_ours, kind != Some(Kind::Begin))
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
        } else if !has(self.layout.function) && !may_lack_name {
            row.flaw = Some("it names no function");
        }
        Some(row)
    }
}

impl Splitter for JsonSplitter<'_> {
    #[inline(always)]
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
