//! Spans whose resource comes later in the file. Past a few of them, they wait on disk.

use selftime_core::base::error::Result;
use selftime_core::base::ids::SymbolId;
use selftime_core::base::names::Names;
use selftime_core::order::{Span, Spill};

#[derive(Default)]
pub(super) struct Waiting {
    /// What the symbols of the waiting spans stand for.
    pub symbols: Names<SymbolId>,
    spans: Spill,
}

impl Waiting {
    pub fn add(&mut self, span: Span) -> Result<()> {
        self.spans.append(&[span])
    }

    pub fn is_empty(&self) -> bool {
        self.spans.end() == 0
    }

    pub fn for_each(self, mut visit: impl FnMut(Span) -> Result<()>) -> Result<()> {
        const AT_ONCE: usize = 1024;
        let (count, mut spans) = (self.spans.end() as usize / size_of::<Span>(), Vec::new());
        for first in (0..count).step_by(AT_ONCE) {
            let offset = (first * size_of::<Span>()) as u64;
            self.spans.read(offset, AT_ONCE.min(count - first), &mut spans)?;
            spans.iter().copied().try_for_each(&mut visit)?;
        }
        Ok(())
    }
}
