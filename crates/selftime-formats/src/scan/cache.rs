//! A thread's own memory of what a spelling stands for, so that it seldom locks a shared table.
//!
//! Names are looked up once an event, and their lengths are as good as random. This table works on
//! whole 32-byte pieces, so that it does not branch on the length as a general one does. The first
//! piece lies in its slot, so most lookups touch one line of the processor's cache.

use std::hash::BuildHasher;
use std::ops::Range;

use crate::scan::simd;

/// Past this the cache starts afresh: names that are so many seldom repeat.
const MOST_PIECES: usize = 1 << 16;
const PIECE: usize = 32;

/// Padded with zeros.
type Piece = [u64; PIECE / 8];

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Slot<T> {
    first_piece: Piece,
    /// One more than the length of the spelling; 0 in an empty slot.
    size: u32,
    hash: u32,
    /// Where its other pieces begin.
    further: u32,
    value: T,
}

pub(crate) struct Cache<T> {
    /// A power of two, at most half full.
    slots: Vec<Slot<T>>,
    entries: usize,
    further_pieces: Vec<Piece>,
    seeds: Piece,
}

impl<T: Copy + Default> Default for Cache<T> {
    fn default() -> Self {
        let random = foldhash::fast::RandomState::default();
        let seeds = [0u8, 1, 2, 3].map(|index| random.hash_one(index));
        Self { slots: vec![Slot::default(); 64], entries: 0, further_pieces: Vec::new(), seeds }
    }
}

/// The first bytes of `text[range]`. It is faster where more text follows.
#[inline(always)]
fn piece(text: &[u8], range: Range<usize>) -> Piece {
    const KEEP: [[u8; PIECE]; 2] = [[0xFF; PIECE], [0; PIECE]];
    let length = range.end.wrapping_sub(range.start).min(PIECE);
    let (Some(bytes), Some(keep)) = (
        simd::chunk::<PIECE>(text, range.start),
        simd::chunk::<PIECE>(KEEP.as_flattened(), PIECE - length),
    ) else {
        return piece_at_end(&text[..range.start + length], range.start);
    };
    let [bytes, keep]: [Piece; 2] = [*bytes, *keep].map(bytemuck::cast);
    std::array::from_fn(|word| bytes[word] & keep[word])
}

/// A word that would reach past the end is read from further back, and shifted.
#[inline(never)]
fn piece_at_end(text: &[u8], start: usize) -> Piece {
    let Some(last) = text.len().checked_sub(8) else {
        return [text[start..].iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)), 0, 0, 0];
    };
    std::array::from_fn(|word| {
        let wanted = start + 8 * word;
        let at = wanted.min(last);
        let word = simd::chunk(text, at).map_or(0, |bytes| u64::from_le_bytes(*bytes));
        word.unbounded_shr(8 * (wanted - at) as u32)
    })
}

/// The pieces after the first.
#[inline(always)]
fn further_pieces(text: &[u8], range: Range<usize>) -> impl Iterator<Item = Piece> {
    (range.start + PIECE..range.end).step_by(PIECE).map(move |start| piece(text, start..range.end))
}

#[inline(always)]
fn is_same(one: &Piece, other: &Piece) -> bool {
    (0..one.len()).fold(0, |difference, word| difference | (one[word] ^ other[word])) == 0
}

impl<T: Copy + Default> Cache<T> {
    #[inline(always)]
    fn mix(&self, hash: u64, piece: Piece) -> u64 {
        let folded = |a: usize, b: usize| {
            let product =
                u128::from(piece[a] ^ self.seeds[a] ^ hash) * u128::from(piece[b] ^ self.seeds[b]);
            (product >> 64) as u64 ^ product as u64
        };
        folded(0, 1) ^ folded(2, 3)
    }

    /// Of `text[range]`, whose first piece is at hand.
    #[inline(always)]
    fn hash(&self, first: Piece, text: &[u8], range: Range<usize>) -> u64 {
        further_pieces(text, range).fold(self.mix(0, first), |hash, piece| self.mix(hash, piece))
    }

    /// What `text[range]` stands for.
    #[inline(always)]
    pub fn get_within(&self, text: &[u8], range: Range<usize>) -> Option<T> {
        let length = range.end.wrapping_sub(range.start);
        if length > PIECE {
            return self.get_long(text, range);
        }
        let first = piece(text, range);
        self.find(self.mix(0, first), length, |slot| is_same(&slot.first_piece, &first))
    }

    #[inline(never)]
    fn get_long(&self, text: &[u8], range: Range<usize>) -> Option<T> {
        let first = piece(text, range.clone());
        self.find(self.hash(first, text, range.clone()), range.len(), |slot| {
            let stored = &self.further_pieces[slot.further as usize..];
            is_same(&slot.first_piece, &first)
                && further_pieces(text, range.clone()).zip(stored).all(|it| is_same(&it.0, it.1))
        })
    }

    #[inline(always)]
    fn find(&self, hash: u64, length: usize, is_it: impl Fn(&Slot<T>) -> bool) -> Option<T> {
        let mut index = hash as usize;
        loop {
            let slot = self.slots.get(index & (self.slots.len() - 1))?;
            if slot.size as usize == length + 1 && is_it(slot) {
                return Some(slot.value);
            } else if slot.size == 0 {
                return None;
            }
            index = index.wrapping_add(1);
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
        if self.entries + self.further_pieces.len() >= MOST_PIECES {
            self.slots.fill(Slot::default());
            self.further_pieces.clear();
            self.entries = 0;
        }
        self.entries += 1;
        // A small table is kept emptier, since each collision costs a wrong guess.
        let slots = if self.entries <= 4096 { 4 * self.entries } else { 2 * self.entries };
        if slots > self.slots.len() {
            let larger = vec![Slot::default(); 2 * self.slots.len()];
            let old = std::mem::replace(&mut self.slots, larger);
            old.into_iter().filter(|slot| slot.size != 0).for_each(|slot| self.place(slot));
        }
        let (whole, further) = (0..spelling.len(), self.further_pieces.len() as u32);
        let first_piece = piece(spelling, whole.clone());
        let hash = self.hash(first_piece, spelling, whole.clone()) as u32;
        self.further_pieces.extend(further_pieces(spelling, whole));
        self.place(Slot { first_piece, size: spelling.len() as u32 + 1, hash, further, value });
        value
    }

    fn place(&mut self, slot: Slot<T>) {
        let last = self.slots.len() - 1;
        let mut index = slot.hash as usize & last;
        while self.slots[index].size != 0 {
            index = (index + 1) & last;
        }
        self.slots[index] = slot;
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
}
