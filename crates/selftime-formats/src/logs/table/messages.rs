//! What the messages of a stencil mean. There are two for each function, and in a [`Cache`] they
//! would not fit the processor's. Here a look-up touches one of its lines, and a small index.

use std::hash::BuildHasher;
use std::ops::Range;

use selftime_core::base::ids::SymbolId;

use crate::scan::cache::Cache;
use crate::scan::simd;

const LONGEST: usize = 56;

/// Padded with zeros.
type Words = [u64; LONGEST / 8];

/// Whether it is an end's, and its function.
type Meaning = (bool, SymbolId);

#[repr(align(64))]
struct Entry {
    words: Words,
    length: u8,
    is_end: bool,
    symbol: SymbolId,
}

pub(super) struct Messages {
    /// Each is `u16::MAX` or the number of an entry. A power of two, at most a quarter full.
    slots: Vec<u16>,
    entries: Vec<Entry>,
    seeds: Words,
    longer: Cache<Meaning>,
}

/// `None` for a long message, and at the very end of `text`.
#[inline(always)]
fn words(text: &[u8], message: &Range<usize>) -> Option<Words> {
    const KEEP: [[u8; 64]; 2] = [[0xFF; 64], [0; 64]];
    let length = Some(message.len()).filter(|&length| length <= LONGEST)?;
    let keep: [u64; 8] = bytemuck::cast(*simd::chunk::<64>(KEEP.as_flattened(), 64 - length)?);
    let bytes: [u64; 8] = bytemuck::cast(*simd::chunk::<64>(text, message.start)?);
    Some(std::array::from_fn(|at| bytes[at] & keep[at]))
}

impl Messages {
    pub fn new() -> Self {
        let random = foldhash::fast::RandomState::default();
        let seeds = std::array::from_fn(|index| random.hash_one(index));
        Self { slots: vec![u16::MAX; 64], entries: Vec::new(), seeds, longer: Cache::default() }
    }

    /// The slot of this message, or the free one where it belongs.
    #[inline(always)]
    fn slot(&self, words: &Words, length: usize) -> usize {
        let folded = |a: usize, b: usize| {
            let product =
                u128::from(words[a] ^ self.seeds[a]) * u128::from(words[b] ^ self.seeds[b]);
            (product >> 64) as u64 ^ product as u64
        };
        let mut slot = (folded(0, 1) ^ folded(2, 3) ^ folded(4, 5) ^ folded(6, 0)) as usize;
        loop {
            slot &= self.slots.len() - 1;
            let Some(entry) = self.entries.get(usize::from(self.slots[slot])) else { return slot };
            let mut difference = (usize::from(entry.length) ^ length) as u64;
            for (stored, word) in entry.words.iter().zip(words) {
                difference |= stored ^ word;
            }
            if difference == 0 {
                return slot;
            }
            slot += 1;
        }
    }

    #[inline(always)]
    pub fn get(&self, text: &[u8], message: Range<usize>) -> Option<Meaning> {
        let Some(words) = words(text, &message) else { return self.get_longer(text, message) };
        let entry = self.entries.get(usize::from(self.slots[self.slot(&words, message.len())]))?;
        Some((entry.is_end, entry.symbol))
    }

    #[inline(never)]
    fn get_longer(&self, text: &[u8], message: Range<usize>) -> Option<Meaning> {
        self.longer.get_within(text, message)
    }

    pub fn insert(&mut self, text: &[u8], message: Range<usize>, (is_end, symbol): Meaning) {
        if self.get(text, message.clone()).is_some() || self.entries.len() == usize::from(u16::MAX)
        {
            return;
        }
        let Some(words) = words(text, &message) else {
            self.longer.insert(&text[message], (is_end, symbol));
            return;
        };
        let mut first_new = self.entries.len();
        self.entries.push(Entry { words, length: message.len() as u8, is_end, symbol });
        if 4 * self.entries.len() > self.slots.len() {
            (self.slots, first_new) = (vec![u16::MAX; 2 * self.slots.len()], 0);
        }
        for (number, entry) in self.entries.iter().enumerate().skip(first_new) {
            let slot = self.slot(&entry.words, entry.length.into());
            self.slots[slot] = number as u16;
        }
    }
}
