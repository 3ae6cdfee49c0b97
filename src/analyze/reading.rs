//! The options that shape a profile's figures, spelled the one way in which it records them.

use regex::Regex;

use crate::base::filters::{Filters, Key};
use crate::base::message::{Message, Setting, message};
use crate::base::options::{Clock, DateOrder, Options};
use crate::base::time::{Amount, Unit};
use crate::profile::Profile;

/// Saved profiles hold these texts, so a change of spelling would make equal options differ.
pub(super) fn ways(options: &Options) -> Vec<Message> {
    let (filters, Clock { exponent, hertz, wrap_bits }) = (&options.filters, options.clock);
    let time = |Amount { value, unit }| match unit {
        Unit::Ticks => value.to_string(),
        _ => format!("{value}{unit}"),
    };
    // Nanoseconds convert nothing.
    let time_unit =
        exponent.and_then(|it| ["us", "ms", "s"].get((it as usize / 3).checked_sub(1)?));
    let mut ways = Vec::new();
    let mut add = |setting, values: Vec<String>| {
        ways.extend(values.into_iter().map(|value| message![setting, " ", value]));
    };
    add(Setting::Thread, texts(filters.threads.iter().map(|it| &**it)));
    add(Setting::Process, texts(filters.processes.iter().map(|it| &**it)));
    add(Setting::Category, texts(filters.categories.iter().map(|it| &**it)));
    add(Setting::TraceId, texts(filters.trace_ids.iter().map(|it| **it)));
    add(Setting::Since, texts(filters.since.map(time)));
    add(Setting::Until, texts(filters.until.map(time)));
    add(Setting::Focus, texts(filters.focus.iter().map(|it| &**it)));
    add(Setting::Hide, texts(filters.hide.iter().map(|it| &**it)));
    add(Setting::Rename, texts(filters.renames.iter().map(|(old, new)| spelled_rename(old, new))));
    add(Setting::TimeUnit, texts(time_unit));
    add(Setting::ClockRate, texts(hertz.map(|hertz| format!("{hertz}Hz"))));
    add(Setting::WrapBits, texts(wrap_bits));
    let columns = options.column_names.iter();
    add(
        Setting::Column,
        texts(columns.map(|(role, header)| format!("{role:?}={header}").to_lowercase())),
    );
    let ends = if options.inclusive_ends { " (with inclusive ends)" } else { "" };
    add(Setting::Pattern, texts(options.pattern.as_ref().map(|it| format!("'{it}'{ends}"))));
    add(Setting::EventWords, texts(options.event_words.iter().map(|pair| pair.join("/"))));
    add(Setting::DateOrder, texts(options.date_order.map(DateOrder::letters)));
    ways.extend(options.single_core.then(|| message![Setting::SingleCore]));
    ways
}

fn spelled_rename(old: &Regex, new: &str) -> String {
    format!("{old}=>{new}")
}

/// Whether all the traces of a saved profile have been through this rename.
pub(super) fn is_renamed(profile: &Profile, old: &Regex, new: &str) -> bool {
    is_read_with(profile, &message![Setting::Rename, " ", spelled_rename(old, new)])
}

/// Whether all the traces of a saved profile have been read in this way.
pub(super) fn is_read_with(profile: &Profile, way: &Message) -> bool {
    profile.provenance.as_ref().is_some_and(|it| it.reading.get(way) == Some(&true))
}

fn texts(values: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    values.into_iter().map(|value| value.to_string()).collect()
}

/// Records what the rows of one trace call its file, if they do.
pub(super) fn record_file_label(profile: &mut Profile, name: &str, filters: &Filters) {
    if let Some(provenance) = &mut profile.provenance
        && filters.by.iter().any(|key| **key == Key::File)
    {
        provenance.file_label = Some(filters.rename(name).into_owned());
    }
}
