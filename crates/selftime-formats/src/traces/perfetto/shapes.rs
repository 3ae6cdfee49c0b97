//! Short packets have few shapes. One whose tags and lengths are those of an earlier plain event has
//! its values in the same places, and is not decoded field by field.
//!
//! The top bits of a packet's bytes tell where its varints end, and so find the shape to check.

use std::ops::Range;

use bytemuck::cast;
use wide::{i16x8, u8x16, u16x8};

use super::fast_path::PlainEvent;
use super::schema::{trace_packet, track_event};
use crate::scan::cache::WordCache;
use crate::scan::protobuf;
use crate::scan::simd::{self, Lanes};

const LONGEST: usize = 48;
const MOST_SHAPES: usize = 1024;

/// A packet and what follows it, so that a word can be read at any `u8` offset.
type Window = [u8; 256 + 8];

struct Shape {
    bytes: [u8; LONGEST],
    /// `0xFF` for each byte that must be the same.
    fixed: [u8; LONGEST],
    /// Where each value that may differ lies.
    offsets: [u8; 4],
    /// `0x7F` for each byte of the first three, in their [`LANES`]. An absent one reads as zero.
    groups: u8x16,
    /// Has what the fixed bytes say. Its `name` is 1 if the shape has a name's id, and else 0.
    event: PlainEvent,
}

// The values that may differ.
const TIMESTAMP: usize = 0;
const SEQUENCE: usize = 1;
const NAME: usize = 2;
const KIND: usize = 3;

const LANES: [Range<usize>; 3] = [0..8, 8..12, 12..16];

/// Each from four groups of seven bits.
#[inline(always)]
fn four_varints(groups: u8x16) -> [u32; 4] {
    let groups: u16x8 = cast(groups);
    let pairs = groups & u16x8::splat(0x7F) | (groups & u16x8::splat(0x7F00)) >> 1;
    cast(cast::<_, i16x8>(pairs).dot(cast([[1_i16, 1 << 14]; 4])))
}

#[derive(Default)]
pub(super) struct Shapes {
    /// An index into `shapes`, or `usize::MAX` for packets that cannot have a shape.
    by_key: WordCache<usize>,
    shapes: Vec<Shape>,
}

/// For the packet `bytes[packet]`.
#[inline(always)]
fn window_and_key(bytes: &[u8], packet: Range<usize>) -> Option<(&Window, [u64; 2])> {
    let length = Some(packet.end - packet.start).filter(|&length| length <= LONGEST)?;
    let window: &Window = simd::chunk(bytes, packet.start)?;
    let top_bits = |at| Lanes::at(window, at).map_or(0, |it| u64::from(it.top_bits()) << at);
    let top_bits = (top_bits(0) | top_bits(16) | top_bits(32)) & !(u64::MAX << length);
    Some((window, [top_bits, length as u64]))
}

impl Shapes {
    pub fn is_empty(&self) -> bool {
        self.shapes.is_empty()
    }

    /// Adds the event of a packet that has a known shape, and gives it.
    #[inline(always)]
    pub fn decode<'a>(
        &self,
        bytes: &[u8],
        packet: Range<usize>,
        events: &'a mut Vec<PlainEvent>,
    ) -> Option<&'a mut PlainEvent> {
        let (window, key) = window_and_key(bytes, packet)?;
        let shape = self.shapes.get(self.by_key.get(key)?)?;
        if simd::differs(window.first_chunk()?, &shape.bytes, &shape.fixed) {
            return None;
        }
        let word = |value: usize| simd::word_at(window, shape.offsets[value].into());
        let ids = [word(SEQUENCE) as u32, word(NAME) as u32];
        let words = [word(TIMESTAMP).to_le_bytes(), cast(ids.map(u32::to_le_bytes))];
        let [low, high, sequence, name] = four_varints(cast::<_, u8x16>(words) & shape.groups);
        // An id of zero is not the same as none.
        if name < shape.event.name {
            return None;
        }
        events.extend_from_slice(std::slice::from_ref(&shape.event));
        let event = events.last_mut()?;
        event.timestamp = u64::from(low) | u64::from(high) << 28;
        (event.sequence, event.name, event.kind) = (sequence, name, word(KIND) as u8);
        Some(event)
    }

    /// Learns from a packet that is the plain `event`.
    #[inline(always)]
    pub fn learn(&mut self, bytes: &[u8], packet: Range<usize>, event: &PlainEvent) {
        // Events that name their track differ in more than a shape allows.
        if event.track == 0
            && !event.has_symbol
            && self.shapes.len() < MOST_SHAPES
            && let Some((window, key)) = window_and_key(bytes, packet.clone())
            && self.by_key.get(key).is_none()
        {
            let shape = Shape::of(window, packet.len(), *event);
            self.by_key.insert(key, shape.as_ref().map_or(usize::MAX, |_| self.shapes.len()));
            self.shapes.extend(shape);
        }
    }
}

