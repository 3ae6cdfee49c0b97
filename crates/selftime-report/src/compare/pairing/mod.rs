//! Which rows of the profiles are one function.

mod common_names;
mod moves;
mod numbering;

use std::borrow::Cow;

pub(super) use self::numbering::Naming;
use self::numbering::Numbering;
use super::{Change, Sides};
use selftime_core::base::error::Result;
use selftime_core::base::ids::{Id, RowId};
use selftime_core::base::limits;
use selftime_core::base::names::Names;
use selftime_core::profile::{FilteredRow, Profile, RowNames, Sums};

/// Stands for the function of a row that has nothing to show.
const ABSENT: u32 = u32::MAX;

/// A row of one run.
#[derive(Clone, Copy)]
struct Member {
    /// Counted through both sides.
    run: u32,
    row: RowId,
}

#[derive(Clone)]
pub(super) struct Pairing<'a> {
    sides: Sides<'a>,
    /// The rows of each function lie together, by rising run.
    members: Vec<Member>,
    /// By function: where its members start. One more marks the end.
    starts: Vec<usize>,
    /// By run and row: the index of its change.
    indices: Vec<Vec<u32>>,
}

impl<'a> Pairing<'a> {
    /// The changes fall in size, and equal ones go by name.
    pub fn new(sides: &Sides<'a>) -> Result<(Self, Vec<Change<'a>>)> {
        let Numbering { functions, namings, .. } = Numbering::new(sides)?;
        let mut pairing = Self::with_functions(sides, functions, namings.len())?;

        let mut changes = Vec::new();
        changes.try_reserve_exact(namings.len()).map_err(|_| limits::out_of_memory())?;
        let with_rows = (0..).zip(namings).filter(|it| !pairing.range(it.0).is_empty());
        changes.extend(with_rows.map(|(function, naming)| Change::new(&pairing, function, naming)));
        let size = |change: &Change<'_>| change.self_time_change().abs();
        changes.sort_unstable_by(|a, b| {
            size(b).cmp(&size(a)).then_with(|| (a.name(), a.function).cmp(&(b.name(), b.function)))
        });
        for (index, change) in (0..).zip(&changes) {
            for at in pairing.range(change.function) {
                let Member { run, row } = pairing.members[at];
                pairing.indices[run as usize][row] = index;
            }
        }
        Ok((pairing, changes))
    }

    /// `functions` is by run and row.
    fn with_functions(sides: &Sides<'a>, functions: Vec<Vec<u32>>, count: usize) -> Result<Self> {
        let (mut starts, mut members) = (Vec::new(), Vec::new());
        limits::lengthen(&mut starts, count + 1, 0)?;
        for &function in functions.iter().flatten().filter(|&&it| it != ABSENT) {
            starts[function as usize] += 1;
        }
        (1..=count).for_each(|function| starts[function] += starts[function - 1]);
        limits::lengthen(&mut members, starts[count], Member { run: 0, row: RowId(0) })?;
        // Each function is filled from its end, which so becomes its start.
        for (run, functions) in functions.iter().enumerate().rev() {
            for (row, &function) in functions.iter().enumerate().filter(|it| *it.1 != ABSENT) {
                starts[function as usize] -= 1;
                members[starts[function as usize]] =
                    Member { run: run as u32, row: RowId(row as u32) };
            }
        }
        Ok(Self { sides: sides.clone(), members, starts, indices: functions })
    }

    fn range(&self, function: u32) -> std::ops::Range<usize> {
        self.starts[function as usize]..self.starts[function as usize + 1]
    }

    /// The rows of a function on one side, each with the number of its run there.
    pub fn rows(&self, function: u32, side: usize) -> impl Iterator<Item = (usize, RowId)> {
        let (first, runs) = (side * self.sides[0].len(), self.sides[side].len());
        self.members[self.range(function)].iter().filter_map(move |member| {
            let run = (member.run as usize).checked_sub(first).filter(|&run| run < runs)?;
            Some((run, member.row))
        })
    }

    pub fn run(&self, side: usize, run: usize) -> &'a Profile {
        self.sides[side][run]
    }

    /// The figures of a function in each run of one side; 0 where it is absent.
    pub fn sums_by_run(&self, function: u32, side: usize) -> Vec<Sums> {
        let mut sums = vec![Sums::default(); self.sides[side].len()];
        for (run, row) in self.rows(function, side) {
            let figures = &self.run(side, run).figures;
            sums[run] = figures.sum_of_rows(sums[run], figures[row]);
        }
        sums
    }

    /// The index of the change that has the row of this label.
    pub fn function_named(&self, side: usize, run: usize, label: &str) -> Option<usize> {
        let row = self.run(side, run).figures.find(label)?;
        Some(self.indices[side * self.sides[0].len() + run][row] as usize)
    }

    /// A run with the names of the changes in its call tree.
    pub fn renamed(
        &self,
        side: usize,
        run: usize,
        changes: &[Change<'a>],
    ) -> Result<Cow<'a, Profile>> {
        let (profile, indices) =
            (self.run(side, run), &self.indices[side * self.sides[0].len() + run]);
        let name = |row: RowId| {
            changes.get(indices[row] as usize).map_or(profile.figures.label(row), Change::name)
        };
        let rows = || RowId::all(indices.len());
        if profile.call_tree().is_err() || rows().all(|row| name(row) == profile.figures.label(row))
        {
            return Ok(Cow::Borrowed(profile));
        }
        let mut names = Names::default();
        let rows = rows().map(|row| names.intern(name(row).as_bytes()).map(FilteredRow::shown));
        let (rows, mut renamed) = (rows.collect::<Result<Vec<_>>>()?, profile.clone());
        renamed.refilter(&rows, RowNames::new(profile.grouping().to_owned(), names), false)?;
        Ok(Cow::Owned(renamed))
    }
}
