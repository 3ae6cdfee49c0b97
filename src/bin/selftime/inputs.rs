//! From the paths on the command line to a profile.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use selftime::{Analyzer, Input, Profile};

use crate::error::{Error, Result};
use crate::{messages, progress};
use selftime_core::base::text::quoted;

pub(super) fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(super) fn name(path: &Path) -> String {
    if is_standard_input(path) { "standard input".to_owned() } else { path.display().to_string() }
}

fn input(path: &Path) -> Input<'static> {
    if is_standard_input(path) { Input::reader(&name(path), io::stdin()) } else { path.into() }
}

/// The paths, or standard input where there is none and something is piped in.
pub(super) fn or_piped(paths: &[PathBuf]) -> Result<Vec<&Path>> {
    match paths {
        [] if io::stdin().is_terminal() => Err(Error::new("no input").with_fix(
            "name a trace or a directory, or pipe one in; `selftime --help` has examples",
        )),
        [] => Ok(vec![Path::new("-")]),
        _ => Ok(paths.iter().map(PathBuf::as_path).collect()),
    }
}

/// Refuses `selftime VIEW INPUT NAME`, where the two have been swapped.
pub(super) fn check_function_first(view: &str, name: &str, paths: &[PathBuf]) -> Result<()> {
    if Path::new(name).is_file() && paths.iter().any(|it| !it.exists() && !is_standard_input(it)) {
        return Err(Error::new(format!("{} is a file, not a function", quoted(name)))
            .with_fix(format!("put the function first: selftime {view} NAME INPUT")));
    }
    Ok(())
}

/// Analyses the paths, and prints their problems and notes.
pub(super) fn analyze(analyzer: &Analyzer, paths: &[&Path]) -> Result<Profile, selftime::Error> {
    quietly(analyzer, paths).inspect(messages::remarks)
}

pub(super) fn quietly(analyzer: &Analyzer, paths: &[&Path]) -> Result<Profile, selftime::Error> {
    progress::watched(analyzer, |it| it.analyze(paths.iter().copied().map(input)))
}

/// Like [`analyze`], and also warns of filters that match nothing.
pub(super) fn load(analyzer: &Analyzer, paths: &[PathBuf]) -> Result<Profile> {
    load_without_notes(analyzer, paths, &[])
}

/// Like [`load`], without the notes of these kinds.
pub(super) fn load_without_notes(
    analyzer: &Analyzer,
    paths: &[PathBuf],
    kinds: &[&str],
) -> Result<Profile> {
    let profile = quietly(analyzer, &or_piped(paths)?)?;
    messages::remarks_except(&profile, kinds);
    messages::unmatched_filters(&profile);
    Ok(profile)
}
