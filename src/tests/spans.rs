//! Distributed spans against a slow reference, and damaged in every way.

use std::num::NonZero;

use fastrand::Rng;

use super::synthetic::spans::{self, EPOCH, Span, SpanAnswer, WRITERS};
use super::{exactly, for_each_seed};
use crate::analyze::analyze_reader;
use crate::crosscheck::{check_directory, check_with};
use crate::{Analyzer, ErrorKind, ProblemKind, Profile, Weight};
use selftime_core::base::options::Options;

/// Some times are whole milliseconds, and others lie less than one after those.
const TICK: u64 = 250_000;

/// Few ids and times, so that duplicates, cycles, shared ids and ties abound.
fn random_spans(random: &mut Rng) -> Vec<Span> {
    let (ids, traces, ticks) = (random.u64(1..30), random.u64(1..4), random.u64(2..40));
    let span = |_| {
        let (start, id) = (EPOCH + random.u64(..ticks) * TICK, random.u64(1..=ids));
        let step = if start.is_multiple_of(4 * TICK) { 4 * TICK } else { TICK };
        Span {
            trace: random.u64(1..=traces),
            id,
            parent: if random.u8(..4) == 0 { random.u64(..=ids) } else { random.u64(..id.min(4)) },
            service: random.u32(..2),
            name: random.u32(..4),
            kind: random.usize(..6),
            start,
            // A whole start with any other end would seem to be cut to the millisecond.
            end: start + random.u64(..ticks) * step - step,
        }
    };
    (0..2 * ids).map(span).collect()
}

fn figures(profile: &Profile) -> SpanAnswer {
    let row = |it: crate::Function<'_>| {
        let figures = [it.calls(), it.self_time(), it.total_time(), it.critical_time().unwrap()];
        (it.name().to_owned(), figures)
    };
    profile.functions().map(row).collect()
}

#[test]
fn every_format_gives_the_answer_of_the_reference() {
    for_each_seed(150, |random| {
        let spans = random_spans(random);
        let bytes = WRITERS[random.usize(..WRITERS.len())].1(&spans);
        let profile = check_with(&bytes, &Options::default()).unwrap();
        assert_eq!(figures(&profile), spans::answer(&spans));
    });
}

#[test]
fn neither_order_nor_file_matters() {
    for_each_seed(30, |random| {
        let mut spans = random_spans(random);
        let expected = spans::answer(&spans);
        random.shuffle(&mut spans);
        let file = |(number, spans)| {
            let bytes = WRITERS[random.usize(..WRITERS.len())].1(spans);
            [format!("\n=== {number}\n").into_bytes(), bytes].concat()
        };
        let files: Vec<_> = spans.chunks(7).enumerate().flat_map(file).collect();
        assert_eq!(figures(&check_directory(&files, &Options::default()).unwrap()), expected);
    });
}

#[test]
fn filters_do_to_a_saved_profile_what_they_do_to_spans() {
    for_each_seed(80, |random| {
        let text = spans::otlp_json(&random_spans(random));
        let mut saved = Vec::new();
        let whole = Analyzer::new().call_tree(true).analyze_reader(text.as_bytes()).unwrap();
        whole.save(&mut saved).unwrap();
        let mut options = Options::default();
        options.filters.focus = exactly(&random.bool().then(|| "op0".to_owned()));
        options.filters.hide = exactly(&random.bool().then(|| "s1: op[01]".to_owned()));
        options.weight = [Weight::SelfTime, Weight::Critical][random.usize(..2)];
        let [direct, later] = [text.as_bytes(), &saved].map(|it| check_with(it, &options).unwrap());
        assert_eq!(figures(&direct), figures(&later));
    });
}

#[test]
fn adjoining_windows_add_up() {
    for_each_seed(100, |random| {
        let spans = random_spans(random);
        let text = spans::otlp_json(&spans);
        let seam = std::time::Duration::from_nanos(random.u64(..20 * TICK));
        let [before, after] = [Analyzer::new().until(seam), Analyzer::new().since(seam)]
            .map(|it| it.analyze_reader(text.as_bytes()).unwrap());
        assert_eq!(figures(&before.merge(after).unwrap()), spans::answer(&spans));
    });
}

