//! The rows of a table to events.

use csv::ByteRecord;

use super::bare;
use super::header::{Header, Shape, TimeColumn};
use super::number::{Notation, ambiguous};
use crate::base::error::{Error, Position, Result, quoted};
use crate::base::ids::TrackId;
use crate::base::message::{Message, Setting, message};
use crate::base::note::NoteKind;
use crate::base::options::Options;
use crate::base::problem::ProblemKind;
use crate::base::time::{self, Unit};
use crate::collect::{Attribute, Trace};
use crate::order::{ANY_NAME, Event, Kind, UNFINISHED};
use crate::read::cache::Cache;
use crate::read::counter::Counter;

const DECIMAL_POINT_ASSUMED: NoteKind = NoteKind {
    name: "decimal-point-assumed",
    words: |note| {
        let assumed = "times such as 1.250 are taken to have a decimal point";
        format!("in {} table(s), {assumed}; if it marks thousands, remove it", note.count).into()
    },
};

const ROW_LEFT_OUT: NoteKind =
    NoteKind { name: "row-left-out", words: |note| note.subject.clone() };

const TOTALS_LEFT_OUT: NoteKind = NoteKind {
    name: "totals-left-out",
    words: |note| format!("{} row(s) of totals are left out", note.count).into(),
};

const BEGINS: [&str; 7] = ["start", "enter", "begin", "b", "entry", "call", "in"];
const ENDS: [&str; 7] = ["end", "exit", "e", "stop", "leave", "return", "out"];

const TOTALS: [&str; 4] = ["total", "totals", "grand total", "sum"];

pub(super) struct Rows<'a> {
    pub trace: Trace,
    header: &'a Header,
    notation: Notation,
    /// For a column whose header has no unit.
    exponent: u32,
    /// Ticks and cycles cannot be split.
    needs_whole_numbers: bool,
    counter: Counter,
    /// The columns whose values `--by` adds to the name.
    parts: Vec<Option<usize>>,
    tracks: Cache<TrackId>,
    first_fault: Option<Message>,
    previous: i64,
    /// The number of calls so far, and the sum of their lengths.
    above: (u64, i128),
    /// The first line whose time is less than half the one before, as after an overflow.
    pub first_fall: Option<u64>,
}

/// With the reason why the row is left out.
type Fault = crate::read::Fault<Message>;

impl<'a> Rows<'a> {
    pub fn new(header: &'a Header, notation: Notation, options: &Options) -> Result<Self> {
        let (clock, [first, second]) = (options.clock, header.shape.time_columns());
        let stated = first.exponent.or(second.exponent);
        let contradicts = clock.exponent.is_some()
            && first.exponent.is_some_and(|stated| clock.exponent != Some(stated));
        if contradicts || (stated.is_some() && clock.hertz.is_some()) {
            let column = quoted(
                &header.cells[if first.exponent.is_some() { first.index } else { second.index }],
            );
            return Err(Error::usage(format!(
                "the column {column} has a unit, and the options give another"
            ))
            .with_fix(message![
                "leave out ",
                Setting::TimeUnit,
                " and ",
                Setting::ClockRate,
                ", or mend the header"
            ]));
        }
        if stated.is_some() && (first.is_count || second.is_count) {
            let [first, second] = [first, second].map(|it| quoted(&header.cells[it.index]));
            return Err(Error::usage(format!(
                "of the columns {first} and {second}, one counts time and one ticks or cycles"
            ))
            .with_fix("write both in a unit of time, or both as counts"));
        }
        let exponent = clock.exponent.or(stated);
        let unit = if exponent.is_some() || clock.hertz.is_some() {
            Unit::Nanoseconds
        } else {
            Unit::Ticks
        };
        let column = |names: &[&str]| {
            header
                .cells
                .iter()
                .position(|cell| names.iter().any(|name| cell.eq_ignore_ascii_case(name)))
        };
        let trace = Trace::new(unit, Position::Line, options);
        let parts = trace.symbols.attributes().iter().map(|attribute| match attribute {
            Attribute::Argument(name) => column(&[name]),
            Attribute::Category => column(&["category", "cat"]),
        });
        let parts = parts.collect();
        // A call may be written long after it started; an event is late by little.
        let lateness = if matches!(header.shape, Shape::Events { .. }) { 16 } else { 2 };
        Ok(Self {
            trace,
            header,
            notation,
            exponent: exponent.unwrap_or(0),
            needs_whole_numbers: exponent.is_none(),
            counter: Counter::new(clock, first.exponent.or(exponent).unwrap_or(0))
                .allow_lateness(lateness),
            parts,
            tracks: Cache::default(),
            first_fault: None,
            previous: 0,
            above: (0, 0),
            first_fall: None,
        })
    }

