//! How many runs the gate needs on a busy machine, by wall time and by CPU time.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use selftime::{Analyzer, Diff, Gate, Profile, Threshold};

use crate::Result;
use crate::measure::{directory, megabytes};
use crate::record::{BUILD_SORTS, shell};

/// The work in `checksum` of the base, of the same again, and of a slower one.
const SIDES: [u32; 3] = [10_000, 10_000, 12_000];
const RUNS: [usize; 8] = [6, 8, 10, 15, 20, 30, 45, 60];
const TRIALS: usize = 20;

/// By side, the runs in the order of their recording.
type Sides = [Vec<Profile>; 3];

/// Another job on the machine: it works and rests in turns, for up to 200 ms each.
fn neighbour(seed: u64, is_over: &AtomicBool) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut spell = || Duration::from_millis(rng.u64(..200));
    while !is_over.load(Ordering::Relaxed) {
        let until = Instant::now() + spell();
        while Instant::now() < until {}
        std::thread::sleep(spell());
    }
}

/// Each recording is read both ways, so that the two clocks meet the very same noise.
fn record(folder: &Path, rounds: usize) -> Result<[Sides; 2]> {
    let analyzers = [Analyzer::new().hide("^linux:schedule"), Analyzer::new().cpu_time(true)];
    let mut clocks = <[Sides; 2]>::default();
    for (side, work) in SIDES.into_iter().enumerate().cycle().take(rounds * SIDES.len()) {
        shell(folder, &format!("uftrace record --no-libcall ./sorts 5 {work}"))?;
        for (analyzer, sides) in analyzers.iter().zip(&mut clocks) {
            sides[side].push(analyzer.analyze_path(folder.join("uftrace.data"))?);
        }
    }
    Ok(clocks)
}

/// In how many trials unchanged code fails the gate, and in how many the slowdown does. `None`
/// where the gate refuses so few runs.
fn judge([base, same, slow]: &Sides, runs: usize) -> Option<[usize; 2]> {
    let (gate, mut failed) = (Gate::new(Threshold::percent(10.0)), [0, 0]);
    for trial in 0..TRIALS {
        let first = (base.len() - runs) * trial / (TRIALS - 1);
        let verdict = |new: &[Profile]| {
            gate.judge(&Diff::of_runs(&base[first..][..runs], &new[first..][..runs]).ok()?).ok()
        };
        failed[0] += usize::from(!verdict(same)?.passed());
        failed[1] +=
            usize::from(verdict(slow)?.failures().iter().any(|it| it.name() == "checksum"));
    }
    Some(failed)
}

/// The times of `checksum` between which nine runs in ten lie.
fn spread(runs: &[Profile]) -> String {
    let time = |run: &Profile| run.function("checksum").map_or(0, |it| it.self_time());
    let mut times: Vec<_> = runs.iter().map(time).collect();
    times.sort_unstable();
    let [low, high] = [1, 19].map(|twentieths| times[times.len() * twentieths / 20] as f64 / 1e6);
    format!("{low:.1} to {high:.1} ms")
}

pub fn suite() -> Result<()> {
    let (folder, rounds) = (directory()?.join("cpu-time"), (megabytes() as usize * 2 / 5).max(8));
    fs::create_dir_all(&folder)?;
    shell(&folder, BUILD_SORTS)?;
    let (neighbours, is_over) =
        (2 * std::thread::available_parallelism()?.get(), &AtomicBool::new(false));
    let clocks = std::thread::scope(|scope| {
        for seed in 0..neighbours as u64 {
            scope.spawn(move || neighbour(seed, is_over));
        }
        let clocks = record(&folder, rounds);
        is_over.store(true, Ordering::Relaxed);
        clocks
    })?;

    println!(
        "\n### The gate by CPU time: {rounds} runs a side, beside {neighbours} busy threads\n"
    );
    let [wall, cpu] = clocks.each_ref().map(|sides| spread(&sides[0]));
    println!("Nine runs in ten of `checksum` take {wall} of wall time, and {cpu} of CPU time.");
    println!("Each count is of {TRIALS} trials, on runs that follow each other.\n");
    println!("| Runs a side | Wall: alarms | Wall: caught | CPU: alarms | CPU: caught |");
    println!("|--:|--:|--:|--:|--:|");
    for runs in RUNS.into_iter().filter(|&runs| runs <= rounds) {
        let [wall, cpu] = clocks.each_ref().map(|sides| match judge(sides, runs) {
            Some([alarms, caught]) => format!("{alarms} | {caught}"),
            None => "refused | refused".to_owned(),
        });
        println!("| {runs} | {wall} | {cpu} |");
    }
    Ok(())
}
