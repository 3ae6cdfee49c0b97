//! No result depends on where the seams fall, or on the number of threads.

use std::num::NonZero;

use fastrand::Rng;

use super::{exactly, for_each_seed};
use crate::analyze::analyze_one;
use crate::crosscheck::figures;
use selftime_core::base::options::{Extras, Options, Resources};
use selftime_core::base::time::{Amount, Unit};
use selftime_core::input::{self, FileBytes};
use selftime_core::profile::saved;

/// Everything that a user sees.
pub(super) fn outcome(
    text: &[u8],
    options: &Options,
    block_size: usize,
    jobs: usize,
    fast: bool,
) -> String {
    let resources = Resources {
        block_size,
        jobs: NonZero::new(jobs),
        fast_paths: fast,
        ..Resources::default()
    };
    let options = Options { resources, ..options.clone() };
    let file = FileBytes::new(&text, text.len() as u64, &options.resources.progress);
    match input::open_file(file).and_then(|source| analyze_one(source, &options)) {
        Ok(profile) => {
            let notes: Vec<_> = profile.notes().map(ToString::to_string).collect();
            let saved = profile.details.tree().map(|_| saved::encode(&profile).unwrap());
            let outliers = profile.outliers().ok();
            format!(
                "{:?} {:?} {notes:?} {saved:?} {outliers:?}",
                figures(&profile),
                profile.problems()
            )
        }
        Err(error) => error.to_string(),
    }
}

#[track_caller]
pub(super) fn reads_alike_at_every_seam(text: &str, options: &Options, expected: &[&str]) {
    let plain = outcome(text.as_bytes(), options, 1 << 20, 1, false);
    expected.iter().for_each(|part| assert!(plain.contains(part), "no `{part}` in {plain}"));
    for block_size in 1..=text.len() {
        let jobs = if block_size % 50 == 0 { 64 } else { [1, 2, 5][block_size % 3] };
        assert_eq!(
            outcome(text.as_bytes(), options, block_size, jobs, true),
            plain,
            "{block_size}"
        );
    }
}

/// With the tree, the percentiles and outliers, and at times with each filter.
fn random_options(random: &mut Rng, unit: Unit) -> Options {
    let extras = Extras { tree: true, spread: true, pauses: true, ..Extras::default() };
    let mut options = Options { extras, outliers: Some("1".into()), ..Options::default() };
    let filters = &mut options.filters;
    [filters.focus, filters.hide] =
        [(); 2].map(|()| exactly(&(random.u8(..3) == 0).then(|| random.u8(..3).to_string())));
    filters.since = random.bool().then(|| Amount { value: random.u64(..20), unit });
    options
}

/// Times, whether each is an end, and functions. Now and then an end names any function.
fn random_edges(random: &mut Rng, count: u64) -> Vec<(u64, bool, u8)> {
    let (mut open, mut time) = (Vec::new(), 0);
    let edge = |_| {
        time += random.u64(1..4);
        let ended = open.pop_if(|_| random.u8(..9) < 4);
        let function = ended.filter(|_| random.u8(..12) > 0).unwrap_or_else(|| random.u8(..4));
        open.extend(ended.is_none().then_some(function));
        (time, ended.is_some(), function)
    };
    (0..count).map(edge).collect()
}

#[test]
fn a_log_reads_alike_at_every_seam() {
    for_each_seed(8, |random| {
        let entry =
            |(time, is_end, id)| format!("{id}:{}:{time}", if is_end { "end" } else { "start" });
        let entries: Vec<_> = random_edges(random, 30).into_iter().map(entry).collect();
        let text = match random.bool() {
            true => entries.join("\n"),
            false => format!("# [\"9:start:0\",\"9:end:1\"]\nn = 4, logs = {entries:?}"),
        };
        reads_alike_at_every_seam(&text, &random_options(random, Unit::Ticks), &["Some(["]);
    });
}

/// The length of a piece of a stored track follows from the size of a block.
#[test]
fn a_stored_track_reads_alike_in_pieces_of_every_length() {
    const LONGEST_PIECE: usize = 16;
    for_each_seed(40, |random| {
        let is_whole = random.bool();
        let (edges, mut events, mut open) = (random_edges(random, 700), Vec::new(), Vec::new());
        for (time, is_end, name) in edges {
            // Halving makes instants with several events.
            let (time, phase) = (time / 2, if is_end { 'E' } else { 'B' });
            let mut event = |phase, start: u64, length: u64| {
                events.push(format!(
                    r#"{{"ph":"{phase}","name":"{name}","ts":{start}e-3,"dur":{length}e-3}}"#
                ));
            };
            match open.pop_if(|_| is_end) {
                _ if !is_whole => event(phase, time, 0),
                Some(start) => event('X', start, time - start + u64::from(random.u8(..20) == 0)),
                None => open.push(time),
            }
        }
        let (text, options) =
            (format!("[{}]", events.join(",")), random_options(random, Unit::Nanoseconds));
        let plain = outcome(text.as_bytes(), &options, 1 << 20, 1, false);
        assert!(plain.contains("Some(["), "{plain}");
        for length in 1..=LONGEST_PIECE {
            let jobs = if length == 3 { 64 } else { 2 + length % 3 };
            assert!(
                outcome(text.as_bytes(), &options, 64 * length, jobs, true) == plain,
                "{length}"
            );
        }
    });
}

#[test]
fn a_stack_too_deep_to_share_changes_nothing() {
    let depths = (0..2).flat_map(|_| {
        (0..1500).map(|at| (at, "start")).chain((0..1500).rev().map(|at| (at, "end")))
    });
    let text: String =
        depths.zip(0..).map(|((at, kind), time)| format!("{}:{kind}:{time}\n", at % 7)).collect();
    let options = random_options(&mut Rng::with_seed(1), Unit::Ticks);
    let plain = outcome(text.as_bytes(), &options, 1 << 20, 1, false);
    assert!(plain.contains("Some([") && outcome(text.as_bytes(), &options, 4096, 3, true) == plain);
}
