//! A profile from its call tree alone, which is all that a saved profile stores.

use super::{Figures, Measure, NodeId, Profile, Spread, Total, Tree};
use crate::base::error::Result;
use crate::base::ids::RowId;
use crate::base::limits::{self, add};
use crate::base::names::Names;
use crate::profile::FilteredRow;

impl Profile {
    /// Sets `tree`, and the flat figures that follow from it.
    #[doc(hidden)]
    pub fn adopt(&mut self, tree: Tree) -> Result<()> {
        self.covered = tree.ids().try_fold(0, |sum, id| add(sum, tree[id].self_time))?;
        tree.ids().try_fold(0, |sum, id| add(sum, tree[id].calls))?;
        self.figures.clear();
        limits::lengthen(&mut self.figures, self.names.len(), Figures::default())?;

        self.critical.clear();
        for id in tree.ids().filter(|&id| tree.critical(id) > 0) {
            limits::lengthen(&mut self.critical, self.names.len(), 0)?;
            self.critical[tree[id].row] = add(self.critical[tree[id].row], tree.critical(id))?;
        }

        let mut totals = vec![Total::default(); self.names.len()];
        for (visit, times) in tree.laid_out(&self.names) {
            let node = tree[visit.id];
            if node.parent != NodeId::ROOT {
                self.figures[tree[node.parent].row].pauses += node.calls;
            }
            totals[node.row].cover(times);
            let figures = &mut self.figures[node.row];
            figures.calls += node.calls;
            figures.self_time += node.self_time;
            figures.total = totals[node.row].time();
        }
        self.tree = Some(tree);
        Ok(())
    }

    /// Applies `--focus`, `--hide` and `--rename` after the fact, with the result that they have
    /// on the trace. `filtered_rows` is by old row, and refers to `names`.
    #[doc(hidden)]
    pub fn refilter(
        &mut self,
        filtered_rows: &[FilteredRow],
        names: Names<RowId>,
        has_focus: bool,
    ) -> Result<()> {
        if self.measure == Measure::CallSums {
            return self.regroup_sums(filtered_rows, names);
        }
        let old = self.tree.take().unwrap_or_default();
        let mut tree = Tree::default();
        // By old node: the new node that takes its time, and whether that time is in focus.
        let mut targets = vec![(NodeId::ROOT, !has_focus); old.len()];
        for id in old.ids() {
            let node = old[id];
            let filtered = filtered_rows[node.row];
            let (parent, is_under_focus) = targets[node.parent.index()];
            let is_kept = is_under_focus || filtered.is_focused();
            let (target, calls) = if filtered.is_hidden() {
                (parent, 0)
            } else {
                (tree.child(parent, filtered.row())?, node.calls)
            };
            if is_kept && target != NodeId::ROOT {
                tree.add_to(target, calls, node.self_time)?;
                tree.add_critical(target, old.critical(id))?;
            }
            targets[id.index()] = (target, is_kept);
        }
        if let Some(old) = self.spreads.take() {
            let mut spreads = vec![Spread::default(); names.len()];
            for (filtered, spread) in filtered_rows.iter().zip(&old) {
                spreads[filtered.row()].merge(spread)?;
            }
            self.spreads = Some(spreads);
        }
        (self.names, self.keys) = (names, None);
        self.adopt(tree)
    }
}
