//! One thread's file, on all cores.

use super::Directory;
use super::modules::Modules;
use super::parser::Parser;
use super::record::{DEPTHS, Decoder};
use super::scheduling::{Pause, Scheduling};
use super::stack::Stack;
use super::tasks::Layout;
use crate::scan::cache::WordCache;
use selftime_core::base::error::{Position, Result};
use selftime_core::base::ids::{SymbolId, TrackId};
use selftime_core::base::options::Options;
use selftime_core::base::problem::Problems;
use selftime_core::collect::Trace;
use selftime_core::input::{Flow, Source, in_blocks};
use selftime_core::order::{Event, Kind, Switch};

/// What uftrace calls a pause, by whether it is a pre-emption.
const PAUSE_NAMES: [&str; 2] = ["linux:schedule", "linux:schedule (pre-empted)"];

/// A position, which orders the events of one instant, is a record's offset plus this. That leaves
/// room before the first record for the calls that a forked child inherits.
pub(super) const LEAD: u64 = 2 * DEPTHS as u64;

pub(super) fn place(position: u64) -> Position {
    Position::Byte(position.saturating_sub(LEAD))
}

pub(super) struct Thread<'a> {
    tid: u32,
    pid: u32,
    pub track: TrackId,
    pub decoder: &'a Decoder<'a>,
    pause_symbols: [SymbolId; 2],
    /// Shorter pauses are left out, as shorter calls were.
    shortest_call: i64,
    /// When the kernel saw it end.
    pub end: Option<i64>,
}

impl<'a> Thread<'a> {
    pub fn new(
        tid: u32,
        decoder: &'a Decoder<'a>,
        scheduling: &Scheduling<'_>,
        shortest_call: i64,
        trace: &Trace,
    ) -> Result<Self> {
        let tasks = decoder.modules.tasks;
        let (pid, life) = (tasks.pid(tid), scheduling.lives.get(&tid));
        let session = tasks.layout(pid, i64::MAX).session;
        let program = session.and_then(|it| tasks.sessions[it].program.rsplit('/').next());
        let name = life.and_then(|life| life.name.as_ref()).map(|(_, name)| &**name).or(program);

        let (tracks, [pid_text, tid_text]) =
            (&mut *trace.tracks.lock(), [pid, tid].map(|id| id.to_string()));
        tracks.set_name(&pid_text, None, program.unwrap_or(""))?;
        tracks.set_name(&pid_text, Some(&tid_text), name.unwrap_or(""))?;
        let track = tracks.thread(&pid_text, &tid_text)?;
        let [waiting, preempted] = PAUSE_NAMES.map(|name| trace.symbols.named(name.as_bytes()));
        let (pause_symbols, end) = ([waiting?, preempted?], life.and_then(|life| life.end));
        Ok(Self { tid, pid, track, decoder, pause_symbols, shortest_call, end })
    }

    /// Makes switches of all its pauses, so that none is left to count as a call.
    pub fn take_switches(&self, scheduling: &mut Scheduling<'_>, trace: &mut Trace) -> Result<()> {
        let (mut has_more, mut position) = (true, 0);
        while has_more {
            let pauses;
            (pauses, has_more) = scheduling.next_pauses(self.tid)?;
            for Pause { start, end, .. } in pauses {
                let batch = trace.running.batch()?;
                batch.push_switch(Switch::Out, self.track, start, position);
                batch.push_switch(Switch::In, self.track, end, position + 1);
                position += 2;
            }
        }
        trace.running.watch(self.track, i64::MIN)
    }

    /// Returns whether the file held anything.
    pub fn read(
        &self,
        directory: &Directory<'_>,
        scheduling: &mut Scheduling<'_>,
        options: &Options,
        trace: &mut Trace,
    ) -> Result<bool> {
        let (mut problems, mut has_records) = (Problems::default(), false);
        directory.with_file(&format!("{}.dat", self.tid), &mut problems, |source, problems| {
            has_records = !source.peek(1)?.is_empty();
            let mut stack = Stack::new(self, problems);
            let mut has_more = true;
            while has_more {
                let pauses;
                (pauses, has_more) = scheduling.next_pauses(self.tid)?;
                // Records after the last pause so far must wait for the pauses that may follow.
                let until = match pauses.last() {
                    _ if !has_more => i64::MAX,
                    Some(last) => last.start,
                    None => continue,
                };
                stack.add_pauses(pauses);
                self.read_until(until, source, &mut stack, options, trace)?;
            }
            if !source.peek(1)?.is_empty() {
                stack.problems.report_truncation(source.position());
            }
            stack.finish(trace, LEAD + source.offset())
        })?;
        trace.problems.merge(problems);
        Ok(has_records)
    }

    fn read_until(
        &self,
        until: i64,
        source: &mut Source<'_>,
        stack: &mut Stack<'_>,
        options: &Options,
        trace: &mut Trace,
    ) -> Result<()> {
        // Peeking finds the end of a short file, which is then read without starting threads.
        source.peek(1)?;
        let pauses = stack.pauses.clone();
        let new_parser = || Parser::new(self, &pauses, until, options.resources.fast_paths);
        in_blocks(source, &options.resources, new_parser, |parser, block| {
            parser.hand_over(block, stack, trace)?;
            Ok(if parser.has_met_limit { Flow::Enough } else { Flow::More })
        })?;
        Ok(())
    }

    pub fn layout(&self, time: i64) -> Layout {
        self.decoder.modules.tasks.layout(self.pid, time)
    }

    #[inline(always)]
    pub fn edge(&self, kind: Kind, symbol: SymbolId, time: i64, position: u64) -> Event {
        Event::edge(kind, self.track, symbol, time, position)
    }

    /// A pause within a call counts as one. It ends by `time`, and stands before the record at `position`.
    pub fn pause_edges(
        &self,
        pause: &Pause,
        time: i64,
        position: u64,
    ) -> impl Iterator<Item = Event> + use<> {
        let (end, symbol) =
            (pause.end.min(time), self.pause_symbols[usize::from(pause.is_preempted)]);
        // Should one pause begin as another ends, the end comes first.
        let edges = [
            self.edge(Kind::Begin, symbol, pause.start, position - 1),
            self.edge(Kind::End, symbol, end, position - 2),
        ];
        (end - pause.start >= self.shortest_call.max(1)).then_some(edges).into_iter().flatten()
    }
}

/// The symbols of the addresses met under one layout, so that the shared tables are seldom locked.
#[derive(Default)]
pub(super) struct AddressCache {
    pub layout: Layout,
    symbols: WordCache<SymbolId>,
}

impl AddressCache {
    pub fn set_layout(&mut self, layout: Layout) {
        if layout != self.layout {
            self.layout = layout;
            self.symbols = WordCache::default();
        }
    }

    #[inline(always)]
    pub fn symbol(&mut self, address: u64, modules: &Modules<'_>) -> Result<SymbolId> {
        match self.symbols.get([address, 0]) {
            Some(symbol) => Ok(symbol),
            None => self.look_up(address, modules),
        }
    }

    #[cold]
    fn look_up(&mut self, address: u64, modules: &Modules<'_>) -> Result<SymbolId> {
        Ok(self.symbols.insert([address, 0], modules.symbol(self.layout, address)?))
    }
}
