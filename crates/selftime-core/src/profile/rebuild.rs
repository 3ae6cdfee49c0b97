//! A profile from its call tree alone, which is all that a saved profile stores.

use super::{Details, Figures, FilteredRow, NodeId, Profile, RowNames, Tree};
use crate::base::error::Result;

impl Profile {
    /// The profile whose sums follow from `tree`. `figures` names its rows.
    #[doc(hidden)]
    pub fn of_tree(figures: Figures, tree: Tree) -> Result<Self> {
        let mut profile = Self::new(figures, Details::default());
        profile.adopt(tree)?;
        profile.merge_placeless().map(|()| profile)
    }

    pub(super) fn adopt(&mut self, tree: Tree) -> Result<()> {
        self.figures.sum_up(&tree).map(|()| self.details.set_tree(tree))
    }

    /// Applies `--focus`, `--hide` and `--rename` after the fact, with the result that they have
    /// on the trace. `filtered_rows` is by old row, and refers to `names`.
    #[doc(hidden)]
    pub fn refilter(
        &mut self,
        filtered_rows: &[FilteredRow],
        names: RowNames,
        has_focus: bool,
    ) -> Result<()> {
        self.move_rows(filtered_rows, names, has_focus)?;
        self.merge_placeless()
    }

    pub(super) fn move_rows(
        &mut self,
        filtered_rows: &[FilteredRow],
        names: RowNames,
        has_focus: bool,
    ) -> Result<()> {
        if let Some(requests) = self.details.requests_mut() {
            let keys = [self.figures.row_names().keys(), names.keys()];
            *requests = std::mem::take(requests).refiltered(keys, filtered_rows, has_focus)?;
        }
        let new_rows: Vec<_> = filtered_rows.iter().map(|it| it.row()).collect();
        if has_focus || filtered_rows.iter().any(|it| it.is_hidden()) {
            self.details.drop_parts_of_rows();
        }
        let (old, new) = (self.figures.names(), names.keys());
        self.details.rename_rows(&|name| Some(new.text(new_rows[old.find(name.as_bytes())?])));
        self.details.move_rows(&new_rows, new.len())?;
        let Some(old) = self.details.take_tree() else {
            return self.figures.move_rows(&new_rows, names);
        };
        self.figures.set_rows(names, Vec::new())?;
        self.adopt(filtered(&old, filtered_rows, has_focus)?)
    }
}

pub(super) fn filtered(old: &Tree, filtered_rows: &[FilteredRow], has_focus: bool) -> Result<Tree> {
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
    Ok(tree)
}
