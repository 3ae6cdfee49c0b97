//! The call tree: an arena in which parents come before their children.

use std::hash::BuildHasher;
use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::Origin;
use crate::base::error::Result;
use crate::base::ids::RowId;
use crate::base::limits::{self, TREE_NODES};
use crate::base::names::Names;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(u32);

impl NodeId {
    /// Above the outermost calls. It has no function and no time of its own.
    pub const ROOT: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One path of calls.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub parent: NodeId,
    pub row: RowId,
    pub calls: u64,
    pub self_time: u64,
}

/// What one track, or a stretch of it, has added to a tree.
#[derive(Clone, Debug)]
pub struct TrackPaths {
    pub origin: Arc<Origin>,
    /// Each with its calls and its self time.
    pub paths: Vec<(NodeId, u64, u64)>,
}

#[derive(Clone, Debug)]
pub struct Tree {
    nodes: Vec<Node>,
    /// By node.
    path_hashes: Vec<u32>,
    /// By node, the time on the critical path. It may end early, and is empty without spans.
    critical: Vec<u64>,
    by_path: HashTable<NodeId>,
    /// Empty unless tracks were asked for. Past the limit on paths, some are missing.
    tracks: Vec<TrackPaths>,
    track_path_count: usize,
    /// Nobody has asked for it, so outgrowing the limit spoils the tree and fails nothing else.
    is_optional: bool,
    is_spoilt: bool,
}

impl Default for Tree {
    fn default() -> Self {
        let root = Node { parent: NodeId::ROOT, row: RowId(u32::MAX), calls: 0, self_time: 0 };
        Self {
            nodes: vec![root],
            path_hashes: vec![RandomState::default().hash_one(()) as u32],
            critical: Vec::new(),
            by_path: HashTable::new(),
            tracks: Vec::new(),
            track_path_count: 0,
            is_optional: false,
            is_spoilt: false,
        }
    }
}

impl Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl IndexMut<NodeId> for Tree {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.index()]
    }
}

/// An odd number with well-mixed bits: 2^64 over the golden ratio.
const SPREAD: u64 = 0x9E37_79B9_7F4A_7C15;

fn widened(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(SPREAD)
}

/// A node with the hash of its whole path. A child's hash follows from that alone, so the processor
/// can look for many paths at once, without waiting for each parent to come from memory.
#[derive(Clone, Copy)]
pub struct HashedNode {
    pub node: NodeId,
    hash: u32,
}

/// A node as a depth-first pass meets it. The outermost calls have depth 0.
#[derive(Clone, Copy, Debug)]
pub struct Visit {
    pub id: NodeId,
    pub depth: usize,
}

impl Tree {
    pub fn new(is_optional: bool) -> Self {
        Self { is_optional, ..Self::default() }
    }

    /// This tree, unless it has outgrown the limit.
    pub fn whole(&self) -> Result<&Self> {
        if self.is_spoilt { Err(TREE_NODES.exceeded()) } else { Ok(self) }
    }

    /// Frees the paths of a tree that has outgrown the limit.
    pub fn shed(&mut self) {
        if self.is_spoilt {
            *self = Self { is_spoilt: true, ..Self::new(true) };
        }
    }

