//! What changed in one function.

use std::fmt;

use super::pairing::Place;
use super::runs::median;
use super::{Figure, Sides};
use selftime_core::base::ids::RowId;
use selftime_core::base::names::Names;
use selftime_core::base::text;
use selftime_core::profile::{Function, Profile, Sums};

/// One function of a `Diff`. Of repeated runs, its figures are medians.
#[derive(Clone, Copy)]
pub struct Change<'a> {
    // There may be millions, so all but the self times is looked up when it is asked for.
    sides: Sides<'a>,
    place: Place,
    pub(super) self_time: [u64; 2],
}

impl<'a> Change<'a> {
    pub(super) fn new(sides: Sides<'a>, place: Place) -> Self {
        let change = Self { sides, place, self_time: [0; 2] };
        Self { self_time: change.both(Function::self_time), ..change }
    }

    /// The function's name. Where its names differ between the profiles by an address, a thread's
    /// ids or the name of the file, this is what they have in common.
    pub fn name(&self) -> &'a str {
        self.names().text(self.place.index)
    }

    /// Its figures in the base profile; `None` if it is new.
    pub fn before(&self) -> Option<Function<'a>> {
        self.function(self.sides[0])
    }

    /// Its figures in the new profile; `None` if it has vanished.
    pub fn after(&self) -> Option<Function<'a>> {
        self.function(self.sides[1])
    }

    /// The new self time minus the old.
    pub fn self_time_change(&self) -> i128 {
        text::change(self.self_time)
    }

    /// The new number of calls minus the old.
    pub fn calls_change(&self) -> i128 {
        text::change(self.both(Function::calls))
    }

    /// The name, without the cost of checking its encoding.
    pub(super) fn name_bytes(&self) -> &'a [u8] {
        self.names().bytes(self.place.index)
    }

    fn names(&self) -> &'a Names<RowId> {
        let ([base, new], run) = (self.sides, usize::from(self.place.run));
        let run = base.get(run).unwrap_or_else(|| &new[run - base.len()]);
        self.place.lookup.groups(run).map_or(run.figures.names(), |groups| &groups.names)
    }

    /// A figure on both sides; 0 where the function is absent.
    pub(super) fn both(&self, figure: Figure<'a>) -> [u64; 2] {
        [self.before(), self.after()].map(|side| side.as_ref().map_or(0, figure))
    }

    /// A figure in each run of both sides.
    pub(super) fn by_run(&self, figure: Figure<'a>) -> [Vec<u64>; 2] {
        self.sides.map(|runs| self.place.lookup.by_run(self.sides, runs, self.name(), figure))
    }

    fn function(&self, runs: &'a [Profile]) -> Option<Function<'a>> {
        let (lookup, name) = (self.place.lookup, self.name());
        let first = runs.iter().find_map(|run| lookup.function(self.sides, run, name))?;
        if runs.len() == 1 {
            return Some(first);
        }
        let [self_time, total, calls] =
            [Function::self_time, Function::total_time, Function::calls]
                .map(|figure| median(&lookup.by_run(self.sides, runs, name, figure)));
        Some(Function::with_figures(
            name,
            Sums { self_time, total, calls, pauses: 0 },
            first.has_calls,
        ))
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
