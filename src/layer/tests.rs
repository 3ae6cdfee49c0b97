use std::sync::Barrier;
use std::thread;
use std::time::Duration;

use tracing::dispatcher::{Dispatch, with_default};
use tracing::info_span;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::prelude::*;

use super::*;
use crate::Recorder;

fn installed() -> (ProfileLayer, Dispatch) {
    let layer = ProfileLayer::new();
    (layer.clone(), tracing_subscriber::registry().with(layer).into())
}

/// Each path of the call tree with its calls, as in `a 1, a;b 2`.
fn paths(profile: &Profile) -> String {
    let tree = profile.details.tree().unwrap();
    let describe = |id| {
        let mut names: Vec<_> =
            tree.rows_upward(id).map(|row| profile.figures.label(row)).collect();
        names.reverse();
        format!("{} {}", names.join(";"), tree[id].calls)
    };
    let mut paths: Vec<_> = tree.ids().map(describe).collect();
    paths.sort();
    paths.join(", ")
}

fn problems(profile: &Profile) -> Vec<(ProblemKind, u64)> {
    profile.problems().iter().map(|problem| (problem.kind(), problem.count())).collect()
}

#[test]
fn nested_spans_give_what_a_recorder_gives() {
    let figures = |profile: Profile| {
        let rows = profile.functions();
        rows.map(|f| (f.name().to_owned(), f.calls(), f.self_time(), f.total_time())).collect()
    };
    for seed in 0..50 {
        let (mut random, start) = (fastrand::Rng::with_seed(seed), Instant::now());
        let at = |time| start + Duration::from_nanos(time as u64);
        let (mut stack, mut recorder) =
            (SpanStack::default(), Recorder::new(crate::Unit::Nanoseconds));
        let (mut open, mut time) = (Vec::new(), 0);
        for step in 0.. {
            time += random.i64(1..9);
            if step < 100 && (open.is_empty() || random.bool()) {
                let span = random.usize(..4);
                let name = ["a", "b", "c", "a"][span];
                stack.enter(span as u64, name, at(time));
                recorder.start(0, name, time).unwrap();
                open.push((span as u64, name));
            } else {
                let Some((span, name)) = open.pop() else { break };
                assert!(stack.exit(span, at(time)));
                recorder.end(0, name, time).unwrap();
            }
        }
        let found: Vec<_> = figures(stack.into_profile(at(time)).unwrap());
        assert_eq!(found, figures(recorder.finish().unwrap()), "seed {seed}");
    }
}

#[test]
fn a_span_goes_on_when_one_below_it_is_exited() {
    let (mut stack, start) = (SpanStack::default(), Instant::now());
    let at = |time| start + Duration::from_nanos(time);
    stack.enter(1, "a", at(0));
    stack.enter(2, "b", at(10));
    assert!(stack.exit(1, at(30)));
    assert!(!stack.exit(1, at(40)));
    let profile = stack.into_profile(at(70)).unwrap();
    let figures: Vec<_> =
        profile.functions().map(|f| (f.name(), f.calls(), f.self_time(), f.total_time())).collect();
    assert_eq!(figures, [("b", 1, 60, 60), ("a", 1, 10, 30)]);
    assert_eq!(paths(&profile), "a 1, a;b 1, b 0");
}

#[test]
fn a_snapshot_counts_entered_spans_and_changes_nothing() {
    let (layer, dispatch) = installed();
    assert_eq!(paths(&layer.snapshot().unwrap()), "");
    with_default(&dispatch, || {
        let (_main, task) = (info_span!("main").entered(), info_span!("task"));
        thread::sleep(Duration::from_millis(1));
        let first = layer.snapshot().unwrap();
        assert!(first.covered() >= 1_000_000);
        (0..3).for_each(|_poll| task.in_scope(|| ()));
        let second = layer.snapshot().unwrap();
        assert!(second.covered() >= first.covered());
        assert_eq!(second.function("main").unwrap().total_time(), second.covered());
        assert_eq!([paths(&first), paths(&second)], ["main 1", "main 1, main;task 3"]);
        assert_eq!(problems(&second), []);

        let mut saved = Vec::new();
        second.save(&mut saved).unwrap();
        assert!(Profile::load(&saved[..]).unwrap().functions().eq(second.functions()));
    });
}

#[test]
fn threads_that_come_and_go_share_a_span_and_reuse_the_stacks() {
    let (layer, dispatch) = installed();
    let (shared, barrier) = (with_default(&dispatch, || info_span!("shared")), Barrier::new(3));
    let work = || {
        with_default(&dispatch, || {
            shared.in_scope(|| info_span!("own").in_scope(|| barrier.wait()));
        })
    };
    for _ in 0..50 {
        // Only a join waits for a thread's destructors.
        thread::scope(|scope| [(); 3].map(|()| scope.spawn(work)).map(|it| it.join().unwrap()));
    }
    assert_eq!(paths(&layer.snapshot().unwrap()), "shared 150, shared;own 150");
    assert_eq!(layer.stacks().len(), 3);
}

#[test]
fn an_exit_on_another_thread_counts_and_a_missing_one_is_told() {
    let (layer, dispatch) = installed();
    with_default(&dispatch, || {
        let [moved, forgotten] = [info_span!("moved"), info_span!("forgotten")];
        let [moved, forgotten] = [&moved, &forgotten].map(|span| span.id().unwrap());
        dispatch.enter(&moved);
        let elsewhere = || {
            dispatch.exit(&moved);
            dispatch.exit(&forgotten);
            dispatch.enter(&forgotten);
        };
        thread::scope(|scope| scope.spawn(elsewhere).join().unwrap());
        info_span!("later").in_scope(|| ());
    });
    let profile = layer.snapshot().unwrap();
    assert_eq!(paths(&profile), "forgotten 1, later 1, moved 1");
    assert_eq!(
        problems(&profile),
        [(ProblemKind::UnmatchedEnd, 1), (ProblemKind::UnclosedCall, 1)]
    );
    assert_eq!(layer.snapshot().unwrap().covered(), profile.covered());
}

#[test]
fn each_layer_keeps_what_its_own_filter_lets_through() {
    let [all, some] = [(); 2].map(|()| ProfileLayer::new());
    let filtered = some.clone().with_filter(filter_fn(|span| span.name() != "outer"));
    let dispatch = tracing_subscriber::registry().with(all.clone()).with(filtered).into();
    with_default(&dispatch, || {
        info_span!("outer").in_scope(|| info_span!("inner").in_scope(|| ()))
    });
    assert_eq!(paths(&all.snapshot().unwrap()), "outer 1, outer;inner 1");
    let some = some.snapshot().unwrap();
    assert_eq!((paths(&some), problems(&some)), ("inner 1".to_owned(), vec![]));
}
