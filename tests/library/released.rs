//! Every item of version 0.1.0, with its exact signature and its traits. This file compiles against
//! that version too, so nothing in it may change: a later release gets a file of its own.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};

use selftime::{
    Analyzer, Change, Diff, Error, ErrorKind, Function, Position, Problem, ProblemKind, Profile,
    Recorder, Unit, exclusive_time,
};

macro_rules! assert_traits {
    ($($type:ty),+ => $($bounds:tt)+) => {{
        fn has_them<T: $($bounds)+>() {}
        $(has_them::<$type>();)+
    }};
}

#[test]
fn each_type_keeps_its_traits() {
    assert_traits!(
        Analyzer, Change, Diff, Error, ErrorKind, Function, Position, Problem, ProblemKind, Profile,
        Recorder, Unit => Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static
    );
    assert_traits!(Analyzer => Clone + Default);
    assert_traits!(Diff, Profile => Clone);
    assert_traits!(Problem => Clone + Eq);
    assert_traits!(Change, Function => Copy + Eq);
    assert_traits!(ErrorKind => Copy + Eq + Hash);
    assert_traits!(Unit => Copy + Eq + Hash + Display);
    assert_traits!(Position, ProblemKind => Copy + Ord + Hash + Display);
    assert_traits!(Error => std::error::Error);
}

type Fallible<T> = Result<T, Error>;

/// `'a` is any lifetime, so a name must outlive the value that it was taken from.
fn signatures<'a>(_: &'a ()) {
    let _: fn(usize, Vec<String>) -> Fallible<Vec<u64>> = exclusive_time::<Vec<String>>;

    let _: fn() -> Analyzer = Analyzer::new;
    let _: [fn(Analyzer, bool) -> Analyzer; 3] =
        [Analyzer::strict, Analyzer::exclusive_ends, Analyzer::count_async];
    let _: [fn(Analyzer, usize) -> Analyzer; 2] = [Analyzer::jobs, Analyzer::memory];
    // Neither `Send` nor `'static`.
    let _: fn(&Analyzer, &'a dyn AsRef<std::path::Path>) -> Fallible<Profile> =
        Analyzer::analyze_path;
    let _: fn(&Analyzer, &'a mut (dyn std::io::Read + Send)) -> Fallible<Profile> =
        Analyzer::analyze_reader;

    let _: fn(Unit) -> Recorder = Recorder::new;
    let _: fn(&mut Recorder, u64, &str, i64) -> Fallible<()> = Recorder::start;
    let _: fn(&mut Recorder, u64, &str, i64) -> Fallible<()> = Recorder::end;
    let _: fn(Recorder) -> Fallible<Profile> = Recorder::finish;

    let _: fn(&Profile) -> Unit = Profile::unit;
    let _: fn(&Profile) -> u64 = Profile::covered;
    let _: fn(&'a Profile) -> Box<dyn ExactSizeIterator<Item = Function<'a>> + Send + Sync + 'a> =
        |profile| Box::new(profile.functions());
    let _: fn(&'a Profile, &str) -> Option<Function<'a>> = Profile::function;
    let _: fn(&Profile) -> &[Problem] = Profile::problems;
    let _: fn(Profile, Profile) -> Fallible<Profile> = Profile::merge;

    let _: fn(&Function<'a>) -> &'a str = Function::name;
    let _: [fn(&Function<'a>) -> u64; 3] =
        [Function::self_time, Function::total_time, Function::calls];

    let _: fn(&'a Profile, &'a Profile) -> Fallible<Diff<'a>> = Diff::new;
    let _: fn(&Diff<'a>) -> Unit = Diff::unit;
    let _: fn(&Diff<'a>) -> i128 = Diff::covered_change;
    let _: for<'b> fn(&'b Diff<'a>) -> &'b [Change<'a>] = Diff::changes;
    let _: fn(&Change<'a>) -> &'a str = Change::name;
    let _: fn(&Change<'a>) -> Option<Function<'a>> = Change::before;
    let _: fn(&Change<'a>) -> Option<Function<'a>> = Change::after;
    let _: [fn(&Change<'a>) -> i128; 2] = [Change::self_time_change, Change::calls_change];

    let _: fn(&Problem) -> ProblemKind = Problem::kind;
    let _: fn(&Problem) -> u64 = Problem::count;
    let _: fn(&Problem) -> &str = Problem::file;
    let _: fn(&Problem) -> Position = Problem::position;
    let _: fn(&Problem) -> Option<u64> = Problem::time;

    let _: fn(&Error) -> ErrorKind = Error::kind;
    let _: fn(&Error) -> Option<&str> = Error::file;
    let _: fn(&Error) -> Option<Position> = Error::position;

    // Covariance.
    let _: fn(Diff<'static>) -> Diff<'a> = |it| it;
    let _: fn(Change<'static>) -> Change<'a> = |it| it;
    let _: fn(Function<'static>) -> Function<'a> = |it| it;
}

#[test]
fn each_function_keeps_its_signature() {
    signatures(&());
    assert_eq!(exclusive_time(1, ["0:start:0", "0:end:6"]).unwrap(), [7]);
}

#[test]
fn each_variant_keeps_its_number_and_its_text() {
    use ErrorKind::{Io, Limit, Malformed, NoCalls, NotATrace, Usage};
    use ProblemKind::{InvalidEvent, LostEvents, Overlap, Truncated, UnclosedCall, UnmatchedEnd};
    let kinds = [Io, NotATrace, NoCalls, Malformed, Limit, Usage];
    assert_eq!(kinds.map(|kind| kind as u8), [0, 1, 2, 3, 4, 5]);
    let problems = [UnmatchedEnd, UnclosedCall, Overlap, Truncated, InvalidEvent, LostEvents];
    assert_eq!(
        problems.map(|kind| format!("{} {kind}", kind as u8)).join(", "),
        "0 unmatched-end, 1 unclosed-call, 2 overlap, 3 truncated, 4 invalid-event, 5 lost-events"
    );
    let units = [Unit::Ticks, Unit::Nanoseconds];
    assert_eq!(units.map(|unit| format!("{} {unit}", unit as u8)), ["0 ticks", "1 ns"]);
    let positions = [Position::Entry(1u64), Position::Line(1u64), Position::Byte(1u64)];
    assert_eq!(positions.map(|it| it.to_string()), ["entry at index 1", "line 1", "byte 1"]);
    assert!(positions.is_sorted());
}
