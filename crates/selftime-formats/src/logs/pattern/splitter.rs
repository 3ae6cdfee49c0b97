//! From the lines of a log to rows.

use super::matcher::Matcher;
use crate::logs::table::{Row, Splitter};
use crate::scan::lines::{Findings, Line, Lines};
use selftime_core::base::error::Result;

const ESCAPE: u8 = 0x1B;

/// Appends `text` without a terminal's colours, which are `ESC [ … m`. `tput sgr0` adds `ESC ( B`.
pub(super) fn append_plain(plain: &mut Vec<u8>, text: &[u8]) {
    let mut pieces = text.split(|&byte| byte == ESCAPE);
    plain.extend(pieces.next().unwrap_or_default());
    for piece in pieces {
        let code = piece.strip_prefix(b"[").or(piece.strip_prefix(b"("));
        let last = code.and_then(|code| code.iter().position(|byte| (b'@'..=b'~').contains(byte)));
        plain.extend(&piece[last.map_or(0, |at| at + "[m".len())..]);
    }
}

#[derive(Clone)]
pub(super) struct PatternSplitter {
    pub matcher: Matcher,
    /// Where the block's next escape is, from the latest line on.
    next_escape: usize,
    uncoloured: Vec<u8>,
    skipped: u64,
}

impl PatternSplitter {
    pub fn new(matcher: Matcher) -> Self {
        Self { matcher, next_escape: 0, uncoloured: Vec::new(), skipped: 0 }
    }

    /// The lines of a block must come in order.
    #[inline(always)]
    pub fn row<'s>(&'s mut self, mut line: Line<'s>) -> Option<Row<'s>> {
        let is_ended = line.is_ended();
        if line.start == 0 || self.next_escape < line.start {
            let rest = &line.block[line.start..];
            self.next_escape = line.start + memchr::memchr(ESCAPE, rest).unwrap_or(rest.len());
        }
        if self.next_escape < line.end {
            self.uncoloured.clear();
            append_plain(&mut self.uncoloured, line.text());
            let end = self.uncoloured.len();
            // The fast paths look past the end of a line.
            self.uncoloured.extend([b'\n'; 64]);
            line = Line { block: &self.uncoloured, start: 0, end, ..line };
        }
        line = line.without_byte_order_marks();
        while line.end > line.start && line.block[line.end - 1] <= b' ' {
            line.end -= 1;
        }
        if !self.matcher.matches(&line) {
            self.skipped += u64::from(line.end > line.start);
            return None;
        }
        Some(Row { text: line.block, cells: &self.matcher.cells, is_ended, flaw: None })
    }
}

impl Splitter for PatternSplitter {
    #[inline(always)]
    fn split<'s, 'a: 's>(
        &'s mut self,
        line: Line<'a>,
        lines: &mut Lines<'a>,
        _: &mut Findings,
    ) -> Result<Option<Row<'s>>> {
        // The last line before a cut may have lost digits.
        Ok(if !line.is_ended() && lines.is_cut() { None } else { self.row(line) })
    }

    fn take_skipped(&mut self) -> u64 {
        std::mem::take(&mut self.skipped)
    }
}
