//! The clock of a track that runs from each switch in to the next switch out.

use std::ops::Range;

use super::cursor::Cursor;
use crate::base::error::Result;
use crate::base::ids::TrackId;
use crate::order::Kind;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// Nothing of the track has been seen yet.
    New,

    In,
    /// Since this time.
    Out(i64),
}

pub(super) struct SwitchClock {
    pub cursor: Cursor,
    window: Range<i64>,
    /// The switches were worked out from the calls, so none can be missing.
    is_whole: bool,
    state: State,
    /// How far the clock has come, clipped to the window, and how much it has yet to report.
    now: i64,
    ran: u64,
    pub missing: u64,
}

impl SwitchClock {
    pub fn new(cursor: Cursor, window: Range<i64>, is_whole: bool) -> Self {
        Self { cursor, window, is_whole, state: State::New, now: 0, ran: 0, missing: 0 }
    }

    /// Says whether the track has any switch.
    pub fn begin_track(&mut self, track: TrackId) -> Result<bool> {
        (self.state, self.ran) = (State::New, 0);
        self.cursor.begin_track(track)?;
        Ok(self.cursor.peek().is_some())
    }

    #[inline]
    fn move_to(&mut self, time: i64) {
        let time = time.max(self.window.start).min(self.window.end);
        if self.state == State::In {
            // The intervals of one track do not overlap, so they add up to no more than 64 bits.
            self.ran += time.abs_diff(self.now);
        }
        self.now = time;
    }

    /// Takes the switches up to `time` and at it.
    #[inline]
    fn catch_up(&mut self, time: i64) -> Result<()> {
        while let Some(switch) = self.cursor.next_if(|next| next.time <= time)? {
            self.move_to(switch.time);
            let is_in = switch.is(Kind::Begin);
            self.missing += u64::from(match self.state {
                State::New => false,
                State::In => is_in,
                State::Out(_) => !is_in,
            });
            self.state = if is_in { State::In } else { State::Out(switch.time) };
        }
        self.move_to(time);
        Ok(())
    }

    fn is_next_in(&self) -> bool {
        self.cursor.peek().is_some_and(|next| next.is(Kind::Begin))
    }

    /// The track has an event at `time`. Says how long it has run since its previous one.
    #[inline]
    pub fn run_to(&mut self, time: i64) -> Result<u64> {
        self.catch_up(time)?;
        match self.state {
            State::New => self.state = State::In,
            // The event shows that it runs again. Where the switch in is still to come, though, the
            // two clocks merely disagree a little.
            State::Out(since) if since < time && !self.is_whole && !self.is_next_in() => {
                (self.state, self.missing) = (State::In, self.missing + 1);
            }
            _ => {}
        }
        Ok(std::mem::take(&mut self.ran))
    }

    pub fn runs_throughout(&mut self, [first, last]: [i64; 2]) -> Result<bool> {
        self.catch_up(first)?;
        let is_out = matches!(self.state, State::Out(_));
        Ok(!is_out && self.cursor.peek().is_none_or(|next| next.time > last))
    }
}
