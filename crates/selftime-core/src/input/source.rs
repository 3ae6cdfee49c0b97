//! A stream that readers can look ahead in, and hand bytes back to.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::supply::fill;
use super::{Bytes, FileBytes, as_text, read_error};
use crate::base::error::{Position, Result};
use crate::base::limits::{self, EVENT_BYTES};
use crate::order::Spill;

const READ_SIZE: usize = 64 << 10;

pub struct Source<'a> {
    reader: Bytes<'a>,
    /// Where `reader` gives the bytes of a file as they lie there.
    file: Option<FileBytes<'a>>,
    was_cut: Arc<AtomicBool>,
    /// `buffer[start..end]` has been read and not yet consumed.
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    offset: u64,
    is_exhausted: bool,
    /// The length of the present run of reads that brought nothing but blanks.
    blanks: usize,
}

impl<'a> Source<'a> {
    pub(super) fn new(reader: Bytes<'a>, was_cut: Arc<AtomicBool>) -> Self {
        let buffer = Vec::new();
        Self {
            reader,
            file: None,
            was_cut,
            buffer,
            start: 0,
            end: 0,
            offset: 0,
            is_exhausted: false,
            blanks: 0,
        }
    }

    /// Bytes that need no decoding and stand at `offset` in their file.
    pub fn plain(reader: impl Read + Send + 'a, offset: u64) -> Self {
        Self { offset, ..Self::new(Box::new(reader), Arc::default()) }
    }

    /// The bytes in `range` of what has been set aside. They stood at `offset` in their file.
    pub fn spilled(spill: &'a Spill, range: Range<u64>, offset: u64) -> Self {
        let reader = positioned_io::Cursor::new_pos(spill, range.start);
        Self::plain(reader.take(range.end - range.start), offset)
    }

    pub(super) fn of_file(self, file: FileBytes<'a>) -> Self {
        Self { file: Some(file), ..self }
    }

    /// The file, if the bytes of this source can be read from it at any offset.
    pub fn file(&self) -> Option<&FileBytes<'a>> {
        self.file.as_ref()
    }

    /// Goes on at `offset` of the [`file`](Self::file).
    pub fn seek(&mut self, offset: u64) {
        if let Some(file) = self.file.take() {
            *self = Self::plain(file.reader_at(offset), offset).of_file(file);
        }
    }

    /// The rest as text.
    pub fn into_text(self) -> Self {
        self.through(|source| Box::new(as_text(source)))
    }

    /// What a reader makes of the rest.
    pub fn through(self, reader: impl FnOnce(Self) -> Box<dyn Read + Send + 'a>) -> Self {
        let was_cut = Arc::clone(&self.was_cut);
        Self::new(reader(self), was_cut)
    }

    /// The offset of the next byte.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn position(&self) -> Position {
        Position::Byte(self.offset)
    }

    /// Whether the compression stopped short. Known once the end has been read.
    pub fn was_cut(&self) -> bool {
        self.was_cut.load(Ordering::Relaxed)
    }

    #[inline]
    pub fn buffered(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// Whether nothing follows what is buffered.
    pub fn is_exhausted(&self) -> bool {
        self.is_exhausted
    }

    #[inline]
    pub fn consume(&mut self, count: usize) {
        self.start += count;
        self.offset += count as u64;
    }

    /// The next bytes: at least `count`, unless the stream ends first.
    #[inline(always)]
    pub fn peek(&mut self, count: usize) -> Result<&[u8]> {
        if self.end - self.start < count && !self.is_exhausted {
            self.refill(count)?;
        }
        Ok(self.buffered())
    }

    /// Buffers twice as much, so that trying again and again stays linear. False at the end.
    pub fn peek_further(&mut self) -> Result<bool> {
        let length = self.buffered().len();
        EVENT_BYTES.check(length).map_err(|error| error.at(self.position()))?;
        Ok(self.peek((2 * length + 1).min(EVENT_BYTES.most + 1))?.len() > length)
    }

    #[cold]
    fn refill(&mut self, count: usize) -> Result<()> {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        let mut buffer = std::mem::take(&mut self.buffer);
        let kept = self.end;
        let result = limits::lengthen(&mut buffer, count.max(READ_SIZE), 0)
            .and_then(|()| self.read_fully(&mut buffer[kept..]));
        self.buffer = buffer;
        self.end += result?;
        Ok(())
    }

    fn read_fully(&mut self, buffer: &mut [u8]) -> Result<usize> {
        if self.is_exhausted {
            return Ok(0);
        }
        let filled = fill(&mut self.reader, buffer).map_err(read_error)?;
        self.is_exhausted = filled < buffer.len();
        let is_blank = buffer[..filled].iter().all(|&byte| byte <= b' ');
        self.blanks = if is_blank { self.blanks + filled } else { 0 };
        EVENT_BYTES.check(self.blanks).map_err(|error| error.at(self.position()))?;
        Ok(filled)
    }

    /// Fills `target` unless the stream ends first, without a detour through the buffer.
    pub fn take_into(&mut self, target: &mut [u8]) -> Result<usize> {
        let ready = self.buffered().len().min(target.len());
        target[..ready].copy_from_slice(&self.buffered()[..ready]);
        self.consume(ready);
        let fresh = self.read_fully(&mut target[ready..])?;
        self.offset += fresh as u64;
        Ok(ready + fresh)
    }

    /// Takes back the bytes that were consumed last.
    pub fn unread(&mut self, bytes: &[u8]) {
        if bytes.len() > self.start {
            self.buffer = [bytes, self.buffered()].concat();
            (self.start, self.end) = (0, self.buffer.len());
        } else {
            self.start -= bytes.len();
            self.buffer[self.start..][..bytes.len()].copy_from_slice(bytes);
        }
        self.offset -= bytes.len() as u64;
    }

    /// Consumes bytes while `skip` holds, and gives the first for which it does not.
    pub fn skip_while(&mut self, skip: impl Fn(u8) -> bool) -> Result<Option<u8>> {
        while !self.peek(1)?.is_empty() {
            let count = self.buffered().iter().take_while(|&&byte| skip(byte)).count();
            self.consume(count);
            if let Some(&byte) = self.buffered().first() {
                return Ok(Some(byte));
            }
        }
        Ok(None)
    }
}

impl Read for Source<'_> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        self.take_into(target).map_err(io::Error::other)
    }
}
