//! Xdebug writes a block for each single call, as that ends. Read backwards, the blocks put each
//! caller before its callees, so the whole call tree can be rebuilt.

use selftime_core::base::error::Result;
use selftime_core::base::ids::{Id, RowId, SymbolId};
use selftime_core::base::limits::{self, SAMPLES_HELD, add};
use selftime_core::order::Spill;
use selftime_core::profile::{NodeId, Tree};

/// What it is about, a symbol, and an amount.
type Record = [u64; 3];

/// A call, with its own cost.
const CALL: u64 = 0;
/// So many callees of a call, one after another from the same line.
const CALLEES: u64 = 1;

pub(super) struct Calls {
    records: Spill,
    /// The block that is being read: its row and own cost, and its runs of callees.
    own: Option<(SymbolId, u64)>,
    callees: Vec<(SymbolId, u64)>,
}

impl Calls {
    pub fn new(in_memory: usize) -> Self {
        Self { records: Spill::holding(in_memory), own: None, callees: Vec::new() }
    }

    pub fn add_cost(&mut self, row: SymbolId, cost: u64) -> Result<()> {
        let (_, own) = self.own.get_or_insert((row, 0));
        *own = add(*own, cost)?;
        Ok(())
    }

    pub fn add_callee(&mut self, caller: SymbolId) -> Result<()> {
        self.own.get_or_insert((caller, 0));
        match self.callees.last_mut() {
            Some((last, count)) if *last == caller => *count += 1,
            _ => {
                SAMPLES_HELD.check(self.callees.len())?;
                self.callees.push((caller, 1));
            }
        }
        Ok(())
    }

    pub fn end_block(&mut self) -> Result<()> {
        let Some((row, cost)) = self.own.take() else { return Ok(()) };
        for (caller, count) in self.callees.drain(..).rev() {
            self.records.append::<Record>(&[[CALLEES, caller.index() as u64, count]])?;
        }
        self.records.append::<Record>(&[[CALL, row.index() as u64, cost]])
    }

    /// Its rows are numbered as the symbols are.
    pub fn into_tree(mut self, counts_calls: bool) -> Result<Tree> {
        const AT_ONCE: u64 = 4096;
        const SIZE: u64 = size_of::<Record>() as u64;
        self.end_block()?;
        let (mut tree, mut records) = (Tree::default(), Vec::<Record>::new());
        // The callers, each with the number of its callees that are still to come.
        let (mut waiting, mut parent) = (Vec::<(NodeId, u64)>::new(), NodeId::ROOT);
        let mut end = self.records.end() / SIZE;
        while end > 0 {
            let start = end.saturating_sub(AT_ONCE);
            self.records.read(start * SIZE, (end - start) as usize, &mut records)?;
            for &[kind, symbol, amount] in records.iter().rev() {
                let row = RowId(symbol as u32);
                if kind == CALLEES {
                    SAMPLES_HELD.check(waiting.len())?;
                    limits::reserve(&mut waiting, 1)?;
                    waiting.push((tree.child(parent, row)?, amount));
                    continue;
                }
                let (caller, left) = waiting.pop().unwrap_or((NodeId::ROOT, 1));
                waiting.extend((left > 1).then(|| (caller, left - 1)));
                parent = caller;
                let node = tree.child(parent, row)?;
                tree.add_to(node, counts_calls.into(), amount)?;
            }
            end = start;
        }
        Ok(tree)
    }
}
