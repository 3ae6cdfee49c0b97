//! A thread's own memory of what a spelling stands for, so that it seldom locks a shared table.

use crate::error::Result;
use crate::names::Names;

/// Past either, the cache starts afresh: names that are this many seldom repeat.
const MOST_ENTRIES: usize = 1 << 16;
const MOST_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Cache {
    spellings: Names,
    values: Vec<u32>,
    bytes: usize,
}

impl Cache {
    #[inline(always)]
    pub fn get(&self, spelling: &[u8]) -> Option<u32> {
        self.values.get(self.spellings.find(spelling)? as usize).copied()
    }

    /// For a spelling that [`get`](Self::get) has not found.
    pub fn insert(&mut self, spelling: &[u8], value: u32) -> Result<u32> {
        if self.values.len() >= MOST_ENTRIES || self.bytes > MOST_BYTES {
            *self = Self::default();
        }
        if spelling.len() < MOST_BYTES {
            self.spellings.intern(spelling)?;
            self.values.push(value);
            self.bytes += spelling.len();
        }
        Ok(value)
    }
}
