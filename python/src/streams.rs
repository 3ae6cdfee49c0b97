//! Python's binary files as Rust's readers.

use std::io::{self, Read};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

pub struct Stream {
    file: Py<PyAny>,
    /// A file that the user has opened stays open.
    closes: bool,
}

impl Stream {
    pub fn borrowed(file: Py<PyAny>) -> Self {
        Self { file, closes: false }
    }

    /// The file that the function `open` gives for `url`.
    pub fn open(open: &Py<PyAny>, url: &str) -> io::Result<Self> {
        Ok(Self { file: with_python(|py| open.call1(py, (url,)))?, closes: true })
    }
}

/// The exception travels inside the error, whose kind is `Other` so that none is taken for the end of
/// the input. An abandoned analysis may get here while the interpreter shuts down.
fn with_python<T>(work: impl FnOnce(Python<'_>) -> PyResult<T>) -> io::Result<T> {
    Python::try_attach(work).ok_or(io::ErrorKind::BrokenPipe)?.map_err(io::Error::other)
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes: PyBackedBytes = with_python(|py| {
            Ok(self.file.call_method1(py, "read", (buffer.len(),))?.extract(py)?)
        })?;
        let room = buffer.get_mut(..bytes.len());
        room.ok_or_else(|| io::Error::other("`read` gave more than it was asked for"))?
            .copy_from_slice(&bytes);
        Ok(bytes.len())
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.closes {
            // All that was wanted has been read.
            let _ = with_python(|py| self.file.call_method0(py, "close"));
        }
    }
}
