//! A trace of exits alone, as the kernel prints under `tracing_thresh`. Each has a name, a depth
//! and a duration, and its callees are the deeper ones just before it:
//!
//! ```text
//! 0) ! 500.000 us  |    } /* disk_read */
//! 0) ! 800.000 us  |  } /* vfs_read */
//! ```

use super::timeline::later;
use selftime_core::base::error::Result;
use selftime_core::base::ids::{SymbolId, TrackId};
use selftime_core::order::{ANY_NAME, Batch, Event, Kind};

/// Each exit has this many positions: the last for its end, and the others, by indentation, for
/// the begins of the calls that start with it. So callers begin before their callees.
const POSITIONS: u64 = 1024;

#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub track: TrackId,
    pub symbol: SymbolId,
    pub indent: u32,
    pub duration: u64,
    pub line: u64,
}

/// Calls of one depth whose caller is still to come.
#[derive(Clone, Copy)]
struct Siblings {
    indent: u64,
    start: i64,
    first_position: u64,
}

/// The calls of one task, back to back.
#[derive(Clone, Default)]
pub(super) struct Returned {
    levels: Vec<Siblings>,
    count: u64,
    now: i64,
}

impl Returned {
    pub fn take(&mut self, exit: &Exit, batch: &mut Batch) -> Result<()> {
        let (indent, own_position) =
            (u64::from(exit.indent).min(POSITIONS - 2), self.count * POSITIONS);
        let mut call = Siblings { indent, start: self.now, first_position: own_position };
        while let Some(callees) = self.levels.pop_if(|level| level.indent > indent) {
            call = Siblings { indent, ..callees };
        }
        if self.levels.last().is_none_or(|level| level.indent < indent) {
            self.levels.push(call);
        }
        self.now = later(call.start, exit.duration)?.max(self.now);
        self.count += 1;
        let (begin, end) = (call.first_position + indent, own_position + POSITIONS - 1);
        batch.push(Event::edge(Kind::Begin, exit.track, exit.symbol, call.start, begin));
        batch.push(Event::edge(Kind::End, exit.track, ANY_NAME, self.now, end));
        Ok(())
    }
}
