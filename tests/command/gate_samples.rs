//! The gate on sampled profiles.

use serde_json::json;

use crate::support::Sandbox;

fn sides(base: &str, new: &str) -> Sandbox {
    Sandbox::new().with("base", base).with("new", new)
}

#[test]
fn growth_fails_once_the_samples_are_as_many_as_the_gate_asks_for() {
    let gate = |factor: u64| {
        let profile = |hot: u64| format!("main;hot {}\nmain;rest {}\n", hot * factor, 10 * factor);
        sides(&profile(10), &profile(15)).run("diff base new --fail-over 10% --format json")
    };
    let few = gate(1);
    let verdict = few.says(&["hot grew from 10 samples to 15 samples", "may be chance"]).json();
    assert_eq!((&verdict["passed"], &verdict["samples_after"]), (&json!(true), &json!(25)));
    let needed = verdict["undecided"][0]["samples_needed"].as_u64().unwrap();
    // (15 - 10)² n / (15 + 10) reaches 1.96² at n = 3.8, and whole samples need a little more.
    assert!((95..115).contains(&needed), "{needed}");
    gate(needed / 25 - 1).exits(0);
    gate(needed.div_ceil(25)).exits(1).says(&["failed: hot grew"]);
}

#[test]
fn new_functions_budgets_and_small_changes_are_tested_too() {
    let many = |each: u64| (0..200).map(|it| format!("main;f{it} {each}\n")).collect::<String>();
    let few = |each: u64| (0..4).map(|it| format!("main;f{it} {each}\n")).collect::<String>();
    for (base, new, options, code) in [
        (few(5), few(5) + "main;fresh 2\n", "--fail-over 10%", 0),
        (few(5), few(5) + "main;fresh 20\n", "--fail-over 10%", 1),
        (few(5), few(6), "--fail-total main=10%", 0),
        (few(500), few(600), "--fail-total main=10%", 1),
        (few(5), few(6), "--fail-over 10% --min-change 3", 0),
        (many(5), many(6), "--fail-over 10%", 1),
    ] {
        let run = sides(&base, &new).run(&format!("diff base new {options}"));
        let is_unnamed = code == 0 || run.out.contains("the covered time grew");
        assert_eq!(run.exits(code).out.contains("may be chance"), is_unnamed, "{options}");
    }
}

#[test]
fn a_function_that_few_runs_have_sampled_is_no_change() {
    let sandbox = Sandbox::new().with("base/0.folded", "main;work 90\nmain;rare 1\n");
    for run in ["base/1", "base/2", "new/0", "new/1", "new/2"] {
        sandbox.write(&format!("{run}.folded"), "main;work 90\n");
    }
    let run = sandbox.run("diff base new --runs");
    assert!(!run.prints(&["3 functions unchanged"]).ok().contains("rare"));
}

#[test]
fn a_slowdown_that_is_certain_only_in_its_sum_fails() {
    let broad = |each: u64| (0..25).map(|it| format!("main;f{it} {each}\n")).collect::<String>();
    let gate = |base, new| {
        sides(&broad(base), &broad(new)).run("diff base new --fail-over 10% --format json")
    };
    let run = gate(40, 60);
    run.exits(1).says(&["the covered time grew from 1000 samples to 1500 samples"]);
    run.prints(&[r#""covered_passed": false"#, r#""failures": []"#]);
    assert_eq!(gate(40, 43).json()["covered_passed"], true);
}

#[test]
fn a_sample_counts_once_whatever_it_weighs_and_after_saving() {
    let script =
        |samples, period| format!("app 1 1.0: {period} cpu-clock: 1f f (/app)\n").repeat(samples);
    for (base, new, code) in [
        (script(4, 1_000_000), script(6, 1_000_000), 0),
        (script(400, 10_000), script(600, 10_000), 1),
        (script(4, 1_000_000), script(600, 10_000), 0),
        (script(400, 10_000), script(4000, 1000), 0),
    ] {
        let sandbox = sides(&base, &new);
        sandbox.run("export base -o base.selftime").ok();
        sandbox.run("diff base.selftime new --fail-over 10%").exits(code).prints(&["Samples: "]);
    }
}

#[test]
fn equal_work_seldom_raises_an_alarm() {
    use selftime::{Analyzer, Diff, Gate, Threshold};
    let mut random = fastrand::Rng::with_seed(1);
    let mut record = || {
        let text: String = (0..300).map(|_| format!("main;f{} 1\n", random.u32(..8))).collect();
        Analyzer::new().analyze_reader(text.as_bytes()).unwrap()
    };
    let gate = Gate::new(Threshold::percent(5.0));
    let verdicts = (0..200).map(|_| gate.judge(&Diff::new(&record(), &record()).unwrap()).unwrap());
    let (passed, failed): (Vec<_>, Vec<_>) = verdicts.partition(|it| it.passed());
    assert!(failed.len() <= 10, "{}", failed.len());
    assert!(passed.iter().filter(|it| !it.undecided().is_empty()).count() > 150);
}

#[test]
fn without_counts_the_gate_warns_and_a_cut_side_is_refused() {
    // tracing-flame tells times, and no numbers of samples.
    let sandbox = sides("all-threads; f 10\n", "all-threads; f 12\n").with("cut", "a;b 5\na;");
    sandbox.run("diff base new --fail-over 10%").exits(1).says(&["judged as exact"]);
    sandbox.run("diff cut cut --fail-over 10%").refuses(&["truncated"]);
}

#[test]
fn a_comparison_says_what_the_samples_weigh() {
    let sample = |cycles: u64| format!("app 7 1.000000: {cycles} cycles:\n\t4010 main (/app)\n\n");
    let sandbox = sides(&sample(1000), &sample(1500));
    sandbox.run("diff base new").prints(&["1000 cycles → 1500 cycles (+500 cycles"]);
    assert_eq!(sandbox.json("diff base new")["sample_type"], "cycles");
}

#[test]
fn cycles_are_never_called_samples() {
    let script = |period| {
        format!("app 1 1.0: {period} cycles:\n\t1f f (/app)\n\t2f main (/app)\n").repeat(400)
    };
    let sandbox = sides(&script(100), &script(200));
    let gate = sandbox.run("diff base new --fail-over 10%");
    gate.exits(1).says(&["f grew from 40000 cycles to 80000 cycles"]);
    sandbox.run("callers f base").prints(&["self 40000 cycles"]);
    sandbox.run("export base -o base.svg").ok();
    assert!(sandbox.text("base.svg").contains("self 40000 cycles"));
}

#[test]
fn one_long_sample_blurs_only_its_own_function() {
    let profile = |work: usize, stall: u64| {
        let sample = |name, period| format!("app 1 1.0: {period} cpu-clock: 1f {name} (/app)\n");
        sample("work", 1_000_000).repeat(work)
            + &sample("rest", 1_000_000).repeat(200)
            + &sample("rest", stall)
    };
    for (base, new, code) in [
        (profile(200, 900_000_000), profile(400, 900_000_000), 1),
        (profile(200, 1_000_000), profile(200, 150_000_000), 0),
    ] {
        let sandbox = Sandbox::new().with("base", base).with("new", new);
        sandbox.shell("selftime export base -o a.selftime; selftime export new -o b.selftime").ok();
        for sides in
            ["base new", "a.selftime b.selftime", "a.selftime b.selftime --rename work=>job"]
        {
            sandbox.run(&format!("diff {sides} --fail-over 10%")).exits(code);
        }
    }
}
