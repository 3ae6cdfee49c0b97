//! Cuts a record into cells: any record by `csv-core`, and the usual one by masks.

use std::ops::Range;

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

use crate::logs::table::Row;
use crate::scan::lines::{Line, search};
use selftime_core::base::error::Result;
use selftime_core::base::limits::{self, EVENT_BYTES};

/// The fast path leaves longer lines alone, so only the plain one must limit the number of cells.
const LONGEST_USUAL_LINE: usize = 1 << 16;

/// How the bytes given to the plain path go on.
pub(crate) enum Ending {
    /// The record ends with the line break at this offset.
    At(usize),
    /// They end in mid-record.
    Unknown,
}

pub(crate) struct Cells {
    delimiter: u8,
    pub ranges: Vec<Range<usize>>,
    reader: Reader,
    /// What the plain path has read, without its quotes, and where each cell ends in that.
    pub unquoted: Vec<u8>,
    ends: Vec<usize>,
    /// How much of those two is filled.
    filled: (usize, usize),
}

impl Cells {
    pub fn new(delimiter: u8) -> Self {
        let reader = ReaderBuilder::new().delimiter(delimiter).build();
        let (ranges, unquoted, ends, filled) = Default::default();
        Self { delimiter, ranges, reader, unquoted, ends, filled }
    }

    /// Makes `ranges` the cells within the line's block. False for a line that needs the plain
    /// path: one with a quote in a quoted cell, or one whose record goes on.
    #[inline(always)]
    pub fn split_fast(&mut self, line: Line<'_>) -> bool {
        let Line { block, start, end, .. } = line;
        self.ranges.clear();
        let (mut from, mut cell_start) = (start, start);
        while from < end && end - start <= LONGEST_USUAL_LINE {
            if search::mask(block, from..end, |lanes| lanes.bytes_of(b'"')) != 0 {
                return self.split_quoted(block, cell_start..end);
            }
            let mut marks = search::mask(block, from..end, |lanes| lanes.bytes_of(self.delimiter));
            while marks != 0 {
                let at = from + marks.trailing_zeros() as usize;
                self.ranges.push(cell_start..at);
                (cell_start, marks) = (at + 1, marks & (marks - 1));
            }
            from += search::STRIDE;
        }
        self.ranges.push(cell_start..end);
        from >= end
    }

    #[inline(never)]
    fn split_quoted(&mut self, block: &[u8], Range { mut start, end }: Range<usize>) -> bool {
        loop {
            let is_quoted = start < end && block[start] == b'"';
            let (first, stop) = if is_quoted { (start + 1, b'"') } else { (start, self.delimiter) };
            let last = search::find_soon(block, first..end, |lanes| lanes.bytes_of(stop));
            self.ranges.push(first..last);
            let after = last + usize::from(is_quoted);
            if after >= end || block[after] != self.delimiter {
                return after == end;
            }
            start = after + 1;
        }
    }

    /// Reads the first record of `bytes`. If it ends, `ranges` are its cells within `unquoted`.
    pub fn split_plain(&mut self, bytes: &[u8]) -> Result<Ending> {
        self.reader.reset();
        self.filled = (0, 0);
        self.go_on(bytes)
    }

    /// Ends a record that the input stops in. False if that is within quotes.
    pub fn end_record(&mut self) -> Result<bool> {
        Ok(matches!(self.go_on(b"\n")?, Ending::At(_)))
    }

    fn go_on(&mut self, bytes: &[u8]) -> Result<Ending> {
        let mut taken = 0;
        while taken < bytes.len() {
            let (text, cells) = self.filled;
            let (result, read, written, ended) = self.reader.read_record(
                &bytes[taken..],
                &mut self.unquoted[text..],
                &mut self.ends[cells..],
            );
            taken += read;
            self.filled = (text + written, cells + ended);
            let (text, cells) = self.filled;
            match result {
                ReadRecordResult::OutputFull => {
                    limits::lengthen(&mut self.unquoted, text + text / 4 + 256, 0)?
                }
                ReadRecordResult::OutputEndsFull => {
                    EVENT_BYTES.check(cells * (size_of::<usize>() + size_of::<Range<usize>>()))?;
                    limits::lengthen(&mut self.ends, cells + cells / 4 + 16, 0)?;
                }
                ReadRecordResult::Record => {
                    let ends = self.ends[..cells].iter().copied();
                    let starts = [0].into_iter().chain(ends.clone());
                    self.ranges.clear();
                    self.ranges.extend(starts.zip(ends).map(|(start, end)| start..end));
                    return Ok(Ending::At(taken.saturating_sub(1)));
                }
                ReadRecordResult::InputEmpty | ReadRecordResult::End => break,
            }
        }
        Ok(Ending::Unknown)
    }

    /// Gives `visit` each whole row with the offset after it, while it answers true.
    pub fn for_each_row(
        &mut self,
        bytes: &[u8],
        is_all: bool,
        mut visit: impl FnMut(Row<'_>, usize) -> bool,
    ) {
        let mut offset = 0;
        while offset < bytes.len() {
            offset = match self.split_plain(&bytes[offset..]) {
                Ok(Ending::At(at)) if bytes[offset + at..].starts_with(b"\r\n") => offset + at + 2,
                Ok(Ending::At(at)) => offset + at + 1,
                Ok(Ending::Unknown) if is_all && self.end_record().unwrap_or(false) => bytes.len(),
                _ => return,
            };
            let row = Row::new(&self.unquoted, &self.ranges, true);
            if !visit(row, offset) {
                return;
            }
        }
    }
}
