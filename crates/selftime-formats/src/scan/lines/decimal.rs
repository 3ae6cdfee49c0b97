//! Reads a decimal number backwards from its end, sixteen digits at once.

use wide::u8x16;

use crate::scan::simd::{self, Lanes, POWERS_OF_TEN, sixteen_digits};

/// Digits, and perhaps a decimal mark and more digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Decimal {
    pub start: usize,
    pub value: i64,
    pub has_fraction: bool,
}

/// How many bytes before the end are looked at.
const WINDOW: usize = 48;
const MOST_DIGITS: usize = 19;

/// The number that ends at `end`, times ten to the `exponent`. `None` for whatever needs the plain
/// path: a number that must be rounded or is huge, or one at the very start of the block.
#[inline(always)]
pub(crate) fn decimal_before(block: &[u8], end: usize, mark: u8, exponent: u32) -> Option<Decimal> {
    let bytes = block.get(..end)?.last_chunk::<WINDOW>()?;
    let others = !(Lanes::at(bytes, 16)?.digits() | Lanes::at(bytes, 32)?.digits() << 16);
    let last_run = (others | 1).leading_zeros() as usize;
    let has_fraction = bytes[WINDOW - 1 - last_run] == mark;
    let (count, decimals) = match has_fraction {
        true => ((others << last_run << 1 | 1).leading_zeros() as usize + last_run, last_run),
        false => (last_run, 0),
    };
    if last_run == 0 || count == decimals || last_run > MOST_DIGITS {
        return None;
    }
    let value = Digits::new(count, decimals, exponent)?.read(bytes)?;
    Some(Decimal { start: end - count - usize::from(has_fraction), value, has_fraction })
}

/// Reads numbers that are known to have their digits and their mark where a first one has.
#[derive(Clone, Copy)]
pub(crate) struct Digits {
    after_mark: u8x16,
    all: u8x16,
    count: usize,
    has_mark: bool,
    scale: u64,
}

impl Digits {
    /// Of so many digits, `decimals` of them after a mark. `None` for over nineteen, or if the
    /// number need not be whole once it is scaled.
    #[inline(always)]
    fn new(count: usize, decimals: usize, exponent: u32) -> Option<Self> {
        let scale = *POWERS_OF_TEN.get((exponent as usize).checked_sub(decimals)?)?;
        let (after_mark, has_mark) =
            (last_lanes(if decimals > 0 { decimals } else { count }), decimals > 0);
        (count <= MOST_DIGITS).then(|| Self {
            after_mark,
            all: last_lanes(count),
            count,
            has_mark,
            scale,
        })
    }

    pub fn like(number: &[u8], mark: Option<u8>, exponent: u32) -> Option<Self> {
        let parts: Vec<_> = number.split(|&byte| Some(byte) == mark).collect();
        let is_digits = |part: &&[u8]| !part.is_empty() && part.iter().all(u8::is_ascii_digit);
        let decimals = parts.get(1).map_or(0, |it| it.len());
        Self::new(number.len() + 1 - parts.len(), decimals, exponent)
            .filter(|_| parts.len() <= 2 && parts.iter().all(is_digits))
    }

    /// `None` for a number that is huge, or at the very start of the block.
    #[inline(always)]
    pub fn before(&self, block: &[u8], end: usize) -> Option<i64> {
        self.read(block.get(..end)?.last_chunk()?)
    }

    #[inline(always)]
    fn read(&self, bytes: &[u8; WINDOW]) -> Option<i64> {
        // The digits before the mark are read from one byte further left, which closes its gap.
        let joined = self.after_mark.blend(lanes(bytes, WINDOW - 16), lanes(bytes, WINDOW - 17));
        let mut number = sixteen_digits(joined & self.all);
        if self.count > 16 {
            let leading = lanes(bytes, WINDOW - 32 - usize::from(self.has_mark));
            number += sixteen_digits(leading & last_lanes(self.count - 16)) * 10u64.pow(16);
        }
        number.checked_mul(self.scale)?.try_into().ok()
    }
}

#[inline(always)]
fn lanes(bytes: &[u8], at: usize) -> u8x16 {
    u8x16::new(simd::chunk(bytes, at).copied().unwrap_or_default())
}

/// A mask that keeps the last `count` bytes.
#[inline(always)]
fn last_lanes(count: usize) -> u8x16 {
    const KEEP: [[u8; 16]; 3] = [[0; 16], [0xFF; 16], [0xFF; 16]];
    lanes(KEEP.as_flattened(), count % 32)
}

#[cfg(test)]
mod tests {
    use super::*;
    use selftime_core::base::time::scale_decimal;

    #[test]
    fn a_decimal_is_what_the_plain_path_reads() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut read = 0;
        for _ in 0..20_000 {
            let (lengths, exponent) = ([random.usize(..22), random.usize(..11)], random.u32(..10));
            let [whole, fraction] =
                lengths.map(|length| (0..length).map(|_| random.digit(10)).collect::<String>());
            let number = if random.bool() { whole } else { format!("{whole}.{fraction}") };
            let block = format!("{:WINDOW$}{number}7", "");
            if let Some(found) = decimal_before(block.as_bytes(), block.len() - 1, b'.', exponent) {
                let plain = scale_decimal(number.as_bytes(), exponent).expect(&number);
                assert_eq!((found.start, found.value), (WINDOW, plain.value), "{number}");
                assert!(!plain.was_rounded, "{number}");
                let digits = Digits::like(number.as_bytes(), Some(b'.'), exponent).unwrap();
                assert_eq!(digits.before(block.as_bytes(), block.len() - 1), Some(plain.value));
                read += 1;
            }
        }
        assert!(read > 5000, "{read}");
    }
}
