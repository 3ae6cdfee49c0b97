//! Adds up a file that has sums by function and by caller.
//!
//! A function's total is the cost of its outermost calls: their own, and that of the calls that
//! they make. What its nested calls cost is a part of that already.

use selftime_core::base::error::Result;
use selftime_core::base::ids::{Id, RowId, SymbolId};
use selftime_core::base::limits::{self, SAMPLES_HELD, add};
use selftime_core::base::names::Names;
use selftime_core::profile::{Figures, Sums};

use super::cycles::cycles;
use super::names::Site;
use crate::samples::Map;

/// A cost, apart for what surely counts once and for what may count again at each level of a
/// recursion.
#[derive(Clone, Copy, Default)]
struct Inclusive {
    outermost: u64,
    nested: u64,
}

impl Inclusive {
    /// Over a deep recursion the nested sum may pass 64 bits. It is capped in the end.
    fn add(&mut self, cost: u64, is_nested: bool) {
        let sum = if is_nested { &mut self.nested } else { &mut self.outermost };
        *sum = sum.saturating_add(cost);
    }
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// Which symbol's `function_total` bounds it. `None`: the symbol is no row.
    function: Option<SymbolId>,
    own: u64,
    calls: u64,
    inclusive: Inclusive,
    /// Over all lines, if the symbol is that of a function.
    function_total: u64,
    /// One function that stands for all that call each other, where their calls are not marked.
    cycle: Option<usize>,
}

#[derive(Default)]
pub(super) struct Graph {
    /// By symbol.
    nodes: Vec<Node>,
    /// By caller and callee: the calls and their cost.
    edges: Map<[SymbolId; 2], (u64, Inclusive)>,
    /// Whether the file tells nested calls from outermost ones.
    has_marks: bool,
}

impl Graph {
    #[inline]
    fn include(&mut self, site: Site, cost: u64) -> Result<&mut Node> {
        let length = site.row.index().max(site.function.index()) + 1;
        limits::lengthen(&mut self.nodes, length, Node::default())?;
        if !site.is_nested {
            let total = &mut self.nodes[site.function].function_total;
            *total = total.saturating_add(cost);
        }
        let node = &mut self.nodes[site.row];
        node.function = Some(site.function);
        node.inclusive.add(cost, site.is_nested);
        Ok(node)
    }

    #[inline]
    pub fn add_cost(&mut self, site: Site, cost: u64) -> Result<()> {
        let node = self.include(site, cost)?;
        node.own = add(node.own, cost)?;
        Ok(())
    }

    pub fn add_calls(&mut self, caller: Site, callee: Site, count: u64, cost: u64) -> Result<()> {
        // A writer that does not mark nested calls has their cost in the function's own lines.
        let is_unmarked = caller.function == callee.function && !callee.is_nested;
        self.has_marks |= callee.is_nested;
        let is_within = caller.is_nested && callee.is_nested;
        self.include(caller, if is_unmarked || is_within { 0 } else { cost })?;
        let node = self.include(callee, 0)?;
        node.calls = add(node.calls, count)?;
        SAMPLES_HELD.check(self.edges.len())?;
        self.edges.try_reserve(1).map_err(|_| limits::out_of_memory())?;
        let (calls, inclusive) = self.edges.entry([caller.row, callee.row]).or_default();
        *calls += count;
        inclusive.add(cost, is_within);
        Ok(())
    }

    pub fn has_calls(&self) -> bool {
        !self.edges.is_empty()
    }

    /// Without marks, functions that call each other count each level of their recursion anew.
    /// This holds their totals to what their whole cycle costs.
    pub fn bound_cycles(&mut self) {
        if self.has_marks {
            return;
        }
        let function = |row: SymbolId| self.nodes[row].function.unwrap_or(row).index();
        let edges: Vec<_> = self.edges.keys().map(|rows| rows.map(function)).collect();
        let cycle_of = cycles(self.nodes.len(), &edges);
        let mut costs = vec![0u64; self.nodes.len()];
        let own = self.nodes.iter().filter_map(|node| Some((node.function?.index(), node.own)));
        let outward =
            edges.iter().zip(self.edges.values()).filter_map(|(&[from, to], (_, cost))| {
                (cycle_of[from] != cycle_of[to]).then_some((from, cost.outermost))
            });
        for (function, cost) in own.chain(outward) {
            costs[cycle_of[function]] = costs[cycle_of[function]].saturating_add(cost);
        }
        let mut sizes = vec![0usize; self.nodes.len()];
        cycle_of.iter().for_each(|&cycle| sizes[cycle] += 1);
        for (node, cycle) in self.nodes.iter_mut().zip(cycle_of) {
            node.cycle = (sizes[cycle] > 1).then_some(cycle);
            node.function_total = node.function_total.min(costs[cycle]);
        }
    }

    pub fn add_to(&self, figures: &mut Figures, symbols: &Names<SymbolId>) -> Result<()> {
        let covered = self.nodes.iter().try_fold(0, |sum, node| add(sum, node.own))?;
        let cycle_of = |row: SymbolId| self.nodes[self.nodes[row].function?].cycle;
        let mut rows = Vec::<Option<RowId>>::new();
        for (symbol, node) in symbols.ids().zip(&self.nodes) {
            let Some(function) = node.function else {
                rows.push(None);
                continue;
            };
            // A line may run in nested calls alone.
            let total = node.inclusive.outermost.max(node.inclusive.nested);
            let total = total.min(self.nodes[function].function_total).min(covered);
            // What nobody calls is where the program or a thread began.
            let is_root = self.has_calls() && node.calls == 0 && function == symbol && total > 0;
            let calls = if is_root { 1 } else { node.calls };
            let sums = Sums { self_time: node.own, total, calls, ..Sums::default() };
            let row = figures.add_sums(symbols.bytes(symbol), sums)?;
            if is_root {
                figures.add_edge((None, row), [1, total])?;
            }
            figures.bounded.rows.extend(cycle_of(symbol).map(|_| row));
            rows.push(Some(row));
        }
        for (&[caller, callee], &(calls, Inclusive { outermost, nested })) in &self.edges {
            let may_nest = cycle_of(caller).is_some() && cycle_of(caller) == cycle_of(callee);
            if let Some(callee) = rows[callee] {
                figures.bounded.edges.extend(may_nest.then_some((rows[caller], callee)));
                let cost = if outermost > 0 { outermost } else { nested };
                figures.add_edge((rows[caller], callee), [calls, cost.min(covered)])?;
            }
        }
        Ok(())
    }
}
