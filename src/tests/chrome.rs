//! Random overlapping and damaged Chrome traces against the reference.

use std::collections::BTreeMap;

use fastrand::Rng;
use regex::Regex;
use serde_json::json;

use super::reference::{self, Call, Event};
use super::{exactly, for_each_seed};
use crate::analyze::analyze_reader;
use crate::crosscheck::{check_with, figures};
use crate::{ProblemKind, Recorder};
use selftime_core::base::filters::{Filters, Key};
use selftime_core::base::options::Options;
use selftime_core::base::time::{Amount, Unit};
use selftime_core::profile::{Profile, saved};

const NAMES: [&str; 5] = [
    "a",
    "b",
    "größe",
    "x\"},{\"ph\":\"X\",\"name\":\"y",
    "a long name },{ that spans more than one piece \\",
];

fn random_events(random: &mut Rng, phases: &[char]) -> Vec<Event> {
    let (count, span) =
        if random.u8(..8) == 0 { (random.usize(100..700), 400) } else { (random.usize(1..25), 12) };
    let event = |_| Event {
        track: random.u8(..2),
        phase: phases[random.usize(..phases.len())],
        name: (random.u8(..8) > 0).then(|| NAMES[random.usize(..NAMES.len())].to_owned()),
        time: random.i64(-3..span),
        duration: (random.u8(..20) > 0).then(|| random.i64(-1..10)),
    };
    let mut events: Vec<_> = (0..count).map(event).collect();
    match random.u8(..3) {
        0 => events.sort_by_key(|event| event.time),
        1 => events.sort_by_key(|event| event.time + event.duration.unwrap_or(0)),
        _ => {}
    }
    events
}

/// A tick is a nanosecond. Each trace mixes a few layouts and spellings.
fn to_json(random: &mut Rng, events: &[Event]) -> String {
    let number = |random: &mut Rng, time: i64| match random.u8(..12) {
        0 => format!("{time}e-3"),
        1 => format!("\"{}\"", time as f64 / 1000.0),
        2 if time > 0 => format!("0.{:03}5000001", time - 1),
        _ => format!("{:.3}", time as f64 / 1000.0),
    };
    let separator = [",", ",\n", " ,\r\n\t"][random.usize(..3)];
    let write = |event: &Event| {
        let mut members = vec![
            format!("\"ts\":{}", number(random, event.time)),
            format!("\"ph\":\"{}\"", event.phase),
        ];
        members
            .push(["\"pid\":7", "\"pid\":7,\"tid\":\"80\""][usize::from(event.track)].to_owned());
        members.extend(event.name.as_ref().map(|name| format!("\"name\":{}", json!(name))));
        members.extend(
            event.duration.map(|duration| format!("\"dur\": {}", number(random, duration))),
        );
        if random.u8(..6) == 0 {
            members.push(
                r#""args":{"ts":1,"list":[{"name":"p","ph":"B"},{"name":"q","ph":"X"}],"n":null}"#
                    .to_owned(),
            );
            members.rotate_left(random.usize(..3));
        }
        format!("{{{}}}", members.join(","))
    };
    let events = events.iter().map(write).collect::<Vec<_>>().join(separator);
    if random.bool() {
        format!("[{events}]")
    } else {
        format!("{{\"x\":[1],\"traceEvents\":[{events}],\"y\":[{{}},{{\"name\":\"]\"}}]}}")
    }
}

fn calls_of(events: &[Event]) -> (Vec<Call>, [u64; 2]) {
    let [(first, a), (second, b)] = [0, 1].map(|track| reference::calls_of(track, events));
    ([first, second].concat(), [a[0] + b[0], a[1] + b[1]])
}

fn stacks(profile: &Profile) -> BTreeMap<Vec<String>, u64> {
    let tree = profile.call_tree().unwrap();
    let path = |id| {
        tree.rows_upward(id)
            .collect::<Vec<_>>()
            .iter()
            .rev()
            .map(|&row| profile.figures.label(row).to_owned())
            .collect()
    };
    tree.ids()
        .filter(|&id| tree[id].self_time > 0)
        .map(|id| (path(id), tree[id].self_time))
        .collect()
}

#[test]
fn damaged_traces_follow_the_rules() {
    for_each_seed(900, |random| {
        let phases = [&['X'][..], &['B', 'E'], &['X', 'B', 'E']][random.usize(..3)];
        let events = random_events(random, phases);
        let (calls, damage) = calls_of(&events);
        let profile = check_with(to_json(random, &events).as_bytes(), &Options::default());
        assert_eq!(profile.is_some(), !calls.is_empty());
        let Some(profile) = profile else { return };
        assert_eq!(
            (figures(&profile), stacks(&profile)),
            reference::by_tick(&calls, &reference::Filters::default())
        );
        let count = |kind| {
            profile
                .problems()
                .iter()
                .find(|problem| problem.kind == kind)
                .map_or(0, |problem| problem.count)
        };
        assert_eq!([ProblemKind::UnmatchedEnd, ProblemKind::UnclosedCall].map(count), damage);
    });
}

