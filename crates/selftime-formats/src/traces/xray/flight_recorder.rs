//! Flight-recorder mode: buffers, each of one thread, in no particular order.
//!
//! ```text
//! buffer      | extent | thread | wall time | process | calls and other metadata ...
//! metadata    | 1: 1 bit | kind: 7 bits | 15 bytes |
//! call        | 0: 1 bit | kind: 3 bits | id: 28 bits | cycles since the last record: 32 bits |
//! ```

use super::events::Events;
use super::field;
use selftime_core::base::error::Position;
use selftime_core::input::Block;

pub(super) const VERSION: u16 = 5;

const CALL_SIZE: usize = 8;
const METADATA_SIZE: usize = 16;

/// The first byte of a metadata record.
const fn metadata(kind: u8) -> u8 {
    kind << 1 | 1
}

const THREAD: u8 = metadata(0);
const NEW_CPU: u8 = metadata(2);
const FULL_CYCLES: u8 = metadata(3);
const WALL_TIME: u8 = metadata(4);
const CUSTOM_EVENT: u8 = metadata(5);
const ARGUMENT: u8 = metadata(6);
const EXTENT: u8 = metadata(7);
const TYPED_EVENT: u8 = metadata(8);
const PROCESS: u8 = metadata(9);

const PREAMBLE: [u8; 4] = [EXTENT, THREAD, WALL_TIME, PROCESS];
const PREAMBLE_SIZE: usize = PREAMBLE.len() * METADATA_SIZE;

pub(super) fn starts_with_buffer(bytes: &[u8]) -> bool {
    bytes.len() >= PREAMBLE_SIZE && bytes.iter().step_by(METADATA_SIZE).take(4).eq(&PREAMBLE)
}

pub(super) fn last_buffer(bytes: &[u8]) -> Option<usize> {
    memchr::memrchr_iter(EXTENT, bytes).find(|&at| starts_with_buffer(&bytes[at..]))
}

fn first_buffer(bytes: &[u8]) -> Option<usize> {
    memchr::memchr_iter(EXTENT, bytes).find(|&at| starts_with_buffer(&bytes[at..]))
}

/// The first record of the buffer that `bytes`, which lie at `offset`, start with.
fn preamble(bytes: &[u8], offset: u64, buffer_size: u64) -> Option<Place> {
    let value = |record| field(bytes, record * METADATA_SIZE + 1).map(u32::from_le_bytes);
    let extent = u64::from_le_bytes(field(bytes, 1)?);
    let buffer_end = (offset + METADATA_SIZE as u64).checked_add(extent)?;
    let offset = offset + PREAMBLE_SIZE as u64;
    let is_valid = starts_with_buffer(bytes) && extent <= buffer_size && offset <= buffer_end;
    is_valid.then_some(Place { offset, buffer_end, thread: [value(3)?, value(1)?], cycles: None })
}

/// A place within a buffer, with all that is needed to read on from there.
#[derive(Clone, Copy)]
pub(super) struct Place {
    offset: u64,
    buffer_end: u64,
    thread: [u32; 2],
    cycles: Option<u64>,
}

/// Gives how many bytes it has taken, and the place after them if that is within a buffer, which
/// may be far longer than a block. Some bytes are then always left over, so the next block is
/// parsed again behind them, with that place as `left_off`.
pub(super) fn parse(
    block: &Block<'_>,
    buffer_size: u64,
    left_off: Option<Place>,
    events: &mut Events<'_>,
) -> (usize, Option<Place>) {
    let (mut taken, mut left_off) = (0, left_off.filter(|place| place.offset == block.offset));
    let index = |offset: u64| usize::try_from(offset - block.offset).unwrap_or(usize::MAX);
    while let rest = &block.bytes[taken..]
        && (left_off.is_some() || rest.len() >= PREAMBLE_SIZE)
    {
        let offset = block.offset + taken as u64;
        let Some(mut place) = left_off.take().or_else(|| preamble(rest, offset, buffer_size))
        else {
            let next = first_buffer(&rest[1..]).map(|at| at + 1);
            let Some(next) = next.or(block.is_last.then_some(rest.len())) else { break };
            events.report_invalid(offset);
            taken += next;
            continue;
        };
        let (first, end) = (index(place.offset), index(place.buffer_end));
        if end > block.bytes.len() && !block.is_last {
            let Some(records) = block.bytes.get(first..block.bytes.len() - 1) else { break };
            parse_records(records, &mut place, events);
            return (index(place.offset), Some(place));
        }
        taken = end.min(block.bytes.len());
        parse_records(&block.bytes[first..taken], &mut place, events);
        if end > taken {
            events.problems.report_truncation(Position::Byte(place.offset));
        } else if place.offset < place.buffer_end {
            events.report_invalid(place.offset);
        }
    }
    (taken, None)
}

/// Stops at the first record that it cannot read, since each time builds on the one before.
fn parse_records(records: &[u8], place: &mut Place, events: &mut Events<'_>) {
    let track = events.track(place.thread);
    let (mut at, mut cycles) = (0, place.cycles);
    while let Some(word) = field(records, at).map(u64::from_le_bytes) {
        if word & 1 == 1 {
            let Some(size) = take_metadata(&records[at..], &mut cycles) else { break };
            at += size;
            continue;
        }
        let (kind, id, step) = ((word as u8 >> 1) % 8, word as u32 >> 4, word >> 32);
        let Some(now) = cycles.as_mut().filter(|_| id != 0 && Events::is_kind(kind)) else { break };
        *now = now.wrapping_add(step);
        events.add(track, kind, id, *now, place.offset + at as u64);
        at += CALL_SIZE;
    }
    (place.offset, place.cycles) = (place.offset + at as u64, cycles);
}

/// Gives the size of the record and of what it carries.
fn take_metadata(bytes: &[u8], cycles: &mut Option<u64>) -> Option<usize> {
    let [kind, body @ ..] = field::<METADATA_SIZE>(bytes, 0)?;
    match kind {
        NEW_CPU => *cycles = Some(u64::from_le_bytes(field(&body, size_of::<u16>())?)),
        FULL_CYCLES => *cycles = Some(u64::from_le_bytes(field(&body, 0)?)),
        ARGUMENT => {}
        CUSTOM_EVENT | TYPED_EVENT => {
            let [length, step] = [0, 4].map(|at| field(&body, at).map(u32::from_le_bytes));
            let size =
                METADATA_SIZE.checked_add(length? as usize).filter(|&it| it <= bytes.len())?;
            *cycles = Some((*cycles)?.wrapping_add(step?.into()));
            return Some(size);
        }
        _ => return None,
    }
    Some(METADATA_SIZE)
}
