//! Symbols for the formats whose frames refer to a table of strings.
//!
//! A few bytes can refer to a long string, so each frame is named once, and the bytes are limited.

use super::Map;
use selftime_core::base::error::Result;
use selftime_core::base::ids::SymbolId;
use selftime_core::base::limits::{NAME_BYTES, NAMES};
use selftime_core::collect::{Frame, SymbolTable};

/// The indices and numbers that a reader makes a frame of. Equal ones give the same frame.
pub(super) type FrameKey = [u64; 6];

pub(super) struct Namer {
    symbols: SymbolTable,
    known: Map<FrameKey, SymbolId>,
    bytes: usize,
}

impl Namer {
    pub fn new(symbols: &SymbolTable) -> Self {
        Self { symbols: symbols.clone(), known: Map::default(), bytes: 0 }
    }

    /// Whether the running line can make a difference to a frame's symbol.
    pub fn minds_lines(&self) -> bool {
        self.symbols.wants_lines() || !self.symbols.attributes().is_empty()
    }

    pub fn find(&self, key: &FrameKey) -> Option<SymbolId> {
        self.known.get(key).copied()
    }

    pub fn add(&mut self, key: FrameKey, frame: &Frame<'_>) -> Result<SymbolId> {
        self.bytes += frame.name.len() + frame.file.len() + frame.object.len();
        NAME_BYTES.check(self.bytes)?;
        NAMES.check(self.known.len())?;
        let symbol = self.symbols.of_frame(frame)?;
        self.known.insert(key, symbol);
        Ok(symbol)
    }
}
