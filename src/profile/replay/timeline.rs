//! What each function of a short log does in each tick.

use super::{LISTED_CALLS, Profile, Recorded, replay};

/// For a short log: what each function does in each tick.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timeline<'a> {
    /// The tick of the first character of each row.
    pub first_tick: i64,
    /// Each function, with a character a tick: `#` running, `-` paused by a callee, `.` not on the
    /// stack.
    pub rows: Vec<(&'a str, String)>,
}

const RUNNING: char = '#';
const PAUSED: char = '-';
const ABSENT: char = '.';

pub(super) fn timeline<'a>(profile: &'a Profile, steps: &'a Recorded) -> Option<Timeline<'a>> {
    const MOST_TICKS: u64 = 120;
    let (first_tick, last) = (steps.kept.first()?.time, steps.kept.last()?.time);
    if !steps.are_complete() || steps.tracks.len() > 1 || last.abs_diff(first_tick) > MOST_TICKS {
        return None;
    }
    let mut rows: Vec<(&str, Vec<char>)> = Vec::new();
    for step in replay(profile, steps) {
        if step.depth_before > LISTED_CALLS || rows.len() > LISTED_CALLS {
            return None;
        }
        if rows.iter().all(|(name, _)| *name != step.name) {
            rows.push((step.name, vec![ABSENT; last.abs_diff(first_tick) as usize]));
        }
        let Some(credit) = step.credit else { continue };
        for (name, ticks) in rows.iter_mut().filter(|(name, _)| step.stack_before.contains(name)) {
            let interval = (credit.from - first_tick) as usize..(credit.to - first_tick) as usize;
            ticks[interval].fill(if *name == credit.name { RUNNING } else { PAUSED });
        }
    }
    let rows = rows.into_iter().map(|(name, ticks)| (name, ticks.into_iter().collect()));
    Some(Timeline { first_tick, rows: rows.collect() })
}
