//! A zstd stream of any number of frames, with the decoder's errors in our own words.

use std::io::{self, BufRead, Read};

use zstd::zstd_safe::zstd_sys::ZSTD_ErrorCode as Code;
use zstd::zstd_safe::{self, DCtx, InBuffer, OutBuffer};

use crate::base::error::Error;
use crate::base::limits::out_of_memory;

/// The most that the decoder takes unasked, in MiB. It holds a whole window in memory.
const LARGEST_WINDOW: u64 = 128;
/// The most that `zstd --long` takes.
const LARGEST_WINDOW_BITS: u32 = 31;
const LONGEST_HEADER: usize = 18;

pub(super) struct Frames<R> {
    input: R,
    /// `None` if there was no memory for it.
    decoder: Option<DCtx<'static>>,
    is_in_frame: bool,
    /// The first bytes of the frame, which an error may be about.
    header: Vec<u8>,
}

impl<R: BufRead> Frames<R> {
    pub fn new(input: R) -> Self {
        Self { input, decoder: DCtx::try_create(), is_in_frame: false, header: Vec::new() }
    }
}

impl<R: BufRead> Read for Frames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let decoder = self.decoder.as_mut().ok_or_else(|| io::Error::other(out_of_memory()))?;
        let mut output = OutBuffer::around(buffer);
        while output.pos() == 0 && output.capacity() > 0 {
            let bytes = self.input.fill_buf()?;
            if bytes.is_empty() && !self.is_in_frame {
                break;
            }
            let known = if self.is_in_frame { self.header.len() } else { 0 };
            self.header.truncate(known);
            self.header.extend(bytes.iter().take(LONGEST_HEADER - known));
            let mut input = InBuffer::around(bytes);
            let wanted = decoder.decompress_stream(&mut output, &mut input);
            self.is_in_frame = wanted.map_err(|code| failure(code, &self.header))? > 0;
            if bytes.is_empty() && output.pos() == 0 && self.is_in_frame {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            let taken = input.pos();
            self.header.truncate(known + taken);
            self.input.consume(taken);
        }
        Ok(output.pos())
    }
}

fn failure(code: usize, header: &[u8]) -> io::Error {
    let is = |known: Code| code.wrapping_neg() == known as usize;
    if is(Code::ZSTD_error_frameParameter_windowTooLarge) {
        io::Error::other(window_too_large(window(header)))
    } else if is(Code::ZSTD_error_memory_allocation) {
        io::Error::other(out_of_memory())
    } else {
        io::Error::new(io::ErrorKind::InvalidData, zstd_safe::get_error_name(code))
    }
}

/// In bytes, from the header of a frame (RFC 8878, 3.1.1.1).
fn window(frame: &[u8]) -> Option<u64> {
    const SINGLE_SEGMENT: u8 = 1 << 5;
    match *frame.strip_prefix(&zstd_safe::MAGICNUMBER.to_le_bytes())? {
        [flags, size, ..] if flags & SINGLE_SEGMENT == 0 => {
            let (base, eighths) = (1 << (10 + (size >> 3)), u64::from(size & 7));
            Some(base + base / 8 * eighths)
        }
        _ => zstd_safe::get_frame_content_size(frame).ok()?,
    }
}

fn window_too_large(window: Option<u64>) -> Error {
    let size = window.map(|bytes| format!(" of {} MiB", bytes.div_ceil(1 << 20)));
    let bits = window.and_then(u64::checked_next_power_of_two).map(u64::ilog2);
    Error::malformed(format!(
        "its zstd window{} is over the limit of {LARGEST_WINDOW} MiB",
        size.unwrap_or_default()
    ))
    .with_fix(format!(
        "pipe it in: zstd -dc --long={} FILE | selftime",
        bits.unwrap_or(u32::MAX).min(LARGEST_WINDOW_BITS)
    ))
}
