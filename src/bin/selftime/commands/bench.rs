//! `bench`: records two programs in turns until the gate can decide, and prints what `diff` would.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::{Arg, ArgMatches};
use selftime::{Analyzer, Diff, Gate, Profile, Round, Threshold};
use selftime_core::base::limits::RUNS;
use selftime_core::base::text::{counted, quoted};
use selftime_core::base::time::{decimal, split_quantity};

use super::{diff, run};
use crate::error::{Error, Result};
use crate::record::Program;
use crate::{flags, inputs, interrupt, messages, output, progress};

/// Without a gate, the rounds end when growth by this many percent is found or ruled out.
const NOTABLE_GROWTH: f64 = 10.0;

const SHELL_OPERATORS: [&str; 9] = ["|", "||", "&", "&&", ";", "<", ">", ">>", "2>"];

pub(super) fn arguments() -> Vec<Arg> {
    let command = |name, shown, help| Arg::new(name).value_name(shown).required(true).help(help);
    let own = vec![
        command("base", "BASE", "The old command, in quotes; no shell runs it"),
        command("new", "NEW", "The new command"),
        run::with(),
        flags::option("time-limit", "TIME", "Start no round that would end after this")
            .value_parser(duration)
            .default_value("2min"),
    ];
    [own, diff::options()].concat()
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let (number, unit) = split_quantity(text);
    let seconds = match unit {
        "s" => Some(1),
        "m" | "min" => Some(60),
        "h" => Some(3600),
        _ => None,
    };
    let thousandths = decimal(number.as_bytes(), 3).and_then(|it| u64::try_from(it).ok());
    let milliseconds = thousandths.zip(seconds).and_then(|(count, each)| count.checked_mul(each));
    milliseconds.map(Duration::from_millis).ok_or("write a time such as 30s, 5min or 1h")
}

/// One of the two commands.
struct Side {
    name: &'static str,
    program: Program,
    analyzer: Analyzer,
}

pub(super) fn run(given: &ArgMatches) -> Result<ExitCode> {
    let sides = sides(given)?;
    if let Some(target) = flags::one::<PathBuf>(given, "output") {
        output::check_place(&target)?;
    }
    let is_gated = diff::is_gated(given);
    let notable = Some(Threshold::percent(NOTABLE_GROWTH));
    let gate = if is_gated { diff::gate(given) } else { diff::gate_with_limit(given, notable) };

    interrupt::catch()?;
    let (started, mut runs) = (Instant::now(), [Vec::new(), Vec::new()]);
    let time_limit = flags::one(given, "time-limit").unwrap_or_default();
    let outcome = record_rounds(&sides, &gate, time_limit, &mut runs);
    progress::show("");
    let (outcome, [before, after]) = (outcome?, &runs);
    if before.is_empty() {
        return Err(Error::new("interrupted before the first round was over"));
    }
    print_remarks(&runs);
    let rounds = counted(before.len() as u64, "round");
    let rounds = format!("{rounds} in {:.1} s", started.elapsed().as_secs_f64());
    let verdict = match outcome {
        Round::Decided(verdict) => {
            messages::note(&format!("decided after {rounds}"));
            verdict
        }
        Round::Undecided(verdict) => {
            let limit = if before.len() < RUNS.most { "--time-limit" } else { "the most rounds" };
            messages::warning(&format!("reached {limit} after {rounds}; growth is not ruled out"));
            verdict
        }
        Round::Open => {
            diff::conclude("bench", given, &Diff::of_runs(before, after)?, [before, after], None)?;
            return Err(Error::new(format!(
                "interrupted after {rounds}, before anything was decided"
            )));
        }
    };
    let diff = Diff::of_runs(before, after)?;
    diff::conclude("bench", given, &diff, [before, after], is_gated.then_some(verdict))
}

fn sides(given: &ArgMatches) -> Result<[Side; 2]> {
    let side = |name, analyzer| -> Result<Side> {
        let program = run::program(given, words(flags::text(given, name))?)?;
        Ok(Side { name, analyzer: program.reader(analyzer), program })
    };
    let [base, new] = diff::analyzers(given)?;
    let sides = [side("base", base)?, side("new", new)?];
    match sides.each_ref().map(|side| side.program.recorder.name) {
        [base, new] if base == new => Ok(sides),
        [base, new] => {
            Err(Error::new(format!("{base} would record the base, and {new} the new side"))
                .with_fix("choose one recorder for both with --with"))
        }
    }
}

/// Splits a command as a shell would.
fn words(command: &str) -> Result<Vec<OsString>> {
    let words = shlex::split(command)
        .ok_or_else(|| Error::new(format!("{} has a quote that is not closed", quoted(command))))?;
    let is_operator = |word: &&String| {
        SHELL_OPERATORS.contains(&word.as_str()) && command.split_whitespace().any(|it| it == *word)
    };
    if let Some(operator) = words.iter().find(is_operator) {
        let cause = format!("{} has `{operator}`, but no shell runs it", quoted(command));
        return Err(Error::new(cause).with_fix("put the command in a script, or after `sh -c`"));
    }
    Ok(words.into_iter().map(OsString::from).collect())
}

/// Adds rounds to `runs` until the gate has an answer. It is still open only after Ctrl-C.
fn record_rounds(
    sides: &[Side; 2],
    gate: &Gate,
    time_limit: Duration,
    runs: &mut [Vec<Profile>; 2],
) -> Result<Round> {
    let started = Instant::now();
    progress::show("warming up");
    if !(sides[0].program.warm_up()? && sides[1].program.warm_up()?) {
        return Ok(Round::Open);
    }
    loop {
        let (number, round_started) = (runs[0].len() + 1, Instant::now());
        // In a fixed order, whatever slows the second run of a pair would look like a change.
        let first = usize::from(fastrand::bool());
        for index in [first, 1 - first] {
            let side = &sides[index];
            let [spent, most] = [started.elapsed(), time_limit].map(|it| it.as_secs());
            progress::show(&format!(
                "round {number}, {}; {spent} s of at most {most} s",
                side.name
            ));
            let Some(run) = record(side)? else {
                runs.iter_mut().for_each(|side| side.truncate(number - 1));
                return Ok(Round::Open);
            };
            runs[index].push(run);
        }
        let is_last = started.elapsed() + round_started.elapsed() > time_limit;
        match gate.after_round(&Diff::of_runs(&runs[0], &runs[1])?, is_last)? {
            Round::Open => {}
            answer => return Ok(answer),
        }
    }
}

/// `None` after Ctrl-C.
fn record(side: &Side) -> Result<Option<Profile>> {
    let recording = side.program.record_quietly()?;
    if recording.was_interrupted {
        return Ok(None);
    }
    let paths: Vec<&Path> = recording.paths.iter().map(PathBuf::as_path).collect();
    let profile = inputs::quietly(&side.analyzer, &paths);
    if interrupt::is_pending() { Ok(None) } else { Ok(Some(profile?)) }
}

/// The runs of a side mostly have the same notes, so one stands for all: a damaged one, if any is.
fn print_remarks(runs: &[Vec<Profile>; 2]) {
    for side in runs {
        let damaged = side.iter().find(|run| !run.problems().is_empty());
        messages::remarks(damaged.unwrap_or(&side[0]));
    }
}
