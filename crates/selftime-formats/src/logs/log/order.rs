//! Checks that time never runs backwards, and turns ticks into instants.

use super::entry::{Stamp, stamp_of};
use crate::logs::counter::Counter;
use selftime_core::base::error::Result;
use selftime_core::collect::{Entry, EntryError};

/// The plain way. It stops at the first entry that is out of order.
pub(super) fn set_times(
    entries: &mut [Entry],
    previous: &mut Option<Stamp>,
    is_inclusive: bool,
    mut counter: Option<&mut Counter>,
) -> Result<(), EntryError> {
    let mut set_time = |entry: &mut Entry| -> Result<()> {
        let tick = counter.as_mut().map_or(Ok(entry.time), |counter| counter.unwrap(entry.time))?;
        let stamp = Stamp { tick, is_end: entry.is_end() };
        let instant = stamp.follow(*previous, is_inclusive)?;
        *previous = Some(stamp);
        entry.time =
            counter.as_ref().map_or(Ok(instant), |counter| counter.time(instant.into()))?;
        Ok(())
    };
    entries
        .iter_mut()
        .enumerate()
        .try_for_each(|(index, it)| set_time(it).map_err(|error| (index, error)))
}

/// The fast path, for entries that are in order among themselves: it gives their first and last
/// stamp. Others it leaves as they are.
#[inline(never)]
pub(super) fn set_times_within(entries: &mut [Entry], is_inclusive: bool) -> Option<[Stamp; 2]> {
    let [first, last] = [entries.first()?, entries.last()?].map(stamp_of);
    let lateness = |entry: &Entry| i64::from(entry.is_end() & is_inclusive);
    last.follow(None, is_inclusive).ok()?;
    // Neither the ticks nor the instants may fall.
    let mut previous = [i64::MIN; 2];
    let fallen = entries.iter_mut().position(|entry| {
        let (tick, instant) = (entry.time, entry.time.wrapping_add(lateness(entry)));
        let has_fallen = tick < previous[0] || instant < previous[1];
        (entry.time, previous) = (instant, [tick, instant]);
        has_fallen
    });
    let Some(fallen) = fallen else { return Some([first, last]) };
    for entry in &mut entries[..=fallen] {
        entry.time = entry.time.wrapping_sub(lateness(entry));
    }
    None
}
