//! Gathers the spread of each row's calls, a batch at a time: in a loop of their own, the cache
//! misses of many calls overlap.

use crate::error::Result;
use crate::limits;
use crate::profile::Spread;

const BATCH: usize = 1024;

#[derive(Default)]
pub(super) struct Spreads {
    by_row: Vec<Spread>,
    /// Row, self time and duration.
    waiting: Vec<(u32, u64, u64)>,
}

impl Spreads {
    #[inline(always)]
    pub fn add(&mut self, row: u32, self_time: u64, duration: u64) -> Result<()> {
        self.waiting.push((row, self_time, duration));
        if self.waiting.len() < BATCH { Ok(()) } else { self.flush() }
    }

    #[inline(never)]
    fn flush(&mut self) -> Result<()> {
        let rows = self.waiting.iter().map(|call| call.0 as usize + 1).max().unwrap_or(0);
        limits::lengthen(&mut self.by_row, rows, Spread::default())?;
        for (row, self_time, duration) in self.waiting.drain(..) {
            self.by_row[row as usize].add(self_time, duration);
        }
        Ok(())
    }

    pub fn finish(mut self, rows: usize) -> Result<Vec<Spread>> {
        self.flush()?;
        limits::lengthen(&mut self.by_row, rows, Spread::default())?;
        Ok(self.by_row)
    }
}
