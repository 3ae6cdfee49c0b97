//! A saved profile as an input.

use super::{Context, Head, Likeness};
use crate::base::error::{Error, Result};
use crate::base::limits::SAVED_BYTES;
use crate::base::message::{Message, Setting, message};
use crate::base::options::Options;
use crate::input::Source;
use crate::profile::Labels;
use crate::profile::{Profile, saved};

pub(super) fn resembles(head: &Head<'_>) -> Likeness {
    let is_cut_magic = !head.bytes.is_empty() && saved::MAGIC.starts_with(head.bytes);
    Likeness::of(head.bytes.starts_with(saved::MAGIC) || is_cut_magic, false)
}

pub(super) fn read(
    source: &mut Source<'_>,
    Context { options, .. }: Context<'_>,
) -> Result<Profile> {
    refuse_unstored(options)?;
    while !source.is_exhausted() {
        let length = source.buffered().len();
        SAVED_BYTES.check(length)?;
        source.peek((2 * length + 1).min(SAVED_BYTES.most + 1))?;
    }
    if source.was_cut() {
        return Err(saved::corrupted());
    }
    let mut profile = saved::decode(source.buffered())?;
    let asked = [options.count_async, options.exclusive_ends];
    if let Some(((option, _), _)) = profile
        .reading()
        .into_iter()
        .zip(asked)
        .find(|&((_, was_given), is_asked)| is_asked && !was_given)
    {
        return Err(unstored(option));
    }

    let filters = &options.filters;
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
        let mut labels = Labels::new(filters);
        let rows = profile.names.ids();
        let filtered_rows = rows
            .map(|row| labels.filtered_row(profile.names.bytes(row)))
            .collect::<Result<Vec<_>>>()?;
        profile.refilter(&filtered_rows, labels.into_names(), !filters.focus.is_empty())?;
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
