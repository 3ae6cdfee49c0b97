//! The rows of the table of writers that need a whole trace, or a whole list of files.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use crate::writers::{self, COPIES_LEFT_OUT, ODDITIES, Oddity, WRITER_HINT};
use crate::{Format, Head};
use selftime_core::base::error::Result;
use selftime_core::base::filters::Filters;
use selftime_core::base::identity::AT;
use selftime_core::base::ids::{Id, TrackId};
use selftime_core::base::names::first_part;
use selftime_core::base::note::NoteKind;
use selftime_core::base::options::Options;
use selftime_core::collect::{Trace, Tracks};
use selftime_core::input::Source;

const PSEUDO_FRAME: NoteKind = NoteKind {
    name: "pseudo-frame",
    words: |note| format!("{} is no function; its time counts for its caller", note.subject).into(),
};

/// Leaves copied tracks out, finds pseudo-frames and adds notes.
pub fn apply(trace: &mut Trace, format: &Format, options: &Options) -> Result<()> {
    if !writers::FORMATS.contains(&format.name) {
        return Ok(());
    }
    trace.flush()?;
    leave_out_copied_tracks(trace, &options.filters);
    for row in rows_for_names(trace) {
        match ODDITIES[row] {
            Oddity::PseudoFrame { name, writer } => {
                trace.notes.add_about(PSEUDO_FRAME, format!("{writer}'s `{name}`"), 1);
                trace.pseudo_frames.push(name);
            }
            Oddity::Pause { name, lone_end } => {
                trace.explained_ends.push((name, lone_end));
                if options.cpu_time {
                    trace.running.watch_all();
                    trace.pseudo_frames.push(name);
                }
            }
            Oddity::NumberedName { hint, .. } => trace.notes.add_about(WRITER_HINT, hint, 1),
            _ => {}
        }
    }
    Ok(())
}

/// Whether the trace that `source` starts with is a sampler's, whose calls are not real.
pub fn is_made_of_samples(format: &Format, source: &mut Source<'_>) -> Result<bool> {
    if !writers::FORMATS.contains(&format.name) {
        return Ok(false);
    }
    let head = source.peek(Head::SIZE)?;
    let head = &head[..head.len().min(Head::SIZE)];
    Ok(ODDITIES.iter().any(|oddity| {
        let Oddity::MadeOfSamples { key, value } = oddity else { return false };
        let key = format!("\"{key}\":");
        let found = memchr::memmem::find(head, key.as_bytes()).map(|at| &head[at + key.len()..]);
        found.is_some_and(|it| it.trim_ascii_start().starts_with(format!("\"{value}").as_bytes()))
    }))
}

/// The indices of the rows that some name of the trace calls up.
fn rows_for_names(trace: &Trace) -> BTreeSet<usize> {
    let applies = |oddity: &Oddity, found: &[u8]| match *oddity {
        Oddity::PseudoFrame { name, .. } | Oddity::Pause { name, .. } => found == name.as_bytes(),
        Oddity::NumberedName { around: [before, after], .. } => found
            .strip_prefix(before.as_bytes())
            .and_then(|rest| rest.strip_suffix(after.as_bytes()))
            .is_some_and(|number| !number.is_empty() && number.iter().all(u8::is_ascii_digit)),
        _ => false,
    };
    let (symbols, mut rows) = (trace.symbols.names.lock(), BTreeSet::new());
    let place = memchr::memmem::Finder::new(AT);
    for symbol in symbols.ids().map(|id| symbols.bytes(id)) {
        let name = first_part(symbol).0;
        let name = place.find(name).map_or(name, |at| &name[..at]);
        rows.extend(ODDITIES.iter().position(|oddity| applies(oddity, name)));
    }
    rows
}

fn leave_out_copied_tracks(trace: &mut Trace, filters: &Filters) {
    let mut tracks = trace.tracks.lock();
    let used: Vec<_> =
        TrackId::all(trace.extents.len()).filter(|&id| trace.extents[id].has_events()).collect();
    for oddity in ODDITIES {
        let (copies, what) = match *oddity {
            Oddity::CopiedThreads { names, original, what } => {
                (copied_threads(&tracks, &used, names, original, &filters.threads), what)
            }
            Oddity::CopiedProcess { part, copy, what } => {
                (copied_processes(&tracks, &used, part, copy, &filters.processes), what)
            }
            _ => continue,
        };
        trace.notes.add_about(COPIES_LEFT_OUT, what, copies.len() as u64);
        copies.into_iter().for_each(|track| tracks.get_mut(track).is_left_out = true);
    }
}

/// A copy that the user asks for by its id or name is what they want to see.
pub(crate) fn is_asked_for(wanted: &[String], id: &str, name: &str) -> bool {
    wanted.iter().any(|one| one == id || one == name)
}

fn copied_threads(
    tracks: &Tracks,
    used: &[TrackId],
    names: &[&str],
    original: &str,
    wanted: &[String],
) -> Vec<TrackId> {
    let all = || used.iter().map(|&id| (id, tracks.get(id)));
    let originals = all().filter(|(_, track)| tracks.thread_name(track).starts_with(original));
    let pids: HashSet<_> = originals.map(|(_, track)| &track.pid).collect();
    let copies = all().filter(|(_, track)| pids.contains(&track.pid)).filter(|(_, track)| {
        let name = tracks.thread_name(track);
        names.contains(&name.split_once(" - ").map_or(name, |(stem, _)| stem))
            && !is_asked_for(wanted, &track.tid, name)
    });
    copies.map(|(id, _)| id).collect()
}

fn copied_processes(
    tracks: &Tracks,
    used: &[TrackId],
    part: &str,
    copy: &str,
    wanted: &[String],
) -> Vec<TrackId> {
    let (mut devices, mut copies) = (HashSet::new(), Vec::new());
    for &id in used {
        let pid = &tracks.get(id).pid;
        let name = tracks.process_name(pid);
        match name.split_once(part) {
            Some((device, rest)) if !rest.starts_with(copy) => drop(devices.insert(device)),
            Some((device, _)) if !is_asked_for(wanted, pid, name) => copies.push((id, device)),
            _ => {}
        }
    }
    copies.into_iter().filter(|(_, device)| devices.contains(device)).map(|(id, _)| id).collect()
}

/// The files that repeat another of these: each one's index, and what a note calls it.
pub fn copied_files(paths: &[Option<&Path>]) -> Vec<(usize, &'static str)> {
    let files = || {
        let paths = paths.iter().enumerate();
        paths.filter_map(|(index, &path)| {
            Some((index, path?.parent()?, path?.file_name()?.to_str()?))
        })
    };
    let mut copies = Vec::new();
    for oddity in ODDITIES {
        let Oddity::CopiedFile { name, original, what } = *oddity else { continue };
        let originals = files().filter(|(.., found)| found.ends_with(original));
        let directories: HashSet<_> = originals.map(|(_, directory, _)| directory).collect();
        let found = files().filter(|&(_, at, found)| found == name && directories.contains(at));
        copies.extend(found.map(|(index, ..)| (index, what)));
    }
    copies
}
