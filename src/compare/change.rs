//! What changed in one function.

use crate::profile::Function;

/// One function of a [`Diff`](crate::Diff). Of repeated runs, its figures are medians.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change<'a> {
    pub(super) name: &'a str,
    pub(super) before: Option<Function<'a>>,
    pub(super) after: Option<Function<'a>>,
}

impl<'a> Change<'a> {
    /// The function's name.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// Its figures in the base profile; `None` if it is new.
    pub fn before(&self) -> Option<Function<'a>> {
        self.before
    }

    /// Its figures in the new profile; `None` if it has vanished.
    pub fn after(&self) -> Option<Function<'a>> {
        self.after
    }

    /// The new self time minus the old.
    pub fn self_time_change(&self) -> i128 {
        self.change(Function::self_time)
    }

    /// The new number of calls minus the old.
    pub fn calls_change(&self) -> i128 {
        self.change(Function::calls)
    }

    /// A figure on both sides; 0 where the function is absent.
    pub(super) fn both(&self, figure: fn(&Function<'a>) -> u64) -> [u64; 2] {
        [self.before, self.after].map(|side| side.as_ref().map_or(0, figure))
    }

    fn change(&self, figure: fn(&Function<'a>) -> u64) -> i128 {
        let [before, after] = self.both(figure);
        i128::from(after) - i128::from(before)
    }
}
