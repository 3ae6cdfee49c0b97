//! From the lines of a log to rows.

use memchr::memmem::Finder;

use super::inference::{Check, Strangers};
use super::matcher::Matcher;
use super::names::value_of;
use super::syntax::{Field, Pattern};
use super::text::has_digit;
use crate::logs::csv::Separator;
use crate::logs::table::{Leeway, Row, Splitter};
use crate::logs::table::{Vocabulary, switches};
use crate::logs::wrapping::{DAMAGED, prefix_length};
use crate::scan::cache::Cache;
use crate::scan::dates::DateFinder;
use crate::scan::lines::{Findings, Line, Lines};
use selftime_core::base::error::Result;
use selftime_core::base::options::{ColumnRole, Options};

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

pub(super) struct PatternSplitter<'c> {
    pub matcher: Matcher,
    /// Each with its cell.
    keys: Vec<(usize, Finder<'static>)>,
    function: usize,
    event: Option<usize>,
    /// With the cell of the time, unless the lines are known to have no date beside that.
    pub dates: Option<(usize, DateFinder)>,
    /// For a pattern that has been worked out.
    pub check: Option<&'c Check>,
    /// In the present block, which may have begun in mid-line.
    strangers: Strangers,
    known_keys: Cache<Option<Separator>>,
    /// Where the block's next escape is, from the latest line on.
    next_escape: usize,
    uncoloured: Vec<u8>,
    skipped: u64,
    has_ruled_out: bool,
    /// The most that a line can have.
    leeway: Leeway,
}

impl PatternSplitter<'_> {
    pub fn new(pattern: &Pattern, vocabulary: &Vocabulary, options: &Options) -> Self {
        let keys = pattern.keys.iter().map(|(_, key)| Finder::new(key).into_owned());
        let layout = pattern.layout().ok();
        Self {
            matcher: Matcher::new(pattern, vocabulary, options.resources.fast_paths),
            keys: (pattern.steps.len()..).zip(keys).collect(),
            function: pattern.function().unwrap_or(0),
            event: pattern.position(Field::Role(ColumnRole::Event)),
            dates: layout.map(|it| (it.shape.time_columns()[0].index, DateFinder::default())),
            check: None,
            strangers: Strangers::default(),
            known_keys: Cache::default(),
            next_escape: 0,
            uncoloured: Vec::new(),
            skipped: 0,
            has_ruled_out: false,
            leeway: match () {
                () if pattern.spells_digits() || vocabulary.words().any(has_digit) => Leeway::None,
                () if pattern.keys.is_empty() => Leeway::Ids,
                () => Leeway::Digits,
            },
        }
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
        let prefix = line.start..line.start + prefix_length(line.text());
        line.start = prefix.end;
        let flawed = |flaw| Some(Row { flaw: Some(flaw), ..Row::new(line.block, &[], is_ended) });
        if !self.matcher.matches(&line) {
            if line.text() == DAMAGED {
                return flawed("it is not valid JSON");
            }
            let is_call =
                self.check.and_then(|check| check.is_call(line.text(), &mut self.strangers));
            if is_call == Some(true) {
                return flawed("it speaks of a call, and lacks a field of the pattern");
            }
            self.skipped += u64::from(line.end > line.start);
            self.has_ruled_out =
                is_call.is_none() && line.end > line.start && self.leeway != Leeway::None;
            return None;
        }
        let (cells, is_direct) = (&mut self.matcher.cells, self.matcher.is_direct);
        for (cell, key) in &self.keys {
            let value = value_of(key, line.text()).unwrap_or(0..0);
            cells[*cell] = line.start + value.start..line.start + value.end;
        }
        let own_date = self.dates.as_mut().and_then(|(time, dates)| {
            let time = &cells[*time];
            dates.find(line.text(), time.start - line.start..time.end - line.start)
        });
        if let [.., date, late, last] = &mut cells[..] {
            *date = own_date.map_or(0..0, |it| line.start + it.start..line.start + it.end);
            let value = self.check.and_then(|it| it.late_value(line.text(), &mut self.known_keys));
            *late = value.map_or(0..0, |it| line.start + it.start..line.start + it.end);
            *last =
                if prefix.is_empty() { prefix } else { prefix.start + 1..prefix.end - "] ".len() };
        }
        let is_switch = |it: usize| switches::kind_of(&line.block[cells[it].clone()]).is_some();
        if cells[self.function].is_empty() && !self.event.is_some_and(is_switch) {
            return flawed("it names no function");
        }
        let leeway = match self.leeway {
            Leeway::Ids if !is_direct || !cells[cells.len() - 2].is_empty() => Leeway::Digits,
            leeway => leeway,
        };
        Some(Row { leeway, ..Row::new(line.block, cells, is_ended) })
    }
}

impl Splitter for PatternSplitter<'_> {
    #[inline(always)]
    fn split<'s, 'a: 's>(
        &'s mut self,
        line: Line<'a>,
        lines: &mut Lines<'a>,
        _: &mut Findings,
    ) -> Result<Option<Row<'s>>> {
        self.has_ruled_out = false;
        // The last line before a cut may have lost digits.
        Ok(if !line.is_ended() && lines.is_cut() { None } else { self.row(line) })
    }

    fn has_ruled_out(&self) -> bool {
        self.has_ruled_out
    }

    fn confirm_lines(&mut self) {
        let strangers = std::mem::take(&mut self.strangers);
        if let Some(check) = self.check {
            check.add_strangers(strangers);
        }
    }

    fn end_block(&mut self) -> u64 {
        self.strangers = Strangers::default();
        std::mem::take(&mut self.skipped)
    }
}
