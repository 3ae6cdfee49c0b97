//! Stacks as V8 and Firefox store them: each is a shorter stack and one more function.

use hashbrown::hash_map::Entry;

use super::Samples;
use super::samples::Path;
use crate::base::error::Result;
use crate::base::ids::{SymbolId, TrackId};
use crate::base::limits::{self, SAMPLES_HELD};
use crate::profile::Tally;

#[derive(Clone, Copy, Default)]
pub struct StackEntry {
    /// An index into the same table. One that is not in it ends the stack.
    pub parent: Option<u32>,
    /// `None` for an entry that is no function.
    pub symbol: Option<SymbolId>,
}

/// Takes samples, and follows each entry of their table once: for each track, if rows go by that.
pub struct StackTable<'t> {
    entries: &'t [StackEntry],
    paths: hashbrown::HashMap<u32, Path, foldhash::fast::RandomState>,
    /// The track for which `paths` hold.
    track: TrackId,
    followed: usize,
    pending: Vec<u32>,
    /// The symbol of a function at one of its lines.
    lines: hashbrown::HashMap<(SymbolId, u32), SymbolId, foldhash::fast::RandomState>,
}

impl<'t> StackTable<'t> {
    pub fn new(entries: &'t [StackEntry]) -> Self {
        let (paths, pending, lines) = Default::default();
        Self { entries, paths, track: TrackId(0), followed: 0, pending, lines }
    }

    pub fn has_function(&self, stack: u32) -> bool {
        self.entries.get(stack as usize).is_some_and(|entry| entry.symbol.is_some())
    }

    /// `stack` is an index, or `None` for the empty stack.
    pub fn add(&mut self, to: &mut Samples<'_>, stack: Option<u32>, weight: Tally) -> Result<()> {
        let path = self.follow(to, stack)?;
        to.credit(path, weight)
    }

    /// As [`add`](Self::add), where the function on top was running this line of its file.
    pub fn add_at_line(
        &mut self,
        to: &mut Samples<'_>,
        stack: u32,
        line: u32,
        weight: Tally,
    ) -> Result<()> {
        let Some(&StackEntry { parent, symbol: Some(symbol) }) = self.entries.get(stack as usize)
        else {
            return self.add(to, Some(stack), weight);
        };
        self.lines.try_reserve(1).map_err(|_| limits::out_of_memory())?;
        let symbol = match self.lines.entry((symbol, line)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => *new.insert(to.symbols.at_line(symbol, line)?),
        };
        let callers = self.follow(to, parent)?;
        let path = to.enter(callers, symbol)?;
        to.credit(path, weight)
    }

    fn follow(&mut self, to: &mut Samples<'_>, stack: Option<u32>) -> Result<Path> {
        if self.track != to.track {
            (self.track, self.paths) = (to.track, Default::default());
        }
        let (mut path, mut next) = (to.root(), stack);
        while let Some(index) = next.filter(|&index| (index as usize) < self.entries.len()) {
            if let Some(&known) = self.paths.get(&index) {
                path = known;
                break;
            }
            self.followed += 1;
            SAMPLES_HELD.check(self.followed)?;
            // Until it is known, an entry counts as the empty stack, which ends any cycle.
            self.paths.try_reserve(1).map_err(|_| limits::out_of_memory())?;
            self.paths.insert(index, to.root());
            self.pending.push(index);
            next = self.entries[index as usize].parent;
        }
        while let Some(index) = self.pending.pop() {
            if let Some(symbol) = self.entries[index as usize].symbol {
                path = to.enter(path, symbol)?;
            }
            self.paths.insert(index, path);
        }
        Ok(path)
    }
}
