//! A thread's own memory of what a spelling stands for, so that it seldom locks a shared table.
//!
//! Names are looked up once an event, and their lengths are as good as random. This table works on
//! whole 32-byte pieces, so that it does not branch on the length as a general one does.

use std::hash::BuildHasher;
use std::ops::Range;

use crate::scan::simd;

/// Past this the cache starts afresh: names that are so many seldom repeat.
const MOST_PIECES: usize = 1 << 16;
const PIECE: usize = 32;

/// Padded with zeros.
type Piece = [u64; PIECE / 8];

#[derive(Clone, Copy, Default)]
struct Slot<T> {
    /// One more than the length of the spelling; 0 in an empty slot.
    size: u32,
    hash: u32,
    first_piece: u32,
    value: T,
}

pub(crate) struct Cache<T> {
    /// A power of two, at most a quarter full.
    slots: Vec<Slot<T>>,
    entries: usize,
    pieces: Vec<Piece>,
    seeds: Piece,
}

impl<T: Copy + Default> Default for Cache<T> {
    fn default() -> Self {
        let random = foldhash::fast::RandomState::default();
        let seeds = [0u8, 1, 2, 3].map(|index| random.hash_one(index));
        Self { slots: vec![Slot::default(); 64], entries: 0, pieces: Vec::new(), seeds }
    }
}

/// The first bytes of `text[range]`. What follows the range in `text` saves a copy.
#[inline(always)]
fn piece(text: &[u8], range: Range<usize>) -> Piece {
    const KEEP: [[u8; PIECE]; 2] = [[0xFF; PIECE], [0; PIECE]];
    let length = range.end.wrapping_sub(range.start).min(PIECE);
    let (Some(bytes), Some(keep)) = (
        simd::chunk::<PIECE>(text, range.start),
        simd::chunk::<PIECE>(KEEP.as_flattened(), PIECE - length),
    ) else {
        return piece_at_end(&text[range.start..][..length]);
    };
    let [bytes, keep]: [Piece; 2] = [*bytes, *keep].map(bytemuck::cast);
    std::array::from_fn(|word| bytes[word] & keep[word])
}

#[cold]
fn piece_at_end(bytes: &[u8]) -> Piece {
    let mut padded = [0; PIECE];
    padded[..bytes.len()].copy_from_slice(bytes);
    bytemuck::cast(padded)
}

/// The pieces after the first.
#[inline(always)]
fn further_pieces(text: &[u8], range: Range<usize>) -> impl Iterator<Item = Piece> {
    (range.start + PIECE..range.end).step_by(PIECE).map(move |start| piece(text, start..range.end))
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

    /// What `text[range]` stands for.
    #[inline(always)]
    pub fn get_within(&self, text: &[u8], range: Range<usize>) -> Option<T> {
        let (first, length) = (piece(text, range.clone()), range.end - range.start);
        let mut hash = self.mix(0, first);
        if length > PIECE {
            hash =
                further_pieces(text, range.clone()).fold(hash, |hash, piece| self.mix(hash, piece));
        }
        let mut index = hash as usize;
        loop {
            let slot =
                self.slots.get(index & (self.slots.len() - 1)).filter(|slot| slot.size != 0)?;
            if slot.size as usize == length + 1
                && let [stored, further @ ..] = self.pieces.get(slot.first_piece as usize..)?
                && (0..first.len())
                    .fold(0, |difference, word| difference | (stored[word] ^ first[word]))
                    == 0
                && (length <= PIECE
                    || further_pieces(text, range.clone())
                        .zip(further)
                        .all(|(ours, stored)| ours == *stored))
            {
                return Some(slot.value);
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
        if self.pieces.len() >= MOST_PIECES {
            self.slots.fill(Slot::default());
            self.pieces.clear();
            self.entries = 0;
        }
        self.entries += 1;
        if 4 * self.entries > self.slots.len() {
            let larger = vec![Slot::default(); 2 * self.slots.len()];
            let old = std::mem::replace(&mut self.slots, larger);
            old.into_iter().filter(|slot| slot.size != 0).for_each(|slot| self.place(slot));
        }
        let (first_piece, whole) = (self.pieces.len(), 0..spelling.len());
        self.pieces.push(piece(spelling, whole.clone()));
        self.pieces.extend(further_pieces(spelling, whole));
        let hash = self.pieces[first_piece..].iter().fold(0, |hash, &piece| self.mix(hash, piece));
        self.place(Slot {
            size: spelling.len() as u32 + 1,
            hash: hash as u32,
            first_piece: first_piece as u32,
            value,
        });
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
            assert_eq!(found, plain.get(&text[range.clone()]).copied());
            plain.entry(&text[range.clone()]).or_insert_with(|| cache.insert(&text[range], value));
        }
    }
}
