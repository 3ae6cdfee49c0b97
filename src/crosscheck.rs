//! What must hold on any input at all. The property tests and the fuzz targets share it.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZero;

use crate::analyze::{analyze_one, analyze_path, walking_early};
use crate::{CallQuery, ErrorKind, Export, ExportKind, Position, Problem, Track};
use selftime_core::base::options::{Extras, Options, Resources};
use selftime_core::input::{self, FileBytes};
use selftime_core::profile::{Profile, saved};

type Outcome =
    Result<(BTreeMap<String, [u64; 3]>, Vec<Problem>, bool), (ErrorKind, Option<Position>)>;

pub(crate) fn figures(profile: &Profile) -> BTreeMap<String, [u64; 3]> {
    let figures = |it: crate::Function<'_>| {
        (it.name().to_owned(), [it.calls(), it.self_time(), it.total_time()])
    };
    profile.functions().map(figures).collect()
}

fn check_invariants(profile: &Profile) {
    assert_eq!(profile.functions().map(|it| it.self_time()).sum::<u64>(), profile.covered());
    assert!(
        profile
            .functions()
            .all(|it| it.self_time() <= it.total_time() && it.total_time() <= profile.covered())
    );
    if let Ok(tracks) = profile.tracks() {
        let busy = tracks.inspect(|it| assert!(it.busy() <= it.span())).map(Track::busy);
        assert_eq!(busy.sum::<u64>(), profile.covered());
    }
    if profile.details.tree().is_some() || profile.measure() == crate::Measure::CallSums {
        // Opening works the flat figures out from the tree alone.
        let bytes = saved::encode(profile).expect("it is saved");
        let opened = saved::decode(&bytes).expect("it opens");
        assert_eq!(figures(&opened), figures(profile));
        assert_eq!(saved::encode(&opened).expect("it is saved"), bytes);
    }
}

/// Any profile can be explained and exported, or is refused with an error.
fn check_views(profile: &Profile) {
    if let Ok(steps) = profile.steps() {
        assert!(steps.iter().count() as u64 <= steps.events());
        assert!(steps.ignored().is_sorted_by_key(|end| end.steps_before));
    }
    for kind in [ExportKind::Html, ExportKind::Svg, ExportKind::Folded, ExportKind::Pprof] {
        let _ = profile.export(&Export::new(kind), io::sink());
    }
}

/// Reads `bytes` on the plain paths, and again on the fast ones with other block sizes, thread counts
/// and budgets. Every result must be the same, and keep the invariants.
pub(crate) fn check_with(bytes: &[u8], options: &Options) -> Option<Profile> {
    check_analysis(bytes, options, |options| {
        // A stream is stored whole. Of a file, the tracks that are in order are walked early.
        let progress = &options.resources.progress;
        if !options.resources.fast_paths || options.resources.memory == 0 {
            return analyze_one(input::open_stream(bytes, progress)?, options);
        }
        let file = FileBytes::new(&bytes, bytes.len() as u64, progress);
        walking_early(options, |options| analyze_one(input::open_file(file.clone())?, options))
    })
}

/// As [`check_with`], for a directory. In `bytes`, a line `=== NAME` stands before each file.
pub(crate) fn check_directory(bytes: &[u8], options: &Options) -> Option<Profile> {
    let directory = tempfile::tempdir().expect("there is room");
    let heading = regex::bytes::Regex::new(r"\n=== ([a-z0-9][a-z0-9.-]{0,40})\n").expect("valid");
    for (name, content) in heading.captures_iter(bytes).zip(heading.split(bytes).skip(1)) {
        let path = directory.path().join(&*String::from_utf8_lossy(&name[1]));
        std::fs::write(path, content).expect("there is room");
    }
    check_analysis(bytes, options, |options| analyze_path(directory.path(), options))
}

