//! The fast path: a block whose records nest by themselves becomes events on the thread that read
//! it. Any other block is only decoded there, and goes through the [`Stack`].

use std::mem::replace;

use super::record::{DEPTHS, Item, Record, SIZE};
use super::scheduling::Pause;
use super::stack::{Frame, Stack};
use super::thread::{AddressCache, LEAD, Thread};
use selftime_core::base::error::Result;
use selftime_core::base::ids::SymbolId;
use selftime_core::collect::Trace;
use selftime_core::input::{Block, BlockParser};
use selftime_core::order::{Batch, Event, Kind};

/// What a block does to the stack.
#[derive(Default)]
pub(super) struct Stretch {
    /// With its position.
    pub first: Option<(Record, u64)>,
    /// The time of the last record.
    pub end: i64,
    /// The addresses and symbols of the exits whose entries lie before the block.
    pub closed: Vec<(u64, SymbolId)>,
    pub opened: Vec<Frame>,
}

pub(super) struct Parser<'a> {
    thread: &'a Thread<'a>,
    pauses: &'a [Pause],
    /// No later record is taken.
    until: i64,
    pub has_met_limit: bool,
    fast_paths: bool,
    addresses: AddressCache,
    /// Whether the block is in `stretch` and `batch`, or else in `items`.
    is_regular: bool,
    stretch: Stretch,
    batch: Batch,
    /// Scratch buffer, on the way to `batch`.
    events: Vec<Event>,
    /// With their positions.
    items: Vec<(Item, u64)>,
}

impl BlockParser for Parser<'_> {
    fn guess_boundary(&self, bytes: &[u8]) -> Option<usize> {
        self.thread.decoder.last_boundary(bytes)
    }

    fn parse(&mut self, block: &Block<'_>) -> usize {
        self.has_met_limit = false;
        let taken = if self.fast_paths { self.take_regular(block) } else { None };
        self.is_regular = taken.is_some();
        taken.unwrap_or_else(|| self.decode(block))
    }

    fn follow_up(&mut self) -> Result<()> {
        self.batch.follow_up()
    }
}

impl<'a> Parser<'a> {
    pub fn new(thread: &'a Thread<'a>, pauses: &'a [Pause], until: i64, fast_paths: bool) -> Self {
        let (has_met_limit, addresses, is_regular, stretch, batch, events, items) =
            Default::default();
        Self {
            thread,
            pauses,
            until,
            has_met_limit,
            fast_paths,
            addresses,
            is_regular,
            stretch,
            batch,
            events,
            items,
        }
    }

    /// `block` is what [`parse`](BlockParser::parse) has just taken.
    pub fn hand_over(
        &mut self,
        block: &Block<'_>,
        stack: &mut Stack<'_>,
        trace: &mut Trace,
    ) -> Result<()> {
        if self.is_regular {
            if stack.join(&self.stretch, trace)? {
                return trace.absorb(&mut self.batch);
            }
            self.decode(&Block { is_last: true, ..*block });
        }
        self.items.iter().try_for_each(|&(item, position)| stack.take(item, position, trace))?;
        stack.flush(trace)
    }

    fn decode(&mut self, block: &Block<'_>) -> usize {
        self.items.clear();
        let mut offset = 0;
        while let Some((item, size)) = self.thread.decoder.item(block.bytes, offset, block.is_last)
        {
            if matches!(item, Item::Edge(record) if record.time > self.until) {
                self.has_met_limit = true;
                break;
            }
            self.items.push((item, LEAD + block.offset + offset as u64));
            offset += size;
        }
        offset
    }

    /// `None` where depth jumps or starts again, time falls, the layout changes, or anything is lost
    /// or damaged.
    fn take_regular(&mut self, block: &Block<'_>) -> Option<usize> {
        let Self { thread, addresses, batch, events, stretch, .. } = self;
        let (decoder, start) = (thread.decoder, LEAD + block.offset);
        batch.clear();
        events.clear();
        stretch.closed.clear();
        let (Item::Edge(first), _) = decoder.item(block.bytes, 0, block.is_last)? else {
            return None;
        };
        addresses.set_layout(thread.layout(first.time));
        let latest = self.until.min(addresses.layout.end - 1).min(*decoder.times.end());
        let mut pauses = &self.pauses[self.pauses.partition_point(|it| it.start < first.time)..];
        let quiet_until =
            |pauses: &[Pause]| pauses.first().map_or(latest, |it| it.start.min(latest));
        let mut next_stop = quiet_until(pauses);

        // By depth, the address and the event of the latest record. With these in place of a stack,
        // nothing branches on entry or exit, which come in no order that could be predicted.
        let mut latest_at = [(0, 0); DEPTHS];
        let (mut offset, mut now, mut depth) = (0, first.time, first.depth_before());
        let mut least_depth = depth;
        while let Some(record) = Record::at(block.bytes, offset) {
            let position = start + offset as u64;
            if record.is_bare_edge() {
                offset += SIZE;
            } else {
                let Some((item, size)) = decoder.item(block.bytes, offset, block.is_last) else {
                    break;
                };
                offset += size;
                match item {
                    Item::Edge(_) => {}
                    Item::Event => continue,
                    Item::Lost(_) | Item::Damage => return None,
                }
            }
            if record.time < now || record.depth_before() != depth {
                return None;
            }
            (now, depth) = (record.time, record.depth_after());
            if now > next_stop {
                // At depth 0 a pause lies in no call, unless the depths have started again.
                if now > latest || record.depth_before() == 0 {
                    return None;
                }
                while let Some(pause) = pauses.split_first().filter(|it| it.0.start < now) {
                    events.extend(thread.pause_edges(pause.0, now, position));
                    pauses = pause.1;
                }
                next_stop = quiet_until(pauses);
            }
            let address = record.address();
            let symbol = addresses.symbol(address, decoder.modules).ok()?;
            let (entered, _) = replace(&mut latest_at[record.depth()], (address, events.len()));
            if depth < least_depth {
                least_depth = depth;
                stretch.closed.push((address, symbol));
            } else if (entered ^ address) * u64::from(record.is_exit()) != 0 {
                return None;
            }
            let kind = if record.is_exit() { Kind::End } else { Kind::Begin };
            events.push(thread.edge(kind, symbol, now, position));
        }
        let opened = latest_at[least_depth..depth].iter().map(|&(address, event)| {
            let event = events[event];
            Frame {
                symbol: Some(event.symbol),
                address,
                start: event.time,
                position: event.position(),
            }
        });
        (stretch.first, stretch.end, stretch.opened) =
            (Some((first, start)), now, opened.collect());
        batch.fill(events);
        batch.seal();
        Some(offset)
    }
}
