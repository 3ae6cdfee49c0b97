//! A map for ids, which writers mostly count up from 1.

use super::Map;

/// Ids this close to the number of entries are looked up without hashing.
const SLACK: usize = 128;

pub(super) struct IdMap<T> {
    values: Vec<T>,
    /// By small id: one more than its place in `values`, or 0.
    small: Vec<u32>,
    large: Map<u64, u32>,
}

impl<T> Default for IdMap<T> {
    fn default() -> Self {
        Self { values: Vec::new(), small: Vec::new(), large: Map::default() }
    }
}

impl<T> IdMap<T> {
    pub fn len(&self) -> usize {
        self.values.len()
    }

    #[inline(always)]
    fn place(&self, id: u64) -> Option<usize> {
        match usize::try_from(id).ok().and_then(|id| self.small.get(id)) {
            Some(&place) if place > 0 => Some(place as usize - 1),
            _ => self.large.get(&id).map(|&place| place as usize),
        }
    }

    #[inline(always)]
    pub fn get(&self, id: u64) -> Option<&T> {
        self.values.get(self.place(id)?)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, id: u64) -> Option<&mut T> {
        let place = self.place(id)?;
        self.values.get_mut(place)
    }

    #[inline(always)]
    pub fn get_or_insert_with(&mut self, id: u64, make: impl FnOnce() -> T) -> &mut T {
        let place = self.place(id).unwrap_or_else(|| self.add(id, make()));
        &mut self.values[place]
    }

    pub fn insert(&mut self, id: u64, value: T) {
        match self.get_mut(id) {
            Some(old) => *old = value,
            None => drop(self.add(id, value)),
        }
    }

    #[cold]
    fn add(&mut self, id: u64, value: T) -> usize {
        let place = self.values.len();
        self.values.push(value);
        if id < (4 * place + SLACK) as u64 {
            self.small.resize(self.small.len().max(id as usize + 1), 0);
            self.small[id as usize] = place as u32 + 1;
        } else {
            self.large.insert(id, place as u32);
        }
        place
    }
}
