//! What the options do to a profile that has sums by function and no call tree.

use crate::base::error::Result;
use crate::base::filters::Filters;
use crate::base::message::Setting;
use crate::base::note::NoteKind;
use crate::base::options::Options;
use crate::collect::FileLabel;
use crate::collect::needs::{self, Has};
use crate::profile::{Labels, Profile};

const TOTALS_ADDED: NoteKind = NoteKind {
    name: "totals-added",
    words: |note| {
        let caveat = "so time in which one of them calls another counts twice in that row's total";
        format!("{} function(s) are merged into another's row, {caveat}", note.count).into()
    },
};

pub(super) fn finish(
    mut profile: Profile,
    options: &Options,
    file: FileLabel<'_>,
) -> Result<Profile> {
    needs::check(options, INPUT, Has::default())?;
    profile.grouping = options.filters.grouping();
    regroup(&mut profile, &options.filters, file)?;
    Ok(profile)
}

const INPUT: &str = "cProfile's sums";

pub(super) fn regroup(profile: &mut Profile, filters: &Filters, file: FileLabel<'_>) -> Result<()> {
    let by_event = filters.by.iter().any(|key| key.is_event_field());
    needs::refuse(
        INPUT,
        &[
            (!filters.focus.is_empty(), Setting::Focus, "whole stacks"),
            (!filters.hide.is_empty(), Setting::Hide, "whole stacks"),
            (by_event, Setting::GroupBy, "categories or arguments"),
        ],
    )?;
    let mut labels = Labels::new(filters);
    labels.origin = file.origin();
    let rows = profile.names.ids().map(|row| labels.filtered_row(profile.names.bytes(row)));
    let rows = rows.map(|row| Ok(row?.row())).collect::<Result<Vec<_>>>()?;
    let names = labels.take_names();
    profile.notes.add(TOTALS_ADDED, (rows.len() - names.len()) as u64);
    profile.regroup_sums(&rows, names)
}
