//! The files that the user's inputs stand for.

use std::borrow::Cow;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use walkdir::WalkDir;

use selftime_core::base::error::{Error, Result};
use selftime_core::base::options::Options;
use selftime_core::base::progress::Progress;
use selftime_core::base::threads;
use selftime_core::input::{self, FileBytes, Source};
use selftime_formats::{self as formats, Format};

/// Something to [analyse](crate::Analyzer::analyze). Any path converts into one: that of a trace,
/// a saved profile or a directory of either.
pub struct Input<'a> {
    name: String,
    content: Content<'a>,
}

pub(super) enum Content<'a> {
    Path(PathBuf),
    /// Locked by the one thread that reads it.
    Stream(Mutex<Box<dyn Read + Send + 'a>>),
    /// What the file's name stands for. Unlike a stream, it can be opened again.
    Url(&'a Open<'a>),
}

pub(super) type Open<'a> = dyn Fn(&str) -> io::Result<Box<dyn Read + Send>> + Sync + 'a;

impl<'a> Input<'a> {
    /// One trace or saved profile, from a stream that needs no buffer of its own. Messages and
    /// [`Key::File`](crate::Key::File) call it `name`.
    pub fn reader(name: &str, reader: impl Read + Send + 'a) -> Self {
        Self { name: name.to_owned(), content: Content::Stream(Mutex::new(Box::new(reader))) }
    }
}

impl<P: AsRef<Path>> From<P> for Input<'_> {
    fn from(path: P) -> Self {
        let path = path.as_ref();
        Self { name: path.display().to_string(), content: Content::Path(path.to_owned()) }
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input").field("name", &self.name).finish_non_exhaustive()
    }
}

/// Such a file was meant to be a trace, so being blank or missing is damage.
fn is_named_like_trace(path: &Path) -> bool {
    const EXTENSIONS: [&str; 9] =
        ["json", "gz", "zst", "pftrace", "perfetto-trace", "trace", "csv", "tsv", "selftime"];
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|it| extension == *it))
}

pub(super) struct InputFile<'a> {
    pub content: Content<'a>,
    /// For messages.
    pub name: String,
    /// For `--by`. Under a sole directory it is relative, so that two builds can be compared.
    pub label: String,
    /// Which of the paths is the directory that it was found in; `None` if it was named outright.
    pub directory: Option<usize>,
    pub size: u64,
    /// If it repeats another file, and so is not read: what a note calls it.
    pub copy: Option<Cow<'static, str>>,
}

impl InputFile<'_> {
    pub fn path(&self) -> Option<&Path> {
        if let Content::Path(path) = &self.content { Some(path) } else { None }
    }

    pub fn url(&self) -> Option<&str> {
        matches!(self.content, Content::Url(_)).then_some(&self.name)
    }

    /// Its bytes as they are. A stream gives them only once.
    pub fn reader(&self) -> Result<Box<dyn Read + Send + '_>> {
        let opened = match &self.content {
            Content::Stream(stream) => {
                return Ok(std::mem::replace(&mut *threads::lock(stream), Box::new(io::empty())));
            }
            Content::Url(open) => open(&self.name),
            Content::Path(path) => File::open(path).map(|file| Box::new(file) as _),
        };
        opened.map_err(|error| Error::io("open it", error))
    }

    /// Opens it, and lends its bytes, decompressed, to `read`.
    pub fn open<T>(
        &self,
        progress: &Progress,
        read: impl FnOnce(Source<'_>) -> Result<T>,
    ) -> Result<T> {
        let file;
        let source = match self.path() {
            None => input::open_stream(self.reader()?, progress),
            Some(path) => {
                file = File::open(path).map_err(|error| Error::io("open it", error))?;
                // A pipe has no size, and nor has a file that the kernel makes up as it is read.
                match file.metadata().ok().filter(|it| it.is_file() && it.len() > 0) {
                    Some(metadata) => {
                        input::open_file(FileBytes::new(&file, metadata.len(), progress))
                    }
                    None => input::open_stream(&file, progress),
                }
            }
        };
        read(source?)
    }

    /// Opens it only to recognise it. `None` where that fails.
    pub fn format(&self, options: &Options, progress: &Progress) -> Option<&'static Format> {
        let is_named = self.directory.is_none();
        let format =
            |source: Source<'_>| Ok(formats::recognise(source, options, is_named)?.0.format);
        let Content::Stream(stream) = &self.content else {
            return self.open(progress, format).ok();
        };
        let mut stream = threads::lock(stream);
        let rest = std::mem::replace(&mut *stream, Box::new(io::empty()));
        let mut copying = Copying { rest, seen: Vec::new() };
        let found = input::open_stream(&mut copying, progress).and_then(format).ok();
        *stream = Box::new(io::Cursor::new(copying.seen).chain(copying.rest));
        found
    }

    /// Whether it is a trace in a directory that a crash has left empty or full of zeros.
    pub fn is_unwritten(&self) -> bool {
        let path = self.path().unwrap_or(self.name.as_ref());
        if self.directory.is_none() || !is_named_like_trace(path) {
            return false;
        }
        let mut head = Vec::new();
        self.reader().is_ok_and(|file| file.take(4096).read_to_end(&mut head).is_ok())
            && head.iter().all(|&byte| byte <= b' ')
    }
}

