//! Text logs with no flag against a script for `mawk`, and JSON lines.

use crate::Result;
use crate::generate::{self, Generated};
use crate::measure::{Contender, Measured, megabytes, print, race, size_of};
use crate::readers::Writer;
use crate::suites::check;
use crate::synthetic::text_logs;

pub const SHAPES: &[(&str, Writer)] = &[
    ("application", |calls| text_logs::application(calls).into()),
    ("requests", |calls| text_logs::requests(calls).into()),
    ("hooks", |calls| text_logs::hooks(calls).into()),
    ("json-lines", |calls| text_logs::json_lines(calls).into()),
];

/// The script adds floating-point seconds, so it may be off by a little.
fn check_script(trace: &Generated, result: &Measured) -> Result<()> {
    let is_right = |line: &&str| {
        let (name, time) = line.split_once(' ').unwrap_or_default();
        let times = trace.answer.get(name).zip(time.parse::<u64>().ok());
        times.is_some_and(|([_, exact, _], time)| time.abs_diff(*exact) <= 1 + exact / 10_000)
    };
    match str::from_utf8(&result.output)?.lines().filter(is_right).count() == trace.answer.len() {
        true => Ok(()),
        false => Err(format!("{}: wrong answer on {}", result.label, trace.path).into()),
    }
}

pub fn suite() -> Result<()> {
    for (shape, script) in [
        ("application", Some("application")),
        ("requests", Some("application")),
        ("hooks", Some("hooks")),
        ("json-lines", None),
    ] {
        let trace = generate::trace(shape, megabytes())?;
        let mut contenders = vec![
            Contender::selftime("selftime", &[&trace.path]),
            Contender::selftime("selftime, one thread", &[&trace.path, "--jobs", "1"]),
        ];
        contenders.extend(script.map(|name| {
            let script = format!("{}/benches/programs/{name}.awk", env!("CARGO_MANIFEST_DIR"));
            Contender::new("mawk", "mawk", &["-f", &script, &trace.path])
        }));
        let results = race(&contenders)?;
        let (ours, scripts) = results.split_at(2);
        ours.iter().try_for_each(|result| check(&trace, result))?;
        scripts.iter().try_for_each(|result| check_script(&trace, result))?;
        print(&format!("a text log: {shape}, {}", size_of(&trace.path)?), &results);
    }
    Ok(())
}
