//! JSON output, written as it is produced.

use std::io::{self, Write};

use selftime::{Measure, Position, Problem, Profile};
use serde::ser::Error;
use serde::{Serialize, Serializer};

use selftime_report::json::write_json;

/// Keys are only ever added, so this stays.
const SCHEMA: u32 = 1;

/// An object with one key a line, and one item a line in its lists.
pub(super) struct Document<'a> {
    out: &'a mut dyn Write,
}

impl<'a> Document<'a> {
    pub fn new(out: &'a mut dyn Write, unit: impl ToString, measure: Measure) -> io::Result<Self> {
        write!(out, "{{\"schema\": {SCHEMA}")?;
        let mut document = Self { out };
        document.value("unit", unit.to_string())?.value("measure", measure.to_string())?;
        Ok(document)
    }

    /// With what the profile knows of its samples, if it is of those.
    pub fn of(out: &'a mut dyn Write, profile: &Profile) -> io::Result<Self> {
        let mut document = Self::new(out, profile.unit_name(), profile.measure())?;
        if profile.measure() == Measure::Samples {
            document
                .value("samples", profile.samples())?
                .value("sample_type", profile.sample_type())?;
        }
        Ok(document)
    }

    pub fn value(&mut self, key: &str, value: impl Serialize) -> io::Result<&mut Self> {
        write!(self.out, ",\n \"{key}\": ")?;
        write_json(self.out, &value, false)?;
        Ok(self)
    }

    pub fn list(
        &mut self,
        key: &str,
        items: impl IntoIterator<Item = impl Serialize>,
    ) -> io::Result<&mut Self> {
        write!(self.out, ",\n \"{key}\": [")?;
        for (index, item) in items.into_iter().enumerate() {
            self.out.write_all(if index == 0 { b"\n  " } else { b",\n  " })?;
            write_json(self.out, &item, false)?;
        }
        self.out.write_all(b"]")?;
        Ok(self)
    }

    pub fn problems(&mut self, key: &str, problems: &[Problem]) -> io::Result<&mut Self> {
        self.list(key, problems.iter().map(ProblemEntry::from))
    }

    pub fn end(&mut self) -> io::Result<()> {
        self.out.write_all(b"}\n")
    }
}

#[derive(Serialize)]
struct ProblemEntry<'a> {
    kind: String,
    count: u64,
    first: First<'a>,
    time: Option<u64>,
}

struct First<'a>(&'a Problem);

impl Serialize for First<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (key, place) = match self.0.position() {
            Position::Entry(index) => ("entry", index),
            Position::Line(line) => ("line", line),
            Position::Byte(offset) => ("byte", offset),
            other => return Err(S::Error::custom(format!("{other} has no form in JSON"))),
        };
        serializer
            .collect_map([("file", serde_json::Value::from(self.0.file())), (key, place.into())])
    }
}

impl<'a> From<&'a Problem> for ProblemEntry<'a> {
    fn from(problem: &'a Problem) -> Self {
        Self {
            kind: problem.kind().to_string(),
            count: problem.count(),
            first: First(problem),
            time: problem.time(),
        }
    }
}
