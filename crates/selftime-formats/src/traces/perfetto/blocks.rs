//! Packets on all cores: all that can be done to them without knowing those before.

use super::bundle::Bundle;
use super::fast_path::{self, PlainEvent};
use super::packet::{LONGEST_HEADER, Packet, header, packet_at, split_packet};
use super::reader::Reader;
use super::schema::trace_packet;
use super::shapes::Shapes;
use crate::scan::cache::Cache;
use selftime_core::base::error::Result;
use selftime_core::base::ids::SymbolId;
use selftime_core::base::limits::EVENT_BYTES;
use selftime_core::base::vectors::widest;
use selftime_core::collect::SymbolTable;
use selftime_core::input::{Block, BlockParser, Flow, Source, in_blocks};
use selftime_core::order::Batch;

const MOST_INFLATED: usize = 16 << 20;
/// About how much memory a byte of packets takes on its way to being packed.
const GROWTH: usize = 4;

/// Reads up to the first packet that is broken or cut.
pub(super) fn read(source: &mut Source<'_>, reader: &mut Reader<'_>) -> Result<()> {
    let (resources, symbols) = (&reader.options.resources, reader.trace.symbols.clone());
    let needs_whole_events = reader.options.cpu_time || !symbols.attributes().is_empty();
    let new_parser = || Parser {
        memory: Memory::new(&symbols, needs_whole_events),
        decoded: Decoded::default(),
        room: (resources.memory / resources.jobs() / GROWTH).min(MOST_INFLATED),
        is_stuck: false,
        batch: Batch::default(),
    };
    in_blocks(source, resources, new_parser, |parser, block| {
        std::mem::swap(&mut reader.batch, &mut parser.batch);
        parser.decoded.apply(reader, block.bytes, Some(block.offset))?;
        std::mem::swap(&mut reader.batch, &mut parser.batch);
        reader.trace.absorb(&mut parser.batch)?;
        Ok(if parser.is_stuck { Flow::Enough } else { Flow::More })
    })?;
    Ok(())
}

/// What a thread has met: the symbols of names, and the shapes of packets.
struct Memory<'a> {
    symbols: &'a SymbolTable,
    cache: Cache<SymbolId>,
    shapes: Shapes,
    /// A name is not all that is wanted of an event, so none takes the fast path.
    needs_whole_events: bool,
}

impl<'a> Memory<'a> {
    fn new(symbols: &'a SymbolTable, needs_whole_events: bool) -> Self {
        Self { symbols, cache: Cache::default(), shapes: Shapes::default(), needs_whole_events }
    }

    fn symbol(&mut self, name: &[u8]) -> Result<SymbolId> {
        match self.cache.get(name) {
            Some(symbol) => Ok(symbol),
            None => Ok(self.cache.insert(name, self.symbols.named(name)?)),
        }
    }
}

/// A run of whole packets. Plain events, being most of them, have a compact list of their own.
#[derive(Default)]
struct Decoded {
    events: Vec<PlainEvent>,
    others: Vec<OtherPacket>,
}

struct OtherPacket {
    events_before: usize,
    at: usize,
    content: Option<Box<Content>>,
}

enum Content {
    Bundle(Bundle),
    Inflated(Vec<u8>, Decoded),
}

impl Decoded {
    /// Says how many bytes are whole packets. `room` is what compressed ones may inflate to.
    fn decode(&mut self, bytes: &[u8], memory: &mut Memory<'_>, mut room: usize) -> usize {
        self.events.clear();
        self.others.clear();
        let mut at = 0;
        loop {
            if !memory.shapes.is_empty() {
                at = widest(
                    #[inline(always)]
                    || self.take_known_shapes(bytes, at, &memory.shapes),
                );
            }
            let Some(packet) = packet_at(bytes, at).filter(|it| it.len() <= EVENT_BYTES.most)
            else {
                return at;
            };
            if !memory.needs_whole_events
                && let Some(event) =
                    fast_path::decode(&bytes[packet.clone()], |name| memory.symbol(name).ok())
            {
                memory.shapes.learn(bytes, packet.clone(), &event);
                self.events.push(PlainEvent { at: at as u32, ..event });
            } else {
                let content = Content::of(&bytes[packet.clone()], memory, &mut room).map(Box::new);
                self.others.push(OtherPacket { events_before: self.events.len(), at, content });
            }
            at = packet.end;
        }
    }

