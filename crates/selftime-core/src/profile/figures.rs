//! What every profile has: its rows, and the sums of each.

use std::ops::Index;

use regex::Regex;

use super::call_sums::{Bounded, EdgeRows, EdgeSums};
use super::{Measure, NodeId, RowNames, Sampling, Total, Tree, joint_totals};
use crate::base::error::{Error, Result};
use crate::base::identity::Identity;
use crate::base::ids::{Id, RowId};
use crate::base::limits::{self, add};
use crate::base::message::{Setting, message};
use crate::base::names::Names;
use crate::base::row_names;
use crate::base::time::Unit;

/// The figures of one row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sums {
    pub self_time: u64,
    pub total: u64,
    pub calls: u64,
    /// How many calls it made. Meaningful only with `Details::has_pauses`.
    pub pauses: u64,
}

impl Sums {
    /// Each figure of this with that of `other`.
    pub fn combine(self, other: Self, both: fn(u64, u64) -> u64) -> Self {
        Self {
            self_time: both(self.self_time, other.self_time),
            total: both(self.total, other.total),
            calls: both(self.calls, other.calls),
            pauses: both(self.pauses, other.pauses),
        }
    }
}

/// Each name has its sums, and the self times add up to the covered time.
#[derive(Clone)]
pub struct Figures {
    unit: Unit,
    measure: Measure,
    covered: u64,
    names: RowNames,
    sums: Vec<Sums>,
    /// By row, the time on the critical path. It may end early, and is empty without spans.
    critical: Vec<u64>,
    /// Empty unless it is of call sums.
    edges: EdgeSums,
    lacks_edge_times: bool,
    pub bounded: Bounded,
    sampling: Sampling,
    /// The patterns that choose the rows to list. Empty: all.
    only: Vec<Regex>,
}

impl Index<RowId> for Figures {
    type Output = Sums;

    fn index(&self, row: RowId) -> &Sums {
        &self.sums[row]
    }
}

impl Figures {
    /// Without rows. `grouping` says what a row is, as `--by` does.
    pub fn new(unit: Unit, measure: Measure, grouping: String) -> Self {
        Self {
            unit,
            measure,
            covered: 0,
            names: RowNames::new(grouping, Names::default()),
            sums: Vec::new(),
            critical: Vec::new(),
            edges: EdgeSums::default(),
            lacks_edge_times: false,
            bounded: Bounded::default(),
            sampling: Sampling::default(),
            only: Vec::new(),
        }
    }

    /// With these rows in the place of its own. `sums` may end early.
    pub fn with_rows(mut self, keys: Names<RowId>, sums: Vec<Sums>) -> Result<Self> {
        self.set_rows(RowNames::new(self.grouping().to_owned(), keys), sums).map(|()| self)
    }

    pub(super) fn set_rows(&mut self, names: RowNames, mut sums: Vec<Sums>) -> Result<()> {
        limits::lengthen(&mut sums, names.keys().len(), Sums::default())?;
        self.covered = sums.iter().try_fold(0, |sum, it| add(sum, it.self_time))?;
        (self.names, self.sums) = (names, sums);
        (self.critical, self.edges, self.bounded) = Default::default();
        Ok(())
    }

    /// `critical` is by row.
    pub fn with_critical(self, critical: Vec<u64>) -> Self {
        Self { critical, ..self }
    }

    pub fn with_sampling(self, sampling: Sampling) -> Self {
        Self { sampling, ..self }
    }

    /// A walk adds up times, and only its caller knows which clock they are of.
    pub fn set_measure(&mut self, measure: Measure) {
        self.measure = measure;
    }

    /// Takes all the sums from `tree`.
    pub(super) fn sum_up(&mut self, tree: &Tree) -> Result<()> {
        self.covered = tree.ids().try_fold(0, |sum, id| add(sum, tree[id].self_time))?;
        tree.ids().try_fold(0, |sum, id| add(sum, tree[id].calls))?;
        self.sums.fill(Sums::default());

        self.critical.clear();
        for id in tree.ids().filter(|&id| tree.critical(id) > 0) {
            limits::lengthen(&mut self.critical, self.sums.len(), 0)?;
            self.critical[tree[id].row] = add(self.critical[tree[id].row], tree.critical(id))?;
        }

        let mut totals = vec![Total::default(); self.sums.len()];
        for (visit, times) in tree.laid_out(self.names.shown()) {
            let node = tree[visit.id];
            if node.parent != NodeId::ROOT {
                self.sums[tree[node.parent].row].pauses += node.calls;
            }
            totals[node.row].cover(times);
            let sums = &mut self.sums[node.row];
            sums.calls += node.calls;
            sums.self_time += node.self_time;
            sums.total = totals[node.row].time();
        }
        Ok(())
    }

