//! Looking at 8 or 16 bytes at once, for the fast paths. The vector instructions are those that
//! every processor of the target has (SSE2, NEON), so there is nothing to detect.

use bytemuck::cast;
use wide::{i16x8, i32x4, u8x16, u16x8};

pub(crate) const POWERS_OF_TEN: [u64; 10] =
    [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000];

/// Sixteen bytes. Each test gives a mask with bit `i` for byte `i`.
#[derive(Clone, Copy)]
pub(crate) struct Lanes(u8x16);

impl Lanes {
    #[inline(always)]
    pub fn new(bytes: &[u8; 16]) -> Self {
        Self(u8x16::new(*bytes))
    }

    #[inline(always)]
    pub fn at(bytes: &[u8], at: usize) -> Option<Self> {
        chunk(bytes, at).map(Self::new)
    }

    #[inline(always)]
    pub fn equal(self, other: Self) -> u32 {
        self.0.cmp_eq(other.0).move_mask() as u32
    }

    #[inline(always)]
    pub fn bytes_of(self, byte: u8) -> u32 {
        self.equal(Self(u8x16::splat(byte)))
    }

    #[inline(always)]
    pub fn top_bits(self) -> u32 {
        self.0.move_mask() as u32
    }

    #[inline(always)]
    pub fn digits(self) -> u32 {
        self.between(b'0', b'9')
    }

    #[inline(always)]
    pub fn between(self, least: u8, greatest: u8) -> u32 {
        let values = self.0 - u8x16::splat(least);
        values.min(u8x16::splat(greatest - least)).cmp_eq(values).move_mask() as u32
    }

    /// Blanks and control characters.
    #[inline(always)]
    pub fn gaps(self) -> u32 {
        self.0.min(u8x16::splat(b' ')).cmp_eq(self.0).move_mask() as u32
    }

    /// Quotes, backslashes and control characters: where a JSON string stops being plain text.
    #[inline(always)]
    pub fn string_stops(self) -> u32 {
        // Flipping this bit puts the quote right after the control characters.
        let flipped = self.0 ^ u8x16::splat(0x02);
        let low = flipped.min(u8x16::splat(0x20)).cmp_eq(flipped);
        (low | self.0.cmp_eq(u8x16::splat(b'\\'))).move_mask() as u32
    }
}

#[inline(always)]
pub(crate) fn chunk<const N: usize>(bytes: &[u8], at: usize) -> Option<&[u8; N]> {
    bytes.get(at..at.wrapping_add(N))?.first_chunk()
}

/// Zero where fewer than eight bytes are left.
#[inline(always)]
pub(crate) fn word_at(bytes: &[u8], at: usize) -> u64 {
    chunk(bytes, at).map_or(0, |bytes| u64::from_le_bytes(*bytes))
}

/// Whether the two differ in a bit that `mask` has.
#[inline(always)]
pub(crate) fn differs<const N: usize>(one: &[u8; N], other: &[u8; N], mask: &[u8; N]) -> bool {
    // Without an early exit, this becomes a few vector instructions.
    let mut difference = 0;
    for at in 0..N {
        difference |= (one[at] ^ other[at]) & mask[at];
    }
    difference != 0
}

/// The bytes of a binary record's field.
#[inline(always)]
pub(crate) fn field<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

/// Bytes that a fast path may index freely: whatever it computes from a 32-bit mask stays inside.
pub(crate) type Window = [u8; 80];

#[inline(always)]
pub(crate) fn word(window: &Window, at: usize) -> u64 {
    word_at(window, at % 64)
}

/// A mask for so many bytes of a word, up to eight.
pub(crate) fn first_bytes(count: usize) -> u64 {
    !u64::MAX.unbounded_shl(8 * count as u32)
}

/// `test` on the first 32 bytes.
#[inline(always)]
pub(crate) fn mask(window: &Window, test: impl Fn(Lanes) -> u32) -> u32 {
    let half = |at| Lanes::at(window, at).map_or(0, &test);
    half(0) | half(16) << 16
}

/// The number that the eight digits of `word` spell; a zero byte counts as the digit 0.
#[inline(always)]
pub(crate) fn eight_digits(word: u64) -> u64 {
    selftime_classic::internal::eight_digits(word & 0x0F0F_0F0F_0F0F_0F0F)
}

/// The numbers that the first bytes of two words spell, 1 to 8 digits each, and a mask with eight
/// bits for each word that is zero if those bytes are digits.
#[inline(always)]
pub(crate) fn two_numbers(words: [(u64, usize); 2]) -> ([u32; 2], u32) {
    let aligned = |(word, count): (u64, usize)| {
        (word ^ 0x3030_3030_3030_3030).wrapping_shl((count as u32).wrapping_mul(8).wrapping_neg())
    };
    let digits: u8x16 = cast(words.map(aligned).map(u64::to_le_bytes));
    let faults = digits.saturating_add(u8x16::splat(0x80 - 10)).move_mask() as u32;
    (two_eights(digits), faults)
}

/// As [`eight_digits`].
#[inline(always)]
pub(crate) fn sixteen_digits(text: u8x16) -> u64 {
    let [high, low] = two_eights(text & u8x16::splat(0x0F));
    u64::from(high) * 100_000_000 + u64::from(low)
}

/// The numbers whose digits are the two halves of these bytes, each from 0 to 9.
#[inline(always)]
fn two_eights(digits: u8x16) -> [u32; 2] {
    let pairs: u16x8 = (cast::<_, u16x8>(digits) * u16x8::splat(10 << 8 | 1)) >> 8;
    let weights = |high| i16x8::new([high, 1, high, 1, high, 1, high, 1]);
    let fours: i32x4 = cast::<_, i16x8>(pairs).dot(weights(100));
    let eights = i16x8::from_i32x8_saturate(cast([fours, fours])).dot(weights(10_000));
    cast(cast::<_, [u64; 2]>(eights)[0])
}

/// As [`eight_digits`].
#[inline(always)]
pub(crate) fn four_digits(word: u32) -> u32 {
    let pairs = (word & 0x0F0F_0F0F).wrapping_mul(10 << 8 | 1) >> 8;
    (pairs & 0x00FF_00FF).wrapping_mul(100 << 16 | 1) >> 16
}

/// The number that the first `count` bytes of `word` spell, which are 1 to 8 digits.
#[inline(always)]
pub(crate) fn leading_digits(word: u64, count: usize) -> u64 {
    let aligned = word.wrapping_shl((8 * count as u32).wrapping_neg());
    if count <= 4 { four_digits((aligned >> 32) as u32).into() } else { eight_digits(aligned) }
}

/// The number that `count` bytes at `at` spell, which are 1 to 16 digits.
#[inline(always)]
pub(crate) fn number(window: &Window, at: usize, count: usize) -> u64 {
    if count <= 8 {
        return eight_digits(word(window, at).wrapping_shl((8 * count as u32).wrapping_neg()));
    }
    leading_digits(word(window, at), count - 8) * 100_000_000
        + eight_digits(word(window, at + count - 8))
}
