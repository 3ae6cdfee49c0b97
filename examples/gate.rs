//! A performance test: save a baseline once, then judge each later run against it.
//!
//!     cargo run --example gate

use std::fs::File;

use selftime::{Diff, Error, Gate, Profile, Recorder, Threshold, Unit};

/// Stands for the program under test. It counts steps and not seconds, so it has no noise.
fn run(steps_to_parse: i64) -> Result<Profile, Error> {
    const THREAD: u64 = 0;
    let (mut recorder, mut now) = (Recorder::new(Unit::Ticks), 0);
    recorder.start(THREAD, "main", now)?;
    for (name, steps) in [("read", 300), ("parse", steps_to_parse), ("write", 200)] {
        recorder.start(THREAD, name, now)?;
        now += steps;
        recorder.end(THREAD, name, now)?;
    }
    recorder.end(THREAD, "main", now)?;
    recorder.finish()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A real test keeps this file in its repository.
    let directory = tempfile::tempdir()?;
    let path = directory.path().join("baseline.selftime");
    run(500)?.save(File::create(&path)?)?;

    let baseline = Profile::load(File::open(&path)?)?;
    let gate = Gate::new(Threshold::percent(10.0));

    let verdict = gate.judge(&Diff::new(&baseline, &run(520)?)?)?;
    println!("A run that parses 4% longer: {verdict}\n");
    assert!(verdict.passed(), "{verdict}");

    let slower = run(700)?;
    let diff = Diff::new(&baseline, &slower)?;
    let verdict = gate.judge(&diff)?;
    println!("A run that parses 40% longer:\n{diff}\n{verdict}");
    assert_eq!(verdict.failures()[0].name(), "parse");
    Ok(())
}
