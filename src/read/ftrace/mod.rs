//! The text of the kernel's `function_graph` tracer.

mod line;
mod stack;

use std::collections::HashMap;

pub(super) use line::lost_events;

use self::line::{Body, Line, Task};
use self::stack::Stack;
use super::{Context, Head, Likeness};
use crate::base::error::{Error, Position, Result};
use crate::base::ids::{Id, TrackId};
use crate::base::limits::TRACKS;
use crate::base::message::{Setting, message};
use crate::base::problem::ProblemKind;
use crate::base::time::Unit;
use crate::collect::{Collector, Trace, Track};
use crate::input::Source;

/// Past this many waiting entries and exits, all are placed as they stand. It is no share of
/// `--memory`, since no result may depend on that.
const MOST_WAITING: usize = 200_000;

pub(super) fn resembles(head: &Head<'_>) -> Likeness {
    // Source code has such lines too, but not the columns before them.
    let is_call = |text: &[u8]| {
        let text = String::from_utf8_lossy(text);
        Line::parse(&text).is_some_and(|line| {
            line.body != Body::Nothing
                && (line.cpu.is_some()
                    || line.duration.is_some()
                    || line.task.is_some()
                    || line.time.is_some()
                    || text.starts_with('|'))
        })
    };
    let has_header = head
        .bytes
        .split(|&byte| byte == b'\n')
        .take(20)
        .any(|line| line.starts_with(b"# tracer: function_graph"));
    Likeness::of(has_header || head.mostly(is_call), head.lines().take(200).any(is_call))
}

pub(super) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let mut graph = Graph {
        trace: Trace::new(Unit::Nanoseconds, Position::Line, context.options),
        stacks: Vec::new(),
        by_task: HashMap::default(),
        by_cpu: HashMap::default(),
        waiting: 0,
        needs_timestamps: context.options.filters.has_window(),
        has_durations: false,
        first_without_duration: None,
    };
    source.for_each_line(|text, number, is_whole| graph.take_text(text, number, is_whole))?;
    if let Some(line) = graph.first_without_duration.filter(|_| !graph.has_durations) {
        return Err(Error::malformed(
            "this function_graph trace has no durations, so self time cannot be known",
        )
        .at(Position::Line(line))
        .with_fix("record with them: echo 1 > /sys/kernel/tracing/options/funcgraph-duration"));
    }
    graph.stacks.iter_mut().try_for_each(Stack::close)?;
    graph.place_all()?;
    Ok(graph.trace.into())
}

struct Graph {
    trace: Trace,
    /// By track.
    stacks: Vec<Stack>,
    /// Each CPU has an idle task of its own, and all have the pid 0.
    by_task: HashMap<(u64, Option<u32>), TrackId, foldhash::fast::RandomState>,
    /// The track that runs on each CPU.
    by_cpu: HashMap<Option<u32>, TrackId, foldhash::fast::RandomState>,
    waiting: usize,
    needs_timestamps: bool,
    has_durations: bool,
    first_without_duration: Option<u64>,
}

impl Graph {
    fn take_text(&mut self, text: &[u8], number: u64, is_whole: bool) -> Result<()> {
        let place = Position::Line(number);
        match (lost_events(text), Line::parse(&String::from_utf8_lossy(text))) {
            (Some(count), _) => {
                self.trace.problems.report_many(ProblemKind::LostEvents, place, count)
            }
            (None, Some(line)) => self.take_line(&line, number)?,
            (None, None) if !is_whole => self.trace.problems.report_truncation(place),
            // What `funcgraph` of perf-tools prints around a trace.
            (None, None)
                if text.starts_with(b"Tracing \"")
                    || text.starts_with(b"Ending tracing")
                    || text == b"^C" => {}
            (None, None) => self.trace.problems.report(ProblemKind::InvalidEvent, place),
        }
        Ok(())
    }

