//! Reads a decimal number backwards from its end, sixteen digits at once.

use bytemuck::cast;
use wide::{i16x8, i32x4, u8x16, u16x8};

use crate::scan::simd::{self, Lanes, POWERS_OF_TEN};

/// Digits, and perhaps a decimal mark and more digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Decimal {
    pub start: usize,
    pub value: i64,
    pub has_fraction: bool,
}

/// How many bytes before the end are looked at.
const WINDOW: usize = 48;

/// The number that ends at `end`, times ten to the `exponent`. `None` for whatever needs the plain
/// path: a number that must be rounded or is huge, or one at the very start of the block.
#[inline(always)]
pub(crate) fn decimal_before(block: &[u8], end: usize, mark: u8, exponent: u32) -> Option<Decimal> {
    const MOST_DIGITS: usize = 19;
    let bytes = block.get(..end)?.last_chunk::<WINDOW>()?;
    let others = !(Lanes::at(bytes, 16)?.digits() | Lanes::at(bytes, 32)?.digits() << 16);
    let last_run = (others | 1).leading_zeros() as usize;
    let has_fraction = bytes[WINDOW - 1 - last_run] == mark;
    let (count, decimals) = match has_fraction {
        true => ((others << last_run << 1 | 1).leading_zeros() as usize + last_run, last_run),
        false => (last_run, 0),
    };
    let scale = POWERS_OF_TEN.get((exponent as usize).wrapping_sub(decimals))?;
    if last_run == 0 || count == decimals || count > MOST_DIGITS || last_run > MOST_DIGITS {
        return None;
    }
    // The digits before the mark are read from one byte further left, which closes its gap.
    let gap = usize::from(has_fraction);
    let (after_mark, all) = (last_lanes(last_run), last_lanes(count));
    let joined = after_mark.blend(lanes(bytes, WINDOW - 16), lanes(bytes, WINDOW - 17));
    let mut number = sixteen_digits(joined & all);
    if count > 16 {
        let leading = lanes(bytes, WINDOW - 32 - gap) & last_lanes(count - 16);
        number += sixteen_digits(leading) * 10u64.pow(16);
    }
    let value = number.checked_mul(*scale)?.try_into().ok()?;
    Some(Decimal { start: end - count - gap, value, has_fraction })
}

/// Reads numbers that are known to have their digits and their mark where a first one has.
#[derive(Clone, Copy)]
pub(crate) struct Digits {
    after_mark: u8x16,
    all: u8x16,
    scale: i64,
}

impl Digits {
    /// `None` unless `number` is up to sixteen digits, and whole once it is scaled.
    pub fn like(number: &[u8], mark: Option<u8>, exponent: u32) -> Option<Self> {
        let parts: Vec<_> = number.split(|&byte| Some(byte) == mark).collect();
        let is_digits = |part: &&[u8]| !part.is_empty() && part.iter().all(u8::is_ascii_digit);
        let (count, decimals) = (number.len() + 1 - parts.len(), parts.get(1).map(|it| it.len()));
        let scale = *POWERS_OF_TEN.get((exponent as usize).checked_sub(decimals.unwrap_or(0))?)?;
        (parts.len() <= 2 && parts.iter().all(is_digits) && count <= 16).then(|| Self {
            after_mark: last_lanes(decimals.unwrap_or(count)),
            all: last_lanes(count),
            scale: scale as i64,
        })
    }

    #[inline(always)]
    pub fn before(&self, block: &[u8], end: usize) -> Option<i64> {
        let bytes = block.get(..end)?.last_chunk::<17>()?;
        let joined = self.after_mark.blend(lanes(bytes, 1), lanes(bytes, 0));
        (sixteen_digits(joined & self.all) as i64).checked_mul(self.scale)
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

/// A zero byte counts as the digit 0.
#[inline(always)]
fn sixteen_digits(text: u8x16) -> u64 {
    let digits: u16x8 = cast(text & u8x16::splat(0x0F));
    let twos: i16x8 = cast((digits * u16x8::splat(10 << 8 | 1)) >> 8_i32);
    let pairwise = |factor| i16x8::new([factor, 1, factor, 1, factor, 1, factor, 1]);
    let fours: i32x4 = twos.dot(pairwise(100));
    let eights = i16x8::from_i32x8_saturate(cast([fours; 2])).dot(pairwise(10_000));
    let [high, low, ..] = cast::<_, [u32; 4]>(eights).map(u64::from);
    high * 10u64.pow(8) + low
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
                read += 1;
            }
        }
        assert!(read > 5000, "{read}");
    }
}
