//! The suites on generated traces.

use std::process::Command;

use crate::Result;
use crate::generate::{self, Generated};
use crate::measure::{Contender, Measured, SELFTIME, megabytes, print, race, size_of};
use crate::synthetic::answer_in;

const CORE_SHAPES: [&str; 6] =
    ["log", "b-e", "x-by-end", "x-by-start", "x-shuffled", "x-100-threads"];

pub fn check(trace: &Generated, result: &Measured) -> Result<()> {
    if answer_in(&result.output) == trace.answer {
        Ok(())
    } else {
        Err(format!("{}: wrong answer on {}", result.label, trace.path).into())
    }
}

pub fn formats() -> Result<()> {
    for shape in CORE_SHAPES.into_iter().chain(["x-with-args", "x-pretty", "perfetto"]) {
        let trace = generate::trace(shape, megabytes())?;
        let path = &trace.path;
        let mut contenders = vec![
            Contender::selftime("selftime", &[path]),
            Contender::selftime("selftime --jobs 1", &[path, "--jobs", "1"]),
        ];
        match shape {
            "log" => contenders.extend([
                Contender::myself("textbook Rust", &["textbook", path])?,
                Contender::selftime(
                    "the same log as a one-line array",
                    &[&generate::trace("log-as-array", megabytes())?.path],
                ),
            ]),
            "perfetto" => {}
            _ => contenders.extend([
                Contender::myself("serde_json, streaming, parse only", &["serde-reader", path])?,
                Contender::myself("serde_json, in memory, parse only", &["serde-slice", path])?,
            ]),
        }
        // Twice the work with nothing shared: what the machine gives to a second thread.
        let twice = r#""$0" "$1" --jobs 1 & "$0" "$1" --jobs 1; wait"#;
        contenders.push(Contender::new(
            "two `--jobs 1` at once",
            "sh",
            &["-c", twice, SELFTIME, path],
        ));
        let results = race(&contenders)?;
        results[..2].iter().try_for_each(|result| check(&trace, result))?;
        if shape == "log" {
            check(&trace, &results[3])?;
            let list = Contender::new("", SELFTIME, &[path, "--format", "list"]).run()?;
            assert_eq!(list.output, results[2].output, "the textbook solution disagrees");
        }
        let calls: u64 = trace.answer.values().map(|figures| figures[0]).sum();
        print(&format!("{shape}: {}, {calls} calls", size_of(path)?), &results);
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/samples/classic.log");
    print(
        "a four-line log",
        &race(&[
            Contender::selftime("selftime", &[path]),
            Contender::new("wc -l", "wc", &["-l", path]),
        ])?,
    );
    Ok(())
}

pub fn options() -> Result<()> {
    for shape in ["log", "b-e", "x-by-end"] {
        let path = &generate::trace(shape, megabytes())?.path;
        let since = if shape == "log" { "1000" } else { "1ms" };
        let options: [&[&str]; 7] = [
            &["top"],
            &["tree"],
            &["top", "--columns", "self_p99,duration_p99"],
            &["top", "--by", "name,thread"],
            &["top", "--by", "name,category"],
            &["top", "--focus", "1$", "--hide", "7$", "--rename", "[0-4]$=>"],
            &["top", "--since", since],
        ];
        let contenders = options.map(|options| {
            Contender::new(
                &format!("`{}`", options.join(" ")),
                SELFTIME,
                &[options, &[path]].concat(),
            )
        });
        print(&format!("options on {shape}"), &race(&contenders)?);
    }
    Ok(())
}

fn within_budget(label: &str, trace: &Generated) -> Contender {
    Contender::selftime(label, &[&trace.path, "--memory", "64MB"])
}

pub fn memory() -> Result<()> {
    let traces = CORE_SHAPES
        .map(|shape| generate::trace(shape, megabytes()))
        .into_iter()
        .collect::<Result<Vec<_>>>()?;
    let results = race(
        &CORE_SHAPES
            .iter()
            .zip(&traces)
            .map(|(shape, trace)| within_budget(shape, trace))
            .collect::<Vec<_>>(),
    )?;
    traces.iter().zip(&results).try_for_each(|(trace, result)| check(trace, result))?;
    print(&format!("{} MB with --memory 64MB", megabytes()), &results);
    Ok(())
}

/// Needs 4 GB of disk, and as much free memory to cache it.
pub fn scale() -> Result<()> {
    for shape in CORE_SHAPES {
        let traces =
            [generate::trace(shape, megabytes())?, generate::trace(shape, 10 * megabytes())?];
        let results = race(&[
            within_budget(&size_of(&traces[0].path)?, &traces[0]),
            within_budget(&size_of(&traces[1].path)?, &traces[1]),
        ])?;
        traces.iter().zip(&results).try_for_each(|(trace, result)| check(trace, result))?;
        print(&format!("{shape} with --memory 64MB"), &results);
        generate::remove(shape, 10 * megabytes())?;
    }
    Ok(())
}

/// The stages in the order in which the command lists them, and whether threads take turns at them.
const STAGES: [(&str, bool); 10] = [
    ("stream", true),
    ("read", false),
    ("parse", false),
    ("absorb", true),
    ("follow up", false),
    ("store", true),
    ("fetch", true),
    ("join", true),
    ("walk", false),
    ("merge", true),
];

/// Of stages that run as a pipeline, which is as slow as its slowest turn or its share of all.
fn pipeline_seconds(stages: &[(f64, bool)], cores: f64) -> f64 {
    let turns = stages.iter().filter(|(_, takes_turns)| *takes_turns).map(|stage| stage.0);
    turns.fold(stages.iter().map(|stage| stage.0).sum::<f64>() / cores, f64::max)
}

/// The command's own clock for each stage, summed over two threads: the least of nine runs.
pub fn stages() -> Result<()> {
    const CORES: f64 = 16.0;
    let names = STAGES.map(|stage| stage.0).join(" | ");
    println!("\n### Milliseconds in each stage\n\n| | {names} | computed gain on {CORES} cores |");
    println!("|---|{}--:|", "--:|".repeat(STAGES.len()));
    for shape in CORE_SHAPES.into_iter().chain(["b-e-one-track", "x-by-end-one-track"]) {
        let trace = generate::trace(shape, megabytes())?;
        let mut command = Command::new(SELFTIME);
        command.args([&trace.path, "--jobs", "2", "--format", "json"]);
        let mut least = [f64::MAX; STAGES.len()];
        for _ in 0..9 {
            let output = command.env("SELFTIME_STAGE_TIMES", "1").output()?;
            check(&trace, &Measured { output: output.stdout, ..Measured::default() })?;
            let seconds: [f64; STAGES.len()] = serde_json::from_slice(&output.stderr)?;
            least = std::array::from_fn(|stage| least[stage].min(seconds[stage]));
        }
        let stages: Vec<_> = least.into_iter().zip(STAGES.map(|stage| stage.1)).collect();
        // Following up includes the turns at the store and, for a track in order, the joins.
        let (reading, walking, merge) = (&stages[..5], &stages[6..9], least[9]);
        // Each further thread brings one more sum to merge.
        let on_all = pipeline_seconds(reading, CORES)
            + pipeline_seconds(walking, CORES)
            + merge * CORES / 2.0;
        let cells = least.map(|seconds| format!("{:.1}", 1000.0 * seconds)).join(" | ");
        println!("| {shape} | {cells} | {:.1} |", (least.iter().sum::<f64>() - merge) / on_all);
    }
    Ok(())
}
