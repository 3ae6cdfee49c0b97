//! `selftime bench` on a busy machine: what it catches, its false alarms, and the rounds it takes.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::Result;
use crate::measure::{BUSY_THREADS, SELFTIME, beside_busy_threads, directory};
use crate::record::shell;

/// The program takes 0.3 s, and a sixth of that in `checksum`. The last number is its work there.
const BASE: &str = "./eight 20 100 100";
const SLOWER: &str = "./eight 20 100 120";

struct Trial {
    has_failed: bool,
    blames_checksum: bool,
    rounds: u64,
    seconds: f64,
}

fn trial(folder: &Path, new: &str) -> Result<Trial> {
    let started = Instant::now();
    let mut bench = Command::new(SELFTIME);
    bench.args(["bench", BASE, new, "--fail-over", "10%", "--format", "json"]).current_dir(folder);
    let output = bench.output()?;
    let messages = String::from_utf8_lossy(&output.stderr);
    let diff: serde_json::Value =
        serde_json::from_slice(&output.stdout).map_err(|_| format!("bench failed: {messages}"))?;
    let rounds = messages.split(" after ").nth(1).and_then(|rest| rest.split(' ').next());
    Ok(Trial {
        has_failed: !output.status.success(),
        blames_checksum: diff["failures"].to_string().contains("checksum"),
        rounds: rounds.ok_or("bench has not said how many rounds it took")?.parse()?,
        seconds: started.elapsed().as_secs_f64(),
    })
}

fn print_row(new: &str, trials: &mut [Trial], counts: fn(&Trial) -> bool) {
    trials.sort_by_key(|trial| trial.rounds);
    let failed = trials.iter().filter(|trial| counts(trial)).count();
    let (median, most) = (&trials[trials.len() / 2], &trials[trials.len() - 1]);
    println!("| {new} | {failed} | {} | {} | {:.0} |", median.rounds, most.rounds, median.seconds);
}

pub fn suite() -> Result<()> {
    let count = std::env::var("SELFTIME_BENCH_TRIALS").map_or(Ok(1), |it| it.parse())?;
    let folder = directory()?.join("rounds");
    fs::create_dir_all(&folder)?;
    shell(&folder, r#"cc -O1 -fno-omit-frame-pointer "$PROGRAMS/eight.c" -o eight"#)?;
    let pair = |_| Ok((trial(&folder, BASE)?, trial(&folder, SLOWER)?));
    let pairs: Result<Vec<_>> =
        beside_busy_threads(BUSY_THREADS, || (0..usize::max(count, 1)).map(pair).collect());
    let (mut same, mut slower): (Vec<_>, Vec<_>) = pairs?.into_iter().unzip();

    let trials = same.len();
    println!(
        "\n### `bench --fail-over 10%`: {trials} trial(s) beside {BUSY_THREADS} busy threads\n"
    );
    println!("| New side | Failed | Rounds, median | Rounds, most | Seconds of the median |");
    println!("|---|--:|--:|--:|--:|");
    print_row("the same", &mut same, |trial| trial.has_failed);
    print_row("20% more work in `checksum`", &mut slower, |trial| trial.blames_checksum);
    Ok(())
}
