//! Arrays that come before what is needed to read them, since JSON's keys have no order.
//!
//! They are skipped and read later: from the file again or, from a stream, out of a copy.

use std::ops::Range;

use selftime_core::base::options::Resources;
use selftime_core::input::Source;
use selftime_core::order::Spill;

use crate::scan::json::{self, Step};

pub(super) struct Postponed {
    copies: Spill,
}

/// Where a skipped array lies.
pub(super) struct Place {
    offset: u64,
    copy: Range<u64>,
}

impl Default for Postponed {
    fn default() -> Self {
        const IN_MEMORY: usize = 1 << 20;
        Self { copies: Spill::holding(IN_MEMORY) }
    }
}

impl Postponed {
    pub fn skip_array(&mut self, source: &mut Source<'_>, resources: &Resources) -> Step<Place> {
        json::expect(source, b'[')?;
        source.unread(b"[");
        let (offset, start_of_copy) = (source.offset(), self.copies.end());
        match source.file() {
            Some(_) => json::skip_on_all_cores(source, resources)?,
            None => json::skip_into(source, &mut self.copies)?,
        }
        Ok(Place { offset, copy: start_of_copy..self.copies.end() })
    }

    /// Lends `read` a source that stands at the array.
    pub fn read(
        &self,
        source: &mut Source<'_>,
        place: Place,
        read: impl FnOnce(&mut Source<'_>) -> Step,
    ) -> Step {
        if source.file().is_some() {
            source.seek(place.offset);
            return read(source);
        }
        read(&mut Source::spilled(&self.copies, place.copy, place.offset))
    }
}
