//! What the options do to a saved profile.

use super::{call_sums, reading, regroup};
use selftime_core::base::error::{Error, Result};
use selftime_core::base::message::{Message, Setting, message};
use selftime_core::base::options::{Options, Weight};
use selftime_core::base::settings::{self, Stage};
use selftime_core::collect::FileLabel;
use selftime_core::collect::needs::{self, Has};
use selftime_core::profile::{Measure, Profile, Sampling};

pub(super) fn filter(
    mut profile: Profile,
    options: &Options,
    file: FileLabel<'_>,
) -> Result<Profile> {
    refuse_unstored(&profile, options)?;
    if matches!(profile.measure(), Measure::Samples | Measure::CallSums) {
        needs::check(options, "saved samples and sums", Has::default())?;
    }
    if let Some(wanted) = &options.sample_type
        && profile.sample_type() != Some(wanted)
        && (profile.sample_type().is_some() || !Sampling::is_usual(wanted.as_bytes()))
    {
        return Err(unstored(Setting::SampleType));
    }
    let asked = [options.count_async, options.exclusive_ends];
    if let Some(((option, _), _)) = profile
        .provenance
        .switches()
        .into_iter()
        .zip(asked)
        .find(|&((_, was_given), is_asked)| is_asked && !was_given)
    {
        return Err(unstored(option));
    }
    if options.single_core && !profile.provenance.is_read_with(&message![Setting::SingleCore]) {
        return Err(unstored(Setting::SingleCore));
    }

    // A second pass could rename further. The profile knows whether the first one matched.
    let mut filters = options.filters.clone();
    filters.renames.retain(|(old, new)| !reading::is_renamed(&profile, old, new));
    if !options.extras.spread {
        profile.details.drop_spreads();
    } else if profile.details.spreads().is_none() {
        return Err(unstored(message![Setting::Percentiles]));
    } else if !filters.focus.is_empty() || !filters.hide.is_empty() {
        return Err(unstored(message![
            Setting::Focus,
            " or ",
            Setting::Hide,
            " beside a mean, min, max or percentile"
        ]));
    }
    if profile.measure() == Measure::CallSums {
        call_sums::check(&filters)?;
    }
    regroup::apply(&mut profile, filters, file)?;
    profile.unlabel();
    if options.weight == Weight::Critical && profile.measure().is_of_spans() {
        profile.weigh_by_critical_path()?;
    }
    if !options.extras.pauses {
        profile.figures.forget_pauses();
    }
    if !options.extras.tree {
        profile.details.take_tree();
    }
    Ok(profile)
}

fn refuse_unstored(profile: &Profile, options: &Options) -> Result<()> {
    let filters = &options.filters;
    // Sums are regrouped by their labels, so those must be mere names.
    let is_possible = regroup::is_possible(profile, filters)
        && (profile.measure() != Measure::CallSums || profile.grouping() == "name");
    let lacks_keys = regroup::is_asked(profile, filters) && !is_possible;
    let selections = settings::record(options, Stage::Selecting);
    let selection = selections.first().and_then(|way| way.parts().find_map(|part| part.1));
    selection.or(lacks_keys.then_some(Setting::GroupBy)).map_or(Ok(()), |it| Err(unstored(it)))
}

fn unstored(what: impl Into<Message>) -> Error {
    Error::usage(message![what, " needs what this saved profile does not store"])
        .with_fix("apply it when saving the profile from its traces")
}
