//! From lines to the rows of a table.

use super::cells::{Cells, Ending};
use super::header::Header;
use crate::logs::table::{Leeway, Row, Splitter};
use crate::scan::lines::{Findings, Line, Lines};
use selftime_core::base::error::Result;
use selftime_core::base::note::NoteKind;
use selftime_core::base::problem::ProblemKind;

const QUOTE_UNCLOSED: NoteKind = NoteKind {
    name: "quote-unclosed",
    words: |note| format!("the quote in {} is never closed", note.subject).into(),
};

pub(super) struct CsvSplitter {
    cells: Cells,
    has_fast_path: bool,
    columns: usize,
    /// A row with more cells than this has its cells shifted, even if the last ones are empty.
    most_cells: usize,
    /// A row that starts with `#` is a comment, unless that starts a name, such as `#1 worker`.
    comment_mark: &'static [u8],
}

impl CsvSplitter {
    pub fn new(header: &Header, usual_width: usize, has_fast_path: bool) -> Self {
        let (layout, columns) = (&header.layout, header.layout.names.len());
        Self {
            cells: Cells::new(header.delimiter),
            has_fast_path,
            columns,
            // A shift would push a last column that is never empty past the header.
            most_cells: if layout.has_role(columns - 1) { usize::MAX } else { usual_width },
            comment_mark: if layout.function == 0 { b"# " } else { b"#" },
        }
    }

    /// The lines of the record, if it is whole.
    #[inline(never)]
    fn split_plain<'a>(
        &mut self,
        line: Line<'a>,
        start: usize,
        lines: &mut Lines<'a>,
        found: &mut Findings,
    ) -> Result<Option<Line<'a>>> {
        if let Ending::At(end) = self.cells.split_plain(&line.block[start..])? {
            return Ok(lines.extend(line, start + end));
        }
        if !lines.is_last() {
            lines.leave(line);
            return Ok(None);
        }
        while lines.next_line().is_some() {}
        if self.cells.end_record()? {
            return Ok(Some(Line { end: line.block.len(), ..line }));
        }
        found.report(ProblemKind::Truncated, line.number);
        found.note_line(QUOTE_UNCLOSED, line.number);
        Ok(None)
    }

    #[inline(always)]
    fn flaw(&self, row: &Row<'_>) -> Option<&'static str> {
        let width = row.cells.len();
        let has_extra_text = || row.all_cells().skip(self.columns).any(|cell| !cell.is_empty());
        if width > self.columns && (width > self.most_cells || has_extra_text()) {
            return Some(
                "it has more cells than the header; quote a cell that holds the separator",
            );
        }
        let is_comment = match row.cells.first().map(|first| &row.text[first.clone()]) {
            Some(first @ [b'#', ..]) => first.starts_with(self.comment_mark),
            _ => false,
        };
        (is_comment || (!row.is_ended && width < self.columns)).then_some("it is no whole row")
    }
}

impl Splitter for CsvSplitter {
    #[inline(always)]
    fn split<'s, 'a: 's>(
        &'s mut self,
        line: Line<'a>,
        lines: &mut Lines<'a>,
        found: &mut Findings,
    ) -> Result<Option<Row<'s>>> {
        let start = line.without_byte_order_marks().start;
        if start == line.end {
            return Ok(None);
        }
        let (text, is_ended) =
            if self.has_fast_path && self.cells.split_fast(Line { start, ..line }) {
                (line.block, line.is_ended())
            } else {
                let Some(record) = self.split_plain(line, start, lines, found)? else {
                    return Ok(None);
                };
                (&self.cells.unquoted[..], record.is_ended())
            };
        if !is_ended && lines.is_cut() {
            found.report(ProblemKind::Truncated, line.number);
            return Ok(None);
        }
        let row = Row::new(text, &self.cells.ranges, is_ended);
        Ok(Some(Row { flaw: self.flaw(&row), leeway: Leeway::Ids, ..row }))
    }
}
