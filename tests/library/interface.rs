//! What the manual says of the interface, beyond its examples, which run as doctests.

use std::panic::{RefUnwindSafe, UnwindSafe};

use selftime::{Analyzer, Diff, Error, Function, Profile, Recorder};

#[test]
fn results_can_go_to_other_threads() {
    fn is_shareable<T: Send + Sync + UnwindSafe + RefUnwindSafe>() {}
    is_shareable::<(Analyzer, Diff<'_>, Error, Function<'_>, Profile, Recorder)>();

    let analyzer = Analyzer::new();
    let analyze = || analyzer.analyze_path("samples/classic.log").unwrap();
    let profiles = std::thread::scope(|scope| {
        [scope.spawn(analyze), scope.spawn(analyze)].map(|it| it.join().unwrap())
    });
    assert_eq!(profiles.map(|it| it.list(None).unwrap()), [[3, 4], [3, 4]]);
}
