//! Interned text: each name is stored once and known by a small number.

use std::hash::BuildHasher;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, MutexGuard};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::base::error::Result;
use crate::base::identity::usual_label;
use crate::base::ids::{Id, SymbolId};
use crate::base::limits::{self, NAME_BYTES, NAMES};
use crate::base::threads;

/// What a call without a name is called.
pub const UNNAMED: &str = "(unnamed)";

/// Separates a name from the values that `--by` adds to it. UTF-8 never holds this byte.
pub const PART_SEPARATOR: u8 = 0xFF;

/// What comes before the first separator, and what after.
pub fn first_part(spelling: &[u8]) -> (&[u8], &[u8]) {
    let at = memchr::memchr(PART_SEPARATOR, spelling);
    at.map_or((spelling, &[]), |at| (&spelling[..at], &spelling[at + 1..]))
}

#[derive(Clone, Debug, Default)]
pub struct Names<I> {
    bytes: Vec<u8>,
    ends: Vec<u32>,
    ids: HashTable<u32>,
    hasher: RandomState,
    id: PhantomData<I>,
}

#[inline]
fn slice<'a>(bytes: &'a [u8], ends: &[u32], id: u32) -> &'a [u8] {
    let start = id.checked_sub(1).map_or(0, |previous| ends[previous as usize]);
    &bytes[start as usize..ends[id as usize] as usize]
}

impl<I: Id> Names<I> {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes(&self, id: I) -> &[u8] {
        slice(&self.bytes, &self.ends, id.index() as u32)
    }

    /// The text of a name that has no further parts.
    pub fn text(&self, id: I) -> &str {
        str::from_utf8(self.bytes(id)).unwrap_or(UNNAMED)
    }

    pub fn find(&self, name: &[u8]) -> Option<I> {
        let is_it = |&id: &u32| slice(&self.bytes, &self.ends, id) == name;
        self.ids.find(self.hasher.hash_one(name), is_it).map(|&id| I::new(id as usize))
    }

    /// Whether `mark`, which no two names make up between them, is in any name.
    pub fn any_holds(&self, mark: &str) -> bool {
        memchr::memmem::find(&self.bytes, mark.as_bytes()).is_some()
    }

    pub fn intern(&mut self, name: &[u8]) -> Result<I> {
        if let Some(id) = self.find(name) {
            return Ok(id);
        }
        NAMES.check(self.len() + 1)?;
        NAME_BYTES.check(self.bytes.len() + name.len())?;
        let Self { bytes, ends, ids, hasher, .. } = self;
        limits::reserve(bytes, name.len())?;
        limits::reserve(ends, 1)?;
        let id = ends.len() as u32;
        bytes.extend_from_slice(name);
        ends.push(bytes.len() as u32);
        let rehash = |&id: &u32| hasher.hash_one(slice(bytes, ends, id));
        ids.try_reserve(1, rehash).map_err(|_| limits::out_of_memory())?;
        ids.insert_unique(hasher.hash_one(name), id, rehash);
        Ok(I::new(id as usize))
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + use<I> {
        I::all(self.len())
    }

    /// The same names under the same numbers, as ids of another kind.
    pub fn retyped<J>(self) -> Names<J> {
        let Self { bytes, ends, ids, hasher, .. } = self;
        Names { bytes, ends, ids, hasher, id: PhantomData }
    }
}

/// A table that the threads of one file fill together.
#[derive(Debug, Default)]
pub struct Shared<T>(Arc<Mutex<T>>);

impl<T> Shared<T> {
    pub fn lock(&self) -> MutexGuard<'_, T> {
        threads::lock(&self.0)
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

/// The names of one file as its events spell them.
pub type Symbols = Shared<Names<SymbolId>>;

impl Symbols {
    /// The first part of a symbol, for a message.
    pub fn function_name(&self, symbol: SymbolId) -> String {
        usual_label(&String::from_utf8_lossy(first_part(self.lock().bytes(symbol)).0)).into_owned()
    }
}
