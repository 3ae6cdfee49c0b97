//! A zstd stream of any number of frames; the decoder knows only one at a time.

use std::io::{self, BufRead, Read};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// An empty last block and a checksum. The decoder holds back a window of output until its frame
/// ends, so a frame that is cut off is ended with this.
const FRAME_END: [u8; 7] = [1, 0, 0, 0, 0, 0, 0];

pub(super) struct Frames<R> {
    input: R,
    decoder: Box<FrameDecoder>,
    was_cut: bool,
}

impl<R: BufRead> Frames<R> {
    pub fn new(input: R) -> Self {
        Self { input, decoder: Box::default(), was_cut: false }
    }

    /// Decodes some more; false at the end of the stream.
    fn advance(&mut self) -> io::Result<bool> {
        if self.was_cut {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let result = if self.decoder.is_finished() {
            let stated = self.decoder.get_checksum_from_data();
            if stated.is_some() && stated != self.decoder.get_calculated_checksum() {
                return Err(io::Error::new(io::ErrorKind::InvalidData, "wrong zstd checksum"));
            }
            if self.input.fill_buf()?.is_empty() {
                return Ok(false);
            }
            self.decoder.reset(&mut self.input)
        } else {
            let one_block = BlockDecodingStrategy::UptoBlocks(1);
            self.decoder.decode_blocks(&mut self.input, one_block).map(drop)
        };
        match result {
            Ok(()) => {}
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => drop(io::copy(&mut (&mut self.input).take(length.into()), &mut io::sink())?),
            Err(_) if self.input.fill_buf()?.is_empty() => {
                self.was_cut = true;
                // This fails only where no frame has begun, and then nothing is held back.
                let _ = self.decoder.decode_blocks(&FRAME_END[..], BlockDecodingStrategy::All);
            }
            Err(error) => {
                return Err(io::Error::new(io::ErrorKind::InvalidData, error.to_string()));
            }
        }
        Ok(true)
    }
}

impl<R: BufRead> Read for Frames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.decoder.can_collect() == 0 && self.advance()? {}
        self.decoder.read(buffer)
    }
}
