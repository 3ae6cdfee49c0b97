//! Turns the atrace marks of ftrace bundles into events.
//!
//! A ring buffer overwrites the early bundles of a busy CPU sooner than those of an idle one. A
//! thread moves between CPUs, so its marks are whole only from the time at which every CPU has
//! data. That time is known at the end of the file, and the marks are held until then.

use super::Map;
use super::bundle::{Bundle, Content};
use super::clocks::{ClockIndex, Clocks, Reading};
use super::held::{HeldEdges, HeldTexts, MarkText};
use super::schema::clock_id::{BOOTTIME, MONOTONIC_RAW};
use super::schema::ftrace_bundle::{FTRACE_CLOCK_MONO_RAW, FTRACE_CLOCK_UNSPECIFIED};
use super::sequence::SequenceId;
use super::switches::{self, Cpu, Scheduler};
use super::threads::{Threads, id_text};
use crate::Fault;
use crate::scan::protobuf::Garbled;
use crate::traces::atrace::Atrace;
use selftime_core::base::error::{Position, Result};
use selftime_core::base::ids::{Id, TrackId};
use selftime_core::base::limits::TRACKS;
use selftime_core::base::note::NoteKind;
use selftime_core::base::options::{Options, Resources};
use selftime_core::base::problem::ProblemKind;
use selftime_core::collect::Trace;
use selftime_core::order::Event;

const RING_WRAPPED: NoteKind = NoteKind {
    name: "ring-buffer-wrapped",
    words: |note| {
        let count = format!("{} mark(s) are left out", note.count);
        format!("{count}: they precede what the ring buffer has kept of some CPU").into()
    },
};

/// Stands for a clock of ftrace's own, which has no id among Perfetto's.
const FTRACE_CLOCK_ID: u64 = u64::MAX;

struct Task {
    track: TrackId,
    has_pid: bool,
}

pub(super) struct Kernel {
    /// Takes the marks that are no `B` or `E`.
    atrace: Atrace,
    counts_async: bool,
    /// By machine and tid.
    tasks: Map<(u32, i64), Task>,
    /// By machine and CPU, those that have had a bundle.
    cpus: Map<(u32, u64), ()>,
    /// By machine: the time from which every CPU has data, and the bundle that says so.
    starts: Map<u32, (i64, Position)>,
    edges: HeldEdges,
    texts: HeldTexts,
    scheduler: Scheduler,
}

fn clock_of(bundle: &Bundle, clocks: &mut Clocks, id: SequenceId) -> Result<ClockIndex, Garbled> {
    let clock = match bundle.clock {
        FTRACE_CLOCK_UNSPECIFIED => BOOTTIME,
        FTRACE_CLOCK_MONO_RAW => MONOTONIC_RAW,
        _ => FTRACE_CLOCK_ID,
    };
    if clock != BOOTTIME
        && let (Some(own), Some(boot)) = (bundle.ftrace_timestamp, bundle.boot_timestamp)
    {
        clocks.relate(
            id,
            &[Reading::plain(clock, own), Reading::plain(BOOTTIME, boot)],
            BOOTTIME,
        )?;
    }
    clocks.find(id, clock).ok_or(Garbled)
}

impl Kernel {
    pub fn new(options: &Options) -> Self {
        let (atrace, counts_async) = (Atrace::new(options), options.count_async);
        let (tasks, cpus, starts, edges, texts, scheduler) = Default::default();
        Self { atrace, counts_async, tasks, cpus, starts, edges, texts, scheduler }
    }

