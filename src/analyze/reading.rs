//! The options that shape a profile's figures, spelled the one way in which it records them.

use regex::Regex;

use selftime_core::base::filters::{Filters, Key};
use selftime_core::base::message::{Message, Setting, message};
use selftime_core::base::options::{Clock, DateOrder, Options};
use selftime_core::base::time::{Amount, Unit};
use selftime_core::profile::Profile;

/// The filters. They apply to a saved profile too.
pub(super) fn filtering(filters: &Filters) -> Vec<Message> {
    let time = |Amount { value, unit }| match unit {
        Unit::Ticks => value.to_string(),
        _ => format!("{value}{unit}"),
    };
    let renames = filters.renames.iter().map(|(old, new)| spelled_rename(old, new));
    spelled([
        (Setting::Thread, texts(filters.threads.iter().map(|it| &**it))),
        (Setting::Process, texts(filters.processes.iter().map(|it| &**it))),
        (Setting::Category, texts(filters.categories.iter().map(|it| &**it))),
        (Setting::TraceId, texts(filters.trace_ids.iter().map(|it| **it))),
        (Setting::Since, texts(filters.since.map(time))),
        (Setting::Until, texts(filters.until.map(time))),
        (Setting::Focus, texts(filters.focus.iter().map(|it| &**it))),
        (Setting::Hide, texts(filters.hide.iter().map(|it| &**it))),
        (Setting::Rename, texts(renames)),
    ])
}

/// What says how a trace is to be understood. It does nothing to a saved profile.
pub(super) fn parsing(options: &Options) -> Vec<Message> {
    let Clock { exponent, hertz, wrap_bits } = options.clock;
    // Nanoseconds convert nothing.
    let time_unit =
        exponent.and_then(|it| ["us", "ms", "s"].get((it as usize / 3).checked_sub(1)?));
    let columns = options.column_names.iter();
    let columns = columns.map(|(role, header)| format!("{role:?}={header}").to_lowercase());
    let ends = if options.inclusive_ends { " (with inclusive ends)" } else { "" };
    let mut ways = spelled([
        (Setting::TimeUnit, texts(time_unit)),
        (Setting::ClockRate, texts(hertz.map(|hertz| format!("{hertz}Hz")))),
        (Setting::WrapBits, texts(wrap_bits)),
        (Setting::Column, texts(columns)),
        (Setting::Pattern, texts(options.pattern.as_ref().map(|it| format!("'{it}'{ends}")))),
        (Setting::EventWords, texts(options.event_words.iter().map(|pair| pair.join("/")))),
        (Setting::DateOrder, texts(options.date_order.map(DateOrder::letters))),
    ]);
    ways.extend(options.single_core.then(|| message![Setting::SingleCore]));
    ways
}

/// Saved profiles hold these texts, so a change of spelling would make equal options differ.
fn spelled(options: impl IntoIterator<Item = (Setting, Vec<String>)>) -> Vec<Message> {
    let each = |(setting, values): (Setting, Vec<String>)| {
        values.into_iter().map(move |value| message![setting, " ", value])
    };
    options.into_iter().flat_map(each).collect()
}

fn spelled_rename(old: &Regex, new: &str) -> String {
    format!("{old}=>{new}")
}

/// Whether all the traces of a saved profile have been through this rename.
pub(super) fn is_renamed(profile: &Profile, old: &Regex, new: &str) -> bool {
    profile.provenance.is_read_with(&message![Setting::Rename, " ", spelled_rename(old, new)])
}

fn texts(values: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    values.into_iter().map(|value| value.to_string()).collect()
}

/// Records what the rows of one trace call its file, if they do.
pub(super) fn record_file_label(profile: &mut Profile, name: &str, filters: &Filters) {
    if filters.by.iter().any(|key| **key == Key::File) {
        profile.provenance.set_file_label(filters.rename(name).into_owned());
    }
}
