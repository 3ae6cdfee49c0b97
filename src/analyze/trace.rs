//! What can be settled only at the end of a file: which tracks count, and where time begins.

use std::borrow::Cow;

use regex::Regex;

use super::walk_tracks::Plan;
use super::{device, running};
use selftime_core::base::error::{Error, ErrorKind, Result};
use selftime_core::base::ids::{Id, TrackId};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::note::Note;
use selftime_core::base::options::Options;
use selftime_core::base::problem::ProblemKind;
use selftime_core::base::progress::Stage;
use selftime_core::collect::{FileLabel, Trace};
use selftime_core::order::{Sequence, ToWalk, read_again};
use selftime_core::profile::{Measure, Profile};

pub(super) fn finish(mut trace: Trace, options: &Options, file: FileLabel<'_>) -> Result<Profile> {
    trace.flush()?;
    let (mut stores, early_walk) = trace.intake.finish()?;
    let options = &*hiding(&trace.pseudo_frames, device::options_for_walk(options));
    let tracks = std::mem::take(&mut *trace.tracks.lock());
    let counted: Vec<_> = TrackId::all(trace.extents.len())
        .filter(|&track| trace.extents[track].has_events() && !tracks.is_left_out(track))
        .collect();
    let starts = counted.iter().filter_map(|&track| trace.extents[track].first_start);
    let Some(first_start) = starts.min() else {
        return Err(no_calls(&trace, !counted.is_empty()));
    };
    let names = trace.symbols.bare_names()?.into();
    let minds_running = running::settle(&mut trace, &counted, &mut stores, &names, options)?;
    let early_walk = early_walk.filter(|walk| walk.begun_tracks().next().is_some());
    let is_walked_wrongly = |track: TrackId| {
        minds_running
            || !trace.pseudo_frames.is_empty()
            || counted.binary_search(&track).is_err()
            || trace.device_tracks.contains(&track)
    };
    if early_walk.as_ref().is_some_and(|walk| walk.begun_tracks().any(is_walked_wrongly)) {
        return Err(read_again());
    }
    let mut sequence = early_walk.unwrap_or_else(|| trace.new_walk(options));
    let dispatcher = &mut sequence.to.dispatcher;
    dispatcher.unit = trace.unit;
    dispatcher.set_first_start(first_start)?;
    let mut selected = counted;
    if options.filters.gpu {
        selected = device::prepare(&mut trace, &tracks, &options.filters, file, dispatcher)?;
    } else {
        selected.retain(|&track| {
            tracks.is_selected(track, &options.filters, &mut trace.symbols.matches.lock())
        });
        device::note_mixture(&mut trace, &selected, &options.filters);
    }
    let plan = Plan {
        options,
        file,
        symbols: &trace.symbols,
        names,
        tracks: &tracks,
        extents: &trace.extents,
        device_tracks: &trace.device_tracks,
        events: trace.events,
        needs_positions: options.filters.gpu || !trace.arguments.is_empty(),
    };
    let running = (minds_running && !options.filters.gpu).then_some(trace.running);
    plan.walk(&selected, stores, running, &mut sequence)?;
    let Sequence { to: ToWalk { dispatcher, reporter }, stretches, has_open_calls, .. } = sequence;
    for (name, note) in trace.explained_ends {
        trace.notes.add(note, reporter.unmatched_ends_of(name));
    }
    let mut profile =
        options.resources.progress.timed(Stage::Merge, || dispatcher.finish(stretches))?;
    profile.diagnostics.add_problems(reporter.problems);
    if options.cpu_time {
        profile.figures.set_measure(Measure::CpuTime);
    } else if options.filters.gpu {
        profile.figures.set_measure(Measure::GpuTime);
    }
    trace.arguments.complete(profile.details.calls_mut())?;

    profile
        .diagnostics
        .mark_incomplete_if(trace.is_partly_read || (trace.is_open_ended && has_open_calls));
    if trace.has_only_async {
        let way = message![Setting::CountAsync, " (implied where no thread has a slice)"];
        profile.provenance.read_with(vec![way]);
    }
    profile.diagnostics.add_matches(&trace.symbols.matches.lock());
    profile.diagnostics.add_problems(trace.problems);
    profile.diagnostics.add_notes(trace.notes);
    for hint in trace.hints {
        let count = (hint.holds)(&profile).into();
        profile.diagnostics.note_about(hint.kind, hint.subject, count);
    }
    Ok(profile)
}

fn hiding<'a>(names: &[&str], mut options: Cow<'a, Options>) -> Cow<'a, Options> {
    for name in names {
        let exactly = Regex::new(&format!("^{}$", regex::escape(name)));
        options.to_mut().filters.hide.extend(exactly);
    }
    options
}

fn no_calls(trace: &Trace, has_ends: bool) -> Error {
    let mut contents = trace.other_content.clone();
    contents.extend(has_ends.then(|| "ends without a start".to_owned()));
    contents.extend(trace.running.has_switches().then(|| "switches of tasks".to_owned()));
    let problems = trace.problems.as_slice().iter();
    contents.extend(problems.map(|p| format!("{} {} (first at {})", p.count, p.kind, p.position)));
    let held = if contents.is_empty() { "nothing".to_owned() } else { contents.join(", ") };
    let is_damaged = trace.is_open_ended
        || trace.problems.has(ProblemKind::Truncated)
        || trace.problems.has(ProblemKind::InvalidEvent);
    let kind = if is_damaged { ErrorKind::Malformed } else { ErrorKind::NoCalls };
    let notes = trace.notes.iter().map(Note::message).reduce(|all, next| message![all, "; ", next]);
    let fix = notes.unwrap_or_else(|| match is_damaged {
        true => "it is cut off or damaged; record or copy it again".into(),
        false if trace.running.has_switches() && trace.other_content.is_empty() => message![
            "for the time of each task, take its switches for calls, as in ",
            Setting::EventWords,
            " switch_in/switch_out"
        ],
        false => "record the start and end of functions or slices".into(),
    });
    Error::new(kind, format!("the trace has no calls; it holds {held}"))
        .cut_off(trace.is_open_ended || trace.problems.has(ProblemKind::Truncated))
        .with_fix(fix)
}
