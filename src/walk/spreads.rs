//! Gathers the spread of each row's calls. The sketches of thousands of functions outgrow the
//! processor's cache, so a row's calls wait side by side until a visit to its sketches is worth it.

use crate::base::error::Result;
use crate::base::ids::{Id, RowId};
use crate::base::limits;
use crate::profile::Spread;

const BATCH: usize = 64;

/// Later rows have no room to wait in, which bounds that room at 8 MB.
const WAITING_ROWS: usize = 1 << 14;

#[derive(Default)]
pub(super) struct Spreads {
    by_row: Vec<Spread>,
    /// By row: self times and durations, and how many of them there are.
    waiting: Vec<[[u32; 2]; BATCH]>,
    counts: Vec<u8>,
}

impl Spreads {
    #[inline(always)]
    pub fn add(&mut self, row: RowId, self_time: u64, duration: u64) -> Result<()> {
        let row = row.index();
        match self.counts.get_mut(row) {
            Some(count) if usize::from(*count) < BATCH && duration <= u32::MAX.into() => {
                self.waiting[row][usize::from(*count)] = [self_time as u32, duration as u32];
                *count += 1;
                Ok(())
            }
            _ => self.add_now(row, self_time, duration),
        }
    }

    #[inline(never)]
    fn add_now(&mut self, row: usize, self_time: u64, duration: u64) -> Result<()> {
        limits::lengthen(&mut self.by_row, row + 1, Spread::default())?;
        self.by_row[row].add(self_time, duration);
        if row < WAITING_ROWS {
            limits::lengthen(&mut self.waiting, row + 1, [[0; 2]; BATCH])?;
            limits::lengthen(&mut self.counts, row + 1, 0)?;
            self.flush(row);
        }
        Ok(())
    }

    fn flush(&mut self, row: usize) {
        let (spread, count) = (&mut self.by_row[row], std::mem::take(&mut self.counts[row]));
        for &[self_time, duration] in &self.waiting[row][..count.into()] {
            spread.add(self_time.into(), duration.into());
        }
    }

    pub fn finish(mut self, rows: usize) -> Result<Vec<Spread>> {
        (0..self.counts.len()).for_each(|row| self.flush(row));
        limits::lengthen(&mut self.by_row, rows, Spread::default())?;
        Ok(self.by_row)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waiting_changes_nothing() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut spreads, mut plain) =
            (Spreads::default(), vec![Spread::default(); WAITING_ROWS + 1]);
        for _ in 0..5000 {
            let row = [0, 1, WAITING_ROWS - 1, WAITING_ROWS][random.usize(..4)];
            let duration = random.u64(..) >> if row == 0 { 40 } else { random.u32(28..64) };
            let self_time = random.u64(..=duration);
            spreads.add(RowId::new(row), self_time, duration).unwrap();
            plain[row].add(self_time, duration);
        }
        let contents = |spread: &Spread| {
            [&spread.self_time, &spread.duration].map(|it| (it.sum, it.buckets()))
        };
        let waited = spreads.finish(plain.len()).unwrap();
        assert!(waited.iter().map(contents).eq(plain.iter().map(contents)));
    }
}
