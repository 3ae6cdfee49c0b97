//! Whether a walk counts all the time of its calls, or only that in which their tracks ran.

use std::sync::Arc;

use selftime_core::base::error::{Error, Result};
use selftime_core::base::ids::{SymbolId, TrackId};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::options::Options;
use selftime_core::collect::Trace;
use selftime_core::order::{Reporter, SharedCore, Stores};
use selftime_core::profile::{Measure, Profile, Sampling};

/// Settles when the `counted` tracks ran, and says whether the walk must mind that.
pub(super) fn settle(
    trace: &mut Trace,
    counted: &[TrackId],
    stores: &mut Stores,
    names: &Arc<[SymbolId]>,
    options: &Options,
) -> Result<bool> {
    trace.running.flush()?;
    if options.single_core {
        let (extents, progress) = (&trace.extents, &options.resources.progress);
        let reporter = Reporter::new(trace.place, trace.symbols.names.clone());
        let is_task = &|track| !trace.device_tracks.contains(&track);
        let core = SharedCore { tracks: counted, is_task, extents, names, progress };
        core.schedule(stores, &mut trace.running, reporter)?;
    }
    if options.cpu_time && !trace.running.knows_any() {
        return Err(no_cpu_time());
    }
    Ok(options.cpu_time || trace.running.has_switches())
}

fn no_cpu_time() -> Error {
    let sources = "record thread times (`tts` and `tdur`) or the scheduler's switches \
        (`sched_switch`; for uftrace, give the recording's directory), or leave out ";
    Error::usage("the input has no CPU time: it does not say when its threads ran")
        .with_fix(message![sources, Setting::CpuTime])
}

/// Refuses what an input cannot give, so that wall time never passes for CPU time.
pub(super) fn check(profile: &Profile, is_saved: bool, options: &Options) -> Result<()> {
    if options.single_core && !matches!(profile.measure(), Measure::WallTime | Measure::CpuTime) {
        let cause = message![Setting::SingleCore, " needs the starts and ends of calls on threads"];
        return Err(Error::usage(cause).with_fix("leave it out"));
    }
    let is_cpu_time =
        profile.measure() == Measure::CpuTime || profile.sample_type() == Some(Sampling::CPU_TIME);
    match options.cpu_time && !is_cpu_time {
        false => Ok(()),
        true if is_saved => Err(Error::usage("this saved profile holds no CPU time")
            .with_fix(message!["save it again from its traces with ", Setting::CpuTime])),
        true => Err(no_cpu_time()),
    }
}
