//! Where results go: standard output, or a file of the kind that its name says.

use std::io::{self, BufWriter, Write};
#[cfg(unix)]
use std::os::fd::AsFd as Stream;
#[cfg(windows)]
use std::os::windows::io::AsHandle as Stream;
use std::path::Path;

use same_file::Handle;
use selftime::{Export, ExportKind};

use crate::error::{Error, Result, Stopped, Written};
pub(super) use crate::target::write_file;
use crate::{inputs, messages};

/// By extension. `None` is a saved profile.
pub(super) const KINDS: &[(&str, Option<ExportKind>)] = &[
    (".html", Some(ExportKind::Html)),
    (".svg", Some(ExportKind::Svg)),
    (".folded", Some(ExportKind::Folded)),
    (".pb.gz", Some(ExportKind::Pprof)),
    (".selftime", None),
];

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
    Export::new(kind).naming(messages::flag)
}

/// `COLUMNS`, or else the width of the terminal that `stream` is.
pub(super) fn width_of(stream: impl Stream) -> Option<usize> {
    let stated = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    stated.or_else(|| terminal_size::terminal_size_of(stream).map(|(width, _)| width.0.into()))
}

pub(super) fn print(write: impl FnOnce(&mut dyn Write) -> Written) -> Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, anstream::stdout().lock());
    match write(&mut out).and_then(|()| Ok(out.flush()?)) {
        Err(Stopped::Refused(error)) => Err(error),
        Err(Stopped::Unwritable(error)) if error.kind() != io::ErrorKind::BrokenPipe => {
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
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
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
