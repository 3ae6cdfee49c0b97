//! A chunk: a header, and then events that each state their size. It needs no other chunk.

use selftime_core::base::error::{Error, Result};
use selftime_core::base::limits::CHUNK_BYTES;
use selftime_core::input::Source;

use super::encoding::number;
use crate::scan::simd::field;

pub(super) const MAGIC: &[u8] = b"FLR\0";
pub(super) const HEADER: usize = 68;

/// The types of the events that describe the others.
pub(super) const METADATA: u64 = 0;
pub(super) const CONSTANTS: u64 = 1;

pub(super) struct Chunk<'a> {
    /// With its header, and as far as the input has it.
    pub bytes: &'a [u8],
    pub offset: u64,
    pub is_cut: bool,
    /// Java was still writing it when it died, or when the file was copied.
    pub is_unfinished: bool,
    start_nanoseconds: i64,
    start_ticks: i64,
    ticks_per_second: i64,
}

#[derive(Clone, Copy)]
pub(super) struct Event<'a> {
    pub kind: u64,
    pub fields: &'a [u8],
    /// In the file.
    pub offset: u64,
}

/// They stop at one whose size is damaged, or that is cut off.
pub(super) struct Events<'a> {
    pub rest: &'a [u8],
    pub offset: u64,
}

impl<'a> Chunk<'a> {
    /// Buffers the chunk that `source` stands at. `None` where no whole header stands there.
    pub fn peek(source: &'a mut Source<'_>) -> Result<Option<Self>> {
        let (offset, position) = (source.offset(), source.position());
        let header = field::<HEADER>(source.peek(HEADER)?, 0);
        let Some(header) = header.filter(|it| it.starts_with(MAGIC)) else { return Ok(None) };
        let long = |at| field(&header, at).map_or(0, i64::from_be_bytes);
        let version = u16::from_be_bytes([header[4], header[5]]);
        if !(1..=2).contains(&version) {
            let cause = format!("its version {version} of Flight Recorder's format is unknown");
            let fix = "record with OpenJDK 8u262 or later";
            return Err(Error::malformed(cause).at(position).with_fix(fix));
        }
        let size = usize::try_from(long(8)).unwrap_or(usize::MAX).max(HEADER);
        // The size may be damaged, so memory is taken only as the bytes come.
        while source.buffered().len() < size && !source.is_exhausted() {
            let length = source.buffered().len();
            CHUNK_BYTES.check(length).map_err(|error| error.at(position))?;
            source.peek((16 * length).min(size).min(CHUNK_BYTES.most + 1))?;
        }
        let bytes = source.buffered();
        Ok(Some(Self {
            bytes: &bytes[..size.min(bytes.len())],
            offset,
            is_cut: bytes.len() < size,
            is_unfinished: header[64] != 0,
            start_nanoseconds: long(32),
            start_ticks: long(48),
            ticks_per_second: long(56).max(1),
        }))
    }

    pub fn events(&self) -> Events<'a> {
        Events { rest: &self.bytes[HEADER..], offset: self.offset + HEADER as u64 }
    }

    /// `None` stands for a class that the chunk does not know.
    pub fn events_of(&self, kind: Option<u64>) -> impl Iterator<Item = Event<'a>> + use<'a> {
        self.events().take_while(move |_| kind.is_some()).filter(move |it| Some(it.kind) == kind)
    }

    /// Nanoseconds since 1970.
    pub fn time(&self, ticks: u64) -> Option<i64> {
        let elapsed = i128::from(ticks.cast_signed()) - i128::from(self.start_ticks);
        let elapsed = elapsed * 1_000_000_000 / i128::from(self.ticks_per_second);
        (i128::from(self.start_nanoseconds) + elapsed).try_into().ok()
    }
}

impl<'a> Iterator for Events<'a> {
    type Item = Event<'a>;

    #[inline]
    fn next(&mut self) -> Option<Event<'a>> {
        let size = usize::try_from(number(&mut { self.rest })?).ok()?;
        let (mut fields, rest) = self.rest.split_at_checked(size)?;
        let [_size, kind] = [number(&mut fields)?, number(&mut fields)?];
        let event = Event { kind, fields, offset: self.offset };
        (self.rest, self.offset) = (rest, self.offset + size as u64);
        Some(event)
    }
}
