//! Every sampled format against a reference that looks at each sample.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use fastrand::Rng;
use regex::Regex;

use super::for_each_seed;
use super::synthetic::sampled::{self, Sample, name};
use crate::crosscheck::{check_with, figures};
use crate::{Analyzer, ErrorKind, Measure, Problem, ProblemKind};
use selftime_core::base::options::Options;

pub const FUNCTIONS: usize = 6;

pub fn random_samples(random: &mut Rng) -> Vec<Sample> {
    let mut samples = vec![(vec![0, 1], 1)];
    for _ in 0..random.usize(..30) {
        let stack = (0..random.usize(..7)).map(|_| random.usize(..FUNCTIONS)).collect();
        samples.push((stack, random.u64(..50)));
    }
    samples
}

fn in_every_format(samples: &[Sample]) -> [(&'static str, Vec<u8>); 7] {
    [
        ("folded", sampled::folded(samples).into()),
        ("perf", sampled::perf_script(samples).into()),
        ("pprof", sampled::pprof(samples, FUNCTIONS)),
        ("speedscope", sampled::speedscope(samples, FUNCTIONS).into()),
        ("firefox", sampled::firefox(samples, FUNCTIONS).into()),
        ("cpuprofile", sampled::cpuprofile(samples).into()),
        ("chrome", sampled::devtools(samples).into()),
    ]
}

pub fn reference(
    samples: &[Sample],
    focus: Option<usize>,
    hide: Option<usize>,
) -> BTreeMap<String, [u64; 3]> {
    let mut rows = BTreeMap::<_, [u64; 3]>::new();
    for (stack, weight) in samples {
        if *weight == 0 || focus.is_some_and(|it| !stack.contains(&it)) {
            continue;
        }
        let stack: Vec<_> = stack.iter().copied().filter(|&it| Some(it) != hide).collect();
        for function in BTreeSet::from_iter(&stack) {
            let row = rows.entry(name(*function)).or_default();
            row[1] += if stack.last() == Some(function) { weight * 1000 } else { 0 };
            row[2] += weight * 1000;
        }
    }
    rows
}

fn of_samples() -> Options {
    Options { samples: true, ..Options::default() }
}

#[test]
fn every_format_agrees_with_the_reference() {
    for_each_seed(25, |random| {
        let (samples, mut options) = (random_samples(random), of_samples());
        let [focus, hide] = [(); 2].map(|()| random.bool().then(|| random.usize(..FUNCTIONS)));
        let pattern = |it: usize| Regex::new(&format!("{it}$")).unwrap();
        options.filters.focus.extend(focus.map(pattern));
        options.filters.hide.extend(hide.map(pattern));
        for (format, bytes) in in_every_format(&samples) {
            let profile = check_with(&bytes, &options).expect(format);
            assert_eq!(figures(&profile), reference(&samples, focus, hide), "{format}");
            // Random stacks of one frame look as if perf could not follow them.
            let is_expected =
                |it: &Problem| format.starts_with("perf") && it.kind() == ProblemKind::BrokenStacks;
            assert!(profile.problems().iter().all(is_expected), "{format}");
        }
    });
}

fn real_pstats() -> Vec<u8> {
    std::fs::read("tests/data/sampled/cprofile-board.pstats").unwrap()
}

#[test]
fn a_file_cut_at_any_byte_gives_what_is_whole_or_an_error() {
    let samples = [(vec![0, 1], 1), (vec![0, 2, 2, 3], 20), (vec![4], 3), (vec![0, 1], 4)];
    let pstats = ("pstats", real_pstats()[..1500].to_vec());
    for (format, bytes) in in_every_format(&samples).into_iter().chain([pstats]) {
        let analyzer = Analyzer::new().jobs(1).format(format).samples(format != "pstats");
        let whole = figures(&analyzer.analyze_reader(&bytes[..]).unwrap());
        for cut in (0..bytes.len()).map(|length| &bytes[..length]) {
            let Ok(profile) = analyzer.analyze_reader(cut) else { continue };
            for (name, [_, own, total]) in figures(&profile) {
                assert!(
                    own <= whole[&name][1] && total <= whole[&name][2],
                    "{format} {}",
                    cut.len()
                );
            }
            // Text can be cut between two lines or in a count, and an array may lack its `]`.
            let may_look_whole = match format {
                "folded" => matches!(cut.last(), Some(b'\n' | b'0'..=b'9')),
                "perf" => matches!(cut.last(), Some(b'\n' | b')')),
                "chrome" => matches!(cut.last(), Some(b',' | b'}')),
                _ => false,
            };
            assert!(
                profile.diagnostics.is_incomplete() || may_look_whole,
                "{format} {}",
                cut.len()
            );
        }
    }
}

/// Changes a few of the bytes.
pub fn damage(mut bytes: Vec<u8>, random: &mut Rng) -> Vec<u8> {
    for _ in 0..random.usize(1..4) {
        let (at, from) = (random.usize(..bytes.len()), random.usize(..bytes.len()));
        bytes[at] = [bytes[from], random.u8(..), b'\n', b'\r', b'\t'][random.usize(..5)];
    }
    bytes
}

#[test]
fn damage_gives_one_result_however_the_file_is_read() {
    for_each_seed(30, |random| {
        let files = in_every_format(&random_samples(random));
        let pstats = ("pstats", real_pstats()[..3000].to_vec());
        for (format, bytes) in files.into_iter().chain([pstats]) {
            crate::crosscheck::check_samples(format, &damage(bytes, random));
        }
    });
}

#[test]
fn a_deep_table_of_stacks_is_walked_once_and_a_cycle_ends() {
    let deep = [(vec![0; 20_000], 2), (vec![1], 3)];
    let profile = Analyzer::new().analyze_reader(sampled::cpuprofile(&deep).as_bytes()).unwrap();
    assert_eq!(figures(&profile), reference(&deep, None, None));
    let cycle = r#"{"nodes":[{"id":1,"callFrame":{"functionName":"f"},"children":[1]}],
        "samples":[1,1],"timeDeltas":[0,2]}"#;
    assert_eq!(check_with(cycle.as_bytes(), &of_samples()).unwrap().covered(), 2000);
}

