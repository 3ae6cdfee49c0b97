//! What the cells of a header say: each column's role and unit.

use crate::logs::table::{Layout, Shape, TimeColumn, TrackColumns};
use selftime_core::base::options::ColumnRole::{
    self, Duration, End, Event, Function, Start, Thread, Time,
};
use selftime_core::base::time::unit_exponent;

/// Names in lower case and without separators, the most telling first.
type UsualNames = &'static str;

const ROLES: [(ColumnRole, UsualNames); 7] = [
    (
        Start,
        "start starttime begin begintime enter entry entertime entrytime started startts tstart \
         starttimestamp",
    ),
    (
        End,
        "end endtime stop stoptime exit exittime finish finishtime ended endts tend endtimestamp",
    ),
    (Duration, "duration dur elapsed elapsedtime length exectime"),
    (Time, "time timestamp ts t tick ticks cycle cycles cyccnt cyclecount counter clock"),
    (Event, "event eventtype type kind phase ph action direction dir edge op state"),
    (
        Function,
        "function functionname func funcname fn name symbol method routine functionid funcid \
         label zone kernelname kernel id",
    ),
    (Thread, "thread threadid tid threadname task taskid taskname core coreid cpu cpuid track"),
];

const THREAD_NAME: UsualNames = "threadname";
const CORE: UsualNames = "core coreid cpu cpuid track";
const PROCESS: UsualNames = "pid processid process processname rank";
const DEVICE: UsualNames = "deviceid device gpuid gpu agentid";
const QUEUE: UsualNames = "queueid queue";
const STREAM: UsualNames = "streamid stream strm";
/// Only beside a stream: firmware means by it the interrupt that a call nests in.
const CONTEXT: UsualNames = "contextid context ctx";

/// rocprofv3's tables have these, and count nanoseconds without saying so.
const ROCPROF_COLUMNS: [&str; 3] = ["Correlation_Id", "Start_Timestamp", "End_Timestamp"];

/// Words that may follow a column's name to say that it counts no unit of time.
const COUNTS: [&str; 5] = ["tick", "ticks", "cycle", "cycles", "cyc"];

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
        // As in Tracy's `ns_since_start`.
        if let [unit, "since", _] = words[..]
            && unit_exponent(unit).is_some()
        {
            words.truncate(1);
        }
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

pub(crate) struct Columns<'a> {
    cells: &'a [String],
    headings: Vec<Heading>,
    mapped: &'a [(ColumnRole, String)],
}

impl<'a> Columns<'a> {
    pub fn new(cells: &'a [String], mapped: &'a [(ColumnRole, String)]) -> Self {
        let mut columns =
            Self { cells, headings: cells.iter().map(|cell| Heading::of(cell)).collect(), mapped };
        if let [Some(_), Some(start), Some(end)] = ROCPROF_COLUMNS.map(|it| columns.named(it)) {
            columns.headings[start].exponent = unit_exponent("ns");
            columns.headings[end].exponent = unit_exponent("ns");
        }
        columns
    }

    fn named(&self, name: &str) -> Option<usize> {
        self.cells.iter().position(|cell| cell.to_lowercase() == name.trim().to_lowercase())
    }

    /// The column with one of these names, unless the user has given it a role.
    fn usual(&self, names: UsualNames) -> Option<usize> {
        let is_free =
            |index: &usize| !self.mapped.iter().any(|(_, name)| self.named(name) == Some(*index));
        let position = |name| self.headings.iter().position(|it| it.name == name);
        names.split(' ').find_map(|name| position(name).filter(is_free))
    }

    fn find(&self, role: ColumnRole) -> Option<usize> {
        match self.mapped.iter().rfind(|(mapped, _)| *mapped == role) {
            Some((_, name)) => self.named(name),
            None => self.usual(ROLES.iter().find(|(usual, _)| *usual == role)?.1),
        }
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
        let until =
            || Some(Shape::CallsUntil { end: self.time(End)?, duration: self.time(Duration)? });
        let with_time = || self.time(Time).and_then(calls);
        self.time(Start).and_then(calls).or_else(events).or_else(with_time).or_else(until)
    }

    fn track(&self, thread: Option<usize>) -> TrackColumns {
        let stream = self.usual(STREAM);
        let others =
            [self.usual(DEVICE), stream.and(self.usual(CONTEXT)), self.usual(QUEUE), stream];
        TrackColumns {
            process: self.usual(PROCESS),
            thread,
            thread_name: self.usual(THREAD_NAME).filter(|_| self.names_thread_by_id(thread)),
            others: others.into_iter().flatten().collect(),
        }
    }

    fn names_thread_by_id(&self, thread: Option<usize>) -> bool {
        thread.is_some_and(|it| matches!(&*self.headings[it].name, "thread" | "threadid" | "tid"))
    }

    /// `None` unless these are the columns of a trace.
    pub fn layout(&self) -> Option<Layout> {
        if self.mapped.iter().any(|(_, name)| self.named(name).is_none()) {
            return None;
        }
        // A table of a task's starts and ends has the task as its function.
        let (function, thread) = match self.find(Function) {
            Some(function) => (function, self.find(Thread)),
            None => {
                let is_task = |&column: &usize| self.headings[column].name.starts_with("task");
                let thread = self.find(Thread).filter(|it| !is_task(it));
                ((0..self.headings.len()).find(is_task)?, thread.or_else(|| self.usual(CORE)))
            }
        };
        let (names, track) = (self.cells.to_vec(), self.track(thread));
        Some(Layout { names, shape: self.shape()?, function, track, is_log: false })
    }

    /// As a logic analyser's columns, if one is a time. The time stands in for the other roles.
    pub fn layout_of_pins(&self) -> Option<Layout> {
        let time = self.time(Time).filter(|_| self.mapped.iter().all(|it| it.0 == Time))?;
        Some(Layout {
            names: self.cells.to_vec(),
            shape: Shape::Events { time, event: time.index },
            function: time.index,
            track: TrackColumns::default(),
            is_log: false,
        })
    }

    pub fn has(&self, role: ColumnRole) -> bool {
        self.find(role).is_some()
    }

    pub fn known_roles(&self) -> usize {
        ROLES.iter().filter(|(role, _)| self.has(*role)).count()
    }
}
