//! Keeps distributed spans within the memory budget, and gives them back with each trace whole.
//!
//! A span goes to a bucket by the hash of its trace's id. Full chunks of a bucket stay in memory
//! while there is room, and go to a temporary file after that. A bucket that has grown too large to
//! work on is dealt out again, by another hash.

use std::hash::BuildHasher;

use bytemuck::{Pod, Zeroable};
use foldhash::quality::RandomState;

use super::spill::Spill;
use crate::base::error::Result;
use crate::base::ids::SymbolId;
use crate::base::limits::{self, TRACE_SPANS};

const BUCKETS: usize = 256;
const LONGEST_CHUNK: usize = 256;

/// In the order of their names, which settles ties between duplicates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct SpanKind(u8);

impl SpanKind {
    pub const NONE: Self = Self(0);
    pub const CLIENT: Self = Self(1);
    pub const CONSUMER: Self = Self(2);
    pub const INTERNAL: Self = Self(3);
    pub const PRODUCER: Self = Self(4);
    pub const SERVER: Self = Self(5);
    const NAMES: [&str; 6] = ["", "client", "consumer", "internal", "producer", "server"];

    pub fn named(name: &str) -> Self {
        Self(Self::NAMES.iter().position(|it| it.eq_ignore_ascii_case(name)).unwrap_or(0) as u8)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[usize::from(self.0)]
    }
}

/// What is known of the program that has written a span.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct SpanFlags(u8);

impl SpanFlags {
    /// The SDK for JavaScript, which cuts starts to the millisecond.
    pub const JAVASCRIPT: Self = Self(1);
    pub const OTHER_LANGUAGE: Self = Self(2);
    /// It may be a piece of a span, and may have only the low half of its trace's id.
    pub const ZIPKIN: Self = Self(4);
    /// Zipkin's mark on a server that has its client's id.
    pub const SHARED: Self = Self(8);
    /// It has no end of its own, and so no length.
    pub const UNCLOSED: Self = Self(16);

    pub fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }

    pub fn add(&mut self, flags: Self) {
        self.0 |= flags.0;
    }
}

/// An id or a time of 0 is absent. Times are nanoseconds.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    pub trace: [u64; 2],
    pub id: u64,
    pub parent: u64,
    pub start: u64,
    pub end: u64,
    pub symbol: SymbolId,
    /// The number of its file.
    pub file: u32,
    offset: [u8; 6],
    pub flags: SpanFlags,
    pub kind: SpanKind,
}

impl Span {
    pub fn is_server(&self) -> bool {
        self.kind == SpanKind::SERVER
    }

    pub fn duration(&self) -> u64 {
        self.end.saturating_sub(self.start)
    }

    /// The same span with another start.
    pub fn at(self, start: u64) -> Self {
        Self { start, end: start.saturating_add(self.duration()), ..self }
    }

    /// What the short and the long form of its trace's id have in common.
    pub fn short_trace_id(&self) -> u64 {
        let [high, low] = self.trace;
        if low == 0 { high } else { low }
    }

    /// Where it stands in its file.
    pub fn offset(&self) -> u64 {
        let mut bytes = [0; 8];
        bytes[..6].copy_from_slice(&self.offset);
        u64::from_le_bytes(bytes)
    }

    pub fn set_offset(&mut self, offset: u64) {
        self.offset.copy_from_slice(&offset.to_le_bytes()[..6]);
    }
}

#[derive(Default)]
struct Bucket {
    open: Vec<Span>,
    held: Vec<Vec<Span>>,
    /// The offsets of its other chunks.
    spilled: Vec<u64>,
    length: usize,
    last_trace: u64,
    has_many_traces: bool,
}

pub struct SpanStore {
    /// The last [`BUCKETS`] of them are being filled.
    buckets: Vec<Bucket>,
    hasher: RandomState,
    chunk_length: usize,
    /// How many more chunks may stay in memory.
    room: usize,
    spill: Spill,
}

impl SpanStore {
    pub fn new(memory: usize) -> Self {
        let spans = memory / size_of::<Span>();
        let chunk_length = (spans / 4 / BUCKETS).clamp(4, LONGEST_CHUNK);
        let (buckets, hasher, spill) = Default::default();
        let room = (spans / chunk_length).saturating_sub(BUCKETS);
        Self { buckets, hasher, chunk_length, room, spill }
    }

    pub fn add(&mut self, spans: &[Span]) -> Result<()> {
        if self.buckets.is_empty() {
            self.begin_dealing();
        }
        let first = self.buckets.len() - BUCKETS;
        for span in spans {
            let trace = span.short_trace_id();
            let hash = self.hasher.hash_one(trace) as usize;
            let bucket = &mut self.buckets[first + hash % BUCKETS];
            bucket.has_many_traces |= bucket.length > 0 && bucket.last_trace != trace;
            (bucket.last_trace, bucket.length) = (trace, bucket.length + 1);
            if bucket.open.len() == self.chunk_length {
                if self.room > 0 {
                    self.room -= 1;
                    bucket.held.push(std::mem::take(&mut bucket.open));
                    limits::reserve(&mut bucket.open, self.chunk_length)?;
                } else {
                    bucket.spilled.push(self.spill.end());
                    self.spill.append(&bucket.open)?;
                    bucket.open.clear();
                }
            }
            bucket.open.push(*span);
        }
        Ok(())
    }

    fn begin_dealing(&mut self) {
        self.hasher = RandomState::default();
        self.buckets.resize_with(self.buckets.len() + BUCKETS, Bucket::default);
    }

    /// Makes `spans` some whole traces, in no order: at most `most` spans, or else a single trace.
    /// False where none is left. Nothing may be added after this.
    pub fn take_traces(&mut self, most: usize, spans: &mut Vec<Span>) -> Result<bool> {
        spans.clear();
        while let Some(bucket) = self.buckets.pop() {
            if bucket.has_many_traces && bucket.length > most.min(TRACE_SPANS.most) {
                self.begin_dealing();
                self.for_each_chunk(bucket, Self::add)?;
            } else if bucket.length > 0 {
                TRACE_SPANS.check(bucket.length)?;
                limits::reserve(spans, bucket.length)?;
                self.for_each_chunk(bucket, |_, chunk| {
                    spans.extend_from_slice(chunk);
                    Ok(())
                })?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn for_each_chunk(
        &mut self,
        Bucket { open: mut chunk, held, spilled, .. }: Bucket,
        mut visit: impl FnMut(&mut Self, &[Span]) -> Result<()>,
    ) -> Result<()> {
        visit(self, &chunk)?;
        for chunk in held {
            visit(self, &chunk)?;
            self.room += 1;
        }
        for offset in spilled {
            self.spill.read(offset, self.chunk_length, &mut chunk)?;
            visit(self, &chunk)?;
        }
        Ok(())
    }
}
