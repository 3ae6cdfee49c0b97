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

use super::Source;
use super::supply::{Block, Supply};
use crate::base::error::{Error, Position, Result};
use crate::base::limits::{self, EVENT_BYTES};
use crate::base::options::Resources;
use crate::base::progress::{Progress, Stage};
use crate::base::threads::{self, Turns};

pub enum Flow {
    More,
    /// Absorb no further block.
    Enough,
}

/// The part of a format's reader that each thread has one of.
pub trait BlockParser: Send {
    /// Whether items state their length and can only be found from the first on. Blocks are then cut
    /// in turn: `guess_boundary` gets a whole one, and may answer with a place beyond its end.
    const IS_FRAMED: bool = false;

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
pub fn in_blocks<P: BlockParser>(
    source: &mut Source<'_>,
    resources: &Resources,
    new_parser: impl Fn() -> P + Sync,
    absorb: impl FnMut(&mut P, &Block<'_>) -> Result<Flow> + Send,
) -> Result<Vec<P>> {
    let (offset, progress) = (source.offset(), &resources.progress);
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
    let (supply, absorber) =
        (Supply::new(source, resources.block_size, P::IS_FRAMED, progress), Turns::new(absorber));
    let (own, mut parsers) =
        threads::run(jobs, || work(new_parser(), &supply, &absorber, progress));
    parsers.push(own);
    let absorber = absorber.into_inner();
    absorber.failure.map_or(Ok(()), Err)?;
    match source.file() {
        Some(_) => source.seek(absorber.offset),
        None => source.unread(&absorber.rest),
    }
    Ok(parsers)
}

fn work<P: BlockParser>(
    mut parser: P,
    supply: &Supply<'_, '_>,
    absorber: &Turns<Absorber<impl FnMut(&mut P, &Block<'_>) -> Result<Flow>>>,
    progress: &Progress,
) -> P {
    let mut buffer = Vec::new();
    while let Some((number, block)) = supply.next(&mut buffer, |bytes| parser.guess_boundary(bytes))
    {
        let turn = absorber.claim(number);
        let parsed =
            block.map(|block| (block, progress.timed(Stage::Parse, || parser.parse(&block))));
        let is_absorbed = turn.take(|absorber| {
            let absorbed = match absorber.failure {
                None => progress.timed(Stage::Absorb, || absorber.take(&mut parser, parsed?)),
                Some(_) => Ok(false),
            };
            let is_absorbed = absorbed.map_err(|error| absorber.fail(error)) == Ok(true);
            if absorber.is_done {
                supply.stop();
            }
            is_absorbed
        });
        if is_absorbed && let Err(error) = progress.timed(Stage::FollowUp, || parser.follow_up()) {
            absorber.out_of_turn().fail(error);
        }
    }
    parser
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

    fn fail(&mut self, error: Error) {
        self.failure.get_or_insert(error);
        self.is_done = true;
    }
}
