//! The rows of a saved profile under other filters and another grouping.

use super::reading;
use selftime_core::base::error::Result;
use selftime_core::base::filters::{Filters, Key};
use selftime_core::base::matches::Matches;
use selftime_core::base::message::Setting;
use selftime_core::collect::FileLabel;
use selftime_core::profile::{Labels, Profile, RowNames};

/// The keys whose values it holds.
fn stored_keys(profile: &Profile) -> Vec<Key> {
    let names = profile.figures.row_names();
    if names.has_values() { names.grouping_keys().to_vec() } else { Vec::new() }
}

/// Whether other rows are asked for than it has.
pub(super) fn is_asked(profile: &Profile, filters: &Filters) -> bool {
    // Rows that hold no names stay as they are under `--by name`, which asks for nothing special.
    let is_usual = filters.by.is_empty()
        || filters.rows_are_names()
            && !profile.measure().is_of_spans()
            && !is_possible(profile, filters);
    !is_usual && filters.grouping() != profile.grouping()
}

/// The file is known even where it is not stored: it is the saved profile itself.
pub(super) fn is_possible(profile: &Profile, filters: &Filters) -> bool {
    let stored = stored_keys(profile);
    filters.by.iter().all(|key| *key == Key::File || stored.contains(key))
}

pub(super) fn apply(
    profile: &mut Profile,
    mut filters: Filters,
    file: FileLabel<'_>,
) -> Result<()> {
    let (stored, regroups) = (stored_keys(profile), is_asked(profile, &filters));
    if !regroups {
        let mut matches = Matches::default();
        matches.any(Setting::GroupBy, &filters.by, Key::is_event_field);
        profile.diagnostics.add_matches(&matches);
        filters.by.clone_from(&stored);
    }
    if !regroups && !filters.matches_names() {
        return Ok(());
    }
    let mut labels = Labels::new(&filters);
    let filtered_rows = profile.figures.names().ids().map(|row| {
        let label = profile.figures.label(row);
        let values = profile.figures.values(row).unwrap_or_default();
        let value_of = |key: &Key| values.get(stored.iter().position(|it| it == key)?).copied();
        let name = value_of(&Key::Name).unwrap_or(label);
        let parts = filters.by.iter().map(|key| {
            let value = value_of(key).unwrap_or(file.name);
            if regroups && key.is_event_field() {
                labels.matches.record(Setting::GroupBy, key, !value.is_empty());
            }
            value
        });
        let parts: Vec<_> = parts.collect();
        // Patterns meet the label too, since a stored row may have no name.
        labels.row_of(name, &parts, !regroups)
    });
    let filtered_rows = filtered_rows.collect::<Result<Vec<_>>>()?;
    profile.diagnostics.add_matches(&labels.matches);
    let grouping = if regroups { filters.grouping() } else { profile.grouping().to_owned() };
    let names = RowNames::new(grouping, labels.take_names());
    profile.refilter(&filtered_rows, names, !filters.focus.is_empty())?;
    if regroups && !stored.contains(&Key::File) {
        reading::record_file_label(profile, file.name, &filters);
    }
    Ok(())
}
