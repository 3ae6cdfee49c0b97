//! A date without a year is read as in a leap year. Where the log shows no 29 February, that day
//! is taken out again.

use super::DAY;

const YEAR: i64 = 366 * DAY;
const LEAP_DAY: i64 = 59 * DAY;

#[derive(Clone, Copy, Default)]
pub(crate) struct LeapDays {
    seen: i64,
    /// Counted from the log's first.
    latest_leap_year: Option<i64>,
    /// How many Februaries had passed at the first time, and have at the latest.
    passed: Option<[i64; 2]>,
}

impl LeapDays {
    /// Takes the times in the order of the log, counted in years of 366 days.
    pub fn correct(&mut self, time: i64) -> i64 {
        let (year, within) = (time.div_euclid(YEAR), time.rem_euclid(YEAR));
        if within / DAY == LEAP_DAY / DAY && self.latest_leap_year < Some(year) {
            (self.seen, self.latest_leap_year) = (self.seen + 1, Some(year));
        }
        let passed = year + i64::from(within >= LEAP_DAY);
        self.passed.get_or_insert([passed; 2])[1] = passed;
        let is_ahead = self.latest_leap_year.is_some_and(|it| (year, within) < (it, LEAP_DAY));
        time - (passed - self.seen + i64::from(is_ahead)) * DAY
    }

    /// Whether the log goes from February into March without a 29th.
    pub fn has_guessed(&self) -> bool {
        self.passed.is_some_and(|[first, latest]| latest - first > self.seen)
    }

    /// The `length` of a call from `start`, less a 29 February that it neither starts nor ends on.
    pub fn shorten(start: i64, length: i64) -> i64 {
        let passes = start < LEAP_DAY && start.saturating_add(length) >= LEAP_DAY + DAY;
        length - i64::from(passes) * DAY
    }
}
