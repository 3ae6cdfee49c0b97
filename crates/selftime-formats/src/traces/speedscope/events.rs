//! The `events` of one profile, on all cores.

use super::fast_path::Layout;
use super::unit_error;
use crate::scan::json::{self, Flaw, Step};
use selftime_core::base::error::{Position, Result};
use selftime_core::base::ids::{SymbolId, TrackId};
use selftime_core::base::options::Resources;
use selftime_core::base::problem::{ProblemKind, Problems};
use selftime_core::base::time;
use selftime_core::collect::Trace;
use selftime_core::input::{Block, BlockParser, Flow, Source, in_blocks};
use selftime_core::order::{Batch, Event, Kind};

/// What must be known before an event can be read.
#[derive(Clone, Copy)]
pub(super) struct Profile<'a> {
    pub track: TrackId,
    /// The power of ten from its unit to nanoseconds. Without a unit it counts ticks.
    pub exponent: Option<u32>,
    /// The symbol of each frame.
    pub frames: &'a [SymbolId],
}

impl Profile<'_> {
    /// Reads from the `[` to after the `]`.
    pub fn read_events(
        self,
        source: &mut Source<'_>,
        trace: &mut Trace,
        resources: &Resources,
    ) -> Step<()> {
        json::expect(source, b'[')?;
        let new_parser = || Parser::new(self, resources.fast_paths);

        // A file may hold thousands of small profiles, and none of them is worth a thread.
        let (mut parser, buffered) = (new_parser(), source.buffered());
        let taken = parser.parse(&Block {
            bytes: &buffered[..buffered.len().min(resources.block_size)],
            offset: source.offset(),
            is_last: false,
            is_cut: false,
        });
        source.consume(taken);
        if matches!(parser.hand_over(trace)?, Flow::More) {
            in_blocks(source, resources, new_parser, |parser, _| parser.hand_over(trace))?;
        }

        // What has stopped the parsers, if not the bracket, is cut off or no JSON. This says which.
        if !matches!(json::next_byte(source)?, b']' | b'}') {
            json::with_value(source, |_| ())?;
        }
        json::expect(source, b']')
    }
}

struct Parser<'a> {
    profile: Profile<'a>,
    uses_fast_path: bool,
    layout: Option<Layout>,
    batch: Batch,
    problems: Problems,
    /// What follows the bytes that were taken is no event.
    has_stopped: bool,
    /// The offset of an event whose time is a fraction of a tick.
    broken_tick: Option<u64>,
}

impl<'a> Parser<'a> {
    fn new(profile: Profile<'a>, uses_fast_path: bool) -> Self {
        Self {
            profile,
            uses_fast_path,
            layout: None,
            batch: Batch::default(),
            problems: Problems::default(),
            has_stopped: false,
            broken_tick: None,
        }
    }

    fn hand_over(&mut self, trace: &mut Trace) -> Result<Flow> {
        if let Some(offset) = self.broken_tick {
            let cause = "a profile without a unit must count whole ticks";
            return Err(unit_error(cause, Position::Byte(offset)));
        }
        trace.absorb(&mut self.batch)?;
        trace.problems.merge(std::mem::take(&mut self.problems));
        Ok(if self.has_stopped { Flow::Enough } else { Flow::More })
    }

    /// Takes the events from `at` on that have the known layout, and says where they end.
    fn take_alike(&mut self, block: &Block<'_>, mut at: usize) -> usize {
        let (Some(layout), Profile { track, frames, .. }) = (&self.layout, self.profile) else {
            return at;
        };
        while let Some(event) = layout.parse(&block.bytes[at..])
            && let Some(&symbol) = frames.get(event.frame)
        {
            let position = block.offset + at as u64;
            self.batch.push(Event::edge(event.kind, track, symbol, event.time, position));
            at = after_separators(block.bytes, at + event.length);
        }
        at
    }

    /// The plain path, for any JSON value. `None`: it is no usable event.
    fn take_any(&mut self, text: &[u8], position: u64) -> Option<()> {
        let Profile { track, exponent, frames } = self.profile;
        let [kind, frame, at] = json::pick(text, ["type", "frame", "at"]);
        if [kind, frame, at].contains(&&b"null"[..]) {
            return None;
        }
        if self.uses_fast_path {
            self.layout = Layout::of(text, [kind, frame, at], exponent);
        }
        let kind = match &*json::text(kind) {
            "O" => Kind::Begin,
            "C" => Kind::End,
            _ => return None,
        };
        // A writer that knows only floating point writes frame 0 as `0.0`.
        let frame = time::scale_decimal(frame, 0).filter(|frame| !frame.was_rounded)?;
        let symbol = *frames.get(usize::try_from(frame.value).ok()?)?;
        let time = time::scale_decimal(at, exponent.unwrap_or(0))?;
        if time.was_rounded && exponent.is_none() {
            self.broken_tick.get_or_insert(position);
        }
        self.batch.push(Event::edge(kind, track, symbol, time.value, position));
        Some(())
    }
}

#[inline(always)]
fn after_separators(bytes: &[u8], mut at: usize) -> usize {
    while bytes.get(at).is_some_and(|&byte| byte == b',' || byte <= b' ') {
        at += 1;
    }
    at
}

impl BlockParser for Parser<'_> {
    fn guess_boundary(&self, bytes: &[u8]) -> Option<usize> {
        memchr::memrchr(b'{', bytes)
    }

    fn parse(&mut self, block: &Block<'_>) -> usize {
        self.batch.clear();
        (self.problems, self.broken_tick) = (Problems::default(), None);
        let mut at = 0;
        self.has_stopped = loop {
            at = self.take_alike(block, after_separators(block.bytes, at));
            let (rest, position) = (&block.bytes[at..], block.offset + at as u64);
            match json::value_length(rest) {
                _ if matches!(rest, [b']' | b'}', ..]) => break true,
                Err(Flaw::Invalid(_)) => break true,
                Err(Flaw::Incomplete) => break false,
                Ok(length) => {
                    if self.take_any(&rest[..length], position).is_none() {
                        self.problems.report(ProblemKind::InvalidEvent, Position::Byte(position));
                    }
                    at += length;
                }
            }
        };
        self.batch.seal();
        at
    }

    fn follow_up(&mut self) -> Result<()> {
        self.batch.follow_up()
    }
}
