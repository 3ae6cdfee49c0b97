//! From paths and streams to one profile.

mod call_sums;
mod device;
mod examples;
mod functions;
mod inputs;
mod log;
mod many;
mod mixture;
mod one;
mod pairs_as_spans;
mod parts;
mod reading;
mod recorder;
mod regroup;
mod rotation;
mod running;
mod runs;
mod same_file;
mod saved;
mod settings;
mod spans;
mod sum;
mod trace;
mod walk_tracks;

use std::io::Read;
use std::path::Path;

pub use inputs::Input;
pub(crate) use one::analyze_reader;
#[cfg(any(test, fuzzing))]
pub(crate) use one::{analyze_one, walking_early};
pub use parts::{Location, Part};
pub use recorder::Recorder;

use self::inputs::Inputs;
use selftime_core::base::error::Result;
use selftime_core::base::message::Message;
use selftime_core::base::options::Options;
use selftime_core::base::time::Unit;
use selftime_core::profile::Profile;

#[cfg(any(test, fuzzing))]
pub(crate) fn analyze_path(path: &Path, options: &Options) -> Result<Profile> {
    many::analyze_inputs(&Inputs::find(vec![path.into()])?, options)
}

/// Reads traces. Format and compression are recognised by content.
///
/// It reads event logs, Chrome JSON, Perfetto, ftrace, atrace, speedscope, CSV, JSON lines, any text
/// log by a [pattern](Self::pattern), XRay logs, spans and saved profiles, plain or compressed with
/// gzip or zstd, and uftrace's directories. It also reads sampled profiles: V8's, pprof,
/// `perf script`, folded stacks, speedscope's and Firefox's, Flight Recorder's, and the sums of
/// cProfile and Callgrind.
///
/// One analyzer can be used again and again, and from several threads at once. A setting with a bad
/// value makes each analysis fail with [`ErrorKind::Usage`](crate::ErrorKind::Usage).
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
    /// What is wrong with the first bad setting. An analysis reports it.
    mistake: Option<Message>,
}

impl Analyzer {
    /// An analyzer that repairs damage, uses every core and keeps within 256 MB.
    pub fn new() -> Self {
        Self::default()
    }

    /// Analyses several inputs, and adds them up.
    ///
    /// ```
    /// use selftime::{Analyzer, Input};
    ///
    /// let more = Input::reader("more", "1:start:0 1:end:9".as_bytes());
    /// let profile = Analyzer::new().analyze(["samples/classic.log".into(), more])?;
    /// assert_eq!(profile.list(None)?, [3, 14]);
    /// # Ok::<(), selftime::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Where there is no input or their units differ, and as for
    /// [`analyze_path`](Self::analyze_path).
    pub fn analyze<'a>(
        &self,
        inputs: impl IntoIterator<Item = impl Into<Input<'a>>>,
    ) -> Result<Profile> {
        let options = &self.checked_options()?;
        let inputs = Inputs::find(inputs.into_iter().map(Into::into).collect())?;
        options.resources.progress.expect(inputs.size());
        many::analyze_inputs(&inputs, options)
    }

    /// Analyses a file, or all the traces in a directory and below it.
    ///
    /// # Errors
    ///
    /// Where the path cannot be read or holds no trace; see [`ErrorKind`](crate::ErrorKind). A
    /// trace in a directory that cannot be read is a [`Problem`](crate::Problem), not an error.
    pub fn analyze_path(&self, path: impl AsRef<Path>) -> Result<Profile> {
        self.analyze([path])
    }

    /// Analyses one trace. The reader needs no buffer of its own.
    ///
    /// # Errors
    ///
    /// Where the reader fails or holds no trace; see [`ErrorKind`](crate::ErrorKind).
    pub fn analyze_reader(&self, reader: impl Read + Send) -> Result<Profile> {
        analyze_reader(reader, &self.checked_options()?)
    }

    /// Analyses each file and each directory in `directory` as a run of its own, for
    /// [`Diff::of_runs`](crate::Diff::of_runs). The runs are in the order of their names. What holds
    /// no trace is skipped, with a [note](Profile::notes) in the first run.
    ///
    /// # Errors
    ///
    /// Where there is no run or more than the limit, and as for [`analyze`](Self::analyze).
    pub fn analyze_runs(&self, directory: impl AsRef<Path>) -> Result<Vec<Profile>> {
        runs::analyze_runs(directory.as_ref(), &self.checked_options()?)
    }

    /// A [`Recorder`] with this analyzer's filters, grouping and other settings. It always gathers
    /// the call tree; with [`call_tree`](Self::call_tree) set, it fails where that outgrows its limit.
    ///
    /// # Errors
    ///
    /// Where a setting has a bad value.
    pub fn recorder(&self, unit: Unit) -> Result<Recorder> {
        Ok(Recorder::with_options(unit, &self.checked_options()?))
    }
}
