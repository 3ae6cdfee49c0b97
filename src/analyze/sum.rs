//! Adds up what many files have given, and accounts for those that gave nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::inputs::{InputFile, Inputs};
use super::mixture::Contents;
use super::one::Found;
use selftime_core::base::error::{Error, ErrorKind, Position, Result};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::note::NoteKind;
use selftime_core::base::options::Options;
use selftime_core::base::problem::{Problem, ProblemKind};
use selftime_core::profile::Profile;
use selftime_formats::{COPIES_LEFT_OUT, Family};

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

/// What the files have come to so far. Files are known by their index.
#[derive(Default)]
pub(super) struct Sum {
    profile: Option<Profile>,
    /// The error of the first file that has one.
    failure: Option<(usize, Error)>,
    first_read: Option<usize>,
    /// The files that were in the sum from the start.
    pub read_before: BTreeSet<usize>,
    /// By directory: the family of its files.
    families: BTreeMap<usize, Family>,
    /// A directory with files that do not go together.
    mixed: Option<usize>,
    unreadable: BTreeMap<usize, Error>,
    skipped: u64,
    /// The skipped files that are in no known format.
    foreign: BTreeSet<usize>,
}

impl Sum {
    /// `profile` is the sum of the files that are `read`.
    pub fn of_read(
        profile: Option<Profile>,
        read: impl Iterator<Item = (usize, Family)>,
        files: &[InputFile<'_>],
    ) -> Self {
        let mut sum = Self { profile, ..Self::default() };
        for (index, family) in read {
            if let Err(error) = sum.admit(&files[index], family) {
                sum.fail(index, error);
            }
            sum.first_read.get_or_insert(index);
            sum.read_before.insert(index);
        }
        sum
    }

    /// Refuses a second family in one directory.
    fn admit(&mut self, file: &InputFile<'_>, family: Family) -> Result<()> {
        let Some(directory) = file.directory else { return Ok(()) };
        if *self.families.entry(directory).or_insert(family) == family {
            return Ok(());
        }
        self.mixed.get_or_insert(directory);
        Err(Error::usage(
            "it is of another kind than a file beside it, as samples are beside calls",
        )
        .in_file(&file.name)
        .with_fix("give inputs of one kind at a time"))
    }

    pub fn add(
        &mut self,
        index: usize,
        files: &[InputFile<'_>],
        result: Result<Found>,
        strict: bool,
    ) -> Result<()> {
        let directory = files[index].directory;
        let found = match result {
            Ok(found) => found,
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
        self.admit(&files[index], found.family)?;
        if let (Some(profile), Some(first)) = (&self.profile, self.first_read) {
            let both =
                || format!("{} and {}", files[first.min(index)].name, files[first.max(index)].name);
            if let Err(error) = profile.figures.check_comparable(&found.profile.figures) {
                self.mixed =
                    self.mixed.or(directory.filter(|_| directory == files[first].directory));
                return Err(error.in_file(&both()));
            }
        }
        self.first_read.get_or_insert(index);
        self.profile = Some(add(self.profile.take(), found.profile)?);
        Ok(())
    }

    pub fn fail(&mut self, index: usize, error: Error) {
        self.failure = self.failure.take().filter(|first| first.0 < index).or(Some((index, error)));
    }

    /// The refusal of a mixed directory in the place of `error`, if that is what lies behind it. An
    /// option that suits one family fails on another's file before the two have met in the sum.
    fn or_mixture(
        &self,
        error: Error,
        directory: Option<usize>,
        inputs: &Inputs<'_>,
        options: &Options,
    ) -> Error {
        let directory = self.mixed.or(directory.filter(|_| error.kind() == ErrorKind::Usage));
        match directory.map(|directory| Contents::of(inputs, directory, options)) {
            Some(contents) if contents.is_mixed(None) => contents.refusal(None),
            Some(contents) if self.mixed.is_some() && contents.has_several_formats() => {
                contents.refusal(error.fix())
            }
            _ => error,
        }
    }

    pub fn finish(mut self, inputs: &Inputs<'_>, options: &Options) -> Result<Profile> {
        if let Some((index, error)) = self.failure.take() {
            return Err(self.or_mixture(error, inputs.files[index].directory, inputs, options));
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
        let traces = inputs.files.iter().enumerate().filter(|it| !self.foreign.contains(&it.0));
        let files = traces.filter_map(|(_, file)| file.path().map(Path::to_owned)).collect();
        profile.provenance.set_inputs(inputs.names.clone(), files);
        profile.diagnostics.note(FILES_SKIPPED, skipped);
        for what in inputs.files.iter().filter_map(|file| file.copy.as_deref()) {
            profile.diagnostics.note_about(COPIES_LEFT_OUT, what, 1);
        }
        let causes = self.unreadable.values().take(MOST_CAUSES).map(Error::headline);
        if let Some(causes) = causes.reduce(|all, next| message![all, "; ", next]) {
            // In the subject, since a saved note's words cannot depend on its count.
            let count = self.unreadable.len();
            let some = if count > MOST_CAUSES { ", among them" } else { "" };
            profile.diagnostics.note_about(
                FILES_UNREADABLE,
                message![some, ": ", causes],
                count as u64,
            );
        }
        for (index, error) in self.unreadable {
            profile.diagnostics.mark_incomplete_if(true);
            let (file, position) = (inputs.files[index].name.clone(), error.position());
            let position = position.unwrap_or(Position::Byte(0));
            let kind = match position {
                _ if error.is_cut_off() => ProblemKind::Truncated,
                Position::Line(_) => ProblemKind::InvalidEvent,
                _ => ProblemKind::UnreadableFile,
            };
            profile.diagnostics.add_problem(Problem { file, ..Problem::new(kind, position, 1) });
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
