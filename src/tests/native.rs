//! uftrace's directories and XRay's logs: made-up ones with known answers, and real ones, damaged.

use std::collections::BTreeMap;
use std::fs;

use fastrand::Rng;

use super::for_each_seed;
use crate::ProblemKind;
use crate::crosscheck::{check_directory, check_files, check_symbols, check_with, figures};
use selftime_core::base::options::Options;

const DATA: &str = "tests/data/native";
const START: u64 = 2_000_000_000_000;
const PROGRAM: u64 = 0x5600_0000_0000;
const NAMES: [&str; 5] = ["a", "b", "c", "linux:schedule", "linux:schedule (pre-empted)"];

type Files = Vec<(String, Vec<u8>)>;

fn bundle(files: &Files) -> Vec<u8> {
    let file =
        |(name, bytes): &(_, Vec<u8>)| [format!("\n=== {name}\n").as_bytes(), bytes].concat();
    files.iter().flat_map(file).collect()
}

fn words(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Writes a recording and keeps its figures.
#[derive(Default)]
struct Tracer {
    now: u64,
    stack: Vec<usize>,
    records: Vec<u8>,
    cpus: [Vec<u8>; 2],
    figures: BTreeMap<String, [u64; 3]>,
}

impl Tracer {
    fn wait(&mut self, time: u64) {
        self.now += time;
        for (function, name) in NAMES.iter().enumerate().filter(|it| self.stack.contains(&it.0)) {
            let [_, own, total] = self.figures.get_mut(*name).unwrap();
            *own += if self.stack.last() == Some(&function) { time } else { 0 };
            *total += time;
        }
    }

    fn open(&mut self, function: usize) {
        self.stack.push(function);
        self.figures.entry(NAMES[function].to_owned()).or_default()[0] += 1;
    }

    /// Its arguments are those that look most like a record.
    fn record(&mut self, random: &mut Rng, is_exit: bool) {
        self.wait(random.u64(..3));
        if !is_exit {
            self.open(random.usize(..3));
        }
        let address = PROGRAM + 0x100 * self.stack[self.stack.len() - 1] as u64;
        let (depth, arguments) = (self.stack.len() as u64 - 1, random.usize(..8).saturating_sub(3));
        let bits = u64::from(is_exit) | u64::from(arguments > 0) << 2 | 5 << 3;
        self.records.extend(words(&[self.now, bits + (depth << 6) + (address << 16)]));
        for _ in 0..arguments {
            let likely = [0, 0x1_002A, self.now + random.u64(..99), address, random.u64(..)];
            self.records.extend(words(&[random.choice(likely).unwrap()]));
        }
        self.stack.pop_if(|_| is_exit);
    }

    fn pause(&mut self, random: &mut Rng, tid: u64) {
        let (is_preempted, is_in_call) = (random.bool(), !self.stack.is_empty());
        if is_in_call {
            self.open(3 + usize::from(is_preempted));
        }
        for flags in [1 << 13 | u64::from(is_preempted) << 14, 0] {
            let switch = words(&[14 | flags << 32 | 24 << 48, 1 | tid << 32, self.now]);
            self.cpus[random.usize(..2)].extend(switch);
            self.wait(if flags == 0 { 0 } else { random.u64(1..50) });
        }
        self.stack.pop_if(|_| is_in_call);
        self.wait(1);
    }
}

/// Calls `depth` deep come first.
fn recording(random: &mut Rng, depth: usize) -> (Files, BTreeMap<String, [u64; 3]>) {
    let mut tracer = Tracer::default();
    let mut files = Files::new();
    for tid in 1..=2 {
        tracer.now = START;
        (0..depth).for_each(|_| tracer.record(random, false));
        for _ in 0..random.usize(..400) {
            match random.usize(..9) {
                0 => tracer.pause(random, tid),
                choice => tracer.record(random, choice > 4 && !tracer.stack.is_empty()),
            }
        }
        (0..tracer.stack.len()).for_each(|_| tracer.record(random, true));
        files.push((format!("{tid}.dat"), std::mem::take(&mut tracer.records)));
    }
    let [first, second] = tracer.cpus;
    let tasks =
        "SESS timestamp=2000.0 pid=1 sid=1 exename=\"/a\"\nTASK timestamp=2000.0 tid=2 pid=1\n";
    let others = [
        ("info", fs::read(format!("{DATA}/shop.data/info")).unwrap()),
        ("task.txt", tasks.into()),
        ("sid-1.map", format!("{PROGRAM:x}-{:x} r-xp 0 00:00 0 /a", PROGRAM + 0x1000).into()),
        // With sizes, as uftrace writes them since 0.14.
        ("a.sym", "00 00000100 T a\n0100 00000100 t b\n0200 00000100 P c\n".into()),
        ("perf-cpu0.dat", first),
        ("perf-cpu1.dat", second),
    ];
    files.extend(others.map(|(name, bytes)| (name.to_owned(), bytes)));
    (files, tracer.figures)
}

fn damage(random: &mut Rng, bytes: &mut Vec<u8>) {
    let start = random.usize(..=bytes.len()) / 8 * 8;
    let end = (start + 16 * random.usize(..6)).min(bytes.len());
    match random.usize(..5) {
        0 => bytes.truncate(random.usize(..=bytes.len())),
        1 => drop(bytes.drain(start..end)),
        2 => drop(bytes.splice(start..end, words(&[0, 0x5_002A]))),
        3 => bytes.extend_from_within(start..end),
        _ => bytes[start..end]
            .iter_mut()
            .take(16)
            .for_each(|it| *it ^= u8::from(random.u8(..) < 30) << random.u8(..8)),
    }
}

#[test]
fn uftrace_gives_the_exact_figures_with_arguments_and_pauses() {
    for_each_seed(60, |random| {
        // Beyond 1024, the depth in a record starts again.
        let depth = if random.usize(..10) == 0 { 1030 } else { 1 };
        let (files, expected) = recording(random, depth);
        let profile = check_directory(&bundle(&files), &Options::default()).unwrap();
        assert_eq!((figures(&profile), profile.problems()), (expected, &[][..]));
    });
}

#[test]
fn damaged_uftrace_recordings_still_nest() {
    for_each_seed(300, |random| {
        let (mut files, _) = recording(random, 1);
        (0..3).for_each(|_| damage(random, &mut files[0].1));
        let profile = check_directory(&bundle(&files), &Options::default()).unwrap();
        assert!(!profile.diagnostics.problems().has(ProblemKind::UnmatchedEnd));
    });
}

#[test]
fn any_file_of_a_real_recording_may_be_damaged() {
    for_each_seed(300, |random| {
        let name = random.choice(["threads", "libraries", "exec", "jumps", "arguments"]).unwrap();
        let entries = fs::read_dir(format!("{DATA}/{name}.data")).unwrap().map(Result::unwrap);
        let file = |it: fs::DirEntry| {
            (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap())
        };
        let mut files: Files = entries.map(file).collect();
        files.sort();
        for _ in 0..3 {
            let index = random.usize(..files.len());
            damage(random, &mut files[index].1);
        }
        check_files(&bundle(&files));
    });
}

#[test]
fn xray_logs_may_be_cut_or_damaged_anywhere() {
    for mode in ["basic", "flight-recorder"] {
        let log = fs::read(format!("{DATA}/{mode}.xray")).unwrap();
        let mut calls = 0;
        for length in (0..=log.len()).step_by(3) {
            let profile = check_with(&log[..length], &Options::default());
            let now = profile.iter().flat_map(figures).map(|(_, [calls, ..])| calls).sum();
            assert!(now >= calls, "{mode}, {length} bytes");
            calls = now;
        }
        assert_eq!(calls, 32);
        for_each_seed(300, |random| {
            let mut log = log.clone();
            (0..3).for_each(|_| damage(random, &mut log));
            check_with(&log, &Options::default());
        });
    }
}

#[test]
fn symbol_files_may_be_damaged_anywhere() {
    for_each_seed(500, |random| {
        let name = random.choice(["xray.elf", "shop.data/shop.sym"]).unwrap();
        let mut bytes = fs::read(format!("{DATA}/{name}")).unwrap();
        (0..3).for_each(|_| damage(random, &mut bytes));
        check_symbols(&bytes);
    });
}
