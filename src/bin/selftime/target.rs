//! The file that `-o` names. It appears whole or not at all, and stays the kind of file that it was.

use std::fs::{self, File, Metadata};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::error::{Error, Result, Stopped, Written};

/// Linux follows no more than this many.
const MOST_LINKS: usize = 40;

pub(super) fn write_file(
    path: &Path,
    fill: impl FnOnce(&mut File) -> Result<(), selftime::Error>,
) -> Result<()> {
    let error = match write(path, fill) {
        Ok(()) => return Ok(()),
        Err(Stopped::Refused(error)) => error,
        Err(Stopped::Unwritable(error)) => match error.kind() {
            // Whoever closes the pipe has seen enough.
            io::ErrorKind::BrokenPipe => return Ok(()),
            io::ErrorKind::NotFound => Error::new("cannot write it: its directory does not exist")
                .with_fix("create the directory"),
            // The whole message would name the draft, which the user has never heard of.
            kind => Error::new(format!("cannot write it: {kind}"))
                .with_fix("check the path, and that its directory is writable and has room"),
        },
    };
    Err(error.in_file(path))
}

fn write(path: &Path, fill: impl FnOnce(&mut File) -> Result<(), selftime::Error>) -> Written {
    // The slow part goes to a file without a name, of which a signal leaves nothing.
    let filled = |mut whole: File| -> Result<File, Stopped> {
        fill(&mut whole)?;
        whole.rewind()?;
        Ok(whole)
    };
    let old = match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        old => Some(old?),
    };
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A pipe or a device.
        io::copy(&mut filled(tempfile::tempfile()?)?, &mut File::create(path)?)?;
    } else if path.is_symlink() && is_standard_output(path) {
        // A link to /dev/stdout, which the shell may have opened for appending.
        io::copy(&mut filled(tempfile::tempfile()?)?, &mut Handle::stdout()?.as_file())?;
    } else {
        let path = behind_links(path);
        replace(&path, old, filled(tempfile::tempfile_in(directory(&path))?)?)?;
    }
    Ok(())
}

fn is_standard_output(path: &Path) -> bool {
    Handle::from_path(path).is_ok_and(|file| Handle::stdout().is_ok_and(|out| out == file))
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn behind_links(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(directory(link).join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), next);
    chain.take(MOST_LINKS + 1).last().unwrap_or_default()
}

fn directory(path: &Path) -> &Path {
    path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."))
}

fn replace(path: &Path, old: Option<Metadata>, mut whole: File) -> io::Result<()> {
    uninterrupted(|| {
        let mut draft = match old {
            // Nobody else can open it before it has the old file's permissions.
            Some(_) => tempfile::NamedTempFile::new_in(directory(path))?,
            // Unlike the usual temporary file, this one gets the permissions of any new file.
            None => tempfile::Builder::new().make_in(directory(path), |it| File::create_new(it))?,
        };
        io::copy(&mut whole, draft.as_file_mut())?;
        if let Some(old) = old {
            inherit(draft.as_file(), &old)?;
        }
        draft.as_file().sync_all()?;
        draft.persist(path).map(drop).map_err(|failure| failure.error)
    })
}

fn inherit(file: &File, old: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and only a member may give it to a group.
        let _ = fchown(file, None, Some(old.gid()));
        let _ = fchown(file, Some(old.uid()), None);
    }
    // Some file systems, such as FAT, refuse to set permissions at all.
    match file.metadata()?.permissions() == old.permissions() {
        true => Ok(()),
        false => file.set_permissions(old.permissions()),
    }
}

/// Makes Ctrl-C and other signals wait until `work` is done. No other thread may be running.
#[cfg(unix)]
fn uninterrupted<T>(work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    use nix::sys::signal::{SigSet, SigmaskHow};

    let before = SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
    let result = work();
    before.thread_set_mask()?;
    result
}

#[cfg(not(unix))]
fn uninterrupted<T>(work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    work()
}
