//! Times whole processes in turns, so that a slow minute of the machine hits all alike.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use wait4::Wait4;

use crate::Result;

pub const SELFTIME: &str = env!("CARGO_BIN_EXE_selftime");

/// The load of a busy machine.
pub const BUSY_THREADS: usize = 4;

/// A contender that has had this much time for each of the rounds gets no further one.
const PATIENCE: Duration = Duration::from_secs(1);

fn round_count() -> u32 {
    std::env::var("SELFTIME_BENCH_ROUNDS").ok().and_then(|it| it.parse().ok()).unwrap_or(15).max(1)
}

/// The size of a trace. A small one only shows that the benchmark runs.
pub fn megabytes() -> u64 {
    std::env::var("SELFTIME_BENCH_MB").ok().and_then(|size| size.parse().ok()).unwrap_or(300)
}

pub fn directory() -> Result<PathBuf> {
    let directory = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("compare");
    std::fs::create_dir_all(&directory)?;
    Ok(directory)
}

pub struct Contender {
    pub label: String,
    command: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Measured {
    pub label: String,
    /// In seconds.
    pub wall: f64,
    pub cpu: f64,
    pub peak_megabytes: f64,
    pub output: Vec<u8>,
}

/// A child inherits the peak memory of its parent, so a fresh small process starts each one.
pub fn report_usage(command: &[&str]) -> Result<()> {
    let started = Instant::now();
    let used = Command::new(command[0]).args(&command[1..]).spawn()?.wait4()?;
    let (wall, usage) = (started.elapsed(), used.rusage);
    eprintln!(
        "\n{} {} {}",
        wall.as_secs_f64(),
        (usage.utime + usage.stime).as_secs_f64(),
        usage.maxrss as f64 / 1e6
    );
    if used.status.success() { Ok(()) } else { Err(used.status.to_string().into()) }
}

impl Contender {
    pub fn new(label: &str, program: &str, arguments: &[&str]) -> Self {
        Self {
            label: label.to_owned(),
            command: [&[program], arguments].concat().into_iter().map(String::from).collect(),
        }
    }

    pub fn myself(label: &str, arguments: &[&str]) -> Result<Self> {
        Ok(Self::new(label, &std::env::current_exe()?.display().to_string(), arguments))
    }

    /// The whole job, down to the exact figures of every function.
    pub fn selftime(label: &str, arguments: &[&str]) -> Self {
        Self::new(label, SELFTIME, &[arguments, &["--format", "json"]].concat())
    }

    pub fn run(&self) -> Result<Measured> {
        let output = Command::new(std::env::current_exe()?)
            .arg("measure")
            .args(&self.command)
            .stdin(Stdio::null())
            .output()?;
        let messages = String::from_utf8_lossy(&output.stderr);
        let figures: Vec<f64> = messages
            .lines()
            .last()
            .unwrap_or("")
            .split(' ')
            .filter_map(|figure| figure.parse().ok())
            .collect();
        match figures[..] {
            [wall, cpu, peak_megabytes] if output.status.success() => Ok(Measured {
                label: self.label.clone(),
                wall,
                cpu,
                peak_megabytes,
                output: output.stdout,
            }),
            _ => Err(format!("`{}` failed: {messages}", self.command.join(" ")).into()),
        }
    }
}

/// For each contender, the round with its median wall time, and its highest peak in any round.
pub fn race(contenders: &[Contender]) -> Result<Vec<Measured>> {
    let mut rounds = vec![Vec::<Measured>::new(); contenders.len()];
    for _ in 0..round_count() {
        for (contender, done) in contenders.iter().zip(&mut rounds) {
            if done.iter().map(|run| run.wall).sum::<f64>()
                < (PATIENCE * round_count()).as_secs_f64()
            {
                done.push(contender.run()?);
            }
        }
    }
    let medians = rounds.into_iter().map(|mut done| {
        done.sort_by(|a, b| a.wall.total_cmp(&b.wall));
        let peak_megabytes = done.iter().map(|run| run.peak_megabytes).fold(0.0, f64::max);
        Measured { peak_megabytes, ..done.swap_remove(done.len() / 2) }
    });
    Ok(medians.collect())
}

/// As Markdown, with each wall time over that of the first.
pub fn print(title: &str, results: &[Measured]) {
    println!("\n### {title}\n\n| | wall s | CPU s | peak MB | ratio |\n|---|--:|--:|--:|--:|");
    for result in results {
        let Measured { label, wall, cpu, peak_megabytes, .. } = result;
        println!(
            "| {label} | {wall:.3} | {cpu:.3} | {peak_megabytes:.0} | {:.2} |",
            wall / results[0].wall
        );
    }
}

pub fn size_of(path: &str) -> Result<String> {
    Ok(format!("{} MB", std::fs::metadata(path)?.len() / 1_000_000))
}

pub fn beside_busy_threads<T>(count: usize, work: impl FnOnce() -> T) -> T {
    let is_over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        for _ in 0..count {
            scope.spawn(|| {
                while !is_over.load(Ordering::Relaxed) {
                    std::hint::spin_loop();
                }
            });
        }
        let result = work();
        is_over.store(true, Ordering::Relaxed);
        result
    })
}
