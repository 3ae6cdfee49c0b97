//! The entries of `selftime-classic`, from bytes and with this library's errors.

use std::ops::Range;

use selftime_classic::internal as classic;
pub(super) use selftime_classic::internal::{ParsedEntry, Stamp, numeric_id};
use selftime_core::base::error::{Error, Result};
use selftime_core::collect::Entry;

#[inline(always)]
pub(super) fn stamp_of(entry: &Entry) -> Stamp {
    Stamp { tick: entry.time, is_end: entry.is_end() }
}

/// Reads `text`, which is one entry and nothing else. An error comes with the faulty part of it.
pub(super) fn parse_entry(text: &[u8]) -> Result<ParsedEntry<'_>, (Error, Range<usize>)> {
    let Ok(text) = str::from_utf8(text) else {
        let error = Error::malformed("the entry is not UTF-8").with_fix("save the log as UTF-8");
        return Err((error, 0..text.len()));
    };
    classic::parse_entry(text).map_err(|(fault, part)| (fault.into(), part))
}
