//! The recorded steps as the other usual solution takes them: whole durations, less those of the
//! callees.

use super::{LISTED_TOTALS, Profile, Recorded, arithmetic};
use crate::base::ids::RowId;

/// A call at its end, as [`Steps::ended_calls`](super::Steps::ended_calls) gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EndedCall<'a> {
    /// When it started.
    pub start: i64,
    /// As much of its duration as the filters keep.
    pub duration: u64,
    /// The sum in words, such as `5 − 2 + 1 = 4`.
    pub arithmetic: String,
    /// What is added to which function: the duration to its own, and less than nothing to its
    /// caller's. Where a later call outlasts it, that one's time so far is taken off it too.
    pub changes: Vec<(&'a str, i128)>,
    /// The sums so far, which are negative while a caller waits for its own end. Past 16 functions,
    /// only those that change.
    pub totals: Vec<(&'a str, i128)>,
}

struct OpenCall {
    row: RowId,
    start: i64,
    /// The walk's clock when it started, and when it came to lie on its present caller.
    entered: u64,
    on_caller_since: u64,
}

pub(super) fn ended_calls<'a>(
    profile: &'a Profile,
    steps: &'a Recorded,
) -> impl ExactSizeIterator<Item = Option<EndedCall<'a>>> {
    let (mut stack, mut clock, mut seen) = (Vec::<OpenCall>::new(), 0, Vec::new());
    let mut sums = vec![None; profile.figures.names().len()];
    steps.kept.iter().map(move |step| {
        clock += step.credited;
        let Some(depth) = step.ends_at_depth else {
            let (row, start) = (step.row, step.time);
            if sums[row].is_none() {
                seen.push(row);
                sums[row] = Some(0);
            }
            stack.push(OpenCall { row, start, entered: clock, on_caller_since: clock });
            return None;
        };
        let call = stack.remove(depth);
        let duration = clock - call.entered;
        let mut changes = vec![(call.row, i128::from(duration))];
        let taken_off = |since: u64| -i128::from(clock - since);
        changes.extend(stack[..depth].last().map(|it| (it.row, taken_off(call.on_caller_since))));
        if let Some(above) = stack.get_mut(depth) {
            changes
                .push((call.row, taken_off(std::mem::replace(&mut above.on_caller_since, clock))));
        }
        changes.iter().for_each(|&(row, change)| *sums[row].get_or_insert(0) += change);
        let mut shown: Vec<_> = match seen.len() <= LISTED_TOTALS {
            true => seen.clone(),
            false => changes.iter().take(2).map(|change| change.0).collect(),
        };
        shown.dedup();
        let name = |row| profile.figures.label(row);
        Some(EndedCall {
            start: call.start,
            duration,
            arithmetic: arithmetic(
                steps,
                call.start,
                step.time,
                steps.has_inclusive_ends,
                duration,
            ),
            changes: changes.into_iter().map(|(row, change)| (name(row), change)).collect(),
            totals: shown.into_iter().map(|row| (name(row), sums[row].unwrap_or(0))).collect(),
        })
    })
}
