//! A comparison of spans: each kind of request, and under it what its functions take in one request.

use std::io::{self, Write};

use selftime::{Failure, FailureKind, MeanChange, RequestChange};
use serde::Serialize;

use super::comparison::{Comparison, USUAL_ROWS, keep_what_fits};
use super::summary;
use crate::report::cell::Cell;
use crate::report::document::Document;
use crate::report::sheet::{Object, Sheet};
use crate::report::{Style, means};

/// Under each kind, however many kinds share the limit.
const FEWEST_FUNCTIONS: usize = 3;

const TRIMMED: &str = "FAIL trimmed";

const FOR_PEOPLE: &[&str] = &[
    "before",
    "after",
    "change",
    "percent_change",
    "calls",
    "change",
    "requests",
    "verdict",
    "name",
];
const OF_FUNCTION: &[&str] = &[
    "name",
    "status",
    "self_before",
    "self_after",
    "self_change",
    "percent_change",
    "calls_before",
    "calls_after",
    "calls_change",
];
const OF_KIND: &[&str] =
    &["request", "requests_before", "requests_after", "duration_before", "duration_after"];

#[derive(Serialize)]
struct Kind<'a> {
    name: &'a str,
    former_name: Option<&'a str>,
    requests_before: u64,
    requests_after: u64,
    duration_before: u64,
    duration_after: u64,
    failures: Vec<&'a str>,
    functions: Vec<Object<'static, 'a>>,
}

fn status(change: &MeanChange) -> &'static str {
    let (time, calls) = (change.self_time(), change.calls());
    match [0, 1].map(|side| time[side] > 0 || calls[side] > 0.0) {
        [false, _] => "new",
        [_, false] => "vanished",
        _ if time[0] == time[1] && calls[0] == calls[1] => "unchanged",
        _ => "changed",
    }
}

fn for_programs(change: &MeanChange) -> Vec<Cell<'_>> {
    let name = [Cell::Name(change.name(), 0), Cell::Word(status(change))];
    [&name[..], &means::time_cells(change.self_time()), &means::call_cells(change)].concat()
}

impl<'a> Comparison<'a> {
    fn failures_in(&self, kind: &'a RequestChange) -> impl Iterator<Item = &'a Failure> + use<'a> {
        let all = self.verdict.into_iter().flat_map(|verdict| verdict.failures());
        all.filter(|failure| failure.request() == Some(kind.name()))
    }

    /// The trimmed means by which the duration, or this function, fails where its means do not.
    fn trimmed(&self, kind: &'a RequestChange, function: Option<&str>) -> Option<[u64; 2]> {
        let subject = |it: &'a Failure| (it.kind() != FailureKind::RequestGrew).then(|| it.name());
        self.failures_in(kind)
            .find(|&it| it.is_trimmed() && subject(it) == function)
            .map(Failure::time)
    }

    /// The first `most` of the chosen functions for which `is_listed` holds, and any that fails.
    fn functions_in(
        &self,
        kind: &'a RequestChange,
        most: usize,
        is_listed: fn(&MeanChange) -> bool,
    ) -> Vec<(&'a MeanChange, bool)> {
        let failed = self.failures_in(kind).filter(|it| it.kind() != FailureKind::RequestGrew);
        let (failed, mut shown): (Vec<_>, _) = (failed.map(Failure::name).collect(), Vec::new());
        for change in kind.changes() {
            let fails = failed.contains(&change.name());
            if fails || (shown.len() < most && is_listed(change) && self.is_chosen(change.name())) {
                shown.push((change, fails));
            }
        }
        shown
    }

    pub(super) fn write_requests_as_json(
        &self,
        document: &mut Document<'_>,
        style: Style,
    ) -> io::Result<()> {
        let sheet = Sheet { keys: OF_FUNCTION, unit: self.diff.unit() };
        let kinds = self.diff.requests().iter().map(|kind| {
            let ([requests_before, requests_after], [duration_before, duration_after]) =
                (kind.requests(), kind.duration());
            let functions = self.functions_in(kind, style.rows(USUAL_ROWS), |_| true).into_iter();
            let mut failures: Vec<_> = self.failures_in(kind).map(Failure::name).collect();
            failures.dedup();
            Kind {
                name: kind.name(),
                former_name: kind.former_name(),
                requests_before,
                requests_after,
                duration_before,
                duration_after,
                failures,
                functions: functions
                    .map(|(it, _)| sheet.object(for_programs(it)).with(self.by(it.name())))
                    .collect(),
            }
        });
        document.list("requests", kinds).map(drop)
    }

