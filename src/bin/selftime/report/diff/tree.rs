//! A comparison by call path. The columns of the table of functions keep their meaning, for the calls
//! that came one way.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use selftime::Verdict;
use selftime_core::base::text::{self, change};
use selftime_core::profile::{Visit, heaviest, summary};
use selftime_report::paths::{Line, LineKind, Outline, PathFigures, Paths};

use super::columns::{Contents, Row, cells, columns, keys};
use super::comparison::Comparison;
use crate::error::Written;
use crate::report::Style;
use crate::report::document::Document;
use crate::report::shape::{Shape, write_legend};
use crate::report::sheet::{Cell, Sheet};

pub(super) struct Tree<'a> {
    comparison: &'a Comparison<'a>,
    shape: &'a Shape,
    paths: Paths<'static>,
    /// By either name of a function that has plainly been renamed: the other.
    renamed: HashMap<&'a str, &'a str>,
    /// By function that fails: whether it is by its total.
    failures: HashMap<&'a str, bool>,
}

impl<'a> Tree<'a> {
    pub fn new(comparison: &'a Comparison<'a>, shape: &'a Shape) -> Result<Self, selftime::Error> {
        let diff = comparison.diff;
        let [base, new] = diff.typical_profiles()?;
        let vanished = diff.changes().iter().filter(|it| it.after().is_none());
        let functions = vanished.filter_map(|it| Some((it.name(), diff.renamed(it)?)));
        let requests = diff.requests().iter().filter_map(|it| Some((it.former_name()?, it.name())));
        let renames: HashMap<_, _> = functions.chain(requests).collect();
        // A renamed function is a root under its old name too.
        let is_root = |name: &str| {
            let names = [name, renames.get(name).copied().unwrap_or(name)];
            let runs = || comparison.profiles.iter().map(|run| &run.figures);
            let matches = |root| names.iter().any(|name| runs().any(|it| it.is_match(root, name)));
            shape.root.as_ref().is_some_and(matches)
        };
        let is_root = shape.root.is_some().then_some(&is_root as &dyn Fn(&str) -> bool);
        let paths = Paths::between(&base, &new, is_root, &renames)?;
        let renamed = diff.changes().iter().filter_map(|it| Some((it.name(), diff.renamed(it)?)));
        let failures = comparison.verdict.into_iter().flat_map(Verdict::failures);
        let failures = failures.filter(|it| it.kind().is_of_function());
        let failures = failures.map(|it| (it.name(), it.kind().is_of_total()));
        Ok(Self {
            comparison,
            shape,
            paths,
            renamed: renamed.collect(),
            failures: failures.collect(),
        })
    }

    /// A function fails on the paths where it has grown.
    fn row<'r>(&'r self, name: &'r str, figures: [PathFigures; 2]) -> Row<'r> {
        let [before, after] = figures;
        let fails = self.failures.get(name).is_some_and(|&is_by_total| {
            after.self_time > before.self_time || (is_by_total && after.total > before.total)
        });
        Row::of_path(self.comparison.diff, name, figures, self.renamed.get(name).copied(), fails)
    }

