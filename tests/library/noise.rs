//! The gate on a simulated machine whose speed varies from run to run.

use fastrand::Rng;
use selftime::{Analyzer, Diff, Gate, Profile, Recorder, Round, Threshold, Unit};

use crate::analyze;

/// Of about 2,000 samples. The first has a sixth.
const SAMPLES: [f64; 8] = [330.0, 400.0, 300.0, 250.0, 240.0, 200.0, 160.0, 120.0];

/// The work of each function, as a multiple of the base's.
type Work = [f64; 8];
const SAME: Work = [1.0; 8];

fn first(factor: f64) -> Work {
    std::array::from_fn(|function| if function == 0 { factor } else { 1.0 })
}

struct Machine {
    random: Rng,
    /// The standard deviation of its speed.
    unrest: f64,
    is_traced: bool,
}

impl Machine {
    fn new(unrest: f64) -> Self {
        Self { random: Rng::with_seed(1), unrest, is_traced: false }
    }

    fn normal(&mut self) -> f64 {
        (0..12).map(|_| self.random.f64()).sum::<f64>() - 6.0
    }

    fn run(&mut self, work: Work) -> Profile {
        let slowness = self.unrest * self.normal();
        let times = std::array::from_fn::<_, 8, _>(|function| {
            // Some functions suffer more from a busy machine than others.
            let own = slowness * [1.2, 0.8][function % 2] + 0.04 * self.normal();
            SAMPLES[function] * work[function] * own.exp()
        });
        if !self.is_traced {
            let lines = (0..).zip(times).map(|(it, time)| format!("main;f{it} {time:.0}\n"));
            return analyze(Analyzer::new().format("folded"), &lines.collect::<String>());
        }
        let mut recorder = Recorder::new(Unit::Nanoseconds);
        for (function, time) in (0..).zip(times) {
            recorder.start(function, &format!("f{function}"), 0).unwrap();
            recorder.end(function, &format!("f{function}"), (time * 1e5) as i64).unwrap();
        }
        recorder.finish().unwrap()
    }

    /// Of 100 trials.
    fn failures(&mut self, runs: usize, work: Work, limit: f64) -> usize {
        let gate = Gate::new(Threshold::percent(limit));
        let mut fails = || {
            let [base, new] =
                [SAME, work].map(|it| Vec::from_iter((0..runs).map(|_| self.run(it))));
            let diff =
                if runs == 1 { Diff::new(&base[0], &new[0]) } else { Diff::of_runs(&base, &new) };
            !gate.judge(&diff.unwrap()).unwrap().passed()
        };
        (0..100).filter(|_| fails()).count()
    }

    /// Whether the gate fails, and after how many rounds it says so.
    fn rounds(&mut self, work: Work, limit: f64, most: usize) -> (bool, usize) {
        let (gate, mut base, mut new) = (Gate::new(Threshold::percent(limit)), vec![], vec![]);
        loop {
            base.push(self.run(SAME));
            new.push(self.run(work));
            let diff = Diff::of_runs(&base, &new).unwrap();
            match gate.after_round(&diff, base.len() >= most).unwrap() {
                Round::Open => {}
                Round::Decided(it) | Round::Undecided(it) => return (!it.passed(), base.len()),
            }
        }
    }
}

#[test]
fn one_run_a_side_catches_a_doubling_and_seldom_raises_an_alarm() {
    for is_traced in [false, true] {
        let machine = &mut Machine { is_traced, ..Machine::new(0.1) };
        let rates = [SAME, first(2.0), [2.0; 8]].map(|work| machine.failures(1, work, 10.0));
        assert!(rates[0] <= 5 && rates[1] >= 90 && rates[2] >= 90, "{is_traced}: {rates:?}");
    }
}

#[test]
fn a_function_that_got_faster_hides_no_other() {
    let work = [2.0, 0.2, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0];
    assert!(Machine::new(0.1).failures(1, work, 10.0) >= 90);
}

#[test]
fn the_other_functions_show_a_fifth_more_work_through_greater_noise() {
    assert!(Machine::new(0.12).failures(8, first(1.2), 10.0) >= 90);
    assert!(Machine::new(0.06).failures(8, [1.2; 8], 10.0) >= 90);
}

