//! The lines of a block. Each ends in LF, CR LF or CR.

use super::search;
use selftime_core::input::Block;

/// A range of its block, so that a fast path may look at the bytes around it.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub block: &'a [u8],
    pub start: usize,
    /// Before the line break.
    pub end: usize,
    /// From 1, within the block.
    pub number: u64,
}

impl<'a> Line<'a> {
    #[inline(always)]
    pub fn text(&self) -> &'a [u8] {
        &self.block[self.start..self.end]
    }

    pub fn is_blank(&self) -> bool {
        self.text().trim_ascii().is_empty()
    }

    /// Files that have been put together have one in the middle.
    #[inline(always)]
    pub fn without_byte_order_marks(mut self) -> Self {
        const MARK: &[u8] = "\u{FEFF}".as_bytes();
        while self.text().starts_with(MARK) {
            self.start += MARK.len();
        }
        self
    }

    /// Only the last line of the input can lack its line break.
    #[inline(always)]
    pub fn is_ended(&self) -> bool {
        self.end < self.block.len()
    }
}

pub(crate) struct Lines<'a> {
    block: Block<'a>,
    offset: usize,
    count: u64,
    /// Otherwise the next block may go on with the last line, or with the LF to its CR.
    ends_with_line: bool,
    is_stopped: bool,
}

impl<'a> Lines<'a> {
    pub fn of(block: &Block<'a>) -> Self {
        Self {
            block: *block,
            offset: 0,
            count: 0,
            ends_with_line: block.is_last,
            is_stopped: false,
        }
    }

    pub(super) fn of_whole_lines(block: &Block<'a>) -> Self {
        Self { ends_with_line: true, ..Self::of(block) }
    }

    /// How many bytes have been taken.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// How many lines have been taken.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Whether the input ends with this block.
    pub fn is_last(&self) -> bool {
        self.block.is_last
    }

    /// Whether the input ends with this block because its compression stops short.
    pub fn is_cut(&self) -> bool {
        self.block.is_cut
    }

    #[inline(always)]
    pub fn next_line(&mut self) -> Option<Line<'a>> {
        let (block, start) = (self.block.bytes, self.offset);
        if start >= block.len() || self.is_stopped {
            return None;
        }
        let end = search::find(block, start..block.len(), |lanes| {
            lanes.bytes_of(b'\n') | lanes.bytes_of(b'\r')
        });
        self.offset = match block[end..] {
            [b'\n', ..] => end + 1,
            [b'\r', b'\n', ..] => end + 2,
            [_, _, ..] => end + 1,
            _ if self.ends_with_line => block.len(),
            _ => return None,
        };
        self.count += 1;
        Some(Line { block, start, end, number: self.count })
    }

    /// For a record of many lines: the latest line, made to reach `offset` at least. `None` if
    /// the record is left to the next block.
    pub fn extend(&mut self, mut line: Line<'a>, offset: usize) -> Option<Line<'a>> {
        while line.end < offset {
            let Some(next) = self.next_line() else {
                self.leave(line);
                return None;
            };
            line.end = next.end;
        }
        Some(line)
    }

    /// Leaves `line` and all after it to the next block. The last block must leave nothing.
    pub fn leave(&mut self, line: Line<'a>) {
        (self.offset, self.count, self.is_stopped) = (line.start, line.number - 1, true);
    }
}

/// The lines of the start of an input. Unless that `is_all` of it, the last is left out if it may go on.
pub(crate) fn whole_lines(bytes: &[u8], is_all: bool) -> Lines<'_> {
    Lines::of(&Block { bytes, offset: 0, is_last: is_all, is_cut: false })
}