impl Shape {
    /// `None` where a value is too long for its lanes, or the event spells its name or states no kind.
    #[cold]
    fn of(window: &Window, length: usize, event: PlainEvent) -> Option<Self> {
        let mut fixed = std::array::from_fn(|at| if at < length { 0xFF } else { 0 });
        let mut places: [Range<usize>; 4] = Default::default();
        let packet = values(window, 0..length)?;
        let (_, inner) = packet.iter().rfind(|(number, _)| *number == trace_packet::TRACK_EVENT)?;
        for (number, value) in values(window, inner.clone())? {
            match number {
                track_event::TYPE => places[KIND] = value,
                track_event::NAME_IID => places[NAME] = value,
                track_event::NAME => return None,
                _ => fixed[value].fill(0),
            }
        }
        for (number, value) in packet {
            match number {
                trace_packet::TIMESTAMP => places[TIMESTAMP] = value,
                trace_packet::TRUSTED_PACKET_SEQUENCE_ID => places[SEQUENCE] = value,
                trace_packet::TRUSTED_UID | trace_packet::TRUSTED_PID => fixed[value].fill(0),
                _ => {}
            }
        }
        let mut groups = [0; 16];
        for (place, lanes) in places.iter().zip(LANES) {
            groups[lanes].get_mut(..place.len())?.fill(0x7F);
        }
        places.iter().for_each(|place| fixed[place.clone()].fill(0));
        let (offsets, groups) = (places.clone().map(|it| it.start as u8), u8x16::new(groups));
        let (bytes, event) =
            (*window.first_chunk()?, PlainEvent { name: event.name.min(1), ..event });
        (places[KIND].len() == 1).then_some(Self { bytes, fixed, offsets, groups, event })
    }
}

/// The number of each field of a message, and where its value lies.
fn values(window: &Window, message: Range<usize>) -> Option<Vec<(u64, Range<usize>)>> {
    let (mut rest, mut values) = (&window[message.clone()], Vec::new());
    while !rest.is_empty() {
        let mut after_tag = rest;
        protobuf::varint(&mut after_tag)?;
        let (field, has_bytes) = protobuf::field_with_form(&mut rest)?;
        let end = message.end - rest.len();
        let start = if has_bytes { end - field.bytes.len() } else { message.end - after_tag.len() };
        values.push((field.number, start..end));
    }
    Some(values)
}

#[cfg(test)]
mod tests {
    use super::super::fast_path;
    use super::*;
    use selftime_core::base::ids::SymbolId;

    #[test]
    fn a_shape_reads_what_decoding_does() {
        // A timestamp, a sequence, flags, a uid, and a begin with a name, a category and a counter.
        const PACKET: &[u8] =
            b"\x40\x81\x82\x03\x50\x02\x68\x02\x18\x05\x5a\x09\x48\x01\x50\x81\x01\x18\x07\x60\x09";
        let (mut random, mut shapes, mut read) =
            (fastrand::Rng::with_seed(1), Shapes::default(), 0);
        for round in 0..50_000 {
            let (mut bytes, packet) =
                ([PACKET, &[0xFF; size_of::<Window>()]].concat(), 0..PACKET.len());
            for _ in 0..random.u8(..3) {
                let (any, known) = (random.u8(..), PACKET[random.usize(packet.clone())]);
                bytes[random.usize(packet.clone())] = random.choice([any, known, 0, 0x80]).unwrap();
            }
            let decoded = fast_path::decode(&bytes[packet.clone()], |_| Some(SymbolId(7)));
            if let Some(&mut event) = shapes.decode(&bytes, packet.clone(), &mut Vec::new()) {
                assert_eq!(Some(event), decoded, "{bytes:x?}");
                read += 1;
            }
            if round % 50 == 0 {
                shapes = Shapes::default();
            }
            decoded.inspect(|event| shapes.learn(&bytes, packet, event));
        }
        assert!(read > 10_000, "{read}");
    }
}
