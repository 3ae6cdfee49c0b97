//! The files of a recording.

use std::collections::BTreeSet;
use std::fs::{self, DirEntry, File};
use std::io;
use std::path::{Path, PathBuf};

use selftime_core::base::error::{Error, Position, Result};
use selftime_core::base::problem::{ProblemKind, Problems};
use selftime_core::base::progress::Progress;
use selftime_core::input::{FileBytes, Source};

pub(super) struct Directory<'a> {
    /// Empty for the current one.
    pub path: &'a Path,
    pub progress: &'a Progress,
}

impl Directory<'_> {
    fn path(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    pub fn names(&self) -> Result<BTreeSet<String>> {
        let name = |entry: io::Result<DirEntry>| Ok(entry?.file_name().to_string_lossy().into());
        let names = fs::read_dir(self.path(".")).and_then(|entries| entries.map(name).collect());
        names.map_err(|error| Error::io("list it", error))
    }

    /// The numbers in the names that are `prefix`, a number and `.dat`.
    pub fn numbered(&self, prefix: &str) -> Result<BTreeSet<u32>> {
        let number = |name: &String| name.strip_prefix(prefix)?.strip_suffix(".dat")?.parse().ok();
        Ok(self.names()?.iter().filter_map(number).collect())
    }

    /// Gives `read` the file, if there is one. Its errors and problems then name that file.
    pub fn with_file<T>(
        &self,
        name: &str,
        problems: &mut Problems,
        read: impl FnOnce(&mut Source<'_>, &mut Problems) -> Result<T>,
    ) -> Result<Option<T>> {
        let (path, mut found) = (self.path(name), Problems::default());
        let result = match fs::metadata(&path) {
            Ok(metadata) if metadata.is_file() => {
                File::open(&path).map_err(|error| Error::io("open it", error)).and_then(|file| {
                    let bytes = FileBytes::new(&file, metadata.len(), self.progress);
                    read(&mut bytes.into_plain_source(), &mut found).map(Some)
                })
            }
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(Error::io("open it", error))
            }
            _ => Ok(None),
        };
        let path = path.display().to_string();
        found.set_file(&path);
        problems.merge(found);
        result.map_err(|error| error.in_file(&path))
    }

    /// One of the small files, whole.
    pub fn bytes(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.with_file(name, &mut Problems::default(), |source, _| {
            while source.peek_further()? {}
            Ok(source.buffered().to_vec())
        })
    }

    /// Empty if there is no such file.
    pub fn text(&self, name: &str) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(name)?.unwrap_or_default()).into_owned())
    }

    /// Reports a problem in one of the files.
    pub fn report(
        &self,
        name: &str,
        kind: ProblemKind,
        position: Position,
        problems: &mut Problems,
    ) {
        let mut found = Problems::default();
        found.report(kind, position);
        found.set_file(&self.path(name).display().to_string());
        problems.merge(found);
    }
}
