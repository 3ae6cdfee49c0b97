//! Adds up what many files have given, and accounts for those that gave nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::inputs::{InputFile, Inputs};
use super::one::Found;
use selftime_core::base::error::{Error, ErrorKind, Position, Result};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::note::NoteKind;
use selftime_core::base::problem::{Problem, ProblemKind};
use selftime_core::profile::{Measure, Profile};
use selftime_formats::{COPIES_LEFT_OUT, Turn};

/// A note says of so many unreadable files what is wrong with each.
const MOST_CAUSES: usize = 5;

const FILES_UNREADABLE: NoteKind = NoteKind {
    name: "files-unreadable",
    words: |note| {
        let count = format!("left out {} file(s) that cannot be read", note.count);
        message![count, note.subject.clone()]
    },
};

const FILES_SKIPPED: NoteKind = NoteKind {
    name: "files-skipped",
    words: |note| {
        format!("skipped {} file(s) that are not traces or hold no calls", note.count).into()
    },
};

const FORMAT_SKIPPED: NoteKind = NoteKind {
    name: "format-skipped",
    words: |note| {
        let (count, format) = (note.count, &note.subject);
        let cause =
            format!("skipped {count} {format} recording(s), since other traces lie beside them; ");
        message![cause, Setting::Format, format!(" {format} reads them instead")]
    },
};

const SAMPLED_SKIPPED: NoteKind = NoteKind {
    name: FORMAT_SKIPPED.name,
    words: |note| {
        let cause = "since other traces lie beside them; name them to have them read";
        format!("skipped {} sampled profile(s), {cause}", note.count).into()
    },
};

