//! One stable sort for all the lists whose sorting takes no noticeable time.
//!
//! The standard library's is compiled anew for each type and closure, at 5 to 10 KB each. This one
//! sorts indices, and so is compiled once.

use std::cmp::Ordering;

pub trait IndirectSort<T> {
    fn indirect_sort_by(&mut self, order: impl Fn(&T, &T) -> Ordering);

    /// Works each key out once.
    fn indirect_sort_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    fn indirect_sort(&mut self)
    where
        T: Ord,
    {
        self.indirect_sort_by(T::cmp);
    }
}

impl<T> IndirectSort<T> for [T] {
    fn indirect_sort_by(&mut self, order: impl Fn(&T, &T) -> Ordering) {
        let sources = sorted_indices(self.len(), &|a, b| order(&self[a], &self[b]));
        permute(sources, &mut |a, b| self.swap(a, b));
    }

    fn indirect_sort_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        let sources = sorted_indices(self.len(), &|a, b| keys[a].cmp(&keys[b]));
        permute(sources, &mut |a, b| self.swap(a, b));
    }
}

#[inline(never)]
fn sorted_indices(length: usize, order: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indices: Vec<_> = (0..length).collect();
    indices.sort_by(|&a, &b| order(a, b));
    indices
}

/// Brings the item at `sources[place]` to each place, one cycle after the other.
#[inline(never)]
fn permute(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for first in 0..sources.len() {
        let mut place = first;
        loop {
            let source = std::mem::replace(&mut sources[place], place);
            if source == first {
                break;
            }
            swap(place, source);
            place = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_standard_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..200 {
            let mut expected: Vec<_> = (0..length).map(|place| (random.u8(..20), place)).collect();
            let (mut by_order, mut by_key) = (expected.clone(), expected.clone());
            expected.sort_by_key(|it| it.0);
            by_order.indirect_sort_by(|a, b| a.0.cmp(&b.0));
            by_key.indirect_sort_by_key(|it| it.0);
            assert_eq!((&by_order, &by_key), (&expected, &expected));
        }
    }
}
