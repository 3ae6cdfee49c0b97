//! What can be settled only at the end of a file: which tracks count, and where time begins.

use super::walk_tracks::Plan;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::ids::{Id, TrackId};
use crate::base::message::message;
use crate::base::note::Note;
use crate::base::options::Options;
use crate::base::problem::ProblemKind;
use crate::base::progress::Stage;
use crate::collect::{FileLabel, Trace};
use crate::profile::Profile;

impl Trace {
    pub fn finish(mut self, options: &Options, file: FileLabel<'_>) -> Result<Profile> {
        self.flush()?;
        let tracks = std::mem::take(&mut *self.tracks.lock());
        let counted: Vec<_> = TrackId::all(self.extents.len())
            .filter(|&track| self.extents[track].has_events() && !tracks.is_left_out(track))
            .collect();
        let starts = counted.iter().filter_map(|&track| self.extents[track].first_start);
        let Some(first_start) = starts.min() else {
            return Err(self.no_calls(!counted.is_empty()));
        };
        let shards = std::mem::take(&mut self.shards);
        let plan = Plan {
            options,
            file,
            unit: self.unit,
            names: self.symbols.bare_names()?,
            symbols: &self.symbols.names,
            selected: counted
                .into_iter()
                .filter(|&track| tracks.is_selected(track, &options.filters))
                .collect(),
            tracks: &tracks,
            extents: &self.extents,
            shard_count: shards.len(),
            first_start,
            place: self.place,
        };
        // Each thread has figures of its own for every name, which must be few to be worth merging.
        let is_worth_threads = self.events > options.resources.block_size / 4
            && self.symbols.names.lock().len() < 1 << 17;
        let progress = &options.resources.progress;
        let walked = progress.timed(Stage::Walk, || plan.walk(shards, is_worth_threads))?;

        let mut profile = walked.profile;
        profile.is_incomplete =
            self.is_partly_read || (self.is_open_ended && walked.has_open_calls);
        profile.problems.merge(self.problems);
        profile.notes = self.notes;
        Ok(profile)
    }

    fn no_calls(&self, has_ends: bool) -> Error {
        let mut contents = self.other_content.clone();
        contents.extend(has_ends.then(|| "ends without a start".to_owned()));
        let problems = self.problems.as_slice().iter();
        contents
            .extend(problems.map(|p| format!("{} {} (first at {})", p.count, p.kind, p.position)));
        let held = if contents.is_empty() { "nothing".to_owned() } else { contents.join(", ") };
        let is_damaged = self.is_open_ended
            || self.problems.has(ProblemKind::Truncated)
            || self.problems.has(ProblemKind::InvalidEvent);
        let kind = if is_damaged { ErrorKind::Malformed } else { ErrorKind::NoCalls };
        let notes =
            self.notes.iter().map(Note::message).reduce(|all, next| message![all, "; ", next]);
        let fix = notes.unwrap_or_else(|| match is_damaged {
            true => "it is cut off or damaged; record or copy it again".into(),
            false => "record the start and end of functions or slices".into(),
        });
        Error::new(kind, format!("the trace has no calls; it holds {held}")).with_fix(fix)
    }
}
