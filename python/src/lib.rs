//! `selftime._native`: the library's public interface in plain tuples. The classes that users see
//! are in `python/selftime/`, and `_native.pyi` there has the types.

mod analyzer;
mod diff;
mod errors;
mod parts;
mod profile;
mod settings;
mod streams;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyString;

use crate::errors::Raise;

/// The exclusive time of each of `n` functions, from entries such as "0:start:3" and "0:end:7".
///
/// A start lies at the beginning of its tick and an end at the end of its tick. A log that does not
/// nest is a TraceError, whose place is the index of the entry.
#[pyfunction]
fn exclusive_time(n: i64, logs: &Bound<'_, PyAny>) -> PyResult<Vec<u64>> {
    /// Fewer entries take less time than getting the GIL back may.
    const LONG: usize = 100_000;
    let n = usize::try_from(n).map_err(|_| errors::usage("`n` is below 0"))?;
    if logs.is_instance_of::<PyString>() {
        let cause = "`logs` is a list of entries, not one string; split it, or use `analyze`";
        return Err(pyo3::exceptions::PyTypeError::new_err(cause));
    }
    let mut entries = Vec::with_capacity(logs.len().unwrap_or(0).min(LONG));
    for entry in logs.try_iter()? {
        entries.push(PyBackedStr::try_from(entry?.cast_into::<PyString>()?)?);
    }
    let solve = || selftime::exclusive_time(n, &entries);
    if entries.len() < LONG { solve() } else { logs.py().detach(solve) }.or_raise()
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{analyzer::Analyzer, diff::Diff, exclusive_time, profile::Profile};
    #[pymodule_export]
    use super::{parts::merge_parts, parts::plan_parts, settings::keywords};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
