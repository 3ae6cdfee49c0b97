//! Where results go: standard output, or a file of the kind that its name says.

use std::fs::File;
use std::io::ErrorKind::{BrokenPipe, NotFound};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;
use selftime::{Export, ExportKind, Setting};

use crate::error::{Error, Result, Stopped, Written};
use crate::inputs;

/// The kind that the extension of `path` names.
pub(super) fn kind_of<T: Copy>(path: &Path, kinds: &[(&str, T)]) -> Result<T> {
    let name = path.display().to_string().to_lowercase();
    kinds.iter().find(|kind| name.ends_with(kind.0)).map(|kind| kind.1).ok_or_else(|| {
        let extensions: Vec<_> = kinds.iter().map(|kind| kind.0).collect();
        Error::new("its extension names no kind of file that this command writes")
            .in_file(path)
            .with_fix(format!("end the name with one of {}", extensions.join(" ")))
    })
}

pub(super) fn export(kind: ExportKind) -> Export {
    Export::new(kind).naming(Setting::flag)
}

pub(super) fn print(write: impl FnOnce(&mut dyn Write) -> Written) -> Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, anstream::stdout().lock());
    match write(&mut out).and_then(|()| Ok(out.flush()?)) {
        Err(Stopped::Refused(error)) => Err(error),
        Err(Stopped::Unwritable(error)) if error.kind() != BrokenPipe => {
            Err(Error::new(format!("cannot write the result: {error}")))
        }
        // Whoever closes the pipe has seen enough.
        _ => Ok(()),
    }
}

/// Refuses to write over an input, by whatever path or link.
pub(super) fn check_target<'a>(
    path: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    let Some(target) = handle(path) else { return Ok(()) };
    let mut handles = inputs.into_iter().filter_map(|input| {
        if inputs::is_standard_input(input) { Handle::stdin().ok() } else { handle(input) }
    });
    if handles.any(|input| input == target) {
        return Err(Error::new("the output is one of the inputs, and would overwrite it")
            .in_file(path)
            .with_fix("give -o another name"));
    }
    Ok(())
}

/// Writes the file that `-o` names.
pub(super) fn write_file<E: Into<Stopped>>(
    path: &Path,
    fill: impl FnOnce(&mut File) -> Result<(), E>,
) -> Result<()> {
    let error = match write_whole(path, |file| fill(file).map_err(Into::into)) {
        Ok(()) => return Ok(()),
        Err(Stopped::Refused(error)) => error,
        // Whoever closes the pipe has seen enough.
        Err(Stopped::Unwritable(error)) if error.kind() == BrokenPipe => return Ok(()),
        Err(Stopped::Unwritable(error)) => unwritable(&error),
    };
    Err(error.in_file(path))
}

/// Refuses a path at which no file can be written, before long work that would then be lost.
pub(super) fn check_place(path: &Path) -> Result<()> {
    let parent = path.parent().filter(|it| !it.as_os_str().is_empty());
    let error = match parent {
        _ if path.is_dir() => {
            Error::new("it is a directory").with_fix("remove it, or give -o another name")
        }
        Some(parent) if !parent.is_dir() => unwritable(&NotFound.into()),
        _ => return Ok(()),
    };
    Err(error.in_file(path))
}

pub(super) fn unwritable(error: &io::Error) -> Error {
    match error.kind() {
        NotFound => Error::new("cannot write it: its directory does not exist")
            .with_fix("create the directory"),
        kind => Error::new(format!("cannot write it: {kind}"))
            .with_fix("check the path, and that its directory is writable and has room"),
    }
}

/// A regular file appears whole or not at all. Anything else, such as a pipe, is written into.
fn write_whole(path: &Path, fill: impl FnOnce(&mut File) -> Written) -> Written {
    let is_new = !path.try_exists()?;
    // Through a link to /dev/stdout, the shell may have opened a regular file for appending.
    let is_standard_output = || path.is_symlink() && handle(path) == Handle::stdout().ok();
    if !is_new && (!path.is_file() || is_standard_output()) {
        return fill(&mut File::options().append(true).open(path)?);
    }
    // Links stay as they are, even those to a file that does not exist yet.
    let mut target = path.to_owned();
    while let Ok(next) = target.read_link() {
        target.set_file_name(next);
    }
    let mut file = AtomicWriteFile::open(target)?;
    fill(file.as_file_mut())?;
    Ok(file.commit()?)
}

fn handle(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok()).flatten()
}
