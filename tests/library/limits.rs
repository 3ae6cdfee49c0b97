//! A recorder keeps a call tree unasked, which must never cost a program its figures.

use selftime::{ErrorKind, Profile, Recorder, TreeOptions, Unit};

use crate::assert_refused;

/// Each call is on a path of its own: `2^(levels + 1) - 2` of them, each with one tick.
fn record(names: [&str; 2], levels: u32) -> Profile {
    fn branch(recorder: &mut Recorder, now: &mut i64, names: [&str; 2], levels: u32) {
        for name in names.into_iter().filter(|_| levels > 0) {
            recorder.start(0, name, *now).unwrap();
            *now += 1;
            branch(recorder, now, names, levels - 1);
            recorder.end(0, name, *now).unwrap();
        }
    }
    let mut recorder = Recorder::new(Unit::Ticks);
    branch(&mut recorder, &mut 0, names, levels);
    recorder.finish().unwrap()
}

#[test]
fn a_recorder_gives_up_a_tree_that_outgrows_the_limit() {
    let profile = record(["a", "b"], 22);
    assert_eq!(profile.function("a").unwrap().self_time(), (1 << 22) - 1);
    assert_refused(profile.tree(TreeOptions::new()), ErrorKind::Limit, "call tree");

    let merged = record(["a", "b"], 21).merge(record(["c", "d"], 21)).unwrap();
    assert_eq!(merged.covered(), (1 << 23) - 4);
    assert_refused(merged.save(Vec::new()), ErrorKind::Limit, "call tree");
}
