//! A maximum flow, by shortest augmenting paths: nodes draw on what others have to spare.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// So that no input makes the search take long. What is still wanted after that gets nothing.
const MOST_STEPS: usize = 5_000_000;

#[derive(Default)]
pub(super) struct Network {
    /// By node and neighbour: how much more the node may draw from that.
    room: BTreeMap<(usize, usize), u64>,
    spare: BTreeMap<usize, u64>,
    /// Nodes from which no path leads to anything spare. None ever will again.
    dry: BTreeSet<usize>,
    steps: usize,
}

impl Network {
    pub fn connect(&mut self, node: usize, neighbour: usize, room: u64) {
        let sum = self.room.entry((node, neighbour)).or_default();
        *sum = sum.saturating_add(room);
    }

    pub fn supply(&mut self, node: usize, amount: u64) {
        if amount > 0 {
            self.spare.insert(node, amount);
        }
    }

    pub fn has_neighbours(&self, node: usize) -> bool {
        self.neighbours(node).next().is_some()
    }

    /// Takes up to `wanted` from the nearest node that has some, and gives that node and the amount.
    /// Earlier draws may be led another way, but never shrink.
    pub fn draw(&mut self, node: usize, wanted: u64) -> Option<(usize, u64)> {
        let path = self.path_to_spare(node)?;
        let links = || path.windows(2).map(|pair| (pair[1], pair[0]));
        let (source, spare) = (path[0], self.spare.remove(&path[0])?);
        let amount = links().map(|link| self.room[&link]).fold(wanted.min(spare), u64::min);
        self.supply(source, spare - amount);
        for (node, neighbour) in links() {
            let room = self.room.remove(&(node, neighbour))? - amount;
            if room > 0 {
                self.connect(node, neighbour, room);
            }
            self.connect(neighbour, node, amount);
        }
        Some((source, amount))
    }

    fn neighbours(&self, node: usize) -> impl Iterator<Item = usize> {
        let links = self.room.range((node, 0)..=(node, usize::MAX));
        links.filter(|(_, room)| **room > 0).map(|(link, _)| link.1)
    }

    /// From the node that has something to spare back to `start`.
    fn path_to_spare(&mut self, start: usize) -> Option<Vec<usize>> {
        let (mut reached_from, mut queue) =
            (BTreeMap::from([(start, start)]), VecDeque::from([start]));
        let (mut found, mut steps) = (None, self.steps);
        'search: while let Some(node) = queue.pop_front().filter(|_| steps < MOST_STEPS) {
            for next in self.neighbours(node) {
                steps += 1;
                if !self.dry.contains(&next) && !reached_from.contains_key(&next) {
                    reached_from.insert(next, node);
                    if self.spare.contains_key(&next) {
                        found = Some(next);
                        break 'search;
                    }
                    queue.push_back(next);
                }
            }
        }
        self.steps = steps;
        if found.is_none() {
            self.dry.extend(reached_from.keys());
        }
        let back = |node: &usize| (*node != start).then(|| reached_from[node]);
        Some(std::iter::successors(Some(found?), back).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_earlier_draw_makes_way_for_a_later_one() {
        let mut network = Network::default();
        [(0, 2), (0, 3), (1, 2)].into_iter().for_each(|(a, b)| network.connect(a, b, 9));
        [2, 3].into_iter().for_each(|node| network.supply(node, 5));
        assert_eq!(network.draw(0, 5), Some((2, 5)));
        assert_eq!(network.draw(1, 7), Some((3, 5)));
        assert_eq!(network.draw(1, 2), None);
    }
}
