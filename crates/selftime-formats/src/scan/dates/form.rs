//! How a column spells its dates, as its first cells show.

use std::collections::BTreeMap;
use std::fmt;

use jiff::civil::Date;
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;

use super::{DAY, MINUTE, Parts, zones};
use selftime_core::base::error::{Error, Result, quoted};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::note::{NoteKind, Notes};
use selftime_core::base::options::DateOrder::{self, DayFirst, MonthFirst, YearFirst};

const DATE_AMBIGUOUS: NoteKind = NoteKind {
    name: "date-ambiguous",
    words: |_| {
        let cause =
            "day and month are ambiguous, which changes nothing as all times have one date; ";
        message![cause, Setting::DateOrder, " says which comes first"]
    },
};

/// For `strptime`, with `-` for any separator. Those with an order compete for the same text.
const DATES: [(&str, Option<DateOrder>); 18] = [
    ("", None),
    ("%Y-%m-%d", None),
    ("%Y%m%d", None),
    ("%d-%b-%Y", None),
    ("%b-%d-%Y", None),
    ("%Y-%b-%d", None),
    ("%d-%b-%y", None),
    ("%b-%d", None),
    ("%d-%b", None),
    ("%m%d", None),
    ("%m-%d", Some(MonthFirst)),
    ("%d-%m-%Y", Some(DayFirst)),
    ("%m-%d-%Y", Some(MonthFirst)),
    ("%d-%m-%y", Some(DayFirst)),
    ("%m-%d-%y", Some(MonthFirst)),
    ("%y-%m-%d", Some(YearFirst)),
    ("%d-%m", Some(DayFirst)),
    (SERIAL, None),
];

/// A spreadsheet's count of days, in five digits.
const SERIAL: &str = "serial";

/// A date without a year is put in this one, which has a 29 February.
const LEAP_YEAR: i16 = 1972;

/// After how long the times of a column start again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cycle {
    Day,
    Year,
    Never,
}

