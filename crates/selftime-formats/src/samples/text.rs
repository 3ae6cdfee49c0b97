//! The way onto all cores for samples that are written as text.
//!
//! Side by side, threads turn their blocks into stacks of symbols. Those are added up in order.

use std::ops::Range;

use crate::scan::cache::Cache;
use crate::scan::lines::Lines;
use selftime_core::base::error::{Error, Position, Result};
use selftime_core::base::ids::SymbolId;
use selftime_core::base::limits::STACK_FRAMES;
use selftime_core::base::names::Names;
use selftime_core::base::options::Resources;
use selftime_core::base::problem::ProblemKind;
use selftime_core::collect::{Samples, SymbolTable};
use selftime_core::input::{Block, BlockParser, Flow, Source, in_blocks};

/// The most places that are remembered. A file with more of them seldom repeats one.
const MOST_PLACES: usize = 1 << 16;

pub(super) trait Syntax: Sync {
    /// What a sample has beside its stack.
    type Header: Send;

    /// Where a sample probably begins in `bytes`, as late as can be found.
    fn guess_boundary(bytes: &[u8]) -> Option<usize>;

    /// Takes the whole samples of a block, and leaves the rest in `lines`.
    fn parse(&self, lines: &mut Lines<'_>, stacks: &mut Stacks<Self::Header>) -> Result<()>;

    /// `place` is whatever else tells the frame from others of its name, such as its library.
    fn symbol(&self, symbols: &SymbolTable, name: &[u8], place: &[u8]) -> Result<SymbolId>;
}

/// What one block holds. Its lines are numbered from 1.
pub(super) struct Stacks<Header> {
    /// The frames of all its samples, in the order of the file.
    pub frames: Vec<SymbolId>,
    /// Each with its range of `frames`, and its line.
    samples: Vec<(Header, Range<usize>, u64)>,
    /// Each with its line and its count.
    pub problems: Vec<(ProblemKind, u64, u64)>,
    symbols: SymbolTable,
    cache: Option<KnownFrames>,
}

/// The frames that one thread has met. Nearly every name has one place, and is the key by
/// itself; in a further place, the key is both.
#[derive(Default)]
struct KnownFrames {
    /// By key: the symbol, and the number of its place.
    symbols: Cache<(SymbolId, usize)>,
    places: Names<usize>,
    joined: Vec<u8>,
}

impl KnownFrames {
    #[inline(always)]
    fn find(&self, key: &[u8], place: &[u8]) -> Option<SymbolId> {
        let (symbol, known_place) = self.symbols.get(key)?;
        (self.places.bytes(known_place) == place).then_some(symbol)
    }

    fn find_or_add(
        &mut self,
        name: &[u8],
        place: &[u8],
        make: &dyn Fn() -> Result<SymbolId>,
    ) -> Result<SymbolId> {
        self.joined.clear();
        self.joined.extend(name);
        if self.symbols.get(name).is_some() {
            // No line holds a line break.
            self.joined.push(b'\n');
            self.joined.extend(place);
        }
        if let Some(symbol) = self.find(&self.joined, place) {
            return Ok(symbol);
        }
        let symbol = make()?;
        if self.places.len() < MOST_PLACES {
            self.symbols.insert(&self.joined, (symbol, self.places.intern(place)?));
        }
        Ok(symbol)
    }
}

impl<Header> Stacks<Header> {
    #[inline(always)]
    pub fn push_frame(&mut self, syntax: &impl Syntax, name: &[u8], place: &[u8]) -> Result<()> {
        let known = self.cache.as_ref().and_then(|cache| cache.find(name, place));
        let symbol = known.map_or_else(|| self.look_up(syntax, name, place), Ok)?;
        self.frames.push(symbol);
        Ok(())
    }

    /// Makes a sample of the frames from `first_frame` on.
    #[inline(always)]
    pub fn end_sample(&mut self, header: Header, first_frame: usize, line: u64) -> Result<()> {
        STACK_FRAMES.check(self.frames.len() - first_frame)?;
        self.samples.push((header, first_frame..self.frames.len(), line));
        Ok(())
    }

    #[cold]
    fn look_up(&mut self, syntax: &impl Syntax, name: &[u8], place: &[u8]) -> Result<SymbolId> {
        let make = || syntax.symbol(&self.symbols, name, place);
        match &mut self.cache {
            Some(cache) => cache.find_or_add(name, place, &make),
            None => make(),
        }
    }
}

struct Worker<'s, S: Syntax> {
    syntax: &'s S,
    stacks: Stacks<S::Header>,
    lines: u64,
    failure: Option<Error>,
}

impl<S: Syntax> BlockParser for Worker<'_, S> {
    fn guess_boundary(&self, bytes: &[u8]) -> Option<usize> {
        S::guess_boundary(bytes)
    }

    fn parse(&mut self, block: &Block<'_>) -> usize {
        self.stacks.frames.clear();
        self.stacks.samples.clear();
        self.stacks.problems.clear();
        let mut lines = Lines::of(block);
        self.failure = self.syntax.parse(&mut lines, &mut self.stacks).err();
        self.lines = lines.count();
        lines.offset()
    }
}

pub(super) struct Sample<'a, Header> {
    pub header: &'a Header,
    pub stack: &'a [SymbolId],
    /// The bytes to which the header's ranges refer.
    pub block: &'a [u8],
    pub position: Position,
}

/// Gives `take` each sample in the order of the file.
pub(super) fn read<'a, S: Syntax>(
    syntax: &S,
    source: &mut Source<'_>,
    samples: &mut Samples<'a>,
    resources: &Resources,
    mut take: impl FnMut(&mut Samples<'a>, Sample<'_, S::Header>) -> Result<()> + Send,
) -> Result<()> {
    let (symbols, mut lines_before) = (samples.symbols.clone(), 0);
    let new_worker = || Worker {
        syntax,
        stacks: Stacks {
            frames: Vec::new(),
            samples: Vec::new(),
            problems: Vec::new(),
            symbols: symbols.clone(),
            cache: resources.fast_paths.then(KnownFrames::default),
        },
        lines: 0,
        failure: None,
    };
    in_blocks(source, resources, new_worker, |Worker { stacks, lines, failure, .. }, block| {
        failure.take().map_or(Ok(()), Err)?;
        for &(kind, line, count) in &stacks.problems {
            samples.problems.report_many(kind, Position::Line(lines_before + line), count);
        }
        for (header, frames, line) in &stacks.samples {
            let (stack, position) =
                (&stacks.frames[frames.clone()], Position::Line(lines_before + line));
            take(samples, Sample { header, stack, block: block.bytes, position })?;
        }
        lines_before += *lines;
        Ok(Flow::More)
    })
    .map(drop)
}
