//! A comparison and its gate.

use pyo3::prelude::*;
use selftime::{Error, Export, Failure, FailureKind, Function, Gate, Threshold};

use crate::errors::{Raise, usage};
use crate::profile::{
    Identity, MeanChangeRow, Miss, ProblemRow, Profile, export, identity, mean_change,
    problem_rows, unmatched, written,
};

type Side = Option<(u64, Option<u64>, Option<u64>, Identity)>;
type Summary =
    (Vec<(String, Side, Side)>, [u64; 2], [Vec<ProblemRow>; 2], Vec<Miss>, String, Vec<RequestRow>);
type RequestRow = (String, Option<String>, (u64, u64), (u64, u64), Vec<MeanChangeRow>);
type FailureRow = (&'static str, String, u64, u64, String, Option<String>);
type VerdictRow = (bool, Vec<FailureRow>, Vec<FailureRow>, String, Option<String>);

/// `fail_over`, `fail_total`, `min_change` and `own_windows`.
#[derive(FromPyObject)]
struct Limits(Option<String>, Vec<(String, String)>, Option<String>, bool);

fn threshold(keyword: &str, text: &str) -> PyResult<Threshold> {
    text.parse().map_err(|error| usage(&format!("`{keyword}` cannot be {text:?}: {error}")))
}

impl Limits {
    fn gate(&self) -> PyResult<Gate> {
        let mut gate = match &self.0 {
            Some(growth) => Gate::new(threshold("fail_over", growth)?),
            None => Gate::default(),
        };
        for (pattern, growth) in &self.1 {
            gate = gate.fail_total(pattern, threshold("fail_total", growth)?);
        }
        gate = gate.own_windows(self.3);
        match &self.2 {
            Some(least) => Ok(gate.min_change(threshold("min_change", least)?)),
            None => Ok(gate),
        }
    }
}

fn failure_row(failure: &Failure) -> FailureRow {
    let kind = match failure.kind() {
        FailureKind::Grew => "grew",
        FailureKind::New => "new",
        FailureKind::TotalGrew => "total-grew",
        FailureKind::SmallChanges => "small-changes",
        FailureKind::CoveredGrew => "covered-grew",
        FailureKind::RequestGrew => "request-grew",
        _ => "other",
    };
    let [before, after] = failure.time();
    (
        kind,
        failure.name().to_owned(),
        before,
        after,
        failure.to_string(),
        failure.request().map(Into::into),
    )
}

/// The library's `Diff` borrows its profiles, so this owns them and compares on each call.
#[pyclass(frozen, module = "selftime._native")]
pub struct Diff {
    sides: [Vec<selftime::Profile>; 2],
    is_of_runs: bool,
}

impl Diff {
    fn compare(&self) -> Result<selftime::Diff<'_>, Error> {
        match self.sides.each_ref().map(Vec::as_slice) {
            [[base], [new]] if !self.is_of_runs => selftime::Diff::new(base, new),
            [base, new] => selftime::Diff::of_runs(base, new),
        }
    }
}

#[pymethods]
impl Diff {
    #[new]
    fn new(base: Vec<PyRef<'_, Profile>>, new: Vec<PyRef<'_, Profile>>, runs: bool) -> Self {
        let sides = [base, new].map(|side| side.iter().map(|it| it.0.clone()).collect());
        Self { sides, is_of_runs: runs }
    }

    fn summary(&self, py: Python<'_>) -> PyResult<Summary> {
        let diff = py.detach(|| self.compare()).or_raise()?;
        let side = |it: Function<'_>| {
            (it.self_time(), it.known_total_time(), it.known_calls(), identity(it))
        };
        let profiles: Vec<_> = self.sides.iter().flatten().collect();
        let changes = diff
            .changes()
            .iter()
            .filter(|change| profiles.iter().all(|it| it.is_chosen(change.name())));
        let changes =
            changes.map(|it| (it.name().into(), it.before().map(side), it.after().map(side)));
        let problems = diff.problems().map(|side| problem_rows(side, diff.unit()));
        let unmatched = unmatched(diff.unmatched_filters(), &profiles);
        let requests = diff.requests().iter().map(|it| {
            let changes = it.changes().iter().map(mean_change).collect();
            (
                it.name().into(),
                it.former_name().map(Into::into),
                it.requests().into(),
                it.duration().into(),
                changes,
            )
        });
        Ok((
            changes.collect(),
            diff.covered(),
            problems,
            unmatched,
            diff.to_string(),
            requests.collect(),
        ))
    }

    fn judge(&self, py: Python<'_>, limits: Limits) -> PyResult<VerdictRow> {
        let gate = limits.gate()?;
        let verdict = py.detach(|| gate.judge(&self.compare()?)).or_raise()?;
        let [failures, undecided] = [verdict.failures(), verdict.undecided()]
            .map(|it| it.iter().map(failure_row).collect());
        Ok((verdict.passed(), failures, undecided, verdict.to_string(), verdict.warning()))
    }

    fn export(
        &self,
        py: Python<'_>,
        kind: &str,
        title: Option<&str>,
        limits: Option<Limits>,
    ) -> PyResult<Vec<u8>> {
        let (export, gate) = (export(kind, title)?, limits.map(|it| it.gate()).transpose()?);
        written(py, |out| {
            let diff = self.compare()?;
            let verdict = gate.map(|gate| gate.judge(&diff)).transpose()?;
            diff.export(&verdict.iter().fold(export, Export::verdict), out)
        })
    }
}
