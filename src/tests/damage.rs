//! Inputs that are cut or garbled.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::for_each_seed;
use super::synthetic::{self, Call, Shape, Workload, writers};
use super::workloads::in_every_format;
use crate::crosscheck::{self, check_with, figures};
use crate::{Analyzer, ProblemKind, Profile};
use selftime_core::base::options::Options;

fn few_calls() -> Vec<Call> {
    Workload::new(3, Shape { functions: 5, paths: 8, threads: 1, calls: 6, longest_step: 2000 }, 0)
        .episode()
}

fn small_inputs() -> Vec<(&'static str, Vec<u8>)> {
    let mut inputs = in_every_format(&few_calls());
    inputs.push(("log", writers::log(&few_calls(), |id| id.to_string()).into_bytes()));
    inputs
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn calls_in(profile: &Profile) -> u64 {
    profile.functions().map(|function| function.calls()).sum()
}

#[test]
fn every_prefix_of_chrome_json_gives_what_is_whole() {
    let events: Vec<_> = few_calls().iter().map(writers::chrome_complete).collect();
    for (opening, closing) in [("[", "]"), ("{\"traceEvents\":[", "],\"more\":{\"a\":[1]}}")] {
        let text = format!("{opening}{}{closing}", events.concat());
        for length in 0..text.len() {
            let prefix = &text[..length];
            let whole = prefix.matches("\"}").count();
            let profile = check_with(prefix.as_bytes(), &Options::default());
            assert_eq!(profile.is_some(), whole > 0, "{prefix}");
            let Some(profile) = profile else { continue };
            let expected = Analyzer::new()
                .analyze_reader(format!("[{}]", events[..whole].concat()).as_bytes())
                .unwrap();
            assert_eq!(figures(&profile), figures(&expected), "{prefix}");
            let is_legal = opening == "[" && prefix.trim_end_matches([',', '\n']).ends_with('}');
            assert_eq!(
                profile.diagnostics.problems().has(ProblemKind::Truncated),
                !is_legal,
                "{prefix}"
            );
        }
    }
}

#[test]
fn every_prefix_of_every_format_gives_an_answer_or_an_error() {
    for (format, bytes) in small_inputs() {
        let whole = Analyzer::new().analyze_reader(&bytes[..]).unwrap();
        let zstd = zstd::encode_all(&bytes[..], 1).unwrap();
        for (is_compressed, bytes) in [(true, gzip(&bytes)), (true, zstd), (false, bytes)] {
            assert_eq!(
                figures(&Analyzer::new().analyze_reader(&bytes[..]).unwrap()),
                figures(&whole),
                "{format}"
            );
            for length in 0..bytes.len() {
                let Ok(profile) = Analyzer::new().analyze_reader(&bytes[..length]) else {
                    continue;
                };
                assert!(calls_in(&profile) <= calls_in(&whole), "{format} at {length}");
                if is_compressed {
                    assert!(
                        profile.diagnostics.is_incomplete()
                            && profile.diagnostics.problems().has(ProblemKind::Truncated),
                        "{format} at {length}"
                    );
                    assert!(
                        profile.functions().all(|it| whole.function(it.name()).is_some()),
                        "{format} at {length}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_broken_event_costs_only_itself() {
    let faults: [&[u8]; 6] =
        [b"say \"hi\"", b"one \" quote", b"two\nlines", b"\"{[", b"\"}]", b"\"},{"];
    let calls = few_calls();
    for (fault, broken) in
        faults.into_iter().flat_map(|fault| (0..calls.len()).map(move |broken| (fault, broken)))
    {
        let events = calls.iter().enumerate().map(|(index, call)| {
            let event = writers::chrome_with_arguments(call);
            let (before, after) = event
                .trim_end_matches([',', '\n'])
                .split_once(&synthetic::name(call.function))
                .unwrap();
            [before.as_bytes(), if index == broken { fault } else { b"f" }, after.as_bytes()]
                .concat()
        });
        let events = events.collect::<Vec<_>>().join(&b',');
        let ends: [(&[u8], &[u8]); 2] = [
            (b"[", b"]"),
            (b"{\"traceEvents\":[", b"],\"viztracer_metadata\":{\"overflow\":true}}"),
        ];
        for (more_problems, (opening, closing)) in ends.into_iter().enumerate() {
            let text = [opening, &events, closing].concat();
            let (profile, shown) =
                (check_with(&text, &Options::default()).unwrap(), String::from_utf8_lossy(&text));
            // `"}` closes the event early, and leaves it valid.
            let lost = u64::from(!fault.starts_with(b"\"}"));
            assert_eq!(calls_in(&profile), calls.len() as u64 - lost, "{shown}");
            assert_eq!(
                (profile.problems()[0].kind, profile.problems()[0].count),
                (ProblemKind::InvalidEvent, 1),
                "{shown}"
            );
            assert_eq!(profile.problems().len(), 1 + more_problems, "{shown}");
        }
    }
}

#[test]
fn almost_json_loses_no_event() {
    // As written, and as read.
    const NAMES: [(&[u8], &str); 7] = [
        (br"torch\cuda", r"torch\cuda"),
        (br"c:\users\new\train.py", r"c:\users\new\train.py"),
        (br"\\host\share", r"\\host\share"),
        (br"ends\", r"ends\"),
        (br#"sound \"\\\u00e9"#, "sound \"\\é"),
        (b"caf\xE9", "caf\u{FFFD}"),
        (b"f", "f"),
    ];
    const VALUES: [&[u8]; 10] = [
        b"1",
        b"null",
        b"NaN",
        b"-Infinity",
        b"inf",
        b"-nan",
        b"[1,[NaN,Infinity]]",
        br#"{"a\b\c":nan}"#,
        br#""c:\dir\""#,
        b"\"\\d\xFF\"",
    ];
    for_each_seed(200, |random| {
        let mut expected = std::collections::BTreeMap::new();
        let events = (0..random.u64(1..60)).map(|time| {
            let (written, name) = NAMES[random.usize(..NAMES.len())];
            *expected.entry(name).or_insert(0) += 1;
            let middle = format!(r#"","ph":"X","ts":{time},"dur":1,"args":{{"v":"#);
            let value = VALUES[random.usize(..VALUES.len())];
            [br#"{"name":""#, written, middle.as_bytes(), value, b"}}"].concat()
        });
        let events = events.collect::<Vec<_>>().join(&b",\n"[..]);
        let text = [&b"[\n"[..], &events, b"\n]"].concat();
        let profile = check_with(&text, &Options::default()).unwrap();
        assert_eq!(profile.problems(), []);
        assert_eq!(expected, profile.functions().map(|it| (it.name(), it.calls())).collect());
    });
}

#[test]
fn garbled_inputs_read_alike_on_every_path() {
    const MARKS: &[u8] = b"\"\\{}[],:.-e0199 \n\r#|;\x00\xFF";
    let inputs = small_inputs();
    for_each_seed(2500, |random| {
        let mut bytes = inputs[random.usize(..inputs.len())].1.clone();
        for _ in 0..random.usize(1..4) {
            let (at, mark) = (random.usize(..bytes.len()), MARKS[random.usize(..MARKS.len())]);
            match random.u8(..3) {
                0 => bytes[at] = mark,
                1 => bytes.insert(at, mark),
                _ => drop(bytes.remove(at)),
            }
        }
        crosscheck::check("", &bytes);
    });
}
