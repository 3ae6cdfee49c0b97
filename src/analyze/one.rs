//! One stream to one profile.

use std::io::Read;

use super::{call_sums, device, examples, functions, log, reading, running, saved, spans, trace};
use selftime_core::base::error::Result;
use selftime_core::base::filters::Filters;
use selftime_core::base::matches::Matches;
use selftime_core::base::message::{Setting, message};
use selftime_core::base::note::NoteKind;
use selftime_core::base::options::Options;

use selftime_core::collect::{Collector, FileLabel, Pool, needs};
use selftime_core::input::{self, Source};
use selftime_core::profile::{Measure, Profile};
use selftime_formats::{self as formats, Context, Family, Recognised, remedies};

const CLOCK_UNUSED: NoteKind = NoteKind {
    name: "clock-unused",
    words: |note| {
        use Setting::{ClockRate, TimeUnit, WrapBits};
        let rest = format!("; {} other input(s) keep their own times", note.count);
        message![
            TimeUnit,
            ", ",
            ClockRate,
            " and ",
            WrapBits,
            " apply to logs and tables only",
            rest
        ]
    },
};

pub(crate) struct Found {
    pub profile: Profile,
    pub family: Family,
}

pub(super) fn analyze_source(
    recognised: Recognised,
    mut source: Source<'_>,
    context: Context<'_>,
) -> Result<Found> {
    let (Context { options, file, .. }, format) = (context, recognised.format);
    let is_made_of_samples = remedies::is_made_of_samples(format, &mut source)?;
    let collector = recognised.read(&mut source, context)?;
    let is_saved = matches!(collector, Collector::Saved(_));
    let mut profile = match collector {
        Collector::Trace(mut trace) => {
            if source.was_cut() {
                trace.problems.report_truncation(source.position());
            }
            remedies::apply(&mut trace, format, options)?;
            trace::finish(*trace, options, file)?
        }
        Collector::Log(log) => log::finish(*log, options)?,
        Collector::Examples(pasted) => examples::finish(pasted, options)?,
        Collector::Spans(mut spans) => {
            if source.was_cut() {
                spans.problems.report_truncation(source.position());
            }
            spans::close(*spans, options)?
        }
        Collector::Samples(mut samples) => {
            if source.was_cut() {
                samples.problems.report_truncation(source.position());
            }
            samples.finish()?
        }
        Collector::CallSums(profile) => call_sums::finish(*profile, options, file)?,
        Collector::Saved(profile) => saved::filter(*profile, options, file)?,
    };
    if is_made_of_samples && profile.has_calls() {
        profile.forget_calls();
    }
    if profile.is_sampled() && profile.measure() == Measure::WallTime {
        needs::refuse_calls(options, "traces made of samples")?;
    }
    device::check(&profile, is_saved, options)?;
    running::check(&profile, is_saved, options)?;
    spans::refuse_without_spans(&profile, options)?;
    needs::check_samples(options, format.has_sample_types || is_saved, &profile)?;
    profile.provenance.add_switches(options.count_async, options.exclusive_ends);
    if !is_saved {
        profile.provenance.read_with(reading::parsing(options));
        reading::record_file_label(&mut profile, file.name, &options.filters);
        functions::note_unnamed_code(&mut profile);
    }
    if options.clock.is_set() && !format.takes_clock {
        profile.diagnostics.note(CLOCK_UNUSED, 1);
    }
    let family = match format.family {
        Family::Traces | Family::TracesOrSamples if profile.measure() == Measure::Samples => {
            Family::Samples
        }
        Family::TracesOrSamples => Family::Traces,
        family => family,
    };
    Ok(Found { profile, family })
}

/// Runs `analyze`, which reads a file from its start, so that tracks in order are walked as they
/// come. Where the rest of the file belies that order, it runs again and stores them all.
pub(crate) fn walking_early<T>(
    options: &Options,
    analyze: impl Fn(&Options) -> Result<T>,
) -> Result<T> {
    let mut hopeful = options.clone();
    hopeful.resources.may_read_again = true;
    analyze(&hopeful).or_else(|error| match error.asks_to_read_again() {
        true => analyze(options),
        false => Err(error),
    })
}

pub(crate) fn analyze_reader(reader: impl Read + Send, options: &Options) -> Result<Profile> {
    analyze_one(input::open_stream(reader, &options.resources.progress)?, options)
}

pub(crate) fn analyze_one(source: Source<'_>, options: &Options) -> Result<Profile> {
    let (recognised, source) = formats::recognise(source, options, true)?;
    let pool = Pool::new(options);
    let context = Context { options, file: FileLabel::default(), path: None, pool: &pool };
    let profile = analyze_source(recognised, source, context)?.profile;
    conclude(spans::add_pool(profile, pool, options)?, options)
}

/// Notes what the filters have matched, and refuses problems if reading is strict.
pub(super) fn conclude(mut profile: Profile, options: &Options) -> Result<Profile> {
    options.resources.progress.check()?;
    profile.label()?;
    functions::check_lines(&profile)?;
    let mut matches = choose_rows(&mut profile, &options.filters);
    matches.expect(&options.filters);
    profile.diagnostics.add_matches(&matches);
    profile.provenance.read_with(reading::filtering(options));
    let notes = options.filters.symbols.notes(&profile.diagnostics.matches().resolved);
    profile.diagnostics.add_notes(notes);
    profile.details.ask(options);
    match profile.diagnostics.problems().first().filter(|_| options.strict) {
        Some(problem) => Err(problem.refusal()),
        None => Ok(profile),
    }
}

fn choose_rows(profile: &mut Profile, filters: &Filters) -> Matches {
    let mut matches = Matches::default();
    for pattern in &filters.only {
        let mut rows = profile.figures.rows().map(|row| profile.figures.label(row));
        let mut tracks = profile.tracks().into_iter().flatten();
        matches.record(
            Setting::Only,
            pattern,
            rows.any(|it| profile.figures.is_match(pattern, it))
                || tracks.any(|it| pattern.is_match(it.name())),
        );
    }
    profile.figures.choose(filters.only.clone());
    matches
}
