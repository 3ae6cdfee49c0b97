//! Cuts an input into blocks, at places where an item probably begins.

use std::io::{self, Read};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::relay::Relay;
use super::{FileBytes, Source, read_error};
use crate::base::error::Result;
use crate::base::limits;
use crate::base::progress::{Progress, Stage};

/// A boundary is looked for in the last sixteenth of a block, or in so many bytes.
const LEAST_LOOK_BACK: usize = 1024;

const PAGE: usize = 4096;

#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub bytes: &'a [u8],
    pub offset: u64,
    pub is_last: bool,
    /// The last block of a compressed stream that stops short.
    pub is_cut: bool,
}

pub(super) struct Supply<'s, 'a> {
    origin: Origin<'s, 'a>,
    block_size: usize,
    look_back: usize,
    next_number: AtomicU64,
    is_stopped: AtomicBool,
    progress: &'s Progress,
}

enum Origin<'s, 'a> {
    /// One thread at a time reads it, and inflates it.
    Stream(Relay<&'s mut Source<'a>, Filled>),
    /// Each thread reads its own range, counted from this offset.
    File(FileBytes<'a>, u64),
}

/// A block of a stream in its buffer.
struct Filled {
    number: u64,
    buffer: Vec<u8>,
    /// Without its bytes, and then their length.
    block: Result<(Block<'static>, usize)>,
}

impl<'s, 'a> Supply<'s, 'a> {
    pub fn new(
        source: &'s mut Source<'a>,
        block_size: usize,
        is_framed: bool,
        progress: &'s Progress,
    ) -> Self {
        let (origin, block_size) = match source.file().filter(|_| !is_framed) {
            _ if Self::is_one_block(source, block_size) => {
                let size = source.buffered().len() + 1;
                (Origin::Stream(Relay::new(source)), size)
            }
            Some(file) => (Origin::File(file.clone(), source.offset()), block_size),
            None => (Origin::Stream(Relay::new(source)), block_size),
        };
        let (next_number, is_stopped) = Default::default();
        let look_back = if is_framed {
            block_size
        } else {
            (block_size / 16).max(LEAST_LOOK_BACK).min(block_size)
        };
        Self { origin, block_size, look_back, next_number, is_stopped, progress }
    }

    pub fn is_one_block(source: &Source<'_>, block_size: usize) -> bool {
        source.is_exhausted() && source.buffered().len() <= block_size
    }

    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    /// The next block and its number. `guess` finds a boundary in the bytes before a block's end.
    pub fn next<'b>(
        &self,
        buffer: &'b mut Vec<u8>,
        guess: impl Fn(&[u8]) -> Option<usize>,
    ) -> Option<(u64, Result<Block<'b>>)> {
        let claim = || {
            let is_stopped = self.is_stopped.load(Ordering::Relaxed);
            (!is_stopped).then(|| self.next_number.fetch_add(1, Ordering::Relaxed))
        };
        let boundary_before = |bytes: &[u8]| {
            let from = bytes.len().saturating_sub(self.look_back);
            guess(&bytes[from..]).map_or(bytes.len(), |at| from + at)
        };
        let stop_after_last = |block: &Result<Block<'_>>| {
            if !block.as_ref().is_ok_and(|block| !block.is_last) {
                self.stop();
            }
        };
        match &self.origin {
            Origin::Stream(relay) => {
                let filled = relay.next(std::mem::take(buffer), |source, mut buffer| {
                    let number = claim()?;
                    let block = self.progress.timed(Stage::Stream, || {
                        let block = self.read_stream(source, &mut buffer, boundary_before);
                        stop_after_last(&block);
                        block.map(|it| (Block { bytes: &[], ..it }, it.bytes.len()))
                    });
                    Some(Filled { number, buffer, block })
                })?;
                *buffer = filled.buffer;
                let block =
                    filled.block.map(|(it, length)| Block { bytes: &buffer[..length], ..it });
                Some((filled.number, block))
            }
            Origin::File(file, first) => {
                let number = claim()?;
                let block = self.progress.timed(Stage::Read, || {
                    self.read_range(file, [*first, number], buffer, boundary_before)
                });
                stop_after_last(&block);
                Some((number, block))
            }
        }
    }

    fn read_stream<'b>(
        &self,
        source: &mut Source<'_>,
        buffer: &'b mut Vec<u8>,
        boundary_before: impl Fn(&[u8]) -> usize,
    ) -> Result<Block<'b>> {
        let offset = source.offset();
        limits::lengthen(buffer, self.block_size, 0)?;
        let mut filled = source.take_into(&mut buffer[..self.block_size])?;
        let is_last = filled < self.block_size;
        let end = match if is_last { filled } else { boundary_before(&buffer[..filled]) } {
            0 => filled,
            end if end > filled => {
                limits::lengthen(buffer, end, 0)?;
                filled += source.take_into(&mut buffer[filled..end])?;
                filled
            }
            end => end,
        };
        source.unread(&buffer[end..filled]);
        Ok(Block { bytes: &buffer[..end], offset, is_last, is_cut: is_last && source.was_cut() })
    }

    /// Two neighbours each read the bytes before their seam, and so find the same boundary.
    fn read_range<'b>(
        &self,
        file: &FileBytes<'_>,
        [first, number]: [u64; 2],
        buffer: &'b mut Vec<u8>,
        boundary_before: impl Fn(&[u8]) -> usize,
    ) -> Result<Block<'b>> {
        let look_back = if number == 0 { 0 } else { self.look_back };
        let offset = first + number * self.block_size as u64 - look_back as u64;
        let wanted = look_back + self.block_size;
        limits::lengthen(buffer, wanted + PAGE, 0)?;
        // AMD's processors copy four times as fast to the same place within a page as to one just after.
        let skew = (offset as usize).wrapping_sub(buffer.as_ptr().addr()) % PAGE;
        let buffer = &mut buffer[skew..][..wanted];
        let filled = fill(file.reader_at(offset), buffer).map_err(read_error)?;
        let (bytes, is_last) = (&buffer[..filled], filled < wanted);
        let start = boundary_before(&bytes[..look_back.min(filled)]);
        let end = if is_last { filled } else { boundary_before(bytes) };
        let offset = offset + start as u64;
        Ok(Block { bytes: &bytes[start..end], offset, is_last, is_cut: false })
    }
}

/// Reads until `buffer` is full or the reader ends.
pub(super) fn fill(mut reader: impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match reader.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}
