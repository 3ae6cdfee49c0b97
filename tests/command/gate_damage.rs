//! A function doubles, and the new side is damaged in a way that a reader can notice: the gate never
//! passes.

use std::fs;

use selftime::{Analyzer, Diff, Error, Gate, Profile, Threshold};
use serde_json::json;

use crate::support::{Sandbox, gzip};

/// A function, whether this is its end, and the time.
type Edge = (&'static str, bool, u64);

const RUNS: u64 = 5;
const CRASH: &str = "Segmentation fault (core dumped)\n";

/// What stands before the events, an event, and what stands between and after them.
struct Format(&'static str, fn(Edge) -> String, &'static str, &'static str);

const FORMATS: [Format; 4] = [
    Format(
        "{\"traceEvents\":[\n",
        |(name, is_end, time)| {
            let phase = if is_end { "E" } else { "B" };
            format!(r#"{{"ph":"{phase}","name":"{name}","pid":1,"tid":1,"ts":{time}}}"#)
        },
        ",\n",
        "]}",
    ),
    Format("", |(name, is_end, time)| format!("{name}:{}:{time}", word(is_end)), "\n", "\n"),
    Format(
        "time,event,function\n",
        |(name, is_end, time)| format!("{time},{},{name}", word(is_end)),
        "\n",
        "\n",
    ),
    Format(
        "# tracer: nop\n",
        |(name, is_end, time)| {
            let mark = if is_end { "E|1".to_owned() } else { format!("B|1|{name}") };
            format!("  app-1  [000] ...1  0.{time}: tracing_mark_write: {mark}")
        },
        "\n",
        "\n",
    ),
];

fn word(is_end: bool) -> &'static str {
    if is_end { "end" } else { "start" }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Damage {
    None,
    LostStart,
    LostEnd,
    GarbledTime,
    CutInEvent,
    CutCompression,
    Emptied,
    Zeroed,
    CrashMessage,
}

const DAMAGES: [Damage; 9] = {
    use Damage::*;
    [
        None,
        LostStart,
        LostEnd,
        GarbledTime,
        CutInEvent,
        CutCompression,
        Emptied,
        Zeroed,
        CrashMessage,
    ]
};

/// Calls of `f` with these lengths, inside a long `main` or after a call of `g`.
fn edges(lengths: &[u64], is_nested: bool) -> Vec<Edge> {
    // Every time has six digits.
    let (first, mut now) = (100_000, 150_000);
    let mut edges = match is_nested {
        true => vec![("main", false, first)],
        false => vec![("g", false, first), ("g", true, now)],
    };
    for length in lengths {
        edges.extend([("f", false, now + 2), ("f", true, now + 2 + length)]);
        now += 4 + length;
    }
    edges.extend(is_nested.then_some(("main", true, now)));
    edges
}

/// Where the damage is to one event, it is to one of `f`'s call number `call`.
fn file(format: &Format, edges: &[Edge], damage: Damage, call: usize) -> Vec<u8> {
    let Format(head, event, between, tail) = format;
    let start = edges.iter().position(|edge| edge.0 == "f").unwrap() + 2 * call;
    let mut events: Vec<_> = edges.iter().copied().map(event).collect();
    match damage {
        Damage::LostStart => drop(events.remove(start)),
        Damage::LostEnd => drop(events.remove(start + 1)),
        Damage::GarbledTime => {
            events[start] = events[start].replace(&edges[start].2.to_string(), "1?")
        }
        Damage::CutInEvent => {
            let whole = events[..=start].join(between);
            return format!("{head}{whole}{between}{}", &events[start + 1][..4]).into();
        }
        _ => {}
    }
    let text = format!("{head}{}{tail}", events.join(between));
    match damage {
        Damage::CutCompression => gzip(&text).split_last_chunk::<20>().unwrap().0.into(),
        Damage::Emptied => Vec::new(),
        Damage::Zeroed => vec![0; text.len()],
        Damage::CrashMessage => CRASH.into(),
        _ => text.into(),
    }
}

fn reloaded(profile: &Profile) -> Profile {
    let mut saved = Vec::new();
    profile.save(&mut saved).unwrap();
    Profile::load(&saved[..]).unwrap()
}

/// Whether the gate passes. `input` lies in each side's directory; without it, that holds runs.
fn passes(sandbox: &Sandbox, input: Option<&str>, is_saved: bool) -> Result<bool, Error> {
    let analyzer = Analyzer::new().call_tree(true);
    let [base, new] = ["base", "new"].map(|side| {
        let runs = match input {
            Some(input) => vec![analyzer.analyze_path(sandbox.path(side).join(input))?],
            None => analyzer.analyze_runs(sandbox.path(side))?,
        };
        Ok::<_, Error>(if is_saved { runs.iter().map(reloaded).collect() } else { runs })
    });
    let (base, new) = (base?, new?);
    let diff =
        if input.is_some() { Diff::new(&base[0], &new[0]) } else { Diff::of_runs(&base, &new) }?;
    Ok(Gate::new(Threshold::percent(10.0)).judge(&diff)?.passed())
}

#[test]
fn a_doubled_function_never_passes_whatever_the_damage() {
    let mut random = fastrand::Rng::with_seed(12);
    for (format, damage) in FORMATS.iter().flat_map(|it| DAMAGES.map(|damage| (it, damage))) {
        for is_nested in [false, true, false, true] {
            // Equal calls are the hardest case: to lose one of two undoes the doubling.
            let (calls, spread) = (random.usize(1..=3), random.choice([0, 900]).unwrap());
            let lengths: Vec<_> = (0..calls).map(|_| 1000 + random.u64(..=spread)).collect();
            let (call, damaged_runs) = (random.usize(..calls), random.u64(1..=RUNS));
            let sandbox = Sandbox::new();
            let steady =
                file(format, &[("f", false, 100_000), ("f", true, 100_001)], Damage::None, 0);
            for run in 0..RUNS {
                let hit = if run < damaged_runs { damage } else { Damage::None };
                for (side, factor, damage) in [("base", 1, Damage::None), ("new", 2, hit)] {
                    let lengths: Vec<_> = lengths.iter().map(|it| factor * it + run).collect();
                    let trace = file(format, &edges(&lengths, is_nested), damage, call);
                    sandbox
                        .write(&format!("{side}/{run}/a"), trace)
                        .write(&format!("{side}/{run}/b"), &steady);
                }
            }
            for input in [Some("0/a"), Some("0"), Some(""), None] {
                for is_saved in [false, true] {
                    let result = passes(&sandbox, input, is_saved);
                    let trace = fs::read(sandbox.path("new/0/a")).unwrap();
                    let case = format!(
                        "{damage:?} {input:?} {result:?}\n{}",
                        String::from_utf8_lossy(&trace)
                    );
                    assert!(!matches!(result, Ok(true)), "{case}");
                    assert!(damage != Damage::None || result.is_ok(), "{case}");
                }
            }
        }
    }
}

#[test]
fn runs_that_are_damaged_alike_pass_and_a_skipped_run_does_not() {
    let sandbox = Sandbox::new();
    for run in 0..6 {
        let damage = if run < 2 { Damage::GarbledTime } else { Damage::None };
        let trace = file(&FORMATS[2], &edges(&[1000, 1000], true), damage, 0);
        sandbox.write(&format!("base/{run}"), &trace).write(&format!("new/{}", 5 - run), &trace);
    }
    sandbox.run("diff base new --runs --fail-over 10%").exits(0).prints(&["6 and 6 runs"]);
    sandbox.write("new/0", CRASH).run("diff base new --runs --fail-over 10%").refuses(&["skipped"]);
    std::fs::remove_file(sandbox.path("new/0")).unwrap();
    std::fs::create_dir(sandbox.path("new/0")).unwrap();
    sandbox.run("diff base new --runs --fail-over 10%").refuses(&["skipped", "which is no run"]);
}

#[test]
fn a_call_that_slides_over_another_hides_no_growth() {
    let table = |end, start| format!("name,start,end\nf,0,{end}\ng,{start},{}\n", start + 101);
    let sandbox = Sandbox::new().with("base", table(100, 100)).with("new", table(200, 100));
    sandbox.run("diff base new --fail-over 10%").refuses(&["overlap"]);
}

#[test]
fn what_a_reader_leaves_out_stops_the_gate_where_calls_are_missing_with_it() {
    let call =
        |name, ts| json!({"ph": "X", "name": name, "pid": 1, "tid": 1, "ts": ts, "dur": 100});
    let slice =
        |phase, ts| json!({"ph": phase, "name": "g", "cat": "c", "id": 1, "pid": 1, "ts": ts});
    let sandbox = Sandbox::new()
        .with("base", json!([call("f", 0), call("g", 200)]).to_string())
        .with("faster", json!([call("f", 0)]).to_string())
        .with(
            "more",
            json!([call("f", 0), call("g", 200), slice("b", 0), slice("e", 9)]).to_string(),
        )
        .with("hidden", json!([call("f", 0), slice("b", 200), slice("e", 900)]).to_string());
    let gate = |new| sandbox.run(&format!("diff base {new} --fail-over 10%"));
    gate("faster").exits(0);
    gate("more").exits(0);
    gate("hidden").refuses(&["leaves out more than the base", "async slice"]);
}
