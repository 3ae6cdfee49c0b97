//! Which kind of request in the base is which on the new side.
//!
//! Kinds pair by name. Of the others, two are one if each is more like the other than like any
//! third: by the functions under them, and then by the words of their names. Names with ids in them
//! are all equally alike, and so find no partner.

use std::collections::BTreeSet;

use selftime_core::base::ids::RowId;
use selftime_core::profile::Requests;

/// So many renames at once are ids, and comparing each with each would take long.
const MOST_RENAMES: usize = 64;

struct Traits<'a> {
    row: RowId,
    functions: BTreeSet<&'a str>,
    words: BTreeSet<&'a str>,
}

impl<'a> Traits<'a> {
    fn of(requests: &'a Requests, row: RowId) -> Self {
        let (tree, keys) = (&requests.kinds()[&row].tree, requests.keys());
        let under = tree.ids().map(|id| tree[id].row).filter(|&it| it != row);
        let words =
            keys.text(row).split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
        Self { row, functions: under.map(|it| keys.text(it)).collect(), words: words.collect() }
    }

    /// `None` where they have too little in common.
    fn likeness(&self, other: &Self) -> Option<[usize; 2]> {
        const WHOLE: usize = 1000;
        let share = |ours: &BTreeSet<&str>, theirs: &BTreeSet<&str>| {
            (WHOLE * ours.intersection(theirs).count()).checked_div(ours.union(theirs).count())
        };
        let words = share(&self.words, &other.words).unwrap_or(0);
        match share(&self.functions, &other.functions) {
            Some(functions) => (functions >= WHOLE / 2).then_some([functions, words]),
            None => (words > WHOLE / 2).then_some([0, words]),
        }
    }

    /// The row of the one that is most like it.
    fn nearest(&self, others: &[Self]) -> Option<RowId> {
        let best = others.iter().filter_map(|it| self.likeness(it)).max()?;
        let mut nearest = others.iter().filter(|it| self.likeness(it) == Some(best));
        nearest.next().filter(|_| nearest.next().is_none()).map(|it| it.row)
    }
}

/// Each kind once, with its row on the sides that have it.
pub(super) fn pair(sides: [&Requests; 2]) -> Vec<[Option<RowId>; 2]> {
    let namesake = |side: usize, row| {
        let other = sides[1 - side];
        other.keys().find(sides[side].keys().bytes(row)).filter(|it| other.kinds().contains_key(it))
    };
    let (mut pairs, mut alone) = (Vec::new(), [Vec::new(), Vec::new()]);
    for side in 0..2 {
        for (&row, kind) in sides[side].kinds() {
            match namesake(side, row) {
                Some(new) if side == 0 => pairs.push([Some(row), Some(new)]),
                // The filters may leave nothing of a kind.
                None if kind.tree.totals()[0] > 0 => alone[side].push(Traits::of(sides[side], row)),
                _ => {}
            }
        }
    }
    let [old, new] = &alone;
    let mut taken = BTreeSet::new();
    for one in old {
        let nearest =
            (old.len().max(new.len()) <= MOST_RENAMES).then(|| one.nearest(new)).flatten();
        let is_mutual =
            |&row: &RowId| new.iter().any(|it| it.row == row && it.nearest(old) == Some(one.row));
        let partner = nearest.filter(is_mutual);
        taken.extend(partner);
        pairs.push([Some(one.row), partner]);
    }
    pairs.extend(new.iter().filter(|it| !taken.contains(&it.row)).map(|it| [None, Some(it.row)]));
    pairs
}
