//! Why the command gives no answer, in its own words: settings are called by their flags.

use std::io;
use std::ops::Range;
use std::path::Path;

use selftime::{Position, Setting};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug)]
pub(crate) struct Error {
    pub headline: String,
    pub excerpt: Option<Excerpt>,
    pub fix: Option<String>,
    /// The input that is at fault, if nothing has that path.
    pub missing_file: Option<String>,
}

/// A piece of an input's line, with the faulty part.
#[derive(Debug)]
pub(crate) struct Excerpt {
    pub line: usize,
    pub text: String,
    pub fault: Range<usize>,
}

impl Error {
    pub fn new(headline: impl Into<String>) -> Self {
        Self { headline: headline.into(), excerpt: None, fix: None, missing_file: None }
    }

    pub fn with_fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    pub fn in_file(self, path: &Path) -> Self {
        Self { headline: format!("{}: {}", path.display(), self.headline), ..self }
    }
}

impl From<selftime::Error> for Error {
    fn from(error: selftime::Error) -> Self {
        let line =
            if let Some(Position::Line(line)) = error.position() { line as usize } else { 1 };
        Self {
            headline: error.headline().naming(Setting::flag),
            excerpt: error.excerpt().map(|(text, fault)| Excerpt {
                line,
                text: text.into(),
                fault,
            }),
            fix: error.fix().map(|fix| fix.naming(Setting::flag)),
            missing_file: error.file().filter(|it| !Path::new(it).exists()).map(str::to_owned),
        }
    }
}

/// Why a result is not written whole.
#[derive(Debug)]
pub(crate) enum Stopped {
    /// The profile cannot give what is asked.
    Refused(Error),
    /// The file or the pipe takes no more.
    Unwritable(io::Error),
}

pub(crate) type Written = Result<(), Stopped>;

impl From<Error> for Stopped {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<selftime::Error> for Stopped {
    fn from(error: selftime::Error) -> Self {
        match std::error::Error::source(&error).and_then(|it| it.downcast_ref::<io::Error>()) {
            Some(source) => Self::Unwritable(source.kind().into()),
            None => Self::Refused(error.into()),
        }
    }
}

impl From<io::Error> for Stopped {
    fn from(error: io::Error) -> Self {
        Self::Unwritable(error)
    }
}
