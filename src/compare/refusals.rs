//! What a gate cannot judge, since it might pass by accident.

use super::diff::both_names;
use super::{Diff, Threshold};
use crate::base::error::{Error, Result};
use crate::base::message::{Setting, message};
use crate::base::problem::ProblemKind;
use crate::profile::Profile;

pub(super) fn admit(diff: &Diff<'_>, min_change: Threshold) -> Result<()> {
    for run in diff.sides.into_iter().flatten() {
        admit_run(run).map_err(|error| error.in_file(&run.name()))?;
    }
    if let Some(filter) = diff.unmatched_filters().next() {
        return Err(out_of_date(filter, " on either side"));
    }
    let [base, new] = diff.typical_runs();
    admit_pair(base, new, min_change).map_err(|error| error.in_file(&both_names(base, new)))
}

fn out_of_date((setting, value): (Setting, &str), place: &str) -> Error {
    Error::usage(message![setting, format!(" {value} matches nothing{place}")])
        .with_fix("mend or remove it; the gate does not pass on a filter that is out of date")
}

/// Refuses a side that could pass only because something is missing from it.
fn admit_run(profile: &Profile) -> Result<()> {
    // Ids change from run to run, so a track must be found in each.
    let is_track = |(setting, _): &_| matches!(setting, Setting::Thread | Setting::Process);
    if let Some(filter) = profile.unmatched_filters().find(is_track) {
        return Err(out_of_date(filter, ""));
    }
    let (cause, fix) = if profile.is_incomplete {
        (
            "it is truncated, stops in mid-call, or holds a trace that cannot be read whole",
            "record it again",
        )
    } else if profile.problems.has(ProblemKind::LostEvents) {
        ("its tracer has lost events", "record it again with a larger buffer")
    } else if profile.covered == 0 {
        ("it is empty, or the filters leave no time in it", "check the recording and the filters")
    } else {
        return Ok(());
    };
    Err(Error::malformed(format!("the gate cannot judge this side: {cause}")).with_fix(fix))
}

/// Refuses sides that were read in different ways, and a new side whose added damage may hide
/// growth. Damage alone is no reason: a capture of a running system always stops in mid-call.
fn admit_pair(base: &Profile, new: &Profile, min_change: Threshold) -> Result<()> {
    let mut options = base.reading().into_iter().zip(new.reading());
    if let Some(((option, _), _)) = options.find(|(before, after)| before != after) {
        return Err(Error::usage(message!["only one side was read with ", option])
            .with_fix("save and compare both sides with the same options"));
    }
    if base.has_only_async.zip(new.has_only_async).is_some_and(|(before, after)| before != after) {
        let cause = "async slices count on one side only, where no thread has a slice";
        return Err(Error::usage(cause).with_fix(message!["read both with ", Setting::CountAsync]));
    }
    let has_more = |kind| new.problems.count(kind) > base.problems.count(kind);
    let missing = base.covered.saturating_sub(new.covered);
    let cause = if has_more(ProblemKind::InvalidEvent) {
        "has more events that cannot be read"
    } else if has_more(ProblemKind::UnclosedCall)
        && min_change.is_reached(missing, base.covered, base.unit)?
    {
        "covers less time and has more unclosed calls, as a truncated run does"
    } else {
        return Ok(());
    };
    Err(Error::malformed(format!("the gate cannot judge: the new side {cause}"))
        .with_fix("mend what the warning names, and record it again"))
}
