//! One block of a log to entries: [`Tokens`] reads a line, and the fast path takes those after it
//! that look alike.

use std::ops::Range;

use super::entry::{Stamp, numeric_id};
use super::fast_path::Form;
use super::order::set_times_within;
use super::tokens::{Count, Placed, Token, Tokens, line_breaks};
use crate::scan::cache::Cache;
use selftime_core::base::error::{Error, Result};
use selftime_core::base::ids::SymbolId;
use selftime_core::base::names::Symbols;
use selftime_core::base::options::Options;
use selftime_core::base::vectors::widest;
use selftime_core::collect::{Entry, outline_entries};
use selftime_core::input::{Block, BlockParser};
use selftime_core::walk::Stretch;

/// Ids below this find their symbol in a table.
const TABLE_IDS: u64 = 1 << 20;
const NO_SYMBOL: SymbolId = SymbolId(u32::MAX);

#[derive(Default)]
pub(super) struct Parser {
    pub stretch: Stretch,
    /// The stamps of the first and the last entry, if their times are instants and `stretch` has their outline.
    pub outlined: Option<[Stamp; 2]>,
    pub entries: Vec<Entry>,
    /// Each with the number of entries before it.
    pub counts: Vec<(Count, usize)>,
    /// The line breaks up to the end of the block, or up to the failure.
    pub lines: u32,
    /// Whether the block's last bracket, if it has one, closes a list.
    pub closes_list: Option<bool>,
    pub failure: Option<Error>,
    /// Where in the block the entry of the failure starts.
    pub failed_at: usize,
    /// In any block so far.
    pub highest_id: Option<u64>,
    pub is_absorbed: bool,
    symbols: Symbols,
    by_id: Vec<SymbolId>,
    by_name: Cache<SymbolId>,
    /// The ids that no other rule has taken at the start of a regular line, and of an item of a list.
    regular_names: [Cache<SymbolId>; 2],
    uses_fast_path: bool,
    /// Whether ends are inclusive. `None` where a counter needs all the earlier times.
    ends_are_inclusive: Option<bool>,
}

/// Cold, so that the loop over numbers keeps its values in registers.
#[cold]
#[inline(never)]
fn regular_name(names: &Cache<SymbolId>, text: &[u8], range: Range<usize>) -> Option<SymbolId> {
    names.get_within(text, range)
}

impl Parser {
    pub fn new(symbols: Symbols, options: &Options) -> Self {
        let uses_fast_path = options.resources.fast_paths;
        let ends_are_inclusive = (!options.clock.is_set()).then_some(!options.exclusive_ends);
        Self { symbols, uses_fast_path, ends_are_inclusive, ..Self::default() }
    }

    /// Takes lines from `at` on while they are regular and their ids known, and says where it stopped.
    #[inline(always)]
    fn take_regular<const IS_LIST: bool>(
        &mut self,
        text: &[u8],
        mut at: usize,
        form: &Form,
    ) -> usize {
        let (mut entries, mut number) = (std::mem::take(&mut self.entries), self.lines);
        let names = &self.regular_names[usize::from(IS_LIST)];
        let by_id = &self.by_id[..];
        while let Some(line) = form.read::<IS_LIST>(text, at) {
            let id_start = if IS_LIST { at + form.opening_length } else { at };
            let symbol = match line.id.and_then(|id| by_id.get(id as usize)) {
                Some(&symbol) if symbol != NO_SYMBOL => symbol,
                _ => match regular_name(names, text, id_start..id_start + line.id_length) {
                    Some(symbol) => symbol,
                    None => break,
                },
            };
            number += if IS_LIST { form.line_breaks } else { 1 };
            entries.push(Entry::new(symbol, line.stamp.is_end, line.stamp.tick, number));
            at += line.length;
        }
        // A line's own break has been taken with it.
        (self.entries, self.lines) = (entries, number + u32::from(!IS_LIST));
        at
    }

