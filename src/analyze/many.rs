//! Many files to one profile, several at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::num::NonZero;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::inputs::{Content, InputFile, Inputs, is_named_like_trace};
use super::one::{Found, analyze_source, conclude};
use crate::base::error::{Error, ErrorKind, Position, Result};
use crate::base::message::message;
use crate::base::note::NoteKind;
use crate::base::options::Options;
use crate::base::problem::{Problem, ProblemKind};
use crate::base::threads;
use crate::collect::FileLabel;
use crate::input::{self, FileBytes};
use crate::profile::Profile;
use crate::read::COPIES_LEFT_OUT;

const FILES_UNREADABLE: NoteKind = NoteKind {
    name: "files-unreadable",
    words: |note| {
        let count = format!("left out {} file(s) that cannot be read; the first is ", note.count);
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
struct Sum {
    profile: Option<Profile>,
    /// The error of the first file that has one.
    failure: Option<(usize, Error)>,
    first_read: Option<usize>,
    /// By directory and by whether it is a saved profile: the first such file.
    examples: BTreeMap<(usize, bool), usize>,
    unreadable: BTreeMap<usize, Error>,
    skipped: u64,
    /// The skipped files that are in no known format.
    foreign: BTreeSet<usize>,
}

pub(super) fn analyze_inputs(inputs: &Inputs<'_>, options: &Options) -> Result<Profile> {
    let (files, options) = (&inputs.files, &options.unused());
    // Few large files are better read one by one, each on all the threads.
    let total_size = inputs.size();
    let jobs = options.resources.jobs();
    let is_lopsided = files.iter().any(|file| file.size > (total_size / jobs as u64).max(4 << 20));
    let workers = if is_lopsided { 1 } else { jobs.min(files.len()).max(1) };
    let mut share = options.clone();
    share.resources.jobs = NonZero::new(jobs / workers);
    share.resources.memory /= workers;

    let (next, sum) = (AtomicUsize::new(0), Mutex::new(Sum::default()));
    let work = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(input) = files.get(index) else { break };
            if input.copy.is_some() {
                continue;
            }
            let result = analyze_file(input, &share, files.len() > 1);
            let mut sum = threads::lock(&sum);
            if let Err(error) = sum.add(index, files, result, options.strict) {
                // Files are taken in order, so the first that fails has been started by now.
                next.store(files.len(), Ordering::Relaxed);
                sum.failure =
                    sum.failure.take().filter(|first| first.0 < index).or(Some((index, error)));
            }
        }
    };
    threads::run(workers, work);
    let sum = sum.into_inner().unwrap_or_else(PoisonError::into_inner);
    // Whatever else a cancelled read has been taken for.
    options.resources.progress.check()?;
    conclude(sum.finish(inputs)?, options)
}

fn analyze_file(input: &InputFile<'_>, options: &Options, is_one_of_many: bool) -> Result<Found> {
    let file = FileLabel { name: &input.label, is_one_of_many };
    let is_named = input.directory.is_none();
    let progress = &*options.resources.progress;
    progress.check()?;
    let analyze = || match &input.content {
        Content::Stream(reader) => {
            let mut reader = threads::lock(reader);
            analyze_source(input::open_stream(&mut *reader, progress)?, options, file, is_named)
        }
        Content::Path(path) => {
            let opened = File::open(path).map_err(|error| Error::io("open it", error))?;
            // A pipe has no size, and nor has a file that the kernel makes up as it is read.
            let source = match opened.metadata().ok().filter(|it| it.is_file() && it.len() > 0) {
                Some(metadata) => {
                    input::open_file(FileBytes::new(&opened, metadata.len(), progress))
                }
                None => input::open_stream(&opened, progress),
            };
            source.and_then(|source| analyze_source(source, options, file, is_named)).map_err(
                |error| {
                    let is_dead = !is_named && is_named_like_trace(path) && starts_blank(path);
                    if is_dead {
                        Error::malformed("the file is empty, or all zeros")
                    } else {
                        error
                    }
                },
            )
        }
    };
    let mut found = analyze().map_err(|error| error.in_file(&input.name))?;
    if !found.is_saved {
        found.profile.problems.set_file(&input.name);
    }
    Ok(found)
}

/// As a file is that a crash has left unwritten.
fn starts_blank(path: &Path) -> bool {
    let mut head = Vec::new();
    File::open(path).and_then(|file| file.take(4096).read_to_end(&mut head)).is_ok()
        && head.iter().all(|&byte| byte <= b' ')
}

impl Sum {
    fn add(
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
        if let Some(directory) = directory {
            let example = self.examples.entry((directory, found.is_saved)).or_insert(index);
            *example = index.min(*example);
        }
        if let (Some(profile), Some(first)) = (&self.profile, self.first_read) {
            let both =
                || format!("{} and {}", files[first.min(index)].name, files[first.max(index)].name);
            profile.check_comparable(&found.profile).map_err(|error| error.in_file(&both()))?;
        }
        self.first_read.get_or_insert(index);
        self.profile = Some(match self.profile.take() {
            Some(profile) => profile.merge(found.profile)?,
            None => found.profile,
        });
        Ok(())
    }

    fn finish(mut self, inputs: &Inputs<'_>) -> Result<Profile> {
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
                    .with_fix("name one of the files to learn why it is not read")
            }));
        };
        let traces = inputs.files.iter().enumerate().filter(|it| !self.foreign.contains(&it.0));
        profile.files = traces.filter_map(|(_, file)| file.path().map(Path::to_owned)).collect();
        profile.inputs.clone_from(&inputs.names);
        profile.notes.add(FILES_SKIPPED, skipped);
        for what in inputs.files.iter().filter_map(|file| file.copy) {
            profile.notes.add_about(COPIES_LEFT_OUT, what, 1);
        }
        if let Some((_, first)) = self.unreadable.first_key_value() {
            profile.notes.add_about(
                FILES_UNREADABLE,
                first.headline(),
                self.unreadable.len() as u64,
            );
        }
        for (index, error) in self.unreadable {
            profile.is_incomplete = true;
            let (file, position) = (inputs.files[index].name.clone(), error.position());
            let position = position.unwrap_or(Position::Byte(0));
            let kind = if matches!(position, Position::Line(_)) {
                ProblemKind::InvalidEvent
            } else {
                ProblemKind::Truncated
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
