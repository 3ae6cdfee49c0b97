//! A row as a format hands it over.

use std::ops::Range;

use crate::scan::cache;
use crate::scan::lines::{Findings, Line, Lines};
use selftime_core::base::error::Result;

#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    /// The cells are ranges of it. Numbers are read fastest if it is the whole block.
    pub text: &'a [u8],
    pub cells: &'a [Range<usize>],
    /// Whether a line break follows.
    pub is_ended: bool,
    /// Why the format itself finds the row unusable.
    pub flaw: Option<&'static str>,
    pub leeway: Leeway,
}

/// What in a row's line could differ, and its cells would lie where they do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Leeway {
    None,
    /// Any digit could be another.
    Digits,
    /// In the id of the request, also a hexadecimal one.
    Ids,
}

/// Cuts lines into cells. Each thread has one.
pub(crate) trait Splitter: Send {
    /// The row that begins at `line`, if any does. A row of many lines is fetched from `lines`.
    fn split<'s, 'a: 's>(
        &'s mut self,
        line: Line<'a>,
        lines: &mut Lines<'a>,
        found: &mut Findings,
    ) -> Result<Option<Row<'s>>>;

    /// Whether it has passed over the latest line, and would with any other digits in that.
    fn has_ruled_out(&self) -> bool {
        false
    }

    /// Tells it that the lines since [`end_block`](Self::end_block) were whole, and count.
    fn confirm_lines(&mut self) {}

    /// Forgets the block, and says how many of its lines it has passed over, blank ones apart.
    fn end_block(&mut self) -> u64 {
        0
    }
}

impl<'a> Row<'a> {
    #[inline(always)]
    pub fn new(text: &'a [u8], cells: &'a [Range<usize>], is_ended: bool) -> Self {
        Self { text, cells, is_ended, flaw: None, leeway: Leeway::None }
    }

    /// Where a cell is, by [`bare_range`]. A missing one is empty.
    #[inline(always)]
    pub fn range(&self, column: usize) -> Range<usize> {
        let range = self.cells.get(column).cloned().unwrap_or(0..0);
        match self.text[range.clone()] {
            [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => range,
            ref cell => {
                let inner = bare_range(cell);
                range.start + inner.start..range.start + inner.end
            }
        }
    }

    #[inline(always)]
    pub fn cell(&self, column: usize) -> &'a [u8] {
        &self.text[self.range(column)]
    }

    pub fn all_cells(&self) -> impl Iterator<Item = &'a [u8]> {
        (0..self.cells.len()).map(|column| self.cell(column))
    }

    /// Whether it is empty, a comment, or the names of the columns again.
    pub fn is_no_data(&self, names: &[String]) -> bool {
        let first = self.all_cells().find(|cell| cell.iter().any(|&byte| byte >= b' '));
        first.is_none_or(|cell| cell.starts_with(b"#")) || self.is_header(names)
    }

    pub fn is_header(&self, names: &[String]) -> bool {
        self.all_cells().eq(names.iter().map(String::as_bytes))
    }

    /// The cells of `columns` as one key for a cache.
    #[inline(always)]
    pub fn key<'k>(&self, columns: &[usize], joined: &'k mut Vec<u8>) -> (&'k [u8], Range<usize>)
    where
        'a: 'k,
    {
        match *columns {
            [] => (self.text, 0..0),
            [column] => (self.text, self.range(column)),
            _ => {
                joined.clear();
                for &column in columns {
                    let cell = self.cell(column);
                    joined.extend((cell.len() as u32).to_le_bytes());
                    joined.extend(cell);
                }
                let length = joined.len();
                joined.extend(cache::PADDING);
                (joined, 0..length)
            }
        }
    }
}

/// A cell without the blanks around it, the zeros that fill it to a fixed width, and quotes that a
/// space kept from being seen.
fn bare_range(mut cell: &[u8]) -> Range<usize> {
    while let [rest @ .., 0] = cell {
        cell = rest;
    }
    let (from_start, trimmed) = match (!cell.is_ascii()).then(|| str::from_utf8(cell)) {
        Some(Ok(text)) => (text.trim_start().len(), text.trim().as_bytes()),
        _ => (cell.trim_ascii_start().len(), cell.trim_ascii()),
    };
    let start = cell.len() - from_start;
    match trimmed {
        [b'"', .., b'"'] if cell.starts_with(b" ") => start + 1..start + trimmed.len() - 1,
        _ => start..start + trimmed.len(),
    }
}
