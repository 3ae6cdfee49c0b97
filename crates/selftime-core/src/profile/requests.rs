//! The requests among distributed spans, by kind, so that two recordings with different traffic can
//! be compared. A request is a root span with all under it, and its kind is the root's row.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::rebuild::filtered;
use super::{FilteredRow, NodeId, Profile, Spread, Tree};
use crate::base::error::Result;
use crate::base::ids::RowId;
use crate::base::limits;
use crate::base::names::Names;

/// With more paths than this in all kinds together, the names must hold ids, and no kind is kept.
pub const MOST_REQUEST_PATHS: usize = 100_000;
/// A kind takes about as much memory as so many paths.
pub const PATHS_FOR_A_KIND: usize = 50;

/// All the requests of one kind.
#[derive(Clone, Default)]
pub struct RequestKind {
    pub requests: u64,
    /// Their sum; 0 where a filter leaves the root out.
    pub duration: u64,
    pub tree: Tree,
    /// Of each request: the self time of all its spans, and its duration.
    pub whole: Spread,
    /// Of each request that has the row: the row's self time and total time in it. A filter on a
    /// saved profile cannot reshape these, so they hold only while their sums are the tree's.
    pub by_row: BTreeMap<RowId, Spread>,
}

impl RequestKind {
    /// A sum over its requests as the mean of one, rounded.
    pub fn mean(&self, sum: u64) -> u64 {
        self.mean_of_wide(sum.into())
    }

    fn mean_of_wide(&self, sum: u128) -> u64 {
        let requests = u128::from(self.requests.max(1));
        ((sum + requests / 2) / requests).try_into().unwrap_or(u64::MAX)
    }

    /// Adds its mean request to `tree`, where a call counts as `parts_of_a_call`. A row that is not
    /// there has nothing to show, and is passed over.
    pub fn add_mean(
        &self,
        tree: &mut Tree,
        parts_of_a_call: u64,
        row_there: &dyn Fn(RowId) -> Option<RowId>,
    ) -> Result<()> {
        let mut node_there = vec![NodeId::ROOT; self.tree.len()];
        for id in self.tree.ids() {
            let (node, parent) = (self.tree[id], node_there[self.tree[id].parent.index()]);
            let Some(row) = row_there(node.row) else {
                node_there[id.index()] = parent;
                continue;
            };
            let (own, calls) =
                (tree.child(parent, row)?, u128::from(node.calls) * u128::from(parts_of_a_call));
            tree.add_to(own, self.mean_of_wide(calls), self.mean(node.self_time))?;
            tree.add_critical(own, self.mean(self.tree.critical(id)))?;
            node_there[id.index()] = own;
        }
        Ok(())
    }
}

/// It has rows of its own, since a kind's row may be hidden from the profile.
#[derive(Clone, Default)]
pub struct Requests {
    keys: Names<RowId>,
    kinds: BTreeMap<RowId, RequestKind>,
    paths: usize,
    count: u64,
    /// Made by the first comparison, which borrows it.
    one_of_each: OnceLock<Box<Profile>>,
}

impl Requests {
    /// `count` requests with more than [`MOST_REQUEST_PATHS`].
    pub fn too_varied(count: u64) -> Self {
        Self { count, paths: MOST_REQUEST_PATHS + 1, ..Self::default() }
    }

    /// What a call tree of spans tells: the sums of each kind, but not how its requests differ.
    pub(crate) fn of_tree(tree: &Tree, keys: &Names<RowId>) -> Result<Self> {
        let roots = tree.ids().filter(|&id| tree[id].parent == NodeId::ROOT).collect::<Vec<_>>();
        if tree.len() - 1 + PATHS_FOR_A_KIND * roots.len() > MOST_REQUEST_PATHS {
            return Ok(Self::too_varied(
                roots.iter().fold(0, |sum, &id| tree[id].calls.saturating_add(sum)),
            ));
        }
        let mut kinds = BTreeMap::<RowId, RequestKind>::new();
        // By node: its kind, and its node in the tree of that.
        let mut places = vec![(RowId(0), NodeId::ROOT); tree.len()];
        for id in tree.ids() {
            let node = tree[id];
            let is_root = node.parent == NodeId::ROOT;
            let (row, parent) =
                if is_root { (node.row, NodeId::ROOT) } else { places[node.parent.index()] };
            let kind = kinds.entry(row).or_default();
            let own = kind.tree.child(parent, node.row)?;
            kind.tree.add_from(own, tree, id)?;
            kind.requests += if is_root { node.calls } else { 0 };
            // The critical path is as long as its root.
            kind.duration = limits::add(kind.duration, tree.critical(id))?;
            places[id.index()] = (row, own);
        }
        let mut requests = Self::default();
        kinds.iter().try_for_each(|(&row, kind)| requests.add(row, kind, keys)).map(|()| requests)
    }

