//! Parses blocks side by side and hands them on in order.
//!
//! Every thread runs the same loop, so a block stays in the cache of the core that read it. Only
//! absorbing takes turns:
//!
//! ```text
//! thread 1:  read 0 | parse 0 ....... | absorb 0 | follow up 0 | read 2 | parse 2 ...
//! thread 2:  read 1 | parse 1 ........ |          | absorb 1 | follow up 1 | read 3 ...
//! ```
//!
//! Where a block begins is a guess. It was right if the block before was taken to its last byte.
//! If not, the block is parsed again behind what was left over, so a wrong guess costs only time.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::Source;
use super::supply::{Block, Supply};
use crate::base::error::{Error, Position, Result};
use crate::base::limits::{self, EVENT_BYTES};
use crate::base::options::Resources;
use crate::base::progress::{Progress, Stage};
use crate::base::threads::{self, lock, spin_until};

pub(crate) enum Flow {
    More,
    /// Absorb no further block.
    Enough,
}

/// The part of a format's reader that each thread has one of.
pub(crate) trait BlockParser: Send {
    /// Where an item probably begins in `bytes`, as late as can be found. They may begin anywhere.
    fn guess_boundary(&self, bytes: &[u8]) -> Option<usize>;

    /// Forgets the previous block, parses the whole items that this one begins with, and says how
    /// many bytes they are. The block may not begin at an item: nothing counts until it is absorbed.
    fn parse(&mut self, block: &Block<'_>) -> usize;

    /// Work on a block that has been absorbed, which need not take turns.
    fn follow_up(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Runs `source` through parsers made by `new_parser`, and gives them back. `absorb` gets each
/// parser in the order of the input, with the bytes that it has just taken. `source` is left at the
/// first byte that was not taken.
pub(crate) fn in_blocks<P: BlockParser>(
    source: &mut Source<'_>,
    resources: &Resources,
    new_parser: impl Fn() -> P + Sync,
    absorb: impl FnMut(&mut P, &Block<'_>) -> Result<Flow> + Send,
) -> Result<Vec<P>> {
    let (offset, progress) = (source.offset(), &*resources.progress);
    let jobs =
        if Supply::is_one_block(source, resources.block_size) { 1 } else { resources.jobs() };
    let absorber = Absorber {
        absorb,
        rest: Vec::new(),
        offset,
        retry_length: 0,
        is_done: false,
        failure: None,
    };
    let pipeline = Pipeline {
        supply: Supply::new(source, resources.block_size, progress),
        absorber: Mutex::new(absorber),
        turn: AtomicU64::new(0),
        turn_changed: Condvar::new(),
        progress,
    };
    let (own, mut parsers) = threads::run(jobs, || pipeline.work(new_parser()));
    parsers.push(own);
    let absorber = pipeline.absorber.into_inner().unwrap_or_else(PoisonError::into_inner);
    absorber.failure.map_or(Ok(()), Err)?;
    match source.file() {
        Some(_) => source.seek(absorber.offset),
        None => source.unread(&absorber.rest),
    }
    Ok(parsers)
}

struct Pipeline<'s, 'a, A> {
    supply: Supply<'s, 'a>,
    absorber: Mutex<Absorber<A>>,
    /// The number of the block to absorb next.
    turn: AtomicU64,
    turn_changed: Condvar,
    progress: &'s Progress,
}

impl<A> Pipeline<'_, '_, A> {
    fn work<P: BlockParser>(&self, mut parser: P) -> P
    where
        A: FnMut(&mut P, &Block<'_>) -> Result<Flow>,
    {
        let mut buffer = Vec::new();
        while let Some((number, block)) =
            self.supply.next(&mut buffer, |bytes| parser.guess_boundary(bytes))
        {
            // Passes the turn on however this round ends, so that no thread waits for ever.
            let turn = Turn { pipeline: self, number };
            let parse = |block| (block, self.progress.timed(Stage::Parse, || parser.parse(&block)));
            let parsed = block.map(parse);
            let mut absorber = turn.wait();
            let absorbed = match absorber.failure {
                None => self.progress.timed(Stage::Absorb, || absorber.take(&mut parser, parsed?)),
                Some(_) => Ok(false),
            };
            let is_absorbed = absorbed.unwrap_or_else(|error| absorber.fail(error));
            if absorber.is_done {
                self.supply.stop();
            }
            drop((absorber, turn));
            if is_absorbed
                && let Err(error) = self.progress.timed(Stage::Walk, || parser.follow_up())
            {
                lock(&self.absorber).fail(error);
            }
        }
        parser
    }
}

struct Absorber<A> {
    absorb: A,
    /// The bytes that no parser has taken yet, and their offset.
    rest: Vec<u8>,
    offset: u64,
    /// Trying again only at twice the length keeps a huge item linear.
    retry_length: usize,
    is_done: bool,
    failure: Option<Error>,
}

impl<A> Absorber<A> {
    /// Says whether the parser's findings have been absorbed.
    fn take<P: BlockParser>(&mut self, parser: &mut P, parsed: (Block<'_>, usize)) -> Result<bool>
    where
        A: FnMut(&mut P, &Block<'_>) -> Result<Flow>,
    {
        let (mut block, mut taken) = parsed;
        let joined;
        if self.is_done || !self.rest.is_empty() {
            limits::reserve(&mut self.rest, block.bytes.len())?;
            self.rest.extend_from_slice(block.bytes);
            if self.is_done || (self.rest.len() < self.retry_length && !block.is_last) {
                return Ok(false);
            }
            joined = std::mem::take(&mut self.rest);
            block = Block { bytes: &joined, offset: self.offset, ..block };
            taken = parser.parse(&block);
        }
        let (bytes, rest) = block.bytes.split_at(taken);
        let flow = (self.absorb)(parser, &Block { bytes, ..block })?;
        self.is_done = block.is_last || matches!(flow, Flow::Enough);
        self.offset = block.offset + taken as u64;
        if matches!(flow, Flow::More) {
            EVENT_BYTES.check(rest.len()).map_err(|error| error.at(Position::Byte(self.offset)))?;
        }
        self.rest.extend_from_slice(rest);
        self.retry_length = (2 * rest.len()).min(EVENT_BYTES.most + 1);
        Ok(true)
    }

    /// Gives false: nothing has been absorbed.
    fn fail(&mut self, error: Error) -> bool {
        self.failure.get_or_insert(error);
        self.is_done = true;
        false
    }
}

struct Turn<'p, 's, 'a, A> {
    pipeline: &'p Pipeline<'s, 'a, A>,
    number: u64,
}

impl<'p, A> Turn<'p, '_, '_, A> {
    fn wait(&self) -> MutexGuard<'p, Absorber<A>> {
        let Pipeline { turn, turn_changed, absorber, .. } = self.pipeline;
        let has_come = || turn.load(Ordering::Acquire) >= self.number;
        spin_until(|| has_come().then_some(()));
        let guard = turn_changed.wait_while(lock(absorber), |_| !has_come());
        guard.unwrap_or_else(PoisonError::into_inner)
    }
}

impl<A> Drop for Turn<'_, '_, '_, A> {
    fn drop(&mut self) {
        let guard = self.wait();
        self.pipeline.turn.store(self.number + 1, Ordering::Release);
        drop(guard);
        self.pipeline.turn_changed.notify_all();
    }
}
