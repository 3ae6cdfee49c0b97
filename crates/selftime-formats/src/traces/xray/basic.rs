//! Basic mode: records of 32 bytes, which stand each for itself.
//!
//! ```text
//! | type: 2 | CPU: 1 | kind: 1 | id: 4 | cycles: 8 | tid: 4 | pid: 4 | padding: 8 |
//! ```

use super::events::Events;
use super::field;
use selftime_core::input::Block;

pub(super) const VERSION: u16 = 3;

const SIZE: usize = 32;
const CALL: u16 = 0;
const ARGUMENT: u16 = 1;

struct Record {
    class: u16,
    kind: u8,
    id: u32,
    cycles: u64,
    /// Pid and tid.
    thread: [u32; 2],
}

impl Record {
    #[inline(always)]
    fn parse(bytes: &[u8]) -> Option<Self> {
        let number = |offset| field(bytes, offset).map(u32::from_le_bytes);
        Some(Self {
            class: u16::from_le_bytes(field(bytes, 0)?),
            kind: *bytes.get(3)?,
            id: number(4)?,
            cycles: u64::from_le_bytes(field(bytes, 8)?),
            thread: [number(20)?, number(16)?],
        })
    }

    /// No function has id 0, so the zeros that a crash leaves are no calls.
    #[inline(always)]
    fn is_call(&self) -> bool {
        self.class == CALL && self.id != 0 && Events::is_kind(self.kind)
    }
}

pub(super) fn starts_with_call(bytes: &[u8]) -> bool {
    Record::parse(bytes).is_some_and(|record| record.is_call())
}

/// Gives how many bytes it has taken.
pub(super) fn parse(block: &Block<'_>, events: &mut Events<'_>) -> usize {
    if !block.offset.is_multiple_of(SIZE as u64) {
        return 0;
    }
    let (records, _) = block.bytes.as_chunks::<SIZE>();
    let mut latest = None;
    for (bytes, offset) in records.iter().zip((block.offset..).step_by(SIZE)) {
        match Record::parse(bytes) {
            Some(record) if record.is_call() => {
                let track = match latest {
                    Some((thread, track)) if thread == record.thread => track,
                    _ => latest.insert((record.thread, events.track(record.thread))).1,
                };
                events.add(track, record.kind, record.id, record.cycles, offset);
            }
            Some(Record { class: ARGUMENT, .. }) => {}
            _ => events.report_invalid(offset),
        }
    }
    records.len() * SIZE
}
