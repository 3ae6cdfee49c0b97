//! Which rows of the profiles are one function.
//!
//! Rows pair by name. Where names differ between the profiles only by an address, a thread's ids or
//! the name of the file, all the rows with that stable name are summed under it. A name with an
//! address that every profile has as it stands keeps its row: that address may well be a constant.

use std::borrow::Cow;
use std::collections::HashSet;

use super::{Change, Figure, Sides};
use selftime_core::base::error::Result;
use selftime_core::base::ids::{Id, RowId};
use selftime_core::base::limits;
use selftime_core::base::names::Names;
use selftime_core::profile::{FilteredRow, Function, Groups, Profile, RowNames};

#[derive(Clone)]
pub(super) struct Pairing<'a> {
    sides: Sides<'a>,
    /// Each profile is of one file, so that its name tells nothing apart.
    ignores_file: bool,
    /// The stable names under which rows are summed.
    summed: HashSet<&'a str>,
}

/// What a function's name is looked up among.
#[derive(Clone, Copy)]
pub(super) enum Lookup {
    Rows,
    Groups { ignores_file: bool },
}

/// Where a name is stored, in half the room of a reference to it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// Counted through both sides.
    pub run: u16,
    pub lookup: Lookup,
    pub index: RowId,
}

impl<'a> Pairing<'a> {
    pub fn new(sides: Sides<'a>) -> Result<Self> {
        let runs = || sides.into_iter().flatten();
        let ignores_file = runs().all(|run| run.provenance.file_label().is_some());
        let all = runs().map(|run| Ok((run, run.groups(ignores_file)?)));
        let all = all.collect::<Result<Vec<_>>>()?;
        let mut summed = HashSet::new();
        for &(run, groups) in &all {
            for stable in groups.names.ids().map(|group| groups.names.text(group)) {
                let rows = || rows_to_sum(sides, run, groups, stable);
                let differs = |&(other, theirs): &(&Profile, &Groups)| {
                    other.function(stable).is_some()
                        || (rows().any(|row| other.function(run.figures.label(row)).is_none())
                            && rows_to_sum(sides, other, theirs, stable).next().is_some())
                };
                if !summed.contains(stable) && rows().next().is_some() && all.iter().any(differs) {
                    summed.try_reserve(1).map_err(|_| limits::out_of_memory())?;
                    summed.insert(stable);
                }
            }
        }
        Ok(Self { sides, ignores_file, summed })
    }

    pub fn lookup(&self, name: &str) -> Lookup {
        match self.summed.contains(name) {
            true => Lookup::Groups { ignores_file: self.ignores_file },
            false => Lookup::Rows,
        }
    }

    /// The stable name under which a row is summed, if it is.
    fn sum_of<'r>(&self, run: &'r Profile, groups: &'r Groups, row: RowId) -> Option<&'r str> {
        let name = run.figures.label(row);
        let stable = match groups.name_of(row) {
            Some(stable) if keeps_row(self.sides, name, stable) => return None,
            stable => stable.unwrap_or(name),
        };
        self.summed.contains(stable).then_some(stable)
    }

    /// Every function once, in no particular order.
    pub fn changes(&self) -> Result<Vec<Change<'a>>> {
        let mut places = Vec::new();
        let mut earlier: Vec<(&Profile, &Groups)> = Vec::new();
        for (number, run) in (0..).zip(self.sides.into_iter().flatten()) {
            let groups = run.groups(self.ignores_file)?;
            let rows = run.figures.rows().filter(|&row| {
                let name = run.figures.label(row);
                self.sum_of(run, groups, row).is_none()
                    && earlier.iter().all(|(it, _)| it.function(name).is_none())
            });
            let sums = groups.names.ids().filter(|&group| {
                let name = groups.names.text(group);
                self.summed.contains(name) && earlier.iter().all(|(_, it)| !it.has(name))
            });
            let of_groups = Lookup::Groups { ignores_file: self.ignores_file };
            for (lookup, index) in
                rows.map(|it| (Lookup::Rows, it)).chain(sums.map(|it| (of_groups, it)))
            {
                limits::reserve(&mut places, 1)?;
                places.push(Place { run: number, lookup, index });
            }
            earlier.push((run, groups));
        }
        let mut changes = Vec::new();
        changes.try_reserve_exact(places.len()).map_err(|_| limits::out_of_memory())?;
        changes.extend(places.into_iter().map(|place| Change::new(self.sides, place)));
        Ok(changes)
    }

    /// `run` with the names of the changes in its call tree.
    pub fn renamed(&self, run: &'a Profile) -> Result<Cow<'a, Profile>> {
        if self.summed.is_empty() || run.call_tree().is_err() {
            return Ok(Cow::Borrowed(run));
        }
        let (groups, mut names) = (run.groups(self.ignores_file)?, Names::default());
        let rows = RowId::all(run.figures.names().len()).map(|row| {
            let stable = self.sum_of(run, groups, row);
            names
                .intern(stable.unwrap_or(run.figures.label(row)).as_bytes())
                .map(FilteredRow::shown)
        });
        let (rows, mut renamed) = (rows.collect::<Result<Vec<_>>>()?, run.clone());
        renamed.refilter(&rows, RowNames::new(run.grouping().to_owned(), names), false)?;
        Ok(Cow::Owned(renamed))
    }
}

fn keeps_row(sides: Sides<'_>, name: &str, stable: &str) -> bool {
    Groups::drops_address(stable)
        && sides.into_iter().flatten().all(|it| it.function(name).is_some())
}

fn rows_to_sum(
    sides: Sides<'_>,
    run: &Profile,
    groups: &Groups,
    stable: &str,
) -> impl Iterator<Item = RowId> {
    groups.rows_of(stable).filter(move |&row| !keeps_row(sides, run.figures.label(row), stable))
}

impl Lookup {
    pub fn function<'a>(
        self,
        sides: Sides<'_>,
        run: &'a Profile,
        name: &'a str,
    ) -> Option<Function<'a>> {
        let Some(groups) = self.groups(run) else { return run.function(name) };
        // A row can have the stable name as it stands.
        let own = run.figures.names().find(name.as_bytes());
        let own = own.filter(|&row| run.figures.is_present(row) && groups.name_of(row).is_none());
        let parts = own
            .into_iter()
            .chain(rows_to_sum(sides, run, groups, name))
            .map(|row| run.figures[row]);
        let sum = parts.reduce(|one, other| run.figures.sum_of_rows(one, other))?;
        Some(Function::with_figures(name, sum, run.measure().has_calls()))
    }

    /// A figure of a function, by run; 0 where it is absent.
    pub fn by_run<'a>(
        self,
        sides: Sides<'_>,
        runs: &'a [Profile],
        name: &'a str,
        figure: Figure<'a>,
    ) -> Vec<u64> {
        runs.iter().map(|run| self.function(sides, run, name).as_ref().map_or(0, figure)).collect()
    }

    /// `None` for rows. Pairing has worked the groups out, so that nothing can fail here.
    pub fn groups(self, run: &Profile) -> Option<&Groups> {
        match self {
            Self::Rows => None,
            Self::Groups { ignores_file } => run.groups(ignores_file).ok(),
        }
    }
}
