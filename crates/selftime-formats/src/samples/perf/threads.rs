//! Whose a sample is. perf prints each thread's command, and that of the main thread names the process.

use std::collections::{HashMap, HashSet};

use selftime_core::base::error::Result;
use selftime_core::base::filters::Filters;
use selftime_core::base::ids::TrackId;
use selftime_core::base::message::{Setting, message};
use selftime_core::base::note::NoteKind;
use selftime_core::collect::{Samples, Track};

const NAMED_LATE: NoteKind = NoteKind {
    name: "process-named-late",
    words: |note| {
        let count =
            format!("left out {} sample(s) from before their process had a name; ", note.count);
        message![count, "give ", Setting::Process, " its pid to keep them"]
    },
};

pub(super) struct Threads<'a> {
    filters: &'a Filters,
    /// The processes that had a sample before their main thread did.
    met_unnamed: HashSet<Box<str>>,
    /// How many of those early samples the filters left out.
    left_out: HashMap<TrackId, u64>,
}

impl<'a> Threads<'a> {
    pub fn new(filters: &'a Filters) -> Self {
        Self { filters, met_unnamed: HashSet::new(), left_out: HashMap::new() }
    }

    /// Says whose the next sample is. False if the filters leave it out.
    pub fn turn_to(
        &mut self,
        samples: &mut Samples<'_>,
        command: &[u8],
        ids: &[u8],
    ) -> Result<bool> {
        let track = samples.tracks.find_or_add(&[command, ids], || track(command, ids))?;
        let Track { pid, tid, name, .. } = samples.tracks.get(track).clone();
        // A late name would split the process's rows in two, so only a filter gets it.
        if pid == tid && !(self.met_unnamed.contains(&pid) && self.filters.processes.is_empty()) {
            samples.tracks.set_name(&pid, None, &name)?;
        }
        let is_kept = samples.turn_to(track);
        if samples.tracks.process_name(&pid).is_empty() {
            self.met_unnamed.insert(pid);
            *self.left_out.entry(track).or_default() += u64::from(!is_kept);
        }
        Ok(is_kept)
    }

    pub fn note_late_names(self, samples: &mut Samples<'_>) {
        let wanted = self.left_out.iter().filter(|it| {
            samples.tracks.is_selected(*it.0, self.filters, &mut samples.symbols.matches.lock())
        });
        let count = wanted.map(|(_, count)| count).sum();
        samples.notes.add(NAMED_LATE, count);
    }
}

fn track(command: &[u8], ids: &[u8]) -> Track {
    let ids = String::from_utf8_lossy(ids);
    let (pid, tid) = ids.split_once('/').unwrap_or(("", &ids));
    Track { name: String::from_utf8_lossy(command).into(), ..Track::thread(pid, tid) }
}
