//! Limits on the total time of chosen functions.

use super::{Diff, Threshold};
use selftime_core::base::error::{Error, Result, quoted};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::settings;

#[derive(Clone, Debug)]
pub(super) struct Budget {
    pub pattern: String,
    pub growth: Threshold,
}

impl Budget {
    /// The indices of the changes that it is for.
    pub fn functions(&self, diff: &Diff<'_>) -> Result<Vec<usize>> {
        let pattern = settings::regex(&self.pattern)
            .map_err(|error| self.refusal("is no regular expression").with_fix(error))?;
        let changes = diff.changes();
        let runs = || diff.sides.iter().flatten().copied();
        let is_for = |name| runs().any(|run| run.figures.is_match(&pattern, name));
        Ok((0..changes.len()).filter(|&it| is_for(changes[it].name())).collect())
    }

    pub fn admit(&self, diff: &Diff<'_>) -> Result<()> {
        let changes: Vec<_> = self.functions(diff)?.iter().map(|&it| &diff.changes()[it]).collect();
        let mut sides = changes.iter().flat_map(|it| [it.before(), it.after()]).flatten();
        if let Some(function) = sides.find(|it| it.known_total_time().is_none()) {
            let cause = format!("matches {}, whose total is unknown", quoted(function.name()));
            return Err(self.refusal(&cause).with_fix(
                "its calls may lie within each other; merge no functions into it, or record stacks",
            ));
        }
        if changes.iter().all(|it| it.has_vanished()) {
            return Err(self.refusal("matches nothing on the new side").with_fix(
                "mend or remove it; the gate does not pass on a budget that is out of date",
            ));
        }
        Ok(())
    }

    fn refusal(&self, cause: &str) -> Error {
        Error::usage(message![Setting::FailTotal, format!(" {} {cause}", self.pattern)])
    }
}