    /// Adds to the row of this key, which is made if it is new.
    pub fn add_sums(&mut self, key: &[u8], sums: Sums) -> Result<RowId> {
        let row = self.names.intern(key)?;
        self.add_to(row, sums).map(|()| row)
    }

    /// Sets the sums of the row of this key, which is made if it is new.
    pub(super) fn replace_sums(&mut self, key: &[u8], sums: Sums) -> Result<RowId> {
        let row = self.add_sums(key, Sums::default())?;
        self.covered -= std::mem::take(&mut self.sums[row]).self_time;
        self.add_to(row, sums).map(|()| row)
    }

    fn add_to(&mut self, row: RowId, more: Sums) -> Result<()> {
        limits::lengthen(&mut self.sums, row.index() + 1, Sums::default())?;
        self.covered = add(self.covered, more.self_time)?;
        let sums = &mut self.sums[row];
        sums.self_time += more.self_time;
        sums.total = add(sums.total, more.total.max(more.self_time))?;
        sums.calls = add(sums.calls, more.calls)?;
        sums.pauses = add(sums.pauses, more.pauses)?;
        Ok(())
    }

    /// For a profile of call sums: adds calls and their time to a caller and its callee.
    pub fn add_edge(&mut self, edge: EdgeRows, calls_and_time: [u64; 2]) -> Result<()> {
        self.edges.add(edge, calls_and_time)
    }

    /// Holds the totals to the covered time, which rounding and merged rows can make them pass.
    pub(super) fn cap_totals(&mut self) {
        self.sums.iter_mut().for_each(|it| it.total = it.total.min(self.covered));
        for (&(_, callee), [_, time]) in &mut self.edges.0 {
            *time = self.sums[callee].total.min(*time);
        }
    }

    /// Moves each row to `new_rows[row]`, which refers to `names`. It is for figures without a tree.
    pub(super) fn move_rows(&mut self, new_rows: &[RowId], names: RowNames) -> Result<()> {
        let (totals, mut bounded) = joint_totals::of(self, new_rows);
        bounded.absorb(&self.bounded, new_rows);
        let (sums, edges) = (std::mem::take(&mut self.sums), std::mem::take(&mut self.edges));
        self.set_rows(names, Vec::new())?;
        new_rows.iter().zip(sums).try_for_each(|(&row, sums)| self.add_to(row, sums))?;
        for (row, total) in totals {
            self.sums[row].total = self.sums[row].total.min(total);
        }
        self.edges.absorb(&edges, new_rows)?;
        self.bounded = bounded;
        self.cap_totals();
        Ok(())
    }

    /// Adds the figures of `other`, and gives the row here of each of its rows. Neither may have
    /// labels.
    pub(super) fn merge(&mut self, mut other: Self) -> Result<Vec<RowId>> {
        let keys = other.names.keys();
        let row_here = keys.ids().map(|row| self.add_sums(keys.bytes(row), other.sums[row]));
        let row_here = row_here.collect::<Result<Vec<_>>>()?;
        for (&row, &theirs) in row_here.iter().zip(&other.critical) {
            limits::lengthen(&mut self.critical, self.sums.len(), 0)?;
            self.critical[row] = add(self.critical[row], theirs)?;
        }
        self.edges.absorb(&other.edges, &row_here)?;
        self.bounded.absorb(&other.bounded, &row_here);
        if self.lacks_edge_times || other.lacks_edge_times {
            self.forget_edge_times();
        }
        self.sampling.merge(&other.sampling)?;
        // The rows that either has chosen, and no pattern chooses all.
        if self.only.is_empty() || other.only.is_empty() {
            self.only.clear();
        } else {
            other.only.retain(|new| self.only.iter().all(|old| old.as_str() != new.as_str()));
            self.only.extend(other.only);
        }
        Ok(row_here)
    }

    /// Refuses figures that can be neither added to these nor compared with them.
    pub fn check_comparable(&self, other: &Self) -> Result<()> {
        self.measure.check_same(other.measure)?;
        self.sampling.check_same(&other.sampling)?;
        if self.unit != other.unit && self.measure == Measure::Samples {
            let mut units = [self.unit, other.unit].map(|unit| unit.to_string());
            units.sort();
            return Err(Error::usage(format!("the units differ: {}", units.join(" and ")))
                .with_fix("record or save both in the same format"));
        }
        if self.unit != other.unit {
            return Err(Error::usage("the units differ: ticks and nanoseconds do not add up")
                .with_fix(message![
                    "give the ticks a length with ",
                    Setting::TimeUnit,
                    " or ",
                    Setting::ClockRate
                ]));
        }
        let (ours, theirs) = (self.grouping(), other.grouping());
        if ours != theirs {
            return Err(Error::usage(format!(
                "rows by {ours} and rows by {theirs} do not go together"
            ))
            .with_fix(message!["save every part with the same ", Setting::GroupBy]));
        }
        Ok(())
    }

