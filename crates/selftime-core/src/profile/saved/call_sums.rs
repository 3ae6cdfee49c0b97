//! The rows and edges of a profile that has no call tree. These structs never change.

use serde::{Deserialize, Serialize};

use super::corrupted;
use crate::base::error::Result;
use crate::base::ids::RowId;
use crate::base::sorting::IndirectSort;
use crate::profile::call_sums::Bounded;
use crate::profile::{Details, Figures, Profile, RowNames, Sums};

#[derive(Serialize, Deserialize)]
pub(super) struct SavedSums<'a> {
    /// By name: calls, self time and total time.
    #[serde(borrow)]
    rows: Vec<(&'a str, [u64; 3])>,
    /// By the indices of caller and callee: calls and time.
    edges: Vec<(Option<u32>, u32, [u64; 2])>,
}

/// The indices of the rows and of the edges' ends whose time is only an upper bound.
pub(super) type SavedBounds = (Vec<u32>, Vec<(Option<u32>, u32)>);

impl<'a> SavedSums<'a> {
    pub fn of(profile: &'a Profile) -> (Self, SavedBounds) {
        let mut rows: Vec<_> = profile.figures.names().ids().collect();
        profile.figures.sort_rows(&mut rows, &[]);
        let mut index_of = vec![0; rows.len()];
        (0..).zip(&rows).for_each(|(index, &row)| index_of[row] = index);
        let edges = profile.figures.edges().0.iter().map(|(&(caller, callee), &sums)| {
            (caller.map(|row| index_of[row]), index_of[callee], sums)
        });
        let mut edges: Vec<_> = edges.collect();
        edges.indirect_sort();
        let rows = rows.into_iter().map(|row| {
            let Sums { calls, self_time, total, .. } = profile.figures[row];
            (profile.figures.label(row), [calls, self_time, total])
        });
        let mut bounded = Bounded::default();
        bounded.absorb(&profile.figures.bounded, &Vec::from_iter(index_of.into_iter().map(RowId)));
        let bounds = (
            bounded.rows.iter().map(|row| row.0).collect(),
            bounded
                .edges
                .iter()
                .map(|(caller, callee)| (caller.map(|it| it.0), callee.0))
                .collect(),
        );
        (Self { rows: rows.collect(), edges }, bounds)
    }

    pub fn names(&self) -> Vec<&'a str> {
        self.rows.iter().map(|&(name, _)| name).collect()
    }

    /// `figures` has no rows yet, and `names` are those of these rows.
    pub fn restore(
        self,
        mut figures: Figures,
        names: RowNames,
        bounds: SavedBounds,
    ) -> Result<Profile> {
        let rows = self.rows.len();
        let sums = self.rows.into_iter().map(|(_, [calls, self_time, total])| Sums {
            calls,
            self_time,
            total: total.max(self_time),
            pauses: 0,
        });
        figures.set_rows(names, sums.collect())?;
        for (caller, callee, sums) in self.edges {
            if caller.unwrap_or(0).max(callee) as usize >= rows {
                return Err(corrupted());
            }
            figures.add_edge((caller.map(RowId), RowId(callee)), sums)?;
        }
        let ends = bounds.1.iter().map(|&(caller, callee)| caller.unwrap_or(0).max(callee));
        if bounds.0.iter().copied().chain(ends).any(|index| index as usize >= rows) {
            return Err(corrupted());
        }
        let edges = bounds.1.into_iter().map(|(caller, callee)| (caller.map(RowId), RowId(callee)));
        figures.bounded =
            Bounded { rows: bounds.0.into_iter().map(RowId).collect(), edges: edges.collect() };
        figures.cap_totals();
        Ok(Profile::new(figures, Details::default()))
    }
}
