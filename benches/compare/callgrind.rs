//! Callgrind's format against `callgrind_annotate`.

use serde_json::Value;

use crate::Result;
use crate::measure::{Contender, directory, megabytes, print, race, size_of};
use crate::sampled::samples;
use crate::synthetic::callgrind::callgrind;

/// 14 MB at the usual size.
pub fn suite() -> Result<()> {
    let samples = samples(megabytes() as usize * 3600, &mut fastrand::Rng::with_seed(1));
    let path = directory()?.join("callgrind.out").display().to_string();
    std::fs::write(&path, callgrind(&samples))?;
    let results = race(&[
        Contender::selftime("selftime", &[&path]),
        Contender::new("callgrind_annotate", "callgrind_annotate", &["--auto=no", &path]),
    ])?;
    print(&format!("Callgrind: {}", size_of(&path)?), &results);
    let expected: u64 = samples.iter().map(|(_, weight)| weight * 1000).sum();
    let theirs = String::from_utf8_lossy(&results[1].output).replace(',', "");
    let ours: Value = serde_json::from_slice(&results[0].output)?;
    if ours["covered"] != expected || !theirs.contains(&format!("{expected} (100.0%)")) {
        return Err("the sums of instructions differ".into());
    }
    Ok(())
}
