//! Gathers the spread of each row's calls. The sketches of thousands of functions outgrow the
//! processor's cache, so a row's calls wait side by side until a visit to its sketches is worth it.

use crate::base::error::Result;
use crate::base::ids::{Id, RowId};
use crate::base::limits;
use crate::base::vectors::widest;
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
        let (Some(count), Some(waiting), Ok(short)) = (
            self.counts.get_mut(row.index()),
            self.waiting.get_mut(row.index()),
            duration.try_into(),
        ) else {
            return self.add_now(row, self_time, duration);
        };
        let place = usize::from(*count) % BATCH;
        (waiting[place], *count) = ([self_time as u32, short], place as u8 + 1);
        if place + 1 == BATCH {
            self.add_batch(row);
        }
        Ok(())
    }

    #[inline(never)]
    fn add_now(&mut self, row: RowId, self_time: u64, duration: u64) -> Result<()> {
        let rows = row.index() + 1;
        limits::lengthen(&mut self.by_row, rows, Spread::default())?;
        self.by_row[row].add(self_time, duration);
        limits::lengthen(&mut self.waiting, rows.min(WAITING_ROWS), [[0; 2]; BATCH])?;
        limits::lengthen(&mut self.counts, rows.min(WAITING_ROWS), 0)
    }

    #[inline(never)]
    fn add_batch(&mut self, row: RowId) {
        let (spread, waiting) = (&mut self.by_row[row], &self.waiting[row]);
        widest(
            #[inline(always)]
            || {
                let [mut self_times, mut durations] = [[0; BATCH]; 2];
                for (place, call) in waiting.iter().enumerate() {
                    [self_times[place], durations[place]] = *call;
                }
                spread.self_time.add_all(&self_times);
                spread.duration.add_all(&durations);
            },
        );
        self.counts[row] = 0;
    }

    pub fn finish(mut self, rows: usize) -> Result<Vec<Spread>> {
        let waiting = self.waiting.iter().zip(self.counts);
        for (spread, (calls, count)) in self.by_row.iter_mut().zip(waiting) {
            for &[self_time, duration] in &calls[..count.into()] {
                spread.add(self_time.into(), duration.into());
            }
        }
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
            let duration = random.u64(..) >> if row == 0 { 62 } else { random.u32(28..64) };
            let self_time = random.u64(..=duration);
            spreads.add(RowId::new(row), self_time, duration).unwrap();
            plain[row].add(self_time, duration);
        }
        let contents = |spread: &Spread| {
            [&spread.self_time, &spread.duration]
                .map(|it| (it.sum, it.least, it.greatest, it.buckets()))
        };
        let waited = spreads.finish(plain.len()).unwrap();
        assert!(waited.iter().map(contents).eq(plain.iter().map(contents)));
    }
}
