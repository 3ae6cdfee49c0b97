//! Callgrind's format against a reference that looks at each stack.

use std::collections::BTreeMap;

use super::for_each_seed;
use super::sampled::{damage, random_samples, reference};
use super::synthetic::callgrind::{callgrind, xdebug};
use crate::crosscheck::{check, check_with, figures};
use crate::{Analyzer, Profile};
use selftime_core::base::options::Options;

fn without_calls(profile: &Profile) -> BTreeMap<String, [u64; 3]> {
    let rows = figures(profile).into_iter().filter(|(_, [.., total])| *total > 0);
    rows.map(|(name, [_, own, total])| (name, [0, own, total])).collect()
}

#[test]
fn totals_count_recursion_once() {
    for_each_seed(30, |random| {
        let samples = random_samples(random);
        for text in [callgrind(&samples), xdebug(&samples)] {
            let profile = check_with(text.as_bytes(), &Options::default()).expect(&text);
            assert_eq!(without_calls(&profile), reference(&samples, None, None), "{text}");
            assert_eq!(profile.problems(), []);
        }
    });
}

#[test]
fn a_file_cut_at_any_byte_says_so() {
    let samples = [(vec![0, 1], 1), (vec![0, 2, 2, 3], 20), (vec![4], 3), (vec![0, 1], 4)];
    for text in [callgrind(&samples), xdebug(&samples)] {
        let (analyzer, mut answered) = (Analyzer::new().jobs(1).format("callgrind"), 0);
        let whole = without_calls(&analyzer.analyze_reader(text.as_bytes()).unwrap());
        for cut in (0..text.len()).map(|length| &text[..length]) {
            let Ok(profile) = analyzer.analyze_reader(cut.as_bytes()) else { continue };
            let found = without_calls(&profile);
            assert!(found.iter().all(|(name, it)| it[1] <= whole[name][1]), "{cut}");
            assert!(profile.diagnostics.is_incomplete() || found == whole, "{cut}");
            answered += 1;
        }
        assert!(answered > text.len() / 2);
    }
}

#[test]
fn damage_keeps_the_invariants() {
    for_each_seed(60, |random| {
        let samples = random_samples(random);
        for text in [callgrind(&samples), xdebug(&samples)] {
            check("callgrind", &damage(text.into(), random));
        }
    });
}
