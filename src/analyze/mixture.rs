//! Words the refusal of a directory whose files cannot be added, or may repeat each other.
//!
//! Reading stops at the first clash, so the files are recognised once more to list them all.

use std::collections::BTreeMap;

use super::inputs::Inputs;
use selftime_core::base::error::Error;
use selftime_core::base::message::{Message, Setting, message};
use selftime_core::base::options::Options;
use selftime_formats::Family;

/// The formats in one directory.
pub(super) struct Contents<'a> {
    directory: &'a str,
    by_format: BTreeMap<&'static str, Files<'a>>,
}

struct Files<'a> {
    family: Family,
    count: usize,
    first: &'a str,
}

impl<'a> Contents<'a> {
    /// `directory` is its place among the inputs as they were given.
    pub fn of(inputs: &'a Inputs<'_>, directory: usize, options: &Options) -> Self {
        let mut by_format = BTreeMap::new();
        let files = inputs.files.iter();
        for file in files.filter(|it| it.directory == Some(directory) && it.copy.is_none()) {
            if let Some(format) = file.format(options, &options.resources.progress) {
                let none = Files { family: format.family, count: 0, first: &file.name };
                by_format.entry(format.name).or_insert(none).count += 1;
            }
        }
        Self { directory: &inputs.names[directory], by_format }
    }

    pub fn has_several_formats(&self) -> bool {
        self.by_format.len() > 1
    }

    /// Whether the formats alone show that it has several families, apart from the `allowed` one.
    pub fn is_mixed(&self, allowed: Option<Family>) -> bool {
        let families = self.by_format.values().map(|files| files.family);
        let mut known = families.filter(|&it| it != Family::TracesOrSamples && Some(it) != allowed);
        known.next().is_some_and(|first| known.any(|other| other != first))
    }

    /// `other_fix` is a way to make the files add up after all.
    pub fn refusal(&self, other_fix: Option<&Message>) -> Error {
        let list = self.by_format.iter().map(|(format, Files { count, first, .. })| match count {
            1 => format!("1 {format} ({first})"),
            _ => format!("{count} {format} (such as {first})"),
        });
        let list = list.collect::<Vec<_>>().join(", ");
        let cause =
            "it holds kinds of input that cannot be added, or that may count the same calls twice";
        let other_fix = other_fix.map(|it| message![", or ", it.clone()]).unwrap_or_default();
        Error::usage(format!("{cause}: {list}")).in_file(self.directory).with_fix(message![
            "choose a format with ",
            Setting::Format,
            ", or name the files",
            other_fix
        ])
    }
}
