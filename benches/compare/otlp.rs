//! Distributed spans: OTLP's JSON against a parser that keeps nothing, and a pool beyond memory.

use std::borrow::Cow;
use std::fs::{self, File};
use std::hint::black_box;
use std::io::{BufWriter, Write};

use fastrand::Rng;
use serde::Deserialize;

use crate::Result;
use crate::measure::{Contender, Measured, directory, megabytes, print, race, size_of};
use crate::synthetic::spans::{self, EPOCH, Span, SpanAnswer};

const TICK: u64 = 10_000;
/// The requests that all others repeat, with other ids and later.
const PATTERNS: u64 = 50;
const SPANS_IN_TRACE: u64 = 20;
const SPANS_IN_ROUND: u64 = PATTERNS * SPANS_IN_TRACE;
/// The batch size of the SDKs.
const BATCH: usize = 512;

/// One trace of each pattern.
fn patterns() -> Vec<Span> {
    let (mut random, mut spans) = (Rng::with_seed(1), Vec::<Span>::new());
    for trace in 1..=PATTERNS {
        let first = spans.len();
        let (id, start, end) = (random.u64(1..), EPOCH, EPOCH + 2000 * TICK);
        spans.push(Span { trace, id, kind: 2, start, end, ..Span::default() });
        for _ in 1..SPANS_IN_TRACE {
            let parent = spans[random.usize(first..spans.len())];
            let ticks = (parent.end - parent.start) / TICK;
            let start = parent.start + random.u64(..=ticks / 2) * TICK;
            let end = start + random.u64(..=ticks / 2) * TICK;
            let (id, service, name) = (random.u64(1..), random.u32(..8), random.u32(..40));
            spans.push(Span { trace, id, parent: parent.id, service, name, kind: 3, start, end });
        }
    }
    spans
}

fn nth_span(patterns: &[Span], number: u64) -> Span {
    let (span, round) = (patterns[(number % SPANS_IN_ROUND) as usize], number / SPANS_IN_ROUND);
    let trace = (round * PATTERNS + span.trace).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let later = round * 1_000_000_000;
    Span { trace, start: span.start + later, end: span.end + later, ..span }
}

/// The spans of these numbers, in batches that each go by service.
fn batches(numbers: &[u32]) -> impl Iterator<Item = Vec<Span>> {
    let patterns = patterns();
    numbers.chunks(8 * BATCH).map(move |numbers| {
        let mut spans: Vec<_> = numbers.iter().map(|&it| nth_span(&patterns, it.into())).collect();
        spans.sort_by_key(|span| span.service);
        spans
    })
}

fn check(result: &Measured, rounds: u64) -> Result<()> {
    let once = spans::answer(&patterns()).into_iter();
    let expected: SpanAnswer = once.map(|(row, it)| (row, it.map(|it| it * rounds))).collect();
    let found = spans::answer_in(&serde_json::from_slice(&result.output)?);
    assert!(found == expected, "{} is wrong", result.label);
    Ok(())
}

/// Writes the members that follow those which every span has.
type Members = fn(&Span) -> String;

fn attributes(span: &Span) -> String {
    let Span { name, id, .. } = *span;
    format!(
        r#","attributes":[{{"key":"http.request.method","value":{{"stringValue":"GET"}}}},{{"key":"url.path","value":{{"stringValue":"/api/v1/op{name}/{}"}}}},{{"key":"server.address","value":{{"stringValue":"shop.internal"}}}},{{"key":"http.response.status_code","value":{{"intValue":"200"}}}}],"status":{{}}"#,
        id % 100_000
    )
}

pub fn against_serde() -> Result<()> {
    let shapes: [(_, _, Members); 2] = [
        ("otlp-with-attributes", 510, attributes),
        ("otlp-bare", 240, |_| r#","status":{}"#.to_owned()),
    ];
    for (shape, bytes_in_span, more) in shapes {
        let rounds = megabytes() * 1_000_000 / bytes_in_span / SPANS_IN_ROUND;
        let path = directory()?.join(shape).display().to_string();
        let mut out = BufWriter::new(File::create(&path)?);
        for batch in batches(&Vec::from_iter(0..u32::try_from(rounds * SPANS_IN_ROUND)?)) {
            out.write_all(spans::otlp_json_with(&batch, more).as_bytes())?;
        }
        out.into_inner()?.sync_all()?;
        let results = race(&[
            Contender::selftime("selftime", &[&path]),
            Contender::selftime("selftime, one thread", &[&path, "--jobs", "1"]),
            Contender::myself("serde_json, typed, parse only", &["serde-otlp", &path, "typed"])?,
            Contender::myself("serde_json, `Value`, parse only", &["serde-otlp", &path, "value"])?,
        ])?;
        results[..2].iter().try_for_each(|result| check(result, rounds))?;
        print(
            &format!("{shape}: {}, {} spans", size_of(&path)?, rounds * SPANS_IN_ROUND),
            &results,
        );
        fs::remove_file(path)?;
    }
    Ok(())
}

/// Ten million at the usual size.
pub fn shuffled() -> Result<()> {
    const FILES: usize = 100;
    let (rounds, folder) = (megabytes() * 100 / 3, directory()?.join("otlp-shuffled"));
    let mut numbers = Vec::from_iter(0..u32::try_from(rounds * SPANS_IN_ROUND)?);
    Rng::with_seed(2).shuffle(&mut numbers);
    fs::create_dir_all(&folder)?;
    for (file, numbers) in numbers.chunks(numbers.len().div_ceil(FILES)).enumerate() {
        let messages = batches(numbers).flat_map(|it| spans::prefixed(&spans::otlp_protobuf(&it)));
        fs::write(folder.join(format!("{file}.pb")), messages.collect::<Vec<_>>())?;
    }
    let path = folder.display().to_string();
    let contender = |it| Contender::selftime(&format!("--memory {it}"), &[&path, "--memory", it]);
    let results = race(&["256MB", "32MB", "2GB"].map(contender))?;
    results.iter().try_for_each(|result| check(result, rounds))?;
    print(&format!("{} spans, shuffled over {FILES} files of protobuf", numbers.len()), &results);
    Ok(fs::remove_dir_all(folder)?)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
#[expect(dead_code, reason = "parsing is all that is timed")]
struct TypedSpan<'a> {
    trace_id: &'a str,
    span_id: &'a str,
    parent_span_id: &'a str,
    #[serde(borrow)]
    name: Cow<'a, str>,
    kind: u8,
    start_time_unix_nano: &'a str,
    end_time_unix_nano: &'a str,
}

/// Any level above a span.
#[derive(Deserialize)]
#[expect(dead_code, reason = "parsing is all that is timed")]
struct Level<Item> {
    #[serde(alias = "resourceSpans", alias = "scopeSpans")]
    spans: Vec<Item>,
}

/// A line at a time. Typed, it borrows the seven fields that matter, and skips all else.
pub fn parse_with_serde(path: &str, mode: &str) -> Result<()> {
    for line in
        std::io::BufRead::lines(std::io::BufReader::with_capacity(1 << 18, File::open(path)?))
    {
        let line = line?;
        if mode == "typed" {
            black_box(serde_json::from_str::<Level<Level<Level<TypedSpan<'_>>>>>(&line)?);
        } else {
            black_box(serde_json::from_str::<serde_json::Value>(&line)?);
        }
    }
    Ok(())
}
