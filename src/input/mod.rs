//! Bytes in: decompression, byte-order marks, and blocks for many threads.

mod blocks;
mod source;
mod zstd;

use std::io::{self, BufReader, Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::{MultiGzDecoder, ZlibDecoder};

pub(crate) use blocks::{Block, Flow, Stages, in_blocks};
pub(crate) use source::Source;

use crate::base::error::{Error, Result};
use crate::base::progress::Progress;

type Bytes<'a> = Box<dyn Read + Send + 'a>;

const COMPRESSED_BUFFER: usize = 64 << 10;

/// Opens a stream, whatever its compression, as UTF-8 or as the binary data that it is.
pub(crate) fn open<'a>(
    reader: impl Read + Send + 'a,
    progress: &'a Progress,
) -> Result<Source<'a>> {
    let mut reader = Counted { reader, progress };
    let mut magic = Vec::new();
    (&mut reader).take(4).read_to_end(&mut magic).map_err(read_error)?;
    let whole = Cursor::new(magic.clone()).chain(reader);
    let buffered = |whole| BufReader::with_capacity(COMPRESSED_BUFFER, whole);
    Ok(decode(match magic[..] {
        [0x1F, 0x8B, ..] => Box::new(MultiGzDecoder::new(buffered(whole))),
        // A frame, or a skippable frame such as `pzstd` starts with.
        [0x28, 0xB5, 0x2F, 0xFD] | [0x50..=0x5F, 0x2A, 0x4D, 0x18] => {
            Box::new(zstd::Frames::new(buffered(whole)))
        }
        _ => Box::new(whole),
    }))
}

/// A zlib stream inside another format.
pub(crate) fn inflate<'a>(reader: impl Read + Send + 'a) -> Source<'a> {
    decode(Box::new(ZlibDecoder::new(BufReader::new(reader))))
}

/// A zstd stream inside another format.
pub(crate) fn unzstd(bytes: &[u8]) -> Source<'_> {
    decode(Box::new(zstd::Frames::new(bytes)))
}

fn decode(reader: Bytes<'_>) -> Source<'_> {
    let was_cut = Arc::new(AtomicBool::new(false));
    let reader = EndsAtCut { reader, was_cut: Arc::clone(&was_cut) };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
    Source::new(Box::new(text), was_cut)
}

pub(crate) fn read_error(error: io::Error) -> Error {
    match error.downcast::<Error>() {
        Ok(own) => own,
        Err(error) => match error.kind() {
            io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
                Error::malformed(format!("the compressed data is corrupt: {error}"))
                    .with_fix("copy or compress the file again")
            }
            _ => Error::io("read it", error),
        },
    }
}

struct Counted<'a, R> {
    reader: R,
    progress: &'a Progress,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.progress.read.fetch_add(count as u64, Ordering::Relaxed);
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
