//! A temporary file for what exceeds the memory budget. It has no name in any directory (on
//! Windows it is deleted on closing), so it vanishes however the process ends.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use bytemuck::Pod;
use positioned_io::ReadAt;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::{Setting, message};

/// Small appends are gathered to this size.
const WRITE_SIZE: usize = 128 << 10;

#[derive(Default)]
pub struct Spill {
    file: Option<File>,
    written: u64,
    unwritten: Vec<u8>,
    /// No file is made before there are so many bytes.
    in_memory: usize,
}

fn spill_error(error: io::Error) -> Error {
    let directory = std::env::temp_dir();
    let cause = format!("cannot use the temporary directory {}: {error}", directory.display());
    Error::new(ErrorKind::Limit, cause).caused_by(error).with_fix(message![
        "set TMPDIR (TMP on Windows) to a directory with free space, or raise ",
        Setting::Memory
    ])
}

impl Spill {
    /// For what a reader sets aside, which is mostly too little to need the disk.
    pub fn holding(in_memory: usize) -> Self {
        Self { in_memory, ..Self::default() }
    }

    /// The offset at which the next append begins.
    pub fn end(&self) -> u64 {
        self.written + self.unwritten.len() as u64
    }

    #[inline]
    pub fn append<T: Pod>(&mut self, items: &[T]) -> Result<()> {
        for piece in bytemuck::cast_slice::<T, u8>(items).chunks(WRITE_SIZE) {
            self.unwritten.extend_from_slice(piece);
            if self.unwritten.len() >= WRITE_SIZE.max(self.in_memory) {
                self.flush().map_err(spill_error)?;
            }
        }
        Ok(())
    }

    /// All the bytes as a file, for another program to read from its start.
    pub fn into_file(mut self) -> Result<File> {
        self.flush().map_err(spill_error)?;
        let mut file = self.file.expect("a flush makes the file");
        file.rewind().map_err(spill_error)?;
        Ok(file)
    }

    fn flush(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(tempfile::tempfile()?),
        };
        // On Windows, a read moves the file's position.
        file.seek(SeekFrom::Start(self.written))?;
        file.write_all(&self.unwritten)?;
        self.written += self.unwritten.len() as u64;
        self.in_memory = 0;
        self.unwritten.clear();
        self.unwritten.shrink_to(2 * WRITE_SIZE);
        Ok(())
    }

    /// Makes `items` the `count` items that lie at `offset`.
    pub fn read<T: Pod>(&self, offset: u64, count: usize, items: &mut Vec<T>) -> Result<()> {
        items.resize(count, T::zeroed());
        let read = self.read_exact_at(offset, bytemuck::cast_slice_mut(items));
        read.map_err(|error| error.downcast().unwrap_or_else(spill_error))
    }
}

impl ReadAt for Spill {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        match &self.file {
            Some(file) if offset < self.written => {
                file.read_at(offset, buffer).map_err(|error| io::Error::other(spill_error(error)))
            }
            _ => self.unwritten.read_at(offset - self.written, buffer),
        }
    }
}
