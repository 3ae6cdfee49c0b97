//! From the paths on the command line to a profile.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::CommandFactory;
use selftime::{Analyzer, Input, Profile};

use crate::arguments::Cli;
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

/// Without a path, piped standard input.
pub(super) fn or_piped(paths: &[PathBuf]) -> Result<Vec<&Path>> {
    match paths {
        [] if io::stdin().is_terminal() => Err(Error::new("no input").with_fix(
            "name a trace or a directory, or pipe one in; `selftime --help` has examples",
        )),
        [] => Ok(vec![Path::new("-")]),
        _ => Ok(paths.iter().map(PathBuf::as_path).collect()),
    }
}

/// Refuses `selftime VIEW INPUT NAME`.
pub(super) fn check_function_first(view: &str, name: &str, paths: &[PathBuf]) -> Result<()> {
    if Path::new(name).is_file() && paths.iter().any(|it| !it.exists() && !is_standard_input(it)) {
        return Err(Error::new(format!("{} is a file, not a function", quoted(name)))
            .with_fix(format!("put the function first: selftime {view} NAME INPUT")));
    }
    Ok(())
}

/// Analyses the paths, and says what was wrong with them.
pub(super) fn analyze(analyzer: &Analyzer, paths: &[&Path]) -> Result<Profile, selftime::Error> {
    quietly(analyzer, paths).inspect(messages::remarks)
}

fn quietly(analyzer: &Analyzer, paths: &[&Path]) -> Result<Profile, selftime::Error> {
    progress::watched(analyzer, |it| it.analyze(paths.iter().copied().map(input)))
}

/// The profile for a view or an export.
pub(super) fn load(analyzer: &Analyzer, paths: &[PathBuf]) -> Result<Profile> {
    load_without_notes(analyzer, paths, &[])
}

pub(super) fn load_without_notes(
    analyzer: &Analyzer,
    paths: &[PathBuf],
    kinds: &[&str],
) -> Result<Profile> {
    let profile = quietly(analyzer, &or_piped(paths)?).map_err(|error| {
        match error.file().filter(|file| !Path::new(file).exists()).and_then(view_like) {
            Some(view) => {
                Error::from(error).with_fix(format!("for the view, start with `selftime {view}`"))
            }
            None => error.into(),
        }
    })?;
    messages::remarks_but(&profile, kinds);
    messages::unmatched_filters(&profile);
    Ok(profile)
}

/// The subcommand that a misplaced or misspelt `word` may have meant.
fn view_like(word: &str) -> Option<String> {
    let command = Cli::command();
    let mut names = command.get_subcommands().map(clap::Command::get_name);
    names.find(|name| strsim::damerau_levenshtein(name, word) <= 1).map(str::to_owned)
}
