//! The way onto all cores for formats that are written in lines.
//!
//! A format is a [`LineParser`], of which each thread has one, and one [`Joiner`], which knows what
//! the earlier lines have held. Each block takes four steps:
//!
//! ```text
//! parse       side by side   lines to events, with the lines counted from the block's first
//! join        in order       lines get their numbers; the joiner does what needs the earlier lines
//! follow up   side by side   events that the joiner has added are summed up
//! store       in order       the trace takes the events, which any thread then walks or stores
//! ```
//!
//! Where earlier lines decide how a line reads, and seldom differently, a parser assumes what it
//! was last told. If the joiner finds that to be wrong, the block is parsed again.

mod cursor;
mod decimal;
mod findings;
mod opening;
pub(crate) mod search;

pub(crate) use self::cursor::{Line, Lines, whole_lines};
pub(crate) use self::decimal::{Digits, decimal_before};
pub(crate) use self::findings::Findings;
pub(crate) use self::opening::{Damage, LINES_SKIPPED, Opening};
use selftime_core::base::error::{Error, Result};
use selftime_core::base::options::Resources;
use selftime_core::base::threads::Turns;
use selftime_core::base::vectors::widest;
use selftime_core::collect::Trace;
use selftime_core::input::{Block, BlockParser, Flow, Source, in_blocks};

pub(crate) trait LineParser: Send {
    /// Forgets what the previous block held.
    fn clear(&mut self);

    /// The next line for [`take`](Self::take). A fast path may deal with those before it.
    #[inline(always)]
    fn next_line<'a>(&mut self, lines: &mut Lines<'a>) -> Option<Line<'a>> {
        lines.next_line()
    }

    /// A record that goes on past `line` is fetched from `lines`. Where it ends must not depend on
    /// what the parser assumes. An error is placed at `line`.
    fn take<'a>(
        &mut self,
        line: Line<'a>,
        lines: &mut Lines<'a>,
        found: &mut Findings,
    ) -> Result<()>;

    /// Work on a block that has been joined, which need not take turns.
    fn follow_up(&mut self, _: &mut Findings) {}
}

pub(crate) trait Joiner<P>: Send {
    /// Tells the parser what it could not know, and says whether it must parse its block again.
    fn correct(&self, _: &mut P) -> bool {
        false
    }

    /// Takes what a parser has kept of its block. This is the serial part, so it should be small.
    fn join(&mut self, parser: &mut P, found: &mut Findings);
}

/// Reads the rest of `source`, which comes after `lines_before` lines, into `trace`.
pub(crate) fn read<P: LineParser>(
    source: &mut Source<'_>,
    mut lines_before: u64,
    trace: &mut Trace,
    resources: &Resources,
    new_parser: impl Fn() -> P + Sync,
    joiner: &mut impl Joiner<P>,
) -> Result<()> {
    let store = Turns::new(Store { trace, failure: None });
    let new_worker = || Worker {
        parser: new_parser(),
        found: Findings::default(),
        lines: 0,
        turn: 0,
        store: &store,
    };
    let mut turn = 0;
    let read = in_blocks(source, resources, new_worker, |worker, block| {
        if joiner.correct(&mut worker.parser) {
            worker.take_lines(Lines::of_whole_lines(block));
        }
        worker.found.number_after(lines_before);
        joiner.join(&mut worker.parser, &mut worker.found);
        lines_before += worker.lines;
        worker.turn = turn;
        turn += 1;
        // A joiner that has failed in mid-block is in no state to go on.
        Ok(if worker.found.has_failed() { Flow::Enough } else { Flow::More })
    });
    // Of the errors that threads meet side by side, this is the first in the file.
    store.out_of_turn().failure.take().map_or(read.map(drop), Err)
}

struct Store<'t> {
    trace: &'t mut Trace,
    failure: Option<Error>,
}

struct Worker<'s, 't, P> {
    parser: P,
    found: Findings,
    /// How many lines its block has.
    lines: u64,
    turn: u64,
    store: &'s Turns<Store<'t>>,
}

impl<P: LineParser> Worker<'_, '_, P> {
    /// Goes on after an error, which may come of a wrong assumption. Says how many bytes it took.
    fn take_lines(&mut self, mut lines: Lines<'_>) -> usize {
        self.parser.clear();
        self.found.clear();
        widest(
            #[inline(always)]
            || {
                while let Some(line) = self.parser.next_line(&mut lines) {
                    if let Err(error) = self.parser.take(line, &mut lines, &mut self.found) {
                        self.found.fail(line.number, error);
                    }
                }
            },
        );
        self.found.batch.seal();
        self.lines = lines.count();
        lines.offset()
    }
}

impl<P: LineParser> BlockParser for Worker<'_, '_, P> {
    fn guess_boundary(&self, bytes: &[u8]) -> Option<usize> {
        memchr::memrchr(b'\n', bytes).map(|at| at + 1)
    }

    fn parse(&mut self, block: &Block<'_>) -> usize {
        self.take_lines(Lines::of(block))
    }

    fn follow_up(&mut self) -> Result<()> {
        let turn = self.store.claim(self.turn);
        self.parser.follow_up(&mut self.found);
        self.found.batch.seal();
        turn.take(|store| {
            if store.failure.is_none() {
                store.failure = self.found.move_into(store.trace).err();
            }
            // This only stops the reading: `read` gives the failure itself.
            store.failure.as_ref().map_or(Ok(()), |error| Err(Error::new(error.kind(), "")))
        })?;
        self.found.batch.follow_up()
    }
}
