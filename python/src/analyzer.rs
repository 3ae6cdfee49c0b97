//! Analyses that let other threads run, and that Ctrl-C stops.

use std::io::Cursor;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use selftime::{Error, Input, Part, Progress};

use crate::errors::Raise;
use crate::profile::Profile;
use crate::settings;
use crate::streams::Stream;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// How long a cancelled analysis is waited for. One that hangs in a read ends when that returns.
const GRACE: Duration = Duration::from_millis(500);

#[derive(FromPyObject)]
enum Source {
    Bytes(String, PyBackedBytes),
    File(String, Py<PyAny>),
    Path(PathBuf),
}

impl From<Source> for Input<'static> {
    fn from(source: Source) -> Self {
        match source {
            Source::Bytes(name, bytes) => Self::reader(&name, Cursor::new(bytes)),
            Source::File(name, file) => Self::reader(&name, Stream::borrowed(file)),
            Source::Path(path) => path.into(),
        }
    }
}

#[pyclass(frozen, module = "selftime._native")]
pub struct Analyzer(selftime::Analyzer);

#[pymethods]
impl Analyzer {
    #[new]
    fn new(settings: Vec<(String, Bound<'_, PyAny>)>) -> PyResult<Self> {
        let set =
            |analyzer, (keyword, value): &(String, _)| settings::set(analyzer, keyword, value);
        settings.iter().try_fold(selftime::Analyzer::new(), set).map(Self)
    }

    fn analyze(&self, py: Python<'_>, sources: Vec<Source>) -> PyResult<Profile> {
        self.run(py, |analyzer| analyzer.analyze(sources)).map(Profile)
    }

    fn analyze_runs(&self, py: Python<'_>, directory: PathBuf) -> PyResult<Vec<Profile>> {
        let runs = self.run(py, |analyzer| analyzer.analyze_runs(directory))?;
        Ok(runs.into_iter().map(Profile).collect())
    }

    fn read_part(&self, py: Python<'_>, part: PyBackedBytes, open: Py<PyAny>) -> PyResult<Vec<u8>> {
        self.run(py, move |analyzer| {
            Part::unpack(&part)?.read(analyzer, |url| Stream::open(&open, url))?.pack()
        })
    }

    fn finish_part(
        &self,
        py: Python<'_>,
        part: PyBackedBytes,
        open: Py<PyAny>,
    ) -> PyResult<Profile> {
        let finished = self.run(py, move |analyzer| {
            Part::unpack(&part)?.finish(analyzer, |url| Stream::open(&open, url))
        });
        finished.map(Profile)
    }
}

impl Analyzer {
    /// Python handles signals only on its main thread, so the work goes to another.
    fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&selftime::Analyzer) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let progress = Progress::new();
        let analyzer = self.0.clone().progress(&progress);
        let (sender, receiver) = mpsc::channel();
        thread::Builder::new().spawn(move || drop(sender.send(work(&analyzer))))?;
        let receiver = Mutex::new(receiver);
        let wait = |time| py.detach(|| receiver.lock().expect("no one panics").recv_timeout(time));
        loop {
            match wait(SIGNAL_INTERVAL) {
                Ok(result) => return result.or_raise(),
                Err(RecvTimeoutError::Disconnected) => panic!("the analysis has panicked"),
                Err(RecvTimeoutError::Timeout) => py.check_signals().inspect_err(|_| {
                    progress.cancel();
                    drop(wait(GRACE));
                })?,
            }
        }
    }
}
