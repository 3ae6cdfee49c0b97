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
    /// The same with the nested calls of a recursion apart: the function, its level and the ticks.
    /// Level 1 is its outermost calls, level 2 the calls within those, and so on.
    pub levels: Vec<(&'a str, usize, String)>,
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
    let blank = vec![ABSENT; last.abs_diff(first_tick) as usize];
    // By function, in the order of their first calls: the ticks of each level.
    let mut functions: Vec<(&str, Vec<Vec<char>>)> = Vec::new();
    for step in replay(profile, steps) {
        if step.depth_before > LISTED_CALLS || functions.len() > LISTED_CALLS {
            return None;
        }
        if functions.iter().all(|(name, _)| *name != step.name) {
            functions.push((step.name, vec![blank.clone()]));
        }
        let Some(credit) = step.credit else { continue };
        // The steps do not say in which of these ticks the track was switched out.
        if steps.has_run_clock && credit.time != credit.to.abs_diff(credit.from) {
            return None;
        }
        let interval = (credit.from - first_tick) as usize..(credit.to - first_tick) as usize;
        for (name, levels) in &mut functions {
            let open = step.stack_before.iter().filter(|&open| open == name).count();
            levels.resize(levels.len().max(open), blank.clone());
            for (level, ticks) in (1..).zip(&mut levels[..open]) {
                let is_on_top = *name == credit.name && level == open;
                ticks[interval.clone()].fill(if is_on_top { RUNNING } else { PAUSED });
            }
        }
    }
    let rows = functions.iter().map(|(name, levels)| {
        let runs = |tick: usize| levels.iter().any(|ticks| ticks[tick] == RUNNING);
        let ticks = (0..).zip(&levels[0]).map(|(tick, &it)| if runs(tick) { RUNNING } else { it });
        (*name, ticks.collect())
    });
    let levels = functions.iter().flat_map(|(name, levels)| {
        (1..).zip(levels).map(|(level, ticks)| (*name, level, ticks.iter().collect()))
    });
    Some(Timeline { first_tick, rows: rows.collect(), levels: levels.collect() })
}
