//! What a profile of [`Measure::CallSums`](super::Measure) has in the place of a call tree.

use std::collections::BTreeMap;

use super::{Figures, FilteredRow, Profile};
use crate::base::error::{Error, Result};
use crate::base::ids::RowId;
use crate::base::limits::{self, add};
use crate::base::names::Names;
use crate::base::note::NoteKind;

const TOTALS_ADDED: NoteKind = NoteKind {
    name: "totals-added",
    words: |note| {
        let caveat = "so time in which one of them calls another counts twice in that row's total";
        format!("{} function(s) are merged into another's row, {caveat}", note.count).into()
    },
};

/// A caller and its callee. Outermost calls have no caller.
pub(super) type EdgeRows = (Option<RowId>, RowId);

/// For each edge, its calls and their time.
#[derive(Clone, Debug, Default)]
pub struct EdgeSums(pub BTreeMap<EdgeRows, [u64; 2]>);

impl EdgeSums {
    pub fn add(&mut self, edge: EdgeRows, [calls, time]: [u64; 2]) -> Result<()> {
        let sums = self.0.entry(edge).or_default();
        *sums = [add(sums[0], calls)?, add(sums[1], time)?];
        Ok(())
    }

    /// Adds the edges of `other`, whose rows `row_here` translates.
    pub fn absorb(&mut self, other: &Self, row_here: &[RowId]) -> Result<()> {
        other.0.iter().try_for_each(|(&(caller, callee), &sums)| {
            self.add((caller.map(|row| row_here[row]), row_here[callee]), sums)
        })
    }
}

pub(super) fn no_tree() -> Error {
    Error::usage("cProfile records each function's callers, but no call tree")
        .with_fix("list the functions or their callers, or record with py-spy or VizTracer")
}

impl Profile {
    /// Adds the figures of a function to `row`.
    #[doc(hidden)]
    pub fn add_sums(&mut self, row: RowId, figures: Figures) -> Result<()> {
        limits::lengthen(&mut self.figures, self.names.len(), Figures::default())?;
        self.covered = add(self.covered, figures.self_time)?;
        let sums = &mut self.figures[row];
        sums.self_time += figures.self_time;
        sums.total = add(sums.total, figures.total.max(figures.self_time))?;
        sums.calls = add(sums.calls, figures.calls)?;
        Ok(())
    }

    /// Holds the totals to the covered time, which rounding and merged rows can make them pass.
    pub(crate) fn cap_totals(&mut self) {
        self.figures.iter_mut().for_each(|it| it.total = it.total.min(self.covered));
        for (&(_, callee), [_, time]) in &mut self.edge_sums.0 {
            *time = self.figures[callee].total.min(*time);
        }
    }

    /// Moves each row to `new_rows[row]`, which refers to `names`.
    pub(super) fn regroup_sums(
        &mut self,
        new_rows: &[FilteredRow],
        names: Names<RowId>,
    ) -> Result<()> {
        let new_rows: Vec<_> = new_rows.iter().map(|it| it.row()).collect();
        self.notes.add(TOTALS_ADDED, new_rows.len().saturating_sub(names.len()) as u64);
        let (figures, edges) =
            (std::mem::take(&mut self.figures), std::mem::take(&mut self.edge_sums));
        (self.names, self.keys, self.covered) = (names, None, 0);
        new_rows.iter().zip(figures).try_for_each(|(&row, sums)| self.add_sums(row, sums))?;
        self.edge_sums.absorb(&edges, &new_rows)?;
        self.cap_totals();
        Ok(())
    }
}
