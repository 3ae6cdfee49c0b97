//! A comparison as a table, Markdown, CSV or JSON.

mod columns;
mod comparison;
mod requests;
mod summary;
mod tree;

use std::io::{self, Write};

use selftime::{Change, Diff, Estimate, Failure, FailureKind, Measure, Profile, Verdict};
use serde::Serialize;

use self::columns::{cells, keys};
use self::comparison::{Comparison, USUAL_ROWS, failed_functions, keep_what_fits};
use self::summary::Hidden;
use self::tree::Tree;
use super::document::Document;
use super::shape::Shape;
use super::sheet::Sheet;
use super::{Format, Style};
use crate::error::Written;
use selftime_core::base::text::change;

/// What was judged by a figure that the rows do not show.
#[derive(Serialize)]
struct TotalFailure<'a> {
    name: &'a str,
    total_before: u64,
    total_after: u64,
}

#[derive(Serialize)]
struct SmallChanges {
    functions: usize,
    self_before: u64,
    self_after: u64,
    self_change: i128,
    passed: bool,
}

#[derive(Serialize)]
struct Rename<'a> {
    from: &'a str,
    to: &'a str,
}

/// What is over its limit and fails nothing.
#[derive(Serialize)]
struct Growth<'a> {
    name: &'a str,
    before: u64,
    after: u64,
    samples_needed: Option<u64>,
}

impl<'a> From<&'a Failure> for Growth<'a> {
    fn from(growth: &'a Failure) -> Self {
        let [before, after] = growth.time();
        Self { name: growth.name(), before, after, samples_needed: growth.samples_needed() }
    }
}

pub(crate) fn write(
    out: &mut dyn Write,
    diff: &Diff<'_>,
    profiles: &[&Profile],
    estimates: &[Option<Estimate>],
    verdict: Option<&Verdict>,
    shape: Option<&Shape>,
    style: Style,
) -> Written {
    let failed = verdict.into_iter().flat_map(failed_functions).collect();
    let comparison = Comparison { diff, profiles, estimates, verdict, failed };
    let tree = shape.map(|shape| Tree::new(&comparison, shape)).transpose()?;
    let has_requests = !diff.requests().is_empty();
    match (&tree, style.format) {
        (Some(tree), Format::Csv) => return Ok(tree.write_csv(out, style)?),
        (Some(tree), _) if style.is_for_people() => return tree.write_for_people(out, style),
        (_, Format::Csv) if has_requests => {
            return Ok(comparison.write_requests_as_csv(out, style)?);
        }
        _ if has_requests && style.is_for_people() => {
            return Ok(comparison.write_requests_for_people(out, style)?);
        }
        _ if style.is_for_people() => return Ok(comparison.write_for_people(out, style)?),
        _ => {}
    }
    let columns = comparison.columns(false, style);
    let sheet = Sheet { keys: &keys(&columns), unit: diff.unit() };
    // A function that fails the gate is shown whatever the limit.
    let rows = comparison.rows().enumerate();
    let rows = rows.filter(|(index, row)| *index < style.rows(USUAL_ROWS) || row.fails);
    let object =
        |(_, row): (_, _)| sheet.object(cells(&columns, &row)).with(comparison.by(row.name));
    Ok(match style.format {
        Format::Json => comparison.write_json(out, rows.map(object), tree.as_ref(), style),
        _ => sheet.write(out, style, rows.map(|(_, row)| cells(&columns, &row))),
    }?)
}

impl Comparison<'_> {
    fn write_for_people(&self, out: &mut dyn Write, style: Style) -> io::Result<()> {
        let (mut shown, mut hidden, mut has_verdicts) = (Vec::new(), Hidden::default(), false);
        for row in self.rows() {
            if row.fails || (!row.is_unchanged() && shown.len() < style.rows(USUAL_ROWS)) {
                has_verdicts |= row.has_verdict();
                shown.push(row);
            } else if row.is_unchanged() {
                hidden.unchanged += 1;
                hidden.moved += usize::from(row.has_moved);
            } else {
                hidden.left_out += 1;
            }
        }
        let columns = self.columns(has_verdicts, style);
        let sheet = Sheet { keys: &keys(&columns), unit: self.diff.unit() };
        let mut lines = shown.iter().map(|row| (cells(&columns, row), row.fails)).collect();
        hidden.is_full = keep_what_fits(&mut lines, &sheet, style);
        hidden.left_out += shown.len() - lines.len();
        if !lines.is_empty() {
            sheet.write(out, style, lines.into_iter().map(|line| line.0))?;
            writeln!(out)?;
        }
        summary::write(out, self, style, hidden)
    }

    fn write_json(
        &self,
        out: &mut dyn Write,
        rows: impl Iterator<Item = impl Serialize>,
        tree: Option<&Tree<'_>>,
        style: Style,
    ) -> io::Result<()> {
        let mut document = Document::new(out, self.profiles[0].unit_name(), self.diff.measure())?;
        let covered = self.diff.covered();
        document.value("covered_before", covered[0])?.value("covered_after", covered[1])?;
        document.value("covered_change", change(covered))?;
        if let Some([before, after]) = self.diff.runs() {
            document.value("runs_before", before)?.value("runs_after", after)?;
            document.value("functions_tested", self.functions_tested())?;
        }
        let is_sampled = self.diff.measure() == Measure::Samples;
        if is_sampled {
            let [before, after] = self.diff.samples();
            document.value("samples_before", before)?.value("samples_after", after)?;
            document.value("sample_type", self.profiles[0].sample_type())?;
        }
        document.list("functions", rows)?;
        tree.map_or(Ok(()), |tree| tree.write_json(&mut document, style))?;
        let new = self.diff.changes().iter().filter(|change| change.before().is_none());
        let renamed =
            new.filter_map(|it| Some(Rename { from: self.diff.renamed(it)?, to: it.name() }));
        let moved = self.diff.changes().iter().filter(|it| it.has_moved()).map(Change::name);
        document.list("renamed", renamed)?.list("moved", moved)?;
        if !self.diff.requests().is_empty() {
            self.write_requests_as_json(&mut document, style)?;
        }
        if let Some(verdict) = self.verdict {
            write_verdict(&mut document, verdict)?;
        }
        document.problems("problems_before", self.diff.problems()[0])?;
        document.problems("problems_after", self.diff.problems()[1])?.end()
    }
}

fn write_verdict(document: &mut Document<'_>, verdict: &Verdict) -> io::Result<()> {
    let of_kind = |kind| verdict.failures().iter().filter(move |it| it.kind() == kind);
    let totals = of_kind(FailureKind::TotalGrew).map(|it| {
        let [total_before, total_after] = it.time();
        TotalFailure { name: it.name(), total_before, total_after }
    });
    let small = verdict.small_changes().map(|it| SmallChanges {
        functions: it.functions(),
        self_before: it.time()[0],
        self_after: it.time()[1],
        self_change: change(it.time()),
        passed: of_kind(FailureKind::SmallChanges).next().is_none(),
    });
    document.value("passed", verdict.passed())?.list("failures", failed_functions(verdict))?;
    document.list("total_failures", totals)?.value("small_changes", small)?;
    document.value("covered_passed", of_kind(FailureKind::CoveredGrew).next().is_none())?;
    document.list("undecided", verdict.undecided().iter().map(Growth::from))?;
    document.value("min_change", verdict.min_change())?;
    document.list("under_min_change", verdict.under_min_change().iter().map(Growth::from))?;
    let [before, after] = verdict.traces();
    document.value("traces_before", before)?.value("traces_after", after).map(drop)
}
