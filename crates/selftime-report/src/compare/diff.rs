//! What changed between two profiles.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;
use std::{fmt, slice};

use super::pairing::Pairing;
use super::refactoring::{Calls, Rename, find_renames};
use super::requests::Traffic;
use super::runs::{covered_by_run, median};
use super::{Change, Figure, Sides};
use selftime_core::base::error::Result;
use selftime_core::base::message::Setting;
use selftime_core::base::problem::{Problem, Problems};
use selftime_core::base::sorting::IndirectSort;
use selftime_core::base::text;
use selftime_core::base::time::Unit;
use selftime_core::profile::{Measure, Profile, print_table, summary};

/// Two profiles, or two sets of repeated runs, function by function.
#[derive(Clone)]
pub struct Diff<'a> {
    pub(super) sides: Sides<'a>,
    pub(super) pairing: Pairing<'a>,
    pub(super) is_of_runs: bool,
    pub(super) covered: [u64; 2],
    problems: [Problems; 2],
    changes: Vec<Change<'a>>,
    calls: OnceLock<Calls>,
    pub(super) renames: Vec<Rename>,
    /// By the pairing's number of either function of a rename: the index of the other.
    partners: BTreeMap<u32, usize>,
    pub(super) traffic: Traffic,
}

impl<'a> Diff<'a> {
    /// Pairs the functions of the two profiles by name, and those of one name by what their places
    /// have in common. Rows whose names differ between them only by
    /// an object's address, the ids of a named thread or process, or the names of the two files are
    /// one function, and their figures are added. Spans are compared [request by request](Self::requests).
    ///
    /// # Errors
    ///
    /// Where the measures, the units or the groupings differ.
    pub fn new(base: &'a Profile, new: &'a Profile) -> Result<Self> {
        base.figures
            .check_comparable(&new.figures)
            .map_err(|error| error.in_file(&both_names(base, new)))?;
        Self::of_sides([base, new].map(slice::from_ref), false)
    }

    pub(super) fn of_sides(given: [&'a [Profile]; 2], is_of_runs: bool) -> Result<Self> {
        let traffic = Traffic::of(given)?;
        let compared = |run: &'a Profile| {
            if traffic.kinds.is_empty() { Ok(run) } else { run.one_request_of_each_kind() }
        };
        let [base, new] = given.map(|runs| runs.iter().map(compared).collect::<Result<_>>());
        let sides: Sides<'a> = [base?, new?];
        let (pairing, changes) = Pairing::new(&sides)?;
        let covered = sides.each_ref().map(|runs| median(&covered_by_run(runs)));
        let problems = given.map(|runs| {
            let mut problems = Problems::default();
            runs.iter().for_each(|run| problems.merge(run.diagnostics.problems().clone()));
            problems
        });
        let (calls, renames, partners) = Default::default();
        let mut diff = Self {
            sides,
            is_of_runs,
            covered,
            pairing,
            problems,
            changes,
            calls,
            renames,
            partners,
            traffic,
        };
        if diff.changes.iter().any(Change::is_new) && diff.changes.iter().any(Change::has_vanished)
        {
            diff.renames = find_renames(&diff, diff.calls());
            for &Rename { old, new } in &diff.renames {
                let [one, other] = [old, new].map(|index| diff.changes[index].function);
                diff.partners.extend([(one, new), (other, old)]);
            }
        }
        Ok(diff)
    }

    /// Worked out once, since that lays out the call tree of every run.
    pub(super) fn calls(&self) -> &Calls {
        self.calls.get_or_init(|| Calls::of(self))
    }

