//! Seeded property tests. They live inside the crate to turn the knobs that no result depends on.

mod callgrind;
mod chrome;
mod damage;
mod jfr;
mod lines;
mod logs;
mod merging;
mod native;
mod outliers;
mod perfetto;
mod places;
mod reference;
mod running;
mod sampled;
mod seams;
mod spans;
mod speedscope;
mod text_logs;
mod workloads;

use fastrand::Rng;
use regex::Regex;
use selftime_synthetic as synthetic;

/// A failure prints the seed of its case.
fn for_each_seed(count: u64, test: impl Fn(&mut Rng)) {
    for seed in 0..count {
        let run = std::panic::AssertUnwindSafe(|| test(&mut Rng::with_seed(seed)));
        assert!(std::panic::catch_unwind(run).is_ok(), "seed {seed}");
    }
}

fn exactly(name: &Option<String>) -> Vec<Regex> {
    name.iter().map(|name| Regex::new(&format!("^{name}$")).unwrap()).collect()
}
