//! From keywords to the analyzer's settings, by the library's table of options.

use std::ffi::OsString;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyString, PyTuple};
use selftime::{Analyzer, CallQuery};
use selftime_core::base::settings::{Declaration, Kind, Repeats};

use crate::errors::{Raise, bad_value, usage};

/// Each keyword, and whether it takes several values.
#[pyfunction]
pub fn keywords() -> Vec<(String, bool)> {
    Declaration::all().iter().map(|it| (it.keyword(), it.repeats != Repeats::No)).collect()
}

/// A repeatable keyword comes once for each of its values.
pub fn set(analyzer: Analyzer, keyword: &str, value: &Bound<'_, PyAny>) -> PyResult<Analyzer> {
    let wrong_type = |error| bad_value(keyword, value, error);
    if keyword == "slowest_calls" {
        let (name, limit, by_self_time): (String, _, _) = value.extract().map_err(wrong_type)?;
        let query = CallQuery::new(&name).limit(limit).by_self_time(by_self_time);
        return Ok(analyzer.slowest_calls(query));
    }
    if keyword == "outliers" {
        return Ok(analyzer.outliers(&value.extract::<String>().map_err(wrong_type)?));
    }
    let declaration = Declaration::all().iter().find(|it| it.keyword() == keyword);
    let &Declaration { setting, kind, .. } =
        declaration.ok_or_else(|| usage(&format!("there is no setting `{keyword}`")))?;
    if matches!(kind, Kind::Pair(_)) && value.is_instance_of::<PyTuple>() {
        let (first, second): (String, String) = value.extract().map_err(wrong_type)?;
        return analyzer.set_pair(setting, &first, &second).or_raise();
    }
    analyzer.set(setting, text(kind, value).map_err(wrong_type)?).or_raise()
}

/// The value as the command's flag takes it.
fn text(kind: Kind, value: &Bound<'_, PyAny>) -> PyResult<OsString> {
    let is_number = !value.is_instance_of::<PyBool>() && value.extract::<f64>().is_ok();
    Ok(match kind {
        Kind::Switch => value.extract::<bool>()?.to_string().into(),
        _ if value.is_instance_of::<PyString>() => value.extract()?,
        Kind::Number if is_number => value.str()?.extract()?,
        Kind::Hexadecimal if is_number => format!("{:x}", value.extract::<u128>()?).into(),
        Kind::Pair(_) => return Err(PyTypeError::new_err("give a dict, a list of pairs or a str")),
        _ => return Err(PyTypeError::new_err("give a str")),
    })
}
