//! Many files to one profile, several at a time.

use std::cell::OnceCell;
use std::fs::File;
use std::io::{self, Read};
use std::num::NonZero;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::inputs::{Content, InputFile, Inputs, is_named_like_trace};
use super::one::{analyze_source, conclude};
use super::spans;
use super::sum::{Outcome, Sum};
use selftime_core::base::error::{Error, Result};
use selftime_core::base::options::Options;
use selftime_core::base::threads;
use selftime_core::collect::{FileLabel, Pool};
use selftime_core::input::{self, FileBytes, Source};
use selftime_core::profile::Profile;
use selftime_formats::{self as formats, Context, Turn};

pub(super) fn analyze_inputs(inputs: &Inputs<'_>, options: &Options) -> Result<Profile> {
    analyze_rest(inputs, Sum::default(), &options.unused())
}

/// Adds to `sum` the files that it lacks.
pub(super) fn analyze_rest(
    inputs: &Inputs<'_>,
    mut sum: Sum,
    options: &Options,
) -> Result<Profile> {
    let is_due = |it: &usize| inputs.files[*it].copy.is_none() && !sum.read_before.contains(it);
    let all: Vec<_> = (0..inputs.files.len()).filter(is_due).collect();
    let pool = Pool::new(options);
    for turn in Turn::ALL.into_iter().filter(|&turn| turn <= inputs.last_turn.unwrap_or(turn)) {
        let indices = match turn {
            Turn::Traces => all.clone(),
            _ => sum.take_waiting_without_rival(turn, &inputs.files),
        };
        add_files(inputs, &indices, turn, &mut sum, &pool, options);
    }
    // Whatever else a cancelled read has been taken for.
    options.resources.progress.check()?;
    conclude(spans::add_pool(sum.finish(inputs)?, pool, options)?, options)
}

/// A file in a directory waits if its turn is later than `turn`.
fn add_files(
    inputs: &Inputs<'_>,
    indices: &[usize],
    turn: Turn,
    sum: &mut Sum,
    pool: &Pool,
    options: &Options,
) {
    let files = &inputs.files;
    // Few large files are better read one by one, each on all the threads.
    let sizes = || indices.iter().map(|&index| files[index].size);
    let (total_size, jobs) = (sizes().sum::<u64>(), options.resources.jobs());
    let is_lopsided = sizes().any(|size| size > (total_size / jobs as u64).max(4 << 20));
    let workers = if is_lopsided { 1 } else { jobs.min(indices.len()).max(1) };
    let mut share = options.clone();
    share.resources.jobs = NonZero::new(jobs / workers);
    share.resources.memory /= workers;

    let (next, sum) = (AtomicUsize::new(0), Mutex::new(sum));
    let work = || {
        while let Some(&index) = indices.get(next.fetch_add(1, Ordering::Relaxed)) {
            let result = analyze_file(&files[index], &share, files.len() > 1, turn, Some(pool));
            let mut sum = threads::lock(&sum);
            if let Err(error) = sum.add(index, files, result, options.strict) {
                // Files are taken in order, so the first that fails has been started by now.
                next.store(indices.len(), Ordering::Relaxed);
                sum.fail(index, error);
            }
        }
    };
    threads::run(workers, work);
}

/// Without a pool, spans wait even in a file that was named outright.
pub(super) fn analyze_file(
    input: &InputFile<'_>,
    options: &Options,
    is_one_of_many: bool,
    turn: Turn,
    pool: Option<&Pool>,
) -> Result<Outcome> {
    let file = FileLabel { name: &input.label, is_one_of_many };
    let is_named = input.directory.is_none();
    let progress = &options.resources.progress;
    progress.check()?;
    let unused_pool = OnceCell::new();
    let read = |source: Source<'_>| {
        let (format, source) = formats::recognise(source, options, is_named)?;
        if format.turn > turn && !is_named && options.format.is_none() {
            return Ok(Outcome::Waiting(format.turn, Some(format.name)));
        }
        if format.turn == Turn::Spans && pool.is_none() {
            return Ok(Outcome::Waiting(Turn::Spans, None));
        }
        let pool = pool.unwrap_or_else(|| unused_pool.get_or_init(|| Pool::new(options)));
        let samples_wait = turn < Turn::Samples && !is_named && !options.samples;
        let context = Context { options, file, path: input.path(), pool, samples_wait };
        let mut found = match analyze_source(format, source, context) {
            Err(error) if error.is_put_off() => return Ok(Outcome::Waiting(Turn::Samples, None)),
            found => found?,
        };
        if !found.is_saved {
            found.profile.problems.set_file(&input.name);
            found.profile.set_file_of_calls(&input.name);
        }
        Ok(Outcome::Read(Box::new(found)))
    };
    let analyze = || match &input.content {
        Content::Stream(reader) => read(input::open_stream(&mut *threads::lock(reader), progress)?),
        Content::Url(open) => {
            let opened = open(&input.name).map_err(|error| Error::io("open it", error))?;
            let result = input::open_stream(opened, progress).and_then(read);
            result.map_err(|error| {
                or_blank(error, is_named, input.name.as_ref(), || open(&input.name))
            })
        }
        Content::Path(path) => {
            let opened = File::open(path).map_err(|error| Error::io("open it", error))?;
            // A pipe has no size, and nor has a file that the kernel makes up as it is read.
            let source = match opened.metadata().ok().filter(|it| it.is_file() && it.len() > 0) {
                Some(metadata) => {
                    input::open_file(FileBytes::new(&opened, metadata.len(), progress))
                }
                None => input::open_stream(&opened, progress),
            };
            source
                .and_then(read)
                .map_err(|error| or_blank(error, is_named, path, || File::open(path)))
        }
    };
    analyze().map_err(|error| error.in_file(&input.name))
}

/// A better error for a trace in a directory that a crash has left unwritten.
fn or_blank<R: Read>(
    error: Error,
    is_named: bool,
    path: &Path,
    open: impl FnOnce() -> io::Result<R>,
) -> Error {
    let mut head = Vec::new();
    let is_blank = !is_named
        && is_named_like_trace(path)
        && open().and_then(|file| file.take(4096).read_to_end(&mut head)).is_ok()
        && head.iter().all(|&byte| byte <= b' ');
    if is_blank { Error::malformed("the file is empty, or all zeros").cut_off(true) } else { error }
}
