//! The classic problem, as one call. The crate `selftime-classic` solves it.

use selftime_core::base::error::Result;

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
/// With the [`Position`](crate::Position) of the entry: an id of `n` or more, an entry that cannot be read, time
/// that runs backwards, an end that does not match the running call, or a start that never ends.
pub fn exclusive_time<I>(n: usize, logs: I) -> Result<Vec<u64>>
where
    I: IntoIterator,
    I::Item: AsRef<str>,
{
    Ok(selftime_classic::exclusive_time(n, logs)?)
}
