//! What every form of a comparison is written from.

use std::collections::HashSet;

use selftime::{Diff, Estimate, Failure, Profile, Verdict};

use super::columns::{Column, Contents, Row, columns};
use crate::report::keys::By;
use crate::report::sheet::{Cell, Sheet};
use crate::report::{Format, Style};

pub(super) const USUAL_ROWS: usize = 20;

/// A comment on GitHub holds 65,536 characters. The rest is for the heading and the summary.
const MARKDOWN_ROW_BYTES: usize = 62_000;

pub(super) struct Comparison<'a> {
    pub diff: &'a Diff<'a>,
    /// Those of both sides.
    pub profiles: &'a [&'a Profile],
    /// By change. It is empty where nothing is tested.
    pub estimates: &'a [Option<Estimate>],
    pub verdict: Option<&'a Verdict>,
    pub failed: HashSet<&'a str>,
}

impl<'a> Comparison<'a> {
    pub fn columns(&self, has_verdicts: bool, style: Style) -> Vec<Column> {
        let (has_runs, has_estimates) = (self.diff.runs().is_some(), !self.estimates.is_empty());
        columns(Contents { has_runs, has_estimates, has_verdicts }, style)
    }

    pub fn functions_tested(&self) -> usize {
        self.estimates.iter().flatten().count()
    }

    pub fn by(&self, name: &str) -> Option<By<'a>> {
        let knowing = self.profiles.iter().find(|profile| profile.function(name).is_some());
        By::of(knowing.or(self.profiles.first())?, name)
    }

    pub fn is_chosen(&self, name: &str) -> bool {
        self.profiles.iter().all(|it| it.is_chosen(name))
    }

    /// They are made as they are needed, since there may be millions.
    pub fn rows(&self) -> impl Iterator<Item = Row<'a>> {
        let is_shown = |name| self.failed.contains(name) || self.is_chosen(name);
        let changes = self.diff.changes().iter().enumerate();
        changes.filter(move |(_, change)| is_shown(change.name())).map(|(index, change)| {
            let estimate = self.estimates.get(index).copied().flatten();
            Row::new(self.diff, change, estimate, self.failed.contains(change.name()))
        })
    }
}

/// Each once, though it may fail by its self time and by its total.
pub(super) fn failed_functions(verdict: &Verdict) -> impl Iterator<Item = &str> {
    let mut seen = HashSet::new();
    let of_functions = verdict.failures().iter().filter(|it| it.kind().is_of_function());
    of_functions.map(Failure::name).filter(move |&name| seen.insert(name))
}

/// The cells of a row for people, and whether it fails.
pub(super) type Line<'a> = (Vec<Cell<'a>>, bool);

/// In Markdown, keeps the lines that fit in a comment, and of those first the ones that fail. Says
/// whether any had no room.
pub(super) fn keep_what_fits(lines: &mut Vec<Line<'_>>, sheet: &Sheet<'_>, style: Style) -> bool {
    if style.format != Format::Markdown {
        return false;
    }
    let (failing, others): (Vec<_>, Vec<_>) = (0..lines.len()).partition(|&index| lines[index].1);
    let (wanted, mut used) = (lines.len(), 0);
    let fitting = failing.into_iter().chain(others).take_while(|&index| {
        used += sheet.markdown_row(&lines[index].0).len();
        used <= MARKDOWN_ROW_BYTES
    });
    let (fitting, mut indices): (HashSet<_>, _) = (fitting.collect(), 0..);
    lines.retain(|_| indices.next().is_some_and(|index| fitting.contains(&index)));
    lines.len() < wanted
}
