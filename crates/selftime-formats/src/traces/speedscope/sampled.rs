//! speedscope's sampled profiles: a list of stacks, and a list of their weights.

use super::File;
use super::postponed::Place;
use crate::Context;
use crate::samples::{cut_off, index, read_list, unit_named};
use crate::scan::json::{self, Step, Stop};
use selftime_core::base::error::{Error, Result};
use selftime_core::base::ids::{SymbolId, TrackId};
use selftime_core::base::limits;
use selftime_core::base::problem::ProblemKind;
use selftime_core::base::time::{self, Unit};
use selftime_core::collect::Samples;
use selftime_core::collect::needs::Has;
use selftime_core::input::Source;
use selftime_core::profile::Tally;

/// One profile, whose lists are read once the frames are known.
pub(super) struct Sampled {
    pub track: TrackId,
    pub unit: String,
    pub stacks: Place,
    pub weights: Option<Place>,
}

pub(super) fn read<'a>(
    file: File<'_>,
    source: &mut Source<'_>,
    Context { options, file: label, .. }: Context<'a>,
) -> Result<Samples<'a>> {
    if !file.has_all_frames && file.trace.problems.has(ProblemKind::Truncated) {
        return Err(cut_off(source));
    }
    let unit = file.with_samples.first().map_or(Unit::Nanoseconds, |it| unit_named(&it.unit).0);
    // The samples follow each other without a gap, so weights of time tell their times.
    let has = Has { times: unit == Unit::Nanoseconds, threads: true };
    let mut samples = Samples::new(options, label, "these samples", has)?;
    (samples.unit, samples.has_counts) = (unit, unit != Unit::Bytes);
    (samples.symbols, samples.problems) = (file.trace.symbols, file.trace.problems);
    samples.tracks = std::mem::take(&mut *file.trace.tracks.lock());
    let frames = file.frames.unwrap_or_default();
    let mut are_single = false;
    for profile in file.with_samples {
        let (own_unit, exponent) = unit_named(&profile.unit);
        if own_unit != unit {
            let cause = format!("profiles in {unit} and in {own_unit} do not add up");
            return Err(Error::malformed(cause).with_fix("save them apart"));
        }
        if !samples.turn_to(profile.track) {
            continue;
        }
        let mut weights = Vec::new();
        let weight = |text: &[u8]| time::decimal(text, exponent)?.try_into().ok();
        let read = profile.weights.map_or(Ok(()), |place| {
            file.postponed.read(source, place, |it| read_list(it, &mut weights, weight))
        });
        let read = read.and_then(|()| {
            file.postponed.read(source, profile.stacks, |it| {
                read_stacks(it, weights, &frames, &mut samples).map(|it| are_single |= it)
            })
        });
        match read {
            Ok(()) => {}
            Err(Stop::Cut) => return Err(cut_off(source)),
            Err(Stop::Invalid(error) | Stop::Failed(error)) => return Err(error),
        }
    }
    samples.has_counts &= are_single || unit == Unit::Samples;
    Ok(samples)
}

/// `None` stands for a weight that cannot be read. Says whether an entry is one sample.
///
/// Many writers add up the samples of a stack, and then their number is lost. Such a writer never
/// repeats a stack at once, and its weights differ.
fn read_stacks(
    source: &mut Source<'_>,
    weights: Vec<Option<u64>>,
    frames: &[SymbolId],
    samples: &mut Samples<'_>,
) -> Step<bool> {
    const LONGEST_SAMPLE: u64 = 100_000_000;
    let is_first = |weight: &Option<u64>| *weight == weights[0] && *weight <= Some(LONGEST_SAMPLE);
    let (mut are_single, mut previous) =
        (weights.len() > 1 && weights.iter().all(is_first), Vec::new());
    let (mut weights, mut stack, mut now) = (weights.into_iter(), Vec::new(), 0i64);
    json::array(source, |source| {
        let position = source.position();
        std::mem::swap(&mut stack, &mut previous);
        stack.clear();
        read_list(source, &mut stack, |text| frames.get(index(text)? as usize).copied())?;
        let Some(weight) = weights.next().flatten().filter(|_| !stack.contains(&None)) else {
            samples.problems.report(ProblemKind::InvalidEvent, position);
            return Ok(());
        };
        are_single = are_single || (stack == previous && !stack.is_empty());
        if samples.is_in_window(now, 0) {
            let count = if samples.unit == Unit::Samples { weight } else { 1 };
            samples.add(
                stack.iter().map(|it| it.unwrap_or(SymbolId(0))),
                Tally::of_many(count, weight),
            )?;
        }
        now = now.checked_add_unsigned(weight).ok_or_else(limits::overflow)?;
        Ok(())
    })?;
    // A weight that is left over has lost its stack.
    weights.for_each(|_| samples.problems.report(ProblemKind::InvalidEvent, source.position()));
    Ok(are_single)
}
