//! One block of a log to records: a fast path for `12:start:345` on a line of its own, and
//! [`Tokens`] for everything else.

use super::entry::{Stamp, numeric_id};
use super::tokens::{Count, Token, Tokens, line_breaks};
use crate::error::{Error, Result};
use crate::input::{Block, Stages};
use crate::names::Symbols;
use crate::read::cache::Cache;
use crate::read::scan::{self, Lanes, Window};

/// Ids below this find their symbol in a table.
const TABLE_IDS: u64 = 1 << 20;
const NO_SYMBOL: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Record {
    /// The tick, until the reader makes it the instant.
    pub time: i64,
    /// The symbol, and below it whether this is an end.
    tag: u32,
    /// Counted from the block's first.
    pub line: u32,
}

impl Record {
    #[inline(always)]
    fn new(symbol: u32, stamp: Stamp, line: u32) -> Self {
        Self { time: stamp.tick, tag: symbol << 1 | u32::from(stamp.is_end), line }
    }

    pub fn symbol(&self) -> u32 {
        self.tag >> 1
    }

    pub fn stamp(&self) -> Stamp {
        Stamp { tick: self.time, is_end: self.tag & 1 == 1 }
    }
}

#[derive(Default)]
pub(super) struct Parser {
    pub records: Vec<Record>,
    /// Each with the number of records before it.
    pub counts: Vec<(Count, usize)>,
    /// The line breaks up to the end of the block, or up to the failure.
    pub lines: u32,
    pub open_lists: i64,
    pub failure: Option<Error>,
    /// In any block so far.
    pub highest_id: Option<u64>,
    symbols: Symbols,
    by_id: Vec<u32>,
    by_name: Cache,
    uses_fast_path: bool,
}

/// The id, the stamp and the length of the line that `window` starts with, if it is in the usual
/// form. It does not branch on `start` or `end`, which no processor can predict.
#[inline(always)]
fn usual_line(window: &Window) -> Option<(u64, Stamp, usize)> {
    const START: u64 = u64::from_le_bytes(*b"\0:start:");
    const END: u64 = u64::from_le_bytes(*b"\0\0\0:end:");
    let line_end = scan::mask(window, |lanes| lanes.bytes_of(b'\n')).trailing_zeros() as usize;
    let others = !u64::from(scan::mask(window, Lanes::digits));
    let id_length = others.trailing_zeros() as usize;
    let kind = scan::word(window, id_length);
    let is_end = kind << 24 == END;
    let tick_start = id_length + 7 - 2 * usize::from(is_end);
    let tick_length = (others >> tick_start).trailing_zeros() as usize;
    let tick_end = tick_start + tick_length;
    let is_usual = (is_end | (kind << 8 == START))
        & (id_length.wrapping_sub(1) < 8)
        & (tick_length.wrapping_sub(1) < 16)
        & (line_end < 32);
    if !is_usual
        || (tick_end != line_end && (tick_end + 1 != line_end || window[tick_end] != b'\r'))
    {
        return None;
    }
    let id = scan::leading_digits(scan::word(window, 0), id_length);
    Some((
        id,
        Stamp { tick: scan::number(window, tick_start, tick_length) as i64, is_end },
        line_end + 1,
    ))
}

impl Parser {
    pub fn new(symbols: Symbols, uses_fast_path: bool) -> Self {
        Self { symbols, uses_fast_path, ..Self::default() }
    }

    /// Takes lines from `at` on while they are usual and their ids known, and says where it stopped.
    #[inline(never)]
    fn take_usual_lines(&mut self, text: &[u8], mut at: usize) -> usize {
        let (mut records, mut line) = (std::mem::take(&mut self.records), self.lines);
        let by_id = &self.by_id[..];
        while let Some((id, stamp, length)) = scan::chunk(text, at).and_then(usual_line)
            && let Some(&symbol) = by_id.get(id as usize).filter(|&&symbol| symbol != NO_SYMBOL)
        {
            records.push(Record::new(symbol, stamp, line));
            line += 1;
            at += length;
        }
        (self.records, self.lines) = (records, line);
        at
    }

    fn symbol(&mut self, id: &[u8]) -> Result<u32> {
        if let Some(symbol) = self.by_name.get(id) {
            return Ok(symbol);
        }
        let number = numeric_id(id);
        self.highest_id = self.highest_id.max(number);
        let zeros =
            id[..id.len() - 1].iter().take_while(|&&byte| byte == b'0' && number.is_some()).count();
        let symbol = self.symbols.lock().intern(&id[zeros..])?;
        if let Some(number) = number.filter(|&number| number < TABLE_IDS) {
            self.by_id.resize(self.by_id.len().max(number as usize + 1), NO_SYMBOL);
            self.by_id[number as usize] = symbol;
        }
        Ok(self.by_name.insert(id, symbol))
    }

    fn take_all(&mut self, text: &[u8]) -> Result<()> {
        let mut tokens = Tokens::new(text);
        loop {
            if self.uses_fast_path {
                let line_break =
                    [&b"\n"[..], b"\r\n"].into_iter().find(|it| text[tokens.at..].starts_with(it));
                self.lines += u32::from(line_break.is_some());
                tokens.at =
                    self.take_usual_lines(text, tokens.at + line_break.map_or(0, <[u8]>::len));
            }
            let start = tokens.at;
            let token = tokens.next();
            self.lines += line_breaks(&text[start..tokens.at]) as u32;
            match token.transpose()? {
                Some(Token::Entry(entry)) => {
                    let symbol = self.symbol(&entry.id)?;
                    self.records.push(Record::new(symbol, entry.stamp, self.lines));
                }
                Some(Token::Count(count)) => self.counts.push((count, self.records.len())),
                None => {
                    self.open_lists = tokens.open_lists;
                    return Ok(());
                }
            }
        }
    }
}

impl Stages for Parser {
    /// A line break or, in a list that fills one long line, the comma or space after an entry.
    fn boundary(bytes: &[u8]) -> Option<usize> {
        const LONG_LINE: usize = 64 << 10;
        if let Some(at) = memchr::memrchr2(b'\n', b'\r', bytes) {
            return Some(at + 1);
        }
        let mut tokens = Tokens::new(bytes);
        let mut ends = [None; 2];
        while bytes.len() >= LONG_LINE && matches!(tokens.next(), Some(Ok(_))) {
            ends = [ends[1], Some(tokens.at)];
        }
        // The last token may go on in the next block.
        ends[0]
    }

    fn parse(&mut self, block: &Block<'_>) {
        self.records.clear();
        self.counts.clear();
        self.lines = 0;
        // The last entry before a cut may have lost digits.
        let whole = match block.is_cut {
            true => {
                block.bytes.iter().rposition(|byte| b"\n\r,".contains(byte)).map_or(0, |at| at + 1)
            }
            false => block.bytes.len(),
        };
        self.failure = self.take_all(&block.bytes[..whole]).err();
    }
}
