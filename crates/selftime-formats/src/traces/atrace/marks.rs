//! Turns marks into events one by one, for the formats that carry them among other things.

use super::mark::{Content, Mark};
use super::operations::{BEGIN_REPEATED, Operations};
use super::switch::Switches;
use crate::scan::cache::Cache;
use selftime_core::base::error::Result;
use selftime_core::base::ids::TrackId;
use selftime_core::base::options::Options;
use selftime_core::base::problem::ProblemKind;
use selftime_core::collect::{Trace, Tracks};
use selftime_core::order::{ANY_NAME, Event, Kind};

/// What has been met and made no event of.
#[derive(Clone, Copy, Default)]
pub(super) struct Skipped {
    pub async_slices: u64,
    pub events: u64,
}

impl Skipped {
    pub fn count(&mut self, mark: &Mark<'_>) {
        self.async_slices += u64::from(matches!(mark, Mark::Async(mark) if mark.is_begin));
        self.events += 1;
    }
}

/// A thread goes by the first process and the first command that its marks name.
pub(super) fn describe(tracks: &mut Tracks, track: TrackId, pid: &[u8], command: &[u8]) {
    const UNKNOWN_COMMAND: &[u8] = b"<...>";
    let track = tracks.get_mut(track);
    if track.pid.is_empty() {
        track.pid = String::from_utf8_lossy(pid).into();
    }
    if track.name.is_empty() && command != UNKNOWN_COMMAND {
        track.name = String::from_utf8_lossy(command).into();
    }
}

pub(crate) struct Atrace {
    counts_async: bool,
    /// By tid alone, since an end need not say its process.
    threads: Cache<TrackId>,
    switches: Option<Switches>,
    pub(super) operations: Operations,
    pub(super) skipped: Skipped,
}

impl Atrace {
    pub fn new(options: &Options) -> Self {
        let (threads, operations, skipped) = Default::default();
        let switches = Switches::new(options.cpu_time);
        Self { counts_async: options.count_async, threads, switches, operations, skipped }
    }

    pub fn take_line(&mut self, trace: &mut Trace, text: &[u8], position: u64) -> Result<()> {
        let place = (trace.place)(position);
        match Content::of(text) {
            Content::Mark { line, time, mark } => {
                self.take_mark(trace, [line.tid, line.command], time, mark, position)?
            }
            Content::Lost(count) => {
                trace.problems.report_many(ProblemKind::LostEvents, place, count)
            }
            Content::OtherEvent(line) => {
                self.skipped.events += 1;
                if let Some(switches) = &mut self.switches
                    && !switches.take(&line, position, &trace.tracks, trace.running.batch()?)?
                {
                    trace.problems.report(ProblemKind::InvalidEvent, place);
                }
            }
            Content::Invalid => trace.problems.report(ProblemKind::InvalidEvent, place),
            Content::Nothing => {}
        }
        Ok(())
    }

    pub fn take_mark(
        &mut self,
        trace: &mut Trace,
        [tid, command]: [&[u8]; 2],
        time: i64,
        mark: &[u8],
        position: u64,
    ) -> Result<()> {
        let (kind, pid, symbol) = match Mark::parse(mark) {
            Mark::Begin { pid, name } => (Kind::Begin, pid, trace.symbols.named(name)?),
            Mark::End { pid } => (Kind::End, pid, ANY_NAME),
            Mark::Async(mark) if self.counts_async => {
                let edge = mark.edge(&trace.symbols, &trace.tracks, time, position)?;
                return self.operations.push(edge).into_iter().try_for_each(|it| trace.push(it));
            }
            Mark::Invalid => {
                trace.problems.report(ProblemKind::InvalidEvent, (trace.place)(position));
                return Ok(());
            }
            other => {
                self.skipped.count(&other);
                return Ok(());
            }
        };
        let mut tracks = trace.tracks.lock();
        let track = match self.threads.get(tid) {
            Some(track) => track,
            None => {
                let [pid_text, tid_text] = [pid, tid].map(String::from_utf8_lossy);
                self.threads.insert(tid, tracks.task_in(&pid_text, &tid_text)?)
            }
        };
        describe(&mut tracks, track, pid, command);
        drop(tracks);
        trace.push(Event::edge(kind, track, symbol, time, position))
    }

    pub fn finish(mut self, trace: &mut Trace) -> Result<()> {
        self.operations.release_all().into_iter().try_for_each(|edge| trace.push(edge))?;
        trace.notes.add(BEGIN_REPEATED, self.operations.repeated_begins);
        trace.note_async(self.skipped.async_slices);
        if self.skipped.events > 0 {
            let count = self.skipped.events;
            trace
                .other_content
                .push(format!("{count} kernel event(s) that are no `B|` or `E` mark"));
        }
        // The kernel reports the switches of all its threads or of none.
        if self.switches.is_some() && trace.running.has_switches() {
            trace.tracks.lock().tasks().try_for_each(|task| trace.running.watch(task, i64::MIN))?;
        }
        Ok(())
    }
}
