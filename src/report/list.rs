//! The classic answer: `[3, 4]`.

use std::io::Write;

use super::Written;
use crate::base::error::{Error, Result, quoted};
use crate::base::limits::LIST_LENGTH;
use crate::profile::Profile;
use crate::read::log::{id_out_of_range, numeric_id};

/// Self times by id. `length` is `-n`.
pub(super) fn self_times(profile: &Profile, length: Option<u64>) -> Result<Vec<u64>> {
    let id_of = |row| numeric_id(profile.names.bytes(row));
    let needed = profile.rows().filter_map(id_of).max().map_or(0, |id| id.saturating_add(1));
    let length = length.unwrap_or(profile.list_length.max(needed));
    LIST_LENGTH.check(length.try_into().unwrap_or(usize::MAX)).map_err(|error| {
        error.with_fix("use --format table, json or csv, which show only the ids that were called")
    })?;
    let mut times = vec![0; length as usize];
    for row in profile.ranking() {
        let name = profile.names.bytes(row);
        let id = id_of(row).ok_or_else(|| {
            Error::usage(format!(
                "a list is for functions numbered from 0, and {} is a name",
                quoted(name)
            ))
            .with_fix("use --format table, json or csv")
        })?;
        let time = usize::try_from(id).ok().and_then(|id| times.get_mut(id));
        *time.ok_or_else(|| id_out_of_range(name, length))? += profile.figures[row].self_time;
    }
    Ok(times)
}

pub(crate) fn write(out: &mut dyn Write, profile: &Profile, length: Option<u64>) -> Written {
    Ok(writeln!(out, "{:?}", self_times(profile, length)?)?)
}