/// Keeps what is read of a stream, so that it can be put back.
struct Copying<'a> {
    rest: Box<dyn Read + Send + 'a>,
    seen: Vec<u8>,
}

impl Read for Copying<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.rest.read(buffer)?;
        self.seen.extend(&buffer[..count]);
        Ok(count)
    }
}

#[derive(Default)]
pub(super) struct Inputs<'a> {
    pub files: Vec<InputFile<'a>>,
    /// The paths as given, for messages.
    pub names: Vec<String>,
    /// Sockets, links to directories and the like, met in directories.
    pub special_files: u64,
}

impl<'a> Inputs<'a> {
    pub fn find(given: Vec<Input<'a>>) -> Result<Self> {
        let (mut inputs, is_sole) = (Self::default(), given.len() == 1);
        given.into_iter().try_for_each(|input| inputs.add(input, is_sole))?;
        inputs.settled()
    }

    pub fn add(&mut self, Input { name, mut content }: Input<'a>, is_sole: bool) -> Result<()> {
        let (index, mut size) = (self.names.len(), 0);
        self.names.push(name.clone());
        if let Content::Path(path) = &content {
            let metadata = fs::metadata(path).map_err(|error| {
                Error::io("open it", error).in_file(&name).with_fix("check the path")
            })?;
            size = metadata.len();
            if let Some(key_file) = formats::key_file(path) {
                (size, content) = (size_of_recording(path), Content::Path(key_file));
            } else if metadata.is_dir() {
                return self.add_directory(path, index, is_sole).map_err(|it| it.in_file(&name));
            }
        }
        let label = name.clone();
        self.files.push(InputFile { content, label, name, directory: None, size, copy: None });
        Ok(())
    }

    /// Once all have been added: marks the files that repeat another.
    pub fn settled(mut self) -> Result<Self> {
        if self.names.is_empty() {
            return Err(Error::usage("no input").with_fix("give at least one"));
        }
        let paths = self.files.iter().map(|file| file.path().or(file.url().map(Path::new)));
        for (index, what) in formats::remedies::copied_files(&paths.collect::<Vec<_>>()) {
            (self.files[index].copy, self.files[index].size) = (Some(what.into()), 0);
        }
        super::same_file::mark_repeats(&mut self.files);
        Ok(self)
    }

    /// In bytes, without the streams.
    pub fn size(&self) -> u64 {
        self.files.iter().map(|file| file.size).sum()
    }

    fn add_directory(&mut self, root: &Path, index: usize, is_sole: bool) -> Result<()> {
        formats::foreign_directory(root).map_or(Ok(()), Err)?;
        let mut recording: Option<PathBuf> = None;
        for entry in WalkDir::new(root).min_depth(1).sort_by_file_name() {
            let entry = entry.map_err(|error| Error::io("list it", error.into()))?;
            let (is_directory, path) = (entry.file_type().is_dir(), entry.into_path());
            let key_file = is_directory.then(|| formats::key_file(&path)).flatten();
            // A user may have saved a trace among the parts of a recording.
            let is_part = recording.as_ref().is_some_and(|it| path.starts_with(it))
                && !is_named_like_trace(&path);
            if key_file.is_some() {
                recording = Some(path.clone());
            } else if is_directory || is_part {
                continue;
            }
            let size = match fs::metadata(&path) {
                _ if is_directory => size_of_recording(&path),
                Ok(metadata) if metadata.is_file() => metadata.len(),
                Err(_) if is_named_like_trace(&path) => 0,
                _ => {
                    self.special_files += 1;
                    continue;
                }
            };
            let label = path.strip_prefix(root).ok().filter(|_| is_sole).unwrap_or(&path);
            self.files.push(InputFile {
                name: path.display().to_string(),
                label: label.display().to_string(),
                directory: Some(index),
                size,
                copy: None,
                content: Content::Path(key_file.unwrap_or(path)),
            });
        }
        Ok(())
    }
}

fn size_of_recording(directory: &Path) -> u64 {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).map(|metadata| metadata.len()).sum()
}
