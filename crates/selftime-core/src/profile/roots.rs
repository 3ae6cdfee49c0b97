//! The parts of a call tree under some functions, merged into one tree.

use std::borrow::Cow;

use regex::Regex;

use super::{NodeId, Profile, Tree};
use crate::base::error::Result;

impl Profile {
    /// The call tree or, with `roots`, the paths from the outermost calls of the functions that
    /// match. A match within another stays beneath it, so no time counts twice.
    #[doc(hidden)]
    pub fn tree_under(&self, roots: Option<&Regex>) -> Result<Cow<'_, Tree>> {
        self.tree_under_rows(roots.map(|roots| self.rows_matching(roots)))
    }

    /// Likewise, where `is_root` goes by row.
    #[doc(hidden)]
    pub fn tree_under_rows(&self, is_root: Option<Vec<bool>>) -> Result<Cow<'_, Tree>> {
        let whole = self.call_tree()?;
        let Some(is_root) = is_root else { return Ok(Cow::Borrowed(whole)) };
        let (mut tree, mut places) = (Tree::default(), vec![NodeId::ROOT; whole.len()]);
        for id in whole.ids() {
            let (node, above) = (whole[id], places[whole[id].parent.index()]);
            if above != NodeId::ROOT || is_root[node.row] {
                let place = tree.child(above, node.row)?;
                tree.add_from(place, whole, id)?;
                places[id.index()] = place;
            }
        }
        Ok(Cow::Owned(tree))
    }

    /// By row.
    pub(super) fn rows_matching(&self, pattern: &Regex) -> Vec<bool> {
        let names = self.figures.names();
        names.ids().map(|row| self.figures.is_match(pattern, names.text(row))).collect()
    }
}
