//! A number for each function of a comparison.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::ABSENT;
use super::common_names::CommonNames;
use super::moves::{Located, pair_places};
use crate::compare::Sides;
use selftime_core::base::error::Result;
use selftime_core::base::identity::{Identity, Place, UNKNOWN};
use selftime_core::base::ids::RowId;
use selftime_core::base::limits;
use selftime_core::base::row_names::BETWEEN;
use selftime_core::profile::Profile;

/// What is known of a function before its rows are added up.
#[derive(Clone, Copy)]
pub(in crate::compare) struct Naming<'a> {
    pub name: &'a str,
    /// The name is what several rows have in common.
    pub is_common: bool,
    pub has_moved: bool,
}

pub(super) struct Numbering<'a> {
    /// By run, counted through both sides, and by row.
    pub functions: Vec<Vec<u32>>,
    /// By function. Some have no rows, as theirs have moved.
    pub namings: Vec<Naming<'a>>,
    /// By function and side: its total time, if it is there.
    pub times: Vec<[Option<u64>; 2]>,
}

impl<'a> Numbering<'a> {
    pub fn new(sides: &Sides<'a>) -> Result<Self> {
        let common = CommonNames::new(sides)?;
        let has_old_names =
            sides.iter().flatten().copied().any(|run| run.provenance.has_old_names());
        let mut all = Self { functions: Vec::new(), namings: Vec::new(), times: Vec::new() };
        let (mut numbers, old_names) = (HashMap::new(), names_beside_addresses(sides));
        for (number, run) in sides.iter().flatten().copied().enumerate() {
            let (side, mut of_rows) = (usize::from(number >= sides[0].len()), Vec::new());
            limits::lengthen(&mut of_rows, run.figures.names().len(), ABSENT)?;
            for row in run.figures.rows() {
                let common = common.of(number, run, row);
                let common = common
                    .or_else(|| is_unnamed_in(old_names.as_ref()?, run, row).then_some(UNKNOWN));
                let key = common.map_or_else(|| key(run, row, has_old_names), Cow::Borrowed);
                let name = common.unwrap_or(run.figures.label(row));
                let naming = Naming { name, is_common: common.is_some(), has_moved: false };
                numbers.try_reserve(1).map_err(|_| limits::out_of_memory())?;
                let next = all.namings.len() as u32;
                of_rows[row] = *numbers.entry(key.clone()).or_insert(next);
                if of_rows[row] == next {
                    all.add(naming)?;
                } else {
                    let known = &mut all.namings[of_rows[row] as usize];
                    // Of the labels that an old name stands for, the name itself is true of all.
                    if !has_old_names
                        || name == key
                        || (run.provenance.has_old_names() && known.name != key)
                    {
                        *known = naming;
                    }
                }
                let time = all.times[of_rows[row] as usize][side].get_or_insert(0);
                *time = time.saturating_add(run.figures[row].total / sides[side].len() as u64);
            }
            all.functions.push(of_rows);
        }
        all.follow_moves(&numbers, sides[0].len())?;
        Ok(all)
    }

    fn add(&mut self, naming: Naming<'a>) -> Result<u32> {
        limits::reserve(&mut self.namings, 1)?;
        limits::reserve(&mut self.times, 1)?;
        self.namings.push(naming);
        self.times.push([None; 2]);
        Ok(self.namings.len() as u32 - 1)
    }

    /// Gives the rows of a function that has moved one number.
    fn follow_moves(
        &mut self,
        numbers: &HashMap<Cow<'_, str>, u32>,
        base_runs: usize,
    ) -> Result<()> {
        let mut namesakes = BTreeMap::<String, [Vec<Located<'_>>; 2]>::new();
        for (key, &function) in numbers {
            if let Some((name, place)) = without_place(key) {
                let sides = namesakes.entry(name).or_default();
                for (side, time) in sides.iter_mut().zip(self.times[function as usize]) {
                    side.extend(time.map(|time| Located { function, place, time }));
                }
            }
        }
        // By side: the numbers that change.
        let mut renumbered = [HashMap::new(), HashMap::new()];
        for (name, sides) in namesakes {
            // A name alone stands for all the functions of that name.
            if let Some(&alone) = numbers.get(name.as_str()) {
                let times = self.times[alone as usize];
                if (0..2).any(|side| times[side].is_some() && sides[side].is_empty()) {
                    for (renumbered, side) in renumbered.iter_mut().zip(&sides) {
                        renumbered.extend(side.iter().map(|it| (it.function, alone)));
                    }
                    continue;
                }
            }
            for (old, new) in pair_places(sides).into_iter().filter(|&(old, new)| Some(old) != new)
            {
                // Another function may have come to stand where a vanished one stood.
                let number = new.map_or_else(|| self.add(self.namings[old as usize]), Ok)?;
                self.namings[number as usize].has_moved = new.is_some();
                renumbered[0].insert(old, number);
            }
        }
        for (run, functions) in self.functions.iter_mut().enumerate() {
            let renumbered = &renumbered[usize::from(run >= base_runs)];
            functions.iter_mut().for_each(|it| *it = *renumbered.get(it).unwrap_or(it));
        }
        Ok(())
    }
}

/// The names in the old saved profiles, if those have addresses in the place of others.
fn names_beside_addresses(sides: &Sides<'_>) -> Option<HashSet<String>> {
    let old = sides
        .iter()
        .flatten()
        .copied()
        .filter(|run| run.provenance.has_old_names() && run.grouping() == "name");
    let rows =
        || old.clone().flat_map(|run| run.figures.rows().map(move |row| (&run.figures, row)));
    let has_addresses =
        rows().any(|(it, row)| it.label(row).contains("0x") && it.old_label(row) == UNKNOWN);
    has_addresses.then(|| rows().map(|(figures, row)| figures.old_label(row)).collect())
}

/// Whether the old profiles have only addresses for a row, which a new one may name by a build id.
fn is_unnamed_in(old_names: &HashSet<String>, run: &Profile, row: RowId) -> bool {
    let (name, function) = (run.figures.old_label(row), run.figures.identity(row));
    name == UNKNOWN
        || (!old_names.contains(&name) && function.is_some_and(|it| it.place.object().is_some()))
}

/// Unlike a label, it does not depend on the other rows of the profile.
fn key(run: &Profile, row: RowId, has_old_names: bool) -> Cow<'_, str> {
    match has_old_names {
        true => run.figures.old_label(row).into(),
        false => run.figures.row_names().keys().text(row).into(),
    }
}

/// Of a key with a function that has a place: the key with the name alone, and the place.
fn without_place(key: &str) -> Option<(String, Place<'_>)> {
    let (at, function) = key
        .split(BETWEEN)
        .map(Identity::of)
        .enumerate()
        .find(|(_, it)| !it.name.is_empty() && it.place != Place::default())?;
    let mut values: Vec<_> = key.split(BETWEEN).collect();
    values[at] = function.name;
    Some((values.join(BETWEEN), function.place))
}
