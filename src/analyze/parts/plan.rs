//! From where the files lie to the parts of an analysis.

use std::path::{Path, PathBuf};

use super::{List, Part, PlannedFile, boxing};
use crate::analyze::inputs::{Content, InputFile, Inputs, Open};
use crate::analyze::rotation;
use selftime_core::base::error::Result;
use selftime_core::base::sorting::IndirectSort;

/// However small they are or seem, since opening a file takes time too.
const MOST_FILES_IN_A_PART: u64 = 64;

/// An input that each machine can open by itself, for [`Part::plan`].
#[derive(Clone, Debug)]
pub struct Location(Kind);

#[derive(Clone, Debug)]
enum Kind {
    Path(PathBuf),
    Url(String, u64),
    Listing(String, Vec<(String, String, u64)>),
}

impl Location {
    /// A file or a directory that every machine finds under this path.
    pub fn path(path: impl AsRef<Path>) -> Self {
        Self(Kind::Path(path.as_ref().to_owned()))
    }

    /// A file that the caller opens. Its size, in bytes, only serves to share the work out.
    pub fn url(url: &str, size: u64) -> Self {
        Self(Kind::Url(url.to_owned(), size))
    }

    /// A directory of such files: each has a path from there, with `/` between its names, a URL and
    /// a size.
    pub fn listing(url: &str, files: impl IntoIterator<Item = (String, String, u64)>) -> Self {
        Self(Kind::Listing(url.to_owned(), files.into_iter().collect()))
    }
}

impl Part {
    /// Finds the files, and deals them into at least one part. A part is full with about `bytes`,
    /// or with 64 files. The files of a rotated log stay together.
    ///
    /// # Errors
    ///
    /// Where there is no location, or a path is missing or cannot be listed.
    pub fn plan(locations: impl IntoIterator<Item = Location>, bytes: u64) -> Result<Vec<Self>> {
        let locations: Vec<_> = locations.into_iter().collect();
        let never_opened = boxing(|_: &str| Ok(std::io::empty()));
        let Inputs { files, names, special_files, .. } = find(locations, &never_opened)?;
        let empty = List { all_files: files.len(), ..List::default() };
        let (mut lists, mut list) = (Vec::new(), List { names, special_files, ..empty.clone() });
        let mut filled = 0u64;
        let (copies, others): (Vec<_>, Vec<_>) =
            (0..files.len()).partition(|&it| files[it].copy.is_some());
        for group in rotation::namesakes(&files, &others).into_iter().chain([copies]) {
            let is_full = filled >= bytes || list.files.len() as u64 >= MOST_FILES_IN_A_PART;
            if is_full && !list.files.is_empty() && !group.is_empty() {
                lists.push(std::mem::replace(&mut list, empty.clone()));
                filled = 0;
            }
            for index in group {
                let file @ InputFile { directory, size, .. } = &files[index];
                filled = filled.saturating_add(*size);
                let planned = PlannedFile {
                    path: file.path().map(Into::into),
                    name: file.name.clone(),
                    label: file.label.clone(),
                    directory: *directory,
                    size: *size,
                    copy: file.copy.clone().map(Into::into),
                    family: None,
                };
                list.files.insert(index, planned);
            }
        }
        Ok(lists.into_iter().chain([list]).map(|list| Self { list, sum: None }).collect())
    }
}

fn find<'a>(locations: Vec<Location>, open: &'a Open<'a>) -> Result<Inputs<'a>> {
    let (mut inputs, is_sole) = (Inputs::default(), locations.len() == 1);
    let remote = |name, label, directory, size| InputFile {
        content: Content::Url(open),
        name,
        label,
        directory,
        size,
        copy: None,
    };
    for (index, Location(kind)) in locations.into_iter().enumerate() {
        match kind {
            Kind::Path(path) => inputs.add(path.into(), is_sole)?,
            Kind::Url(url, size) => {
                inputs.files.push(remote(url.clone(), url.clone(), None, size));
                inputs.names.push(url);
            }
            Kind::Listing(url, mut files) => {
                files.indirect_sort_by(|one, other| one.0.split('/').cmp(other.0.split('/')));
                for (within, name, size) in files {
                    let label = if is_sole { within } else { name.clone() };
                    inputs.files.push(remote(name, label, Some(index), size));
                }
                inputs.names.push(url);
            }
        }
    }
    inputs.settled()
}
