//! Whether `diff --runs` tells a real slowdown from this machine's noise.

use std::fs;
use std::process::Command;

use crate::Result;
use crate::measure::{SELFTIME, directory, megabytes};
use crate::record::{BUILD_SORTS, RECORD_SORTS, shell};

/// One run varies by as much as the slowdown, and 30 a side miss it now and then.
const RUNS: u32 = 60;

pub fn gate() -> Result<()> {
    let (folder, trials) = (directory()?.join("gate"), (megabytes() / 15).max(1));
    fs::create_dir_all(&folder)?;
    shell(&folder, BUILD_SORTS)?;
    // The sides take turns, as the CI recipe has them.
    let record = format!(
        "for run in $(seq {RUNS}); do for side in base:1000 same:1000 slow:1200; do
            mkdir -p ${{side%:*}}; {RECORD_SORTS} 5 ${{side#*:}}
            uftrace dump --chrome | '{SELFTIME}' export -o ${{side%:*}}/$run.selftime
        done; done"
    );
    let failures = |side: &str| -> Result<String> {
        let gate = ["diff", "base", side, "--runs", "--fail-over", "10%", "--format", "json"];
        let output = Command::new(SELFTIME).args(gate).current_dir(&folder).output()?;
        let verdict: serde_json::Value = serde_json::from_slice(&output.stdout)?;
        Ok(verdict["failures"].to_string())
    };
    let (mut alarms, mut catches) = (0, 0);
    for _ in 0..trials {
        shell(&folder, &record)?;
        alarms += u32::from(failures("same")? != "[]");
        catches += u32::from(failures("slow")?.contains("checksum"));
    }
    println!("\n### The gate: {trials} trials of {RUNS} runs a side\n");
    println!("- Unchanged code raised {alarms} alarm(s).");
    println!("- 20% more work in one function was caught {catches} time(s).");
    Ok(())
}
