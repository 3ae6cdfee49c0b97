//! A profile. Each tuple has the fields, in order, of a dataclass in `_records.py`.

use std::ffi::OsStr;

use pyo3::prelude::*;
use selftime::{Distribution, Export, ExportKind, Function, Problem, Setting, TreeOptions, Unit};

use crate::errors::{Place, Raise, keyword, place, usage};

type Spread = (u64, u64, u64, u64, u64, u64);
type Figures = (u64, Option<u64>, Option<u64>, Option<u64>, Option<u64>);
pub type Identity = (String, Option<String>, Option<u32>, Option<u32>, Option<String>);
type FunctionRow<'a> =
    (&'a str, Figures, Option<Spread>, Option<Spread>, Option<Vec<&'a str>>, Identity);
pub type ProblemRow = (String, u64, String, Option<Place>, Option<u64>, String);
pub type Miss = (String, String, Vec<String>);
type PathRow<'a> = (&'a str, usize, Option<usize>, u64, u64, Option<u64>, Option<u64>);
type EdgeRow<'a> = (Option<&'a str>, &'a str, Option<u64>, Option<u64>);
type TrackRow<'a> = (&'a str, &'a str, &'a str, u64, u64, u64, Option<u64>, &'a str, u64);
type Arguments<'a> = Vec<(&'a str, &'a str)>;
type CallRow<'a> = (&'a str, u64, u64, u64, u64, &'a str, &'a str, Option<&'a str>, Arguments<'a>);
pub type MeanChangeRow = (String, (u64, u64), (f64, f64));
type OutliersRow = (String, u64, (u64, u64), (u64, u64), Vec<MeanChangeRow>);

pub fn mean_change(change: &selftime::MeanChange) -> MeanChangeRow {
    (change.name().to_owned(), change.self_time().into(), change.calls().into())
}

fn spread(of: Distribution<'_>) -> Option<Spread> {
    let at = |percent| of.percentile(percent);
    Some((of.mean()?, at(0)?, at(50)?, at(90)?, at(99)?, at(100)?))
}

fn figures(it: Function<'_>) -> Figures {
    let (critical, pauses) = (it.critical_time().ok(), it.pauses().ok());
    (it.self_time(), it.known_total_time(), it.known_calls(), critical, pauses)
}

pub fn identity(it: Function<'_>) -> Identity {
    let place = it.place().unwrap_or_default();
    let [file, object] = [place.file(), place.object()].map(|path| path.map(String::from));
    (it.bare_name().into(), file, place.line(), place.column(), object)
}

pub fn problem_rows(problems: &[Problem], unit: Unit) -> Vec<ProblemRow> {
    let row = |it: &Problem| {
        let (kind, file) = (it.kind().to_string(), it.file().to_owned());
        (kind, it.count(), file, place(it.position()), it.time(), it.describe(unit))
    };
    problems.iter().map(row).collect()
}

/// Each filter's keyword, its value, and what there was to match in the `profiles`.
pub fn unmatched<'a>(
    filters: impl Iterator<Item = (Setting, &'a str)>,
    profiles: &[&selftime::Profile],
) -> Vec<Miss> {
    let choices = |setting| profiles.iter().flat_map(move |it| it.choices(setting)).map(Into::into);
    filters.map(|(it, value)| (keyword(it), value.to_owned(), choices(it).collect())).collect()
}

pub fn export(kind: &str, title: Option<&str>) -> PyResult<Export> {
    let kind = match kind {
        "html" => ExportKind::Html,
        "svg" => ExportKind::Svg,
        "folded" => ExportKind::Folded,
        "pprof" => ExportKind::Pprof,
        _ => return Err(usage("`kind` is html, svg, folded or pprof")),
    };
    Ok(title.into_iter().fold(Export::new(kind).naming(keyword), Export::title))
}

/// What `write` writes, while other threads run.
pub fn written(
    py: Python<'_>,
    write: impl FnOnce(&mut Vec<u8>) -> Result<(), selftime::Error> + Send,
) -> PyResult<Vec<u8>> {
    let mut bytes = Vec::new();
    py.detach(|| write(&mut bytes)).or_raise().map(|()| bytes)
}

#[pyclass(frozen, module = "selftime._native")]
pub struct Profile(pub selftime::Profile);

#[pymethods]
impl Profile {
    #[new]
    fn unpack(py: Python<'_>, packed: &[u8]) -> PyResult<Self> {
        py.detach(|| selftime::Profile::unpack(packed)).or_raise().map(Self)
    }

