//! The spread of a function's calls: a mergeable histogram whose percentiles are within 1%.

use crate::base::error::Result;
use crate::base::limits;

/// Each doubling has 64 buckets, so the middle of a bucket is within 1/128 of all its values.
const PRECISION_BITS: u32 = 6;

/// Most functions are called a few times; they never pay for a table of buckets.
const MOST_LOOSE: usize = 32;

#[derive(Clone, Debug, Default)]
pub struct Spread {
    pub self_time: Sketch,
    pub duration: Sketch,
}

impl Spread {
    #[inline(always)]
    pub fn add(&mut self, self_time: u64, duration: u64) {
        self.self_time.add(self_time);
        self.duration.add(duration);
    }

    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.self_time.merge(&other.self_time)?;
        self.duration.merge(&other.duration)
    }
}

#[derive(Clone, Debug)]
pub struct Sketch {
    pub sum: u128,
    pub least: u64,
    pub greatest: u64,
    /// Counts of the buckets from `first_bucket` on. A byte each, so that the tables of thousands
    /// of functions stay in the processor's cache; a count that overflows carries into `loose`.
    table: Vec<u8>,
    first_bucket: u16,
    /// Buckets and counts to add to those of the table, in any order.
    loose: Vec<(u16, u64)>,
}

impl Default for Sketch {
    fn default() -> Self {
        let (table, loose) = Default::default();
        Self { sum: 0, least: u64::MAX, greatest: 0, table, first_bucket: 0, loose }
    }
}

fn bucket_of(value: u64) -> u16 {
    let shift = (value | 1 << PRECISION_BITS).ilog2() - PRECISION_BITS;
    ((u64::from(shift) << PRECISION_BITS) + (value >> shift)) as u16
}

fn middle_of(bucket: u16) -> u64 {
    let shift = u32::from(bucket >> PRECISION_BITS).saturating_sub(1);
    let lowest = (u64::from(bucket) - (u64::from(shift) << PRECISION_BITS)) << shift;
    lowest + (1 << shift >> 1)
}

impl Sketch {
    /// `None` where the parts contradict each other.
    pub fn from_parts(
        sum: u128,
        least: u64,
        greatest: u64,
        loose: Vec<(u16, u64)>,
    ) -> Option<Self> {
        let range = bucket_of(least)..=bucket_of(greatest);
        let count = loose.iter().try_fold(0u64, |count, bucket| count.checked_add(bucket.1))?;
        let is_sound = (count == 0 || least <= greatest)
            && sum <= u128::from(count) * u128::from(greatest)
            && loose.iter().all(|(bucket, count)| range.contains(bucket) && *count > 0);
        is_sound.then(|| Self { sum, least, greatest, loose, ..Self::default() })
    }

