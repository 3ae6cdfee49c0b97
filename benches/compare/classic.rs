//! The classic call against the textbook solution, within one process.

use std::hint::black_box;
use std::time::Instant;

use crate::Result;
use crate::synthetic::{Shape, Workload, writers};

/// What a Rust programmer writes for the problem as it is set: it trusts its input.
fn textbook(n: usize, logs: &[String]) -> Vec<u64> {
    let (mut times, mut stack, mut previous) = (vec![0; n], Vec::<usize>::new(), 0);
    for entry in logs {
        let mut parts = entry.split(':');
        let mut part = || parts.next().expect("three parts");
        let (id, kind) = (part().parse().expect("an id"), part());
        let time: u64 = part().parse().expect("a time");
        if kind == "start" {
            if let Some(&top) = stack.last() {
                times[top] += time - previous;
            }
            stack.push(id);
            previous = time;
        } else {
            times[stack.pop().expect("an open call")] += time - previous + 1;
            previous = time + 1;
        }
    }
    times
}

pub fn call() -> Result<()> {
    const FUNCTIONS: usize = 100;
    const ROUNDS: usize = 31;
    println!(
        "\n### The classic call\n\n| entries | exclusive_time, ns an entry | textbook | ratio |"
    );
    println!("|--:|--:|--:|--:|");
    for entries in [500, 1_000_000] {
        let shape = Shape {
            functions: FUNCTIONS as u32,
            paths: 400,
            threads: 1,
            calls: entries / 2,
            longest_step: 100,
        };
        // Short logs are many and all different, so that the processor cannot learn one by heart.
        let mut logs = Vec::new();
        for seed in 0..(200_000 / entries).max(1) {
            let text =
                writers::log(&Workload::new(seed as u64, shape, 0).episode(), |id| id.to_string());
            logs.push(text.lines().map(String::from).collect::<Vec<_>>());
        }
        for log in &logs {
            if selftime::exclusive_time(FUNCTIONS, log)? != textbook(FUNCTIONS, log) {
                return Err("the textbook solution disagrees".into());
            }
        }
        let time = |solve: &dyn Fn(&[String])| {
            let started = Instant::now();
            logs.iter().for_each(|log| solve(black_box(log)));
            1e9 * started.elapsed().as_secs_f64() / logs.iter().map(Vec::len).sum::<usize>() as f64
        };
        let mut rounds = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            rounds[0].push(time(&|log| drop(black_box(selftime::exclusive_time(FUNCTIONS, log)))));
            rounds[1].push(time(&|log| drop(black_box(textbook(FUNCTIONS, log)))));
        }
        let [ours, theirs] =
            rounds.map(|mut times| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1);
        println!("| {entries} | {ours:.1} | {theirs:.1} | {:.2} |", theirs / ours);
    }
    Ok(())
}
