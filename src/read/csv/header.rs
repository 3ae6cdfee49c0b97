//! Finds the header of a table, and in it the columns.

use crate::base::error::{Error, ErrorKind, Result, quoted};
use crate::base::message::{Setting, message};
use crate::base::options::ColumnRole::{self, Duration, End, Event, Function, Start, Thread, Time};
use crate::base::time::unit_exponent;
use crate::read::Head;

const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];

/// A title and the like may stand above the header.
const MOST_ROWS_ABOVE: usize = 30;

/// In lower case and without separators, the most telling first.
const USUAL_NAMES: [(ColumnRole, &[&str]); 7] = [
    (
        Start,
        &[
            "start",
            "starttime",
            "begin",
            "begintime",
            "enter",
            "entry",
            "entertime",
            "entrytime",
            "started",
            "startts",
            "tstart",
            "starttimestamp",
        ],
    ),
    (
        End,
        &[
            "end",
            "endtime",
            "stop",
            "stoptime",
            "exit",
            "exittime",
            "finish",
            "finishtime",
            "ended",
            "endts",
            "tend",
            "endtimestamp",
        ],
    ),
    (Duration, &["duration", "dur", "elapsed", "elapsedtime", "length"]),
    (
        Time,
        &[
            "time",
            "timestamp",
            "ts",
            "t",
            "tick",
            "ticks",
            "cycle",
            "cycles",
            "cyccnt",
            "cyclecount",
            "counter",
            "clock",
        ],
    ),
    (
        Event,
        &[
            "event",
            "eventtype",
            "type",
            "kind",
            "phase",
            "ph",
            "action",
            "direction",
            "dir",
            "edge",
            "op",
            "state",
        ],
    ),
    (
        Function,
        &[
            "function",
            "functionname",
            "func",
            "funcname",
            "fn",
            "name",
            "symbol",
            "method",
            "routine",
            "functionid",
            "funcid",
            "label",
            "zone",
            "id",
        ],
    ),
    (
        Thread,
        &[
            "thread",
            "threadid",
            "threadname",
            "tid",
            "task",
            "taskid",
            "taskname",
            "core",
            "coreid",
            "cpu",
            "cpuid",
            "track",
        ],
    ),
];

/// Words that may follow a column's name to say that it counts no unit of time.
const COUNTS: [&str; 5] = ["tick", "ticks", "cycle", "cycles", "cyc"];

#[derive(Clone, Copy, Debug)]
pub(super) struct TimeColumn {
    pub index: usize,
    /// The power of ten from the header's unit to nanoseconds.
    pub exponent: Option<u32>,
    /// The header says that it counts ticks or cycles.
    pub is_count: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    Events { time: TimeColumn, event: usize },
    CallsWithEnd { start: TimeColumn, end: TimeColumn },
    CallsWithDuration { start: TimeColumn, duration: TimeColumn },
}

impl Shape {
    pub fn time_columns(self) -> [TimeColumn; 2] {
        match self {
            Self::Events { time, .. } => [time; 2],
            Self::CallsWithEnd { start, end: second }
            | Self::CallsWithDuration { start, duration: second } => [start, second],
        }
    }
}

pub(super) struct Header {
    pub delimiter: u8,
    /// How many records stand above it.
    pub records_above: usize,
    pub cells: Vec<String>,
    pub shape: Shape,
    pub function: usize,
    pub thread: Option<usize>,
}

pub(super) fn reader<R: std::io::Read>(input: R, delimiter: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(input)
}

/// In lower case: `Start (ms)`, `start_ms` and `startMs` all give `start` and `ms`.
fn words(cell: &str) -> String {
    let mut spaced = String::new();
    let mut previous = ' ';
    // Only `µs` can lose its first letter to an encoding, and the rest would read as seconds.
    for next in cell.replace("\u{FFFD}s", "µs").replace("?s", "µs").chars() {
        spaced.extend((previous.is_lowercase() && next.is_uppercase()).then_some(' '));
        spaced.push(if next.is_alphanumeric() { next } else { ' ' });
        previous = next;
    }
    spaced.to_lowercase()
}

/// What a cell of the header says. The unit is as in [`TimeColumn`].
struct Heading {
    name: String,
    exponent: Option<u32>,
    is_count: bool,
}

impl Heading {
    fn of(cell: &str) -> Self {
        let spaced = words(cell);
        let mut words: Vec<_> = spaced.split_whitespace().collect();
        let exponent = words.last().and_then(|last| unit_exponent(last));
        let is_count = words.last().is_some_and(|last| COUNTS.contains(last));
        if exponent.is_some() || (is_count && words.len() > 1) {
            words.pop();
            words.pop_if(|word| *word == "in");
        }
        let name =
            if words.is_empty() && exponent.is_some() { "time".to_owned() } else { words.concat() };
        Self { name, exponent, is_count }
    }
}

