//! Functions with places, on random stacks whose names and paths often clash.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::for_each_seed;
use crate::{Analyzer, Profile};
use selftime_core::profile::saved;

const NAMES: [&str; 6] = ["f", "g", "(anonymous)", "f (a.js:1)", "[unknown]", "a\u{FFFE}\u{FFFF}"];
const FILES: [&str; 6] = ["", "a.js", "x/a.js", "/y/x/a.js", r"C:\x\a.js", "x/"];

type Function = (&'static str, &'static str, u32, u32);

fn speedscope(functions: &[Function], stacks: &[Vec<usize>]) -> Vec<u8> {
    let frame = |&(name, file, line, col): &Function| json!({"name": name, "file": file, "line": line, "col": col});
    let frames: Vec<Value> = functions.iter().map(frame).collect();
    let profile = json!({"type": "sampled", "unit": "none", "samples": stacks, "weights": vec![1; stacks.len()]});
    json!({"shared": {"frames": frames}, "profiles": [profile]}).to_string().into_bytes()
}

fn random_stacks(rng: &mut fastrand::Rng) -> (Vec<Function>, Vec<Vec<usize>>) {
    let function = |_| (NAMES[rng.usize(..6)], FILES[rng.usize(..6)], rng.u32(..3), rng.u32(..3));
    let functions: Vec<_> = (0..12).map(function).collect();
    let stack = |_| (0..rng.usize(1..5)).map(|_| rng.usize(..12)).collect();
    (functions, (0..10).map(stack).collect())
}

fn analyze(bytes: &[u8]) -> Profile {
    Analyzer::new().call_tree(true).analyze_reader(bytes).unwrap()
}

#[test]
fn each_function_has_one_row_however_its_samples_are_parted_and_saved() {
    for_each_seed(60, |rng| {
        let (functions, stacks) = random_stacks(rng);
        let whole = analyze(&speedscope(&functions, &stacks));

        let mut expected = BTreeMap::<_, u64>::new();
        for stack in &stacks {
            let top = functions[stack[stack.len() - 1]];
            *expected
                .entry(if top.0 == "[unknown]" { (top.0, "", 0, 0) } else { top })
                .or_default() += 1;
        }
        let mut expected: Vec<_> = expected.into_values().collect();
        expected.sort_unstable();
        expected.reverse();
        let found: Vec<_> =
            whole.functions().map(|it| it.self_time()).filter(|&it| it > 0).collect();
        assert_eq!(found, expected);

        let [first, second] =
            [&stacks[..4], &stacks[4..]].map(|part| analyze(&speedscope(&functions, part)));
        let loaded = saved::decode(&saved::encode(&first).unwrap()).unwrap();
        let unpacked = Profile::unpack(&second.pack().unwrap()).unwrap();
        for sum in [first.merge(second), unpacked.merge(loaded)].map(Result::unwrap) {
            assert!(sum.functions().eq(whole.functions()), "{sum:?} is not {whole:?}");
            assert!(
                sum.functions().map(|it| it.place()).eq(whole.functions().map(|it| it.place()))
            );
        }
    });
}

#[test]
fn a_saved_profile_with_changed_bytes_is_refused_or_adds_up() {
    let whole = include_bytes!("../../tests/fixtures/version-3.selftime");
    let (mut rng, mut opened) = (fastrand::Rng::with_seed(3), 0);
    for _ in 0..3000 {
        let mut bytes = whole[..whole.len() - 4].to_vec();
        let at = rng.usize(12..bytes.len());
        bytes[at] = if rng.bool() { rng.u8(..8) } else { rng.u8(..) };
        let mut checksum = flate2::Crc::new();
        checksum.update(&bytes);
        bytes.extend(checksum.sum().to_le_bytes());
        if let Ok(profile) = saved::decode(&bytes) {
            assert_eq!(
                profile.functions().map(|it| it.self_time()).sum::<u64>(),
                profile.covered()
            );
            saved::decode(&saved::encode(&profile).unwrap()).unwrap();
            opened += 1;
        }
    }
    assert!(opened > 100, "{opened}");
}