    /// Takes the entries after `entry` that look like it, and says where it has stopped.
    fn take_alike(&mut self, text: &[u8], entry: &Placed<'_>, symbol: SymbolId) -> Option<usize> {
        let (form, next) = Form::of(text, entry)?;
        let names = &mut self.regular_names[usize::from(form.is_list())];
        // In a list, whether these end a name depends on the kind of quote.
        let is_plain = !form.is_list() || !entry.id.iter().any(|byte| b"\"'\\".contains(byte));
        if is_plain && names.get(&entry.id).is_none() {
            names.insert(&entry.id, symbol);
        }
        Some(match form.is_list() {
            true => widest(
                #[inline(always)]
                || self.take_regular::<true>(text, next, &form),
            ),
            false => widest(
                #[inline(always)]
                || self.take_regular::<false>(text, next, &form),
            ),
        })
    }

    fn symbol(&mut self, id: &[u8]) -> Result<SymbolId> {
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

    /// Says how many bytes it has taken. Unless `is_whole`, the last line may go on after `text`.
    fn take_all(&mut self, text: &[u8], is_whole: bool) -> Result<usize> {
        let lines_end = if is_whole { text.len() } else { last_line_start(text).unwrap_or(0) };
        let mut tokens = Tokens::new(text);
        loop {
            let (start, closes_list) = (tokens.at, tokens.closes_list);
            let token = tokens.next();
            let is_settled = matches!(token, Some(Ok(_))) && tokens.has_seen_what_follows();
            if !is_whole && tokens.at >= lines_end && !is_settled {
                let mut skipped = Tokens::new(&text[start..lines_end.max(start)]);
                self.closes_list =
                    skipped.next().map_or(skipped.closes_list, |_| None).or(closes_list);
                let end = if text[start..] == *b"," { text.len() } else { lines_end.max(start) };
                self.lines += line_breaks(&text[start..end]) as u32;
                return Ok(end);
            }
            self.lines += line_breaks(&text[start..tokens.at]) as u32;
            self.failed_at = tokens.at;
            match token.transpose()? {
                Some(Token::Entry(entry)) => {
                    let symbol = self.symbol(&entry.id)?;
                    let Stamp { tick, is_end } = entry.stamp;
                    self.entries.push(Entry::new(symbol, is_end, tick, self.lines));
                    if self.uses_fast_path {
                        tokens.at = self.take_alike(text, &entry, symbol).unwrap_or(tokens.at);
                    }
                }
                Some(Token::Count(count)) => self.counts.push((count, self.entries.len())),
                None => {
                    self.closes_list = tokens.closes_list;
                    return Ok(text.len());
                }
            }
        }
    }
}

impl BlockParser for Parser {
    /// A line break or, in a list that fills one long line, the comma after an entry.
    fn guess_boundary(&self, bytes: &[u8]) -> Option<usize> {
        let follows_entry = |&at: &usize| matches!(bytes[..at], [.., b'0'..=b'9', b'"' | b'\'']);
        let after_entry = || Some(memchr::memrchr_iter(b',', bytes).find(follows_entry)? + 1);
        last_line_start(bytes).or_else(after_entry)
    }

    fn parse(&mut self, block: &Block<'_>) -> usize {
        if !std::mem::take(&mut self.is_absorbed) {
            // The previous block began in mid-entry, so its first id may have been none.
            (self.highest_id, self.by_id, self.by_name, self.regular_names) = Default::default();
        }
        self.entries.clear();
        self.counts.clear();
        self.lines = 0;
        // The last entry before a cut may have lost digits.
        let whole = match block.is_cut {
            true => {
                block.bytes.iter().rposition(|byte| b"\n\r,".contains(byte)).map_or(0, |at| at + 1)
            }
            false => block.bytes.len(),
        };
        let taken = self.take_all(&block.bytes[..whole], block.is_last);
        let length = *taken.as_ref().unwrap_or(&whole);
        self.failure = taken.err();
        let is_inclusive = self.ends_are_inclusive.filter(|_| self.uses_fast_path);
        self.outlined = is_inclusive.and_then(|it| set_times_within(&mut self.entries, it));
        if self.outlined.is_some() {
            outline_entries(&mut self.stretch.outline, &self.entries);
        }
        length
    }

    fn follow_up(&mut self) -> Result<()> {
        self.stretch.walk()
    }
}

/// Past the last line break. A `\r` at the very end may be half of one, and does not count.
fn last_line_start(text: &[u8]) -> Option<usize> {
    Some(memchr::memrchr2(b'\n', b'\r', text.strip_suffix(b"\r").unwrap_or(text))? + 1)
}
