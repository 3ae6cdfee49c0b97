//! Takes the records in the order of the file, each onto its task's stack.

use super::exits::{Exit, Returned};
use super::parser::{Action, Parser, Record};
use super::stack::{Frame, Stack};
use super::tasks::{Origin, Tasks};
use super::timeline::Timeline;
use crate::scan::lines::{Findings, Joiner};
use selftime_core::base::error::{Error, Position, Result};
use selftime_core::base::ids::{Id, TrackId};
use selftime_core::base::limits;
use selftime_core::base::message::{Setting, message};
use selftime_core::base::names::Symbols;
use selftime_core::base::note::NoteKind;
use selftime_core::base::options::Options;
use selftime_core::base::problem::ProblemKind;
use selftime_core::collect::Trace;
use selftime_core::order::ANY_NAME;

/// Past this many entries and exits, waiting ends. It is no share of the memory budget, since no
/// result may depend on that.
const MOST_WAITING: usize = 200_000;

/// The indentation of an outermost call, and what each level adds.
const INDENT: u32 = 2;

const STARTS_UNKNOWN: NoteKind = NoteKind {
    name: "starts-unknown",
    words: |_| {
        "the trace does not say when its calls started, so they are laid back to back: \
         starts and idle times are not the real ones"
            .into()
    },
};

/// Whether the trace has entries. Only its end, or a great many exits, show that it has none.
enum Entries {
    NoneYet(Vec<Exit>),
    Some,
    None(Vec<Returned>),
}

pub(super) struct Graph {
    tasks: Tasks,
    /// By track.
    stacks: Vec<Stack>,
    symbols: Symbols,
    entries: Entries,
    waiting: usize,
    has_window: bool,
    uses_timestamps: bool,
    lacks_timestamps: bool,
    /// No switch and no loss so far: all calls may be one task's, and none began before the file.
    may_be_one_task: bool,
    has_migrated: bool,
    has_durations: bool,
    first_without_duration: Option<u64>,
}

fn window_refused(need: &str, fix: &str) -> Error {
    let lack = format!(" need {need}, which this function_graph trace lacks");
    Error::usage(message![Setting::Since, " and ", Setting::Until, lack])
        .with_fix(format!("record with them: {fix}"))
}

impl Graph {
    pub fn new(trace: &Trace, options: &Options) -> Self {
        Self {
            tasks: Tasks::new(trace.tracks.clone()),
            stacks: Vec::new(),
            symbols: trace.symbols.names.clone(),
            entries: Entries::NoneYet(Vec::new()),
            waiting: 0,
            has_window: options.filters.has_window(),
            uses_timestamps: options.filters.has_window() || options.shows_instants(),
            lacks_timestamps: false,
            may_be_one_task: true,
            has_migrated: false,
            has_durations: false,
            first_without_duration: None,
        }
    }

    #[inline(always)]
    fn take_call(
        &mut self,
        record: &Record,
        origin: &mut Origin,
        found: &mut Findings,
    ) -> Result<()> {
        let line = found.line_in_file(record.line);
        if self.has_window && record.time.is_none() {
            let fix = "echo 1 > /sys/kernel/tracing/options/funcgraph-abstime";
            return Err(window_refused("timestamps", fix));
        }
        if record.step != Action::Entry && record.duration.is_none() {
            self.first_without_duration.get_or_insert(line);
            found.report(ProblemKind::InvalidEvent, line);
            return Ok(());
        }
        self.has_durations |= record.step != Action::Entry;
        let mut track = self.tasks.track_of(origin)?;
        if track.index() >= self.stacks.len() {
            self.add_stacks();
        }
        if !matches!(self.entries, Entries::Some) && self.take_lone_exit(record, track, found)? {
            return Ok(());
        }
        if self.stacks[track].top().is_none()
            && (record.indent > INDENT || record.step == Action::Exit)
        {
            track = self.follow_migration(record, origin).unwrap_or(track);
        }
        let stack = &mut self.stacks[track];
        let waited = stack.timeline.waiting();
        if record.step != Action::Exit {
            stack.enter(record, line, found)?;
        }
        if record.step != Action::Entry
            && !stack.exit(record, record.duration.unwrap_or(0), found)?
        {
            found.report(ProblemKind::UnmatchedEnd, line);
        }
        if !self.uses_timestamps {
            return Ok(());
        }
        self.lacks_timestamps |= record.time.is_none();
        if stack.top().is_none() || record.time.is_none() {
            stack.timeline.place(&mut found.batch)?;
        }
        self.waiting = self.waiting - waited + stack.timeline.waiting();
        if self.waiting > MOST_WAITING { self.place_all(found) } else { Ok(()) }
    }

    #[cold]
    fn add_stacks(&mut self) {
        let tracks = (self.stacks.len()..self.tasks.count()).map(TrackId::new);
        self.stacks.extend(tracks.map(|it| Stack::new(Timeline::new(it, self.uses_timestamps))));
    }

    fn place_all(&mut self, found: &mut Findings) -> Result<()> {
        self.waiting = 0;
        self.stacks.iter_mut().try_for_each(|stack| stack.timeline.place(&mut found.batch))
    }

