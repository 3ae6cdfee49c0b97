//! How often the gate raises a false alarm and how often it catches a slowdown, on a real sampler
//! and a real tracer, on a quiet and on a loaded machine.
//!
//! Each pool holds recordings of the same program, one after the other. A trial takes neighbours
//! from it, deals each pair out to the two sides at random, and multiplies times of the new side.

use std::path::Path;

use fastrand::Rng;
use selftime::{Analyzer, Diff, Gate, Measure, Profile, Recorder, Round, Threshold, Unit};

use crate::Result;
use crate::measure::{BUSY_THREADS, beside_busy_threads, directory, megabytes};
use crate::record::shell;

const TRIALS: usize = 200;

const BUILD: &str =
    r#"cc -O1 "$PROGRAMS/eight.c" -o eight; cc -O1 -pg "$PROGRAMS/eight.c" -o traced"#;
const PERF: &str = "perf record -q -N -B --no-bpf-event -e cpu-clock -F 7000 -o $run.data \
    ./eight 20 100 100";
const UFTRACE: &str = "uftrace record --no-libcall -d $run.uftrace ./traced 20 100 100";

/// Each has about a sixth of the time. The first suffers most from a busy core, the second least.
const SLOWED: [&str; 2] = ["checksum", "look_up"];

/// The runs a side, the words for what is planted, and the factors for one function and for all.
/// With 0 runs, rounds are added until the gate decides.
const CASES: [(usize, &str, f64, f64); 8] = [
    (1, "nothing", 1.0, 1.0),
    (1, "one function doubled", 2.0, 1.0),
    (1, "every function doubled", 1.0, 2.0),
    (8, "nothing", 1.0, 1.0),
    (8, "20% more in one function", 1.2, 1.0),
    (8, "20% more in every function", 1.0, 1.2),
    (0, "nothing", 1.0, 1.0),
    (0, "20% more in one function", 1.2, 1.0),
];

fn record(folder: &Path, runs: u64, busy_threads: usize) -> Result<()> {
    let script = format!("for run in $(seq {runs}); do {PERF}; {UFTRACE}; done");
    beside_busy_threads(busy_threads, || shell(folder, &script))?;
    let script = "perf script -i $run.data -F comm,tid,time,period,event,ip,sym > $run.perf";
    shell(folder, &format!("for run in $(seq {runs}); do {script}; done; touch done")).map(drop)
}

/// By perf, and by uftrace's wall time and CPU time.
fn pools(name: &str, runs: u64, busy_threads: usize) -> Result<[Vec<Profile>; 3]> {
    let folder = directory()?.join(format!("gate-{name}-{runs}"));
    if !folder.join("done").exists() {
        std::fs::create_dir_all(&folder)?;
        shell(&folder, BUILD)?;
        record(&folder, runs, busy_threads)?;
    }
    let read = |analyzer: Analyzer, kind: &str| {
        let read = |run| analyzer.analyze_path(folder.join(format!("{run}.{kind}")));
        (1..=runs).map(read).collect::<std::result::Result<Vec<_>, _>>()
    };
    // Most tracers count a pause for the function that it interrupts.
    let wall = Analyzer::new().hide("^linux:schedule");
    let cpu = Analyzer::new().cpu_time(true);
    Ok([read(Analyzer::new(), "perf")?, read(wall, "uftrace")?, read(cpu, "uftrace")?])
}

/// The self times of `run`, each multiplied by the factor for its name.
fn scaled(run: &Profile, factor: &dyn Fn(&str) -> f64) -> Result<Profile> {
    let times = run.functions().map(|it| (it.name(), it.self_time() as f64 * factor(it.name())));
    if run.measure() == Measure::Samples {
        let period = run.covered() as f64 / run.samples().ok_or("perf tells its samples")? as f64;
        let folded: String =
            times.map(|it| format!("all;{} {:.0}\n", it.0, it.1 / period)).collect();
        return Ok(Analyzer::new().analyze_reader(folded.as_bytes())?);
    }
    let mut recorder = Recorder::new(Unit::Nanoseconds);
    for (track, (name, time)) in (0..).zip(times) {
        recorder.start(track, name, 0)?;
        recorder.end(track, name, time as i64)?;
    }
    Ok(recorder.finish()?)
}

/// Whether the gate fails, and after how many runs a side.
fn trial([same, slow]: [&[Profile]; 2], runs: usize, random: &mut Rng) -> Result<(bool, usize)> {
    let (gate, first) = (Gate::new(Threshold::percent(10.0)), random.usize(..same.len()));
    let (mut base, mut new) = (Vec::new(), Vec::new());
    loop {
        let (pair, swap) = (first + 2 * base.len(), random.usize(..2));
        base.push(same[(pair + swap) % same.len()].clone());
        new.push(slow[(pair + 1 - swap) % same.len()].clone());
        let verdict = match runs {
            1 => gate.judge(&Diff::new(&base[0], &new[0])?)?,
            0 => match gate
                .after_round(&Diff::of_runs(&base, &new)?, base.len() >= same.len() / 2)?
            {
                Round::Open => continue,
                Round::Decided(verdict) | Round::Undecided(verdict) => verdict,
            },
            _ if base.len() < runs => continue,
            _ => gate.judge(&Diff::of_runs(&base, &new)?)?,
        };
        return Ok((!verdict.passed(), base.len()));
    }
}

/// The share of the trials that fail, and for open rounds their median number.
fn rate(pool: &[Profile], runs: usize, one: f64, all: f64) -> Result<String> {
    let side = |factor: &dyn Fn(&str) -> f64| {
        pool.iter().map(|run| scaled(run, factor)).collect::<Result<Vec<_>>>()
    };
    let (same, random, mut trials) = (side(&|_| 1.0)?, &mut Rng::with_seed(1), Vec::new());
    for slowed in SLOWED {
        let slow = side(&|name| if name == slowed { one * all } else { all })?;
        for _ in 0..TRIALS / SLOWED.len() {
            trials.push(trial([&same, &slow], runs, random)?);
        }
    }
    let percent = trials.iter().filter(|it| it.0).count() as f64 * 100.0 / TRIALS as f64;
    trials.sort_unstable_by_key(|it| it.1);
    let rounds = if runs == 0 { format!(" after {}", trials[TRIALS / 2].1) } else { String::new() };
    Ok(format!("{percent:.0}%{rounds}"))
}

pub fn gate() -> Result<()> {
    let runs = (megabytes() * 2 / 25).max(16);
    for (name, busy_threads) in [("quiet", 0), ("loaded", BUSY_THREADS)] {
        let pools = pools(name, runs, busy_threads)?;
        println!(
            "\n### The gate beside {busy_threads} busy threads: {TRIALS} trials from {runs} runs\n"
        );
        println!(
            "| runs a side | planted | perf | uftrace | uftrace, CPU time |\n|--:|---|--:|--:|--:|"
        );
        for (runs, planted, one, all) in CASES {
            let rates = pools.iter().map(|pool| rate(pool, runs, one, all));
            let runs = if runs == 0 { "until decided".to_owned() } else { runs.to_string() };
            println!("| {runs} | {planted} | {} |", rates.collect::<Result<Vec<_>>>()?.join(" | "));
        }
    }
    Ok(())
}