fn check_analysis(
    bytes: &[u8],
    options: &Options,
    analyze: impl Fn(&Options) -> selftime_core::base::error::Result<Profile>,
) -> Option<Profile> {
    let run = |fast_paths, block_size, jobs, memory, extras: Extras| {
        let resources = Resources {
            fast_paths,
            block_size,
            jobs: NonZero::new(jobs),
            memory,
            ..Resources::default()
        };
        // The empty text is part of every name.
        let query = CallQuery::new("").limit(5).by_self_time(bytes.len().is_multiple_of(3));
        let slowest_calls = extras.tracks.then_some(query);
        let options = Options { resources, extras, slowest_calls, ..options.clone() };
        let result = analyze(&options);
        result.iter().for_each(check_invariants);
        let outcome: Outcome = match &result {
            Ok(profile) => Ok((
                figures(profile),
                profile.problems().to_vec(),
                profile.diagnostics.is_incomplete(),
            )),
            Err(error) => Err((error.kind(), error.position())),
        };
        let saved = result.as_ref().ok().and_then(|profile| saved::encode(profile).ok());
        (result.ok(), outcome, saved)
    };
    let pauses = |profile: &Option<Profile>| {
        let functions = profile.iter().flat_map(Profile::functions);
        functions.map(|it| it.figures.pauses).collect::<Vec<_>>()
    };
    let tracks = |profile: &Option<Profile>| {
        Some(profile.as_ref()?.tracks().ok()?.cloned().collect::<Vec<_>>())
    };
    let calls = |profile: &Option<Profile>| {
        Some(profile.as_ref()?.slowest_calls().ok()?.cloned().collect::<Vec<_>>())
    };
    let stacks = |profile: &Option<Profile>| {
        let mut folded = Vec::new();
        profile
            .as_ref()?
            .export(&Export::new(ExportKind::Folded), &mut folded)
            .ok()
            .map(|()| folded)
    };
    let flat = Extras { tree: false, tracks: true, ..options.extras };
    let with_tree = Extras { tree: true, ..flat };
    let (profile, plain, plain_tree) = run(false, 1 << 20, 1, 1 << 28, with_tree);
    let size = bytes.len();
    for (block_size, jobs, memory, extras) in [
        // Readers and walks take short cuts where neither tracks nor calls are asked for.
        (1 << 20, 1, 1 << 28, Extras { tracks: false, ..flat }),
        (1 << 20, 1, 1 << 28, Extras { steps: 50, ..with_tree }),
        (size / 37 + 1, 1, 0, flat),
        (size / 3 + 1, 3, 4096, with_tree),
        // Pieces this short put a stored track on several threads too.
        (size / 61 + 1, 2, 1 << 28, with_tree),
        // Only without tracks and calls may the walk begin before the end of the file.
        (size / 53 + 1, 1, 1 << 28, Extras { tracks: false, ..flat }),
        (size / 29 + 1, 3, 1 << 28, Extras { tracks: false, ..with_tree }),
    ] {
        let (fast, outcome, saved) = run(true, block_size, jobs, memory, extras);
        fast.iter().filter(|_| extras.steps > 0).for_each(check_views);
        let shown = String::from_utf8_lossy(&bytes[..size.min(3000)]);
        assert_eq!(outcome, plain, "blocks of {block_size} on {jobs} threads: {shown}");
        assert_eq!(pauses(&fast), pauses(&profile), "{shown}");
        if extras.tracks {
            assert_eq!(tracks(&fast), tracks(&profile), "{shown}");
            assert_eq!(calls(&fast), calls(&profile), "{shown}");
        }
        // Some notes come only with the tracks, and are saved.
        let is_same =
            if extras.tracks { saved == plain_tree } else { stacks(&fast) == stacks(&profile) };
        assert!(!extras.tree || is_same, "the trees differ: {shown}");
    }
    profile
}

/// The entry point of the fuzz targets. An empty `format` lets the content decide.
///
/// # Panics
///
/// Where two ways of reading disagree, or an invariant breaks.
pub fn check(format: &str, bytes: &[u8]) {
    let format = (!format.is_empty()).then(|| format.to_owned());
    let [count_async, cpu_time, single_core] = [2, 3, 5].map(|it| bytes.len().is_multiple_of(it));
    check_with(
        bytes,
        &Options { format, count_async, cpu_time, single_core, ..Options::default() },
    );
}

/// [`check`] for the samples of a format.
pub fn check_samples(format: &str, bytes: &[u8]) {
    let format = Some(format.to_owned());
    let samples = format.as_deref() != Some("pstats");
    check_with(bytes, &Options { format, samples, ..Options::default() });
}

/// [`check`] for a text log, whose first line is the pattern.
pub fn check_pattern(bytes: &[u8]) {
    let (pattern, log) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').unwrap_or(0));
    let pattern = Some(String::from_utf8_lossy(pattern).into_owned());
    let inclusive_ends = bytes.len().is_multiple_of(5);
    check_with(log, &Options { pattern, inclusive_ends, ..Options::default() });
}

/// [`check`] for a recording that is a directory.
pub fn check_files(bytes: &[u8]) {
    let cpu_time = bytes.len().is_multiple_of(3);
    check_directory(bytes, &Options { cpu_time, ..Options::default() });
}

/// Reads `bytes` as an executable and as the lines of `nm`, and looks a few addresses up.
pub fn check_symbols(bytes: &[u8]) {
    use selftime_core::base::symbols::{demangle, demangle_briefly};
    use selftime_formats::symbols::{from_executable, from_lines};
    let tables = [from_executable(bytes).map(|file| file.functions), from_lines(bytes)];
    for table in tables.iter().flatten() {
        let names = [0, 0x1130, table.end().wrapping_sub(1)].map(|at| table.name_at(at));
        names.into_iter().flatten().for_each(|name| drop((demangle(name), demangle_briefly(name))));
        assert_eq!(table.name_at(table.end()), None);
    }
}
