//! The `sched_switch` events of ftrace bundles, spelt out or in the compact form.

use super::Map;
use super::bundle::Bundle;
use super::schema::{compact_sched, ftrace_bundle, ftrace_event, sched_switch};
use super::threads::{Threads, id_text};
use crate::Fault;
use crate::scan::protobuf::{self, Garbled};
use selftime_core::base::error::Result;
use selftime_core::base::ids::TrackId;
use selftime_core::base::limits::TRACKS;
use selftime_core::collect::Trace;
use selftime_core::order::Switch;

/// The id of the idle task of every CPU.
const IDLE: i64 = 0;

pub(super) struct SchedSwitch {
    timestamp: u64,
    /// The compact form leaves it out: it is the thread of the CPU's previous switch.
    previous: Option<i64>,
    next: i64,
}

/// The switches of a bundle, in time order.
pub(super) fn decode(bundle: &[u8]) -> Result<Vec<SchedSwitch>, Garbled> {
    let mut switches = Vec::new();
    protobuf::for_each_field(bundle, |field| {
        match field.number {
            // The bundle has counted an event that is garbled.
            ftrace_bundle::EVENT => switches.extend(spelt_out(field.bytes)),
            ftrace_bundle::COMPACT_SCHED => decode_compact(field.bytes, &mut switches)?,
            _ => {}
        }
        Ok::<_, Garbled>(())
    })?;
    switches.sort_by_key(|switch| switch.timestamp);
    Ok(switches)
}

fn spelt_out(event: &[u8]) -> Option<SchedSwitch> {
    use ftrace_event::{SCHED_SWITCH, TIMESTAMP};
    let [timestamp, switch] = protobuf::pick(event, [TIMESTAMP, SCHED_SWITCH]).ok()?;
    let tids = protobuf::pick(switch?.bytes, [sched_switch::PREV_PID, sched_switch::NEXT_PID]);
    let [previous, next] = tids.ok()?.map(|tid| protobuf::value(tid) as i64);
    Some(SchedSwitch { timestamp: protobuf::value(timestamp), previous: Some(previous), next })
}

fn decode_compact(compact: &[u8], switches: &mut Vec<SchedSwitch>) -> Result<(), Garbled> {
    let (mut steps, mut tids) = (Vec::new(), Vec::new());
    protobuf::for_each_repeated(compact, compact_sched::SWITCH_TIMESTAMP, |it| steps.push(it))?;
    protobuf::for_each_repeated(compact, compact_sched::SWITCH_NEXT_PID, |it| tids.push(it))?;
    let mut timestamp = 0u64;
    for (&step, &tid) in steps.iter().zip(&tids) {
        timestamp = timestamp.checked_add(step).ok_or(Garbled)?;
        switches.push(SchedSwitch { timestamp, previous: None, next: tid as i64 });
    }
    if steps.len() == tids.len() { Ok(()) } else { Err(Garbled) }
}

#[derive(Default)]
pub(super) struct Scheduler {
    /// By machine and CPU: the thread that it runs.
    running: Map<(u32, u64), Option<i64>>,
    /// By machine and tid.
    pub tracks: Map<(u32, i64), TrackId>,
}

/// What one bundle's switches are read with.
pub(super) struct Cpu<'a> {
    pub machine: u32,
    pub bundle: &'a Bundle,
    pub threads: &'a Threads,
    pub position: u64,
}

impl Scheduler {
    /// `time_of` brings a timestamp of the bundle to the trace's clock.
    pub fn take(
        &mut self,
        trace: &mut Trace,
        Cpu { machine, bundle, threads, position }: Cpu<'_>,
        switches: &[SchedSwitch],
        mut time_of: impl FnMut(u64) -> Option<i64>,
    ) -> Result<(), Fault> {
        let cpu = (machine, bundle.cpu);
        let known = self.running.get(&cpu).copied().flatten().filter(|_| !bundle.has_lost_events);
        // Before a CPU's first switch, only a mark can tell whose it is.
        let is_early = |time| switches.first().is_none_or(|first| time <= first.timestamp);
        let marker = || bundle.marks.iter().take_while(|it| is_early(it.timestamp)).last();
        let mut running = known.or_else(|| marker().map(|mark| mark.tid));
        for (switch, position) in switches.iter().zip(position..) {
            let time = time_of(switch.timestamp).ok_or(Garbled)?;
            let previous = switch.previous.or(running.replace(switch.next));
            for (switch, tid) in [(Switch::Out, previous), (Switch::In, Some(switch.next))] {
                if let Some(tid) = tid.filter(|&tid| tid != IDLE) {
                    let track = self.track(trace, threads, machine, tid)?;
                    trace.running.batch()?.push_switch(switch, track, time, position);
                }
            }
        }
        self.running.insert(cpu, running);
        Ok(TRACKS.check(self.running.len())?)
    }

    fn track(
        &mut self,
        trace: &Trace,
        threads: &Threads,
        machine: u32,
        tid: i64,
    ) -> Result<TrackId> {
        if let Some(&track) = self.tracks.get(&(machine, tid)) {
            return Ok(track);
        }
        let pid = threads.process_of(machine, tid).map(|pid| id_text(machine, pid));
        let track =
            trace.tracks.lock().task_in(&pid.unwrap_or_default(), &id_text(machine, tid))?;
        self.tracks.insert((machine, tid), track);
        TRACKS.check(self.tracks.len())?;
        Ok(track)
    }
}