    fn __getnewargs__(&self, py: Python<'_>) -> PyResult<(Vec<u8>,)> {
        Ok((py.detach(|| self.0.pack()).or_raise()?,))
    }

    fn merge(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        py.detach(|| self.0.clone().merge(other.0.clone())).or_raise().map(Self)
    }

    fn text(&self) -> String {
        self.0.to_string()
    }

    fn unit(&self) -> String {
        self.0.unit_name()
    }

    fn measure(&self) -> String {
        self.0.measure().to_string()
    }

    fn covered(&self) -> u64 {
        self.0.covered()
    }

    fn samples(&self) -> Option<u64> {
        self.0.samples()
    }

    fn sample_type(&self) -> Option<&str> {
        self.0.sample_type()
    }

    fn grouping(&self) -> &str {
        self.0.grouping()
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn files(&self) -> Vec<&OsStr> {
        self.0.files().map(|path| path.as_os_str()).collect()
    }

    fn functions(&self, limit: Option<usize>) -> Vec<FunctionRow<'_>> {
        let functions = self.0.functions().take(limit.unwrap_or(usize::MAX));
        let rows = functions.map(|it| {
            let [own, whole] = [it.self_times(), it.durations()].map(|it| it.ok().and_then(spread));
            (it.name(), figures(it), own, whole, self.0.key_values(it.name()), identity(it))
        });
        rows.collect()
    }

    fn problems(&self) -> Vec<ProblemRow> {
        problem_rows(self.0.problems(), self.0.unit())
    }

    fn notes(&self) -> Vec<(&str, u64, String)> {
        self.0.notes().map(|it| (it.kind(), it.count(), it.message().naming(keyword))).collect()
    }

    fn unmatched_filters(&self) -> Vec<Miss> {
        unmatched(self.0.unmatched_filters(), &[&self.0])
    }

    fn by_id(&self, length: Option<u64>) -> PyResult<Vec<u64>> {
        self.0.list(length).or_raise()
    }

    fn tree(
        &self,
        py: Python<'_>,
        inverted: bool,
        depth: Option<usize>,
        min_percent: f64,
    ) -> PyResult<Vec<PathRow<'_>>> {
        let options = TreeOptions::new().inverted(inverted).min_percent(min_percent);
        let options = depth.into_iter().fold(options, TreeOptions::depth);
        let tree = py.detach(|| self.0.tree(options)).or_raise()?;
        let rows = tree.paths().map(|it| {
            let (calls, critical) = (self.known(it.calls()), it.critical_time().ok());
            (it.name(), it.depth(), it.parent(), it.self_time(), it.total_time(), calls, critical)
        });
        Ok(rows.collect())
    }

    fn edges(&self, py: Python<'_>, name: &str) -> PyResult<Vec<EdgeRow<'_>>> {
        let edges = py.detach(|| self.0.callers_and_callees(name)).or_raise()?;
        Ok(edges
            .iter()
            .map(|it| (it.caller(), it.callee(), self.known(it.calls()), it.known_time()))
            .collect())
    }

    fn tracks(&self) -> PyResult<Vec<TrackRow<'_>>> {
        let rows = self.0.tracks().or_raise()?.map(|it| {
            let (name, process, file, top) =
                (it.name(), it.process(), it.file(), it.top_function());
            let (span, busy, idle) = (it.span(), it.busy(), it.idle());
            (name, process, file, span, busy, idle, self.known(it.calls()), top, it.top_self_time())
        });
        Ok(rows.collect())
    }

    fn slowest_calls(&self) -> PyResult<Vec<CallRow<'_>>> {
        let rows = self.0.slowest_calls().or_raise()?.map(|it| {
            let (start, end, duration, own) = (it.start(), it.end(), it.duration(), it.self_time());
            let arguments = it.arguments().collect();
            (it.name(), start, end, duration, own, it.thread(), it.file(), it.trace_id(), arguments)
        });
        Ok(rows.collect())
    }

    fn outliers(&self) -> PyResult<OutliersRow> {
        let found = self.0.outliers().or_raise()?;
        let changes = found.changes().iter().map(mean_change).collect();
        Ok((
            found.name().to_owned(),
            found.all_calls(),
            found.calls().into(),
            found.duration().into(),
            changes,
        ))
    }

    fn save(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        written(py, |out| self.0.save(out))
    }

    fn export(&self, py: Python<'_>, kind: &str, title: Option<&str>) -> PyResult<Vec<u8>> {
        let export = export(kind, title)?;
        written(py, |out| self.0.export(&export, out))
    }
}

impl Profile {
    fn known(&self, calls: u64) -> Option<u64> {
        self.0.has_calls().then_some(calls)
    }
}
