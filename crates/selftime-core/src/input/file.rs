//! A file that can be read at any offset, and so by many threads at once.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use positioned_io::{Cursor, ReadAt};

use super::Source;
use crate::base::progress::Progress;

#[derive(Clone)]
pub struct FileBytes<'a> {
    bytes: &'a (dyn ReadAt + Sync),
    /// When it was opened. What is appended later is not read.
    length: u64,
    progress: &'a Progress,
    /// Progress has been told of the bytes before this, so that none counts twice.
    furthest: Arc<AtomicU64>,
}

impl<'a> FileBytes<'a> {
    pub fn new(bytes: &'a (dyn ReadAt + Sync), length: u64, progress: &'a Progress) -> Self {
        Self { bytes, length, progress, furthest: Arc::default() }
    }

    /// The bytes as they lie there, even if the first look like a compression's.
    pub fn into_plain_source(self) -> Source<'a> {
        Source::plain(self.reader_at(0), 0).of_file(self)
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn reader_at(&self, offset: u64) -> impl Read + Send + use<'a> {
        Cursor::new_pos(self.clone(), offset)
    }
}

impl ReadAt for FileBytes<'_> {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.length.saturating_sub(offset).min(buffer.len() as u64);
        let count = self.bytes.read_at(offset, &mut buffer[..wanted as usize])?;
        let end = (offset + count as u64).min(self.length);
        let new = end.saturating_sub(self.furthest.fetch_max(end, Ordering::Relaxed));
        self.progress.advance(new).map_err(io::Error::other)?;
        Ok(count)
    }
}
