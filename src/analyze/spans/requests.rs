//! Adds each request to the others of its kind.

use std::collections::HashMap;

use selftime_core::base::error::Result;
use selftime_core::base::ids::RowId;
use selftime_core::base::limits;
use selftime_core::base::names::Names;
use selftime_core::profile::{
    MOST_REQUEST_PATHS, NodeId, PATHS_FOR_A_KIND, RequestKind, Requests, Tree,
};

#[derive(Default)]
pub(super) struct RequestTally {
    kinds: Vec<(RowId, RequestKind)>,
    place_of_kind: HashMap<RowId, usize>,
    count: u64,
    /// In all kinds together.
    paths: usize,
    /// The place of the present request's kind, while one is being added.
    present: Option<usize>,
    /// The rows that it has so far, each with its self time and total time in all earlier spans.
    rows: Vec<(RowId, [u64; 2])>,
    /// By row: the number of the last request that had it.
    last_request: Vec<u64>,
}

impl RequestTally {
    pub fn new(rows: usize) -> Result<Self> {
        let mut tally = Self::default();
        limits::lengthen(&mut tally.last_request, rows, 0).map(|()| tally)
    }

    pub fn begin(&mut self, row: RowId) {
        self.count += 1;
        if self.paths <= MOST_REQUEST_PATHS {
            self.present = Some(*self.place_of_kind.entry(row).or_insert_with(|| {
                self.paths += PATHS_FOR_A_KIND;
                self.kinds.push((row, RequestKind::default()));
                self.kinds.len() - 1
            }));
        }
    }

    /// The tree of the present request's kind.
    pub fn tree(&mut self) -> Option<&mut Tree> {
        Some(&mut self.kinds[self.present?].1.tree)
    }

    /// Gives the path of a span under `parent`. `earlier` has the row's self and total time so far.
    pub fn enter(
        &mut self,
        parent: NodeId,
        row: RowId,
        calls: u64,
        earlier: [u64; 2],
    ) -> Result<NodeId> {
        let Some(tree) = self.tree() else { return Ok(NodeId::ROOT) };
        let (length, node) = (tree.len(), tree.child(parent, row)?);
        tree[node].calls += calls;
        self.paths += tree.len() - length;
        if self.paths > MOST_REQUEST_PATHS {
            (self.present, self.kinds, self.place_of_kind, self.rows) = Default::default();
        } else if std::mem::replace(&mut self.last_request[row], self.count) != self.count {
            self.rows.push((row, earlier));
        }
        Ok(node)
    }

    /// `so_far` gives a row's self time and total time, which now hold those of this request.
    pub fn end(&mut self, duration: u64, so_far: impl Fn(RowId) -> [u64; 2]) -> Result<()> {
        let Some(place) = self.present.take() else { return Ok(()) };
        let (kind, mut work) = (&mut self.kinds[place].1, 0);
        for (row, [self_before, total_before]) in self.rows.drain(..) {
            let [self_time, total] = so_far(row);
            kind.by_row.entry(row).or_default().add(self_time - self_before, total - total_before);
            work += self_time - self_before;
        }
        kind.whole.add(work, duration);
        (kind.requests, kind.duration) = (kind.requests + 1, limits::add(kind.duration, duration)?);
        Ok(())
    }

    pub fn finish(self, keys: &Names<RowId>) -> Result<Requests> {
        if self.paths > MOST_REQUEST_PATHS {
            return Ok(Requests::too_varied(self.count));
        }
        let mut requests = Requests::default();
        self.kinds
            .iter()
            .try_for_each(|(row, kind)| requests.add(*row, kind, keys))
            .map(|()| requests)
    }
}
