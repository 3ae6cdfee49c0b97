//! From the pool of distributed spans to a profile, a trace at a time on each thread.

mod clocks;
mod family;
mod milliseconds;
mod requests;
mod rows;
mod slowest;
mod tally;
mod times;
mod zipkin;

use std::ops::Range;

use self::clocks::Clocks;
use self::family::Family;
use self::rows::Rows;
use self::slowest::Slowest;
use self::tally::Tally;
use selftime_core::base::error::{Error, ErrorKind, Result};
use selftime_core::base::filters::Key;
use selftime_core::base::matches::Matches;
use selftime_core::base::message::{Setting, message};

use selftime_core::base::note::NoteKind;
use selftime_core::base::options::{Options, Weight};
use selftime_core::base::problem::ProblemKind;
use selftime_core::base::threads;
use selftime_core::base::time::Unit;
use selftime_core::collect::{Pool, SpanFile, needs};
use selftime_core::order::Span;
use selftime_core::profile::{OutlierFinder, Profile, no_critical_path};

/// What a span takes up while its trace is worked on.
const WORKING_BYTES: usize = 2 * size_of::<Span>();

const SPANS_WITHOUT_END: NoteKind = NoteKind {
    name: "spans-without-end",
    words: |note| format!("{} span(s) without an end count with no length", note.count).into(),
};

/// The profile of one input. It has the input's problems, but no figures: those are the pool's.
pub(super) fn close(mut file: SpanFile<'_>, options: &Options) -> Result<Profile> {
    let filters = &options.filters;
    let by_thread = filters.by.contains(&Key::Thread);
    if by_thread || !filters.threads.is_empty() {
        let what =
            if by_thread { message![Setting::GroupBy, " thread"] } else { Setting::Thread.into() };
        return Err(Error::usage(message![what, " needs threads, and spans have none"]).with_fix(
            message!["pick a service with ", Setting::Process, ", or group by service"],
        ));
    }
    needs::refuse("spans", &[(options.count_async, Setting::CountAsync, "async slices")])?;
    if !file.close()? {
        return Err(no_spans(&file));
    }
    let mut profile = tally::empty_profile(options);
    profile.diagnostics.add_problems(file.problems);
    profile.diagnostics.add_notes(file.notes);
    profile.diagnostics.mark_incomplete_if(file.is_partly_read);
    Ok(profile)
}

/// Refuses the options that need spans, for a profile of anything else.
pub(super) fn refuse_without_spans(profile: &Profile, options: &Options) -> Result<()> {
    let (filters, lack) = (&options.filters, " needs distributed spans, and this input holds none");
    if profile.measure().is_of_spans() {
        Ok(())
    } else if options.weight == Weight::Critical {
        Err(no_critical_path())
    } else if filters.by.contains(&Key::Service) {
        Err(Error::usage(message![Setting::GroupBy, " service", lack]).with_fix("group by process"))
    } else if !filters.trace_ids.is_empty() {
        Err(Error::usage(message![Setting::TraceId, lack]).with_fix("leave it out"))
    } else {
        Ok(())
    }
}

fn no_spans(file: &SpanFile<'_>) -> Error {
    match file.problems.first() {
        Some(problem) => Error::malformed(format!("it holds no whole span: {}", problem.kind))
            .at(problem.position)
            .cut_off(file.problems.has(ProblemKind::Truncated))
            .with_fix("it is cut off or damaged, or its spans lack ids or starts; export it again"),
        None => Error::new(ErrorKind::NoCalls, "it holds no span")
            .with_fix("export traces, and not only logs or metrics"),
    }
}

/// Adds the figures of the pool's spans, if it has any, to the sum of the inputs' profiles.
pub(super) fn add_pool(mut sum: Profile, pool: Pool, options: &Options) -> Result<Profile> {
    sum.diagnostics.add_problems(zipkin::join_pieces(&pool, options)?);
    let files = threads::unlocked(pool.files);
    let Some(first_start) = files.iter().filter_map(|file| file.first_start).min() else {
        return Ok(sum);
    };
    let (symbols, resources) = (pool.symbols.names.lock(), &options.resources);
    let (rows, window) = (Rows::new(&symbols, options)?, window(first_start, options)?);
    sum.diagnostics.add_matches(&rows.matches);
    sum.diagnostics.add_matches(&pool.symbols.matches.lock());
    let (jobs, symbols) = (resources.jobs(), &*symbols);
    let most = resources.memory / 4 / jobs / WORKING_BYTES;
    let ids = &options.filters.trace_ids;
    let outliers = options.outliers.as_deref().map(OutlierFinder::new);
    let work = || {
        let query = options.slowest_calls.as_ref();
        let slowest = query.map(|query| Slowest::new(query, &rows.names, &files, first_start));
        let outliers = outliers.as_ref().map(OutlierFinder::helper);
        let mut tally = Tally::new(options, &rows, window.clone(), slowest, outliers)?;
        let (mut family, mut spans) = (Family::new(symbols, &files), Vec::new());
        let (mut clocks, mut matches) = (Clocks::default(), Matches::default());
        while threads::lock_soon(&pool.store).take_traces(most, &mut spans)? {
            resources.progress.check()?;
            spans.retain(|span| files[span.file as usize].first_start.is_some());
            zipkin::sort_into_traces(&mut spans);
            for trace in spans.chunk_by_mut(|one, next| one.trace == next.trace) {
                if ids.is_empty() || matches.any(Setting::TraceId, ids, |id| id.0 == trace[0].trace)
                {
                    let trace = family.relate(trace)?;
                    if clocks.correct(trace, &family)? {
                        family.order_children(trace);
                    }
                    tally.add_trace(trace, &family)?;
                }
            }
        }
        let mut profile = tally.finish()?;
        profile
            .diagnostics
            .note(SPANS_WITHOUT_END, family.problems.count(ProblemKind::UnclosedCall));
        profile.diagnostics.add_problems(family.problems);
        profile.diagnostics.add_matches(&matches);
        clocks.add_notes(&mut profile.diagnostics);
        Ok(profile)
    };
    let (own, others): (Result<Profile>, _) = threads::run(jobs, work);
    // The inputs have been counted, and how they were read is known.
    let provenance = sum.provenance.clone();
    for part in others.into_iter().chain([own]) {
        sum = sum.merge(part?)?;
    }
    sum.provenance = provenance;
    Ok(sum)
}

/// The time that the filters keep. It counts from the first start in the whole pool.
fn window(first_start: u64, options: &Options) -> Result<Range<u64>> {
    let end = |given: Option<crate::Amount>, setting, otherwise| match given {
        Some(it) => Ok(first_start.saturating_add(it.in_unit(Unit::Nanoseconds, setting)?)),
        None => Ok::<_, Error>(otherwise),
    };
    let filters = &options.filters;
    Ok(end(filters.since, Setting::Since, 0)?..end(filters.until, Setting::Until, u64::MAX)?)
}
