//! One analysis, shared out among machines.
//!
//! A part adds up only the files that can be read alone. It leaves the rest to the last step, which
//! is the ordinary driver. So all that is decided across files is decided in one place.

mod plan;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Read};

pub use plan::Location;
use serde::{Deserialize, Serialize};

use super::Analyzer;
use super::inputs::{Content, InputFile, Inputs, Open};
use super::many::{analyze_parts, analyze_rest};
use super::rotation;
use super::sum::{Sum, add};
use selftime_core::base::error::{Error, ErrorKind, Result};
use selftime_core::profile::Profile;
use selftime_formats::Family;

/// Some of the files of an analysis that several machines share, with the sum of those that have
/// been read. The result is that of [`Analyzer::analyze`] on one machine, problems and notes included.
///
/// One machine [plans](Self::plan) the parts. Any may [read](Self::read) or [merge](Self::merge) them,
/// in any order, and one [finishes](Self::finish). All need the same release and the same settings.
///
/// ```
/// use selftime::{Analyzer, Location, Part};
///
/// let paths = ["samples/before.json", "samples/after.json"];
/// let (analyzer, open) = (Analyzer::new(), |url: &str| std::fs::File::open(url));
///
/// let mut whole = Part::default();
/// for part in Part::plan(paths.map(Location::path), 1)? {
///     let sent = part.read(&analyzer, open)?.pack()?;
///     whole = whole.merge(Part::unpack(&sent)?)?;
/// }
/// assert!(whole.finish(&analyzer, open)?.functions().eq(analyzer.analyze(paths)?.functions()));
/// # Ok::<(), selftime::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Part {
    list: List,
    sum: Option<Profile>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct List {
    /// By their place among the files of all the parts.
    files: BTreeMap<usize, PlannedFile>,
    all_files: usize,
    /// Only the first part has these two; see [`Inputs`].
    names: Vec<String>,
    special_files: u64,
}

/// An [`InputFile`] that can be sent.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct PlannedFile {
    /// `None` where the name is a URL.
    path: Option<OsString>,
    name: String,
    label: String,
    directory: Option<usize>,
    size: u64,
    copy: Option<String>,
    /// The number of its [`Family`], once it is in the sum.
    family: Option<u8>,
}

impl PlannedFile {
    fn to_input<'a>(&self, open: &'a Open<'a>) -> InputFile<'a> {
        let Self { path, name, label, directory, size, copy, .. } = self.clone();
        let content = path.map_or(Content::Url(open), |path| Content::Path(path.into()));
        InputFile { content, name, label, directory, size, copy: copy.map(Into::into) }
    }
}

