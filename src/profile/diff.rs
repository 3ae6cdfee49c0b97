//! What changed between two profiles.

use std::cmp::Reverse;

use super::{Function, Profile};
use crate::base::error::Result;
use crate::base::time::Unit;

/// Two profiles, function by function.
///
/// ```
/// use selftime::{Analyzer, Diff};
///
/// let analyze = |log: &str| Analyzer::new().analyze_reader(log.as_bytes());
/// let base = analyze("f:start:0 g:start:2 g:end:5 f:end:6")?;
/// let new = analyze("f:start:0 g:start:2 g:end:9 f:end:10")?;
///
/// let diff = Diff::new(&base, &new)?;
/// let largest = diff.changes()[0];
/// assert_eq!((largest.name(), largest.self_time_change()), ("g", 4));
/// assert_eq!(diff.covered_change(), 4);
/// # Ok::<(), selftime::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Diff<'a> {
    unit: Unit,
    covered_change: i128,
    changes: Vec<Change<'a>>,
}

impl<'a> Diff<'a> {
    /// Pairs the functions of the two profiles by name.
    ///
    /// # Errors
    ///
    /// Where the units differ.
    pub fn new(base: &'a Profile, new: &'a Profile) -> Result<Self> {
        base.check_comparable(new)?;
        let names = |profile: &'a Profile| profile.rows().map(|row| profile.names.text(row));
        let mut changes: Vec<_> = names(base)
            .chain(names(new).filter(|name| base.function(name).is_none()))
            .map(|name| Change { name, before: base.function(name), after: new.function(name) })
            .collect();
        changes
            .sort_unstable_by_key(|change| (Reverse(change.self_time_change().abs()), change.name));
        let covered_change = i128::from(new.covered) - i128::from(base.covered);
        Ok(Self { unit: base.unit, covered_change, changes })
    }

    /// What the times count.
    pub fn unit(&self) -> Unit {
        self.unit
    }

    /// The new covered time minus the old.
    pub fn covered_change(&self) -> i128 {
        self.covered_change
    }

    /// Every function of either side, by falling size of the change in self time, then by name.
    pub fn changes(&self) -> &[Change<'a>] {
        &self.changes
    }
}

/// One function of a [`Diff`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change<'a> {
    name: &'a str,
    before: Option<Function<'a>>,
    after: Option<Function<'a>>,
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

    fn change(&self, figure: fn(&Function<'a>) -> u64) -> i128 {
        let [before, after] = [self.before, self.after].map(|side| side.as_ref().map_or(0, figure));
        i128::from(after) - i128::from(before)
    }
}