    /// Takes packets as long as their shape is known, and says where it has stopped.
    #[inline(always)]
    fn take_known_shapes(&mut self, bytes: &[u8], mut at: usize, shapes: &Shapes) -> usize {
        while let Some(packet) = packet_at(bytes, at)
            && let Some(event) = shapes.decode(bytes, packet.clone(), &mut self.events)
        {
            (event.at, at) = (at as u32, packet.end);
        }
        at
    }

    /// `offset` is that of `bytes` in the file; inflated ones have none.
    fn apply(&self, reader: &mut Reader<'_>, bytes: &[u8], offset: Option<u64>) -> Result<()> {
        let mut taken = 0;
        for other in &self.others {
            reader.take_plain_events(&self.events[taken..other.events_before], bytes, offset)?;
            taken = other.events_before;
            reader.move_to(offset.map(|offset| offset + other.at as u64));
            let bundle = match other.content.as_deref() {
                Some(Content::Inflated(bytes, inner)) => {
                    inner.apply(reader, bytes, None)?;
                    continue;
                }
                Some(Content::Bundle(bundle)) => Some(bundle),
                None => None,
            };
            let (packet, _) = split_packet(&bytes[other.at..]).unwrap_or_default();
            reader.take_packet(packet, bundle, offset.is_none())?;
        }
        reader.take_plain_events(&self.events[taken..], bytes, offset)
    }
}

impl Content {
    /// `None` leaves all the work, and the reporting of damage, to the plain path.
    #[inline(never)]
    fn of(packet: &[u8], memory: &mut Memory<'_>, room: &mut usize) -> Option<Self> {
        let packet = Packet::decode(packet).ok()?;
        let content = packet.content?;
        if content.number == trace_packet::FTRACE_EVENTS {
            return Bundle::decode(content.bytes, |name| memory.symbol(name))
                .ok()
                .map(Self::Bundle);
        }
        let mut source = packet.inner_packets().filter(|_| *room > 0)?.ok()?;
        let mut bytes = Vec::new();
        while !source.peek(1).ok()?.is_empty() {
            let length = source.buffered().len();
            *room = room.saturating_sub(length);
            bytes.extend_from_slice(Some(source.buffered()).filter(|_| *room > 0)?);
            source.consume(length);
        }
        // Very short packets would take many times their size once decoded.
        let packets = std::iter::successors(split_packet(&bytes), |(_, rest)| split_packet(rest));
        *room = room.checked_sub(packets.count() * size_of::<PlainEvent>() / GROWTH)?;
        let mut inner = Decoded::default();
        let is_whole = inner.decode(&bytes, memory, 0) == bytes.len() && !source.was_cut();
        is_whole.then_some(Self::Inflated(bytes, inner))
    }
}

struct Parser<'a> {
    memory: Memory<'a>,
    decoded: Decoded,
    /// What a block may inflate to. Compressed packets beyond that are read as a stream, in turn.
    room: usize,
    /// No further bytes would make a packet of those that were not taken.
    is_stuck: bool,
    batch: Batch,
}

impl BlockParser for Parser<'_> {
    // A packet may be as long as a block, and nothing tells its start from other bytes.
    const IS_FRAMED: bool = true;

    fn guess_boundary(&self, bytes: &[u8]) -> Option<usize> {
        let mut at = 0;
        while let Some((start, length)) = bytes.get(at..).and_then(header)
            && length <= EVENT_BYTES.most
        {
            at += start + length;
        }
        Some(at)
    }

    fn parse(&mut self, block: &Block<'_>) -> usize {
        let taken = self.decoded.decode(block.bytes, &mut self.memory, self.room);
        let rest = &block.bytes[taken..];
        self.is_stuck = header(rest)
            .map_or(rest.len() >= LONGEST_HEADER, |(_, length)| length > EVENT_BYTES.most);
        taken
    }

    fn follow_up(&mut self) -> Result<()> {
        self.batch.follow_up()
    }
}