pub(super) enum Outcome {
    Read(Box<Found>),
    /// Its turn has not come. With the format, if asking for that would have it read.
    Waiting(Turn, Option<&'static str>),
}

/// What the files have come to so far. Files are known by their index.
#[derive(Default)]
pub(super) struct Sum {
    profile: Option<Profile>,
    /// The error of the first file that has one.
    failure: Option<(usize, Error)>,
    first_read: Option<usize>,
    /// The files that were in the sum from the start.
    pub read_before: BTreeSet<usize>,
    /// By directory and by whether it is a saved profile: the first such file.
    examples: BTreeMap<(usize, bool), usize>,
    unreadable: BTreeMap<usize, Error>,
    skipped: u64,
    /// The skipped files that are in no known format.
    foreign: BTreeSet<usize>,
    waiting: BTreeMap<usize, (Turn, Option<&'static str>)>,
}

impl Sum {
    /// `profile` is the sum of the files that are `read`; each comes with whether it is a saved profile.
    pub fn of_read(
        profile: Option<Profile>,
        read: impl Iterator<Item = (usize, bool)>,
        files: &[InputFile<'_>],
    ) -> Self {
        let mut sum = Self { profile, ..Self::default() };
        for (index, is_saved) in read {
            sum.keep_example(index, files[index].directory, is_saved);
            sum.first_read.get_or_insert(index);
            sum.read_before.insert(index);
        }
        sum
    }

    fn keep_example(&mut self, index: usize, directory: Option<usize>, is_saved: bool) {
        if let Some(directory) = directory {
            let example = self.examples.entry((directory, is_saved)).or_insert(index);
            *example = index.min(*example);
        }
    }

    pub fn add(
        &mut self,
        index: usize,
        files: &[InputFile<'_>],
        result: Result<Outcome>,
        strict: bool,
    ) -> Result<()> {
        let directory = files[index].directory;
        let found = match result {
            Ok(Outcome::Read(found)) => found,
            Ok(Outcome::Waiting(turn, format)) => {
                self.waiting.insert(index, (turn, format));
                return Ok(());
            }
            Err(error) if directory.is_none() => return Err(error),
            Err(error) => {
                self.foreign.extend((error.kind() == ErrorKind::NotATrace).then_some(index));
                match error.kind() {
                    ErrorKind::NotATrace | ErrorKind::NoCalls => self.skipped += 1,
                    ErrorKind::Malformed | ErrorKind::Io if !strict => {
                        drop(self.unreadable.insert(index, error))
                    }
                    _ => return Err(error),
                }
                return Ok(());
            }
        };
        self.keep_example(index, directory, found.is_saved);
        if let (Some(profile), Some(first)) = (&self.profile, self.first_read) {
            let both =
                || format!("{} and {}", files[first.min(index)].name, files[first.max(index)].name);
            profile.check_comparable(&found.profile).map_err(|error| error.in_file(&both()))?;
        }
        self.first_read.get_or_insert(index);
        self.profile = Some(add(self.profile.take(), found.profile)?);
        Ok(())
    }

    pub fn fail(&mut self, index: usize, error: Error) {
        self.failure = self.failure.take().filter(|first| first.0 < index).or(Some((index, error)));
    }

    /// The files of this turn in whose directories nothing else has been read. Spans and samples
    /// cannot be added to traces, so they give way to those of any input.
    pub fn take_waiting_without_rival(
        &mut self,
        turn: Turn,
        files: &[InputFile<'_>],
    ) -> Vec<usize> {
        let read: BTreeSet<_> = self.examples.keys().map(|&(it, _)| Some(it)).collect();
        let is_traced = |it: &Profile| {
            matches!(it.measure, Measure::WallTime | Measure::CpuTime | Measure::GpuTime)
        };
        if self.failure.is_some() || (turn >= Turn::Spans && self.profile.iter().any(is_traced)) {
            return Vec::new();
        }
        let mut alone = Vec::new();
        self.waiting.retain(|&index, &mut (own_turn, _)| {
            let is_alone = own_turn == turn && !read.contains(&files[index].directory);
            alone.extend(is_alone.then_some(index));
            !is_alone
        });
        alone
    }

    pub fn finish(mut self, inputs: &Inputs<'_>) -> Result<Profile> {
        if let Some((_, error)) = self.failure {
            return Err(error);
        }
        for (&(directory, is_saved), &saved) in &self.examples {
            if is_saved && let Some(&trace) = self.examples.get(&(directory, false)) {
                let (trace, saved) = (&inputs.files[trace].name, &inputs.files[saved].name);
                let cause = format!(
                    "it holds both traces, such as {trace}, and saved profiles, such as {saved}, which might count the same calls twice"
                );
                return Err(Error::usage(cause)
                    .in_file(&inputs.names[directory])
                    .with_fix("move the saved profiles elsewhere, or name the files"));
            }
        }
        let skipped = self.skipped + inputs.special_files;
        let Some(mut profile) = self.profile else {
            return Err(self.unreadable.pop_first().map(|(_, error)| error).unwrap_or_else(|| {
                Error::new(ErrorKind::NotATrace, format!("no trace among its {skipped} file(s)"))
                    .in_file(&inputs.names.join(", "))
                    .with_fix(message![
                        "name one of the files to learn why it is not read; logs need ",
                        Setting::Pattern,
                        ", ",
                        Setting::Column,
                        " or ",
                        Setting::Format
                    ])
            }));
        };
        // An earlier export may be among them, and the next may overwrite it.
        let other_kinds = self.waiting.iter().filter(|(_, (turn, _))| *turn >= Turn::Spans);
        self.foreign.extend(other_kinds.map(|(&index, _)| index));
        let traces = inputs.files.iter().enumerate().filter(|it| !self.foreign.contains(&it.0));
        profile.files = traces.filter_map(|(_, file)| file.path().map(Path::to_owned)).collect();
        profile.inputs.clone_from(&inputs.names);
        profile.notes.add(FILES_SKIPPED, skipped);
        for what in inputs.files.iter().filter_map(|file| file.copy.as_deref()) {
            profile.notes.add_about(COPIES_LEFT_OUT, what, 1);
        }
        for (_, format) in self.waiting.values() {
            match *format {
                Some(format) => profile.notes.add_about(FORMAT_SKIPPED, format, 1),
                None => profile.notes.add(SAMPLED_SKIPPED, 1),
            }
        }
        let causes = self.unreadable.values().take(MOST_CAUSES).map(Error::headline);
        if let Some(causes) = causes.reduce(|all, next| message![all, "; ", next]) {
            // In the subject, since a saved note's words cannot depend on its count.
            let count = self.unreadable.len();
            let some = if count > MOST_CAUSES { ", among them" } else { "" };
            profile.notes.add_about(FILES_UNREADABLE, message![some, ": ", causes], count as u64);
        }
        for (index, error) in self.unreadable {
            profile.is_incomplete = true;
            let (file, position) = (inputs.files[index].name.clone(), error.position());
            let position = position.unwrap_or(Position::Byte(0));
            let kind = match position {
                _ if error.is_cut_off() => ProblemKind::Truncated,
                Position::Line(_) => ProblemKind::InvalidEvent,
                _ => ProblemKind::UnreadableFile,
            };
            profile.problems.add(Problem {
                kind,
                count: 1,
                file,
                position,
                time: None,
                crossing: None,
            });
        }
        Ok(profile)
    }
}

pub(super) fn add(sum: Option<Profile>, more: Profile) -> Result<Profile> {
    match sum {
        Some(sum) => sum.merge(more),
        None => Ok(more),
    }
}
