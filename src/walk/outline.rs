//! The calls in a stretch of edges that nest, worked out without a branch. The detail of the walk
//! can then be gathered a call at a time, where it would take a wrong guess at every other edge.

use std::hint::select_unpredictable;

use super::{Edge, FilteredRow};
use crate::base::ids::RowId;
use crate::profile::NodeId;

#[derive(Clone, Copy)]
pub(super) struct Outlined {
    pub row: RowId,
    /// An index into the outline.
    pub caller: u32,
    /// For the user of the outline to fill in.
    pub node: NodeId,
    pub is_open: bool,
    pub entered: u64,
    pub left: u64,
    pub self_time: u64,
}

#[derive(Default)]
pub(super) struct Outline(Vec<Outlined>);

impl Outline {
    /// So many edges keep the outline in the nearest cache.
    pub const MOST_EDGES: usize = 2048;

    /// The calls by start, after one that stands for whatever was running at `clock`, which moves
    /// on to the last edge. Each end must match a start among `edges`.
    #[inline(never)]
    pub fn of(
        &mut self,
        edges: impl Iterator<Item = Edge>,
        filtered_rows: &[FilteredRow],
        clock: &mut u64,
    ) -> &mut [Outlined] {
        let (node, is_open) = (NodeId::ROOT, true);
        let blank =
            Outlined { row: RowId(0), caller: 0, node, is_open, entered: 0, left: 0, self_time: 0 };
        self.0.resize(Self::MOST_EDGES + 2, blank);
        let calls = &mut self.0[..];
        calls[0] = blank;
        let (mut running, mut count, mut before) = (0, 1, *clock);
        for edge in edges {
            let (time, symbol, is_end) = (edge.time, edge.symbol(), edge.is_end());
            let (now, call) = (time as u64, &mut calls[running as usize]);
            call.self_time = call.self_time.wrapping_add(now.wrapping_sub(before));
            (call.left, call.is_open) = (now, !is_end);
            let next = select_unpredictable(is_end, call.caller, count);
            // After an end, this lies past the last call and is never read.
            let row = filtered_rows[symbol].plain_row();
            calls[count as usize] = Outlined { row, caller: running, entered: now, ..blank };
            (running, count, before) = (next, count + u32::from(!is_end), now);
        }
        *clock = before;
        &mut calls[..count as usize]
    }
}
