//! Limits on the total time of chosen functions.

use std::collections::BTreeMap;

use regex::Regex;

use super::gate::Suspect;
use super::{Diff, Failure, FailureKind, Threshold};
use selftime_core::base::error::{Error, Result};
use selftime_core::base::message::{Setting, message};
use selftime_core::profile::Function;

#[derive(Clone, Debug)]
pub(super) struct Budget {
    pub pattern: String,
    pub growth: Threshold,
}

impl Budget {
    /// The indices of the changes that it is for.
    fn functions(&self, diff: &Diff<'_>) -> Result<Vec<usize>> {
        let refuse = |cause| {
            Error::usage(message![Setting::FailTotal, format!(" {} {cause}", self.pattern)])
        };
        let pattern = Regex::new(&self.pattern)
            .map_err(|error| refuse("is no regular expression").with_fix(error.to_string()))?;
        let changes = diff.changes();
        let found: Vec<_> =
            (0..changes.len()).filter(|&it| pattern.is_match(changes[it].name())).collect();
        if found.iter().all(|&index| changes[index].after().is_none()) {
            return Err(refuse("matches nothing on the new side").with_fix(
                "mend or remove it; the gate does not pass on a budget that is out of date",
            ));
        }
        Ok(found)
    }
}

/// How many functions have a budget, and those that are over one.
pub(super) fn judge(budgets: &[Budget], diff: &Diff<'_>) -> Result<(usize, Vec<Suspect>)> {
    let mut is_over = BTreeMap::<usize, bool>::new();
    for budget in budgets {
        for index in budget.functions(diff)? {
            let time = diff.changes()[index].both(Function::total_time);
            *is_over.entry(index).or_default() |=
                budget.growth.is_exceeded(time, diff.unit(), Setting::FailTotal)?;
        }
    }
    let suspects = is_over.iter().filter(|(_, is_over)| **is_over).map(|(&index, _)| {
        let change = &diff.changes()[index];
        let time = change.both(Function::total_time);
        (
            Failure::of(FailureKind::TotalGrew, change, time, diff),
            change.by_run(Function::total_time),
        )
    });
    Ok((is_over.len(), suspects.collect()))
}
