//! Refuses the options that need what an input of samples or sums lacks.

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::filters::Key;
use crate::base::message::{Setting, message};
use crate::base::options::Options;
use crate::profile::{Measure, Profile};

/// What a format records beside stacks and weights.
#[derive(Clone, Copy, Default)]
pub struct Has {
    pub times: bool,
    pub threads: bool,
}

/// `input` is a plural, such as "folded stacks".
pub fn check(options: &Options, input: &str, has: Has) -> Result<()> {
    let (filters, extras) = (&options.filters, &options.extras);
    let by_track = filters.by.iter().any(|key| matches!(key, Key::Thread | Key::Process));
    if !has.times {
        refuse_window(options, input)?;
    }
    refuse(
        input,
        &[
            (!filters.threads.is_empty() && !has.threads, Setting::Thread, "threads"),
            (!filters.processes.is_empty() && !has.threads, Setting::Process, "processes"),
            (by_track && !has.threads, Setting::GroupBy, "threads or processes"),
            (!filters.categories.is_empty(), Setting::Category, "categories"),
            (filters.gpu, Setting::Gpu, "the work of a GPU"),
            (extras.spread, Setting::Percentiles, "single calls"),
            (extras.pauses, Setting::Pauses, "single calls"),
            (options.count_async, Setting::CountAsync, "async slices"),
        ],
    )
}

/// For a trace whose calls a sampler has made up.
pub fn refuse_calls(options: &Options, input: &str) -> Result<()> {
    let needs = [
        (options.extras.spread, Setting::Percentiles),
        (options.extras.pauses, Setting::Pauses),
        (options.slowest_calls.is_some(), Setting::SlowestCalls),
    ];
    refuse(input, &needs.map(|(is_given, setting)| (is_given, setting, "single calls")))
}

/// For samples that turn out to have no times.
pub fn refuse_window(options: &Options, input: &str) -> Result<()> {
    let [since, until] = [options.filters.since, options.filters.until].map(|it| it.is_some());
    refuse(input, &[(since, Setting::Since, "timestamps"), (until, Setting::Until, "timestamps")])
}

/// Each row says whether a setting is given, which, and what it needs.
pub fn refuse(input: &str, needs: &[(bool, Setting, &str)]) -> Result<()> {
    needs.iter().find(|(is_given, ..)| *is_given).map_or(Ok(()), |&(_, setting, what)| {
        Err(Error::usage(message![setting, format!(" needs {what}, which {input} do not have")])
            .with_fix("leave it out, or record a trace of calls"))
    })
}

/// Refuses an input that lacks the samples that are asked for. `has_types`: its format tells types
/// of samples apart.
pub fn check_samples(options: &Options, has_types: bool, profile: &Profile) -> Result<()> {
    let is_sampled = profile.measure() == Measure::Samples;
    let setting = match options.sample_type {
        Some(_) if !has_types => {
            message![Setting::SampleType, " finds no types of"]
        }
        _ if options.samples && !is_sampled => message![Setting::Samples, " finds no"],
        _ => return Ok(()),
    };
    Err(Error::new(ErrorKind::NoCalls, message![setting, " samples in this input"])
        .with_fix("leave it out"))
}
