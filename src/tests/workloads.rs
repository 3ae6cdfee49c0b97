//! One workload, written in every format, gives one profile.

use super::for_each_seed;
use super::synthetic::{self, Call, Shape, Workload, protobuf, writers};
use crate::crosscheck::{check_with, figures};
use selftime_core::base::options::Options;
use selftime_core::profile::saved;

pub fn in_every_format(calls: &[Call]) -> Vec<(&'static str, Vec<u8>)> {
    let array = |events: String| format!("[\n{}]", events.trim_end_matches([',', '\n']));
    let mut by_end = calls.to_vec();
    by_end.sort_by_key(|call| call.end);
    let mut shuffled = calls.to_vec();
    fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
    let texts = [
        ("edges", array(writers::chrome_edges(calls))),
        ("by start", array(calls.iter().map(writers::chrome_complete).collect())),
        (
            "by end",
            format!(
                "{{\"traceEvents\":{}}}",
                array(by_end.iter().map(writers::chrome_pretty).collect())
            ),
        ),
        ("shuffled", array(shuffled.iter().map(writers::chrome_with_arguments).collect())),
        ("csv events", writers::csv_events(calls)),
        ("csv calls", writers::csv_calls(&by_end)),
        ("json lines", super::synthetic::text_logs::json_lines(calls)),
        ("atrace", writers::atrace(calls)),
        (
            "system events",
            serde_json::json!({"systemTraceEvents": writers::atrace(calls)}).to_string(),
        ),
        ("ftrace", writers::ftrace(calls)),
        ("speedscope", writers::speedscope(calls)),
    ];
    let mut all = Vec::from(texts.map(|(format, text)| (format, text.into_bytes())));
    all.push(("perfetto", protobuf::perfetto(calls)));
    all.push(("perfetto, compressed", protobuf::compressed_perfetto(calls, 5 + calls.len() / 4)));
    all.push(("perfetto marks", protobuf::perfetto_marks(calls)));
    all
}

#[test]
fn every_format_gives_the_same_profile() {
    for_each_seed(24, |random| {
        let calls = if random.u8(..6) == 0 { 3000 } else { random.usize(1..150) };
        // Some steps are too long for the packed form of an event.
        let longest_step = [3, 5000, 3_000_000_000][random.usize(..3)];
        let shape =
            Shape { functions: 30, paths: 60, threads: random.u16(1..4), calls, longest_step };
        let mut workload = Workload::new(random.u64(..), shape, random.u64(..1 << 50));
        let calls = workload.episode();
        let mut inputs = in_every_format(&calls);
        inputs.extend(
            (shape.threads == 1)
                .then(|| ("log", writers::log(&calls, synthetic::name).into_bytes())),
        );

        let mut first = None;
        for (format, bytes) in inputs {
            let mut options = Options::default();
            options.clock.exponent = (format == "log").then_some(0);
            let profile = check_with(&bytes, &options).expect(format);
            assert_eq!(figures(&profile), workload.answer(synthetic::name), "{format}");
            assert_eq!(profile.problems(), [], "{format}");
            let bytes = saved::encode(&profile).unwrap();
            assert!(*first.get_or_insert(bytes.clone()) == bytes, "{format}");
        }
    });
}

#[test]
fn many_tracks_and_a_deep_merge_change_nothing() {
    let shape = Shape { functions: 30, paths: 60, threads: 300, calls: 70, longest_step: 50 };
    let mut workload = Workload::new(1, shape, 0);
    for (format, bytes) in in_every_format(&workload.episode()).into_iter().take(4) {
        let profile = check_with(&bytes, &Options::default()).expect(format);
        assert_eq!(figures(&profile), workload.answer(synthetic::name), "{format}");
    }
}
