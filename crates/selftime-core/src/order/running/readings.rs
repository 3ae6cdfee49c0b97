//! The clock of a thread whose CPU time was read at its starts and ends.

use std::ops::Range;

use super::cursor::Cursor;
use crate::base::error::Result;
use crate::base::ids::{SymbolId, TrackId};
use crate::base::limits;
use crate::order::{Event, Kind};

/// 36 years, and within what an event's position holds.
const GREATEST_VALUE: u64 = 1 << 60;

/// The value stands in the place of the position, so the readings of one instant sort by it.
pub(super) fn edge(track: TrackId, time: i64, value: i64) -> Option<Event> {
    let value = u64::try_from(value).ok().filter(|&value| value < GREATEST_VALUE)?;
    Some(Event::edge(Kind::Begin, track, SymbolId(0), time, value))
}

pub(super) struct ReadingClock {
    pub cursor: Cursor,
    window: Range<i64>,
    /// The time and the value of the latest reading.
    last: Option<(i64, u64)>,
    /// What it has yet to report.
    ran: u64,
    open_calls: u64,
}

impl ReadingClock {
    pub fn new(cursor: Cursor, window: Range<i64>) -> Self {
        Self { cursor, window, last: None, ran: 0, open_calls: 0 }
    }

    /// Says whether the track has any reading.
    pub fn begin_track(&mut self, track: TrackId) -> Result<bool> {
        (self.last, self.ran, self.open_calls) = (None, 0, 0);
        self.cursor.begin_track(track)?;
        Ok(self.cursor.peek().is_some())
    }

    /// Nobody knows when between two readings the thread ran, so a window gets its share.
    #[inline]
    fn in_window(&self, ran: u64, times: Range<i64>) -> u64 {
        let clip = |time: i64| time.max(self.window.start).min(self.window.end);
        let (kept, all) =
            (clip(times.end).abs_diff(clip(times.start)), times.end.abs_diff(times.start));
        match all {
            0 if !self.window.contains(&times.start) => 0,
            _ if kept == all => ran,
            _ => (u128::from(ran) * u128::from(kept) / u128::from(all)) as u64,
        }
    }

    #[inline]
    fn take(&mut self, reading: &Event) -> Result<()> {
        let mut value = reading.position();
        // Rounding can make the clock fall a little within a call. Between calls it may start
        // again, when a new thread has taken the id.
        if let Some((time, before)) = self.last.filter(|_| self.open_calls > 0) {
            value = value.max(before);
            self.ran = limits::add(self.ran, self.in_window(value - before, time..reading.time))?;
        }
        self.last = Some((reading.time, value));
        Ok(())
    }

    /// Says whether the clock was read at `time`. Timestamps are coarse, so several events may
    /// share one; each then takes the next of its readings.
    #[inline]
    fn move_to(&mut self, time: i64) -> Result<bool> {
        while let Some(reading) = self.cursor.next_if(|next| next.time <= time)? {
            self.take(&reading)?;
            if reading.time == time {
                break;
            }
        }
        Ok(self.last.is_some_and(|(last, _)| last == time))
    }

    pub fn enter(&mut self, time: i64) -> Result<Option<u64>> {
        let is_known = self.move_to(time)?;
        self.open_calls += u64::from(is_known);
        Ok(is_known.then(|| std::mem::take(&mut self.ran)))
    }

    /// Also says whether the clock was read at `time`.
    pub fn leave(&mut self, time: i64) -> Result<(u64, bool)> {
        let is_known = self.move_to(time)?;
        self.open_calls -= 1;
        Ok((std::mem::take(&mut self.ran), is_known))
    }
}
