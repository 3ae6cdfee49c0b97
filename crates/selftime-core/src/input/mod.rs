//! Bytes in: decompression, decoding as text on request, and blocks for many threads.

mod blocks;
mod file;
mod gzip;
mod relay;
mod source;
mod supply;

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::ZlibDecoder;
use zstd::zstd_safe::zstd_sys::ZSTD_ErrorCode::ZSTD_error_frameParameter_windowTooLarge;

pub use blocks::{BlockParser, Flow, in_blocks};
pub use file::FileBytes;
pub use source::Source;
pub use supply::Block;

use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::progress::Progress;

type Bytes<'a> = Box<dyn Read + Send + 'a>;

const COMPRESSED_BUFFER: usize = 64 << 10;

/// Opens a stream, whatever its compression.
pub fn open_stream<'a>(
    reader: impl Read + Send + 'a,
    progress: &'a Progress,
) -> Result<Source<'a>> {
    Ok(decompress(Counted { reader, progress })?.0)
}

/// Opens a file, whatever its compression. Without any, many threads can read it at once.
pub fn open_file(file: FileBytes<'_>) -> Result<Source<'_>> {
    let (source, is_compressed) = decompress(file.reader_at(0))?;
    Ok(if is_compressed { source } else { source.of_file(file) })
}

/// Also says whether there was a compression.
fn decompress<'a>(mut reader: impl Read + Send + 'a) -> Result<(Source<'a>, bool)> {
    let mut magic = Vec::new();
    (&mut reader).take(4).read_to_end(&mut magic).map_err(read_error)?;
    let whole = Cursor::new(magic.clone()).chain(reader);
    let buffered = |whole| BufReader::with_capacity(COMPRESSED_BUFFER, whole);
    Ok(match magic[..] {
        [0x1F, 0x8B, ..] => (ending_at_cut(gzip::Members::new(buffered(whole))), true),
        // A frame, or a skippable frame such as `pzstd` starts with.
        [0x28, 0xB5, 0x2F, 0xFD] | [0x50..=0x5F, 0x2A, 0x4D, 0x18] => {
            (unzstd(buffered(whole))?, true)
        }
        _ => (ending_at_cut(whole), false),
    })
}

/// A gzip stream inside another format, if `bytes` are one.
pub fn gunzip(bytes: &[u8]) -> Option<Source<'_>> {
    bytes.starts_with(&[0x1F, 0x8B]).then(|| ending_at_cut(gzip::Members::new(bytes)))
}

/// A zlib stream inside another format.
pub fn inflate<'a>(reader: impl Read + Send + 'a) -> Source<'a> {
    ending_at_cut(ZlibDecoder::new(BufReader::new(reader)))
}

/// A zstd stream of any number of frames.
pub fn unzstd<'a>(reader: impl BufRead + Send + 'a) -> Result<Source<'a>> {
    Ok(ending_at_cut(zstd::Decoder::with_buffer(reader).map_err(|_| limits::out_of_memory())?))
}

fn ending_at_cut<'a>(reader: impl Read + Send + 'a) -> Source<'a> {
    let was_cut = Arc::new(AtomicBool::new(false));
    let reader = EndsAtCut { reader: Box::new(reader), was_cut: Arc::clone(&was_cut) };
    Source::new(Box::new(reader), was_cut)
}

/// UTF-8 without a byte-order mark, from UTF-8 or UTF-16.
pub fn as_text<R: Read>(reader: R) -> impl Read + use<R> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}

pub fn read_error(error: io::Error) -> Error {
    let error = match error.downcast::<Error>() {
        Ok(own) => return own,
        Err(error) => error,
    };
    let of_zstd = error.get_ref().and_then(|inner| inner.downcast_ref::<zstd::Error>());
    match (of_zstd, error.kind()) {
        // The decoder holds a whole window in memory, and refuses a larger one unasked.
        (Some(it), _) if it.is(ZSTD_error_frameParameter_windowTooLarge) => {
            Error::malformed("its zstd window is over the limit of 128 MiB")
                .with_fix("pipe it in: zstd -dc --long=31 FILE | selftime")
        }
        (Some(_), _) | (_, io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData) => {
            Error::malformed(format!("the compressed data is corrupt: {error}"))
                .with_fix("copy or compress the file again")
        }
        (_, io::ErrorKind::OutOfMemory) => limits::out_of_memory(),
        _ => Error::io("read it", error),
    }
}

struct Counted<'a, R> {
    reader: R,
    progress: &'a Progress,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.progress.advance(count as u64).map_err(io::Error::other)?;
        Ok(count)
    }
}

/// Makes a compressed stream that is cut off end normally, and remembers that it was.
struct EndsAtCut<'a> {
    reader: Bytes<'a>,
    was_cut: Arc<AtomicBool>,
}

impl Read for EndsAtCut<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.reader.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                self.was_cut.store(true, Ordering::Relaxed);
                Ok(0)
            }
            result => result,
        }
    }
}