#[test]
fn pprof_perfetto_and_otlp_are_not_taken_for_each_other() {
    let pprof = sampled::pprof(&[(vec![0, 1], 1)], 2);
    let mut perfetto = Vec::new();
    let packed = std::fs::File::open("tests/data/recorded/chromium-list-proto.pftrace.gz").unwrap();
    flate2::read::GzDecoder::new(packed).read_to_end(&mut perfetto).unwrap();
    // One span: its trace, its id, its name, its start and its end.
    let span = [
        b"\x0A\x10",
        &[7; 16][..],
        b"\x12\x08",
        &[9; 8],
        b"\x2A\x01f\x39",
        &5u64.to_le_bytes(),
        b"\x41",
        &8u64.to_le_bytes(),
    ];
    let wrap = |tag: u8, inner: Vec<u8>| [vec![tag, inner.len() as u8], inner].concat();
    let otlp = wrap(0x0A, wrap(0x12, wrap(0x12, span.concat())));
    for (bytes, measure) in [
        (pprof, Measure::Samples),
        (perfetto, Measure::WallTime),
        (std::fs::read("samples/fib.pftrace").unwrap(), Measure::WallTime),
        (otlp, Measure::Spans),
    ] {
        assert_eq!(bytes[0], 0x0A);
        assert_eq!(Analyzer::new().analyze_reader(&bytes[..]).unwrap().measure(), measure);
        for length in 1..bytes.len().min(200) {
            match Analyzer::new().analyze_reader(&bytes[..length]) {
                Ok(profile) => assert_eq!(profile.measure(), measure),
                Err(error) if measure == Measure::Samples => {
                    assert_ne!(error.kind(), ErrorKind::NoCalls)
                }
                Err(error) => assert!(!error.to_string().contains("pprof profile"), "{error}"),
            }
        }
    }
}
