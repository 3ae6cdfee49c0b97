//! Brings the timestamps of many clocks onto one.

use super::id_map::IdMap;
use super::schema::clock_id::{BOOTTIME, SEQUENCE_SCOPED};
use super::schema::{clock, clock_snapshot};
use crate::read::protobuf::{self, Garbled};

fn is_private(clock: u64) -> bool {
    SEQUENCE_SCOPED.contains(&clock)
}

#[derive(Clone, Copy)]
struct Clock {
    /// Add it to this clock's nanoseconds to get the common time.
    offset: i128,
    nanoseconds_per_unit: u64,
    /// For an incremental clock: its latest reading, which the next timestamp adds to.
    latest: Option<u64>,
}

/// The clocks of the whole trace, or those private to one sequence.
#[derive(Default)]
pub(super) struct Clocks(IdMap<Clock>);

impl Clocks {
    /// One snapshot reads several clocks at the same moment.
    pub fn take_snapshot(&mut self, private: &mut Self, snapshot: &[u8]) -> Result<(), Garbled> {
        let [primary] = protobuf::pick(snapshot, [clock_snapshot::PRIMARY_TRACE_CLOCK])?;
        let primary = primary.map_or(BOOTTIME, |field| field.value);
        let mut readings = Vec::new();
        protobuf::for_each_field(snapshot, |field| {
            if field.number == clock_snapshot::CLOCKS {
                let [id, reading, is_incremental, multiplier] = protobuf::pick(
                    field.bytes,
                    [
                        clock::CLOCK_ID,
                        clock::TIMESTAMP,
                        clock::IS_INCREMENTAL,
                        clock::UNIT_MULTIPLIER_NS,
                    ],
                )?
                .map(protobuf::value);
                let clock = Clock {
                    offset: 0,
                    nanoseconds_per_unit: multiplier.max(1),
                    latest: (is_incremental != 0).then_some(reading),
                };
                readings.push((id, nanoseconds(reading, &clock).ok_or(Garbled)?, clock));
            }
            Ok::<_, Garbled>(())
        })?;
        // A clock that is in use keeps its offset, so that earlier events stay where they are.
        let anchor = readings
            .iter()
            .min_by_key(|(id, ..)| (is_private(*id), self.0.get(*id).is_none(), *id != primary));
        let Some(&(anchor, reading, _)) = anchor else { return Ok(()) };
        let moment = reading + self.0.get(anchor).map_or(0, |clock| clock.offset);
        for (id, reading, clock) in readings {
            let clocks = if is_private(id) { &mut *private } else { &mut *self };
            clocks.0.insert(id, Clock { offset: moment - reading, ..clock });
        }
        Ok(())
    }

    /// `None`: a private clock without a snapshot, or a time beyond 64 bits.
    #[inline(always)]
    pub fn time(&mut self, private: &mut Self, id: u64, timestamp: u64) -> Option<i64> {
        let clock = match is_private(id) {
            true => private.0.get_mut(id)?,
            false => self.0.get_or_insert_with(id, || Clock {
                offset: 0,
                nanoseconds_per_unit: 1,
                latest: None,
            }),
        };
        let reading = clock.latest.unwrap_or(0).checked_add(timestamp)?;
        clock.latest = clock.latest.and(Some(reading));
        (nanoseconds(reading, clock)? + clock.offset).try_into().ok()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

fn nanoseconds(reading: u64, clock: &Clock) -> Option<i128> {
    reading.checked_mul(clock.nanoseconds_per_unit).map(i128::from)
}