    pub(super) fn write_requests_as_csv(
        &self,
        out: &mut dyn Write,
        style: Style,
    ) -> io::Result<()> {
        let rows = self.diff.requests().iter().flat_map(|kind| {
            let functions = self.functions_in(kind, style.rows(USUAL_ROWS), |_| true).into_iter();
            let mut rows: Vec<_> = functions.map(|(change, _)| for_programs(change)).collect();
            if kind.requests().contains(&0) {
                rows.push(vec![Cell::Missing; OF_FUNCTION.len()]);
                (rows[0][0], rows[0][1]) =
                    (Cell::Name(kind.name(), 0), Cell::Word(kind.status(false)));
            }
            for row in &mut rows {
                row.push(Cell::Name(kind.name(), 0));
                row.extend(
                    kind.requests()
                        .map(Cell::Count)
                        .into_iter()
                        .chain(kind.duration().map(Cell::Time)),
                );
            }
            rows
        });
        Sheet { keys: &[OF_FUNCTION, OF_KIND].concat(), unit: self.diff.unit() }
            .write(out, style, rows)
    }

    pub(super) fn write_requests_for_people(
        &self,
        out: &mut dyn Write,
        style: Style,
    ) -> io::Result<()> {
        let (all, most) = (self.diff.requests(), style.rows(USUAL_ROWS));
        let (mut kinds, passing): (Vec<_>, Vec<_>) =
            all.iter().partition(|it| self.failures_in(it).next().is_some());
        let failing = kinds.len();
        kinds.extend(passing.into_iter().take(most.saturating_sub(failing)));
        let most_functions = (most / kinds.len().max(1)).max(FEWEST_FUNCTIONS.min(most));
        let counts: Vec<_> = kinds
            .iter()
            .map(|it| it.requests())
            .map(|[base, new]| format!("{base} → {new}"))
            .collect();

        let has_changed = |change: &MeanChange| status(change) != "unchanged";
        let mut rows = Vec::new();
        for (index, (kind, count)) in kinds.iter().zip(&counts).enumerate() {
            let trimmed = self.trimmed(kind, None);
            let is_timed = !kind.duration().contains(&0);
            let [before, after] =
                kind.duration().map(|it| if it > 0 { Cell::Time(it) } else { Cell::Missing });
            let times = if is_timed {
                means::time_cells(trimmed.unwrap_or(kind.duration()))
            } else {
                [before, after, Cell::Missing, Cell::Missing]
            };
            let rest = [
                Cell::Missing,
                Cell::Missing,
                Cell::Name(count, 0),
                Cell::Word(trimmed.map_or(kind.status(index < failing), |_| TRIMMED)),
                Cell::Name(kind.name(), 0),
            ];
            rows.push(([&times[..], &rest].concat(), index < failing));
            for (change, fails) in self.functions_in(kind, most_functions, has_changed) {
                let trimmed = self.trimmed(kind, Some(change.name()));
                let times = means::time_cells(trimmed.unwrap_or(change.self_time()));
                let word = match (fails, status(change)) {
                    _ if trimmed.is_some() => TRIMMED,
                    (true, "new") => "FAIL new",
                    (true, _) => "FAIL",
                    (false, "changed") => "",
                    (false, status) => status,
                };
                let rest = [Cell::Word(""), Cell::Word(word), Cell::Name(change.name(), 1)];
                rows.push(([&times[..], &means::call_cells(change)[1..], &rest].concat(), fails));
            }
        }
        let sheet = Sheet { keys: FOR_PEOPLE, unit: self.diff.unit() };
        let is_full = keep_what_fits(&mut rows, &sheet, style);
        let wanted: usize =
            all.iter().map(|it| 1 + self.functions_in(it, usize::MAX, has_changed).len()).sum();
        let left_out = wanted - rows.len();
        sheet.write(out, style, rows.into_iter().map(|row| row.0))?;

        writeln!(
            out,
            "\nMeans of one request: its duration, and under it the self times that changed."
        )?;
        if self.verdict.is_some_and(|it| it.failures().iter().any(Failure::is_trimmed)) {
            writeln!(out, "Trimmed: the means without the fastest and the slowest tenth.")?;
        }
        if self.diff.measure() == selftime::Measure::CriticalPath {
            writeln!(out, "Only the time on the critical path counts.")?;
        }
        for (former, name) in kinds.iter().filter_map(|it| Some((it.former_name()?, it.name()))) {
            writeln!(out, "{} was {}.", style.inline(name, 0), style.inline(former, 0))?;
        }
        summary::not_shown(left_out, is_full).iter().try_for_each(|it| writeln!(out, "{it}"))?;
        summary::write_outcome(out, self, style)
    }
}
