//! A saved profile as an input.

use super::{Context, Head, Likeness};
use crate::base::error::Result;
use crate::base::limits::SAVED_BYTES;
use crate::collect::Collector;
use crate::input::Source;
use crate::profile::saved;

pub(super) fn resembles(head: &Head<'_>) -> Likeness {
    let is_cut_magic = !head.bytes.is_empty() && saved::MAGIC.starts_with(head.bytes);
    Likeness::of(head.bytes.starts_with(saved::MAGIC) || is_cut_magic, false)
}

pub(super) fn read<'a>(source: &mut Source<'_>, _: Context<'a>) -> Result<Collector<'a>> {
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
