//! What every form of a comparison is written from.

use std::collections::HashSet;

use selftime::{Diff, Estimate, Failure, Profile, Verdict};

use super::columns::{Column, Contents, Row, columns};
use crate::report::Style;
use crate::report::keys::By;

pub(super) const USUAL_ROWS: usize = 20;

/// A comment on GitHub holds 65,536 characters. The rest is for the heading and the summary.
pub(super) const MARKDOWN_ROW_BYTES: usize = 62_000;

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

/// Keeps the rows that fit in a comment, and of those first the ones that fail.
pub(super) fn keep_what_fits(rows: &mut Vec<Row<'_>>, length: impl Fn(&Row<'_>) -> usize) {
    let mut by_rank: Vec<_> = (0..rows.len()).collect();
    by_rank.sort_by_key(|&index| !rows[index].fails);
    let mut used = 0;
    let fitting = by_rank.into_iter().take_while(|&index| {
        used += length(&rows[index]);
        used <= MARKDOWN_ROW_BYTES
    });
    let (fitting, mut indices): (HashSet<_>, _) = (fitting.collect(), 0..);
    rows.retain(|_| indices.next().is_some_and(|index| fitting.contains(&index)));
}
