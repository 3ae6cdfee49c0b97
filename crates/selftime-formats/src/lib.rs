//! The formats that `selftime` reads. A format is one module here and one line of [`FORMATS`].
//!
//! This crate is internal: any release may change it. Programs use the crate `selftime`.

mod foreign;
pub mod logs;
mod recognition;
pub mod remedies;
mod samples;
mod saved;
mod scan;
mod signatures;
mod spans;
pub mod symbols;
pub mod traces;
mod writers;

use std::fs::File;
use std::path::{Path, PathBuf};

pub use foreign::foreign_directory;
pub use recognition::{Recognised, recognise};
pub use writers::{COPIES_LEFT_OUT, DeviceRole};

use self::logs::{csv, json_lines, log, pattern};
use self::samples::v8::cpuprofile;
use self::samples::{callgrind, firefox, folded, jfr, perf, perf_data, pprof, pstats};
use self::scan::json;
use self::spans::{console, jaeger, otlp_json, otlp_protobuf, records, zipkin};
use self::traces::{atrace, chrome, ftrace, perfetto, speedscope, uftrace, xray};
use selftime_core::base::error::{Error, Result};
use selftime_core::base::message::message;
use selftime_core::base::note::NoteKind;
use selftime_core::base::options::Options;
use selftime_core::collect::{Collector, FileLabel, Pool};
use selftime_core::input::Source;

const REST_UNREAD: NoteKind = NoteKind {
    name: "rest-unread",
    words: |note| message!["the rest of the file is not read: ", note.subject.clone()],
};

/// In the order in which they are tried. The encodings of one format share its name.
pub const FORMATS: &[Format] = &[
    Format::binary("selftime", saved::resembles, saved::read).of(Family::Saved),
    Format::binary("uftrace", uftrace::resembles, uftrace::read)
        .in_directory(uftrace::KEY_FILES)
        .of(Family::Recordings),
    Format::binary("xray", xray::resembles, xray::read).of(Family::Recordings),
    Format::binary("perf-data", perf_data::resembles, perf_data::read)
        .of(Family::Recordings)
        .with_sample_types(),
    Format::binary("pprof", pprof::resembles, pprof::read).of(Family::Samples).with_sample_types(),
    Format::binary("pstats", pstats::resembles, pstats::read).of(Family::Samples),
    Format::binary("jfr", jfr::resembles, jfr::read).of(Family::Samples).with_sample_types(),
    Format::text("callgrind", callgrind::resembles, callgrind::read)
        .of(Family::Samples)
        .with_sample_types(),
    Format::text("cpuprofile", cpuprofile::resembles, cpuprofile::read).of(Family::Samples),
    Format::text("firefox", firefox::resembles, firefox::read).of(Family::Samples),
    Format::binary("otlp", otlp_protobuf::resembles, otlp_protobuf::read).of(Family::Spans),
    Format::text("otlp", otlp_json::resembles, otlp_json::read).of(Family::Spans),
    Format::text("jaeger", jaeger::resembles, jaeger::read).of(Family::Spans),
    Format::text("zipkin", zipkin::resembles, zipkin::read).of(Family::Spans),
    Format::text("otel-console", console::resembles, console::read).of(Family::Spans),
    Format::text("span-records", records::resembles, records::read)
        .of(Family::Spans)
        .taking_clock(),
    Format::text("pattern", pattern::resembles, pattern::read).taking_clock(),
    Format::text("speedscope", speedscope::resembles, speedscope::read).of(Family::TracesOrSamples),
    Format::text("log", log::resembles, |source, it| pattern::proposing(log::read, source, it))
        .taking_clock(),
    Format::text("chrome", chrome::resembles, chrome::read),
    Format::binary("perfetto", perfetto::resembles, perfetto::read),
    Format::text("ftrace", ftrace::resembles, ftrace::read),
    Format::text("atrace", atrace::resembles, atrace::read),
    Format::text("perf", perf::resembles, perf::read).of(Family::Samples).with_sample_types(),
    Format::text("jsonl", json_lines::resembles, json_lines::read).taking_clock(),
    Format::text("csv", csv::resembles, |source, it| pattern::proposing(csv::read, source, it))
        .taking_clock(),
    Format::text("folded", folded::resembles, folded::read).of(Family::Samples),
];

/// A format with several encodings is named once.
pub fn format_names() -> impl Iterator<Item = &'static str> {
    FORMATS.chunk_by(|one, next| one.name == next.name).map(|encodings| encodings[0].name)
}

