//! The requests of a profile of spans, as a saved profile stores them.

use std::collections::BTreeMap;

use super::corrupted;
use super::figures::{SavedSpread, restore_spread, save_spread};
use crate::base::error::Result;
use crate::base::ids::RowId;
use crate::base::names::Names;
use crate::profile::{NodeId, RequestKind, Requests};

/// The number of requests, the keys of their rows in order, and the kinds unless they are too varied.
pub(super) type SavedRequests<'a> = (u64, Vec<&'a [u8]>, Option<Vec<SavedKind>>);

/// Its row, its requests and their duration; its paths, depth first; the spread of whole requests,
/// and that of each row. A path is its depth, row, calls, self time and critical time.
type SavedKind = ([u64; 3], Vec<[u64; 5]>, SavedSpread, Vec<(u64, SavedSpread)>);

pub(super) fn save(requests: &Requests) -> SavedRequests<'_> {
    let keys = requests.keys();
    let in_order: BTreeMap<_, _> = keys.ids().map(|row| (keys.bytes(row), row)).collect();
    let mut places = vec![0; keys.len()];
    (0..).zip(in_order.values()).for_each(|(place, &row)| places[row] = place);
    let save_kind = |&row: &RowId| {
        let RequestKind { requests, duration, tree, whole, by_row } = requests.kinds().get(&row)?;
        let paths = tree.depth_first(keys, |_| 0).into_iter().map(|visit| {
            let node = tree[visit.id];
            [
                visit.depth as u64,
                places[node.row],
                node.calls,
                node.self_time,
                tree.critical(visit.id),
            ]
        });
        let by_row: BTreeMap<_, _> = by_row.iter().map(|(&row, it)| (places[row], it)).collect();
        let by_row = by_row.into_iter().map(|(place, it)| (place, save_spread(it))).collect();
        Some(([places[row], *requests, *duration], paths.collect(), save_spread(whole), by_row))
    };
    let kinds =
        (!requests.is_too_varied()).then(|| in_order.values().filter_map(save_kind).collect());
    (requests.count(), in_order.into_keys().collect(), kinds)
}

pub(super) fn restore((count, saved_keys, kinds): SavedRequests<'_>) -> Result<Requests> {
    let Some(kinds) = kinds else { return Ok(Requests::too_varied(count)) };
    let (mut keys, mut requests) = (Names::<RowId>::default(), Requests::default());
    let rows = saved_keys.iter().map(|key| keys.intern(key)).collect::<Result<Vec<_>>>()?;
    let row = |place: u64| rows.get(place as usize).copied().ok_or_else(corrupted);
    let spread = |saved| restore_spread(saved).ok_or_else(corrupted);
    for ([place, count, duration], paths, whole, by_row) in kinds {
        let mut kind = RequestKind {
            requests: count,
            duration,
            whole: spread(whole)?,
            ..RequestKind::default()
        };
        let mut ancestors = vec![NodeId::ROOT];
        for [depth, place, calls, self_time, critical] in paths {
            let id = kind
                .tree
                .child(*ancestors.get(depth as usize).ok_or_else(corrupted)?, row(place)?)?;
            kind.tree.add_to(id, calls, self_time)?;
            kind.tree.add_critical(id, critical)?;
            ancestors.truncate(depth as usize + 1);
            ancestors.push(id);
        }
        for (place, saved) in by_row {
            kind.by_row.insert(row(place)?, spread(saved)?);
        }
        requests.add(row(place)?, &kind, &keys)?;
    }
    Ok(requests)
}