    /// Where a new and a vanished function are plainly one: the other name of either. They have the
    /// same caller, as many calls and about the same self time.
    pub fn renamed(&self, change: &Change<'_>) -> Option<&'a str> {
        let other = self.changes.get(*self.partners.get(&change.function)?)?;
        let [one, two] = [change, other].map(|it| it.self_time()[usize::from(it.is_new())]);
        // Tiny functions come and go, and are much alike by chance.
        let is_plain = (one == two && self.has_calls()) || one.min(two) > self.covered[0] / 100;
        is_plain.then(|| other.name())
    }

    /// Of a new function: the index of the vanished one that it stands for.
    pub(super) fn former(&self, index: usize) -> Option<usize> {
        let change = &self.changes[index];
        self.partners.get(&change.function).copied().filter(|_| change.is_new())
    }

    /// A figure on both sides; in the base, under the function's former name.
    pub(super) fn through_rename(&self, index: usize, figure: Figure<'a>) -> [u64; 2] {
        let former = self.former(index).unwrap_or(index);
        [self.changes[former].both(figure)[0], self.changes[index].both(figure)[1]]
    }

    /// Whether the figures are counts, which the machine's speed does not affect.
    pub(super) fn is_exact(&self) -> bool {
        self.unit() != Unit::Nanoseconds && !self.is_sampled()
    }

    pub(super) fn is_sampled(&self) -> bool {
        self.sides.iter().flatten().copied().any(Profile::is_sampled)
    }

    /// Whether all the profiles [know their calls](Profile::has_calls).
    pub fn has_calls(&self) -> bool {
        self.sides.iter().flatten().copied().all(Profile::has_calls)
    }

    /// What the times count.
    pub fn unit(&self) -> Unit {
        self.sides[0][0].unit()
    }

    /// A figure of each side, as people read it.
    pub(super) fn amounts(&self, figures: [u64; 2]) -> [String; 2] {
        figures.map(|figure| summary::amount(self.sides[0][0], figure))
    }

    /// What the figures of both sides measure.
    pub fn measure(&self) -> Measure {
        self.sides[0][0].measure()
    }

    /// The [samples](Profile::samples) of the base and of the new side; of runs, in all of them.
    pub fn samples(&self) -> [Option<u64>; 2] {
        self.sides
            .each_ref()
            .map(|runs| runs.iter().try_fold(0u64, |sum, run| sum.checked_add(run.samples()?)))
    }

    /// The covered time of the base and of the new side; of runs, the medians.
    pub fn covered(&self) -> [u64; 2] {
        self.covered
    }

    /// The new covered time minus the old.
    pub fn covered_change(&self) -> i128 {
        text::change(self.covered)
    }

    /// Every function of either side, by falling size of the change in self time, then by name.
    pub fn changes(&self) -> &[Change<'a>] {
        &self.changes
    }

    /// The damage in the base and in the new side; of runs, in all of them.
    pub fn problems(&self) -> [&[Problem]; 2] {
        self.problems.each_ref().map(Problems::as_slice)
    }

    /// The filters that matched nothing on either side, each with its value.
    pub fn unmatched_filters(&self) -> impl Iterator<Item = (Setting, &'a str)> + use<'a> {
        let runs = self.sides.concat().into_iter();
        let mut unmatched: Vec<_> = runs.clone().flat_map(Profile::unmatched_filters).collect();
        unmatched.indirect_sort();
        unmatched.dedup();
        unmatched.into_iter().filter(move |&(setting, value)| {
            runs.clone().all(|run| !run.diagnostics.matches().has_matched(setting, value))
        })
    }

    /// In all the runs of each side, where that is known.
    pub(super) fn traces(&self) -> [Option<u64>; 2] {
        self.sides.each_ref().map(|runs| traces(runs))
    }

    /// What each side was read from. Of runs, that is the directory that holds them.
    pub(crate) fn inputs(&self) -> [Vec<String>; 2] {
        let folder = |run: &String| Some(Path::new(run).parent()?.display().to_string());
        self.sides.each_ref().map(|runs| match self.is_of_runs {
            true => runs[0].provenance.inputs().iter().take(1).filter_map(folder).collect(),
            false => runs[0].provenance.inputs().to_vec(),
        })
    }

    /// Every run of each side, under the names of the changes.
    pub(crate) fn renamed_runs(&self) -> Result<[Vec<Cow<'a, Profile>>; 2]> {
        let of_side = |side: usize| {
            let runs = 0..self.sides[side].len();
            runs.map(|run| self.pairing.renamed(side, run, &self.changes)).collect::<Result<_>>()
        };
        Ok([of_side(0)?, of_side(1)?])
    }
}

fn traces(runs: &[&Profile]) -> Option<u64> {
    runs.iter().try_fold(0u64, |sum, run| Some(sum.saturating_add(run.provenance.traces()?)))
}

/// For an error that lies in neither profile alone.
pub(super) fn both_names(base: &Profile, new: &Profile) -> String {
    let names = [base.provenance.name(), new.provenance.name()];
    if names.iter().any(String::is_empty) { String::new() } else { names.join(" and ") }
}

/// A table of the 20 largest changes in self time, then the covered times.
impl fmt::Display for Diff<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = |time| text::time(time, self.unit());
        let rows = self.changes.iter().map(|change| {
            let [before, after] = change.self_time().map(time);
            ([before, after, text::signed(change.self_time_change(), time)], change.name())
        });
        print_table(f, ["before", "after", "change"], rows)?;
        let [before, after] = self.amounts(self.covered);
        write!(f, "{}: {before} → {after}.", summary::heading(self.measure()))
    }
}

impl fmt::Debug for Diff<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Diff")
            .field("unit", &self.unit())
            .field("covered", &self.covered)
            .field("changes", &self.changes)
            .finish_non_exhaustive()
    }
}
