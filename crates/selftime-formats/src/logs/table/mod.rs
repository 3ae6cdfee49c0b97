//! Rows whose cells have roles, such as a time and a function, to events. Ends are exclusive.
//!
//! A format says which cell has which role in a [`Layout`], and cuts its lines into cells with a
//! [`Splitter`]. The rest is here: numbers and units, event words, counters that wrap, and
//! the [`stacks`] that the rows belong to.

mod blanks;
mod durations;
mod join;
mod layout;
mod number;
mod pins;
mod preview;
mod row;
mod rows;
mod stacks;
mod stencils;
pub(crate) mod switches;
mod symbols;
mod times;
mod totals;
mod tracks;
mod units;
mod words;

pub(crate) use self::durations::quantity_length;
pub(crate) use self::layout::{Anchor, Layout, Shape, TimeColumn, TrackColumns};
pub(crate) use self::number::Notation;
pub(crate) use self::pins::{MOST_PINS, read_pins};
pub(crate) use self::preview::{Habits, Preview};
pub(crate) use self::row::{Leeway, Row, Splitter};
pub(crate) use self::stacks::is_interleaving;
pub(crate) use self::words::{Vocabulary, Words, is_plain_word};

use self::join::RowsAbove;
use self::rows::Rows;
use self::stacks::Stacks;
use self::times::Times;
use crate::scan::lines;
use selftime_core::base::error::{Position, Result};
use selftime_core::base::options::Options;
use selftime_core::collect::Trace;
use selftime_core::input::Source;

/// Reads the rest of `source`, which comes after `lines_before` lines.
pub(crate) fn read<S: Splitter>(
    source: &mut Source<'_>,
    lines_before: u64,
    (layout, habits): (&Layout, &Habits),
    options: &Options,
    new_splitter: impl Fn() -> S + Sync,
) -> Result<Trace> {
    let times = Times::new(layout, habits, options)?;
    let mut trace = Trace::new(times.unit, Position::Line, options);
    let (symbols, tracks) = (trace.symbols.clone(), trace.tracks.clone());
    let new_parser =
        || (new_splitter(), Rows::new(layout, &habits.vocabulary, times, &symbols, &tracks));
    let mut above = RowsAbove::new(times, Stacks::new(layout, habits, &times, &trace, options));
    lines::read(source, lines_before, &mut trace, &options.resources, new_parser, &mut above)?;
    above.finish(&mut trace)?;
    habits.add_notes(&mut trace.notes);
    trace.hints.extend(blanks::hint(layout));
    tracks::note_only_process(&trace);
    Ok(trace)
}
