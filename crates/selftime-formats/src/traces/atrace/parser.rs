//! Turns blocks of atrace text into events.

use std::ops::Range;

use memchr::memmem;

use super::fast_path::{self, Usual};
use super::mark::{Content, Mark, survives_cut};
use super::marks::{Atrace, Skipped, describe};
use super::page::Place;
use super::switch::{self, Switches};
use crate::scan::cache::Cache;
use crate::scan::lines::{Findings, Joiner, Line, LineParser, Lines};
use crate::traces::kernel_text::EventLine;
use selftime_core::base::error::{Position, Result};
use selftime_core::base::ids::{SymbolId, TrackId};
use selftime_core::base::names::Shared;
use selftime_core::base::note::NoteKind;
use selftime_core::base::options::Options;
use selftime_core::base::problem::ProblemKind;
use selftime_core::collect::{SymbolTable, Tracks};
use selftime_core::order::{ANY_NAME, Event, Kind};

const JSON_IN_PAGE: NoteKind = NoteKind {
    name: "json-in-page",
    words: |_| {
        "the page holds Chrome JSON too, which is not read; save that as a file of its own".into()
    },
};

/// Past this many, a parser forgets its tasks.
const MOST_TASKS: usize = 1 << 16;

/// One spelling of the task column.
struct Task {
    tid: String,
    command: Box<[u8]>,
    /// Known from its first mark on.
    track: Option<TrackId>,
    /// The latest block in which it has described its thread, and whether with a pid.
    described: (u64, bool),
}

pub(super) struct Parser {
    symbols: SymbolTable,
    tracks: Shared<Tracks>,
    counts_async: bool,
    has_fast_path: bool,
    names: Cache<SymbolId>,
    /// Indices into `tasks`.
    task_columns: Cache<u32>,
    tasks: Vec<Task>,
    blocks: u64,
    /// Where the block is assumed to begin, and where the latest line has ended.
    first_place: Place,
    place: Place,
    /// Tracks, each with a task and a pid, in the order of the block.
    descriptions: Vec<(TrackId, usize, Box<[u8]>)>,
    async_edges: Vec<Event>,
    skipped: Skipped,
    switches: Option<Switches>,
}

#[inline(never)]
fn is_switch(text: &[u8]) -> bool {
    memmem::find(text, switch::EVENT).is_some()
}

impl Parser {
    pub fn new(symbols: SymbolTable, tracks: Shared<Tracks>, at: Place, options: &Options) -> Self {
        Self {
            symbols,
            tracks,
            counts_async: options.count_async,
            has_fast_path: options.resources.fast_paths,
            names: Cache::default(),
            task_columns: Cache::default(),
            tasks: Vec::new(),
            blocks: 0,
            first_place: at,
            place: at,
            descriptions: Vec::new(),
            async_edges: Vec::new(),
            skipped: Skipped::default(),
            switches: Switches::new(options.cpu_time),
        }
    }

    fn task(&mut self, line: &EventLine<'_>) -> usize {
        let index = self.task_columns.get(line.task_column).unwrap_or_else(|| {
            let (tid, command) = (String::from_utf8_lossy(line.tid).into(), line.command.into());
            self.tasks.push(Task { tid, command, track: None, described: (0, false) });
            self.task_columns.insert(line.task_column, self.tasks.len() as u32 - 1)
        });
        index as usize
    }

    #[inline(always)]
    fn track(&mut self, index: usize, pid: &[u8]) -> Result<TrackId> {
        let (task, described) = (&mut self.tasks[index], (self.blocks, !pid.is_empty()));
        if let Some(track) = task.track.filter(|_| task.described >= described) {
            return Ok(track);
        }
        let track = task.track.map_or_else(|| self.tracks.lock().task(&task.tid), Ok)?;
        (task.track, task.described) = (Some(track), described);
        self.descriptions.push((track, index, pid.into()));
        Ok(track)
    }

    #[inline(always)]
    fn symbol(&mut self, text: &[u8], name: Range<usize>) -> Result<SymbolId> {
        match self.names.get_within(text, name.clone()) {
            Some(symbol) => Ok(symbol),
            None => Ok(self.names.insert(&text[name.clone()], self.symbols.named(&text[name])?)),
        }
    }

    /// Says whether the line was a usual one, and has been taken.
    #[inline(always)]
    fn take_fast(&mut self, line: Line<'_>, found: &mut Findings) -> Result<bool> {
        let Some((task_column, time, usual)) = fast_path::parse(line) else { return Ok(false) };
        let Some(task) = self.task_columns.get_within(line.block, task_column) else {
            return Ok(false);
        };
        let (kind, pid, symbol) = match usual {
            Usual::Begin { pid, name } => (Kind::Begin, pid, self.symbol(line.block, name)?),
            Usual::End { pid } => (Kind::End, pid, ANY_NAME),
            Usual::Other if self.switches.is_some() && is_switch(line.text()) => return Ok(false),
            Usual::Other => {
                self.skipped.events += 1;
                return Ok(true);
            }
        };
        let track = self.track(task as usize, &line.block[pid])?;
        found.batch.push(Event::edge(kind, track, symbol, time, line.number));
        Ok(true)
    }