    /// `is_ended`: a line break follows the row.
    pub fn take(&mut self, record: &ByteRecord, line: u64, is_ended: bool) -> Result<()> {
        match self.event(record, line, is_ended) {
            Ok(None) => self.trace.notes.add(TOTALS_LEFT_OUT, 1),
            Ok(Some(event)) => {
                if event.time < std::mem::replace(&mut self.previous, event.time) / 2 {
                    self.first_fall.get_or_insert(line);
                }
                return self.trace.push(event);
            }
            Err(Fault::Failed(error)) => return Err(error),
            Err(Fault::Unusable(_)) if self.is_no_data(record) => {}
            Err(Fault::Unusable(_)) if !is_ended => {
                self.trace.problems.report_truncation(Position::Line(line))
            }
            Err(Fault::Unusable(cause)) => {
                self.first_fault
                    .get_or_insert_with(|| message![format!("line {line} is left out: "), cause]);
                self.trace.problems.report(ProblemKind::InvalidEvent, Position::Line(line));
            }
        }
        Ok(())
    }

    /// An empty row, a comment, or the header again.
    fn is_no_data(&self, record: &ByteRecord) -> bool {
        let cells = || record.iter().map(bare);
        cells().all(|cell| cell.iter().all(|&byte| byte < b' '))
            || record.as_slice().starts_with(b"#")
            || cells().map(|cell| cell.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(cell)).eq(self
                .header
                .cells
                .iter()
                .map(String::as_bytes))
    }

    /// Whether a row is a spreadsheet's sum of those above it.
    fn is_total(&mut self, name: &[u8], length: i64) -> bool {
        let (count, sum) = self.above;
        self.above = (count + 1, sum + i128::from(length));
        count > 1
            && sum == length.into()
            && TOTALS.iter().any(|total| name.eq_ignore_ascii_case(total.as_bytes()))
    }

