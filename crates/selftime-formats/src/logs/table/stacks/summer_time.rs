//! Times without a zone, across a change of summer time. Such a log steps back by an hour in autumn
//! and skips one in spring; this takes the steps out again.

use jiff::Timestamp;
use jiff::civil::Weekday;
use jiff::tz::Offset;
use selftime_core::base::error::Position;
use selftime_core::base::note::{NoteKind, Notes};
use selftime_core::order::Kind;

use super::reading::Reading;
use crate::logs::table::{Anchor, Shape};
use crate::scan::dates::{Cycle, DAY};

const CHANGED: NoteKind = NoteKind {
    name: "summer-time",
    words: |note| {
        format!("summer time begins or ends at {}; its hour is allowed for", note.subject).into()
    },
};

const UNSEEN: NoteKind = NoteKind {
    name: "summer-time-unknown",
    words: |note| {
        let cause = "the times have no zone, and summer time may have changed unseen before";
        format!("{cause} {}; if so, the calls open there are an hour off", note.subject).into()
    },
};

const HOUR: i64 = DAY / 24;
/// Lines are no further out of order than this, and those of a busy log no further apart.
const SLACK: i64 = HOUR / 16;

/// The weeks on whose Sundays Europe, North America, Australia and New Zealand change their clocks,
/// each by its month and first day. All do so from 1 to 4 o'clock.
const FORWARDS: &[[i8; 2]] = &[[3, 8], [3, 25], [9, 24], [10, 1]];
const BACKWARDS: &[[i8; 2]] = &[[4, 1], [10, 25], [11, 1]];

pub(super) struct SummerTime {
    cycle: Cycle,
    shape: Shape,
    /// The first time and the latest, with `offset`.
    first: i64,
    latest: i64,
    /// What is added to the times as written.
    offset: i64,
    /// When that last changed, and by how much.
    change: (i64, i64),
    open_calls: u64,
    notes: Notes,
}

impl SummerTime {
    pub fn new(cycle: Cycle, shape: Shape) -> Self {
        let (first, latest, notes) = (i64::MIN, i64::MIN, Notes::default());
        Self { cycle, shape, first, latest, offset: 0, change: (0, 0), open_calls: 0, notes }
    }

    /// In a table that `may_be_sorted`, a step back shows nothing.
    #[inline(always)]
    pub fn follow(&mut self, row: &mut Reading, may_be_sorted: bool) {
        let is_start = row.length > 0 && self.shape.anchor() == Some(Anchor::Start);
        let written = row.time.saturating_add(if is_start { row.length } else { 0 });
        let step = written.saturating_add(self.offset).saturating_sub(self.latest);
        let offset = match (-SLACK..HOUR - SLACK).contains(&step) {
            true => {
                self.latest += step.max(0);
                self.offset
            }
            false => self.leap(row, written, step, may_be_sorted),
        };
        row.time = row.time.saturating_add(offset);
        self.open_calls += u64::from(row.kind == Kind::Begin);
        self.open_calls = self.open_calls.saturating_sub((row.kind == Kind::End).into());
    }

    /// Gives the offset of a row that is a long `step` from the latest.
    #[cold]
    fn leap(&mut self, row: &Reading, written: i64, step: i64, may_be_sorted: bool) -> i64 {
        let (changed_at, change) = self.change;
        if self.latest == i64::MIN {
            (self.first, self.latest) = (written, written);
            return 0;
        }
        if self.latest.abs_diff(changed_at).max(step.abs_diff(change)) < SLACK as u64 {
            // The row is from just before the change.
            return self.offset - change;
        }
        let (before, place) = (written.saturating_sub(step), Position::Line(row.line).to_string());
        // An end that is written as a time has the hour in its length already.
        let may_mend = !may_be_sorted
            && self.latest >= self.first
            && !matches!(self.shape, Shape::CallsWithEnd { .. });
        let is_busy = step.abs_diff(HOUR) < SLACK as u64;
        let skips = |weeks| self.skips_hour(before, written, weeks);
        let change = match () {
            () if may_mend && self.repeats_hour(row, before, written) => HOUR,
            () if may_mend && is_busy && self.cycle != Cycle::Day && skips(FORWARDS) => -HOUR,
            () => 0,
        };
        let is_at_night = written.saturating_sub(row.length).rem_euclid(DAY) < 4 * HOUR;
        let may_span = row.length > if is_at_night { 0 } else { HOUR };
        let is_unseen = (self.open_calls > 0 || may_span)
            && (is_busy || self.cycle != Cycle::Day)
            && (skips(FORWARDS) || skips(BACKWARDS));
        self.offset += change;
        self.latest = written.saturating_add(self.offset);
        if change != 0 {
            self.change = (self.latest, change);
            self.notes.add_about(CHANGED, place, 1);
        } else if is_unseen && !self.notes.iter().any(|it| it.kind() == UNSEEN.name) {
            self.notes.add_about(UNSEEN, place, 1);
        }
        self.offset
    }

    fn repeats_hour(&self, row: &Reading, before: i64, now: i64) -> bool {
        let (day, hour) = (now.div_euclid(DAY), now.rem_euclid(DAY) / HOUR);
        // The stamp may be the call's start. Without a date, only a step of nearly an hour tells.
        let step = before.saturating_sub(now);
        let least = if self.cycle == Cycle::Day { HOUR - SLACK } else { SLACK };
        let is_start = self.shape.anchor().is_none() && step.saturating_sub(row.length) < SLACK;
        (1..=3).contains(&hour)
            && (least..HOUR + SLACK - now.rem_euclid(HOUR)).contains(&step)
            && !is_start
            && self.may_change_on(day, BACKWARDS)
    }

    /// Whether no line falls in an hour that may not have been there.
    fn skips_hour(&self, before: i64, now: i64, weeks: &[[i8; 2]]) -> bool {
        let days = (before.div_euclid(DAY)..=now.div_euclid(DAY)).take(366);
        days.filter(|&day| self.may_change_on(day, weeks)).any(|day| {
            let start = |hour: i64| day.saturating_mul(DAY).saturating_add(hour * HOUR);
            (1..=3).any(|hour| before < start(hour) && now >= start(hour + 1))
        })
    }

    fn may_change_on(&self, day: i64, weeks: &[[i8; 2]]) -> bool {
        let Ok(midnight) = Timestamp::from_second(day * (DAY / 1_000_000_000)) else {
            return false;
        };
        let date = Offset::UTC.to_datetime(midnight).date();
        let is_within = |days: i8| {
            weeks.iter().any(|&[month, first]| {
                date.month() == month && (first..first + days).contains(&date.day())
            })
        };
        match self.cycle {
            Cycle::Never => is_within(7) && date.weekday() == Weekday::Sunday,
            // After a 29 February, the count of days is one ahead.
            Cycle::Year => is_within(8),
            Cycle::Day => true,
        }
    }

    pub fn into_notes(self) -> Notes {
        self.notes
    }
}
