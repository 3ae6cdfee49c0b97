//! The records of one thread: 16 bytes each, and perhaps a payload.
//!
//! ```text
//! | time: 64 bits | kind: 2 | has payload: 1 | magic: 3 | depth: 10 | address: 48 |
//! ```

use std::ops::RangeInclusive;

use super::modules::Modules;

pub(super) const SIZE: usize = 16;
/// Depths start again at 0 after so many.
pub(super) const DEPTHS: usize = 1 << 10;

const ALIGNMENT: usize = 8;
const LONGEST_ARGUMENTS: usize = 1024;

const KIND: u64 = 0b11;
const EXIT: u64 = 1;
const LOST: u64 = 2;
const EVENT: u64 = 3;
const HAS_PAYLOAD: u64 = 1 << 2;
const MAGIC_BITS: u64 = 0b111 << 3;
const MAGIC: u64 = 5 << 3;

/// What stands in the place of an address: uftrace's own events, and the program's.
const EVENT_IDS: [RangeInclusive<u64>; 2] = [100_000..=100_255, 1_000_000..=1_009_999];

#[derive(Clone, Copy)]
pub(super) struct Record {
    pub time: i64,
    bits: u64,
}

impl Record {
    #[inline(always)]
    pub fn at(bytes: &[u8], offset: usize) -> Option<Self> {
        let (time, bits) = bytes.get(offset..)?.first_chunk::<SIZE>()?.split_first_chunk()?;
        let bits = u64::from_le_bytes(*bits.first_chunk()?);
        Some(Self { time: i64::from_le_bytes(*time), bits })
    }

    #[inline(always)]
    pub fn is_exit(self) -> bool {
        self.bits & EXIT != 0
    }

    #[inline(always)]
    pub fn address(self) -> u64 {
        self.bits >> 16
    }

    /// How many calls are open around its own.
    #[inline(always)]
    pub fn depth(self) -> usize {
        (self.bits >> 6) as usize % DEPTHS
    }

    /// How many calls are open just before it.
    #[inline(always)]
    pub fn depth_before(self) -> usize {
        self.depth() + usize::from(self.is_exit())
    }

    #[inline(always)]
    pub fn depth_after(self) -> usize {
        self.depth() + usize::from(!self.is_exit())
    }

    /// An entry or an exit without a payload, if its time fits.
    #[inline(always)]
    pub fn is_bare_edge(self) -> bool {
        self.bits & (MAGIC_BITS | HAS_PAYLOAD | KIND & !EXIT) == MAGIC
    }

    fn is_loss(self) -> bool {
        self.time == 0 && self.bits & (MAGIC_BITS | HAS_PAYLOAD | KIND) == MAGIC | LOST
    }
}

#[derive(Clone, Copy)]
pub(super) enum Item {
    /// An entry or an exit.
    Edge(Record),
    /// An instant, such as a reading of a counter.
    Event,
    /// So many records were dropped here.
    Lost(u64),
    Damage,
}

pub(super) struct Decoder<'a> {
    pub times: RangeInclusive<i64>,
    pub modules: &'a Modules<'a>,
}

impl Decoder<'_> {
    /// The item at `offset` and its size, if it is whole. `is_all`: nothing follows `bytes`.
    #[inline(always)]
    pub fn item(&self, bytes: &[u8], offset: usize, is_all: bool) -> Option<(Item, usize)> {
        let record = Record::at(bytes, offset)?;
        if self.is_bare_edge(record) {
            return Some((Item::Edge(record), SIZE));
        }
        self.other_item(record, &bytes[offset + SIZE..], is_all)
    }

    #[inline(always)]
    fn is_bare_edge(&self, record: Record) -> bool {
        record.is_bare_edge()
            && (*self.times.start() <= record.time) & (record.time <= *self.times.end())
    }

    #[inline(never)]
    fn other_item(&self, record: Record, rest: &[u8], is_all: bool) -> Option<(Item, usize)> {
        if record.is_loss() {
            return Some((Item::Lost(record.address()), SIZE));
        }
        let (item, payload) = match record.bits & (MAGIC_BITS | KIND) ^ MAGIC {
            _ if !self.times.contains(&record.time) => return Some((Item::Damage, ALIGNMENT)),
            EVENT if record.bits & HAS_PAYLOAD == 0 => (Item::Event, 0),
            EVENT => {
                let length = usize::from(u16::from_le_bytes(*rest.first_chunk()?));
                (Item::Event, (size_of::<u16>() + length).next_multiple_of(ALIGNMENT))
            }
            ..=EXIT => (Item::Edge(record), self.size_of_arguments(record, rest, is_all)?),
            _ => return Some((Item::Damage, ALIGNMENT)),
        };
        (payload <= rest.len()).then_some((item, SIZE + payload))
    }

    /// Arguments and return values do not say how long they are: uftrace works that out again from
    /// its options, its patterns and the debug information. Here they end where the next record
    /// begins, which takes the magic, a time that fits and the address of code, all at once.
    fn size_of_arguments(&self, record: Record, rest: &[u8], is_all: bool) -> Option<usize> {
        for size in (0..=LONGEST_ARGUMENTS + SIZE).step_by(ALIGNMENT) {
            let Some(next) = Record::at(rest, size) else {
                return is_all.then_some(rest.len() / ALIGNMENT * ALIGNMENT);
            };
            if self.can_follow(next, record) {
                // The mark of a loss has no time, and a 0 and a number can look just like it.
                let mark = size.checked_sub(SIZE).filter(|&mark| mark > 0);
                let is_loss =
                    mark.and_then(|mark| Record::at(rest, mark)).is_some_and(Record::is_loss)
                        && next.bits & KIND != EVENT
                        && next.depth_before() % DEPTHS != record.depth_after() % DEPTHS;
                return Some(if is_loss { size - SIZE } else { size });
            }
        }
        Some(0)
    }

    fn can_follow(&self, next: Record, record: Record) -> bool {
        // An event may be dated a nanosecond early, so that it is shown first.
        let is_in_time = (record.time - 1..=*self.times.end()).contains(&next.time);
        let address = next.address();
        is_in_time
            && match next.bits & (MAGIC_BITS | KIND) ^ MAGIC {
                EVENT => EVENT_IDS.iter().any(|ids| ids.contains(&address)),
                ..=EXIT => address == record.address() || self.modules.is_code(address),
                _ => false,
            }
    }

    /// The end of the last thing in `bytes` that looks like an entry or exit without a payload.
    pub fn last_boundary(&self, bytes: &[u8]) -> Option<usize> {
        let is_edge = |&at: &usize| Record::at(bytes, at).is_some_and(|it| self.is_bare_edge(it));
        (0..bytes.len()).rev().find(is_edge).map(|at| at + SIZE)
    }
}
