//! A directory of repeated runs to a profile for each.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::inputs::{InputFile, Inputs};
use super::many::analyze_inputs;
use super::mixture::Contents;
use selftime_core::base::error::{Error, ErrorKind, Result};
use selftime_core::base::limits::RUNS;
use selftime_core::base::message::message;
use selftime_core::base::note::{NoteKind, Notes};
use selftime_core::base::options::{Options, Resources};
use selftime_core::profile::Profile;
use selftime_formats::Family;

const RUN_SKIPPED: NoteKind = NoteKind {
    name: "run-skipped",
    words: |note| message!["skipped ", note.subject.clone(), ", which is no run"],
};

pub(super) fn analyze_runs(directory: &Path, options: &Options) -> Result<Vec<Profile>> {
    let name = directory.display().to_string();
    let refuse = |cause| {
        Error::usage(cause)
            .in_file(&name)
            .with_fix("put a trace, a saved profile or a directory there for each run")
    };
    let all = Inputs::find(vec![directory.into()])?;
    if !directory.is_dir() {
        return Err(refuse("repeated runs must lie in a directory"));
    }
    // The count of bytes read is for the runs themselves.
    let unwatched = Options { resources: Resources::default(), ..options.clone() };
    let contents = Contents::of(&all, 0, &unwatched);
    // One run may be a saved profile and the next a trace.
    if contents.is_mixed(Some(Family::Saved)) {
        return Err(contents.refusal(None));
    }
    options.resources.progress.expect(all.size());
    let (mut runs, notes) = find_runs(directory, all, options)?;
    runs.first_mut().ok_or_else(|| refuse("it holds no run"))?.diagnostics.add_notes(notes);
    Ok(runs)
}

fn find_runs(
    directory: &Path,
    all: Inputs<'_>,
    options: &Options,
) -> Result<(Vec<Profile>, Notes)> {
    let run_of = |file: &InputFile<'_>| -> Option<PathBuf> {
        Some(directory.join(file.path()?.strip_prefix(directory).ok()?.iter().next()?))
    };
    let (mut runs, mut notes) = (Vec::new(), Notes::default());
    // An empty directory, or a link to a directory, has no file among `all`.
    let with_files: HashSet<_> = all.files.iter().filter_map(run_of).collect();
    for entry in fs::read_dir(directory).map_err(|error| Error::io("list it", error))?.flatten() {
        let is_skipped = !with_files.contains(&entry.path());
        notes.add_about(RUN_SKIPPED, entry.path().display().to_string(), is_skipped.into());
    }
    let mut rest = all.files.into_iter().peekable();
    while let Some(run) = rest.peek().and_then(run_of) {
        let names = vec![run.display().to_string()];
        let mut inputs = Inputs { names, ..Inputs::default() };
        while let Some(file) = rest.next_if(|file| run_of(file).as_ref() == Some(&run)) {
            // Grouping by file must give the same rows in every run.
            let within = file.path().and_then(|path| path.strip_prefix(&run).ok());
            let label = within.map(|path| path.display().to_string()).unwrap_or_default();
            inputs.files.push(InputFile { label, ..file });
        }
        match analyze_inputs(&inputs, options) {
            Err(error) if error.kind() == ErrorKind::NotATrace => {
                notes.add_about(RUN_SKIPPED, &*inputs.names[0], 1);
            }
            result => runs.push(result?),
        }
        RUNS.check(runs.len()).map_err(|error| error.in_file(&directory.display().to_string()))?;
    }
    Ok((runs, notes))
}