impl Part {
    /// Reads its files and adds them up. `open` is asked for each one that is a URL.
    ///
    /// It leaves to [`finish`](Self::finish) what depends on other files: spans, since one trace may
    /// lie in several, and each file with an error, since only the first is reported.
    ///
    /// # Errors
    ///
    /// Where a setting is bad, or with [`ErrorKind::Io`] for a file that was named outright, so that
    /// the caller may try again.
    pub fn read<R: Read + Send + 'static>(
        mut self,
        analyzer: &Analyzer,
        open: impl Fn(&str) -> io::Result<R> + Sync,
    ) -> Result<Self> {
        let (options, open) = (&analyzer.checked_options()?, boxing(open));
        let is_due = |file: &&mut PlannedFile| file.copy.is_none() && file.family.is_none();
        let mut due: Vec<_> = self.list.files.values_mut().filter(is_due).collect();
        let inputs: Vec<_> = due.iter().map(|file| file.to_input(&open)).collect();
        for group in rotation::groups(&inputs, &Vec::from_iter(0..inputs.len()), options) {
            let files: Vec<_> = group.iter().map(|&index| &inputs[index]).collect();
            let is_named = files.last().is_some_and(|file| file.directory.is_none());
            match analyze_parts(&files, options, self.list.all_files > files.len(), None) {
                Ok(Some(found)) if fit_together(&self.sum, &found.profile) => {
                    group.iter().for_each(|&index| due[index].family = Some(found.family as u8));
                    self.sum = Some(add(self.sum, found.profile)?);
                }
                Err(error) if is_named && error.kind() == ErrorKind::Io => return Err(error),
                Err(error) if is_named || error.kind() == ErrorKind::Usage => break,
                _ => {}
            }
        }
        options.resources.progress.check()?;
        Ok(self)
    }

    /// Joins two parts of one plan.
    ///
    /// # Errors
    ///
    /// Where both have the same file, or a sum overflows.
    pub fn merge(mut self, Self { list, sum }: Self) -> Result<Self> {
        // The last step then reads the files again, and names two that do not go together.
        let sum = sum.filter(|sum| fit_together(&self.sum, sum));
        for (index, mut file) in list.files {
            file.family.take_if(|_| sum.is_none());
            if let Some(file) = self.list.files.insert(index, file) {
                return Err(Error::usage("two parts have this file")
                    .in_file(&file.name)
                    .with_fix("merge each part of one plan once"));
            }
        }
        self.list.all_files = self.list.all_files.max(list.all_files);
        self.list.names.extend(list.names);
        self.list.special_files += list.special_files;
        if let Some(sum) = sum {
            self.sum = Some(add(self.sum, sum)?);
        }
        Ok(self)
    }

    /// Of all the parts merged into one: reads what is left, and gives the result.
    ///
    /// # Errors
    ///
    /// Where a part is missing, and as for [`Analyzer::analyze`].
    pub fn finish<R: Read + Send + 'static>(
        self,
        analyzer: &Analyzer,
        open: impl Fn(&str) -> io::Result<R> + Sync,
    ) -> Result<Profile> {
        let (options, open) = (&analyzer.checked_options()?, boxing(open));
        let List { files, all_files, names, special_files } = self.list;
        if names.is_empty() || !files.keys().copied().eq(0..all_files) {
            return Err(
                Error::usage("a part is missing").with_fix("merge all the parts of the plan")
            );
        }
        let read = files
            .iter()
            .filter_map(|(&index, file)| Some((index, Family::numbered(file.family?)?)));
        let files = files.values().map(|file| file.to_input(&open)).collect();
        let inputs = Inputs { files, names, special_files };
        analyze_rest(&inputs, Sum::of_read(self.sum, read, &inputs.files), options)
    }

    /// The part as bytes for another process.
    ///
    /// # Errors
    ///
    /// As for [`Profile::pack`].
    pub fn pack(&self) -> Result<Vec<u8>> {
        let sum = self.sum.as_ref().map(Profile::pack).transpose()?;
        postcard::to_stdvec(&(RELEASE, &self.list, sum))
            .map_err(|error| Error::usage(format!("cannot pack the part: {error}")))
    }

    /// The part that [`pack`](Self::pack) was given.
    ///
    /// # Errors
    ///
    /// Where `bytes` are anything else, or come from another release.
    pub fn unpack(bytes: &[u8]) -> Result<Self> {
        let refusal = || {
            Error::usage(format!("this is no part that selftime {RELEASE} has packed"))
                .with_fix("install the same release on every machine")
        };
        let (release, rest) = postcard::take_from_bytes::<&str>(bytes).map_err(|_| refusal())?;
        let unpacked = postcard::from_bytes(rest).ok().filter(|_| release == RELEASE);
        let (list, sum): (List, Option<&[u8]>) = unpacked.ok_or_else(refusal)?;
        Ok(Self { list, sum: sum.map(Profile::unpack).transpose()? })
    }
}

const RELEASE: &str = env!("CARGO_PKG_VERSION");

fn boxing<R: Read + Send + 'static>(
    open: impl Fn(&str) -> io::Result<R> + Sync,
) -> impl Fn(&str) -> io::Result<Box<dyn Read + Send>> + Sync {
    move |url| Ok(Box::new(open(url)?))
}

fn fit_together(sum: &Option<Profile>, more: &Profile) -> bool {
    sum.iter().all(|sum| sum.figures.check_comparable(&more.figures).is_ok())
}