fn few_spans() -> Vec<Span> {
    let span = |id: u64| {
        let (start, end, service) = (EPOCH + id * TICK, EPOCH + 9 * TICK, id as u32 / 3);
        Span { trace: 7, id, parent: id - 1, service, name: id as u32, kind: 1, start, end }
    };
    (1..6).map(span).collect()
}

#[test]
fn every_prefix_gives_the_spans_that_are_whole_or_an_error() {
    let spans = few_spans();
    for (format, write) in WRITERS {
        let (bytes, mut most, mut sound) = (write(&spans), 0, 0);
        let mut options = Options { format: Some(format.to_owned()), ..Options::default() };
        (options.resources.jobs, options.resources.block_size) = (NonZero::new(1), 512);
        for length in 0..=bytes.len() {
            match analyze_reader(&bytes[..length], &options) {
                Ok(profile) => {
                    let count = profile.functions().len();
                    assert_eq!(figures(&profile), spans::answer(&spans[..count]));
                    assert!(count >= most, "{format} at {length}");
                    assert!(profile.problems().iter().all(|it| it.kind == ProblemKind::Truncated));
                    (most, sound) = (count, sound + usize::from(profile.problems().is_empty()));
                }
                Err(error) => {
                    assert_eq!(most, 0, "{format} at {length}: {error}");
                    assert!(matches!(error.kind(), ErrorKind::Malformed | ErrorKind::NoCalls));
                }
            }
        }
        assert_eq!(most, spans.len(), "{format}");
        // Only a cut just before or after a line break, or between messages, leaves no trace.
        assert!(sound <= 2 * spans.len(), "{format}: {sound}");
    }
}

/// With all that the fast path steps over.
fn rich_lines() -> String {
    let more = r#","attributes":[{"key":"a","value":{"stringValue":"\""}},{"key":"b","value":{"intValue":"1"}},{"key":"c","value":{"boolValue":true}}],"links":[{"traceId":"1"},{"traceId":"2"}]"#;
    let spans = few_spans().into_iter().map(|it| Span { trace: 0xFEDC_BA98_7654_3210, ..it });
    let lines = spans::otlp_json_with(&spans.collect::<Vec<_>>(), |_| more.to_owned());
    let one_document = lines.replacen("]}\n{\"resourceSpans\":[", ",", 1);
    let with_logs = lines.replace("]}]}]}\n", "],\"schemaUrl\":\"\"}]}]}\n{\"resourceLogs\":[]}\n");
    one_document + &with_logs
}

#[test]
fn garbled_records_fail_without_a_panic() {
    const TEXTS: [&str; 2] = [
        "traceID,spanID,parentSpanID,operationName,startTime,duration\na,1,,f,1772452800000,5\na,2,1,\"g\",1772452800001,2 ms\n",
        "{\"id\":1,\"parent_id\":null,\"name\":\"f\",\"start_us\":0,\"end\":\"2026-03-01 12:00:00\"}\n{\"span\":{\"id\":2},\"parent_id\":1,\"start_ns\":-5,\"dur_s\":9e9}\n",
    ];
    for_each_seed(200, |random| {
        let mut bytes = Vec::from(TEXTS[random.usize(..2)]);
        let (at, byte) = (random.usize(..bytes.len()), random.choice(*b"\"{}[,\n9-e\xFF"));
        drop(bytes.splice(at..at + random.usize(..2), byte));
        check_with(
            &bytes,
            &Options { format: Some("span-records".to_owned()), ..Options::default() },
        );
    });
}

#[test]
fn garbled_spans_read_alike_on_every_path() {
    const BYTES: &[u8] = b"\"\\{}[],: \n0aF=-.e\0\xFF\x0A\x12";
    for_each_seed(500, |random| {
        // Half are the format that has a fast path.
        let (format, write) = WRITERS[random.usize(..WRITERS.len()) * random.usize(..2)];
        let is_rich = format == "otlp" && random.bool();
        let mut bytes = if is_rich { rich_lines().into() } else { write(&few_spans()) };
        for _ in 0..random.usize(1..4) {
            let (at, byte) = (random.usize(..bytes.len()), BYTES[random.usize(..BYTES.len())]);
            drop(bytes.splice(at..at + random.usize(..2), random.bool().then_some(byte)));
        }
        check_with(&bytes, &Options { format: Some(format.to_owned()), ..Options::default() });
    });
}
