//! The fast path: a block whose records nest by themselves becomes events on the thread that read
//! it. Any other block is only decoded there, and goes through the [`Stack`].

use super::record::{DEPTHS, Item, Record};
use super::scheduling::Pause;
use super::stack::{Frame, Stack};
use super::thread::{AddressCache, LEAD, Thread};
use selftime_core::base::error::Result;
use selftime_core::base::ids::SymbolId;
use selftime_core::collect::Trace;
use selftime_core::input::{Block, BlockParser};
use selftime_core::order::{Batch, Kind};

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
        let (has_met_limit, addresses, is_regular, stretch, batch, items) = Default::default();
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

    /// `None` where depth jumps, time falls, the layout changes, or anything is lost or damaged.
    fn take_regular(&mut self, block: &Block<'_>) -> Option<usize> {
        let Self { thread, addresses, batch, stretch, .. } = self;
        let Stretch { closed, opened, .. } = stretch;
        let (decoder, start) = (thread.decoder, LEAD + block.offset);
        batch.clear();
        closed.clear();
        opened.clear();
        let (Item::Edge(first), _) = decoder.item(block.bytes, 0, block.is_last)? else {
            return None;
        };
        addresses.set_layout(thread.layout(first.time));
        let latest = self.until.min(addresses.layout.end - 1);
        let mut pauses = &self.pauses[self.pauses.partition_point(|it| it.start < first.time)..];
        let quiet_until =
            |pauses: &[Pause]| pauses.first().map_or(latest, |it| it.start.min(latest));
        let mut next_stop = quiet_until(pauses);

        let (mut offset, mut now, mut depth) = (0, first.time, first.depth_before());
        while let Some((item, size)) = decoder.item(block.bytes, offset, block.is_last) {
            let position = start + offset as u64;
            offset += size;
            let record = match item {
                Item::Edge(record) => record,
                Item::Event => continue,
                Item::Lost(_) | Item::Damage => return None,
            };
            if record.time < now || (record.depth_before() ^ depth) % DEPTHS != 0 {
                return None;
            }
            (now, depth) = (record.time, record.depth_after());
            if now > next_stop {
                // At depth 0 a pause lies in no call, unless the depths have started again.
                if now > latest || record.depth_before() == 0 {
                    return None;
                }
                while let Some(pause) = pauses.first().filter(|it| it.start < now) {
                    thread.add_pause(pause, now, position, batch);
                    pauses = &pauses[1..];
                }
                next_stop = quiet_until(pauses);
            }
            let address = record.address();
            if !record.is_exit() {
                let symbol = addresses.symbol(address, decoder.modules).ok()?;
                opened.push(Frame { symbol: Some(symbol), address, start: now, position });
                batch.push(thread.edge(Kind::Begin, symbol, now, position));
                continue;
            }
            let symbol = match opened.pop() {
                Some(frame) => frame.symbol.filter(|_| frame.address == address)?,
                None => {
                    let symbol = addresses.symbol(address, decoder.modules).ok()?;
                    closed.push((address, symbol));
                    symbol
                }
            };
            batch.push(thread.edge(Kind::End, symbol, now, position));
        }
        (stretch.first, stretch.end) = (Some((first, start)), now);
        batch.seal();
        Some(offset)
    }
}