    /// The fast path: `add` for each of the values, with what they share done once.
    #[inline(always)]
    pub fn add_all<const N: usize>(&mut self, values: &[u32; N]) {
        self.sum += u128::from(values.iter().map(|&value| u64::from(value)).sum::<u64>());
        self.least =
            self.least.min(values.iter().fold(u32::MAX, |least, &it| least.min(it)).into());
        self.greatest = self.greatest.max(values.iter().fold(0, |most, &it| most.max(it)).into());
        self.widen_table();
        let mut buckets = [0; N];
        for (bucket, &value) in buckets.iter_mut().zip(values) {
            // The exponent of a float and the first bits of its fraction are the bucket.
            let bits =
                (f64::from(value).to_bits() >> (f64::MANTISSA_DIGITS - 1 - PRECISION_BITS)) as u32;
            let first_bits = (f64::MAX_EXP as u32 - 2 + PRECISION_BITS) << PRECISION_BITS;
            *bucket = if value >> PRECISION_BITS == 0 { value } else { bits - first_bits };
        }
        for bucket in buckets.map(|bucket| bucket as u16) {
            let count = &mut self.table[usize::from(bucket - self.first_bucket)];
            *count = count.wrapping_add(1);
            if *count == 0 {
                self.add_loose(bucket, 1 << u8::BITS);
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, value: u64) {
        self.sum += u128::from(value);
        self.least = self.least.min(value);
        self.greatest = self.greatest.max(value);
        let bucket = bucket_of(value);
        match self.table.get_mut(usize::from(bucket.wrapping_sub(self.first_bucket))) {
            Some(count) if *count < u8::MAX => *count += 1,
            _ => self.add_beyond_table(bucket),
        }
    }

    #[cold]
    fn add_beyond_table(&mut self, bucket: u16) {
        if self.table.is_empty() && self.loose.len() < MOST_LOOSE {
            return self.loose.push((bucket, 1));
        }
        self.widen_table();
        self.add_to_table(bucket, &[1]);
    }

    /// Makes the table reach from the least to the greatest value, in whole doublings.
    fn widen_table(&mut self) {
        const WITHIN_DOUBLING: u16 = (1 << PRECISION_BITS) - 1;
        let first = bucket_of(self.least) & !WITHIN_DOUBLING;
        let length = usize::from((bucket_of(self.greatest) | WITHIN_DOUBLING) - first) + 1;
        if length > self.table.len() {
            let old = std::mem::replace(&mut self.table, vec![0; length]);
            let shift = usize::from(self.first_bucket.saturating_sub(first));
            self.table[shift..][..old.len()].copy_from_slice(&old);
            self.first_bucket = first;
        }
    }

    /// Adds `counts` to the buckets from `first` on, which the table must reach.
    fn add_to_table(&mut self, first: u16, counts: &[u8]) {
        let offset = usize::from(first - self.first_bucket);
        let mut any_overflows = false;
        for (cell, &count) in self.table[offset..].iter_mut().zip(counts) {
            *cell = cell.wrapping_add(count);
            any_overflows |= *cell < count;
        }
        for (index, &count) in counts.iter().enumerate().take_while(|_| any_overflows) {
            if self.table[offset + index] < count {
                self.add_loose(first + index as u16, 1 << u8::BITS);
            }
        }
    }

    /// Joins equal buckets before the list grows, which bounds it.
    #[cold]
    fn add_loose(&mut self, bucket: u16, count: u64) {
        if self.loose.len() == self.loose.capacity() {
            join_equal(&mut self.loose);
            self.loose.reserve(self.loose.len());
        }
        self.loose.push((bucket, count));
    }

    /// The buckets that are not empty, rising, with their counts.
    pub fn buckets(&self) -> Vec<(u16, u64)> {
        let table = (self.first_bucket..).zip(self.table.iter().map(|&count| u64::from(count)));
        let mut buckets: Vec<_> = table.filter(|&(_, count)| count > 0).collect();
        buckets.extend(&self.loose);
        join_equal(&mut buckets);
        buckets
    }

    /// As [`buckets`](Self::buckets), with the middle of each.
    pub fn values(&self) -> Vec<(u64, u64)> {
        self.buckets().into_iter().map(|(bucket, count)| (middle_of(bucket), count)).collect()
    }

    /// The number of values in the buckets before `end`.
    fn count_before(&self, end: u16) -> u64 {
        let cells = self.table.iter().take(end.saturating_sub(self.first_bucket).into());
        let in_table: u32 = cells.map(|&count| u32::from(count)).sum();
        let loose = self.loose.iter().map(|&(bucket, count)| if bucket < end { count } else { 0 });
        u64::from(in_table) + loose.sum::<u64>()
    }

    fn count(&self) -> u64 {
        self.count_before(u16::MAX)
    }

    fn merge(&mut self, other: &Self) -> Result<()> {
        limits::add(self.count(), other.count())?;
        self.sum += other.sum;
        self.least = self.least.min(other.least);
        self.greatest = self.greatest.max(other.greatest);
        if !other.table.is_empty() {
            self.widen_table();
            self.add_to_table(other.first_bucket, &other.table);
        }
        other.loose.iter().for_each(|&(bucket, count)| self.add_loose(bucket, count));
        Ok(())
    }

    /// Rounded half up.
    pub fn mean(&self) -> Option<u64> {
        let count = u128::from(self.count());
        (self.sum + count / 2).checked_div(count).map(|mean| mean as u64)
    }

    /// The least value that `percent` of the calls do not exceed. 0 and 100 are exact.
    pub fn percentile(&self, percent: u64) -> Option<u64> {
        let count = u128::from(self.count());
        let rank = (count * u128::from(percent)).div_ceil(100);
        if rank <= 1 || rank == count {
            return (count > 0).then_some(if rank <= 1 { self.least } else { self.greatest });
        }
        // The last bucket with too few values before it, found bit by bit.
        let bucket = (0..=bucket_of(self.greatest | 1).ilog2()).rev().fold(0, |found, bit| {
            let is_short = u128::from(self.count_before(found | 1 << bit)) < rank;
            found | u16::from(is_short) << bit
        });
        Some(middle_of(bucket).max(self.least).min(self.greatest))
    }
}

fn join_equal(buckets: &mut Vec<(u16, u64)>) {
    buckets.sort_unstable_by_key(|&(bucket, _)| bucket);
    buckets.dedup_by(|next, kept| {
        kept.1 += if next.0 == kept.0 { next.1 } else { 0 };
        next.0 == kept.0
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_within_one_percent_however_the_values_are_split() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            // Many values in a narrow range make counts overflow.
            let (count, narrowness) =
                (random.usize(1..4000) >> random.u32(..8) | 1, random.u32(..64));
            let narrowness = if random.bool() { narrowness } else { 61 };
            let mut values: Vec<_> =
                (0..count).map(|_| random.u64(..) >> random.u32(narrowness..64)).collect();
            let [mut whole, mut left, mut right]: [Sketch; 3] = Default::default();
            for &value in &values {
                whole.add(value);
                if random.bool() { left.add(value) } else { right.add(value) }
            }
            left.merge(&right).unwrap();
            assert_eq!(left.buckets(), whole.buckets());
            assert_eq!(whole.count(), count as u64);
            values.sort_unstable();
            for percent in [0, 50, 90, 99, 100] {
                let exact = values[(count * percent).div_ceil(100).max(1) - 1];
                let found = left.percentile(percent as u64).unwrap();
                assert!(found.abs_diff(exact) <= exact / 100, "p{percent}: {found} for {exact}");
            }
        }
    }
}
