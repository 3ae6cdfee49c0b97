//! Rows that are summed under a common name.
//!
//! Where names differ between the profiles only by an address, a thread's ids or the name of the
//! file, all the rows with that stable name are one. A name with an address that every profile has
//! as it stands keeps its row: that address may well be a constant.

use std::collections::HashSet;

use crate::compare::Sides;
use selftime_core::base::error::Result;
use selftime_core::base::ids::RowId;
use selftime_core::base::limits;
use selftime_core::profile::{Groups, Profile};

pub(super) struct CommonNames<'a> {
    sides: Sides<'a>,
    /// Of each run, counted through both sides.
    groups: Vec<&'a Groups>,
    summed: HashSet<&'a str>,
}

impl<'a> CommonNames<'a> {
    pub fn new(sides: &Sides<'a>) -> Result<Self> {
        let runs = || sides.iter().flatten().copied();
        // Where each profile is of one file, its name tells nothing apart.
        let ignores_file = runs().all(|run| run.provenance.file_label().is_some());
        let all = runs().map(|run| run.groups(ignores_file)).collect::<Result<Vec<_>>>()?;
        let mut summed = HashSet::new();
        for (run, &groups) in runs().zip(&all) {
            for stable in groups.names.ids().map(|group| groups.names.text(group)) {
                let rows = || rows_to_sum(sides, run, groups, stable);
                let differs = |(other, theirs): (&Profile, &&Groups)| {
                    other.function(stable).is_some()
                        || (rows().any(|row| other.function(run.figures.label(row)).is_none())
                            && rows_to_sum(sides, other, theirs, stable).next().is_some())
                };
                if !summed.contains(stable)
                    && rows().next().is_some()
                    && runs().zip(&all).any(differs)
                {
                    summed.try_reserve(1).map_err(|_| limits::out_of_memory())?;
                    summed.insert(stable);
                }
            }
        }
        Ok(Self { sides: sides.clone(), groups: all, summed })
    }

    /// The name under which a row is summed, if it is. `run` is the one with this number.
    pub fn of(&self, number: usize, run: &Profile, row: RowId) -> Option<&'a str> {
        let label = run.figures.label(row);
        let stable = match self.groups[number].name_of(row) {
            Some(stable) if keeps_row(&self.sides, label, stable) => return None,
            stable => stable.unwrap_or(label),
        };
        self.summed.get(stable).copied()
    }
}

fn keeps_row(sides: &Sides<'_>, name: &str, stable: &str) -> bool {
    Groups::drops_address(stable)
        && sides.iter().flatten().copied().all(|it| it.function(name).is_some())
}

fn rows_to_sum(
    sides: &Sides<'_>,
    run: &Profile,
    groups: &Groups,
    stable: &str,
) -> impl Iterator<Item = RowId> {
    groups.rows_of(stable).filter(move |&row| !keeps_row(sides, run.figures.label(row), stable))
}