    /// The kernel prints no switch where a CPU's first task, or its latest, arrives from another
    /// CPU. Such a line needs an open call that its CPU lacks, and just one stack has it on top.
    #[inline(never)]
    fn follow_migration(&mut self, record: &Record, origin: &Origin) -> Option<TrackId> {
        const MOST_SEARCHED: usize = 1024;
        if self.stacks.len() > MOST_SEARCHED || !self.tasks.is_unknown(origin) {
            return None;
        }
        // A task moves only while it sleeps.
        let is_asleep = |top: &Frame| self.symbols.lock().text(top.symbol).contains("sched");
        let is_sure = self.may_be_one_task && (record.symbol != ANY_NAME || self.has_migrated);
        let goes_on = |top: &Frame| match record.step {
            Action::Exit => top.is_ended_by(record) && (is_sure || is_asleep(top)),
            _ => top.indent + INDENT == record.indent && is_asleep(top),
        };
        let tracks = TrackId::all(self.stacks.len());
        let mut fitting = tracks.filter(|&track| self.stacks[track].top().is_some_and(goes_on));
        let track = fitting.next().filter(|_| fitting.next().is_none())?;
        self.tasks.migrate(track, origin.cpu);
        self.has_migrated = true;
        Some(track)
    }

    /// For a trace that has shown no entry. False if this record is its first.
    #[inline(never)]
    fn take_lone_exit(
        &mut self,
        record: &Record,
        track: TrackId,
        found: &mut Findings,
    ) -> Result<bool> {
        let (Record { symbol, indent, .. }, line) = (*record, found.line_in_file(record.line));
        let exit = Exit { track, symbol, indent, duration: record.duration.unwrap_or(0), line };
        match &mut self.entries {
            Entries::NoneYet(exits) if record.step != Action::Exit => {
                exits.iter().for_each(|exit| found.report(ProblemKind::UnmatchedEnd, exit.line));
                self.may_be_one_task &= exits.is_empty();
                self.entries = Entries::Some;
                return Ok(false);
            }
            Entries::NoneYet(exits) => {
                exits.push(exit);
                if exits.len() > MOST_WAITING {
                    self.do_without_entries(found)?;
                }
            }
            Entries::None(_) if record.step == Action::Entry => {
                found.report(ProblemKind::InvalidEvent, line)
            }
            Entries::None(tasks) => take_exit(tasks, &exit, found)?,
            Entries::Some => return Ok(false),
        }
        Ok(true)
    }

    fn do_without_entries(&mut self, found: &mut Findings) -> Result<()> {
        let Entries::NoneYet(exits) = &self.entries else { return Ok(()) };
        if self.has_window && !exits.is_empty() {
            return Err(window_refused("entries", "echo 0 > /sys/kernel/tracing/tracing_thresh"));
        }
        let mut tasks = Vec::new();
        exits.iter().try_for_each(|exit| take_exit(&mut tasks, exit, found))?;
        self.entries = Entries::None(tasks);
        Ok(())
    }

    pub fn finish(mut self, trace: &mut Trace) -> Result<()> {
        if let Some(line) = self.first_without_duration.filter(|_| !self.has_durations) {
            let cause = "this function_graph trace has no durations, so self time cannot be known";
            let fix = "record with them: echo 1 > /sys/kernel/tracing/options/funcgraph-duration";
            return Err(Error::malformed(cause).at(Position::Line(line)).with_fix(fix));
        }
        let found = &mut Findings::default();
        self.do_without_entries(found)?;
        let lacks_starts = self.lacks_timestamps || matches!(self.entries, Entries::None(_));
        found.notes.add(STARTS_UNKNOWN, u64::from(self.uses_timestamps && lacks_starts));
        for stack in &mut self.stacks {
            while stack.top().is_some() {
                stack.close_top(found)?;
                if found.batch.is_full() {
                    found.move_into(trace)?;
                }
            }
        }
        self.place_all(found)?;
        found.move_into(trace)
    }
}

fn take_exit(tasks: &mut Vec<Returned>, exit: &Exit, found: &mut Findings) -> Result<()> {
    if exit.symbol == ANY_NAME {
        found.report(ProblemKind::UnmatchedEnd, exit.line);
        return Ok(());
    }
    limits::lengthen(tasks, exit.track.index() + 1, Returned::default())?;
    tasks[exit.track].take(exit, &mut found.batch)
}

impl Joiner<Parser> for Graph {
    fn join(&mut self, parser: &mut Parser, found: &mut Findings) {
        let mut switches = parser.switches.iter();
        for record in &parser.records {
            let taken = match (record.step, parser.origins.get_mut(record.origin as usize)) {
                (Action::Entry | Action::Leaf | Action::Exit, Some(origin)) => {
                    self.take_call(record, origin, found)
                }
                (Action::Switch, Some(origin)) => {
                    self.may_be_one_task = false;
                    let has_open_call = |track: TrackId| {
                        self.stacks.get(track.index()).is_some_and(|stack| stack.top().is_some())
                    };
                    let switch = switches.next();
                    switch.map_or(Ok(()), |it| self.tasks.switch(origin.cpu, it, has_open_call))
                }
                _ => {
                    self.may_be_one_task = false;
                    Ok(())
                }
            };
            if let Err(error) = taken {
                return found.fail(found.line_in_file(record.line), error);
            }
        }
    }
}
