//! What a profile tells, whether it comes from a trace, a recorder or a saved file.

use selftime::ErrorKind::{Malformed, NotATrace, Usage};
use selftime::{Analyzer, Diff, Export, ExportKind, Key, Profile, Recorder, TreeOptions, Unit};

use crate::{LOG, analyze, assert_refused, self_times};

fn paths(profile: &Profile, options: TreeOptions) -> Vec<(&str, Option<usize>, u64)> {
    let tree = profile.tree(options).unwrap();
    tree.paths().map(|it| (it.name(), it.parent(), it.total_time())).collect()
}

fn reloaded(profile: &Profile) -> Profile {
    let mut saved = Vec::new();
    profile.save(&mut saved).unwrap();
    Profile::load(&saved[..]).unwrap()
}

#[test]
fn what_was_not_gathered_is_an_error_that_names_the_setting() {
    let profile = analyze(Analyzer::new(), LOG);
    let main = profile.function("main").unwrap();
    assert_refused(profile.tree(TreeOptions::new()), Usage, "`call_tree`");
    assert_refused(profile.callers_and_callees("main"), Usage, "`call_tree`");
    assert_refused(profile.save(Vec::new()), Usage, "`call_tree`");
    assert_refused(profile.export(&Export::new(ExportKind::Svg), Vec::new()), Usage, "`call_tree`");
    assert_refused(profile.steps(), Usage, "`steps`");
    assert_refused(main.pauses(), Usage, "`pauses`");
    assert_refused(main.self_times(), Usage, "`percentiles`");

    let counted = analyze(Analyzer::new().pauses(true), LOG);
    assert_eq!(counted.function("main").unwrap().pauses().unwrap(), 2);
    let half_counted = counted.merge(profile).unwrap();
    assert_refused(half_counted.function("main").unwrap().pauses(), Usage, "`pauses`");
}

#[test]
fn the_tree_is_pruned_as_asked() {
    let (profile, all) = (analyze(Analyzer::new().call_tree(true), LOG), TreeOptions::new());
    let whole =
        [("main", None, 10), ("read", Some(0), 6), ("lock", Some(1), 3), ("lock", Some(0), 1)];
    assert_eq!(paths(&profile, all), whole);
    assert_eq!(paths(&profile, all.min_percent(30.0)), whole[..3]);
    assert_eq!(paths(&profile, all.limit(2)), whole[..2]);
    assert_eq!(paths(&profile, all.depth(1)), whole[..1]);
    assert_eq!(paths(&profile, all.inverted(true).limit(1)), [("lock", None, 4)]);
    for nothing in [all.depth(0), all.limit(0), all.inverted(true).limit(0)] {
        let tree = profile.tree(nothing).unwrap();
        assert_eq!((tree.paths().len(), tree.pruned_self_time()), (0, 10));
    }
    assert_refused(profile.tree(all.min_percent(f64::NAN)), Usage, "percentage");
}

fn record(mut recorder: Recorder) -> Profile {
    for track in [1, 2] {
        recorder.start(track, "main", 0).unwrap();
        recorder.start(track, "work", 1).unwrap();
        recorder.end(track, "work", 1 + track as i64).unwrap();
        recorder.end(track, "main", 10).unwrap();
    }
    recorder.finish().unwrap()
}

#[test]
fn a_recorded_profile_has_its_tree_and_can_be_saved() {
    let profile = reloaded(&record(Recorder::new(Unit::Ticks)));
    assert_eq!(paths(&profile, TreeOptions::new()), [("main", None, 20), ("work", Some(0), 3)]);
    assert_eq!(profile.function("main").unwrap().pauses().unwrap(), 2);
    assert!(reloaded(&Recorder::new(Unit::Ticks).finish().unwrap()).is_empty());
}

#[test]
fn a_recorder_takes_the_settings_of_an_analyzer() {
    let with = |analyzer: Analyzer| record(analyzer.recorder(Unit::Ticks).unwrap());
    assert_eq!(self_times(&with(Analyzer::new().thread("2"))), [("main", 8), ("work", 2)]);
    assert_eq!(self_times(&with(Analyzer::new().hide("work"))), [("main", 20)]);
    let by_thread = with(Analyzer::new().focus("work").group_by(Key::Thread));
    assert!(by_thread.functions().map(|it| it.self_time()).eq([2, 1]));
    let profile = reloaded(&with(Analyzer::new().percentiles(true)));
    let durations = profile.function("work").unwrap().durations().unwrap();
    assert_eq!([0, 255].map(|percent| durations.percentile(percent)), [Some(1), Some(2)]);

    let mut strict = Analyzer::new().strict(true).recorder(Unit::Ticks).unwrap();
    strict.start(0, "main", 0).unwrap();
    assert_refused(strict.finish(), Malformed, "unclosed-call");
}

#[test]
fn only_a_whole_saved_profile_loads() {
    let mut saved = Vec::new();
    record(Recorder::new(Unit::Ticks)).save(&mut saved).unwrap();
    for length in 0..saved.len() {
        assert_refused(Profile::load(&saved[..length]), Malformed, "cut off");
    }
    assert_refused(Profile::load(LOG.as_bytes()), NotATrace, "not a saved profile");
}

#[test]
fn a_difference_is_drawn_and_not_folded() {
    let profile = Analyzer::new().call_tree(true).analyze_path("samples/classic.log").unwrap();
    let (diff, mut svg) = (Diff::new(&profile, &profile).unwrap(), Vec::new());
    diff.export(&Export::new(ExportKind::Svg), &mut svg).unwrap();
    assert!(String::from_utf8(svg).unwrap().contains("classic.log → samples/classic.log"));
    assert_refused(diff.export(&Export::new(ExportKind::Folded), Vec::new()), Usage, "Svg");
}

#[test]
fn profiles_and_differences_print() {
    let [base, new] = ["f:start:0\nf:end:1\n", "f:start:0\nf:end:4\ng:end:5\n"]
        .map(|log| analyze(Analyzer::new(), log));
    let profile = "      self       total       calls  name
         5           5           1  f
Covered time: 5 ticks.
Warning: unmatched-end (1 time, first at line 3): an end has no open call; it is ignored";
    assert_eq!(new.to_string(), profile);
    let diff = "    before       after      change  name
         2           5          +3  f
Covered time: 2 ticks → 5 ticks.";
    assert_eq!(Diff::new(&base, &new).unwrap().to_string(), diff);
}

fn choosing(pattern: &str) -> Profile {
    let log = "f:start:0 g:start:2 g:end:5 f:end:6";
    Analyzer::new().call_tree(true).only(pattern).analyze_reader(log.as_bytes()).unwrap()
}

#[test]
fn a_choice_of_rows_is_packed_but_not_saved() {
    let (profile, mut saved) = (choosing("misspelt"), Vec::new());
    profile.save(&mut saved).unwrap();
    let loaded = Profile::load(&saved[..]).unwrap();
    assert_eq!((loaded.functions().len(), loaded.unmatched_filters().count()), (2, 0));
    let unpacked = Profile::unpack(&profile.pack().unwrap()).unwrap();
    assert_eq!((unpacked.functions().len(), unpacked.unmatched_filters().count()), (0, 1));
}

#[test]
fn a_sum_lists_the_rows_that_either_part_has_chosen() {
    for (one, other, rows) in [("f", "f", 1), ("f", "g", 2), ("g", "f", 2)] {
        assert_eq!(choosing(one).merge(choosing(other)).unwrap().functions().len(), rows);
    }
}
