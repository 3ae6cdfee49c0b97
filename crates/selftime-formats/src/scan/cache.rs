//! A thread's own memory of what a spelling stands for, so that it seldom locks a shared table.
//!
//! Names are looked up once an event, and their lengths are as good as random. This table works on
//! whole pieces of 48 bytes, so that it does not branch on the length as a general one does. Most
//! lookups touch a small index, and one line of the processor's cache.

use std::hash::BuildHasher;
use std::ops::Range;

use bytemuck::cast;
use wide::{i16x8, i32x4, u8x16};

use crate::scan::simd;

/// Past this the cache starts afresh: names that are so many seldom repeat.
const MOST_PIECES: usize = FREE as usize;
const FREE: u16 = u16::MAX;
const PIECE: usize = 48;

/// A lookup is faster where so many bytes follow the spelling, since it reads whole pieces.
pub(crate) const PADDING: [u8; PIECE] = [0; PIECE];

/// Padded with zeros.
type Piece = [u8x16; PIECE / 16];

#[repr(align(64))]
struct Entry<T> {
    first_piece: Piece,
    length: u32,
    /// Where its other pieces begin.
    further: u32,
    value: T,
}

pub(crate) struct Cache<T> {
    /// Each is [`FREE`] or the number of an entry. They are a power of two, and nearly all free,
    /// since each collision costs the processor a wrong guess.
    slots: Vec<u16>,
    entries: Vec<Entry<T>>,
    further_pieces: Vec<Piece>,
    weights: [i16x8; PIECE / 16],
    seeds: [u64; 2],
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        let random = foldhash::fast::RandomState::default();
        // A weight of zero would hide two bytes from the hash.
        let [a, b, weights @ ..]: [u64; 8] =
            std::array::from_fn(|index| random.hash_one(index) | 0x0001_0001_0001_0001);
        let (entries, further_pieces) = Default::default();
        let (weights, seeds) = (cast(weights), [a, b]);
        Self { slots: vec![FREE; 256], entries, further_pieces, weights, seeds }
    }
}

/// The first bytes of `text[range]`. It is faster where more text follows.
#[inline(always)]
fn piece(text: &[u8], range: Range<usize>) -> Piece {
    static KEEP: [[u8; PIECE]; 2] = [[0xFF; PIECE], [0; PIECE]];
    let length = range.end.wrapping_sub(range.start).min(PIECE);
    let (Some(bytes), Some(keep)) = (
        simd::chunk::<PIECE>(text, range.start),
        simd::chunk::<PIECE>(KEEP.as_flattened(), PIECE - length),
    ) else {
        return cast(words_at_end(&text[..range.start + length], range.start));
    };
    let [bytes, keep]: [Piece; 2] = [cast(*bytes), cast(*keep)];
    [bytes[0] & keep[0], bytes[1] & keep[1], bytes[2] & keep[2]]
}

/// A word that would reach past the end is read from further back, and shifted.
#[cold]
#[inline(never)]
fn words_at_end(text: &[u8], start: usize) -> [u64; PIECE / 8] {
    let mut words = [0; PIECE / 8];
    let Some(last) = text.len().checked_sub(8) else {
        words[0] = text[start..].iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        return words.map(u64::to_le);
    };
    for (word, wanted) in words.iter_mut().zip((start..).step_by(8)) {
        let at = wanted.min(last);
        *word = simd::word_at(text, at).unbounded_shr(8 * (wanted - at) as u32).to_le();
    }
    words
}

/// The pieces after the first.
#[inline(always)]
fn further_pieces(text: &[u8], range: Range<usize>) -> impl Iterator<Item = Piece> {
    (range.start + PIECE..range.end).step_by(PIECE).map(move |start| piece(text, start..range.end))
}

#[inline(always)]
fn is_same(one: &Piece, other: &Piece) -> bool {
    let difference = (one[0] ^ other[0]) | (one[1] ^ other[1]) | (one[2] ^ other[2]);
    difference.cmp_eq(u8x16::splat(0)).all()
}

#[inline(always)]
fn folded_product(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    (product >> 64) as u64 ^ product as u64
}

impl<T: Copy> Cache<T> {
    #[inline(always)]
    fn mix(&self, hash: u64, piece: Piece) -> u64 {
        let weighed = |at: usize| -> i32x4 { cast::<_, i16x8>(piece[at]).dot(self.weights[at]) };
        let [low, high]: [u64; 2] = cast(weighed(0) + weighed(1) + weighed(2));
        folded_product(low ^ self.seeds[0] ^ hash, high ^ self.seeds[1])
    }

    /// What `text[range]` stands for.
    #[inline(always)]
    pub fn get_within(&self, text: &[u8], range: Range<usize>) -> Option<T> {
        let length = range.end.wrapping_sub(range.start);
        if length > PIECE {
            return self.get_long(text, range);
        }
        let first = piece(text, range);
        self.find(self.mix(0, first), length, |entry| is_same(&entry.first_piece, &first))
    }

    #[cold]
    #[inline(never)]
    fn get_long(&self, text: &[u8], range: Range<usize>) -> Option<T> {
        let (first, further) = (piece(text, range.clone()), || further_pieces(text, range.clone()));
        let hash = further().fold(self.mix(0, first), |hash, piece| self.mix(hash, piece));
        self.find(hash, range.len(), |entry| {
            let stored = &self.further_pieces[entry.further as usize..];
            is_same(&entry.first_piece, &first)
                && further().zip(stored).all(|it| is_same(&it.0, it.1))
        })
    }

