//! Sampled profiles against the tools that are made for them.

use std::fs::File;
use std::io::Write;
use std::process::Command;

use flate2::write::GzEncoder;
use serde_json::Value;

use crate::Result;
use crate::measure::{Contender, Measured, directory, megabytes, print, race, size_of};
use crate::synthetic::sampled::{self, Sample, name};

const FUNCTIONS: usize = 5000;
const INFERNO: &str = "inferno-collapse-perf";

/// Each function calls one of four others, so that stacks share their outer frames and are mostly
/// different in their inner ones.
pub fn samples(count: usize, random: &mut fastrand::Rng) -> Vec<Sample> {
    let sample = |_| {
        let depth = random.usize(4..20);
        let callee = |caller: &usize| Some((caller * 7 + 1 + random.usize(..4) * 131) % FUNCTIONS);
        (std::iter::successors(Some(0), callee).take(depth).collect(), 1000)
    };
    (0..count).map(sample).collect()
}

/// By function: its self time and its total time.
struct Expected(Vec<[u64; 2]>);

impl Expected {
    fn add(&mut self, samples: &[Sample]) {
        self.0.resize(FUNCTIONS, [0; 2]);
        for (stack, weight) in samples {
            self.0[stack[stack.len() - 1]][0] += weight * 1000;
            let once = stack.iter().enumerate().filter(|&(at, it)| !stack[..at].contains(it));
            once.for_each(|(_, &function)| self.0[function][1] += weight * 1000);
        }
    }

    fn check(&self, results: &[Measured]) -> Result<()> {
        let present = self.0.iter().enumerate().filter(|(_, times)| times[1] > 0);
        let expected: serde_json::Map<_, _> =
            present.map(|(it, times)| (name(it), times[..].into())).collect();
        for result in results.iter().filter(|it| it.label.starts_with("selftime")) {
            let document: Value = serde_json::from_slice(&result.output)?;
            let row = |it: &Value| {
                Some((
                    it["name"].as_str()?.to_owned(),
                    [&it["self"], &it["total"]].into_iter().cloned().collect(),
                ))
            };
            let found = document["functions"].as_array().into_iter().flatten().filter_map(row);
            if found.collect::<serde_json::Map<_, _>>() != expected {
                return Err(format!("`{}` has a wrong answer", result.label).into());
            }
        }
        Ok(())
    }
}

/// 500,000 samples at the usual size.
pub fn pprof() -> Result<()> {
    let samples = samples(megabytes() as usize * 5000 / 3, &mut fastrand::Rng::with_seed(1));
    let path = directory()?.join("samples.pb.gz").display().to_string();
    let mut file = GzEncoder::new(File::create(&path)?, flate2::Compression::fast());
    file.write_all(&sampled::pprof(&samples, FUNCTIONS))?;
    file.finish()?;
    let results = race(&[
        Contender::selftime("selftime", &[&path]),
        Contender::new("go tool pprof -top", "go", &["tool", "pprof", "-top", &path]),
    ])?;
    print(&format!("pprof: {} samples, {}", samples.len(), size_of(&path)?), &results);
    let mut expected = Expected(Vec::new());
    expected.add(&samples);
    expected.check(&results)
}

pub fn perf_script() -> Result<()> {
    let path = directory()?.join("perf-script.txt").display().to_string();
    let (mut file, mut random) = (File::create(&path)?, fastrand::Rng::with_seed(1));
    let mut expected = Expected(Vec::new());
    while file.metadata()?.len() < megabytes() * 1_000_000 {
        let samples = samples(1000, &mut random);
        expected.add(&samples);
        file.write_all(sampled::perf_script(&samples).as_bytes())?;
    }
    let has_inferno = Command::new(INFERNO).arg("--version").output().is_ok();
    let cores = std::thread::available_parallelism()?.to_string();
    for threads in ["1", &cores] {
        let ours = Contender::selftime("selftime", &[&path, "--jobs", threads]);
        let theirs = Contender::new(INFERNO, INFERNO, &["--nthreads", threads, &path]);
        let results = race(&[ours, theirs][..1 + usize::from(has_inferno)])?;
        print(&format!("perf script: {}, {threads} thread(s)", size_of(&path)?), &results);
        expected.check(&results)?;
    }
    if !has_inferno {
        println!("\n{INFERNO} is left out: `cargo install inferno` brings it.");
    }
    Ok(())
}
