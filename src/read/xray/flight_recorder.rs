//! Flight-recorder mode: buffers, each of one thread, in no particular order.
//!
//! ```text
//! buffer      | extent | thread | wall time | process | calls and other metadata ...
//! metadata    | 1: 1 bit | kind: 7 bits | 15 bytes |
//! call        | 0: 1 bit | kind: 3 bits | id: 28 bits | cycles since the last record: 32 bits |
//! ```

use super::events::Events;
use super::field;
use crate::base::error::Position;
use crate::input::Block;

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

/// The size and the pid and tid of the buffer that `bytes` start with.
fn preamble(bytes: &[u8], buffer_size: u64) -> Option<(usize, [u32; 2])> {
    let value = |record| field(bytes, record * METADATA_SIZE + 1).map(u32::from_le_bytes);
    let extent = u64::from_le_bytes(field(bytes, 1)?);
    let size = usize::try_from(extent).ok()?.checked_add(METADATA_SIZE)?;
    let is_valid = starts_with_buffer(bytes) && extent <= buffer_size && size >= PREAMBLE_SIZE;
    is_valid.then_some((size, [value(3)?, value(1)?]))
}

/// Takes whole buffers, and gives how many bytes they are.
pub(super) fn parse(block: &Block<'_>, buffer_size: u64, events: &mut Events<'_>) -> usize {
    let mut taken = 0;
    while let rest = &block.bytes[taken..]
        && rest.len() >= PREAMBLE_SIZE
    {
        let offset = block.offset + taken as u64;
        let Some((size, thread)) = preamble(rest, buffer_size) else {
            let next = first_buffer(&rest[1..]).map(|at| at + 1);
            let Some(next) = next.or(block.is_last.then_some(rest.len())) else { break };
            events.report_invalid(offset);
            taken += next;
            continue;
        };
        if size > rest.len() && !block.is_last {
            break;
        }
        let buffer = &rest[..size.min(rest.len())];
        let whole = parse_buffer(buffer, offset, thread, events);
        if size > rest.len() {
            events.problems.report_truncation(Position::Byte(offset + whole as u64));
        } else if whole < size {
            events.report_invalid(offset + whole as u64);
        }
        taken += buffer.len();
    }
    taken
}

/// Stops at what it cannot read, since each time builds on the one before. Gives where that is.
fn parse_buffer(buffer: &[u8], offset: u64, thread: [u32; 2], events: &mut Events<'_>) -> usize {
    let track = events.track(thread);
    let (mut at, mut cycles) = (PREAMBLE_SIZE, None::<u64>);
    while let Some(word) = field(buffer, at).map(u64::from_le_bytes) {
        if word & 1 == 1 {
            let Some(size) = take_metadata(&buffer[at..], &mut cycles) else { break };
            at += size;
            continue;
        }
        let (kind, id, step) = ((word as u8 >> 1) % 8, word as u32 >> 4, word >> 32);
        let Some(now) = cycles.as_mut().filter(|_| id != 0 && Events::is_kind(kind)) else { break };
        *now = now.wrapping_add(step);
        events.add(track, kind, id, *now, offset + at as u64);
        at += CALL_SIZE;
    }
    at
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
            *cycles = Some((*cycles)?.wrapping_add(step?.into()));
            return METADATA_SIZE.checked_add(length? as usize).filter(|&size| size <= bytes.len());
        }
        _ => return None,
    }
    Some(METADATA_SIZE)
}
