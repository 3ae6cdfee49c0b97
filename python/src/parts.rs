//! The parts of an analysis on many machines, as the bytes that Dask sends.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use selftime::{Location, Part};

use crate::errors::Raise;

#[derive(FromPyObject)]
pub enum Found {
    Url(String, u64),
    Listing(String, Vec<(String, String, u64)>),
    Path(PathBuf),
}

#[pyfunction]
pub fn plan_parts(py: Python<'_>, locations: Vec<Found>, size: u64) -> PyResult<Vec<Vec<u8>>> {
    let locations = locations.into_iter().map(|found| match found {
        Found::Url(url, size) => Location::url(&url, size),
        Found::Listing(url, files) => Location::listing(&url, files),
        Found::Path(path) => Location::path(path),
    });
    py.detach(|| Part::plan(locations, size)?.iter().map(Part::pack).collect::<Result<_, _>>())
        .or_raise()
}

#[pyfunction]
pub fn merge_parts(py: Python<'_>, parts: Vec<PyBackedBytes>) -> PyResult<Vec<u8>> {
    let merge = |whole: Part, part: &PyBackedBytes| whole.merge(Part::unpack(part)?);
    py.detach(|| parts.iter().try_fold(Part::default(), merge)?.pack()).or_raise()
}