    #[inline(always)]
    fn find(&self, hash: u64, length: usize, is_it: impl Fn(&Entry<T>) -> bool) -> Option<T> {
        let mut slot = hash as usize;
        loop {
            let number = *self.slots.get(slot & self.slots.len().wrapping_sub(1))?;
            let entry = self.entries.get(usize::from(number))?;
            if is_it(entry) && entry.length as usize == length {
                return Some(entry.value);
            }
            slot = slot.wrapping_add(1);
        }
    }

    pub fn get(&self, spelling: &[u8]) -> Option<T> {
        self.get_within(spelling, 0..spelling.len())
    }

    /// For a spelling that the cache has not found. Passes `value` through.
    pub fn insert(&mut self, spelling: &[u8], value: T) -> T {
        if spelling.len() / PIECE >= MOST_PIECES {
            return value;
        }
        if self.entries.len() + self.further_pieces.len() >= MOST_PIECES {
            *self = Self::default();
        }
        let (whole, further) = (0..spelling.len(), self.further_pieces.len() as u32);
        let (first_piece, length) = (piece(spelling, whole.clone()), spelling.len() as u32);
        self.further_pieces.extend(further_pieces(spelling, whole));
        let mut first_new = self.entries.len();
        self.entries.push(Entry { first_piece, length, further, value });
        if 8 * self.entries.len() > self.slots.len() {
            (self.slots, first_new) = (vec![FREE; 2 * self.slots.len()], 0);
        }
        (first_new..self.entries.len()).for_each(|number| self.place(number));
        value
    }

    fn place(&mut self, number: usize) {
        let Entry { first_piece, length, further, .. } = self.entries[number];
        let count = length.saturating_sub(1) as usize / PIECE;
        let further = self.further_pieces[further as usize..][..count].iter();
        let hash = further.fold(self.mix(0, first_piece), |hash, &piece| self.mix(hash, piece));
        let (mut slot, last) = (hash as usize, self.slots.len() - 1);
        while self.slots[slot & last] != FREE {
            slot = slot.wrapping_add(1);
        }
        self.slots[slot & last] = number as u16;
    }
}

/// A [`Cache`] for what two words spell, such as the ids of a thread.
pub(crate) struct WordCache<T> {
    /// A power of two. At least half are free.
    slots: Vec<Option<([u64; 2], T)>>,
    entries: usize,
    seeds: [u64; 2],
}

impl<T: Copy> Default for WordCache<T> {
    fn default() -> Self {
        let random = foldhash::fast::RandomState::default();
        Self { slots: vec![None; 256], entries: 0, seeds: [0, 1].map(|it| random.hash_one(it)) }
    }
}

impl<T: Copy> WordCache<T> {
    #[inline(always)]
    fn hash(&self, key: [u64; 2]) -> usize {
        folded_product(key[0] ^ self.seeds[0], key[1] ^ self.seeds[1]) as usize
    }

    #[inline(always)]
    pub fn get(&self, key: [u64; 2]) -> Option<T> {
        let mut slot = self.hash(key);
        loop {
            let (known, value) = (*self.slots.get(slot & self.slots.len().wrapping_sub(1))?)?;
            if known[0] == key[0] && known[1] == key[1] {
                return Some(value);
            }
            slot = slot.wrapping_add(1);
        }
    }

    /// For a key that the cache has not found. Passes `value` through.
    pub fn insert(&mut self, key: [u64; 2], value: T) -> T {
        const MOST_SLOTS: usize = 1 << 17;
        self.entries += 1;
        if 2 * self.entries > MOST_SLOTS {
            *self = Self { entries: 1, ..Self::default() };
        } else if 8 * self.entries > self.slots.len() && self.slots.len() < MOST_SLOTS {
            let larger = vec![None; 2 * self.slots.len()];
            let old = std::mem::replace(&mut self.slots, larger);
            old.into_iter().flatten().for_each(|entry| self.place(entry));
        }
        self.place((key, value));
        value
    }

    fn place(&mut self, entry: ([u64; 2], T)) {
        let (mut slot, last) = (self.hash(entry.0), self.slots.len() - 1);
        while self.slots[slot & last].is_some() {
            slot = slot.wrapping_add(1);
        }
        self.slots[slot & last] = Some(entry);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn agrees_with_a_plain_map() {
        let mut random = fastrand::Rng::with_seed(1);
        let text: Vec<u8> = (0..400).map(|_| if random.u8(..20) == 0 { b'a' } else { 0 }).collect();
        let (mut cache, mut plain) = (Cache::default(), HashMap::new());
        for value in 0..20_000 {
            let start = random.usize(..=text.len());
            let range = start..random.usize(start..=text.len().min(start + 100));
            let found = cache.get_within(&text, range.clone());
            assert_eq!(found, cache.get(&text[range.clone()]));
            assert_eq!(found, plain.get(&text[range.clone()]).copied());
            plain.entry(&text[range.clone()]).or_insert_with(|| cache.insert(&text[range], value));
        }
    }

    #[test]
    fn a_full_cache_starts_afresh_and_is_never_wrong() {
        let (mut cache, mut words) = (Cache::default(), WordCache::default());
        for value in 0..150_000_u64 {
            assert_eq!((cache.get(&value.to_le_bytes()), words.get([value, 1])), (None, None));
            cache.insert(&value.to_le_bytes(), value);
            words.insert([value, 1], value);
            for known in [value, value / 2] {
                for found in [cache.get(&known.to_le_bytes()), words.get([known, 1])] {
                    assert!(found == Some(known) || (found.is_none() && known != value));
                }
            }
        }
    }
}
