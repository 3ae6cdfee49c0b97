//! What changed in one function.

use std::fmt;

use super::Figure;
use super::pairing::{Naming, Pairing};
use super::runs::median;
use selftime_core::base::ids::RowId;
use selftime_core::base::text;
use selftime_core::profile::{Function, Profile, Sums};

/// One function of a [`Diff`](super::Diff). Of repeated runs, its figures are medians.
#[derive(Clone, Copy)]
pub struct Change<'a> {
    name: &'a str,
    sides: [Option<Side<'a>>; 2],
    /// Its number in the pairing.
    pub(super) function: u32,
    has_common_name: bool,
    has_moved: bool,
}

#[derive(Clone, Copy)]
struct Side<'a> {
    /// The first run that has the function, and its row there.
    profile: &'a Profile,
    row: RowId,
    /// That row is all there is to it.
    is_one_row: bool,
    self_time: u64,
    total: u64,
    is_total_bounded: bool,
    calls: u64,
}

impl<'a> Side<'a> {
    fn new(pairing: &Pairing<'a>, function: u32, side: usize) -> Option<Self> {
        let mut rows = pairing.rows(function, side);
        let (run, row) = rows.next()?;
        let sums = pairing.sums_by_run(function, side);
        let figure = |figure: fn(&Sums) -> u64| match &sums[..] {
            [only] => figure(only),
            all => median(&all.iter().map(figure).collect::<Vec<_>>()),
        };
        Some(Self {
            profile: pairing.run(side, run),
            row,
            is_one_row: sums.len() == 1 && rows.next().is_none(),
            self_time: figure(|it| it.self_time),
            total: figure(|it| it.total),
            is_total_bounded: pairing
                .rows(function, side)
                .any(|(run, row)| pairing.run(side, run).figures.bounded.rows.contains(&row)),
            calls: figure(|it| it.calls),
        })
    }
}

impl<'a> Change<'a> {
    pub(super) fn new(pairing: &Pairing<'a>, function: u32, naming: Naming<'a>) -> Self {
        let sides = [0, 1].map(|side| Side::new(pairing, function, side));
        let Naming { name, is_common: has_common_name, has_moved } = naming;
        Self { name, sides, function, has_common_name, has_moved }
    }

    /// The function's name; if it has moved, that on the new side. Where its names differ between the
    /// profiles by an address, a thread's ids or the name of the file, this is what they have in common.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// Whether its place differs between the sides: its line, its directory or its file.
    pub fn has_moved(&self) -> bool {
        self.has_moved
    }

    /// Its figures in the base profile; `None` if it is new.
    pub fn before(&self) -> Option<Function<'a>> {
        self.sides[0].map(|side| self.function_on(side))
    }

    /// Its figures in the new profile; `None` if it has vanished.
    pub fn after(&self) -> Option<Function<'a>> {
        self.sides[1].map(|side| self.function_on(side))
    }

    /// The new self time minus the old.
    pub fn self_time_change(&self) -> i128 {
        text::change(self.self_time())
    }

    /// The new number of calls minus the old.
    pub fn calls_change(&self) -> i128 {
        text::change(self.both(Function::calls))
    }

    /// 0 where the function is absent.
    pub(super) fn self_time(&self) -> [u64; 2] {
        self.sides.each_ref().map(|side| side.as_ref().map_or(0, |it| it.self_time))
    }

    /// Of its self time; 0 where that has shrunk.
    pub(super) fn growth(&self) -> u64 {
        let [before, after] = self.self_time();
        after.saturating_sub(before)
    }

    pub(super) fn is_new(&self) -> bool {
        self.sides[0].is_none()
    }

    pub(super) fn has_vanished(&self) -> bool {
        self.sides[1].is_none()
    }

    /// A figure on both sides; 0 where the function is absent.
    pub(super) fn both(&self, figure: Figure<'a>) -> [u64; 2] {
        [self.before(), self.after()].map(|side| side.as_ref().map_or(0, figure))
    }

    fn function_on(&self, side: Side<'a>) -> Function<'a> {
        let Side { profile, row, is_one_row, self_time, total, is_total_bounded, calls } = side;
        let first = profile.function_at(row);
        if is_one_row && !self.has_common_name {
            return first;
        }
        let sums = Sums { self_time, total, calls, pauses: 0 };
        let mut function = Function::with_figures(self.name, sums, first.known_calls().is_some());
        function.is_total_bounded = is_total_bounded;
        function
    }
}

impl PartialEq for Change<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.before(), self.after()) == (other.before(), other.after())
    }
}

impl Eq for Change<'_> {}

impl fmt::Debug for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Change")
            .field("name", &self.name())
            .field("before", &self.before())
            .field("after", &self.after())
            .finish()
    }
}