    #[inline(never)]
    fn take_plain(&mut self, text: &[u8], whole: Line<'_>, found: &mut Findings) -> Result<()> {
        let number = whole.number;
        if self.place != Place::InText && memmem::find(text, b"\"dur\"").is_some() {
            found.notes.add(JSON_IN_PAGE, 1);
        }
        match Content::of(text) {
            Content::Mark { line, time, mark } => {
                let task = self.task(&line);
                self.take_mark(Mark::parse(mark), task, time, number, found)?;
            }
            Content::OtherEvent(line) => {
                self.task(&line);
                self.skipped.events += 1;
                if let Some(switches) = &mut self.switches
                    && !switches.take(&line, number, &self.tracks, &mut found.running)?
                {
                    use ProblemKind::{InvalidEvent, Truncated};
                    found.report(if whole.is_ended() { InvalidEvent } else { Truncated }, number);
                }
            }
            Content::Lost(count) => {
                found.problems.report_many(ProblemKind::LostEvents, Position::Line(number), count)
            }
            Content::Invalid => found.report(ProblemKind::InvalidEvent, number),
            Content::Nothing => {}
        }
        Ok(())
    }

    fn take_mark(
        &mut self,
        mark: Mark<'_>,
        task: usize,
        time: i64,
        line: u64,
        found: &mut Findings,
    ) -> Result<()> {
        match mark {
            Mark::Begin { pid, name } => {
                let (symbol, track) = (self.symbol(name, 0..name.len())?, self.track(task, pid)?);
                found.batch.push(Event::edge(Kind::Begin, track, symbol, time, line));
            }
            Mark::End { pid } => found.batch.push(Event::edge(
                Kind::End,
                self.track(task, pid)?,
                ANY_NAME,
                time,
                line,
            )),
            Mark::Async(mark) if self.counts_async => {
                self.async_edges.push(mark.edge(&self.symbols, &self.tracks, time, line)?)
            }
            Mark::Invalid => found.report(ProblemKind::InvalidEvent, line),
            other => self.skipped.count(&other),
        }
        Ok(())
    }
}

impl LineParser for Parser {
    fn clear(&mut self) {
        (self.place, self.skipped) = (self.first_place, Skipped::default());
        self.blocks += 1;
        self.descriptions.clear();
        self.async_edges.clear();
        if self.tasks.len() > MOST_TASKS {
            (self.tasks, self.task_columns) = Default::default();
        }
    }

    #[inline(always)]
    fn take(&mut self, line: Line<'_>, _: &mut Lines<'_>, found: &mut Findings) -> Result<()> {
        let mut text = line.text();
        let mut is_usual = self.has_fast_path && line.is_ended();
        if self.place != Place::InText {
            let Some(data) = self.place.pass(text) else { return Ok(()) };
            is_usual &= data.as_ptr() == text.as_ptr() && memchr::memchr(b'"', data).is_none();
            text = data;
        }
        if is_usual && self.take_fast(Line { end: line.start + text.len(), ..line }, found)? {
            return Ok(());
        }
        if !line.is_ended() && self.place != Place::AfterData && !survives_cut(text) {
            found.report(ProblemKind::Truncated, line.number);
            return Ok(());
        }
        self.take_plain(text, line, found)
    }
}

/// What the blocks so far have held.
pub(super) struct Progress {
    pub atrace: Atrace,
    pub place: Place,
}

impl Joiner<Parser> for Progress {
    fn correct(&self, parser: &mut Parser) -> bool {
        std::mem::replace(&mut parser.first_place, self.place) != self.place
    }

    fn join(&mut self, parser: &mut Parser, found: &mut Findings) {
        (self.place, parser.first_place) = (parser.place, parser.place);
        self.atrace.skipped.async_slices += parser.skipped.async_slices;
        self.atrace.skipped.events += parser.skipped.events;
        let mut tracks = parser.tracks.lock();
        for (track, task, pid) in &parser.descriptions {
            describe(&mut tracks, *track, pid, &parser.tasks[*task].command);
        }
        drop(tracks);
        for edge in &parser.async_edges {
            let kind = if edge.is(Kind::Begin) { Kind::Begin } else { Kind::End };
            let line = found.line_in_file(edge.position());
            let edge = Event::edge(kind, edge.track, edge.symbol, edge.time, line);
            let edges = self.atrace.operations.push(edge);
            edges.into_iter().for_each(|edge| found.batch.push(edge));
        }
    }
}
