//! What the cells of a header say: each column's role and unit.

use crate::logs::table::{Anchor, Layout, Shape, TimeColumn, TrackColumns};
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
    (Duration, "duration dur elapsed elapsedtime length exectime took latency responsetime"),
    (Time, "time timestamp ts t tick ticks cycle cycles cyccnt cyclecount counter clock"),
    (Event, "event eventtype type kind phase ph action direction dir edge op state"),
    (
        Function,
        "function functionname func funcname fn name symbol method routine functionid funcid \
         label zone kernelname kernel id",
    ),
    (Thread, "thread threadid tid threadname task taskid taskname core coreid cpu cpuid track"),
];

const DATE: UsualNames = "date day logdate startdate";
const THREAD_NAME: UsualNames = "threadname";
const CORE: UsualNames = "core coreid cpu cpuid track";
const PROCESS: UsualNames = "pid processid process processname rank";
const HOST: UsualNames = "hostname host pod podname containerid containername";
const REQUEST: UsualNames = "requestid reqid xrequestid correlationid traceid";
const DEVICE: UsualNames = "deviceid device gpuid gpu agentid";
const QUEUE: UsualNames = "queueid queue";
const STREAM: UsualNames = "streamid stream strm";
/// Only beside a stream: firmware means by it the interrupt that a call nests in.
const CONTEXT: UsualNames = "contextid context ctx";

/// rocprofv3's tables have these, and count nanoseconds without saying so.
const ROCPROF_COLUMNS: [&str; 3] = ["Correlation_Id", "Start_Timestamp", "End_Timestamp"];

/// What tells stacks apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Separator {
    Request,
    Thread,
    Process,
    Host,
}

impl Separator {
    /// By the name of a key, which may lie in inner objects: `context.request_id`.
    pub fn of(key: &str) -> Option<Self> {
        let kinds = [
            (Self::Request, REQUEST),
            (Self::Thread, "thread threadid tid threadname goroutine goroutineid goid"),
            (Self::Process, "pid processid processname"),
            (Self::Host, "hostname podname"),
        ];
        let tails = key.match_indices('.').map(|(at, _)| &key[at + 1..]);
        [key].into_iter().chain(tails).find_map(|tail| {
            let name = Heading::of(tail).name;
            Some(kinds.iter().find(|(_, names)| names.split(' ').any(|it| it == name))?.0)
        })
    }

    /// Also by the names that count only as they stand, such as `task`.
    pub fn of_any_column(key: &str) -> Option<Self> {
        let names = [key.to_owned()];
        let columns = Columns::new(&names, &[]);
        let track = columns.track(columns.find(Thread));
        let kinds = [track.thread.and(Some(Self::Thread)), track.process.and(Some(Self::Process))];
        let other = track.others.first().and(Some(Self::Host));
        Self::of(key).or(kinds[0]).or(kinds[1]).or(other)
    }
}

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
    /// rocprofv3 gives each call a correlation id of its own.
    is_rocprof: bool,
    /// The column that is called like one of events holds none.
    pub ignores_events: bool,
}

impl<'a> Columns<'a> {
    pub fn new(cells: &'a [String], mapped: &'a [(ColumnRole, String)]) -> Self {
        let headings = cells.iter().map(|cell| Heading::of(cell)).collect();
        let mut columns =
            Self { cells, headings, mapped, is_rocprof: false, ignores_events: false };
        if let [Some(_), Some(start), Some(end)] = ROCPROF_COLUMNS.map(|it| columns.named(it)) {
            columns.is_rocprof = true;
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
        let position = |name: &str| self.headings.iter().position(|it| it.name == name);
        names.split(' ').find_map(|name| position(name).filter(|it| self.is_free(it)))
    }

    fn is_free(&self, column: &usize) -> bool {
        !self.mapped.iter().any(|(_, name)| self.named(name) == Some(*column))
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
        let with_duration = |role, anchor| {
            let (stamp, duration) = (self.time(role)?, self.time(Duration)?);
            Some(Shape::CallsWithDuration { stamp, duration, anchor })
        };
        let is_chosen = self.mapped.iter().any(|(role, _)| *role == Duration);
        let with_end = |role| {
            Some(Shape::CallsWithEnd {
                start: self.time(role)?,
                end: self.time(End).filter(|_| !is_chosen)?,
            })
        };
        let events = || Some(Shape::Events { time: self.time(Time)?, event: self.find(Event)? });
        with_end(Start)
            .or_else(|| with_duration(Start, Some(Anchor::Start)))
            .or_else(|| events().filter(|_| !self.ignores_events))
            .or_else(|| with_duration(End, Some(Anchor::End)))
            .or_else(|| with_end(Time))
            .or_else(|| with_duration(Time, None))
    }

    fn track(&self, thread: Option<usize>) -> TrackColumns {
        let stream = self.usual(STREAM);
        let others = [
            self.usual(HOST),
            self.usual(DEVICE),
            stream.and(self.usual(CONTEXT)),
            self.usual(QUEUE),
            stream,
        ];
        let inner = |kind| {
            let is_it = move |&it: &usize| Separator::of(&self.cells[it]) == Some(kind);
            (0..self.cells.len()).filter(is_it).filter(|it| self.is_free(it))
        };
        let mut requests: Vec<_> = REQUEST.split(' ').filter_map(|name| self.usual(name)).collect();
        requests.extend(
            inner(Separator::Request).filter(|it| !requests.contains(it)).collect::<Vec<_>>(),
        );
        let thread = thread.or_else(|| inner(Separator::Thread).next());
        TrackColumns {
            process: self.usual(PROCESS).or_else(|| inner(Separator::Process).next()),
            thread,
            thread_name: self.usual(THREAD_NAME).filter(|_| self.names_thread_by_id(thread)),
            others: others
                .into_iter()
                .flatten()
                .chain(inner(Separator::Host).filter(|it| !others.contains(&Some(*it))))
                .collect(),
            requests: if self.is_rocprof { Vec::new() } else { requests },
            is_core: thread.is_some() && thread == self.usual(CORE),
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
        let date = self.usual(DATE);
        Some(Layout { names, shape: self.shape()?, function, date, track, is_log: false })
    }

    /// As a logic analyser's columns, if one is a time. The time stands in for the other roles.
    pub fn layout_of_pins(&self) -> Option<Layout> {
        let time = self.time(Time).filter(|_| self.mapped.iter().all(|it| it.0 == Time))?;
        Some(Layout {
            names: self.cells.to_vec(),
            shape: Shape::Events { time, event: time.index },
            function: time.index,
            date: None,
            track: TrackColumns::default(),
            is_log: false,
        })
    }

    pub fn function(&self) -> Option<usize> {
        self.find(Function)
    }

    pub fn known_roles(&self) -> usize {
        ROLES.iter().filter(|(role, _)| self.find(*role).is_some()).count()
    }
}
