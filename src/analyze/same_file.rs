//! One file that several paths reach counts once.

use std::collections::HashSet;
use std::fs;
use std::hash::Hash;
use std::path::Path;

use super::inputs::InputFile;
use selftime_core::base::sorting::IndirectSort;

/// Marks all but one path to each file as a copy. One that was named outright is kept before one
/// found in a directory, and a file before a link to it.
pub(super) fn mark_repeats(files: &mut [InputFile<'_>]) {
    let mut files: Vec<_> = files.iter_mut().filter(|file| file.copy.is_none()).collect();
    files.indirect_sort_by_key(|file| {
        (file.directory.is_some(), file.path().is_some_and(Path::is_symlink))
    });
    let (mut seen, mut urls) = (HashSet::new(), HashSet::new());
    for file in files {
        if file.path().and_then(identity).is_some_and(|it| !seen.insert(it))
            || file.url().is_some_and(|url| !urls.insert(url.to_owned()))
        {
            (file.copy, file.size) =
                (Some("further path(s) to a file that is read already".into()), 0);
        }
    }
}

/// `None` for a pipe, which gives something else each time, and where the file system has no inodes.
#[cfg(unix)]
fn identity(path: &Path) -> Option<impl Hash + Eq + use<>> {
    use std::os::unix::fs::MetadataExt;
    let metadata = fs::metadata(path).ok().filter(|it| it.is_file() && it.ino() != 0)?;
    Some((metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path) -> Option<impl Hash + Eq + use<>> {
    fs::canonicalize(path).ok().filter(|path| path.is_file())
}
