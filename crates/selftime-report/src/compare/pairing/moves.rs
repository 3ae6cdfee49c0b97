//! Which functions of one name are the same function, though their places differ.
//!
//! Files pair by the longest common end of their paths. Within a file, functions keep their order.

use std::collections::{BTreeMap, BTreeSet};

use selftime_core::base::identity::Place;

/// Where there are more pairs to weigh, only equal places pair.
const MOST_PAIRS: usize = 1_000_000;

#[derive(Clone, Copy)]
pub(super) struct Located<'a> {
    pub function: u32,
    pub place: Place<'a>,
    pub time: u64,
}

/// By path, and there by line and column.
type Files<'a> = BTreeMap<&'a str, BTreeMap<(Position, u32), u64>>;
type Position = (Option<u32>, Option<u32>);

/// Each function of the base, with the one of the new side that it has become.
pub(super) fn pair_places(sides: [Vec<Located<'_>>; 2]) -> Vec<(u32, Option<u32>)> {
    let [base, new] = sides.each_ref().map(|side| {
        let mut files = Files::new();
        for &Located { function, place, time } in side {
            let path = place.file().or(place.object()).unwrap_or_default();
            files.entry(path).or_default().insert(((place.line(), place.column()), function), time);
        }
        files
    });
    let mut pairs: BTreeMap<_, _> = sides[0].iter().map(|it| (it.function, None)).collect();
    for (old, path) in pair_paths([&base, &new].map(|files| files.keys().copied().collect())) {
        let [old, new] = [&base[old], &new[path]].map(|file| {
            file.iter().map(|(&(position, function), &time)| (position, function, time)).collect()
        });
        pairs.extend(align([old, new]).into_iter().map(|(old, new)| (old, Some(new))));
    }
    pairs.into_iter().collect()
}

fn pair_paths(paths: [BTreeSet<&str>; 2]) -> Vec<(&str, &str)> {
    const DEEPEST: usize = 32;
    let mut pairs: Vec<_> = paths[0].intersection(&paths[1]).map(|&path| (path, path)).collect();
    let mut left = [&paths[0] - &paths[1], &paths[1] - &paths[0]];
    // An end of no parts pairs the last file that is left on each side.
    for parts in (0..DEEPEST).rev() {
        let mut by_end = BTreeMap::<Vec<&str>, [Vec<&str>; 2]>::new();
        for (side, paths) in left.iter().enumerate() {
            for path in paths {
                let end = path.rsplit(['/', '\\']).take(parts).collect();
                by_end.entry(end).or_default()[side].push(path);
            }
        }
        for [old, new] in by_end.into_values() {
            if let (&[old], &[new]) = (&old[..], &new[..]) {
                pairs.push((old, new));
                left[0].remove(old);
                left[1].remove(new);
            }
        }
        if left.iter().any(BTreeSet::is_empty) {
            break;
        }
    }
    pairs
}

/// The pairs, in the order of the file, that are most alike in time and position: the sequence
/// alignment of Needleman and Wunsch.
fn align([old, new]: [Vec<(Position, u32, u64)>; 2]) -> Vec<(u32, u32)> {
    let are_unmoved = old.iter().map(|it| it.0).eq(new.iter().map(|it| it.0));
    if are_unmoved || old.len().saturating_mul(new.len()) > MOST_PAIRS {
        let at: BTreeMap<_, _> = new.iter().map(|it| (it.0, it.1)).collect();
        return old.iter().filter_map(|it| Some((it.1, *at.get(&it.0)?))).collect();
    }
    let likeness = |one: usize, other: usize| {
        let ((here, _, before), (there, _, after)) = (old[one], new[other]);
        let in_time = (before.min(after) as f32 + 1.0) / (before.max(after) as f32 + 1.0);
        in_time + if here == there { 0.5 } else { 0.0 }
    };
    // The best sum for the functions from these two on.
    let mut best = vec![vec![0f32; new.len() + 1]; old.len() + 1];
    for one in (0..old.len()).rev() {
        for other in (0..new.len()).rev() {
            let paired = likeness(one, other) + best[one + 1][other + 1];
            best[one][other] = paired.max(best[one + 1][other]).max(best[one][other + 1]);
        }
    }
    let (mut pairs, mut one, mut other) = (Vec::new(), 0, 0);
    while one < old.len() && other < new.len() {
        if best[one][other] == likeness(one, other) + best[one + 1][other + 1] {
            pairs.push((old[one].1, new[other].1));
            (one, other) = (one + 1, other + 1);
        } else if best[one][other] == best[one + 1][other] {
            one += 1;
        } else {
            other += 1;
        }
    }
    pairs
}
