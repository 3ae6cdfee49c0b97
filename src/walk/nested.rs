//! The walk's fast path, for a log whose calls nest. Whether the next event starts or ends a call
//! is as good as random, and each wrong guess of the processor costs more than the event itself. So
//! this takes the steps of [`Walk`] without a branch, and keeps the innermost calls itself.

use std::hint::select_unpredictable;

use super::stack::{Lent, Tally};
use super::{Call, FilteredRow, Walk};
use crate::base::error::Result;
use crate::base::ids::{Id, RowId, SymbolId};

/// A start or an end.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub time: i64,
    /// The symbol, and below it whether this is an end.
    tag: u32,
    /// Counted from the first of its block.
    pub line: u32,
}

impl Edge {
    #[inline(always)]
    pub fn new(symbol: SymbolId, is_end: bool, time: i64, line: u32) -> Self {
        Self { time, tag: symbol.0 << 1 | u32::from(is_end), line }
    }

    #[inline(always)]
    pub fn symbol(&self) -> SymbolId {
        SymbolId(self.tag >> 1)
    }

    #[inline(always)]
    pub fn is_end(&self) -> bool {
        self.tag & 1 == 1
    }
}

#[derive(Clone, Copy, Default)]
struct Inner {
    symbol: SymbolId,
    /// The row that gets the time, if any does. Under a hidden call it is the caller's.
    running: RowId,
    is_busy: bool,
    /// Of its start, among the edges.
    index: u32,
}

/// Place 0 stands for the walk's own stack; the calls begun since lie above it.
#[derive(Default)]
pub(super) struct Nested(Option<Box<[Inner; 256]>>);

impl Nested {
    /// Takes edges up to the first that needs the plain path: a new symbol, or an end that does not
    /// match a call begun here. Returns their number, and how many of their calls are still open.
    #[inline(never)]
    pub fn take<const IS_FILTERED: bool>(
        &mut self,
        Lent { running, now: last, tallies, filter_clock }: Lent<'_>,
        filtered_rows: &[FilteredRow],
        edges: impl Iterator<Item = Edge>,
    ) -> Result<(usize, usize)> {
        let stack = &mut **self.0.get_or_insert_with(|| Box::new([Inner::default(); 256]));
        let (is_busy, running) = (running.is_some(), running.unwrap_or_default());
        stack[0] = Inner { symbol: SymbolId(u32::MAX), running, is_busy, index: 0 };
        let (mut depth, mut before, mut taken, mut no_row) = (0u8, *last, 0, Tally::default());
        for edge in edges {
            let (time, symbol, is_end) = (edge.time, edge.symbol(), edge.is_end());
            let top = stack[usize::from(depth)];
            let filtered =
                filtered_rows.get(symbol.index()).copied().unwrap_or(FilteredRow::UNKNOWN);
            let row = if IS_FILTERED { filtered.row() } else { filtered.plain_row() };
            let mismatch = (top.symbol.0 ^ symbol.0) & u32::from(is_end).wrapping_neg();
            if mismatch != 0 || depth == u8::MAX || row.index() >= tallies.len() {
                break;
            }
            let (now, is_counted) = if IS_FILTERED {
                filter_clock.pass(time, filtered, is_end)
            } else {
                (time as u64, !is_end)
            };
            let is_hidden = IS_FILTERED && filtered.is_hidden();
            let elapsed = select_unpredictable(top.is_busy, now.wrapping_sub(before), 0);
            tallies[top.running].credit(elapsed)?;
            select_unpredictable(is_hidden, &mut no_row, &mut tallies[row])
                .count(now, is_end, is_counted);
            // After an end, this lands above the top and is never read.
            stack[usize::from(depth) + 1] = Inner {
                symbol,
                running: select_unpredictable(is_hidden, top.running, row),
                is_busy: top.is_busy | !is_hidden,
                index: taken,
            };
            depth = depth + 1 - 2 * u8::from(is_end);
            (before, taken) = (now, taken + 1);
        }
        *last = before;
        Ok((taken as usize, depth.into()))
    }

    /// Moves the `open` calls that [`take`](Self::take) has left onto the walk's stack, and says
    /// which edge began each.
    pub fn hand_over(
        &self,
        walk: &mut Walk,
        filtered_rows: &[FilteredRow],
        open: usize,
    ) -> impl Iterator<Item = (usize, Call)> {
        let calls = self.0.iter().flat_map(move |stack| &stack[1..=open]);
        calls.map(|call| (call.index as usize, walk.adopt(filtered_rows[call.symbol])))
    }
}
