//! A call tree with its recursion folded: a call of a function that is already on the path counts
//! there, and what it calls goes beneath that. So no path holds a function twice.

use super::{NodeId, Tree};
use crate::base::error::Result;
use crate::base::ids::RowId;
use crate::base::names::Names;

pub struct Folded {
    pub tree: Tree,
    /// By node of `tree`: the most of its calls that were open at once.
    pub depths: Vec<u32>,
    /// By node of the original: where it went.
    pub places: Vec<NodeId>,
}

/// A folded path that tells at once whether it holds a function.
struct FoldedPath {
    /// Only the first `length` count. The others are kept for the return from a recursive call.
    nodes: Vec<NodeId>,
    length: usize,
    /// By row: where in `nodes` it is, if it is there at all.
    index_of: Vec<usize>,
}

/// How to take one call off a [`FoldedPath`] again.
struct Undo {
    place: NodeId,
    length: usize,
    overwritten: NodeId,
    row: RowId,
    index_of_row: usize,
}

impl FoldedPath {
    fn call(&mut self, row: RowId, tree: &mut Tree) -> Result<Undo> {
        let (length, index_of_row) = (self.length, self.index_of[row]);
        if self.nodes.len() == length {
            self.nodes.push(NodeId::ROOT);
        }
        let overwritten = self.nodes[length];
        if index_of_row >= length || tree[self.nodes[index_of_row]].row != row {
            self.nodes[length] = tree.child(self.nodes[length - 1], row)?;
            self.index_of[row] = length;
        }
        self.length = self.index_of[row] + 1;
        Ok(Undo { place: self.nodes[self.length - 1], length, overwritten, row, index_of_row })
    }

    fn undo(&mut self, undo: &Undo) {
        self.length = undo.length;
        self.nodes[undo.length] = undo.overwritten;
        self.index_of[undo.row] = undo.index_of_row;
    }
}

impl Tree {
    pub fn folded(&self, names: &Names<RowId>) -> Result<Folded> {
        let mut folded = Folded {
            tree: Self::default(),
            depths: vec![0],
            places: vec![NodeId::ROOT; self.len()],
        };
        let mut path =
            FoldedPath { nodes: vec![NodeId::ROOT], length: 1, index_of: vec![0; names.len()] };
        let (mut stack, mut open_calls) = (Vec::<Undo>::new(), Vec::<u32>::new());
        for visit in self.depth_first(names, |_| 0) {
            for undo in stack.drain(visit.depth..).rev() {
                path.undo(&undo);
                open_calls[undo.place.index()] -= 1;
            }
            let node = self[visit.id];
            let undo = path.call(node.row, &mut folded.tree)?;
            let place = undo.place;
            stack.push(undo);
            folded.tree.add_from(place, self, visit.id)?;

            open_calls.resize(folded.tree.len(), 0);
            folded.depths.resize(folded.tree.len(), 0);
            let (open, depth) = (&mut open_calls[place.index()], &mut folded.depths[place.index()]);
            *open += 1;
            *depth = (*open).max(*depth);
            folded.places[visit.id.index()] = place;
        }
        Ok(folded)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_cut_back_to_each_function_that_comes_again() {
        let mut names = Names::<RowId>::default();
        let rows = ["a", "b", "c", "d", "e"].map(|name| names.intern(name.as_bytes()).unwrap());
        let (mut random, mut tree) = (fastrand::Rng::with_seed(26), Tree::default());
        for _ in 0..300 {
            let mut node = NodeId::ROOT;
            for _ in 0..random.usize(1..12) {
                node = tree.child(node, rows[random.usize(..rows.len())]).unwrap();
            }
            tree.add_to(node, 1, 1).unwrap();
        }
        let downward = |tree: &Tree, id| {
            let mut path: Vec<_> = tree.rows_upward(id).collect();
            path.reverse();
            path
        };
        let folded = tree.folded(&names).unwrap();
        for id in tree.ids() {
            let mut expected = Vec::new();
            for row in downward(&tree, id) {
                expected.truncate(expected.iter().take_while(|&&it| it != row).count());
                expected.push(row);
            }
            assert_eq!(downward(&folded.tree, folded.places[id.index()]), expected);
        }
        assert_eq!(folded.tree.totals()[0], 300);
    }
}
