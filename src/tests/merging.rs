//! Which profiles can be added to each other, and compared.

use crate::{Analyzer, CallQuery, Diff, Measure, Profile};

#[test]
fn lists_that_are_ranked_differently_do_not_merge() {
    let profile = |by_self_time| {
        let analyzer =
            Analyzer::new().slowest_calls(CallQuery::new("f").by_self_time(by_self_time));
        analyzer.analyze_reader(&b"f:start:0 f:end:1"[..]).unwrap()
    };
    assert!(profile(true).merge(profile(true)).is_ok());
    assert!(profile(true).merge(profile(false)).is_err());
}

#[test]
fn a_measure_is_saved_and_goes_with_no_other() {
    let traced = Analyzer::new().call_tree(true).analyze_path("samples/before.json").unwrap();
    let saved = Measure::ALL.map(|measure| {
        let (mut profile, mut bytes) = (traced.clone(), Vec::new());
        profile.figures.set_measure(measure);
        profile.save(&mut bytes).unwrap();
        Profile::load(&bytes[..]).unwrap()
    });
    assert_eq!(saved.each_ref().map(Profile::measure), Measure::ALL);
    for (one, other) in saved.iter().flat_map(|one| saved.iter().map(move |it| (one, it))) {
        let is_same = one.measure() == other.measure();
        assert_eq!(Diff::new(one, other).is_ok(), is_same);
        assert_eq!(one.clone().merge(other.clone()).is_ok(), is_same);
    }
}
