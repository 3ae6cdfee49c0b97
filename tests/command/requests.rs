//! `diff` and the gate on spans, request by request.

use fastrand::Rng;
use selftime::{Analyzer, Diff, Gate, Round, Threshold};
use serde_json::{Value, json};

use crate::support::{PROJECT, Sandbox, pick};

/// The name, and the start and duration in microseconds.
type Child<'a> = (&'a str, u64, u64);

const ONE_QUERY: &[Child<'_>] = &[("select", 100, 20_000)];

/// Zipkin's spans.
#[derive(Default)]
struct Traffic(Vec<Value>);

impl Traffic {
    /// A request ends 1 ms after its last child.
    fn with(mut self, count: usize, kind: &str, children: &[Child<'_>]) -> Self {
        let end = children.iter().map(|(_, start, duration)| start + duration).max().unwrap_or(0);
        for _ in 0..count {
            let trace = format!("{:x}", self.0.len() + 1);
            for (id, &(name, start, duration)) in
                (1..).zip([&(kind, 0, end + 1000)].into_iter().chain(children))
            {
                self.0.push(json!({
                    "traceId": trace, "id": format!("{id:x}"), "parentId": (id > 1).then_some("1"), "name": name,
                    "timestamp": 7 + start, "duration": duration, "localEndpoint": {"serviceName": "web"},
                }));
            }
        }
        self
    }

    fn text(self) -> String {
        Value::from(self.0).to_string()
    }
}

fn of(count: usize, kind: &str, children: &[Child<'_>]) -> Traffic {
    Traffic::default().with(count, kind, children)
}

fn sides(base: Traffic, new: Traffic) -> Sandbox {
    Sandbox::new().with("base", base.text()).with("new", new.text())
}

const GATE: &str = "diff base new --fail-over 10%";

#[test]
fn an_added_query_stands_out_whatever_the_traffic() {
    let two_queries = [ONE_QUERY[0], ("select", 20_100, 20_000)];
    let new = of(10, "checkout", ONE_QUERY)
        .with(10, "checkout", &two_queries)
        .with(60, "cart", ONE_QUERY);
    let sandbox = sides(of(50, "checkout", ONE_QUERY).with(5, "cart", ONE_QUERY), new);
    let found = sandbox.json("diff base new");
    let keys = ["name", "requests_before", "requests_after", "duration_before", "duration_after"];
    let kinds = json!([
        ["web: checkout", 50, 20, 21_100_000, 31_100_000],
        ["web: cart", 5, 60, 21_100_000, 21_100_000]
    ]);
    assert_eq!(pick(&found, "requests", &keys), kinds);
    assert_eq!(
        pick(&found["requests"][0], "functions", &["name", "calls_change"])[0],
        json!(["web: select", 0.5])
    );
    assert_eq!(found["covered_change"], 10_000_000);
    sandbox.run("diff base new").prints(&["50 → 20", "+0.5"]);
    sandbox
        .run("diff base new --format csv")
        .prints(&["web: select,changed,20000000,30000000", "web: checkout,50,20"]);
    sandbox
        .run("diff base new -o diff.html --fail-over 10%")
        .exits(1)
        .says(&["calls from 1 to 1.5, in each web: checkout"]);
    sandbox.run("diff base new --fail-total checkout=10%").exits(1);
    sandbox.run("diff base new --fail-total cart=10%").exits(0);
}

#[test]
fn a_request_without_an_end_does_not_pass_for_a_fast_one() {
    let mut base = of(3, "cart", ONE_QUERY);
    base.0[0]["duration"] = Value::Null;
    let run = sides(base, of(3, "cart", ONE_QUERY)).run(GATE);
    run.exits(0).says(&["unclosed"]).prints(&["21.1 ms  21.1 ms", "2 → 3"]);
}

#[test]
fn a_request_fails_where_parallel_calls_become_serial() {
    for count in [1, 10] {
        let calls = |start| of(count, "page", &[("ads", 100, 9000), ("price", start, 9000)]);
        let sandbox = sides(calls(100), calls(9100));
        for gate in [GATE, "diff base new --fail-total page=10%"] {
            let run = sandbox.run(gate);
            run.exits(1).says(&["failed: web: page takes longer"]);
            assert_eq!(run.out.contains("judged as single runs"), count == 1);
        }
    }
}

#[test]
fn a_comment_that_is_full_keeps_the_rows_that_fail() {
    let names: Vec<_> = (0..600).map(|it| format!("{it:0>99}")).collect();
    let side = |others, select| {
        let children = names.iter().map(|name| (name.as_str(), 100, others));
        of(1, "page", &Vec::from_iter(children.chain([("select", 100, select)])))
    };
    let run = sides(side(900_000, 10_000), side(100_000, 20_000))
        .run("diff base new --fail-over 1ms --limit 0 --format markdown");
    run.exits(1).prints(&["| FAIL | &emsp;", "more not shown; they would not fit in a comment."]);
    assert!(run.out.len() < 65_536 && !run.out.contains("--limit"));
}

#[test]
fn a_renamed_kind_is_paired_and_a_new_one_is_listed() {
    let base = || of(10, "GET /cart", ONE_QUERY).with(10, "GET /health", &[]);
    let new = |children| {
        of(8, "GET /basket", children).with(8, "GET /health", &[]).with(
            8,
            "POST /pay",
            &[("bank", 5, 90_000)],
        )
    };
    sides(base(), new(ONE_QUERY)).run(GATE).exits(0).prints(&[
        "web: GET /basket was web: GET /cart",
        "POST /pay",
        "on one side only",
    ]);
    sides(base(), new(&[("select", 100, 40_000)]))
        .run(GATE)
        .exits(1)
        .says(&["in each web: GET /basket"]);
}

#[test]
fn every_pattern_matches_a_name_without_its_service() {
    let sandbox = sides(of(9, "cart", ONE_QUERY), of(9, "cart", &[("select", 100, 40_000)]));
    for view in ["base --only", "tree base --root", "diff base new --tree --root"] {
        let run = sandbox.run(&format!("{view} ^select$"));
        assert!(!run.prints(&["web: select"]).ok().contains("cart"), "{view}");
    }
    sandbox.run("diff base new --fail-total ^cart$=10%").exits(1).says(&["cart takes longer"]);
}

#[test]
fn a_bad_pattern_is_refused_in_the_same_words_everywhere() {
    let sandbox = sides(of(1, "cart", ONE_QUERY), of(1, "cart", ONE_QUERY));
    for flag in ["--focus (", "--tree --root (", "--fail-total (=5%"] {
        let run = sandbox.run(&format!("diff base new {flag}"));
        assert!(!run.exits(2).says(&["it is a bad pattern: unclosed group"]).err.contains('^'));
    }
}

#[test]
fn ids_in_the_names_stop_the_gate_until_they_are_taken_out() {
    for count in [10, 2100] {
        let users = |first| {
            (first..first + count).fold(Traffic::default(), |all, id| {
                all.with(1, &format!("GET /user/{id}"), ONE_QUERY)
            })
        };
        let sandbox = sides(users(0), users(5000));
        sandbox.run(GATE).refuses(&["no partner", "--rename"]);
        sandbox.run("diff base new").exits(0).says(&["no partner"]);
        sandbox.run(&format!(r"{GATE} --rename \d+=>N")).exits(0);
    }
}

/// Requests whose two calls vary widely and have a long tail. `select` takes `factor` times as long.
fn noisy(random: &mut Rng, counts: [usize; 2], factor: f64) -> Traffic {
    let mut all = Traffic::default();
    for kind in [0, 1].into_iter().flat_map(|kind| vec![kind; counts[kind]]) {
        let mut time = |usual: f64| (usual * (0.7 - 0.3 * (1.0 - random.f64()).ln())) as u64;
        let (cache, select) =
            (time(5000.0), time(if kind == 0 { 20_000.0 * factor } else { 20_000.0 }));
        all = all.with(
            1,
            ["checkout", "cart"][kind],
            &[("cache", 100, cache), ("select", 100 + cache, select)],
        );
    }
    all
}

#[test]
fn single_requests_tell_chance_from_change() {
    let mut random = Rng::with_seed(1);
    let analyze = |traffic: Traffic| {
        Analyzer::new().jobs(1).analyze_reader(traffic.text().as_bytes()).unwrap()
    };
    let mut failures = |trials, factor| {
        let fails = |_: &usize| {
            let [base, new] =
                [noisy(&mut random, [30, 6], 1.0), noisy(&mut random, [15, 20], factor)]
                    .map(analyze);
            !Gate::new(Threshold::percent(5.0))
                .judge(&Diff::new(&base, &new).unwrap())
                .unwrap()
                .passed()
        };
        (0..trials).filter(fails).count()
    };
    let (false_alarms, caught) = (failures(100, 1.0), failures(20, 2.0));
    assert!(false_alarms <= 5 && caught >= 19, "{false_alarms} of 100, {caught} of 20");
}

#[test]
fn one_stray_request_neither_fails_the_gate_nor_blinds_it() {
    let stray = |traffic: Traffic| traffic.with(1, "checkout", &[("select", 100, 5_000_000)]);
    let mut random = Rng::with_seed(1);
    let mut traffic = |factor| noisy(&mut random, [40, 0], factor);
    sides(traffic(1.0), stray(traffic(1.0))).run(GATE).exits(0).prints(&["may be chance"]);
    // The plain means fall, so the rows show those that were judged.
    let run = sides(stray(traffic(1.0)), traffic(2.0)).run(GATE);
    let failed: Vec<_> =
        run.exits(1).out.lines().filter(|it| it.contains("FAIL trimmed")).collect();
    assert!(
        failed.len() == 2 && failed.iter().all(|it| it.matches(" +").count() == 2),
        "{failed:?}"
    );
}

#[test]
fn saved_profiles_compare_as_their_spans_do() {
    let mut random = Rng::with_seed(1);
    let sandbox = sides(noisy(&mut random, [30, 9], 1.0), noisy(&mut random, [20, 40], 2.0));
    sandbox.run("export base -o base.selftime").ok();
    sandbox.run("export new -o new.selftime").ok();
    for filter in [
        "",
        "--hide cache",
        "--focus select",
        "--rename cart=>basket",
        "--by name",
        "--weight critical",
    ] {
        let [direct, saved] = ["base new", "base.selftime new.selftime"]
            .map(|it| sandbox.json(&format!("diff {it} {filter}")));
        assert_eq!(direct["requests"], saved["requests"], "{filter}");
    }
    assert_eq!(
        sandbox.run("diff base.selftime new --fail-over 10%").exits(1).out,
        sandbox.run(GATE).out
    );

    // This version has the means, but not the single requests.
    sandbox.shell(&format!("cp '{PROJECT}/tests/fixtures/version-2-spans.selftime' old")).ok();
    sandbox.run("export old old -o once.selftime").ok();
    sandbox.run("export old once.selftime -o twice.selftime").ok();
    sandbox
        .run("diff old twice.selftime --fail-over 10%")
        .exits(0)
        .prints(&["judged as single runs"]);
}

#[test]
fn rounds_judge_each_request_as_the_gate_does() {
    let runs = |count, start: u64| {
        let run = |run: u64| of(count, "page", &[("ads", 100, 9000 + run), ("price", start, 9000)]);
        let analyze = |it: Traffic| Analyzer::new().analyze_reader(it.text().as_bytes()).unwrap();
        [0, 10, 20, 30].map(run).map(analyze)
    };
    let (gate, base) = (Gate::new(Threshold::percent(10.0)), runs(5, 100));
    for (new, passes) in [(runs(20, 100), true), (runs(2, 9100), false)] {
        let diff = Diff::of_runs(&base, &new).unwrap();
        let verdict = gate.judge(&diff).unwrap();
        assert_eq!(verdict.passed(), passes);
        assert_eq!(gate.after_round(&diff, false).unwrap(), Round::Decided(verdict));
    }
    // These pass, but vary too much to rule growth out.
    let noisy = [[20, 31, 22, 35], [36, 23, 29, 21]].map(|times| {
        let runs = times.map(|time| of(5, "cart", &[("select", 100, 1000 * time)]).text());
        runs.map(|it| Analyzer::new().analyze_reader(it.as_bytes()).unwrap())
    });
    let diff = Diff::of_runs(&noisy[0], &noisy[1]).unwrap();
    assert_eq!(gate.after_round(&diff, false).unwrap(), Round::Open);
}

#[test]
fn with_repeated_runs_each_run_counts_once() {
    let sandbox = Sandbox::new();
    for (side, times) in
        [("base", [20, 31, 22, 35]), ("new", [36, 23, 38, 30]), ("slow", [90, 95, 99, 92])]
    {
        for (run, time) in times.into_iter().enumerate() {
            sandbox.write(
                &format!("{side}/{run}"),
                of(20 + run, "cart", &[("select", 100, 1000 * time)]).text(),
            );
        }
    }
    sandbox.run("diff base new --runs --fail-over 10%").exits(0);
    sandbox.run("diff base slow --runs --fail-over 10%").exits(1);
    // The medians of one request, whatever the traffic.
    let found = sandbox.json("diff base slow --runs --tree");
    let figures = json!(["web: select", 26_500_000, 93_500_000]);
    assert_eq!(pick(&found, "functions", &["name", "self_before", "self_after"])[0], figures);
    assert_eq!(pick(&found, "paths", &["name", "self_before", "self_after"])[1], figures);
}
