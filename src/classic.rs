//! The classic problem, as one call.

use selftime_core::base::error::{Error, Position, Result};
use selftime_core::base::ids::RowId;
use selftime_core::base::limits::{self, DEPTH, LIST_LENGTH};
use selftime_core::base::time::unsigned;
use selftime_core::order::end_refused;
use selftime_core::walk::{Walk, push_or_pop};
use selftime_formats::logs::log::{self, ParsedEntry, Stamp};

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
    let mut solver = Solver::new(n)?;
    for (index, text) in (0..).zip(logs) {
        let text = text.as_ref().as_bytes();
        if !solver.take_simple(text, index) {
            solver.take(text, index).map_err(|error| error.at(Position::Entry(index)))?;
        }
    }
    solver.finish()
}

/// The stack walk, with the checks that a log must pass.
struct Solver {
    walk: Walk,
    /// By depth: the index of the call's start.
    starts: Vec<u64>,
    previous: Stamp,
}

impl Solver {
    fn new(n: usize) -> Result<Self> {
        LIST_LENGTH.check(n)?;
        let mut walk = Walk::default();
        limits::lengthen(&mut walk.self_times, n, 0)?;
        Ok(Self { walk, starts: Vec::new(), previous: Stamp { tick: i64::MIN, is_end: false } })
    }

    /// The plain way, which reads every spelling and says what is wrong.
    #[cold]
    fn take(&mut self, text: &[u8], index: u64) -> Result<()> {
        let ParsedEntry { id, stamp, id_range, stamp_range } =
            log::parse_entry(text).map_err(|(error, fault)| error.showing(text, fault))?;
        let n = self.walk.self_times.len() as u64;
        let Some(function) = log::numeric_id(id).filter(|&id| id < n).map(|id| RowId(id as u32))
        else {
            return Err(log::id_out_of_range(id, n).showing(text, id_range));
        };
        let time =
            stamp.follow(Some(self.previous), true).map_err(|it| it.showing(text, stamp_range))?;
        let stack = self.walk.stack();
        if !stamp.is_end {
            DEPTH.check(stack.len() + 1)?;
            self.walk.start(function, unsigned(time));
            self.starts.push(index);
        } else if stack.last() == Some(&function) {
            self.walk.end(unsigned(time));
            self.starts.pop();
        } else {
            let depth = stack.iter().rposition(|&open| open == function);
            let skipped = depth.map(|depth| Position::Entry(self.starts[depth + 1]));
            return Err(end_refused(skipped).showing(text, id_range));
        }
        self.previous = stamp;
        Ok(())
    }

    /// The fast path, for a sound entry in its usual spelling. Says whether this was one.
    #[inline(always)]
    fn take_simple(&mut self, text: &[u8], index: u64) -> bool {
        let Some((id, stamp)) = log::parse_simple_entry(text) else { return false };
        let (function, stack) = (RowId(id), self.walk.stack());
        let closes_top = stack.last().is_some_and(|&top| top == function);
        let is_sound = (closes_top | !stamp.is_end)
            & ((id as usize) < self.walk.self_times.len())
            & (stack.len() < DEPTH.most)
            & stamp.may_follow(self.previous, true);
        if is_sound {
            self.previous = stamp;
            self.walk.step(function, stamp.is_end, unsigned(stamp.tick + i64::from(stamp.is_end)));
            push_or_pop(&mut self.starts, index, stamp.is_end);
        }
        is_sound
    }

    fn finish(self) -> Result<Vec<u64>> {
        match self.starts.first() {
            Some(&start) => Err(Error::malformed("this call starts and never ends")
                .at(Position::Entry(start))
                .with_fix("add its end")),
            None => Ok(self.walk.self_times),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plainly(n: usize, logs: &[Vec<u8>]) -> Result<Vec<u64>> {
        let mut solver = Solver::new(n)?;
        for (index, text) in (0..).zip(logs) {
            solver.take(text, index).map_err(|error| error.at(Position::Entry(index)))?;
        }
        solver.finish()
    }

    #[test]
    fn the_fast_path_agrees_with_the_plain_one() {
        let (mut random, mut answers) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let [outer, inner] = [(); 2].map(|()| random.u32(..1000) >> random.u32(..10));
            let mut tick = random.u64(..) >> random.u32(..64);
            let entries = [(outer, "start"), (inner, "start"), (inner, "end"), (outer, "end")];
            let mut logs = entries.map(|(id, kind)| {
                tick = tick.saturating_add(random.u64(..3));
                format!("{id:0width$}:{kind}:{tick}", width = random.usize(..10)).into_bytes()
            });
            let (entry, mark) =
                (&mut logs[random.usize(..4)], random.choice(*b"09:/ -+dtSE").unwrap());
            match (random.usize(..entry.len()), random.u8(..6)) {
                (at, 0) => entry[at] = mark,
                (at, 1) => entry.insert(at, mark),
                (at, 2) => drop(entry.remove(at)),
                _ => {}
            }
            let fast = exclusive_time(900, logs.iter().map(|it| str::from_utf8(it).unwrap()));
            answers += usize::from(fast.is_ok());
            assert_eq!(
                fast.map_err(|it| it.to_string()),
                plainly(900, &logs).map_err(|it| it.to_string())
            );
        }
        assert!(answers > 5000);
    }
}
