//! Keeps whole calls until the end of the file. Only then is it known which row is the last of its
//! request, after which the request can be forgotten.

use std::collections::HashSet;

use selftime_core::base::error::Result;
use selftime_core::base::ids::{SymbolId, TrackId};
use selftime_core::order::{Kind, Spill};

use super::reading::{NO_REQUEST, Reading, Request};
use super::timeline::has_halved;

const ROWS_AT_ONCE: usize = 4096;

/// A reading without its request.
type Record = [u64; 5];

/// A program that restarts may number its requests from the beginning again.
#[derive(Default)]
pub(super) struct Restarts {
    previous: i64,
    pub count: u64,
}

impl Restarts {
    /// Makes the request of a whole call differ from those of earlier runs.
    #[inline(always)]
    pub fn follow(&mut self, row: &mut Reading) {
        let previous = std::mem::replace(&mut self.previous, row.time);
        self.count += u64::from(has_halved(previous, row.time.saturating_add(row.length)));
        if row.request != NO_REQUEST {
            row.request = row.request.wrapping_add(self.count).max(NO_REQUEST + 1);
        }
    }
}

pub(super) struct Spool {
    records: Spill,
    requests: Spill,
    count: usize,
    memory: usize,
}

impl Spool {
    pub fn new(memory: usize) -> Self {
        let [records, requests] = [memory / 16, memory / 64].map(Spill::holding);
        Self { records, requests, count: 0, memory }
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn push(&mut self, row: &Reading) -> Result<()> {
        let symbols = u64::from(row.symbol.0) << 32 | u64::from(row.name.0);
        let record: Record =
            [row.time as u64, row.length as u64, row.line, symbols, row.track.0.into()];
        self.count += 1;
        self.records.append(&record)?;
        self.requests.append(&[row.request])
    }

    fn pieces(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> + use<> {
        let count = self.count;
        (0..count).step_by(ROWS_AT_ONCE).map(move |first| (first, ROWS_AT_ONCE.min(count - first)))
    }

    /// A bit for each row. Requests too many for the memory are gone through share by share.
    fn last_rows(&mut self) -> Result<Vec<u64>> {
        const BYTES_PER_REQUEST: usize = 32;
        let most = (self.memory / 4 / BYTES_PER_REQUEST).max(1 << 16);
        let (mut bits, mut requests) = (vec![0; self.count.div_ceil(64)], Vec::<Request>::new());
        let mut seen = HashSet::<Request, foldhash::fast::RandomState>::default();
        // Each share is the requests that leave a remainder when divided by a power of two.
        let mut shares = vec![(0, 1)];
        while let Some((remainder, mut divisor)) = shares.pop() {
            seen.clear();
            for (first, count) in self.pieces().rev() {
                self.requests.read((first * size_of::<Request>()) as u64, count, &mut requests)?;
                for (index, &request) in requests.iter().enumerate().rev() {
                    let is_last = request & (divisor - 1) == remainder && seen.insert(request);
                    bits[(first + index) / 64] |= u64::from(is_last) << ((first + index) % 64);
                }
                if seen.len() > most {
                    shares.push((remainder + divisor, 2 * divisor));
                    divisor *= 2;
                    seen.retain(|request| request & (divisor - 1) == remainder);
                }
            }
        }
        Ok(bits)
    }

    /// `visit` gets the rows in their order, and whether each ends its request.
    pub fn replay(mut self, visit: &mut dyn FnMut(&Reading, bool) -> Result<()>) -> Result<()> {
        let last_rows = self.last_rows()?;
        let (mut records, mut requests) = (Vec::<Record>::new(), Vec::<Request>::new());
        for (first, count) in self.pieces() {
            self.records.read((first * size_of::<Record>()) as u64, count, &mut records)?;
            self.requests.read((first * size_of::<Request>()) as u64, count, &mut requests)?;
            for (index, (record, &request)) in (first..).zip(records.iter().zip(&requests)) {
                let [time, length, line, symbols, track] = *record;
                let (time, length, track) = (time as i64, length as i64, TrackId(track as u32));
                let (symbol, name) = (SymbolId((symbols >> 32) as u32), SymbolId(symbols as u32));
                let kind = Kind::Complete;
                let row =
                    Reading { kind, time, length, line, request, track, core: track, symbol, name };
                visit(
                    &row,
                    request != NO_REQUEST && last_rows[index / 64] >> (index % 64) & 1 == 1,
                )?;
            }
        }
        Ok(())
    }
}
