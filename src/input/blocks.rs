//! Parses blocks side by side and hands them on in order.
//!
//! Every thread runs the same loop, so a block stays in the cache of the core that read it:
//!
//! ```text
//! thread 1:  read 0 | parse 0 ....... | absorb 0 | read 2 | parse 2 ...
//! thread 2:           read 1 | parse 1 ....... | absorb 1 | read 3 | ...
//! ```
//!
//! Only one thread reads (and inflates) at a time, and only one absorbs.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use super::Source;
use crate::base::error::{Error, Result};
use crate::base::limits::{self, EVENT_BYTES};
use crate::base::options::Resources;
use crate::base::progress::{Progress, Stage};
use crate::base::threads::{self, lock};

pub(crate) struct Block<'a> {
    pub bytes: &'a [u8],
    pub offset: u64,
    pub is_last: bool,
    /// The last block of a compressed stream that stops short.
    pub is_cut: bool,
}

pub(crate) enum Flow {
    More,
    /// Read no further. Blocks that are under way are still absorbed.
    Enough,
}

/// The part of a format's reader that each thread has a copy of.
pub(crate) trait Stages {
    /// Where the last whole item ends in `bytes`, or `None` to see more first.
    fn boundary(bytes: &[u8]) -> Option<usize>;

    fn parse(&mut self, block: &Block<'_>);
}

/// Runs `source` through parsers made by `new_parser`. `absorb` gets each parser, with the block
/// that it has just parsed, in the order of the input.
pub(crate) fn in_blocks<P: Stages>(
    source: &mut Source<'_>,
    resources: &Resources,
    new_parser: impl Fn() -> P + Sync,
    absorb: impl FnMut(&mut P, &Block<'_>) -> Result<Flow> + Send,
) -> Result<()> {
    let is_small = source.is_exhausted() && source.buffered().len() <= resources.block_size;
    let jobs = if is_small { 1 } else { resources.jobs() };
    let block_size = if is_small { source.buffered().len() + 1 } else { resources.block_size };
    let line = Line {
        reading: Mutex::new((source, 0)),
        absorbing: Mutex::new((absorb, None)),
        turn: AtomicU64::new(0),
        turn_changed: Condvar::new(),
        is_stopped: AtomicBool::new(false),
        block_size,
        progress: &resources.progress,
    };
    threads::run(jobs, || line.work(new_parser()));
    lock(&line.absorbing).1.take().map_or(Ok(()), Err)
}

struct Line<'s, 'a, A> {
    /// The stream and the number of its next block.
    reading: Mutex<(&'s mut Source<'a>, u64)>,
    absorbing: Mutex<(A, Option<Error>)>,
    turn: AtomicU64,
    turn_changed: Condvar,
    is_stopped: AtomicBool,
    block_size: usize,
    progress: &'s Progress,
}

/// Waits are mostly shorter than it takes to wake a sleeping thread, so spin for a while first.
fn spin_until<T>(mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    const ATTEMPTS: usize = 400;
    (0..ATTEMPTS).find_map(|_| attempt().or_else(|| (thread::yield_now(), None).1))
}

impl<A> Line<'_, '_, A> {
    fn work<P: Stages>(&self, mut parser: P)
    where
        A: FnMut(&mut P, &Block<'_>) -> Result<Flow>,
    {
        let mut buffer = Vec::new();
        while let Some((number, block)) = self.read::<P>(&mut buffer) {
            // Passes the turn on however this round ends, so that no thread waits for ever.
            let turn = Turn { line: self, number };
            if let Ok(block) = &block {
                self.progress.timed(Stage::Parse, || parser.parse(block));
            }
            let (absorb, failure) = &mut *turn.wait();
            if failure.is_none() {
                let flow = self.progress.timed(Stage::Absorb, || absorb(&mut parser, &block?));
                if !matches!(flow, Ok(Flow::More)) {
                    self.is_stopped.store(true, Ordering::Relaxed);
                }
                *failure = flow.err();
            }
        }
    }

    fn read<'b, P: Stages>(&self, buffer: &'b mut Vec<u8>) -> Option<(u64, Result<Block<'b>>)> {
        let (source, next_number) = &mut *spin_until(|| self.reading.try_lock().ok())
            .unwrap_or_else(|| lock(&self.reading));
        if self.is_stopped.load(Ordering::Relaxed) {
            return None;
        }
        let block =
            self.progress.timed(Stage::Read, || read_block::<P>(source, buffer, self.block_size));
        if !block.as_ref().is_ok_and(|block| !block.is_last) {
            self.is_stopped.store(true, Ordering::Relaxed);
        }
        *next_number += 1;
        Some((*next_number - 1, block))
    }
}

struct Turn<'l, 's, 'a, A> {
    line: &'l Line<'s, 'a, A>,
    number: u64,
}

impl<A> Turn<'_, '_, '_, A> {
    fn wait(&self) -> MutexGuard<'_, (A, Option<Error>)> {
        let has_come = || self.line.turn.load(Ordering::Acquire) >= self.number;
        spin_until(|| has_come().then_some(()));
        let guard = self.line.turn_changed.wait_while(lock(&self.line.absorbing), |_| !has_come());
        guard.unwrap_or_else(PoisonError::into_inner)
    }
}

impl<A> Drop for Turn<'_, '_, '_, A> {
    fn drop(&mut self) {
        let guard = self.wait();
        self.line.turn.store(self.number + 1, Ordering::Release);
        drop(guard);
        self.line.turn_changed.notify_all();
    }
}

fn read_block<'b, P: Stages>(
    source: &mut Source<'_>,
    buffer: &'b mut Vec<u8>,
    block_size: usize,
) -> Result<Block<'b>> {
    let offset = source.offset();
    let start = source.position();
    let (mut filled, mut wanted) = (0, block_size);
    loop {
        limits::lengthen(buffer, wanted, 0)?;
        filled += source.take_into(&mut buffer[filled..wanted])?;
        if filled < wanted {
            let is_cut = source.was_cut();
            return Ok(Block { bytes: &buffer[..filled], offset, is_last: true, is_cut });
        }
        if let Some(end) = P::boundary(&buffer[..filled]) {
            source.unread(&buffer[end..filled]);
            return Ok(Block { bytes: &buffer[..end], offset, is_last: false, is_cut: false });
        }
        EVENT_BYTES.check(filled).map_err(|error| error.at(start))?;
        wanted = (2 * wanted).min(EVENT_BYTES.most + 1);
    }
}