#[test]
fn filters_follow_the_rules() {
    for_each_seed(400, |random| {
        let events = random_events(random, &['X']);
        let (since, length) = (random.i64(0..6), random.i64(0..20));
        let [focus, hide] =
            [(); 2].map(|()| random.bool().then(|| NAMES[random.usize(..3)].to_owned()));
        let amount = |value: i64| Some(Amount { value: value as u64, unit: Unit::Nanoseconds });
        let filters = Filters {
            since: amount(since),
            until: amount(since + length),
            focus: exactly(&focus),
            hide: exactly(&hide),
            ..Filters::default()
        };
        let profile = check_with(
            to_json(random, &events).as_bytes(),
            &Options { filters, ..Options::default() },
        )
        .unwrap();
        let filters = reference::Filters { window: since..since + length, focus, hide };
        assert_eq!(
            (figures(&profile), stacks(&profile)),
            reference::by_tick(&calls_of(&events).0, &filters)
        );
    });
}

#[test]
fn filters_do_to_a_saved_profile_what_they_do_to_its_trace() {
    for_each_seed(300, |random| {
        let events = random_events(random, &['X', 'B', 'E']);
        let json = to_json(random, &events);
        let Some(whole) = check_with(json.as_bytes(), &Options::default()) else { return };
        let [focus, hide] =
            [(); 2].map(|()| exactly(&random.bool().then(|| NAMES[random.usize(..3)].to_owned())));
        let renames = vec![(Regex::new("^b$").unwrap(), "a".to_owned())];
        let mut options = Options {
            filters: Filters { focus, hide, renames, ..Filters::default() },
            ..Options::default()
        };
        (options.extras.tree, options.extras.pauses) = (true, true);
        let bytes = saved::encode(&whole).unwrap();
        let [from_trace, from_saved] =
            [json.as_bytes(), &bytes].map(|input| analyze_reader(input, &options).unwrap());
        assert_eq!(
            from_saved.functions().collect::<Vec<_>>(),
            from_trace.functions().collect::<Vec<_>>()
        );
        assert_eq!(stacks(&from_saved), stacks(&from_trace));
    });
}

#[test]
fn grouping_follows_the_rules() {
    for_each_seed(300, |random| {
        let events = random_events(random, &['X', 'B', 'E']);
        let (mut calls, _) = calls_of(&events);
        let keys = [vec![Key::Thread], vec![Key::Name, Key::Thread], vec![Key::Process, Key::Name]];
        let keys = random.choice(keys).unwrap();
        for call in &mut calls {
            let part = |key: &Key| match key {
                Key::Name => call.name.clone(),
                Key::Thread => format!("pid 7, tid {}", [7, 80][usize::from(call.track)]),
                _ => "pid 7".to_owned(),
            };
            call.name = keys.iter().map(part).collect::<Vec<_>>().join(": ");
        }
        let filters = Filters { by: keys.into_iter().collect(), ..Filters::default() };
        let options = Options { filters, ..Options::default() };
        let found = check_with(to_json(random, &events).as_bytes(), &options);
        let found = found.map(|profile| (figures(&profile), stacks(&profile))).unwrap_or_default();
        assert_eq!(found, reference::by_tick(&calls, &reference::Filters::default()));
    });
}

#[test]
fn grouping_by_an_argument_keeps_an_end_with_the_begin_of_its_name() {
    for_each_seed(200, |random| {
        let events = random_events(random, &['X', 'B', 'E']);
        let json = to_json(random, &events);
        // No `E` has the argument, so its calls are paired and nested as without grouping.
        let json = json.replace(r#""ph":"B","pid""#, r#""ph":"B","args":{"k":1},"pid""#);
        let by = [Key::Name, Key::Argument("k".to_owned())].into();
        let options =
            Options { filters: Filters { by, ..Filters::default() }, ..Options::default() };
        let mut self_times = BTreeMap::<_, u64>::new();
        for (label, [_, time, _]) in check_with(json.as_bytes(), &options).iter().flat_map(figures)
        {
            *self_times.entry(label.trim_end_matches(": 1").to_owned()).or_default() += time;
        }
        let (expected, _) =
            reference::by_tick(&calls_of(&events).0, &reference::Filters::default());
        assert_eq!(self_times, expected.into_iter().map(|(name, it)| (name, it[1])).collect());
    });
}

#[test]
fn a_recorder_follows_the_rules() {
    for_each_seed(400, |random| {
        let mut events = random_events(random, &['B', 'E']);
        events.retain(|event| event.name.is_some());
        let mut recorder = Recorder::new(Unit::Ticks);
        for event in &events {
            let record = if event.phase == 'B' { Recorder::start } else { Recorder::end };
            record(&mut recorder, event.track.into(), event.name.as_ref().unwrap(), event.time)
                .unwrap();
        }
        let found = recorder.finish().map(|profile| (figures(&profile), stacks(&profile)));
        let expected = reference::by_tick(&calls_of(&events).0, &reference::Filters::default());
        assert_eq!(found.unwrap_or_default(), expected);
    });
}

#[test]
fn the_time_of_a_problem_never_exceeds_the_trace() {
    for_each_seed(300, |random| {
        let events = random_events(random, &['X', 'B', 'B', 'E']);
        let profile = analyze_reader(to_json(random, &events).as_bytes(), &Options::default());
        if let Ok(profile) = profile {
            assert!(profile.problems().iter().all(|it| it.time() <= Some(profile.covered())));
        }
    });
}