    pub fn write_for_people(&self, out: &mut dyn Write, style: Style) -> Written {
        let (diff, is_chosen) =
            (self.comparison.diff, |name: &str| self.comparison.is_chosen(name));
        let pruning = self.shape.pruning(style, diff.covered()[0], &is_chosen);
        let outline = Outline::upright(&self.paths, &pruning)?;
        let rows: Vec<_> = outline.lines.iter().map(|it| self.row(&it.name, it.figures)).collect();
        let has_verdicts = rows.iter().any(Row::has_verdict);
        let columns =
            columns(Contents { has_runs: false, has_estimates: false, has_verdicts }, style);
        let keys = [&["in_total"], &keys(&columns)[..]].concat();

        let labels: Vec<_> = outline.lines.iter().map(Line::label).collect();
        let lines = outline.lines.iter().zip(&rows).zip(&labels).map(|((line, row), label)| {
            let mut cells = cells(&columns, row);
            cells.pop();
            let total = match line.kind {
                LineKind::Path { .. } => Cell::TimeChange(change(line.figures.map(|it| it.total))),
                _ => Cell::Missing,
            };
            [&[total], &cells[..], &[Cell::Name(label, line.depth)]].concat()
        });
        if rows.is_empty() {
            writeln!(out, "No path's self time has changed so much.")?;
        } else {
            Sheet { keys: &keys, unit: diff.unit() }.write(out, style, lines)?;
            writeln!(
                out,
                "\nIn total: the change of a path with all beneath it. The rest is self time."
            )?;
        }
        write_legend(out, &outline)?;
        if outline.pruned_paths > 0 {
            let paths = text::counted(outline.pruned_paths as u64, "changed path");
            let amount = |time| summary::amount(self.comparison.profiles[0], time);
            let net = text::signed(change(outline.pruned_self_time), amount);
            let reasons = self.shape.reasons(&outline, style);
            writeln!(out, "Pruned {paths} with {net} of self time in all ({reasons}).")?;
        }
        // No path is tested on its own, so the summary has no intervals to explain.
        let untested = Comparison { estimates: &[], failed: HashSet::new(), ..*self.comparison };
        Ok(super::summary::write(out, &untested, style, Default::default())?)
    }

    /// Every path that the flags leave, depth first, each with the index of its parent.
    fn visits(&self, style: Style) -> Vec<(Visit, Option<usize>)> {
        let is_chosen = |name: &str| self.comparison.is_chosen(name);
        let pruning = self.shape.pruning(style, self.comparison.diff.covered()[0], &is_chosen);
        let (visits, weights) = self.paths.kept(&pruning);
        let mut ancestors = Vec::new();
        let with_parent = |(index, visit): (usize, Visit)| {
            ancestors.truncate(visit.depth);
            let parent = ancestors.last().copied();
            ancestors.push(index);
            (visit, parent)
        };
        heaviest(visits, pruning.rows, &weights).into_iter().enumerate().map(with_parent).collect()
    }

    /// The keys and the rows for programs.
    fn records(
        &self,
        style: Style,
    ) -> (Vec<&'static str>, impl Iterator<Item = (&str, Vec<Cell<'_>>)>) {
        let contents = Contents { has_runs: false, has_estimates: false, has_verdicts: false };
        let columns = columns(contents, style);
        let mut keys = keys(&columns);
        keys.splice(1..1, ["depth", "parent"]);
        keys.extend(["total_before", "total_after", "total_change"]);
        let rows = self.visits(style).into_iter().map(move |(Visit { id, depth }, parent)| {
            let (name, figures) = (self.paths.name(id), self.paths.figures(id));
            let (mut cells, total) =
                (cells(&columns, &self.row(name, figures)), figures.map(|it| it.total));
            let parent = parent.map_or(Cell::Missing, |it| Cell::Count(it as u64));
            cells.splice(1..1, [Cell::Count(depth as u64), parent]);
            cells.extend([
                Cell::Time(total[0]),
                Cell::Time(total[1]),
                Cell::TimeChange(change(total)),
            ]);
            (name, cells)
        });
        (keys, rows)
    }

    pub fn write_csv(&self, out: &mut dyn Write, style: Style) -> io::Result<()> {
        let (keys, rows) = self.records(style);
        Sheet { keys: &keys, unit: self.comparison.diff.unit() }.write(
            out,
            style,
            rows.map(|it| it.1),
        )
    }

    pub fn write_json(&self, document: &mut Document<'_>, style: Style) -> io::Result<()> {
        let (keys, rows) = self.records(style);
        let sheet = Sheet { keys: &keys, unit: self.comparison.diff.unit() };
        let objects = rows.map(|(name, cells)| sheet.object(cells).with(self.comparison.by(name)));
        document.list("paths", objects).map(drop)
    }
}
