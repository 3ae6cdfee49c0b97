//! Flight Recorder's chunks against a reference that looks at each sample.

use super::for_each_seed;
use super::sampled::{FUNCTIONS, damage, random_samples, reference};
use super::synthetic::{jfr, sampled};
use crate::Analyzer;
use crate::crosscheck::{check_samples, check_with, figures};
use selftime_core::base::options::Options;

#[test]
fn chunks_add_up_to_the_reference() {
    for_each_seed(25, |random| {
        let parts = [random_samples(random), random_samples(random)];
        let bytes = parts.each_ref().map(|part| jfr::chunk(part, FUNCTIONS, 0)).concat();
        let profile = check_with(&bytes, &Options::default()).unwrap();
        let (found, expected) = (figures(&profile), reference(&parts.concat(), None, None));
        assert_eq!((found.len(), profile.problems()), (expected.len(), &[][..]));
        for function in 0..FUNCTIONS {
            let scaled = found.get(&jfr::name(function)).map(|row| row.map(|it| it * 1000));
            assert_eq!(scaled.as_ref(), expected.get(&sampled::name(function)));
        }
    });
}

#[test]
fn a_file_cut_at_any_byte_gives_what_is_whole_and_says_so() {
    let samples = [(vec![0, 1], 1), (vec![0, 2, 2, 3], 5), (vec![4], 3)];
    let chunk = jfr::chunk(&samples, FUNCTIONS, 0);

    assert_eq!(chunk, std::fs::read("tests/data/jfr/small.jfr").unwrap());
    let (bytes, analyzer, mut covered) = (chunk.repeat(2), Analyzer::new().jobs(1), 0);
    for length in 0..bytes.len() {
        match analyzer.analyze_reader(&bytes[..length]) {
            Ok(profile) => {
                assert_eq!(profile.diagnostics.is_incomplete(), length != chunk.len(), "{length}");
                assert!(profile.covered() >= covered, "{length}");
                covered = profile.covered();
            }
            Err(error) => assert!(covered == 0 && (length < 4 || error.is_cut_off()), "{length}"),
        }
    }
    assert_eq!(covered, 17);
}

#[test]
fn damage_keeps_the_invariants() {
    for_each_seed(100, |random| {
        let chunk = jfr::chunk(&random_samples(random)[..1], FUNCTIONS, 0);
        check_samples("jfr", &damage(chunk.repeat(2), random));
    });
    let real = std::fs::read("tests/data/jfr/jfr-emoji-words.jfr").unwrap();
    for_each_seed(4, |random| check_samples("jfr", &damage(real.clone(), random)));
}
