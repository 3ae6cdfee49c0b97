//! The files that the user's paths stand for.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::base::error::{Error, Result};
use crate::read;

const STANDARD_INPUT: &str = "standard input";

/// Such a file was meant to be a trace, so being blank or missing is damage.
pub(super) fn is_named_like_trace(path: &Path) -> bool {
    const EXTENSIONS: [&str; 9] =
        ["json", "gz", "zst", "pftrace", "perfetto-trace", "trace", "csv", "tsv", "selftime"];
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|it| extension == *it))
}

#[derive(Clone, Debug)]
pub(crate) struct Input {
    /// `None`: standard input.
    pub path: Option<PathBuf>,
    /// For messages.
    pub name: String,
    /// For `--by`. Under a sole directory it is relative, so that two builds can be compared.
    pub label: String,
    /// Which of the paths is the directory that it was found in; `None` if it was named outright.
    pub directory: Option<usize>,
    pub size: u64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Inputs {
    pub files: Vec<Input>,
    /// The paths as given, for messages.
    pub names: Vec<String>,
    /// Sockets, links to directories and the like, met in directories.
    pub special_files: u64,
}

impl Inputs {
    pub fn find(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let mut inputs = Self::default();
        for (index, path) in paths.iter().map(AsRef::as_ref).enumerate() {
            let is_standard_input = path.as_os_str() == "-";
            let name = if is_standard_input {
                STANDARD_INPUT.to_owned()
            } else {
                path.display().to_string()
            };
            let named = |path, size| Input {
                path,
                name: name.clone(),
                label: name.clone(),
                directory: None,
                size,
            };
            if is_standard_input {
                inputs.files.push(named(None, 0));
            } else {
                let metadata = fs::metadata(path).map_err(|error| {
                    Error::io("open it", error).in_file(&name).with_fix("check the path")
                })?;
                if metadata.is_dir() {
                    inputs
                        .add_directory(path, index, paths.len() == 1)
                        .map_err(|error| error.in_file(&name))?;
                } else {
                    inputs.files.push(named(Some(path.to_owned()), metadata.len()));
                }
            }
            inputs.names.push(name);
        }
        Ok(inputs)
    }

    fn add_directory(&mut self, root: &Path, index: usize, is_sole: bool) -> Result<()> {
        if let Some(refusal) = read::refuse_directory(root) {
            return Err(refusal);
        }
        for entry in WalkDir::new(root).min_depth(1).sort_by_file_name() {
            let entry = entry.map_err(|error| Error::io("list it", error.into()))?;
            if entry.file_type().is_dir() {
                continue;
            }
            let path = entry.into_path();
            let size = match fs::metadata(&path) {
                Ok(metadata) if metadata.is_file() => metadata.len(),
                Err(_) if is_named_like_trace(&path) => 0,
                _ => {
                    self.special_files += 1;
                    continue;
                }
            };
            let label = path.strip_prefix(root).ok().filter(|_| is_sole).unwrap_or(&path);
            self.files.push(Input {
                name: path.display().to_string(),
                label: label.display().to_string(),
                directory: Some(index),
                size,
                path: Some(path),
            });
        }
        Ok(())
    }
}
