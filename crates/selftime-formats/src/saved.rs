//! A saved profile as an input.

use crate::{Context, Head, Likeness};
use selftime_core::base::error::Result;
use selftime_core::base::limits::SAVED_BYTES;
use selftime_core::collect::Collector;
use selftime_core::input::Source;
use selftime_core::profile::saved;

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    let is_cut_magic = !head.bytes.is_empty() && saved::MAGIC.starts_with(head.bytes);
    Likeness::of(head.bytes.starts_with(saved::MAGIC) || is_cut_magic, false)
}

pub(crate) fn read<'a>(source: &mut Source<'_>, _: Context<'a>) -> Result<Collector<'a>> {
    while !source.is_exhausted() {
        let length = source.buffered().len();
        SAVED_BYTES.check(length)?;
        source.peek((2 * length + 1).min(SAVED_BYTES.most + 1))?;
    }
    if source.was_cut() {
        return Err(saved::corrupted());
    }
    let profile = saved::decode(source.buffered())?;
    Ok(Collector::Saved(Box::new(profile)))
}
