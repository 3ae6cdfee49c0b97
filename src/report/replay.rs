//! The recorded steps of the stack walk, put into words. Every credit here is the walk's own.

use serde::Serialize;

use crate::base::ids::RowId;
use crate::profile::{Profile, Steps};

/// Of a deeper stack only the innermost calls are listed.
const LISTED_CALLS: usize = 32;
/// With more functions than this, a step lists only the total that it changes.
const LISTED_TOTALS: usize = 16;

#[derive(Serialize)]
pub(super) struct Scene<'a> {
    pub track: &'a str,
    pub event: &'static str,
    pub name: &'a str,
    /// As the input has it.
    pub time: i64,
    /// When it takes effect: one later for an inclusive end.
    pub instant: i64,
    pub depth_before: usize,
    pub stack_before: Vec<&'a str>,
    pub stack_after: Vec<&'a str>,
    pub credit: Option<Credit<'a>>,
    /// The self times so far.
    pub totals: Vec<Total<'a>>,
}

#[derive(Serialize)]
pub(super) struct Credit<'a> {
    pub name: &'a str,
    /// A half-open interval.
    pub from: i64,
    pub to: i64,
    pub time: u64,
    pub arithmetic: String,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Total<'a> {
    pub name: &'a str,
    #[serde(rename = "self")]
    pub self_time: u64,
}

fn arithmetic(from: i64, to: i64, is_inclusive_end: bool, credited: u64) -> String {
    let (length, start) =
        (to.abs_diff(from), if from < 0 { format!("({from})") } else { from.to_string() });
    let sum = match is_inclusive_end {
        true => format!("{} − {start} + 1 = {length}", to - 1),
        false => format!("{to} − {start} = {length}"),
    };
    if credited == length { sum } else { format!("{sum}, of which the filters keep {credited}") }
}

pub(super) fn scenes<'a>(
    profile: &'a Profile,
    steps: &'a Steps,
) -> impl Iterator<Item = Scene<'a>> {
    let (mut stack, mut previous_time) = (Vec::<RowId>::new(), 0);
    let mut so_far = vec![None; profile.names.len()];
    let mut seen = Vec::new();
    let name = |row: &RowId| profile.names.text(*row);
    let listed = move |stack: &[RowId]| {
        stack[stack.len().saturating_sub(LISTED_CALLS)..].iter().map(name).collect()
    };
    steps.kept.iter().enumerate().map(move |(index, step)| {
        let is_inclusive_end = steps.has_inclusive_ends && step.ends_at_depth.is_some();
        let (depth_before, stack_before, top) =
            (stack.len(), listed(&stack), stack.last().copied());
        if so_far[step.row].is_none() {
            seen.push(step.row);
        }
        so_far[step.row].get_or_insert(0);
        let from = std::mem::replace(&mut previous_time, step.time);
        let credit = top.map(|top| {
            *so_far[top].get_or_insert(0) += step.credited;
            let arithmetic = arithmetic(from, step.time, is_inclusive_end, step.credited);
            Credit { name: name(&top), from, to: step.time, time: step.credited, arithmetic }
        });
        match step.ends_at_depth {
            Some(depth) => drop(stack.remove(depth)),
            None => stack.push(step.row),
        }
        let shown = if seen.len() <= LISTED_TOTALS { &seen[..] } else { top.as_slice() };
        let track =
            steps.tracks[..steps.tracks.partition_point(|(_, first)| *first <= index)].last();
        Scene {
            track: track.map_or("", |(label, _)| label),
            event: if step.ends_at_depth.is_some() { "end" } else { "start" },
            name: name(&step.row),
            time: step.time - i64::from(is_inclusive_end),
            instant: step.time,
            depth_before,
            stack_before,
            stack_after: listed(&stack),
            credit,
            totals: shown
                .iter()
                .map(|row| Total { name: name(row), self_time: so_far[*row].unwrap_or(0) })
                .collect(),
        }
    })
}

/// For a short log: what each function does in each tick.
#[derive(Serialize)]
pub(super) struct Timeline<'a> {
    pub first_tick: i64,
    pub rows: Vec<TimelineRow<'a>>,
}

#[derive(Serialize)]
pub(super) struct TimelineRow<'a> {
    pub name: &'a str,
    /// A character a tick.
    pub ticks: String,
}

pub(super) const RUNNING: char = '#';
pub(super) const PAUSED: char = '-';
pub(super) const ABSENT: char = '.';

pub(super) fn timeline<'a>(profile: &'a Profile, steps: &'a Steps) -> Option<Timeline<'a>> {
    const MOST_TICKS: u64 = 120;
    let (first_tick, last) = (steps.kept.first()?.time, steps.kept.last()?.time);
    if !steps.are_complete() || steps.tracks.len() > 1 || last.abs_diff(first_tick) > MOST_TICKS {
        return None;
    }
    let mut rows: Vec<(&str, Vec<char>)> = Vec::new();
    for scene in scenes(profile, steps) {
        if scene.depth_before > LISTED_CALLS || rows.len() > LISTED_CALLS {
            return None;
        }
        if rows.iter().all(|(name, _)| *name != scene.name) {
            rows.push((scene.name, vec![ABSENT; last.abs_diff(first_tick) as usize]));
        }
        let Some(credit) = scene.credit else { continue };
        for (name, ticks) in rows.iter_mut().filter(|(name, _)| scene.stack_before.contains(name)) {
            let interval = (credit.from - first_tick) as usize..(credit.to - first_tick) as usize;
            ticks[interval].fill(if *name == credit.name { RUNNING } else { PAUSED });
        }
    }
    let rows = rows
        .into_iter()
        .map(|(name, ticks)| TimelineRow { name, ticks: ticks.into_iter().collect() });
    Some(Timeline { first_tick, rows: rows.collect() })
}
