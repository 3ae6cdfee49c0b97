//! Renames, moves, inlinings and splits never fail the gate, and never hide a doubled function.

use fastrand::Rng;
use selftime::{Analyzer, Diff, FailureKind, Gate, Profile, Threshold, Verdict};

use crate::analyze;

/// Each path of calls with its self time. A function is an index into `names`.
#[derive(Clone, Debug)]
struct Run {
    names: Vec<String>,
    paths: Vec<(Vec<usize>, u64)>,
}

impl Run {
    /// A function is called from one or two earlier ones.
    fn random(random: &mut Rng) -> Self {
        let mut run = Self { names: Vec::new(), paths: Vec::new() };
        for function in 0..random.usize(2..14) {
            run.names.push(format!("f{function} (/ci/base/app.py:{})", 10 * function + 1));
            let callers = if function == 0 { 0 } else { random.usize(1..=2) };
            let known = run.paths.len();
            for _ in 0..callers {
                let path = [&run.paths[random.usize(..known)].0[..], &[function]].concat();
                run.paths.push((path, random.u64(100_000..2_000_000)));
            }
            run.paths.extend((function == 0).then(|| (vec![0], 500_000)));
        }
        run
    }

    fn refactor(&mut self, random: &mut Rng) {
        let calls: Vec<_> = self.paths.iter().filter_map(|it| it.0.last_chunk().copied()).collect();
        let inlined: Vec<[usize; 2]> = calls.into_iter().filter(|_| random.u8(..4) == 0).collect();
        for (path, _) in &mut self.paths {
            path.dedup_by(|callee, caller| inlined.contains(&[*caller, *callee]));
        }
        for _ in 0..random.usize(..3) {
            let function = self.any_function(random);
            self.split(function, random);
        }
        let (lines, folder) = (random.usize(..12), random.choice(["base", "head"]).unwrap());
        for (function, name) in self.names.iter_mut().enumerate() {
            let own = if random.u8(..4) == 0 { 'g' } else { 'f' };
            *name = format!("{own}{function} (/ci/{folder}/app.py:{})", 10 * function + 1 + lines);
        }
    }

    /// A new helper takes some of the time, and perhaps the calls.
    fn split(&mut self, function: usize, random: &mut Rng) {
        let (helper, percent, takes_calls) = (self.names.len(), random.u64(10..90), random.bool());
        self.names.push(String::new());
        let mut added = Vec::new();
        for (path, time) in &mut self.paths {
            match path.iter().position(|&it| it == function) {
                Some(at) if at + 1 == path.len() => {
                    added.push(([&path[..], &[helper]].concat(), *time * percent / 100));
                    *time -= *time * percent / 100;
                }
                Some(at) if takes_calls => path.insert(at + 1, helper),
                _ => {}
            }
        }
        self.paths.extend(added);
    }

    fn any_function(&self, random: &mut Rng) -> usize {
        *self.paths[random.usize(..self.paths.len())].0.last().unwrap()
    }

    fn times_of(&mut self, function: usize) -> impl Iterator<Item = &mut u64> {
        self.paths.iter_mut().filter(move |it| it.0.last() == Some(&function)).map(|it| &mut it.1)
    }

    fn folded(&self) -> Profile {
        let lines = self.paths.iter().map(|(path, time)| {
            let names: Vec<_> =
                path.iter().map(|&function| self.names[function].as_str()).collect();
            format!("{} {time}\n", names.join(";"))
        });
        analyze(Analyzer::new().format("folded").callers(true), &lines.collect::<String>())
    }

    fn traced(&self) -> Profile {
        let (mut table, mut now) = ("function,start,duration\n".to_owned(), 0);
        for (path, time) in &self.paths {
            path.iter().for_each(|&it| table += &format!("{},{now},{time}\n", self.names[it]));
            now += time;
        }
        with_callers(&table)
    }
}

fn with_callers(text: &str) -> Profile {
    analyze(Analyzer::new().callers(true), text)
}

fn judge(base: &Profile, new: &Profile) -> Verdict {
    Gate::new(Threshold::percent(10.0)).judge(&Diff::new(base, new).unwrap()).unwrap()
}

