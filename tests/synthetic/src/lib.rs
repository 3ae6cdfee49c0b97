//! A made-up program with a known answer, and its trace in every format. The tests and the
//! benchmark share it.
pub mod callgrind;
pub mod jfr;
pub mod peers;
pub mod protobuf;
pub mod sampled;
pub mod spans;
pub mod text_logs;
pub mod writers;

use std::collections::BTreeMap;

use fastrand::Rng;

/// By name: calls, self time and total time.
pub type Answer = BTreeMap<String, [u64; 3]>;

#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub thread: u16,
    pub depth: u16,
    pub function: u32,
    pub start: u64,
    pub end: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub functions: u32,
    /// The size of the call tree.
    pub paths: usize,
    pub threads: u16,
    /// About how many calls each thread makes in an episode.
    pub calls: usize,
    /// The most time between two events of a thread. The least is 1.
    pub longest_step: u64,
}

struct Site {
    function: u32,
    parent: usize,
    callees: Vec<usize>,
}

/// Threads take random walks through one random call tree, which has recursion in it.
pub struct Workload {
    shape: Shape,
    random: Rng,
    sites: Vec<Site>,
    now: u64,
    figures: Vec<[u64; 3]>,
}

pub fn name(function: u32) -> String {
    const MODULES: [&str; 6] = ["", "io::", "net::http::", "gc_", "Parser::", "render::scene::"];
    const VERBS: [&str; 7] = ["run", "parse", "update", "visit_node", "flush", "allocate", "find"];
    format!("{}{}_{function}", MODULES[function as usize % 6], VERBS[function as usize % 7])
}

impl Workload {
    pub fn new(seed: u64, shape: Shape, first_time: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut sites = vec![Site { function: 0, parent: 0, callees: Vec::new() }];
        for site in 1..shape.paths {
            let parent = random.usize(site / 4..site / 2 + 1).min(site - 1);
            let function = match random.u8(..20) {
                0 => sites[parent].function,
                1 => sites[sites[parent].parent].function,
                _ => random.u32(..shape.functions),
            };
            sites[parent].callees.push(site);
            sites.push(Site { function, parent, callees: Vec::new() });
        }
        Self {
            shape,
            random,
            sites,
            now: first_time,
            figures: vec![[0; 3]; shape.functions as usize],
        }
    }

    /// One outermost call on each thread, with all that it calls, by start.
    pub fn episode(&mut self) -> Vec<Call> {
        let mut calls = Vec::new();
        let ends: Vec<_> =
            (0..self.shape.threads).map(|thread| self.run_thread(thread, &mut calls)).collect();
        self.now = ends.into_iter().max().unwrap_or(self.now);
        calls.sort_by_key(|call| call.start);
        calls
    }

    fn run_thread(&mut self, thread: u16, calls: &mut Vec<Call>) -> u64 {
        let (mut now, last_call) = (self.now, calls.len() + self.shape.calls);
        let mut stack: Vec<(usize, usize)> = Vec::new();
        loop {
            let step = self.random.u64(1..=self.shape.longest_step);
            now += step;
            let callee = match stack.last() {
                None => Some(0),
                Some(&(site, _)) => {
                    self.figures[self.sites[site].function as usize][1] += step;
                    let goes_on =
                        calls.len() < last_call && (stack.len() == 1 || self.random.u8(..100) < 58);
                    self.random.choice(&self.sites[site].callees).copied().filter(|_| goes_on)
                }
            };
            if let Some(site) = callee {
                let (depth, function) = (stack.len() as u16, self.sites[site].function);
                stack.push((site, calls.len()));
                calls.push(Call { thread, depth, function, start: now, end: now });
            } else if let Some((_, index)) = stack.pop() {
                calls[index].end = now;
                let Call { function, start, .. } = calls[index];
                let is_recursive =
                    stack.iter().any(|&(site, _)| self.sites[site].function == function);
                self.figures[function as usize][0] += 1;
                self.figures[function as usize][2] += if is_recursive { 0 } else { now - start };
                if stack.is_empty() {
                    return now;
                }
            }
        }
    }

    /// For all episodes so far.
    pub fn answer(&self, name: impl Fn(u32) -> String) -> Answer {
        let called = (0..).zip(&self.figures).filter(|(_, figures)| figures[0] > 0);
        called.map(|(function, figures)| (name(function), *figures)).collect()
    }
}

/// Starts and ends in time order: the time, whether it is an end, and the call.
pub fn edges(calls: &[Call]) -> Vec<(u64, bool, Call)> {
    let mut edges: Vec<_> = calls
        .iter()
        .flat_map(|&call| [(call.start, false, call), (call.end, true, call)])
        .collect();
    edges.sort_by_key(|&(time, ..)| time);
    edges
}

/// The figures in the output of `--format json`.
pub fn answer_in(json: &[u8]) -> Answer {
    let document: serde_json::Value = serde_json::from_slice(json).expect("JSON");
    let functions = document["functions"].as_array().expect("functions").iter();
    let figures = |row: &serde_json::Value| {
        ["calls", "self", "total"].map(|key| row[key].as_u64().expect("a figure"))
    };
    functions.map(|row| (row["name"].as_str().expect("a name").to_owned(), figures(row))).collect()
}