    /// The number of nodes, the root included.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Every node but the root, parents first.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (1..self.nodes.len() as u32).map(NodeId)
    }

    pub fn hashed(&self, node: NodeId) -> HashedNode {
        HashedNode { node, hash: self.path_hashes[node.index()] }
    }

    /// The path `parent` and then `row`, made if it is new.
    #[inline]
    pub fn child(&mut self, parent: NodeId, row: RowId) -> Result<NodeId> {
        Ok(self.hashed_child(self.hashed(parent), row)?.node)
    }

    #[inline(always)]
    pub fn hashed_child(&mut self, parent: HashedNode, row: RowId) -> Result<HashedNode> {
        let hash = parent.hash.wrapping_add(row.0.wrapping_mul(SPREAD as u32));
        let hash = hash.wrapping_mul((SPREAD >> 32) as u32).rotate_left(15);
        let is_it = |&id: &NodeId| (self[id].parent, self[id].row) == (parent.node, row);
        let node = match self.by_path.find(widened(hash), is_it) {
            Some(&node) => node,
            None => self.insert(parent.node, row, hash)?,
        };
        Ok(HashedNode { node, hash })
    }

    #[cold]
    fn insert(&mut self, parent: NodeId, row: RowId, hash: u32) -> Result<NodeId> {
        if self.is_optional && self.nodes.len() > TREE_NODES.most {
            self.is_spoilt = true;
            return Ok(NodeId::ROOT);
        }
        TREE_NODES.check(self.nodes.len())?;
        let Self { nodes, path_hashes, by_path, .. } = self;
        let id = NodeId(nodes.len() as u32);
        limits::reserve(nodes, 1)?;
        limits::reserve(path_hashes, 1)?;
        nodes.push(Node { parent, row, calls: 0, self_time: 0 });
        path_hashes.push(hash);
        let hash = |id: &NodeId| widened(path_hashes[id.index()]);
        by_path.try_reserve(1, hash).map_err(|_| limits::out_of_memory())?;
        by_path.insert_unique(hash(&id), id, hash);
        Ok(id)
    }

    pub fn add_to(&mut self, id: NodeId, calls: u64, self_time: u64) -> Result<()> {
        let node = &mut self[id];
        node.calls = limits::add(node.calls, calls)?;
        node.self_time = limits::add(node.self_time, self_time)?;
        Ok(())
    }

    pub fn critical(&self, id: NodeId) -> u64 {
        self.critical.get(id.index()).copied().unwrap_or(0)
    }

    pub fn add_critical(&mut self, id: NodeId, time: u64) -> Result<()> {
        if time > 0 {
            limits::lengthen(&mut self.critical, id.index() + 1, 0)?;
            self.critical[id.index()] = limits::add(self.critical(id), time)?;
        }
        Ok(())
    }

    /// Adds to `id` all the figures of the path `theirs` of `other`.
    pub(super) fn add_from(&mut self, id: NodeId, other: &Self, theirs: NodeId) -> Result<()> {
        self.add_to(id, other[theirs].calls, other[theirs].self_time)?;
        self.add_critical(id, other.critical(theirs))
    }

    /// Puts each path's critical time in the place of its self time.
    pub(super) fn weigh_by_critical_path(&mut self) {
        for id in self.ids() {
            self[id].self_time = self.critical(id);
        }
    }

    /// Adds the paths of `other`, whose rows `row_here` translates. Returns where each one went.
    pub fn absorb(&mut self, other: &Self, row_here: &[RowId]) -> Result<Vec<NodeId>> {
        self.is_spoilt |= other.is_spoilt;
        let mut id_here = vec![NodeId::ROOT; other.len()];
        for id in other.ids() {
            let node = other[id];
            id_here[id.index()] = self.child(id_here[node.parent.index()], row_here[node.row])?;
            self.add_from(id_here[id.index()], other, id)?;
        }
        for TrackPaths { origin, paths } in &other.tracks {
            self.note_track(origin, paths.iter().map(|it| (id_here[it.0.index()], it.1, it.2)));
        }
        Ok(id_here)
    }

    /// Adds a tree with the same rows, all of which is from one track, and leaves that empty.
    pub fn take_track(&mut self, part: &mut Self, origin: &Arc<Origin>) -> Result<()> {
        let part = std::mem::replace(part, Self::new(part.is_optional));
        (self.is_optional, self.is_spoilt) = (part.is_optional, self.is_spoilt || part.is_spoilt);
        let mut paths = vec![(NodeId::ROOT, 0, 0)];
        for node in &part.nodes[1..] {
            let id = self.child(paths[node.parent.index()].0, node.row)?;
            self.add_to(id, node.calls, node.self_time)?;
            paths.push((id, node.calls, node.self_time));
        }
        self.note_track(origin, paths.into_iter().filter(|it| it.1 > 0 || it.2 > 0));
        Ok(())
    }

    fn note_track(
        &mut self,
        origin: &Arc<Origin>,
        paths: impl Iterator<Item = (NodeId, u64, u64)>,
    ) {
        let paths: Vec<_> = paths.collect();
        if !paths.is_empty() && self.track_path_count + paths.len() <= TREE_NODES.most {
            self.track_path_count += paths.len();
            self.tracks.push(TrackPaths { origin: Arc::clone(origin), paths });
        }
    }

    /// In no particular order, and maybe several for one track.
    pub fn tracks(&self) -> &[TrackPaths] {
        &self.tracks
    }

    /// By node: `own` summed over it and everything below it.
    pub fn sums(&self, own: impl Fn(NodeId) -> u64) -> Vec<u64> {
        let mut sums = vec![0u64; self.len()];
        for id in self.ids().rev() {
            sums[id.index()] = sums[id.index()].saturating_add(own(id));
            let parent = self[id].parent.index();
            sums[parent] = sums[parent].saturating_add(sums[id.index()]);
        }
        sums
    }

    /// By node: its time with that of its callees.
    pub fn totals(&self) -> Vec<u64> {
        self.sums(|id| self[id].self_time)
    }

    /// The nodes that hold a call, some time or some `weight`, depth first. Siblings go by falling
    /// weight, then by name, so the order does not depend on how the tree was built.
    pub fn depth_first(&self, names: &Names<RowId>, weight: impl Fn(NodeId) -> u64) -> Vec<Visit> {
        let contents =
            self.sums(|id| self[id].calls | self[id].self_time | self.critical(id) | weight(id));
        let mut siblings: Vec<_> = self.ids().filter(|id| contents[id.index()] > 0).collect();
        drop(contents);
        siblings.sort_unstable_by(|&a, &b| {
            let by_parent = self[a].parent.0.cmp(&self[b].parent.0);
            let by_name = || names.bytes(self[a].row).cmp(names.bytes(self[b].row));
            by_parent.then_with(|| weight(b).cmp(&weight(a))).then_with(by_name)
        });
        let mut first_child = vec![u32::MAX; self.len()];
        for (index, &id) in siblings.iter().enumerate().rev() {
            first_child[self[id].parent.index()] = index as u32;
        }

        let mut visits = Vec::with_capacity(siblings.len());
        // For each node of the present path: its next child, as a place in `siblings`.
        let mut path = vec![(NodeId::ROOT, first_child[0])];
        while let Some((parent, next)) = path.last_mut() {
            match siblings.get(*next as usize).filter(|&&id| self[id].parent == *parent) {
                Some(&id) => {
                    *next += 1;
                    visits.push(Visit { id, depth: path.len() - 1 });
                    path.push((id, first_child[id.index()]));
                }
                None => drop(path.pop()),
            }
        }
        visits
    }

    /// The nodes depth first, each with the time that it takes up in a flame graph.
    pub fn laid_out(&self, names: &Names<RowId>) -> impl Iterator<Item = (Visit, Range<u64>)> {
        let (totals, mut next_start) = (self.totals(), 0);
        self.depth_first(names, |_| 0).into_iter().map(move |visit| {
            let start = next_start;
            next_start += self[visit.id].self_time;
            (visit, start..start + totals[visit.id.index()])
        })
    }

    /// The rows of a path, innermost first.
    pub fn rows_upward(&self, id: NodeId) -> impl Iterator<Item = RowId> {
        std::iter::successors(Some(id), |&id| Some(self[id].parent))
            .take_while(|&id| id != NodeId::ROOT)
            .map(|id| self[id].row)
    }
}
