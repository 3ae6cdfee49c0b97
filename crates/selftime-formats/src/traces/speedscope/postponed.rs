//! Arrays that come before what is needed to read them, since JSON's keys have no order.
//!
//! They are skipped and read later: from the file again or, from a stream, out of a copy.

use std::io::{Read, Seek, SeekFrom, Write};

use tempfile::SpooledTempFile;

use crate::scan::json::{self, Step, Stop};
use selftime_core::base::options::Resources;
use selftime_core::input::{Block, BlockParser, Flow, Source, in_blocks};
use selftime_core::order::spill_error;

pub(super) struct Postponed {
    copies: SpooledTempFile,
    copied: u64,
}

/// Where a skipped array lies.
pub(super) struct Place {
    offset: u64,
    length: u64,
    offset_of_copy: u64,
}

impl Default for Postponed {
    fn default() -> Self {
        const IN_MEMORY: usize = 1 << 20;
        Self { copies: SpooledTempFile::new(IN_MEMORY), copied: 0 }
    }
}

impl Postponed {
    pub fn skip_array(&mut self, source: &mut Source<'_>, resources: &Resources) -> Step<Place> {
        json::expect(source, b'[')?;
        source.unread(b"[");
        let (offset, offset_of_copy) = (source.offset(), self.copied);
        let mut nesting = Nesting::default();
        loop {
            let is_file = source.file().is_some();
            let bytes = source.peek(1)?;
            if bytes.is_empty() {
                return Err(Stop::Cut);
            }
            let bytes = &bytes[..bytes.len().min(resources.block_size)];
            let end = nesting.find_end(bytes);
            let length = end.unwrap_or(bytes.len());
            if !is_file {
                self.copies.write_all(&bytes[..length]).map_err(spill_error)?;
                self.copied += length as u64;
            }
            source.consume(length);
            if end.is_some() || (is_file && skip_in_blocks(source, &mut nesting, resources)?) {
                return Ok(Place { offset, length: source.offset() - offset, offset_of_copy });
            }
        }
    }

    /// Lends `read` a source that stands at the array.
    pub fn read(
        &mut self,
        source: &mut Source<'_>,
        place: Place,
        read: impl FnOnce(&mut Source<'_>) -> Step<()>,
    ) -> Step<()> {
        if source.file().is_some() {
            source.seek(place.offset);
            return read(source);
        }
        self.copies.seek(SeekFrom::Start(place.offset_of_copy)).map_err(spill_error)?;
        read(&mut Source::plain((&mut self.copies).take(place.length), place.offset))
    }
}

/// Goes to the end of the array, or else of the file. True if it was the array's.
fn skip_in_blocks(
    source: &mut Source<'_>,
    nesting: &mut Nesting,
    resources: &Resources,
) -> Step<bool> {
    let mut end = None;
    in_blocks(source, resources, Summary::default, |summary, block| {
        match summary.plain_quotes.filter(|_| resources.fast_paths && !nesting.is_escaped) {
            Some(is_odd) => nesting.is_in_string ^= is_odd,
            None => end = nesting.find_end(block.bytes).map(|end| block.offset + end as u64),
        }
        Ok(if end.is_some() { Flow::Enough } else { Flow::More })
    })?;
    Ok(end.map(|end| source.seek(end)).is_some())
}

/// Where a place stands among square brackets and strings.
#[derive(Default)]
struct Nesting {
    depth: u64,
    is_in_string: bool,
    is_escaped: bool,
}

impl Nesting {
    /// Follows `bytes` until the outermost bracket has closed, and says where that is.
    fn find_end(&mut self, bytes: &[u8]) -> Option<usize> {
        let mut at = 0;
        while at < bytes.len() {
            at += usize::from(std::mem::take(&mut self.is_escaped));
            let stop = next_stop(&bytes[at..]).map_or(bytes.len(), |stop| at + stop);
            self.is_in_string ^= has_odd_quotes(&bytes[at..stop]);
            at = stop + 1;
            match bytes.get(stop)? {
                b'\\' => self.is_escaped = self.is_in_string,
                _ if self.is_in_string => {}
                b'[' => self.depth += 1,
                _ if self.depth > 1 => self.depth -= 1,
                _ => return Some(at),
            }
        }
        None
    }
}

fn next_stop(bytes: &[u8]) -> Option<usize> {
    memchr::memchr3(b'[', b']', b'\\', bytes)
}

fn has_odd_quotes(bytes: &[u8]) -> bool {
    memchr::memchr_iter(b'"', bytes).count() % 2 == 1
}

/// What a block does to the nesting, as far as that can be told without the blocks before it.
#[derive(Default)]
struct Summary {
    /// For a block without brackets and backslashes: whether it has an odd number of quotes.
    plain_quotes: Option<bool>,
}

impl BlockParser for Summary {
    fn guess_boundary(&self, _: &[u8]) -> Option<usize> {
        None
    }

    fn parse(&mut self, block: &Block<'_>) -> usize {
        self.plain_quotes = next_stop(block.bytes).is_none().then(|| has_odd_quotes(block.bytes));
        block.bytes.len()
    }
}
