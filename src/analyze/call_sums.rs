//! What the options do to a profile that a reader has summed up: by function, or for Xdebug
//! by path.

use selftime_core::base::error::Result;
use selftime_core::base::filters::Filters;
use selftime_core::base::message::Setting;
use selftime_core::base::options::Options;
use selftime_core::collect::FileLabel;
use selftime_core::collect::needs::{self, Has};
use selftime_core::profile::{Labels, Measure, Profile, RowNames};

const INPUT: &str = "sums by function";

pub(super) fn finish(
    mut profile: Profile,
    options: &Options,
    file: FileLabel<'_>,
) -> Result<Profile> {
    needs::check(options, INPUT, Has::default())?;
    if profile.measure() == Measure::CallSums {
        check(&options.filters)?;
    }

    let mut labels = Labels::new(&options.filters);
    labels.origin = file.origin();
    let rows = profile
        .figures
        .names()
        .ids()
        .map(|row| labels.filtered_row(profile.figures.names().bytes(row)));
    let rows = rows.collect::<Result<Vec<_>>>()?;
    profile.refilter(
        &rows,
        RowNames::new(options.filters.grouping(), labels.take_names()),
        !options.filters.focus.is_empty(),
    )?;
    profile.diagnostics.add_matches(&labels.matches);
    if !options.extras.tree {
        profile.details.take_tree();
    }
    Ok(profile)
}

/// Refuses the filters that work on samples and not on sums.
pub(super) fn check(filters: &Filters) -> Result<()> {
    let by_event = filters.by.iter().any(|key| key.is_event_field());
    needs::refuse(
        INPUT,
        &[
            (!filters.focus.is_empty(), Setting::Focus, "whole stacks"),
            (!filters.hide.is_empty(), Setting::Hide, "whole stacks"),
            (by_event, Setting::GroupBy, "categories or arguments"),
        ],
    )
}
