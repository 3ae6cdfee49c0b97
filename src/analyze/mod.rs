//! From paths and streams to one profile.

mod inputs;
mod log;
mod many;
mod one;
mod recorder;
mod saved;
mod trace;
mod walk_tracks;

use std::io::Read;
use std::num::NonZero;
use std::path::Path;

pub(crate) use inputs::{Input, Inputs};
pub(crate) use many::{analyze_file, analyze_inputs};
#[cfg(any(test, fuzzing))]
pub(crate) use one::analyze_one;
pub(crate) use one::analyze_reader;
pub use recorder::Recorder;

use crate::base::error::Result;
use crate::base::options::Options;
use crate::profile::Profile;

/// Reads traces. Format and compression are recognised by content.
///
/// It reads event logs, Chrome JSON, Perfetto, ftrace, atrace, speedscope, CSV and saved profiles,
/// plain or compressed with gzip or zstd.
///
/// ```
/// let profile = selftime::Analyzer::new().strict(true).analyze_path("samples/queens.json.gz")?;
/// for function in profile.functions().take(3) {
///     println!("{} ns in {}", function.self_time(), function.name());
/// }
/// # Ok::<(), selftime::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Analyzer {
    options: Options,
}

impl Analyzer {
    /// An analyzer that repairs damage, uses every core and keeps within 256 MB.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the first [`Problem`](crate::Problem) an error.
    pub fn strict(mut self, strict: bool) -> Self {
        self.options.strict = strict;
        self
    }

    /// Makes an end in an event log close at its timestamp, as in logs from a real clock, and not
    /// at the end of that tick.
    pub fn exclusive_ends(mut self, exclusive: bool) -> Self {
        self.options.exclusive_ends = exclusive;
        self
    }

    /// Counts async slices too, each operation on a track of its own.
    pub fn count_async(mut self, count: bool) -> Self {
        self.options.count_async = count;
        self
    }

    /// The most threads to use; 0 means one for each core. The result does not depend on it.
    pub fn jobs(mut self, jobs: usize) -> Self {
        self.options.resources.jobs = NonZero::new(jobs);
        self
    }

    /// Bounds, in bytes, what grows with the length of a trace; the rest goes to temporary files.
    /// The result does not depend on it.
    pub fn memory(mut self, bytes: usize) -> Self {
        self.options.resources.memory = bytes;
        self
    }

    /// Analyses a file, or all the traces in a directory and below it.
    ///
    /// # Errors
    ///
    /// Where the path cannot be read or holds no trace; see [`ErrorKind`](crate::ErrorKind). A
    /// trace in a directory that cannot be read is a [`Problem`](crate::Problem), not an error.
    pub fn analyze_path(&self, path: impl AsRef<Path>) -> Result<Profile> {
        let path = path.as_ref();
        // Only on a command line does `-` mean standard input.
        let path = if path == Path::new("-") { Path::new("./-") } else { path };
        analyze_inputs(&Inputs::find(&[path])?, &self.options)
    }

    /// Analyses one trace. The reader needs no buffer of its own.
    ///
    /// # Errors
    ///
    /// Where the reader fails or holds no trace; see [`ErrorKind`](crate::ErrorKind).
    pub fn analyze_reader(&self, reader: impl Read + Send) -> Result<Profile> {
        analyze_reader(reader, &self.options)
    }
}