    /// The marks take the positions that follow `position`.
    pub fn take_bundle(
        &mut self,
        trace: &mut Trace,
        clocks: &mut Clocks,
        threads: &Threads,
        sequence: SequenceId,
        bundle: &Bundle,
        position: u64,
    ) -> Result<(), Fault> {
        let (machine, place) = (sequence.machine, Position::Byte(position));
        if bundle.has_lost_events {
            trace.problems.report(ProblemKind::LostEvents, place);
        }
        if bundle.garbled_events > 0 {
            trace.problems.report_many(ProblemKind::InvalidEvent, place, bundle.garbled_events);
        }
        let clock = clock_of(bundle, clocks, sequence)?;
        if self.cpus.insert((machine, bundle.cpu), ()).is_none()
            && let Some(end) = bundle.previous_end.filter(|&end| end > 0)
            && let Some(time) = clocks.common_time(clock, end)
            && self.starts.get(&machine).is_none_or(|&(start, _)| start < time)
        {
            self.starts.insert(machine, (time, place));
        }
        TRACKS.check(self.cpus.len().max(self.tasks.len()))?;
        for (mark, position) in bundle.marks.iter().zip(position + 1..) {
            let time = clocks.common_time(clock, mark.timestamp).ok_or(Garbled)?;
            match mark.content {
                Content::Edge { kind, symbol, pid } => {
                    let track = self.task(trace, threads, machine, [pid, mark.tid])?;
                    self.edges.push(Event::edge(kind, track, symbol, time, position))?;
                }
                Content::Text(ref range) => {
                    let text = &bundle.texts[range.clone()];
                    match self.counts_async {
                        true => self.texts.push(MarkText { machine, time, position, text })?,
                        false => self.atrace.take_mark(trace, [b""; 2], time, text, position)?,
                    }
                }
            }
        }
        Ok(())
    }

    /// `bytes` are those of the bundle.
    pub fn take_switches(
        &mut self,
        trace: &mut Trace,
        clocks: &mut Clocks,
        sequence: SequenceId,
        cpu: Cpu<'_>,
        bytes: &[u8],
    ) -> Result<(), Fault> {
        let (clock, switches) = (clock_of(cpu.bundle, clocks, sequence)?, switches::decode(bytes)?);
        self.scheduler.take(trace, cpu, &switches, |timestamp| clocks.common_time(clock, timestamp))
    }

    #[inline(always)]
    fn task(
        &mut self,
        trace: &Trace,
        threads: &Threads,
        machine: u32,
        [pid, tid]: [i64; 2],
    ) -> Result<TrackId> {
        if let Some(task) = self.tasks.get(&(machine, tid)).filter(|it| it.has_pid || pid == 0) {
            return Ok(task.track);
        }
        // In a container, a mark's `pid` is not the kernel's.
        let pid = threads.process_of(machine, tid).unwrap_or(pid);
        let pid_text = if pid == 0 { String::new() } else { id_text(machine, pid) };
        let mut tracks = trace.tracks.lock();
        let track = tracks.task_in(&pid_text, &id_text(machine, tid))?;
        tracks.set_owner(track, &pid_text);
        self.tasks.insert((machine, tid), Task { track, has_pid: pid != 0 });
        Ok(track)
    }

    /// Whether any thread has a `B` or an `E`.
    pub fn has_marks(&self) -> bool {
        !self.tasks.is_empty()
    }

    pub fn finish(self, trace: &mut Trace, threads: &Threads, resources: &Resources) -> Result<()> {
        let Self { mut atrace, tasks, starts, edges, texts, scheduler, .. } = self;
        let start_on = |machine| starts.get(&machine).map_or(i64::MIN, |&(start, _)| start);
        let mut track_starts = vec![i64::MIN; trace.tracks.lock().len()];
        for (&(machine, tid), task) in &tasks {
            track_starts[task.track.index()] = start_on(machine);
            if let Some(pid) = threads.process_of(machine, tid) {
                trace.tracks.lock().get_mut(task.track).pid = id_text(machine, pid).into();
            }
        }
        let mut early = edges.release(trace, &track_starts, resources)?;
        texts.release(|MarkText { machine, time, position, text }| {
            if time >= start_on(machine) {
                return atrace.take_mark(trace, [b""; 2], time, text, position);
            }
            early += 1;
            Ok(())
        })?;
        atrace.finish(trace)?;
        for (&(machine, _), &track) in &scheduler.tracks {
            trace.running.watch(track, start_on(machine))?;
        }
        if let Some(place) = starts.values().map(|&(_, place)| place).min().filter(|_| early > 0) {
            trace.problems.report_many(ProblemKind::LostEvents, place, early);
            trace.notes.add(RING_WRAPPED, early);
        }
        Ok(())
    }
}
