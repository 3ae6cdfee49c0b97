//! Spans whose resource comes later in the file. Past a few of them, they wait on disk.

use selftime_core::base::error::Result;
use selftime_core::base::ids::SymbolId;
use selftime_core::base::names::Names;
use selftime_core::order::{Span, Spill};

const MOST_IN_MEMORY: usize = 4096;

#[derive(Default)]
pub(super) struct Waiting {
    /// What the symbols of the waiting spans stand for.
    pub symbols: Names<SymbolId>,
    spans: Vec<Span>,
    spill: Spill,
}

impl Waiting {
    pub fn add(&mut self, span: Span) -> Result<()> {
        self.spans.push(span);
        if self.spans.len() == MOST_IN_MEMORY {
            self.spill.append(&self.spans)?;
            self.spans.clear();
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty() && self.spill.end() == 0
    }

    pub fn for_each(mut self, mut visit: impl FnMut(Span) -> Result<()>) -> Result<()> {
        self.spans.drain(..).try_for_each(&mut visit)?;
        for offset in (0..self.spill.end()).step_by(MOST_IN_MEMORY * size_of::<Span>()) {
            self.spill.read(offset, MOST_IN_MEMORY, &mut self.spans)?;
            self.spans.drain(..).try_for_each(&mut visit)?;
        }
        Ok(())
    }
}
