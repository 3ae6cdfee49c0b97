//! Many files to one profile, several at a time.

use std::cell::OnceCell;
use std::num::NonZero;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::inputs::{InputFile, Inputs};
use super::one::{Found, analyze_source, conclude, walking_early};
use super::sum::Sum;
use super::{rotation, spans};
use selftime_core::base::error::{Error, Result};
use selftime_core::base::options::Options;
use selftime_core::base::threads;
use selftime_core::collect::{FileLabel, Pool};
use selftime_core::input::Source;
use selftime_core::profile::{HISTOGRAM_BYTES, Profile};
use selftime_formats::{self as formats, Context, Family};

pub(super) fn analyze_inputs(inputs: &Inputs<'_>, options: &Options) -> Result<Profile> {
    analyze_rest(inputs, Sum::default(), options)
}

/// Adds to `sum` the files that it lacks.
pub(super) fn analyze_rest(
    inputs: &Inputs<'_>,
    mut sum: Sum,
    options: &Options,
) -> Result<Profile> {
    let is_due = |it: &usize| inputs.files[*it].copy.is_none() && !sum.read_before.contains(it);
    let due: Vec<_> = (0..inputs.files.len()).filter(is_due).collect();
    let pool = Pool::new(options);
    add_files(&inputs.files, &due, &mut sum, &pool, options);
    // Whatever else a cancelled read has been taken for.
    options.resources.progress.check()?;
    conclude(spans::add_pool(sum.finish(inputs, options)?, pool, options)?, options)
}

/// Takes one histogram out of the budget. Its size cannot depend on that, since the result must not.
pub(super) fn leaving_room_for_outliers(mut options: Options) -> Options {
    if options.outliers.is_some() {
        let memory = &mut options.resources.memory;
        *memory = memory.saturating_sub(HISTOGRAM_BYTES).max(*memory / 8);
    }
    options
}

fn add_files(
    files: &[InputFile<'_>],
    indices: &[usize],
    sum: &mut Sum,
    pool: &Pool,
    options: &Options,
) {
    let groups = rotation::groups(files, indices, options);
    // Few large files are better read one by one, each on all the threads.
    let sizes =
        || groups.iter().map(|group| group.iter().map(|&index| files[index].size).sum::<u64>());
    let (total_size, jobs) = (sizes().sum::<u64>(), options.resources.jobs());
    let is_lopsided = sizes().any(|size| size > (total_size / jobs as u64).max(4 << 20));
    let workers = if is_lopsided { 1 } else { jobs.min(groups.len()).max(1) };
    // Each file fills a histogram of its own, beside that of the sum.
    let room = options.outliers.as_ref().map(|_| options.resources.memory / 2 / HISTOGRAM_BYTES);
    let workers = workers.min(room.unwrap_or(workers)).max(1);
    let mut share = options.clone();
    share.resources.jobs = NonZero::new(jobs / workers);
    share.resources.memory /= workers;
    let share = if groups.len() > 1 { leaving_room_for_outliers(share) } else { share };

    let (next, sum) = (AtomicUsize::new(0), Mutex::new(sum));
    let work = || {
        while let Some(group @ &[.., index]) =
            groups.get(next.fetch_add(1, Ordering::Relaxed)).map(Vec::as_slice)
        {
            let parts: Vec<_> = group.iter().map(|&index| &files[index]).collect();
            let result = analyze_parts(&parts, &share, files.len() > group.len(), Some(pool));
            let mut sum = threads::lock(&sum);
            let added = result.transpose().map(|it| sum.add(index, files, it, options.strict));
            if let Some(Err(error)) = added {
                // Files are taken in order, so the first that fails has been started by now.
                next.store(indices.len(), Ordering::Relaxed);
                sum.fail(index, error);
            }
        }
    };
    threads::run(workers, work);
}

/// Several `parts` are a rotated log, which goes by the name of the last. Without a pool, a file of
/// spans is left unread and gives `None`.
pub(super) fn analyze_parts(
    parts: &[&InputFile<'_>],
    options: &Options,
    is_one_of_many: bool,
    pool: Option<&Pool>,
) -> Result<Option<Found>> {
    let Some(input) = parts.last() else { return Ok(None) };
    let file = FileLabel { name: &input.label, is_one_of_many };
    let progress = &options.resources.progress;
    progress.check()?;
    let unused_pool = OnceCell::new();
    let read = |source: Source<'_>, options: &Options| {
        let (recognised, source) = formats::recognise(source, options, input.directory.is_none())?;
        if recognised.format.family == Family::Spans && pool.is_none() {
            return Ok(None);
        }
        let pool = pool.unwrap_or_else(|| unused_pool.get_or_init(|| Pool::new(options)));
        let context = Context { options, file, path: input.path(), pool };
        let mut found = analyze_source(recognised, source, context)?;
        if found.family != Family::Saved {
            found.profile.diagnostics.set_file(&input.name);
            found.profile.details.set_file_of_calls(&input.name);
        }
        Ok(Some(found))
    };
    let analyze = |options: &Options| match parts {
        [_] => input.open(progress, |source| read(source, options)),
        _ => rotation::read_joined(
            parts,
            progress,
            |source| read(source, options),
            |it| Some(&mut it.as_mut()?.profile),
        ),
    };
    let may_read_again = parts.iter().all(|part| part.path().is_some_and(Path::is_file));
    let found = if may_read_again { walking_early(options, analyze) } else { analyze(options) };
    found.map_err(|error| {
        let blank = || Error::malformed("the file is empty, or all zeros").cut_off(true);
        if input.is_unwritten() { blank() } else { error }.in_file(&input.name)
    })
}