    /// `None` for a row of totals.
    fn event(
        &mut self,
        record: &ByteRecord,
        line: u64,
        is_ended: bool,
    ) -> Result<Option<Event>, Fault> {
        let cell = |index| record.get(index).map_or(&[][..], bare);
        let columns = self.header.cells.len();
        if record.iter().skip(columns).any(|cell| !bare(cell).is_empty()) {
            return Err(Fault::Unusable(
                "it has more cells than the header; quote a cell that holds the separator".into(),
            ));
        }
        // A row that starts with `#` is a comment, unless that starts a name, such as `#1 worker`.
        let is_comment =
            record.as_slice().starts_with(if self.header.function == 0 { b"# " } else { b"#" });
        if is_comment || (!is_ended && record.len() < columns) {
            return Err(Fault::Unusable("it is no whole row".into()));
        }
        let (kind, start, length) = match self.header.shape {
            Shape::Events { time, event } => {
                let is_among = |words: [&str; 7]| {
                    words.iter().any(|word| cell(event).eq_ignore_ascii_case(word.as_bytes()))
                };
                let kind = [(BEGINS, Kind::Begin), (ENDS, Kind::End)]
                    .into_iter()
                    .find(|(words, _)| is_among(*words));
                let unknown = || {
                    Fault::Unusable(
                        format!(
                            "{} is none of start/end, enter/exit, begin/end and B/E",
                            quoted(cell(event))
                        )
                        .into(),
                    )
                };
                (kind.ok_or_else(unknown)?.1, self.reading(record, time)?, None)
            }
            Shape::CallsWithEnd { start, end }
            | Shape::CallsWithDuration { start, duration: end } => {
                let start = self.reading(record, start)?;
                let second =
                    (!cell(end.index).is_empty()).then(|| self.reading(record, end)).transpose()?;
                let length = match (second, self.header.shape) {
                    (Some(end), Shape::CallsWithEnd { .. }) => {
                        Some(self.counter.distance(start, end)?)
                    }
                    (duration, _) => duration,
                };
                if length.is_some_and(|length| length < 0) {
                    return Err(Fault::Unusable(message![
                        "the call ends before it starts; for a counter that overflows, use ",
                        Setting::WrapBits
                    ]));
                }
                (Kind::Complete, start, length)
            }
        };

        let name = cell(self.header.function);
        if length.is_some_and(|length| self.is_total(name, length)) {
            return Ok(None);
        }
        if str::from_utf8(name).is_err() {
            return Err(Error::malformed(format!("the name {} is not UTF-8", quoted(name)))
                .with_fix("save the table as CSV UTF-8")
                .into());
        }
        let value_of = |index: usize, _: &_| {
            String::from_utf8_lossy(self.parts[index].map_or(&[], cell)).into_owned()
        };
        let symbol = match kind {
            Kind::End if name.is_empty() => ANY_NAME,
            _ if kind == Kind::End || self.parts.is_empty() => self.trace.symbols.named(name)?,
            _ => self.trace.symbols.with_attributes(name, value_of)?,
        };
        let track = self.track(self.header.thread.map_or(&[], cell))?;
        let count = i128::from(self.counter.unwrap(start)?);
        let time = self.counter.time(count)?;
        if kind != Kind::Complete {
            return Ok(Some(Event::edge(kind, track, symbol, time, line)));
        }
        let end = length
            .map_or(Ok(UNFINISHED), |length| self.counter.time(count + i128::from(length)))?;
        Ok(Some(Event::span(kind, track, symbol, time..end, line)))
    }

    fn reading(&mut self, record: &ByteRecord, column: TimeColumn) -> Result<i64, Fault> {
        let cell = record.get(column.index).map_or(&[][..], bare);
        let scaled = match cell {
            [b'0', b'x' | b'X', digits @ ..] => {
                let count = str::from_utf8(digits)
                    .ok()
                    .and_then(|digits| u64::from_str_radix(digits, 16).ok());
                count.and_then(|count| {
                    time::scale_decimal(
                        count.to_string().as_bytes(),
                        column.exponent.unwrap_or(self.exponent),
                    )
                })
            }
            _ => time::scale_decimal(
                &self.notation.plain(cell)?,
                column.exponent.unwrap_or(self.exponent),
            ),
        };
        let scaled = scaled.ok_or_else(|| {
            Fault::Unusable(format!("the time {} is no number of 64 bits", quoted(cell)).into())
        })?;
        if self.needs_whole_numbers && self.notation.is_doubtful() {
            return Err(ambiguous(cell).into());
        }
        if scaled.was_rounded && self.needs_whole_numbers {
            return Err(Error::malformed(format!(
                "the time {} is no whole number of ticks or cycles",
                quoted(cell)
            ))
            .with_fix(message![
                "give the unit with ",
                Setting::TimeUnit,
                ", or in the header, as in time_us"
            ])
            .into());
        }
        Ok(scaled.value)
    }

    fn track(&mut self, thread: &[u8]) -> Result<TrackId> {
        if let Some(track) = self.tracks.get(thread) {
            return Ok(track);
        }
        let track = self.trace.tracks.lock().thread("", &String::from_utf8_lossy(thread))?;
        Ok(self.tracks.insert(thread, track))
    }

    pub fn finish(mut self) -> Trace {
        if let Some(fault) = self.first_fault {
            self.trace.notes.add_about(ROW_LEFT_OUT, fault, 1);
        }
        if self.notation.is_doubtful() {
            self.trace.notes.add(DECIMAL_POINT_ASSUMED, 1);
        }
        self.trace
    }
}
