//! What a trace with a GPU needs: the device's time given to the host's operators on request, and
//! else a note that both are in the table.

use std::borrow::Cow;

use selftime_core::base::error::{Error, ErrorKind, Result};
use selftime_core::base::filters::{Filters, Key};
use selftime_core::base::ids::{Id, TrackId};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::names::PART_SEPARATOR;
use selftime_core::base::note::NoteKind;
use selftime_core::base::options::Options;
use selftime_core::collect::{FileLabel, Trace, Tracks};
use selftime_core::order::Joined;
use selftime_core::profile::{Measure, Profile};
use selftime_core::walk::{DeviceTime, Dispatcher};
use selftime_formats::DeviceRole;

const NO_LAUNCH: &str = "(no known launch)";

const CPU_AND_GPU: NoteKind = NoteKind {
    name: "cpu-and-gpu",
    words: |_| {
        let rest = " gives the GPU's time to the operators that launched its work";
        message!["the trace has both host and GPU time; ", Setting::Gpu, rest]
    },
};

const LAUNCH_AMBIGUOUS: NoteKind = NoteKind {
    name: "launch-ambiguous",
    words: |note| {
        let guess = "each goes to the latest such launch before it; give each rank's own file";
        let count = note.count;
        format!("{count} piece(s) of GPU work have an id that several threads launch, and {guess}")
            .into()
    },
};

/// Notes it where rows add up the time of these tracks, some of a device and some not.
pub(super) fn note_mixture(trace: &mut Trace, selected: &[TrackId], filters: &Filters) {
    let parts_them = |key: &Key| matches!(key, Key::Thread | Key::Process | Key::Category);
    let on_device = selected.iter().filter(|track| trace.device_tracks.contains(track)).count();
    let is_mixed = (1..selected.len()).contains(&on_device)
        && filters.categories.is_empty()
        && !filters.by.iter().any(parts_them);
    trace.notes.add(CPU_AND_GPU, is_mixed.into());
}

/// A walk of device time follows no timeline, so it has neither steps nor tracks to show.
pub(super) fn options_for_walk(options: &Options) -> Cow<'_, Options> {
    let mut options = Cow::Borrowed(options);
    if options.filters.gpu {
        let extras = &mut options.to_mut().extras;
        (extras.steps, extras.tracks) = (0, false);
    }
    options
}

/// Makes the walk count device time, and gives it the work without a launch. The result is the
/// tracks that have launched the rest, which are still to be walked.
pub(super) fn prepare(
    trace: &mut Trace,
    tracks: &Tracks,
    filters: &Filters,
    file: FileLabel<'_>,
    dispatcher: &mut Dispatcher,
) -> Result<Vec<TrackId>> {
    if trace.device_tracks.is_empty() {
        return Err(no_device_work());
    }
    let all = || TrackId::all(trace.extents.len());
    let matches = |track: TrackId| {
        if trace.extents[track].has_events() {
            tracks.matches(track, filters, &mut trace.symbols.matches.lock())
        } else {
            [false; 2]
        }
    };
    let matches: Vec<_> = all().map(matches).collect();
    let mut launches_any = vec![false; matches.len()];
    // A filter on threads or processes may mean the device's side or the host's.
    let Joined { launched, mut unlaunched, ambiguous } = trace.links.join(|device, host| {
        let is_kept = (0..2).all(|it| matches[device][it] || host.is_some_and(|h| matches[h][it]));
        host.into_iter().for_each(|host| launches_any[host] |= is_kept);
        is_kept
    })?;
    trace.notes.add(LAUNCH_AMBIGUOUS, ambiguous);

    let no_launch = trace.symbols.named(NO_LAUNCH.as_bytes())?;
    let symbols = trace.symbols.names.lock();
    let is_operator = symbols.ids().map(|symbol| {
        let category = symbols.bytes(symbol).rsplit(|&byte| byte == PART_SEPARATOR).next();
        DeviceRole::of(category.unwrap_or_default()).is_none()
    });
    dispatcher.count_device_time(DeviceTime::new(Box::new(launched), is_operator.collect()));
    drop(symbols);
    let mut present = None;
    while let Some((track, start, duration)) = unlaunched.next()? {
        if present.replace(track) != Some(track) {
            dispatcher.begin_track(tracks.origin(track, file))?;
        }
        dispatcher.take_unlaunched(no_launch, start, duration)?;
    }
    Ok(all().filter(|&track| launches_any[track]).collect())
}

fn no_device_work() -> Error {
    Error::new(
        ErrorKind::NoCalls,
        message![Setting::Gpu, " needs a GPU's kernels, copies or memsets, and there are none"],
    )
    .with_fix("give a trace of PyTorch's profiler, recorded with ProfilerActivity.CUDA")
}

/// Refuses an input that has not given the device time that was asked for.
pub(super) fn check(profile: &Profile, is_saved: bool, options: &Options) -> Result<()> {
    match options.filters.gpu && profile.measure() != Measure::GpuTime {
        false => Ok(()),
        true if is_saved => {
            Err(Error::usage("this saved profile does not hold GPU time by operator")
                .with_fix(message!["save it again from its traces with ", Setting::Gpu]))
        }
        true => Err(no_device_work()),
    }
}
