//! Brings the timestamps of many clocks onto one.
//!
//! A snapshot reads several clocks at one moment, which gives the offsets between them. These
//! change, as when a suspend stops one clock, so a timestamp takes the last snapshot before it.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};
use std::ops::{Range, RangeInclusive};

use super::Map;
use super::schema::clock_id::{BOOTTIME, SEQUENCE_SCOPED};
use super::schema::{clock, clock_snapshot};
use super::sequence::SequenceId;
use crate::scan::protobuf::{self, Garbled};

/// Beyond so many offsets in all, a clock forgets its oldest.
const MOST_OFFSETS: usize = 1 << 20;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ClockIndex(usize);

/// A clock's part of a snapshot.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    id: u64,
    value: u64,
    nanoseconds_per_unit: u64,
    is_incremental: bool,
}

impl Reading {
    pub fn plain(id: u64, value: u64) -> Self {
        Self { id, value, nanoseconds_per_unit: 1, is_incremental: false }
    }

    fn nanoseconds(&self) -> Result<u64, Garbled> {
        self.value.checked_mul(self.nanoseconds_per_unit).ok_or(Garbled)
    }
}

/// What to add to a clock's nanoseconds, and for which of them that holds.
struct Offset {
    amount: i128,
    range: RangeInclusive<u64>,
}

struct Clock {
    /// For an incremental clock, `value` is what the next timestamp adds to.
    reading: Reading,
    /// By nanoseconds at each snapshot. A clock without any tells the common time.
    offsets: BTreeMap<u64, i128>,
    /// The offsets of a sequence's clock lead to this one, and those of others to the common time.
    base: Option<ClockIndex>,
    recent: Recent,
}

/// The whole way to the common time as it was last found.
#[derive(Default)]
struct Recent {
    /// The nanoseconds for which it holds, and whose common time is in range.
    range: Range<u64>,
    /// What to add, modulo 2^64.
    amount: u64,
    /// The count of snapshots by then.
    snapshots: u64,
}

impl Clock {
    /// The first snapshot also holds for the time before it.
    fn offset_at(&self, nanoseconds: u64) -> Offset {
        let before = self.offsets.range(..=nanoseconds).next_back();
        let Some((&from, &amount)) = before.or(self.offsets.first_key_value()) else {
            return Offset { amount: 0, range: 0..=u64::MAX };
        };
        let next = self.offsets.range((Excluded(from), Unbounded)).next();
        let last = next.map_or(u64::MAX, |(next, _)| next - 1);
        Offset { amount, range: from.min(nanoseconds)..=last }
    }
}

#[derive(Default)]
pub(super) struct Clocks {
    clocks: Vec<Clock>,
    /// By machine or sequence, and by id.
    indices: Map<(u64, u64), ClockIndex>,
    snapshots: u64,
    offsets: usize,
}

fn is_private(id: u64) -> bool {
    SEQUENCE_SCOPED.contains(&id)
}

fn key(sequence: SequenceId, id: u64) -> (u64, u64) {
    (if is_private(id) { sequence.key() } else { sequence.machine.into() }, id)
}

impl Clocks {
    pub fn len(&self) -> usize {
        self.clocks.len()
    }

    /// `None`: a private clock without a snapshot.
    pub fn find(&mut self, sequence: SequenceId, id: u64) -> Option<ClockIndex> {
        let known = self.indices.get(&key(sequence, id)).copied();
        known.or_else(|| (!is_private(id)).then(|| self.find_or_add(sequence, id)))
    }

    fn find_or_add(&mut self, sequence: SequenceId, id: u64) -> ClockIndex {
        *self.indices.entry(key(sequence, id)).or_insert_with(|| {
            let (reading, recent) = (Reading::plain(id, 0), Recent::default());
            self.clocks.push(Clock { reading, offsets: BTreeMap::new(), base: None, recent });
            ClockIndex(self.clocks.len() - 1)
        })
    }

    pub fn take_snapshot(&mut self, sequence: SequenceId, snapshot: &[u8]) -> Result<(), Garbled> {
        use clock::*;
        let (mut primary, mut readings) = (BOOTTIME, Vec::new());
        protobuf::for_each_field(snapshot, |field| {
            if field.number == clock_snapshot::PRIMARY_TRACE_CLOCK {
                primary = field.value;
            } else if field.number == clock_snapshot::CLOCKS {
                let wanted = [CLOCK_ID, TIMESTAMP, IS_INCREMENTAL, UNIT_MULTIPLIER_NS];
                let [id, value, is_incremental, multiplier] =
                    protobuf::pick(field.bytes, wanted)?.map(protobuf::value);
                let (nanoseconds_per_unit, is_incremental) =
                    (multiplier.max(1), is_incremental != 0);
                // No real snapshot comes near this length.
                (readings.len() < SEQUENCE_SCOPED.end as usize).then_some(()).ok_or(Garbled)?;
                readings.push(Reading { id, value, nanoseconds_per_unit, is_incremental });
            }
            Ok(())
        })?;
        self.relate(sequence, &readings, primary)
    }