type Resembles = fn(&Head<'_>) -> Likeness;
type Reader = for<'a> fn(&mut Source<'_>, Context<'a>) -> Result<Collector<'a>>;

/// The files of one directory add up only if their formats are of one family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Traces and logs.
    Traces,
    /// A tracer's raw output, which often lies beside a conversion of itself.
    Recordings,
    /// Saved profiles, which often lie beside the traces that they were made from.
    Saved,
    Spans,
    Samples,
    /// Only reading the file tells which.
    TracesOrSamples,
}

impl Family {
    /// The reverse of `as u8`, which is how a family travels between machines.
    pub fn numbered(number: u8) -> Option<Self> {
        let all = [
            Self::Traces,
            Self::Recordings,
            Self::Saved,
            Self::Spans,
            Self::Samples,
            Self::TracesOrSamples,
        ];
        all.into_iter().find(|&family| family as u8 == number)
    }
}

pub struct Format {
    pub name: &'static str,
    resembles: Resembles,
    read: Reader,
    /// Whether it is read as UTF-8 without a byte-order mark, or else as the bytes that it is.
    is_text: bool,
    /// Whether its timestamps may come without a unit.
    pub takes_clock: bool,
    pub family: Family,
    /// Whether its samples have several values, or are of several events.
    pub has_sample_types: bool,
    /// If a recording is a whole directory: the files by which that is known. The reader gets the
    /// first that resembles the format, and finds the rest beside it.
    key_files: &'static [&'static str],
}

impl Format {
    const fn binary(name: &'static str, resembles: Resembles, read: Reader) -> Self {
        let (is_text, takes_clock, family) = (false, false, Family::Traces);
        Self {
            name,
            resembles,
            read,
            is_text,
            takes_clock,
            family,
            has_sample_types: false,
            key_files: &[],
        }
    }

    const fn text(name: &'static str, resembles: Resembles, read: Reader) -> Self {
        Self { is_text: true, ..Self::binary(name, resembles, read) }
    }

    const fn taking_clock(self) -> Self {
        Self { takes_clock: true, ..self }
    }

    const fn of(self, family: Family) -> Self {
        Self { family, ..self }
    }

    const fn with_sample_types(self) -> Self {
        Self { has_sample_types: true, ..self }
    }

    const fn in_directory(self, key_files: &'static [&'static str]) -> Self {
        Self { key_files, ..self }
    }
}

/// If `directory` is one recording: the file that stands for it.
pub fn key_file(directory: &Path) -> Option<PathBuf> {
    let resembles = |format: &Format, path: &Path| {
        let mut source = Source::plain(File::open(path).ok()?, 0);
        let options = Options::default();
        Some((format.resembles)(&Head::of(&mut source, &options).ok()?))
    };
    FORMATS.iter().find_map(|format| {
        let mut paths = format.key_files.iter().map(|name| directory.join(name));
        paths.find(|path| path.is_file() && resembles(format, path) == Some(Likeness::Clear))
    })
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
pub struct Context<'a> {
    pub options: &'a Options,
    pub file: FileLabel<'a>,
    /// `None` for a stream.
    pub path: Option<&'a Path>,
    /// Where the spans of all the inputs go.
    pub pool: &'a Pool,
}

/// The start of an input.
struct Head<'a> {
    bytes: &'a [u8],
    /// Whether the input ends here.
    is_all: bool,
    /// If the input is a JSON object: its keys, as far as they lie in `bytes`.
    keys: Vec<String>,
    options: &'a Options,
    /// The user has named it, or said how to read it. A log that merely lies in a directory is no
    /// trace.
    is_wanted: bool,
}

impl<'a> Head<'a> {
    const SIZE: usize = 64 << 10;
    /// For what may follow a long banner.
    const LONG: usize = 1 << 20;

    fn of(source: &'a mut Source<'_>, options: &'a Options) -> Result<Self> {
        Self::of_size(source, options, Self::SIZE)
    }

    fn of_size(source: &'a mut Source<'_>, options: &'a Options, size: usize) -> Result<Self> {
        let bytes = source.peek(size)?;
        let (bytes, is_all) = (&bytes[..bytes.len().min(size)], bytes.len() < size);
        Ok(Self { bytes, is_all, keys: json::leading_keys(bytes), options, is_wanted: true })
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