    /// How many there are of all kinds.
    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn is_too_varied(&self) -> bool {
        self.paths > MOST_REQUEST_PATHS
    }

    /// What the rows of the kinds stand for, as the keys of a profile's rows do.
    pub fn keys(&self) -> &Names<RowId> {
        &self.keys
    }

    pub fn kinds(&self) -> &BTreeMap<RowId, RequestKind> {
        &self.kinds
    }

    /// Adds requests of the kind `row`. Their rows refer to `keys`.
    pub fn add(&mut self, row: RowId, more: &RequestKind, keys: &Names<RowId>) -> Result<()> {
        self.count = limits::add(self.count, more.requests)?;
        if self.is_too_varied() || more.requests == 0 {
            return Ok(());
        }
        let kind = self.kinds.entry(self.keys.intern(keys.bytes(row))?).or_default();
        self.paths += if kind.requests == 0 { PATHS_FOR_A_KIND } else { 0 };
        let known_paths = kind.tree.len();
        kind.requests += more.requests;
        kind.duration = limits::add(kind.duration, more.duration)?;
        kind.whole.merge(&more.whole)?;
        for (&row, spread) in &more.by_row {
            kind.by_row.entry(self.keys.intern(keys.bytes(row))?).or_default().merge(spread)?;
        }
        let mut node_here = vec![NodeId::ROOT; more.tree.len()];
        for id in more.tree.ids() {
            let (node, row) = (more.tree[id], self.keys.intern(keys.bytes(more.tree[id].row))?);
            let own = kind.tree.child(node_here[node.parent.index()], row)?;
            kind.tree.add_from(own, &more.tree, id)?;
            node_here[id.index()] = own;
        }
        self.paths += kind.tree.len() - known_paths;
        if self.is_too_varied() {
            *self = Self::too_varied(self.count);
        }
        Ok(())
    }

    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.one_of_each.take();
        if other.is_too_varied() {
            *self = Self::too_varied(limits::add(self.count, other.count)?);
        }
        other.kinds.iter().try_for_each(|(&row, kind)| self.add(row, kind, &other.keys))
    }

    /// As `Profile::refilter` does to the profile. `filtered_rows` is by row of `old`, and refers to
    /// `new`.
    pub(super) fn refiltered(
        self,
        [old, new]: [&Names<RowId>; 2],
        filtered_rows: &[FilteredRow],
        has_focus: bool,
    ) -> Result<Self> {
        if self.is_too_varied() {
            return Ok(self);
        }
        let mut keys = new.clone();
        let rows = self.keys.ids().map(|row| match old.find(self.keys.bytes(row)) {
            Some(row) => Ok(filtered_rows[row]),
            None => keys.intern(self.keys.bytes(row)).map(FilteredRow::shown),
        });
        let (rows, mut requests) = (rows.collect::<Result<Vec<_>>>()?, Self::default());
        for (row, kind) in self.kinds {
            let counts_root = !rows[row].is_hidden() && (rows[row].is_focused() || !has_focus);
            let mut by_row = BTreeMap::<RowId, Spread>::new();
            for (&row, spread) in &kind.by_row {
                by_row.entry(rows[row].row()).or_default().merge(spread)?;
            }
            let tree = filtered(&kind.tree, &rows, has_focus)?;
            let duration = if counts_root { kind.duration } else { 0 };
            requests.add(
                rows[row].row(),
                &RequestKind { duration, tree, by_row, ..kind },
                &keys,
            )?;
        }
        Ok(requests)
    }

    /// Puts each path's critical time in the place of its self time.
    pub(super) fn weigh_by_critical_path(&mut self) {
        self.one_of_each.take();
        self.kinds.values_mut().for_each(|kind| kind.tree.weigh_by_critical_path());
    }
}

impl Profile {
    /// This profile as if it had one mean request of each kind.
    #[doc(hidden)]
    pub fn one_request_of_each_kind(&self) -> Result<&Self> {
        let Some(requests) = self.details.requests() else { return Ok(self) };
        if let Some(made) = requests.one_of_each.get() {
            return Ok(made);
        }
        let (keys, mut tree) = (self.figures.row_names().keys(), Tree::default());
        for kind in requests.kinds.values() {
            kind.add_mean(&mut tree, 1, &|row| keys.find(requests.keys.bytes(row)))?;
        }
        let mut made = self.clone();
        made.details.drop_spreads();
        made.adopt(tree)?;
        Ok(requests.one_of_each.get_or_init(|| Box::new(made)))
    }
}
