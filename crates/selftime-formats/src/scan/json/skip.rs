//! Passes over a value of any size. Only its strings and its outermost kind of bracket are minded,
//! which is fast, and spares a trace from the faults in what nobody reads.

use selftime_core::base::error::Result;
use selftime_core::base::limits::EVENT_BYTES;
use selftime_core::base::options::Resources;
use selftime_core::input::{Block, BlockParser, Flow, Source, in_blocks};
use selftime_core::order::Spill;

use super::scanner::{LOOK_AHEAD, escape_length};
use super::{Step, Stop, next_byte};
use crate::scan::lines::search::{STRIDE, mask};
use crate::scan::simd::Lanes;

pub(crate) fn skip(source: &mut Source<'_>) -> Step {
    let mut nesting = Nesting::before(next_byte(source)?);
    while !nesting.consume_some(source, &mut |_| Ok(()))? {}
    Ok(())
}

/// Appends the value's text to `copy`.
pub(crate) fn skip_into(source: &mut Source<'_>, copy: &mut Spill) -> Step {
    let mut nesting = Nesting::before(next_byte(source)?);
    while !nesting.consume_some(source, &mut |bytes| copy.append(bytes))? {}
    Ok(())
}

/// For an array that may be most of its file. All cores take its blocks for as long as those hold
/// no square bracket and no backslash, as in a list of events.
pub(crate) fn skip_on_all_cores(source: &mut Source<'_>, resources: &Resources) -> Step {
    let mut nesting = Nesting::before(next_byte(source)?);
    let mut long_from = resources.fast_paths.then(|| source.offset() + resources.block_size as u64);
    while !nesting.consume_some(source, &mut |_| Ok(()))? {
        if long_from.take_if(|offset| source.offset() >= *offset).is_some() {
            let before = nesting;
            let new_parser = || PlainBlock { nesting: before, has_odd_quotes: None };
            in_blocks(source, resources, new_parser, |parser, _| {
                nesting.is_in_string ^= parser.has_odd_quotes == Some(true);
                Ok(if parser.has_odd_quotes.is_some() { Flow::More } else { Flow::Enough })
            })?;
        }
    }
    Ok(())
}

/// Where a place stands among the brackets and strings of a value.
#[derive(Clone, Copy)]
struct Nesting {
    /// The bracket that the value opens with, if any.
    opening: Option<u8>,
    /// Its closing bracket or, for a value without one, what may follow.
    endings: [u8; 3],
    depth: usize,
    is_in_string: bool,
    /// The bytes that have passed without a sign of another item, or of another line of a string.
    unbroken: usize,
}

impl Nesting {
    fn before(first: u8) -> Self {
        let (opening, endings) = match first {
            b'[' => (Some(first), *b"]]]"),
            b'{' => (Some(first), *b"}}}"),
            _ => (None, *b",]}"),
        };
        Self { opening, endings, depth: 0, is_in_string: false, unbroken: 0 }
    }

    #[inline(always)]
    fn stops(&self, lanes: Lanes) -> u32 {
        let [first, second, third] = self.endings;
        let brackets = lanes.bytes_of(self.opening.unwrap_or(third)) | lanes.bytes_of(first);
        brackets | lanes.bytes_of(second) | lanes.bytes_of(b'\\')
    }

    /// Consumes what is buffered of the value, and shows it to `copy`. True at the value's end.
    fn consume_some(
        &mut self,
        source: &mut Source<'_>,
        copy: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Step<bool> {
        let (bytes, was_in_string) = (source.peek(LOOK_AHEAD)?, self.is_in_string);
        let (length, has_ended) = self.follow(bytes);
        if length == 0 && !has_ended {
            return Err(Stop::Cut);
        }
        let bytes = &bytes[..length];
        copy(bytes)?;
        let separator = if was_in_string { b'"' } else { b',' };
        let is_broken = memchr::memchr2(separator, b'\\', bytes).is_some();
        self.unbroken = if is_broken { 0 } else { self.unbroken + length };
        source.consume(length);
        EVENT_BYTES.check(self.depth.max(self.unbroken)).map_err(|it| it.at(source.position()))?;
        Ok(has_ended)
    }

    /// How many of `bytes` are known to belong to the value, and whether it ends with them.
    fn follow(&mut self, bytes: &[u8]) -> (usize, bool) {
        let mut start = 0;
        'strides: while start < bytes.len() {
            let quotes = mask(bytes, start..bytes.len(), |lanes| lanes.bytes_of(b'"'));
            let mut stops = mask(bytes, start..bytes.len(), |lanes| self.stops(lanes));
            while stops != 0 {
                let index = stops.trailing_zeros();
                stops &= stops - 1;
                let at = start + index as usize;
                let is_in_string = self.is_in_string ^ is_odd(quotes & ((1 << index) - 1));
                match (bytes[at], is_in_string) {
                    (b'\\', true) => {
                        self.is_in_string = true;
                        let Some(length) = escape_length(&bytes[at..], false) else {
                            return (at, false);
                        };
                        start = at + length;
                        continue 'strides;
                    }
                    (b'\\', false) | (_, true) => {}
                    (byte, _) if Some(byte) == self.opening => self.depth += 1,
                    _ if self.depth > 1 => self.depth -= 1,
                    // A bracket is part of its value, and a separator is not.
                    _ => return (at + self.depth, true),
                }
            }
            self.is_in_string ^= is_odd(quotes);
            start += STRIDE;
        }
        (bytes.len(), false)
    }
}

fn is_odd(bits: u64) -> bool {
    bits.count_ones() % 2 == 1
}

/// Takes a block if its quotes are all that matters in it.
struct PlainBlock {
    nesting: Nesting,
    has_odd_quotes: Option<bool>,
}

impl BlockParser for PlainBlock {
    fn guess_boundary(&self, _: &[u8]) -> Option<usize> {
        None
    }

    fn parse(&mut self, block: &Block<'_>) -> usize {
        let Nesting { opening, endings: [closing, ..], .. } = self.nesting;
        let is_plain = opening
            .is_some_and(|opening| memchr::memchr3(opening, closing, b'\\', block.bytes).is_none());
        self.has_odd_quotes =
            is_plain.then(|| memchr::memchr_iter(b'"', block.bytes).count() % 2 == 1);
        if is_plain { block.bytes.len() } else { 0 }
    }
}