impl Cycle {
    pub fn length(self) -> Option<i64> {
        match self {
            Self::Day => Some(DAY),
            Self::Year => Some(366 * DAY),
            Self::Never => None,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Form {
    format: &'static str,
    /// Where day and month cannot be told apart: the one day on which that does not matter.
    only_day: Option<i64>,
    /// The zone of the first cell. Dates without a year stay in it: moved to UTC, they could land on
    /// a 29 February that there was not.
    first_offset: i64,
    pub has_zone: bool,
    /// Whether it reads nearly all of the first cells.
    pub fits: bool,
}

/// A word of a date as [`DATES`] have it: without glog's level, and a name in three letters.
fn plain_word(word: &str) -> &str {
    match word.as_bytes() {
        [b'I' | b'W' | b'E' | b'F', b'0'..=b'9', ..] => &word[1..],
        [b'A'..=b'z', _, _, ..] => &word[..3],
        _ => word,
    }
}

/// The date of `minute` in the spelling of [`DATES`], and its hour and minute as `HH:MM`. `day` is
/// what stands apart from it.
fn date_and_clock(day: &[u8], minute: &[u8]) -> Option<(String, String)> {
    let text = str::from_utf8(minute).ok()?.trim_end_matches(':');
    let (rest, minutes) = text.split_at_checked(text.len().checked_sub(2)?)?;
    let rest = rest.trim_end_matches(':');
    let digits = rest.bytes().rev().take_while(u8::is_ascii_digit).count();
    let (date, hours) = rest.split_at(rest.len() - digits);
    let is_weekday = |word: &&str| BrokenDownTime::parse("%a", word).is_ok();
    let date = format!("{} {}", str::from_utf8(day).ok()?, date.trim_end_matches(['T', 't']));
    let words = date.split(|it: char| !it.is_ascii_alphanumeric()).map(plain_word);
    let words: Vec<_> = words.filter(|word| !word.is_empty() && !is_weekday(word)).collect();
    Some((words.join("-"), format!("{hours}:{minutes}")))
}

/// Counted from 1970, or without a year from 1 January.
fn day_of(date: &str, format: &str) -> Option<i64> {
    if format.is_empty() {
        return date.is_empty().then_some(0);
    }
    if format == SERIAL {
        const SERIAL_OF_1970: i64 = 25_569;
        return Some(date.parse::<i64>().ok().filter(|_| date.len() == 5)? - SERIAL_OF_1970);
    }
    let fields = BrokenDownTime::parse(format, date).ok()?;
    let date =
        Date::new(fields.year().unwrap_or(LEAP_YEAR), fields.month()?, fields.day()?).ok()?;
    let origin = Date::new(if fields.year().is_some() { 1970 } else { LEAP_YEAR }, 1, 1).ok()?;
    let day = date.duration_since(origin).as_hours() / 24;
    // With room for the time of day and the zone. This also keeps `%Y` from taking `26`.
    (day.abs() + 3).checked_mul(DAY).map(|_| day)
}

/// The time since midnight, and how far its zone is ahead of UTC. No zone counts as UTC.
fn time_and_offset(clock: &str, zone: &[u8]) -> Option<(i64, i64)> {
    let text = format!("{clock} {}", str::from_utf8(zone).ok()?);
    let (fields, length) =
        ["%I:%M %p", "%H:%M"].iter().find_map(|it| BrokenDownTime::parse_prefix(it, &text).ok())?;
    let zone = text.get(length..)?.trim();
    // The offset before a zone's name says all that is needed.
    let offset = match zone.split_once('[').filter(|it| !it.0.is_empty()).map_or(zone, |it| it.0) {
        "" | "Z" | "z" => Offset::UTC,
        name if name.starts_with(char::is_alphabetic) => {
            Offset::from_seconds(zones::offset_of(name.as_bytes())?).ok()?
        }
        zone => {
            ["%z", "%:::z"].iter().find_map(|it| BrokenDownTime::parse(it, zone).ok())?.offset()?
        }
    };
    let time = fields.to_time().ok()?;
    let minutes = i64::from(time.hour()) * 60 + i64::from(time.minute());
    Some((minutes * MINUTE, i64::from(offset.seconds()) * (MINUTE / 60)))
}

impl Form {
    /// The form that reads the most of `cells`. Each comes after the date that stands apart from it.
    pub fn of(cells: &mut dyn Iterator<Item = [&[u8]; 2]>, order: Option<DateOrder>) -> Self {
        let mut minutes = BTreeMap::<_, usize>::new();
        let mut cells = cells.filter_map(|[day, cell]| Some((day, Parts::of(cell)?))).peekable();
        let has_slash = cells.peek().is_some_and(|(day, _)| day.contains(&b'/'));
        let is_zone = |zone: &[u8]| {
            let zone = zone.trim_ascii().to_ascii_uppercase();
            !matches!(&*zone, b"" | b"AM" | b"PM")
        };
        let has_zone = cells.peek().is_some_and(|(_, it)| is_zone(it.zone));
        let first = cells
            .peek()
            .and_then(|(day, it)| time_and_offset(&date_and_clock(day, it.minute)?.1, it.zone));
        cells.for_each(|(day, it)| *minutes.entry((day, it.minute)).or_default() += 1);
        let mut dates = BTreeMap::<_, usize>::new();
        for ((day, minute), count) in minutes {
            *dates.entry(date_and_clock(day, minute).unwrap_or_default().0).or_default() += count;
        }
        let is_allowed = |&&(format, own): &&(&str, Option<DateOrder>)| match format {
            // logcat puts the month first.
            "%m-%d" => order != Some(DayFirst),
            "%d-%m" => order.map_or(has_slash, |order| order == DayFirst),
            _ => own.zip(order).is_none_or(|(own, order)| own == order),
        };
        let read_by = |format| dates.iter().filter(move |(date, _)| day_of(date, format).is_some());
        let score = |format| read_by(format).map(|(_, count)| count).sum::<usize>();
        let scores: Vec<_> = DATES.iter().filter(is_allowed).map(|it| (score(it.0), it)).collect();
        let most = scores.iter().map(|it| it.0).max();
        let mut best = scores.iter().filter(|it| Some(it.0) == most).map(|it| *it.1);
        let (format, own) = best.next().unwrap_or(DATES[0]);
        let is_ambiguous = own.is_some() && best.next().is_some();
        let usual = read_by(format).max_by_key(|(_, count)| **count).filter(|_| is_ambiguous);
        let only_day = usual.and_then(|(date, _)| day_of(date, format));
        let fits = 10 * most.unwrap_or(0) >= 9 * dates.values().sum::<usize>();
        Self {
            format,
            only_day,
            first_offset: first.map_or(0, |(_, offset)| offset),
            has_zone,
            fits,
        }
    }

    pub fn cycle(&self) -> Cycle {
        match self.format {
            "" => Cycle::Day,
            format if format.contains(['Y', 'y']) || format == SERIAL => Cycle::Never,
            _ => Cycle::Year,
        }
    }

    pub fn add_note(forms: &[Option<Self>], notes: &mut Notes) {
        notes.add(DATE_AMBIGUOUS, forms.iter().flatten().any(|it| it.only_day.is_some()).into());
    }

    /// Two columns of one table must not each settle on a day or a zone of their own.
    pub fn agree(first: &mut Self, second: &mut Self) {
        if second.only_day.is_some() {
            *second = *first;
        } else if first.only_day.is_some() && second.order().is_some() {
            *first = *second;
        }
        second.first_offset = first.first_offset;
    }

    fn order(&self) -> Option<DateOrder> {
        DATES.iter().find(|it| it.0 == self.format)?.1
    }

    /// When the minute of `cell` begins. `None` if it is not of this form.
    pub(super) fn minute(&self, day: &[u8], parts: &Parts<'_>, cell: &[u8]) -> Result<Option<i64>> {
        let Some((date, clock)) = date_and_clock(day, parts.minute) else { return Ok(None) };
        let day = day_of(&date, self.format);
        let is_date = || DATES.iter().any(|it| it.1.is_some() && day_of(&date, it.0).is_some());
        if self.only_day.is_some() && day != self.only_day && is_date() {
            let cause = "the date changes, and its day and month are ambiguous";
            return Err(Error::usage(format!("{cause}: {}", quoted(cell))).with_fix(message![
                "give ",
                Setting::DateOrder,
                " dmy, mdy or ymd"
            ]));
        }
        let kept_offset = if self.cycle() == Cycle::Year { self.first_offset } else { 0 };
        let time = day
            .zip(time_and_offset(&clock, parts.zone))
            .map(|(day, (time, offset))| day * DAY + time - offset + kept_offset);
        Ok(time.map(|time| self.cycle().length().map_or(time, |cycle| time.rem_euclid(cycle))))
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.cycle() == Cycle::Day { "time of day" } else { "date and time" })
    }
}