    pub(super) fn forget_calls(&mut self) {
        self.sampling.is_disguised = true;
        self.sums.iter_mut().for_each(|sums| (sums.calls, sums.pauses) = (0, 0));
        self.edges.0.values_mut().for_each(|[calls, _]| *calls = 0);
    }

    /// For call sums whose input counts each caller's calls, but does not time them.
    pub fn forget_edge_times(&mut self) {
        self.lacks_edge_times = true;
        self.edges.0.values_mut().for_each(|[_, time]| *time = 0);
    }

    pub fn lacks_edge_times(&self) -> bool {
        self.lacks_edge_times
    }

    pub fn forget_pauses(&mut self) {
        self.sums.iter_mut().for_each(|sums| sums.pauses = 0);
    }

    /// Lists only the rows that one of `patterns` matches, or all if there is none.
    pub fn choose(&mut self, patterns: Vec<Regex>) {
        self.only = patterns;
    }

    pub fn only(&self) -> &[Regex] {
        &self.only
    }

    pub fn is_chosen(&self, label: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|pattern| self.is_match(pattern, label))
    }

    /// Whether `pattern` matches this label, what that would be if no function shared its name, or
    /// the function alone, without its service or thread.
    pub fn is_match(&self, pattern: &Regex, label: &str) -> bool {
        let row = || self.names.is_labelled().then(|| self.names().find(label.as_bytes()))?;
        let keys = |row| [Some(self.names.keys().text(row)), self.names.function_key(row)];
        let matches = |key| pattern.is_match(&row_names::label(key));
        pattern.is_match(label)
            || row().is_some_and(|row| keys(row).into_iter().flatten().any(matches))
    }

    pub fn has_chosen(&self, row: RowId) -> bool {
        self.only.is_empty() || self.is_chosen(self.label(row))
    }

    pub fn unit(&self) -> Unit {
        self.unit
    }

    pub fn measure(&self) -> Measure {
        self.measure
    }

    pub fn covered(&self) -> u64 {
        self.covered
    }

    pub fn grouping(&self) -> &str {
        self.names.grouping()
    }

    pub fn sampling(&self) -> &Sampling {
        &self.sampling
    }

    pub(super) fn edges(&self) -> &EdgeSums {
        &self.edges
    }

    pub fn row_names(&self) -> &RowNames {
        &self.names
    }

    pub(super) fn row_names_mut(&mut self) -> &mut RowNames {
        &mut self.names
    }

    /// The labels, by row.
    pub fn names(&self) -> &Names<RowId> {
        self.names.shown()
    }

    pub fn label(&self, row: RowId) -> &str {
        self.names().text(row)
    }

    /// The function of a row; `None` where the rows do not go by function.
    pub fn identity(&self, row: RowId) -> Option<Identity<'_>> {
        self.names.function_key(row).map(Identity::of)
    }

    /// See [`RowNames::values`].
    pub fn values(&self, row: RowId) -> Option<Vec<&str>> {
        self.names.values(row)
    }

    /// The row of this label, if it has something to show.
    pub fn find(&self, label: &str) -> Option<RowId> {
        self.names().find(label.as_bytes()).filter(|&row| self.is_present(row))
    }

    /// `None` unless the figures are of spans.
    pub fn critical_time(&self, row: RowId) -> Option<u64> {
        self.measure.is_of_spans().then(|| self.critical.get(row.index()).copied().unwrap_or(0))
    }

    /// A name can be known from a stray end, or lie outside the filters.
    pub fn is_present(&self, row: RowId) -> bool {
        let sums = self.sums[row];
        sums.calls > 0 || sums.total > 0 || self.critical_time(row) > Some(0)
    }

    /// The rows that have something to show, in no particular order.
    pub fn rows(&self) -> impl Iterator<Item = RowId> {
        RowId::all(self.sums.len()).filter(|&row| self.is_present(row))
    }

    /// The rows by falling self time.
    pub fn ranking(&self) -> Vec<RowId> {
        let mut rows: Vec<_> = self.rows().collect();
        let self_times: Vec<_> = self.sums.iter().map(|it| it.self_time).collect();
        self.sort_rows(&mut rows, &self_times);
        rows
    }

    /// By falling `figure`, which is by row and may be empty, and then by label.
    pub fn sort_rows(&self, rows: &mut [RowId], figure: &[u64]) {
        let (names, figure) = (self.names(), |row: RowId| figure.get(row.index()));
        rows.sort_unstable_by(|&a, &b| {
            figure(b).cmp(&figure(a)).then_with(|| names.bytes(a).cmp(names.bytes(b)))
        });
    }
}
