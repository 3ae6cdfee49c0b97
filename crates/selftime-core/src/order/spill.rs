//! A temporary file for what exceeds the memory budget. It has no name in any directory (on
//! Windows it is deleted on closing), so it vanishes however the process ends.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use bytemuck::Pod;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::{Setting, message};

/// Small appends are gathered to this size.
const WRITE_SIZE: usize = 128 << 10;

#[derive(Default)]
pub struct Spill {
    file: Option<File>,
    written: u64,
    unwritten: Vec<u8>,
}

pub fn spill_error(error: io::Error) -> Error {
    let directory = std::env::temp_dir();
    let cause = format!("cannot use the temporary directory {}: {error}", directory.display());
    Error::new(ErrorKind::Limit, cause).caused_by(error).with_fix(message![
        "set TMPDIR (TMP on Windows) to a directory with free space, or raise ",
        Setting::Memory
    ])
}

impl Spill {
    /// The offset at which the next append begins.
    pub fn end(&self) -> u64 {
        self.written + self.unwritten.len() as u64
    }

    pub fn append<T: Pod>(&mut self, items: &[T]) -> Result<()> {
        for piece in bytemuck::cast_slice::<T, u8>(items).chunks(WRITE_SIZE) {
            self.unwritten.extend_from_slice(piece);
            if self.unwritten.len() >= WRITE_SIZE {
                self.flush().map_err(spill_error)?;
            }
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<&mut File> {
        let file = match self.file.take() {
            Some(file) => file,
            None => tempfile::tempfile()?,
        };
        let file = self.file.insert(file);
        if !self.unwritten.is_empty() {
            file.seek(SeekFrom::Start(self.written))?;
            file.write_all(&self.unwritten)?;
            self.written += self.unwritten.len() as u64;
            self.unwritten.clear();
        }
        Ok(file)
    }

    /// Makes `items` the `count` items that lie at `offset`.
    pub fn read<T: Pod>(&mut self, offset: u64, count: usize, items: &mut Vec<T>) -> Result<()> {
        items.resize(count, T::zeroed());
        let file = self.flush().map_err(spill_error)?;
        file.seek(SeekFrom::Start(offset)).map_err(spill_error)?;
        file.read_exact(bytemuck::cast_slice_mut(items)).map_err(spill_error)
    }
}
