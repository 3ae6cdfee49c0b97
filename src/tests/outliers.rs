//! Outliers against a slow reference, on every path of the walk.

use std::collections::BTreeMap;
use std::num::NonZero;

use fastrand::Rng;

use super::{exactly, for_each_seed};
use crate::Profile;
use crate::analyze::{analyze_one, analyze_reader, walking_early};
use selftime_core::base::options::Options;
use selftime_core::input::{self, FileBytes};

/// The name of the second holds that of the first, and must not be taken for it.
const NAMES: [&str; 4] = ["step", "steps", "load", "hidden"];

type SelfTimes = BTreeMap<&'static str, u64>;

/// A log with exclusive ends, and the self times under each outermost `step`.
fn random_log(random: &mut Rng) -> (String, Vec<SelfTimes>) {
    let (mut log, mut calls, mut stack, mut now) =
        (String::new(), Vec::<SelfTimes>::new(), Vec::new(), 0);
    while calls.len() < 30 || !stack.is_empty() {
        let elapsed = random.u64(1..6);
        now += elapsed;
        if let Some(times) = calls.last_mut().filter(|_| stack.contains(&"step")) {
            *times.entry(stack.iter().rfind(|&&it| it != "hidden").unwrap()).or_default() +=
                elapsed;
        }
        if let Some(name) = stack.pop_if(|_| random.u8(..5) < 3) {
            log += &format!("{name}:end:{now}\n");
            continue;
        }
        let name = NAMES[random.usize(..NAMES.len())];
        calls.extend((name == "step" && !stack.contains(&name)).then(SelfTimes::new));
        log += &format!("{name}:start:{now}\n");
        stack.push(name);
    }
    (log, calls)
}

/// Calls of equal duration share their ranks, so each rank has their mean.
fn mean(calls: &[SelfTimes], ranks: std::ops::Range<usize>, name: &str) -> f64 {
    let duration = |call: &SelfTimes| call.values().sum::<u64>();
    let mut durations: Vec<_> = calls.iter().map(duration).collect();
    durations.sort_unstable();
    let at = |wanted: &u64| {
        let equal = calls.iter().filter(|call| duration(call) == *wanted);
        equal.clone().filter_map(|call| call.get(name)).sum::<u64>() as f64 / equal.count() as f64
    };
    durations[ranks.clone()].iter().map(at).sum::<f64>() / ranks.len() as f64
}

#[test]
fn threads_that_are_walked_early_and_in_turns_give_the_same() {
    for_each_seed(10, |random| {
        let logs = [(); 3].map(|()| random_log(random).0);
        let mut threads = logs.each_ref().map(|log| log.lines());
        let turns = std::iter::repeat_with(|| random.usize(..3)).take(9000);
        let events = turns.filter_map(|tid| {
            let [name, kind, ts] =
                threads[tid].next()?.split(':').collect::<Vec<_>>().try_into().ok()?;
            let phase = if kind == "end" { 'E' } else { 'B' };
            Some(format!(r#"{{"ph":"{phase}","name":"{name}","ts":{ts},"pid":1,"tid":{tid}}}"#))
        });
        let text = format!("[{}]", events.collect::<Vec<_>>().join(",\n"));
        let mut options = Options { outliers: Some("step".into()), ..Options::default() };
        options.filters.focus = exactly(&random.bool().then(|| "load|steps".to_owned()));
        options.resources.fast_paths = false;
        let plain = analyze_reader(text.as_bytes(), &options).unwrap().outliers().unwrap();
        (options.resources.fast_paths, options.resources.block_size) = (true, 512);
        options.resources.jobs = NonZero::new(random.usize(1..4));
        let bytes = text.as_bytes();
        let file = FileBytes::new(&bytes, bytes.len() as u64, &options.resources.progress);
        let early = walking_early(&options, |it| analyze_one(input::open_file(file.clone())?, it));
        assert_eq!(early.unwrap().outliers().unwrap(), plain);
    });
}

#[test]
fn every_path_gives_the_means_of_the_reference() {
    for_each_seed(40, |random| {
        let (log, calls) = random_log(random);
        let mut options =
            Options { exclusive_ends: true, outliers: Some("step".into()), ..Options::default() };
        options.filters.hide = exactly(&Some("hidden".to_owned()));
        (options.resources.fast_paths, options.resources.jobs) =
            (random.bool(), NonZero::new(random.usize(1..3)));
        options.resources.block_size = 64 << random.u32(..8);
        let profile = analyze_reader(log.as_bytes(), &options).unwrap();
        let outliers = profile.outliers().unwrap();
        assert_eq!(
            Profile::unpack(&profile.pack().unwrap()).unwrap().outliers().unwrap(),
            outliers
        );

        let count = calls.len();
        assert_eq!((outliers.name(), outliers.all_calls()), ("step", count as u64));
        let groups = [count / 4..count - count / 4, count - count.div_ceil(20)..count];
        for name in NAMES {
            let found = outliers
                .changes()
                .iter()
                .find(|it| it.name() == name)
                .map_or([0; 2], |it| it.self_time());
            for (ranks, found) in groups.clone().into_iter().zip(found) {
                assert!((mean(&calls, ranks, name) - found as f64).abs() <= 0.501, "{name}");
            }
        }
    });
}
