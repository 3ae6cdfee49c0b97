//! The rows and edges of a profile that has no call tree. These structs never change.

use serde::{Deserialize, Serialize};

use super::corrupted;
use crate::base::error::Result;
use crate::base::ids::RowId;
use crate::profile::{Figures, Profile};

#[derive(Serialize, Deserialize)]
pub(super) struct SavedSums<'a> {
    /// By name: calls, self time and total time.
    #[serde(borrow)]
    rows: Vec<(&'a str, [u64; 3])>,
    /// By the indices of caller and callee: calls and time.
    edges: Vec<(Option<u32>, u32, [u64; 2])>,
}

impl<'a> SavedSums<'a> {
    pub fn of(profile: &'a Profile) -> Self {
        let mut rows: Vec<_> = profile.names.ids().collect();
        profile.sort_rows(&mut rows, |_| 0);
        let mut index_of = vec![0; rows.len()];
        (0..).zip(&rows).for_each(|(index, &row)| index_of[row] = index);
        let edges = profile.edge_sums.0.iter().map(|(&(caller, callee), &sums)| {
            (caller.map(|row| index_of[row]), index_of[callee], sums)
        });
        let mut edges: Vec<_> = edges.collect();
        edges.sort_unstable();
        let rows = rows.into_iter().map(|row| {
            let Figures { calls, self_time, total, .. } = profile.figures[row];
            (profile.names.text(row), [calls, self_time, total])
        });
        Self { rows: rows.collect(), edges }
    }

    pub fn names(&self) -> Vec<&'a str> {
        self.rows.iter().map(|&(name, _)| name).collect()
    }

    /// Fills a profile that has no rows yet.
    pub fn restore(self, profile: &mut Profile) -> Result<()> {
        for (name, [calls, self_time, total]) in self.rows {
            let row = profile.names.intern(name.as_bytes())?;
            profile.add_sums(row, Figures { calls, self_time, total, ..Figures::default() })?;
        }
        for (caller, callee, sums) in self.edges {
            if caller.unwrap_or(0).max(callee) as usize >= profile.names.len() {
                return Err(corrupted());
            }
            profile.edge_sums.add((caller.map(RowId), RowId(callee)), sums)?;
        }
        profile.cap_totals();
        Ok(())
    }
}
