//! The recorded steps of the stack walk, put into words. Every credit here is the walk's own.

mod durations;
mod timeline;

pub use durations::EndedCall;
pub use timeline::Timeline;

use self::timeline::timeline;
use super::{Profile, Steps as Recorded};
use crate::base::error::{Error, Result};
use crate::base::ids::RowId;
use crate::base::message::{Setting, message};
use crate::base::time::Unit;

/// Of a deeper stack only the innermost calls are listed.
const LISTED_CALLS: usize = 32;
/// With more functions than this, a step lists only the total that it changes.
const LISTED_TOTALS: usize = 16;

/// The first steps of the stack walk that made a profile, as [`Profile::steps`] gives them.
#[derive(Clone, Copy, Debug)]
pub struct Steps<'a> {
    profile: &'a Profile,
    recorded: &'a Recorded,
}

impl Profile {
    /// The computation, event by event.
    ///
    /// # Errors
    ///
    /// Without `Analyzer::steps`, and for a saved profile or a sum of
    /// several traces.
    pub fn steps(&self) -> Result<Steps<'_>> {
        let steps = self.details.steps().map(|recorded| Steps { profile: self, recorded });
        steps.ok_or_else(|| {
            if self.measure().is_of_spans() {
                return Error::usage(
                    "distributed spans form no stack, so there is no walk to show",
                )
                .with_fix("look at their call tree");
            }
            if matches!(self.measure(), super::Measure::Samples | super::Measure::CallSums) {
                return self.lacks("no starts and ends to step through");
            }
            Error::usage("the profile has no steps").with_fix(message![
                "ask for them with ",
                Setting::Steps,
                ", and give one trace"
            ])
        })
    }
}

impl<'a> Steps<'a> {
    /// The steps that were kept, track by track.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Step<'a>> + use<'a> {
        replay(self.profile, self.recorded)
    }

    /// The other usual solution: for each of the [steps](Self::iter) that is an end, the call whose
    /// whole duration goes to its function and is taken off its caller's.
    pub fn ended_calls(&self) -> impl ExactSizeIterator<Item = Option<EndedCall<'a>>> + use<'a> {
        durations::ended_calls(self.profile, self.recorded)
    }

    /// The ends among the kept steps that closed no call, in their order. The walk took no step for
    /// them. Of a track that mixes begins and ends with whole calls, they are only
    /// [counted](Profile::problems).
    pub fn ignored(&self) -> impl ExactSizeIterator<Item = IgnoredEnd<'a>> + use<'a> {
        let lateness = i64::from(self.recorded.has_inclusive_ends);
        self.recorded.ignored.iter().map(move |it| IgnoredEnd {
            name: &it.name,
            time: it.time - lateness,
            steps_before: it.steps_before,
        })
    }

    /// The number of steps that the walk took, kept or not.
    pub fn events(&self) -> u64 {
        self.recorded.count
    }

    /// Whether every step was kept.
    pub fn are_complete(&self) -> bool {
        self.recorded.are_complete()
    }

    /// Whether the input's ends name the last tick of a call, as in the classic log.
    pub fn has_inclusive_ends(&self) -> bool {
        self.recorded.has_inclusive_ends
    }

    /// What each function does in each tick. Only a short log of one track, kept whole, has it.
    pub fn timeline(&self) -> Option<Timeline<'a>> {
        timeline(self.profile, self.recorded).filter(|_| self.profile.unit() == Unit::Ticks)
    }
}

/// One event, and what the walk did at it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step<'a> {
    /// The label of its track; empty for an event log.
    pub track: &'a str,
    /// Whether a call ends, or else starts.
    pub is_end: bool,
    /// Whether this is an end that the input lacks, and that a repair has made up.
    pub is_repair: bool,
    /// That call's function.
    pub name: &'a str,
    /// The timestamp, as the input has it.
    pub time: i64,
    /// When it takes effect: one later for an inclusive end.
    pub instant: i64,
    /// How many calls were open.
    pub depth_before: usize,
    /// The open calls, outermost first. Of a deep stack, only the innermost 32.
    pub stack_before: Vec<&'a str>,
    /// Likewise, after the event.
    pub stack_after: Vec<&'a str>,
    /// `None` where nothing was running.
    pub credit: Option<Credit<'a>>,
    /// The self times so far. Past 16 functions, only that of the one that is credited.
    pub totals: Vec<(&'a str, u64)>,
}

/// An end in the input that has no open call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct IgnoredEnd<'a> {
    /// The function that it names, if any.
    pub name: &'a str,
    /// The timestamp, as the input has it.
    pub time: i64,
    /// How many steps come before it.
    pub steps_before: usize,
}

/// The time between two steps, which goes to the function on top of the stack.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Credit<'a> {
    /// That function.
    pub name: &'a str,
    /// The first instant of the interval.
    pub from: i64,
    /// The instant after its last.
    pub to: i64,
    /// As much of it as the filters keep.
    pub time: u64,
    /// The sum in words, such as `5 − 2 + 1 = 4`.
    pub arithmetic: String,
}

fn arithmetic(
    steps: &Recorded,
    from: i64,
    to: i64,
    is_inclusive_end: bool,
    credited: u64,
) -> String {
    let (length, start) =
        (to.abs_diff(from), if from < 0 { format!("({from})") } else { from.to_string() });
    let sum = match is_inclusive_end {
        true => format!("{} − {start} + 1 = {length}", to - 1),
        false => format!("{to} − {start} = {length}"),
    };
    let kept = if steps.has_run_clock { "it ran" } else { "the filters keep" };
    if credited == length { sum } else { format!("{sum}, of which {kept} {credited}") }
}

fn replay<'a>(
    profile: &'a Profile,
    steps: &'a Recorded,
) -> impl ExactSizeIterator<Item = Step<'a>> {
    let (mut stack, mut previous_time) = (Vec::<RowId>::new(), 0);
    let mut so_far = vec![None; profile.figures.names().len()];
    let mut seen = Vec::new();
    let name = |row: &RowId| profile.figures.label(*row);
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
            let arithmetic = arithmetic(steps, from, step.time, is_inclusive_end, step.credited);
            Credit { name: name(&top), from, to: step.time, time: step.credited, arithmetic }
        });
        match step.ends_at_depth {
            Some(depth) => drop(stack.remove(depth)),
            None => stack.push(step.row),
        }
        let shown = if seen.len() <= LISTED_TOTALS { &seen[..] } else { top.as_slice() };
        let track =
            steps.tracks[..steps.tracks.partition_point(|(_, first)| *first <= index)].last();
        Step {
            track: track.map_or("", |(label, _)| label),
            is_end: step.ends_at_depth.is_some(),
            is_repair: step.is_repair,
            name: name(&step.row),
            time: step.time - i64::from(is_inclusive_end),
            instant: step.time,
            depth_before,
            stack_before,
            stack_after: listed(&stack),
            credit,
            totals: shown.iter().map(|row| (name(row), so_far[*row].unwrap_or(0))).collect(),
        }
    })
}