#[test]
fn a_refactored_run_passes_and_fails_with_one_function_doubled() {
    let (mut doubled, mut faults) = (0, Vec::new());
    for seed in 0..150 {
        let random = &mut Rng::with_seed(seed);
        let base = Run::random(random);
        let mut new = base.clone();
        new.refactor(random);
        let read = if seed % 2 == 0 { Run::folded } else { Run::traced };
        let before = read(&base);
        let verdict = judge(&before, &read(&new));
        if !verdict.passed() {
            faults.push(format!("{seed}: {verdict}\n{:?}\n{new:?}", base.paths));
        }

        let function = new.any_function(random);
        if new.times_of(function).map(|time| *time).sum::<u64>() > before.covered() / 100 {
            new.times_of(function).for_each(|time| *time *= 2);
            if judge(&before, &read(&new)).passed() {
                faults.push(format!("{seed}: {function} doubled\n{:?}\n{new:?}", base.paths));
            }
            doubled += 1;
        }
    }
    assert!(doubled > 120 && faults.is_empty(), "{doubled}\n{}", faults.join("\n"));
}

/// Lines of a path and its thousands of samples. It gives the names that fail.
fn failing(base: &str, new: &str) -> Vec<String> {
    let [base, new] = [base, new].map(|it| with_callers(&(it.replace(", ", "000\n") + "000\n")));
    judge(&base, &new).failures().iter().map(|it| it.name().to_owned()).collect()
}

#[test]
fn only_what_a_refactoring_can_have_moved_is_credited() {
    for (base, new, expected) in [
        // Each loss counts once.
        ("m;a 70, m;z 900", "m;b 70, m;c 60, m;z 900", &["c"][..]),
        ("m;a 100, m;z 900", "m;a 40, m;a;b 60, m;a;c 50, m;z 900", &["c"]),
        // Not what vanished elsewhere, nor what a sibling lost.
        ("m;x;a 70, m;y 900", "m;x 1, m;y;b 70, m;y 900", &["b"]),
        ("m;a 100, m;z 900", "m;a 30, m;b 70, m;z 900", &["b"]),
        // Work between two functions that were there before.
        ("m;a 100, m;b 100", "m;a 150, m;b 50", &["a"]),
        ("m;a 100, m;a;b 100", "m;a 150, m;a;b 50", &["a"]),
        // An inlining at one of two callers, and a callee that got faster at the other.
        ("m;a 10, m;a;c 50, m;b;c 90", "m;a 60, m;b;c 90", &[]),
        ("m;a 10, m;a;c 50, m;b;c 90", "m;a 110, m;b;c 40", &["a"]),
        // A renamed function keeps its limit, and its caller does not take its credit.
        ("m 500, m;a 70", "m 520, m;b 74", &[]),
        ("m;big 1000, m;small 50", "m;large 2000, m;tiny 50", &["large"]),
        ("m;big 1000, m;small 50", "m;large 1000, m;tiny 100", &["tiny"]),
    ] {
        assert_eq!(failing(base, new), expected, "{base} → {new}");
    }
}

#[test]
fn a_failure_names_the_time_that_was_taken_over() {
    let [base, new] = ["m;a 7000\nm;z 90000\n", "m;b 14000\nm;z 90000\n"].map(with_callers);
    let verdict = judge(&base, &new);
    let [failure] = verdict.failures() else { panic!("{verdict}") };
    assert_eq!((failure.kind(), failure.time()), (FailureKind::New, [7000, 14_000]));
    let sentence = "b is new and takes 14000 samples, in the place of 7000 samples";
    assert_eq!(failure.to_string(), sentence);
}

#[test]
fn without_callers_only_a_plain_rename_is_credited() {
    let read = |name, end| analyze(Analyzer::new(), &format!("{name}:start:1\n{name}:end:{end}\n"));
    let (base, renamed, other) = (read("a", 100), read("b", 104), read("b", 50));
    let diff = Diff::new(&base, &renamed).unwrap();
    assert!(diff.changes().iter().map(|it| diff.renamed(it)).eq([Some("a"), Some("b")]));
    assert!(judge(&base, &renamed).passed() && !judge(&base, &other).passed());
}
