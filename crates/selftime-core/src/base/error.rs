//! The one error type: what went wrong, where, and what to do about it.

use crate::base::message::{Message, message};
use std::ops::Range;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::{fmt, io};

pub use super::text::quoted;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why there is no answer.
///
/// Its text names the file, the place, the cause and, where there is one, the fix.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    cause: Message,
    fix: Option<Message>,
    file: Option<String>,
    position: Option<Position>,
    excerpt: Option<Excerpt>,
    source: Option<io::Error>,
    /// The input stops too early to hold anything.
    is_cut_off: bool,
    /// The file must be read again, with every track stored.
    asks_to_read_again: bool,
}

// An `io::Error` is neither, but nothing changes an `Error` once it is made.
impl UnwindSafe for Error {}
impl RefUnwindSafe for Error {}

/// The broad class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be opened, read or written.
    Io,
    /// The input is in no format that can be read.
    NotATrace,
    /// The input is a trace, but it holds no call.
    NoCalls,
    /// The input cannot be read on, or has a problem that strict reading refuses.
    Malformed,
    /// The input exceeds a stated limit, or memory or temporary space ran out.
    Limit,
    /// The options and the inputs do not go together.
    Usage,
    /// The work was cancelled.
    Cancelled,
}

/// A place in an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Position {
    /// The index, from 0, of an entry given to `exclusive_time` or to a
    /// `Recorder`.
    Entry(u64),
    /// A line, from 1.
    Line(u64),
    /// An offset, from 0, into the decompressed input.
    Byte(u64),
}

/// A piece of a line, with the faulty part.
#[derive(Debug)]
pub struct Excerpt {
    pub text: String,
    pub fault: Range<usize>,
}

impl Error {
    #[cold]
    #[doc(hidden)]
    pub fn new(kind: ErrorKind, cause: impl Into<Message>) -> Self {
        let cause = cause.into();
        Self(Box::new(Details {
            kind,
            cause,
            fix: None,
            file: None,
            position: None,
            excerpt: None,
            source: None,
            is_cut_off: false,
            asks_to_read_again: false,
        }))
    }

    #[doc(hidden)]
    pub fn malformed(cause: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Malformed, cause)
    }

    #[doc(hidden)]
    pub fn usage(cause: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Usage, cause)
    }

    #[doc(hidden)]
    pub fn io(action: &str, error: io::Error) -> Self {
        Self::new(ErrorKind::Io, format!("cannot {action}: {error}")).caused_by(error)
    }

    pub(crate) fn caused_by(mut self, source: io::Error) -> Self {
        self.0.source = Some(source);
        self
    }

    #[doc(hidden)]
    pub fn cut_off(mut self, is_cut_off: bool) -> Self {
        self.0.is_cut_off = is_cut_off;
        self
    }

    #[doc(hidden)]
    pub fn is_cut_off(&self) -> bool {
        self.0.is_cut_off
    }

    pub(crate) fn asking_to_read_again(mut self) -> Self {
        self.0.asks_to_read_again = true;
        self
    }

    #[doc(hidden)]
    pub fn asks_to_read_again(&self) -> bool {
        self.0.asks_to_read_again
    }

    #[doc(hidden)]
    pub fn with_fix(mut self, fix: impl Into<Message>) -> Self {
        self.0.fix = Some(fix.into());
        self
    }

    /// Sets the position, unless a closer look has set it already.
    #[doc(hidden)]
    pub fn at(mut self, position: Position) -> Self {
        self.0.position.get_or_insert(position);
        self
    }

    /// For an input that was joined from several files.
    #[doc(hidden)]
    pub fn moved_to(mut self, file: &str, position: Position) -> Self {
        (self.0.file, self.0.position) = (Some(file.to_owned()), Some(position));
        self
    }

    /// Sets the file, unless it is set already or has no name.
    #[doc(hidden)]
    pub fn in_file(mut self, file: &str) -> Self {
        self.0.file = self.0.file.take().or_else(|| (!file.is_empty()).then(|| file.to_owned()));
        self
    }

    /// Attaches the line of `text` that holds `fault`, shortened to what surrounds the fault.
    #[doc(hidden)]
    pub fn showing(mut self, text: &[u8], fault: Range<usize>) -> Self {
        const CONTEXT: usize = 60;
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let (before, rest) = text.split_at(fault.start.min(text.len()));
        let (marked, after) = rest.split_at(fault.len().min(rest.len()).min(2 * CONTEXT));
        let before = before[before.len().saturating_sub(CONTEXT)..].rsplit(is_break).next();
        let after = after[..after.len().min(CONTEXT)].split(is_break).next();
        let [before, marked, after] = [before, Some(marked), after]
            .map(|part| String::from_utf8_lossy(part.unwrap_or_default()));
        let fault = before.len()..before.len() + marked.len();
        self.0.excerpt = Some(Excerpt { text: [before, marked, after].concat(), fault });
        self
    }

    /// The broad class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The input in which the error lies, if it lies in one.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The place in that input, if it is known.
    pub fn position(&self) -> Option<Position> {
        self.0.position
    }

    #[doc(hidden)]
    pub fn cause(&self) -> &Message {
        &self.0.cause
    }

    /// What to do about it, where that is known.
    pub fn fix(&self) -> Option<&Message> {
        self.0.fix.as_ref()
    }

    /// A piece of the faulty line, and which of its bytes are at fault.
    pub fn excerpt(&self) -> Option<(&str, Range<usize>)> {
        self.0.excerpt.as_ref().map(|excerpt| (&*excerpt.text, excerpt.fault.clone()))
    }

    /// The file, the place and the cause: the error's text without the excerpt and the fix.
    pub fn headline(&self) -> Message {
        let place = match (self.file(), self.position()) {
            (Some(file), Some(position)) => format!("{file}, {position}: "),
            (Some(file), None) => format!("{file}: "),
            (None, Some(position)) => format!("{position}: "),
            (None, None) => String::new(),
        };
        message![place, self.cause().clone()]
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.headline().fmt(f)?;
        if let Some(excerpt) = &self.0.excerpt {
            write!(f, ", in {:?}", excerpt.text)?;
        }
        self.fix().map_or(Ok(()), |fix| write!(f, "; {fix}"))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_ref().map(|source| source as _)
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Entry(index) => write!(f, "entry at index {index}"),
            Self::Line(line) => write!(f, "line {line}"),
            Self::Byte(offset) => write!(f, "byte {offset}"),
        }
    }
}