    /// Takes readings of one moment. `primary` tells the common time if no clock does yet.
    pub fn relate(
        &mut self,
        sequence: SequenceId,
        readings: &[Reading],
        primary: u64,
    ) -> Result<(), Garbled> {
        readings.iter().try_for_each(|reading| reading.nanoseconds().map(drop))?;
        // The others are measured against a clock that is in use, so that earlier events stay put.
        let anchor = readings.iter().min_by_key(|it| {
            let known = self.indices.get(&key(sequence, it.id)).map(|index| &self.clocks[index.0]);
            let is_derived = known.is_some_and(|clock| !clock.offsets.is_empty());
            (is_private(it.id), known.is_none(), is_derived, it.id != primary)
        });
        let Some(anchor) = anchor else { return Ok(()) };
        let (anchor_index, moment) = (self.find_or_add(sequence, anchor.id), anchor.nanoseconds()?);
        let to_common = self.clocks[anchor_index.0].offset_at(moment).amount;
        self.snapshots += 1;
        for reading in readings {
            let index = self.find_or_add(sequence, reading.id);
            let (clock, nanoseconds) = (&mut self.clocks[index.0], reading.nanoseconds()?);
            clock.reading = *reading;
            if index == anchor_index {
                continue;
            }
            let base = (is_private(reading.id) && !is_private(anchor.id)).then_some(anchor_index);
            self.offsets -= clock.offsets.len();
            if reading.is_incremental || base != clock.base {
                clock.offsets.clear();
            } else if self.offsets + clock.offsets.len() >= MOST_OFFSETS {
                clock.offsets.pop_first();
            }
            let offset = i128::from(moment) - i128::from(nanoseconds);
            clock.offsets.insert(nanoseconds, offset + if base.is_some() { 0 } else { to_common });
            clock.base = base;
            self.offsets += clock.offsets.len();
        }
        Ok(())
    }

    /// The common time of a packet's timestamp. `None`: it is beyond 64 bits, and has no effect.
    #[inline(always)]
    pub fn advance(&mut self, index: ClockIndex, timestamp: u64) -> Option<i64> {
        let reading = self.clocks[index.0].reading;
        let start = if reading.is_incremental { reading.value } else { 0 };
        let value = start.checked_add(timestamp)?;
        let time = self.common_time(index, value.checked_mul(reading.nanoseconds_per_unit)?)?;
        self.clocks[index.0].reading.value = value;
        Some(time)
    }

    #[inline(always)]
    pub fn common_time(&mut self, index: ClockIndex, nanoseconds: u64) -> Option<i64> {
        let Recent { range, amount, snapshots } = &self.clocks[index.0].recent;
        if *snapshots == self.snapshots && range.contains(&nanoseconds) {
            return Some(nanoseconds.wrapping_add(*amount) as i64);
        }
        (i128::from(nanoseconds) + self.find_offset(index, nanoseconds)).try_into().ok()
    }

    #[cold]
    fn find_offset(&mut self, index: ClockIndex, nanoseconds: u64) -> i128 {
        let shift = |time: i128, by: i128| (time + by).clamp(0, u64::MAX.into()) as u64;
        let clock = &self.clocks[index.0];
        let mut offset = clock.offset_at(nanoseconds);
        if let Some(base) = clock.base {
            let onward = self.clocks[base.0].offset_at(shift(nanoseconds.into(), offset.amount));
            let [first, last] = [onward.range.start(), onward.range.end()]
                .map(|&time| shift(time.into(), -offset.amount));
            let range = first.max(*offset.range.start())..=last.min(*offset.range.end());
            offset = Offset { amount: offset.amount + onward.amount, range };
        }
        let [least, greatest] = [i64::MIN, i64::MAX].map(|time| shift(time.into(), -offset.amount));
        let range =
            least.max(*offset.range.start())..greatest.min(offset.range.end().saturating_add(1));
        self.clocks[index.0].recent =
            Recent { range, amount: offset.amount as u64, snapshots: self.snapshots };
        offset.amount
    }
}
