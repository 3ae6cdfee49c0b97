//! The library's errors and messages, in Python's words.

use std::error::Error as _;
use std::io;

use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use selftime::{Error, Position, Setting};

/// What Python calls a setting of the library.
pub fn keyword(setting: Setting) -> String {
    format!("`{}`", setting.keyword())
}

pub type Place = (&'static str, u64);

pub fn place(position: Position) -> Option<Place> {
    match position {
        Position::Entry(index) => Some(("entry", index)),
        Position::Line(line) => Some(("line", line)),
        Position::Byte(offset) => Some(("byte", offset)),
        _ => None,
    }
}

fn made_by<'py>(py: Python<'py>, function: &str, arguments: impl PyCallArgs<'py>) -> PyErr {
    let made = py.import("selftime._errors").and_then(|it| it.call_method1(function, arguments));
    made.map_or_else(|error| error, PyErr::from_value)
}

pub fn usage(text: &str) -> PyErr {
    Python::attach(|py| made_by(py, "UsageError", (text,)))
}

/// Makes an error about a value name its keyword.
pub fn bad_value(keyword: &str, value: &Bound<'_, PyAny>, error: PyErr) -> PyErr {
    made_by(value.py(), "of_value", (keyword, value, error))
}

fn exception(py: Python<'_>, error: &Error) -> PyErr {
    let mut text = error.headline().naming(keyword);
    text.extend(error.excerpt().map(|(line, _)| format!(", in {line:?}")));
    text.extend(error.fix().map(|fix| format!("; {}", fix.naming(keyword))));
    let cause =
        error.source().and_then(|source| source.downcast_ref::<io::Error>()).map(|source| {
            match (
                source.get_ref().and_then(|it| it.downcast_ref::<PyErr>()),
                source.raw_os_error(),
            ) {
                (Some(raised), _) => raised.clone_ref(py),
                (None, Some(code)) => made_by(py, "of_system", (code,)),
                (None, None) => io::Error::from(source.kind()).into(),
            }
        });
    let (kind, place) = (format!("{:?}", error.kind()), error.position().and_then(place));
    made_by(py, "of_library", (kind, text, error.file(), place, cause))
}

pub trait Raise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> Raise<T> for Result<T, Error> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| Python::attach(|py| exception(py, &error)))
    }
}