struct Columns<'a> {
    cells: &'a [String],
    headings: Vec<Heading>,
    mapped: &'a [(ColumnRole, String)],
}

impl<'a> Columns<'a> {
    fn new(cells: &'a [String], mapped: &'a [(ColumnRole, String)]) -> Self {
        Self { cells, headings: cells.iter().map(|cell| Heading::of(cell)).collect(), mapped }
    }

    fn named(&self, name: &str) -> Option<usize> {
        self.cells.iter().position(|cell| cell.to_lowercase() == name.trim().to_lowercase())
    }

    fn find(&self, role: ColumnRole) -> Option<usize> {
        if let Some((_, name)) = self.mapped.iter().rfind(|(mapped, _)| *mapped == role) {
            return self.named(name);
        }
        let is_free =
            |index: &usize| !self.mapped.iter().any(|(_, name)| self.named(name) == Some(*index));
        let mut usual =
            USUAL_NAMES.iter().filter(|(usual, _)| *usual == role).flat_map(|(_, names)| *names);
        usual
            .find_map(|usual| self.headings.iter().position(|it| it.name == *usual).filter(is_free))
    }

    fn time(&self, role: ColumnRole) -> Option<TimeColumn> {
        let index = self.find(role)?;
        let Heading { exponent, is_count, .. } = self.headings[index];
        Some(TimeColumn { index, exponent, is_count })
    }

    fn shape(&self) -> Option<Shape> {
        let calls = |start| {
            let with_duration =
                self.time(Duration).map(|duration| Shape::CallsWithDuration { start, duration });
            let is_chosen = self.mapped.iter().any(|(role, _)| *role == Duration);
            let with_end =
                self.time(End).filter(|_| !is_chosen).map(|end| Shape::CallsWithEnd { start, end });
            with_end.or(with_duration)
        };
        let events = || Some(Shape::Events { time: self.time(Time)?, event: self.find(Event)? });
        self.time(Start).and_then(calls).or_else(events).or_else(|| self.time(Time).and_then(calls))
    }

    fn known(&self) -> usize {
        USUAL_NAMES.iter().filter(|(role, _)| self.find(*role).is_some()).count()
    }
}

/// The first records under each delimiter, with the number of records above each.
fn candidates<'a>(head: &'a Head<'_>) -> impl Iterator<Item = (u8, usize, Vec<String>)> + 'a {
    const LONGEST: usize = 16 << 10;
    DELIMITERS.into_iter().flat_map(|delimiter| {
        let records =
            reader(&head.bytes[..head.bytes.len().min(LONGEST)], delimiter).into_byte_records();
        records
            .map_while(Result::ok)
            .take(MOST_ROWS_ABOVE)
            .enumerate()
            .filter(|(_, record)| record.len() >= 3)
            .map(move |(above, record)| {
                (
                    delimiter,
                    above,
                    record
                        .iter()
                        .map(|cell| String::from_utf8_lossy(super::bare(cell)).into_owned())
                        .collect(),
                )
            })
    })
}

impl Header {
    pub fn find(head: &Head<'_>) -> Option<Self> {
        candidates(head).find_map(|(delimiter, records_above, cells)| {
            let columns = Columns::new(&cells, &head.options.column_names);
            if columns.mapped.iter().any(|(_, name)| columns.named(name).is_none()) {
                return None;
            }
            // A table of a task's starts and ends has the task as its function.
            let (function, thread) = match columns.find(Function) {
                Some(function) => (function, columns.find(Thread)),
                None => (columns.headings.iter().position(|it| it.name.starts_with("task"))?, None),
            };
            Some(Self {
                delimiter,
                records_above,
                shape: columns.shape()?,
                function,
                thread,
                cells,
            })
        })
    }

    /// The row that is most like a header, if any is like one.
    pub fn nearest(head: &Head<'_>) -> Option<Vec<String>> {
        let rows = candidates(head).map(|(_, above, cells)| {
            (Columns::new(&cells, &head.options.column_names).known(), above, cells)
        });
        let best = rows.min_by_key(|(known, above, _)| (std::cmp::Reverse(*known), *above))?;
        (best.0 > 0 || !head.options.column_names.is_empty()).then_some(best.2)
    }

    pub fn missing(head: &Head<'_>) -> Error {
        let found = Self::nearest(head)
            .map(|cells| cells.iter().take(12).map(quoted).collect::<Vec<_>>().join(", "));
        let found = found.map_or_else(
            || "it has no header".to_owned(),
            |cells| format!("its columns are {cells}"),
        );
        Error::new(ErrorKind::NotATrace, format!("the table needs the columns time, event and function, or function, start and end or duration; {found}"))
            .with_fix(message!["name the columns in a header, or say which is which, as in ", Setting::Column, " function=Routine,time=Stamp"])
    }
}
