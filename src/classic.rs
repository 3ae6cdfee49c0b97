//! The classic problem, as one call.

use crate::base::error::{Error, Position, Result};
use crate::base::ids::{RowId, SymbolId};
use crate::base::limits;
use crate::base::options::Options;
use crate::collect::Nesting;
use crate::profile::FilteredRow;
use crate::read::log::{self, Entry};
use crate::walk::Walk;

/// The exclusive time of each of `n` functions, from a log of `"{id}:start:{t}"` and
/// `"{id}:end:{t}"` entries.
///
/// A start lies at the beginning of tick `t` and an end at its end, so a call from 2 to 5 lasts 4
/// ticks. Calls may be recursive. It makes one pass, and needs memory only for the functions and
/// the open calls.
///
/// ```
/// let logs = ["0:start:0", "1:start:2", "1:end:5", "0:end:6"];
/// assert_eq!(selftime::exclusive_time(2, logs)?, [3, 4]);
/// # Ok::<(), selftime::Error>(())
/// ```
///
/// # Errors
///
/// With the [`Position`] of the entry: an id of `n` or more, an entry that cannot be read, time
/// that runs backwards, an end that does not match the running call, or a start that never ends.
pub fn exclusive_time<I>(n: usize, logs: I) -> Result<Vec<u64>>
where
    I: IntoIterator,
    I::Item: AsRef<str>,
{
    let mut times = Vec::new();
    limits::LIST_LENGTH.check(n)?;
    limits::lengthen(&mut times, n, 0)?;
    let mut walk = Walk::new(&Options::default());
    let mut nesting = Nesting::new(Position::Entry);
    let mut previous: Option<log::Stamp> = None;

    for (index, text) in (0..).zip(logs) {
        let text = text.as_ref().as_bytes();
        let mut take = || {
            let Entry { id, stamp, id_range, stamp_range } =
                log::parse_entry(text).map_err(|(error, fault)| error.showing(text, fault))?;
            let Some(id) = log::numeric_id(id).filter(|&id| id < n as u64).map(|id| id as u32)
            else {
                return Err(log::id_out_of_range(id, n as u64).showing(text, id_range));
            };
            let time = stamp
                .follow(previous.replace(stamp), true)
                .map_err(|e| e.showing(text, stamp_range))?;
            if !stamp.is_end {
                walk.make_room(id as usize + 1)?;
                nesting.start(&mut walk, SymbolId(id), FilteredRow::shown(RowId(id)), time, index)
            } else if nesting.end(&mut walk, SymbolId(id), time, index)? {
                Ok(())
            } else {
                Err(nesting.refusal().showing(text, id_range))
            }
        };
        take().map_err(|error: Error| error.at(Position::Entry(index)))?;
    }

    nesting.close_unclosed(&mut walk, 0, i64::MAX)?;
    if let Some(unclosed) = nesting.problems.first() {
        return Err(Error::malformed("this call starts and never ends")
            .at(unclosed.position)
            .with_fix("add its end"));
    }
    times.iter_mut().zip(walk.self_times()).for_each(|(time, self_time)| *time = self_time);
    Ok(times)
}