#[test]
fn even_without_a_limit_to_pass_runs_seldom_raise_an_alarm() {
    let machine = &mut Machine { is_traced: true, ..Machine::new(0.15) };
    let alarms: usize = [4, 5, 6, 12].map(|runs| machine.failures(runs, SAME, 0.0)).iter().sum();
    assert!(alarms <= 20, "{alarms} of 400");
}

#[test]
fn a_function_does_not_fail_because_the_others_got_faster() {
    let work = std::array::from_fn(|function| if function == 0 { 1.0 } else { 0.5 });
    for runs in [1, 8] {
        assert!(Machine::new(0.1).failures(runs, work, 10.0) <= 5);
    }
}

#[test]
fn rounds_stop_soon_and_many_looks_raise_no_more_alarms() {
    let machine = &mut Machine::new(0.08);
    for (work, is_slower) in [(SAME, false), (first(1.2), true)] {
        let trials = Vec::from_iter((0..40).map(|_| machine.rounds(work, 10.0, 40)));
        assert!(trials.iter().filter(|it| it.0 == is_slower).count() >= 38, "{trials:?}");
        assert!(trials.iter().filter(|it| it.1 <= 10).count() > 20, "{trials:?}");
    }
    // Growth of more than nothing is never ruled out, so each trial takes every look.
    let machine = &mut Machine { is_traced: true, ..Machine::new(0.2) };
    let trials = Vec::from_iter((0..60).map(|_| machine.rounds(SAME, 0.0, 15)));
    assert!(trials.iter().filter(|it| it.0).count() <= 3, "{trials:?}");
    assert!(trials.iter().all(|it| it.0 || it.1 == 15));
}

#[test]
fn rounds_go_on_where_only_the_sum_fails_until_a_function_is_named() {
    // The sum is steady, while `f` and `g` trade up to `sway` samples from run to run.
    let outcome = |sway: usize, growth: [usize; 2], most: usize| {
        let run = |round: usize, [f, g]: [usize; 2]| {
            let traded = [0, 2, 1][round % 3] * sway / 2;
            let text = format!("f {}\ng {}\n", 100 + f + traded, 100 + g + sway - traded);
            analyze(Analyzer::new().format("folded"), &text)
        };
        let (gate, mut base, mut new) = (Gate::new(Threshold::percent(5.0)), vec![], vec![]);
        loop {
            base.push(run(base.len(), [0, 0]));
            new.push(run(base.len(), growth));
            let diff = Diff::of_runs(&base, &new).unwrap();
            if let Round::Decided(verdict) = gate.after_round(&diff, base.len() >= most).unwrap() {
                return (base.len(), verdict.failures()[0].name().to_owned());
            }
        }
    };
    assert_eq!(outcome(200, [200, 0], 200), (10, "f".into()));
    assert_eq!(outcome(200, [200, 0], 4), (4, "the covered time".into()));
    assert_eq!(outcome(2000, [150, 150], 200), (20, "the covered time".into()));
}

#[test]
fn exact_counts_decide_after_one_round_and_others_never() {
    let gate = Gate::new(Threshold::percent(2.0));
    let [base, new] =
        [100, 103].map(|it| [analyze(Analyzer::new(), &format!("f:start:1 f:end:{it}"))]);
    let round = gate.after_round(&Diff::of_runs(&base, &new).unwrap(), false).unwrap();
    assert!(matches!(round, Round::Decided(verdict) if !verdict.passed()));
    let [base, new] = [SAME, [3.0; 8]].map(|work| [Machine::new(0.0).run(work)]);
    assert_eq!(gate.after_round(&Diff::of_runs(&base, &new).unwrap(), true).unwrap(), Round::Open);
}

#[test]
fn an_interval_holds_the_true_change() {
    let (machine, gate) = (&mut Machine::new(0.1), Gate::default());
    let holds = |_: &u32| {
        let [base, new] =
            [SAME, first(1.5)].map(|it| Vec::from_iter((0..8).map(|_| machine.run(it))));
        let diff = Diff::of_runs(&base, &new).unwrap();
        let index = diff.changes().iter().position(|it| it.name() == "f0").unwrap();
        let [low, high] = gate.estimates(&diff).unwrap()[index].unwrap().interval();
        (0..165).contains(&low) && (165..330).contains(&high)
    };
    assert!((0..40).filter(holds).count() >= 36);
}
