//! The classic answer: `[3, 4]`.

use std::io::Write;

use selftime::{ErrorKind, Profile};

use crate::error::{Error, Result, Written};

/// Self times by id. `length` is `-n`.
pub(super) fn self_times(profile: &Profile, length: Option<u64>) -> Result<Vec<u64>> {
    profile.list(length).map_err(|error| match error.kind() {
        ErrorKind::Limit => Error::from(error)
            .with_fix("use --format table, json or csv, which show only the ids that were called"),
        ErrorKind::Usage => Error::from(error).with_fix("use --format table, json or csv"),
        _ => error.into(),
    })
}

pub(crate) fn write(out: &mut dyn Write, profile: &Profile, length: Option<u64>) -> Written {
    let lists = profile.examples().map(|example| self_times(example, length));
    Ok(lists.collect::<Result<Vec<_>>>()?.iter().try_for_each(|it| writeln!(out, "{it:?}"))?)
}
