//! Where results go: standard output, or a file that appears whole or not at all.

use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use same_file::Handle;

use crate::analyze::{Inputs, analyze_file};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::options::Options;
use crate::report::export::{Kind, Subject};
use crate::report::{Failure, Written};

/// `COLUMNS`, or else the width of the terminal that standard output is.
pub(super) fn width() -> Option<usize> {
    let stated = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    stated
        .or_else(|| terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into()))
}

pub(super) fn print(write: impl FnOnce(&mut dyn Write) -> Written) -> Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, anstream::stdout().lock());
    match write(&mut out).and_then(|()| Ok(out.flush()?)) {
        Err(Failure::Refused(error)) => Err(error),
        Err(Failure::Unwritable(error)) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::io("write the result", error))
        }
        // Whoever closes the pipe has seen enough.
        _ => Ok(()),
    }
}

/// Refuses to write over an input, by whatever path or link.
pub(super) fn check_target(path: &Path, inputs: &Inputs, options: &Options) -> Result<()> {
    let Some(target) = path.is_file().then(|| Handle::from_path(path).ok()).flatten() else {
        return Ok(());
    };
    for input in &inputs.files {
        let is_target = match &input.path {
            Some(path) => {
                path.is_file() && Handle::from_path(path).is_ok_and(|handle| handle == target)
            }
            None => Handle::stdin().is_ok_and(|handle| handle == target),
        };
        // An earlier export that lies in an input directory is no input.
        let is_skipped = || {
            input.directory.is_some()
                && analyze_file(input, options, false)
                    .is_err_and(|error| error.kind() == ErrorKind::NotATrace)
        };
        if is_target && !is_skipped() {
            let error = Error::usage("the output is one of the inputs, and would overwrite it");
            return Err(error
                .in_file(&path.display().to_string())
                .with_fix("give -o another name"));
        }
    }
    Ok(())
}

pub(super) fn export(path: &Path, kind: &Kind, subject: Subject<'_>) -> Result<()> {
    let write = || -> Written {
        let directory = path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
        // The slow part goes to a file without a name, of which a signal leaves nothing.
        let mut out = BufWriter::new(tempfile::tempfile_in(directory)?);
        (kind.write)(&mut out, subject)?;
        let mut whole = out.into_inner().map_err(io::IntoInnerError::into_error)?;
        whole.rewind()?;
        // Unlike the usual temporary file, this one gets the permissions of any new file.
        let create = |path: &Path| std::fs::File::create_new(path);
        let mut draft = tempfile::Builder::new().make_in(directory, create)?;
        io::copy(&mut whole, draft.as_file_mut())?;
        draft.as_file().sync_all()?;
        draft.persist(path).map_err(|failure| failure.error)?;
        Ok(())
    };
    let error = write().map_err(|failure| match failure {
        Failure::Refused(error) => error,
        // The library's message would name the draft, which the user has never heard of.
        Failure::Unwritable(error) if error.kind() == io::ErrorKind::NotFound => {
            Error::new(ErrorKind::Io, "cannot write it: its directory does not exist")
                .with_fix("create the directory")
        }
        Failure::Unwritable(error) => Error::io("write it", error.kind().into())
            .with_fix("check that its directory is writable and has room"),
    });
    error.map_err(|error| error.in_file(&path.display().to_string()))
}