    fn take_line(&mut self, line: &Line<'_>, number: u64) -> Result<()> {
        let (entered, exited) = match line.body {
            Body::Nothing => return Ok(()),
            Body::Switch(from, to) => return self.switch(line.cpu, from, to),
            Body::Entry(name) => (Some(name), None),
            Body::Leaf(name) => (Some(name), Some(None)),
            Body::Exit(name) => (None, Some(name)),
        };
        if self.needs_timestamps && line.time.is_none() {
            return Err(Error::usage(message![
                Setting::Since,
                " and ",
                Setting::Until,
                " need timestamps, which this function_graph trace lacks"
            ])
            .with_fix("record with them: echo 1 > /sys/kernel/tracing/options/funcgraph-abstime"));
        }
        if exited.is_some() && line.duration.is_none() {
            self.first_without_duration.get_or_insert(number);
            self.trace.problems.report(ProblemKind::InvalidEvent, Position::Line(number));
            return Ok(());
        }
        let track = self.track_of(line)?;
        let stack = &mut self.stacks[track];
        self.waiting -= stack.waiting();
        if let Some(name) = entered {
            stack.enter(
                self.trace.symbols.named(name.as_bytes())?,
                line.indent,
                line.time,
                number,
            )?;
        }
        if let Some((name, duration)) = exited.zip(line.duration) {
            self.has_durations = true;
            let symbol = name.map(|name| self.trace.symbols.named(name.as_bytes())).transpose()?;
            if !stack.exit(symbol, line.indent, duration)? {
                self.trace.problems.report(ProblemKind::UnmatchedEnd, Position::Line(number));
            }
        }
        if stack.is_empty() || line.time.is_none() {
            stack.place(&mut self.trace, track)?;
        }
        self.waiting += stack.waiting();
        if self.waiting > MOST_WAITING { self.place_all() } else { Ok(()) }
    }

    fn place_all(&mut self) -> Result<()> {
        self.waiting = 0;
        TrackId::all(self.stacks.len())
            .zip(&mut self.stacks)
            .try_for_each(|(track, stack)| stack.place(&mut self.trace, track))
    }

    fn track_of(&mut self, line: &Line<'_>) -> Result<TrackId> {
        match (line.task, self.by_cpu.get(&line.cpu)) {
            (Some(task), _) => self.task_track(task, line.cpu),
            (None, Some(&track)) => Ok(track),
            (None, None) => {
                let track = self.new_track(
                    line.cpu.map_or_else(Track::default, |cpu| Track::named(&format!("CPU {cpu}"))),
                )?;
                self.by_cpu.insert(line.cpu, track);
                Ok(track)
            }
        }
    }

    fn new_track(&mut self, track: Track) -> Result<TrackId> {
        self.stacks.push(Stack::default());
        self.trace.tracks.lock().find_or_add(&[&self.stacks.len().to_le_bytes()], || track)
    }

    fn task_track(&mut self, task: Task<'_>, cpu: Option<u32>) -> Result<TrackId> {
        if let Some(&track) = self.by_task.get(&task.key(cpu)) {
            return Ok(track);
        }
        let track = self.new_track(task.track(cpu))?;
        self.by_task.insert(task.key(cpu), track);
        Ok(track)
    }

    fn switch(&mut self, cpu: Option<u32>, from: Task<'_>, to: Task<'_>) -> Result<()> {
        // Only its first switch tells which task a CPU has been running.
        if let Some(&track) = self.by_cpu.get(&cpu) {
            let known = self.by_task.entry(from.key(cpu)).or_insert(track);
            if self.stacks[*known].is_empty() && !self.stacks[track].is_empty() {
                *known = track;
            }
            *self.trace.tracks.lock().get_mut(track) = from.track(cpu);
        }
        let track = self.task_track(to, cpu)?;
        self.by_cpu.insert(cpu, track);
        TRACKS.check(self.by_cpu.len())
    }
}

impl Task<'_> {
    fn key(self, cpu: Option<u32>) -> (u64, Option<u32>) {
        (self.pid, cpu.filter(|_| self.pid == 0))
    }

    fn track(self, cpu: Option<u32>) -> Track {
        let name = self
            .key(cpu)
            .1
            .map_or_else(|| self.command.to_owned(), |cpu| format!("{}/{cpu}", self.command));
        Track { name: name.into(), ..Track::thread("", &self.pid.to_string()) }
    }
}
