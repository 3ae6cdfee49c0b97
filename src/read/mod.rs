//! Formats to events. A format is one module here and one line of [`FORMATS`].

mod atrace;
mod cache;
mod chrome;
mod counter;
mod csv;
mod foreign;
mod ftrace;
mod json;
pub(crate) mod log;
mod perfetto;
mod saved;
mod scan;
mod speedscope;

pub(crate) use self::csv::csv_io_error;
pub(crate) use foreign::refuse_directory;

use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::base::note::NoteKind;
use crate::base::options::Options;
use crate::collect::{Collector, FileLabel};
use crate::input::Source;

const REST_UNREAD: NoteKind = NoteKind {
    name: "rest-unread",
    words: |note| message!["the rest of the file is not read: ", note.subject.clone()],
};

/// In the order in which they are tried.
pub(crate) const FORMATS: [Format; 8] = [
    Format { name: "selftime", resembles: saved::resembles, read: saved::read, takes_clock: false },
    Format {
        name: "speedscope",
        resembles: speedscope::resembles,
        read: speedscope::read,
        takes_clock: false,
    },
    Format { name: "log", resembles: log::resembles, read: log::read, takes_clock: true },
    Format { name: "chrome", resembles: chrome::resembles, read: chrome::read, takes_clock: false },
    Format {
        name: "perfetto",
        resembles: perfetto::resembles,
        read: perfetto::read,
        takes_clock: false,
    },
    Format { name: "ftrace", resembles: ftrace::resembles, read: ftrace::read, takes_clock: false },
    Format { name: "atrace", resembles: atrace::resembles, read: atrace::read, takes_clock: false },
    Format { name: "csv", resembles: csv::resembles, read: csv::read, takes_clock: true },
];

pub(crate) struct Format {
    /// As `--from` takes it.
    pub name: &'static str,
    resembles: fn(&Head<'_>) -> Likeness,
    pub read: for<'a> fn(&mut Source<'_>, Context<'a>) -> Result<Collector<'a>>,
    /// Whether its timestamps may come without a unit.
    pub takes_clock: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Likeness {
    None,
    /// Enough for a file that the user has named: its reader gives the most helpful error.
    Faint,
    Clear,
}

impl Likeness {
    fn of(is_clear: bool, is_faint: bool) -> Self {
        match (is_clear, is_faint) {
            (true, _) => Self::Clear,
            (false, true) => Self::Faint,
            (false, false) => Self::None,
        }
    }
}

/// Why an event is not taken.
enum Fault<Reason = ()> {
    /// It is left out and counted, and reading goes on.
    Unusable(Reason),
    Failed(Error),
}

impl<Reason> From<Error> for Fault<Reason> {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub options: &'a Options,
    pub file: FileLabel<'a>,
}

/// The start of an input.
struct Head<'a> {
    bytes: &'a [u8],
    /// Whether the input ends here.
    is_all: bool,
    /// If the input is a JSON object: its keys, as far as they lie in `bytes`.
    keys: Vec<String>,
    options: &'a Options,
}

impl<'a> Head<'a> {
    const SIZE: usize = 64 << 10;

    fn of(source: &'a mut Source<'_>, options: &'a Options) -> Result<Self> {
        let bytes = source.peek(Self::SIZE)?;
        let (bytes, is_all) = (&bytes[..bytes.len().min(Self::SIZE)], bytes.len() < Self::SIZE);
        Ok(Self { bytes, is_all, keys: json::leading_keys(bytes), options })
    }

    fn has_key(&self, key: &str) -> bool {
        self.keys.iter().any(|present| present == key)
    }

    fn contains(&self, text: &str) -> bool {
        memchr::memmem::find(self.bytes, text.as_bytes()).is_some()
    }

    /// Its lines, trimmed, without blank ones and `#` comments.
    fn lines(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let lines = self.bytes.split(|byte| matches!(byte, b'\n' | b'\r')).map(<[u8]>::trim_ascii);
        lines.filter(|line| !line.is_empty() && !line.starts_with(b"#"))
    }

    /// Whether `test` holds for at least half of the first lines.
    fn mostly(&self, test: impl Fn(&[u8]) -> bool) -> bool {
        let verdicts: Vec<_> = self.lines().take(20).map(test).collect();
        let passed = verdicts.iter().filter(|&&passed| passed).count();
        passed > 0 && 2 * passed >= verdicts.len()
    }
}

/// `is_named`: the user has pointed at this very input, and not at a directory around it.
pub(crate) fn recognise(
    source: &mut Source<'_>,
    options: &Options,
    is_named: bool,
) -> Result<&'static Format> {
    let chosen = FORMATS.iter().find(|format| options.format.as_deref() == Some(format.name));
    source.peek(Head::SIZE)?;
    let was_cut = source.was_cut();
    let head = Head::of(source, options)?;
    if let Some(refusal) = foreign::by_signature(&head) {
        return Err(refusal);
    }
    let resembling = |likeness| FORMATS.iter().find(|format| (format.resembles)(&head) == likeness);
    let found =
        match chosen {
            // A directory holds other files too, whatever the format of its traces.
            Some(format) => Some(format)
                .filter(|format| is_named || (format.resembles)(&head) != Likeness::None),
            None => resembling(Likeness::Clear)
                .or_else(|| resembling(Likeness::Faint).filter(|_| is_named)),
        };
    found.ok_or_else(|| match was_cut {
        true => Error::malformed("the compressed data is cut off before the first event")
            .with_fix("copy the file again"),
        false => foreign::unknown(&head),
    })
}
