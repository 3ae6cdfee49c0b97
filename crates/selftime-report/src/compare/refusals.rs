//! What a gate cannot judge, since it might pass by accident.

use super::diff::both_names;
use super::{Diff, damage};
use selftime_core::base::error::{Error, Result};
use selftime_core::base::message::{Message, Setting, message};
use selftime_core::base::problem::ProblemKind;
use selftime_core::profile::Profile;

pub(super) fn admit(diff: &Diff<'_>, min_change: u64, has_own_windows: bool) -> Result<()> {
    for run in diff.sides.iter().flatten().copied() {
        admit_run(run).map_err(|error| error.in_file(&run.provenance.name()))?;
    }
    if let Some(filter) = diff.unmatched_filters().next() {
        return Err(out_of_date(filter, " on either side"));
    }
    let mut runs = diff.sides.iter().flatten().copied();
    let first =
        runs.clone().find(|run| run.provenance.reading().is_some()).unwrap_or(diff.sides[0][0]);
    runs.try_for_each(|run| {
        admit_reading(first, run, has_own_windows)
            .map_err(|error| error.in_file(&both_names(first, run)))
    })?;
    damage::admit(diff, min_change)
}

fn out_of_date((setting, value): (Setting, &str), place: &str) -> Error {
    Error::usage(message![setting, format!(" {value} matches nothing{place}")])
        .with_fix("mend or remove it; the gate does not pass on a filter that is out of date")
}

/// Refuses a side that could pass only because something is missing from it.
fn admit_run(profile: &Profile) -> Result<()> {
    // Ids change from run to run, so a track must be found in each.
    let is_track = |(setting, _): &_| {
        matches!(setting, Setting::Thread | Setting::Process | Setting::Category)
    };
    if let Some(filter) = profile.unmatched_filters().find(is_track) {
        return Err(out_of_date(filter, ""));
    }
    let (cause, fix) = if profile.diagnostics.is_incomplete() {
        (
            "it is truncated, stops in mid-call, or holds a trace that cannot be read whole",
            "record it again",
        )
    } else if profile.diagnostics.problems().has(ProblemKind::LostEvents) {
        ("its tracer has lost events", "record it again with a larger buffer")
    } else if profile.covered() == 0 {
        ("it is empty, or the filters leave no time in it", "check the recording and the filters")
    } else {
        return Ok(());
    };
    Err(Error::malformed(format!("the gate cannot judge this side: {cause}")).with_fix(fix))
}

fn admit_reading(one: &Profile, other: &Profile, has_own_windows: bool) -> Result<()> {
    let may_differ = |way: &Message| {
        has_own_windows
            && way.parts().any(|(_, it)| matches!(it, Some(Setting::Since | Setting::Until)))
    };
    let options = one.provenance.switches().into_iter().zip(other.provenance.switches());
    let option = options.filter(|(ours, theirs)| ours != theirs).map(|((it, _), _)| it.into());
    // What version 1 of the saved profile did not record is not compared.
    let recorded =
        one.provenance.reading().zip(other.provenance.reading()).and_then(|(ours, theirs)| {
            let mut ways = ours.keys().chain(theirs.keys()).filter(|way| !may_differ(way));
            ways.find(|way| ours.get(way) != theirs.get(way)).cloned()
        });
    option.chain(recorded).next().map_or(Ok(()), |way: Message| {
        Err(Error::usage(message![
            "the gate cannot judge: ",
            way,
            " holds on one side only, or for some of its traces"
        ])
        .with_fix("save and compare both sides with the same options"))
    })
}
