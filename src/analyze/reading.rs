//! A profile's record of the options that have shaped its figures.

use regex::Regex;

use selftime_core::base::filters::{Filters, Key};
use selftime_core::base::message::{Message, Setting, message};
use selftime_core::base::options::Options;
use selftime_core::base::settings::{self, Stage};
use selftime_core::profile::Profile;

/// The filters that are given.
pub(super) fn filtering(options: &Options) -> Vec<Message> {
    [Stage::Selecting, Stage::Filtering].map(|stage| settings::record(options, stage)).concat()
}

/// The options that are given and say how a trace is to be understood.
pub(super) fn parsing(options: &Options) -> Vec<Message> {
    settings::record(options, Stage::Parsing)
}

/// Whether all the traces of a saved profile have been through this rename.
pub(super) fn is_renamed(profile: &Profile, old: &Regex, new: &str) -> bool {
    profile.provenance.is_read_with(&message![Setting::Rename, format!(" {old}=>{new}")])
}

/// Records what the rows of one trace call its file, if they do.
pub(super) fn record_file_label(profile: &mut Profile, name: &str, filters: &Filters) {
    if filters.by.contains(&Key::File) {
        profile
            .provenance
            .set_file_label(filters.rename(name, &mut Default::default()).into_owned());
    }
}
