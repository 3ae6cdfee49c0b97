//! What the options do to a saved profile.

use super::reading;
use crate::base::error::{Error, Result};
use crate::base::message::{Message, Setting, message};
use crate::base::options::Options;
use crate::profile::{Labels, Profile};

pub(super) fn filter(mut profile: Profile, options: &Options) -> Result<Profile> {
    refuse_unstored(options)?;
    let asked = [options.count_async, options.exclusive_ends];
    if let Some(((option, _), _)) = profile
        .reading()
        .into_iter()
        .zip(asked)
        .find(|&((_, was_given), is_asked)| is_asked && !was_given)
    {
        return Err(unstored(option));
    }
    if options.single_core && !reading::is_read_with(&profile, &message![Setting::SingleCore]) {
        return Err(unstored(Setting::SingleCore));
    }

    // A second pass could rename further. The profile knows whether the first one matched.
    let mut filters = options.filters.clone();
    filters.renames.retain(|(old, new)| !reading::is_renamed(&profile, old, new));
    if !options.extras.spread {
        profile.spreads = None;
    } else if profile.spreads.is_none() {
        return Err(unstored(message![Setting::Percentiles]));
    } else if !filters.focus.is_empty() || !filters.hide.is_empty() {
        return Err(unstored(message![
            Setting::Focus,
            " or ",
            Setting::Hide,
            " beside a mean, min, max or percentile"
        ]));
    }
    if filters.matches_names() {
        let mut labels = Labels::new(&filters);
        let rows = profile.names.ids();
        let filtered_rows = rows
            .map(|row| labels.filtered_row(profile.names.bytes(row)))
            .collect::<Result<Vec<_>>>()?;
        profile.refilter(&filtered_rows, labels.take_names(), !filters.focus.is_empty())?;
    }
    if !options.extras.pauses {
        profile.figures.iter_mut().for_each(|figures| figures.pauses = 0);
    }
    profile.tree.take_if(|_| !options.extras.tree);
    Ok(profile)
}

fn refuse_unstored(options: &Options) -> Result<()> {
    let filters = &options.filters;
    let needs = [
        (filters.since.is_some(), Setting::Since),
        (filters.until.is_some(), Setting::Until),
        (!filters.threads.is_empty(), Setting::Thread),
        (!filters.processes.is_empty(), Setting::Process),
        (!filters.rows_are_names(), Setting::GroupBy),
    ];
    needs
        .iter()
        .find(|(is_given, _)| *is_given)
        .map_or(Ok(()), |&(_, setting)| Err(unstored(setting)))
}

fn unstored(what: impl Into<Message>) -> Error {
    Error::usage(message![what, " needs what this saved profile does not store"])
        .with_fix("apply it when saving the profile from its traces")
}
