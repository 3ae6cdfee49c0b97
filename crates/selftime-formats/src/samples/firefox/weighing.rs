//! What a sample weighs.

use super::File;
use super::tables::Thread;
use crate::writers::{ODDITIES, Oddity};
use selftime_core::base::error::{Error, Position, Result};
use selftime_core::base::limits;
use selftime_core::base::note::NoteKind;
use selftime_core::base::text;
use selftime_core::base::time::{self, Unit};
use selftime_core::collect::Samples;
use selftime_core::profile::{Sampling, Tally};

const MILLION: u64 = 1_000_000;

const INTERVAL_MEASURED: NoteKind =
    NoteKind { name: "interval-measured", words: |note| note.subject.clone() };

#[derive(Clone, Copy)]
pub(super) enum Weighing {
    /// A weight is a number of samples, each of which counts so much.
    Samples(u64),
    Milliseconds,
    Bytes,
    /// The CPU time since the sample before, of which one unit is so many nanoseconds.
    CpuTime(u64),
}

impl Weighing {
    /// Tells `samples` what the weights will be.
    pub fn of(file: &File, wants_cpu_time: bool, samples: &mut Samples<'_>) -> Result<Self> {
        let threads = &file.threads;
        let cpu_unit = time::unit_exponent(&file.cpu_unit).map(|exponent| 10u64.pow(exponent));
        if let Some(unit) = cpu_unit.filter(|_| wants_cpu_time && file.has_cpu_times()) {
            samples.kind = Some(Sampling::CPU_TIME.to_owned());
            return Ok(Self::CpuTime(unit));
        }
        let own_weighing = |thread: &Thread| match thread.weight_type.as_str() {
            "bytes" => Some(Self::Bytes),
            "tracing-ms" => Some(Self::Milliseconds),
            _ => None,
        };
        let kind = |thread| own_weighing(thread).as_ref().map(std::mem::discriminant);
        if let Some(pair) = threads.windows(2).find(|pair| kind(&pair[0]) != kind(&pair[1])) {
            let error = Error::malformed("its threads weigh their samples in different units");
            return Err(error.at(Position::Byte(pair[1].offset)).with_fix("save them apart"));
        }
        if let Some(weighing) = threads.first().and_then(own_weighing) {
            samples.has_counts = false;
            samples.unit = if let Self::Bytes = weighing { Unit::Bytes } else { Unit::Nanoseconds };
            return Ok(weighing);
        }
        let is_placeholder = |it: &Oddity| matches!(it, Oddity::PlaceholderInterval { product } if *product == file.product);
        let stated = file.interval.filter(|&it| it > 0 && !ODDITIES.iter().any(is_placeholder));
        let interval = interval(file, stated);
        if let Some(measured) = interval.filter(|_| interval != stated) {
            let measured = text::time_with_unit(measured, Unit::Nanoseconds);
            let subject = format!(
                "a sample counts {measured}, as the timestamps show, and not the profile's `interval`"
            );
            samples.notes.add_about(INTERVAL_MEASURED, subject, 1);
        }
        samples.unit = if interval.is_some() { Unit::Nanoseconds } else { Unit::Samples };
        Ok(Self::Samples(interval.unwrap_or(1)))
    }

    /// Of the sample `at` this index. `None` where it cannot be read.
    pub fn weigh(self, thread: &Thread, at: usize) -> Result<Option<Tally>> {
        let millionths = match self {
            // Nothing has been measured at a thread's first sample.
            Self::CpuTime(_) => thread.cpu_times.get(at).map(|it| it.unwrap_or(0)),
            _ => weight(thread, at),
        };
        let Some(millionths) = millionths.and_then(|it| u64::try_from(it).ok()) else {
            return Ok(None);
        };
        let times = |factor: u64| {
            let product = u128::from(millionths) * u128::from(factor) + u128::from(MILLION / 2);
            u64::try_from(product / u128::from(MILLION)).map_err(|_| limits::overflow())
        };
        Ok(Some(match self {
            Self::Samples(each) => Tally::of_many(times(1)?, times(each)?),
            Self::Milliseconds => Tally::of_one(millionths),
            Self::Bytes => Tally::of_one(times(1)?),
            Self::CpuTime(unit) => Tally::of_one(times(unit)?),
        }))
    }
}

/// In millionths.
fn weight(thread: &Thread, at: usize) -> Option<i64> {
    thread.weights.get(at).map_or(Some(MILLION as i64), |&it| it)
}

/// The `stated` interval, unless the timestamps contradict it. They do where the samples would not
/// fit into their time. Samples that are further apart say less, since a thread that waits may have
/// none: they must keep a steady beat, and no CPU times must account for the waiting.
fn interval(file: &File, stated: Option<u64>) -> Option<u64> {
    const FEWEST_FOR_A_BEAT: usize = 10;
    // The gaps between samples, and all that lies between each thread's first and last.
    let (mut gaps, mut samples, mut time) = (Vec::new(), 0.0, 0.0);
    for thread in &file.threads {
        let count = |at| weight(thread, at).unwrap_or(0) as f64 / MILLION as f64;
        // A weight may be for the samples after its time or for those before.
        let (mut after, mut before) = (0.0, 0.0);
        for (at, pair) in thread.times.windows(2).enumerate() {
            let Some(gap) = pair[0].zip(pair[1]).map(|(a, b)| a.abs_diff(b) as f64) else {
                continue;
            };
            (after, before, time) = (after + count(at), before + count(at + 1), time + gap);
            gaps.extend((gap > 0.0 && count(at) > 0.0).then(|| (gap / count(at)).round() as u64));
        }
        samples += f64::min(after, before);
    }
    gaps.sort_unstable();
    let measured = gaps.get(gaps.len() / 2).copied().filter(|&it| it > 0);
    let (Some(stated), Some(measured)) = (stated, measured) else { return stated.or(measured) };
    let is_too_long = samples * stated as f64 > 1.25 * time && measured < stated;
    let spread = gaps[gaps.len() * 7 / 8] - gaps[gaps.len() / 8];
    let is_too_short = gaps.len() >= FEWEST_FOR_A_BEAT
        && spread < measured / 5
        && measured / 3 > stated / 2
        && !file.has_cpu_times();
    Some(if is_too_long || is_too_short { measured } else { stated })
}
