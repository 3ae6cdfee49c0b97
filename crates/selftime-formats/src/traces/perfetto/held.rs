//! Marks that wait for the end of the file, in a temporary file once they are many.

use selftime_core::base::error::Result;
use selftime_core::base::options::Resources;
use selftime_core::collect::Trace;
use selftime_core::input::{Block, BlockParser, Flow, Source, in_blocks};
use selftime_core::order::{Batch, Event, Spill};

const IN_MEMORY: usize = 8 << 20;

pub(super) struct HeldEdges(Spill);

impl Default for HeldEdges {
    fn default() -> Self {
        Self(Spill::holding(IN_MEMORY))
    }
}

impl HeldEdges {
    #[inline(always)]
    pub fn push(&mut self, edge: Event) -> Result<()> {
        self.0.append(&[edge])
    }

    /// Gives the trace each edge from its track's start on, and says how many were earlier.
    pub fn release(self, trace: &mut Trace, starts: &[i64], resources: &Resources) -> Result<u64> {
        let new_parser = || EdgeParser { starts, batch: Batch::default(), early: 0 };
        let (mut source, mut early) = (Source::spilled(&self.0, 0..self.0.end(), 0), 0);
        // Then a short one is known to need no threads.
        source.peek(1)?;
        in_blocks(&mut source, resources, new_parser, |parser, _| {
            early += parser.early;
            trace.absorb(&mut parser.batch).map(|()| Flow::More)
        })?;
        Ok(early)
    }
}

struct EdgeParser<'a> {
    starts: &'a [i64],
    batch: Batch,
    early: u64,
}

impl BlockParser for EdgeParser<'_> {
    const IS_FRAMED: bool = true;

    fn guess_boundary(&self, bytes: &[u8]) -> Option<usize> {
        Some(bytes.len().next_multiple_of(size_of::<Event>()))
    }

    fn parse(&mut self, block: &Block<'_>) -> usize {
        self.batch.clear();
        self.early = 0;
        let records = block.bytes.chunks_exact(size_of::<Event>());
        let taken = block.bytes.len() - records.remainder().len();
        for edge in records.map(bytemuck::pod_read_unaligned::<Event>) {
            match edge.time < self.starts[edge.track] {
                true => self.early += 1,
                false => self.batch.push(edge),
            }
        }
        self.batch.seal();
        taken
    }

    fn follow_up(&mut self) -> Result<()> {
        self.batch.follow_up()
    }
}

pub(super) struct MarkText<'a> {
    pub machine: u32,
    pub time: i64,
    pub position: u64,
    pub text: &'a [u8],
}

/// The machine, time and position of a mark, and the length of its text.
type Header = [u64; 4];

pub(super) struct HeldTexts(Spill);

impl Default for HeldTexts {
    fn default() -> Self {
        Self(Spill::holding(IN_MEMORY))
    }
}

impl HeldTexts {
    pub fn push(&mut self, MarkText { machine, time, position, text }: MarkText<'_>) -> Result<()> {
        let header: Header = [machine.into(), time as u64, position, text.len() as u64];
        self.0.append(&header)?;
        self.0.append(text)
    }

    pub fn release(self, mut take: impl FnMut(MarkText<'_>) -> Result<()>) -> Result<()> {
        const HEADER: usize = size_of::<Header>();
        let mut source = Source::spilled(&self.0, 0..self.0.end(), 0);
        while let Some(header) = source.peek(HEADER)?.get(..HEADER) {
            let [machine, time, position, length]: Header = bytemuck::pod_read_unaligned(header);
            let end = HEADER + length as usize;
            let Some(text) = source.peek(end)?.get(HEADER..end) else { break };
            take(MarkText { machine: machine as u32, time: time as i64, position, text })?;
            source.consume(end);
        }
        Ok(())
    }
}
