//! `diff`: loads both sides, judges them and prints the result.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use selftime::{
    Amount, Analyzer, Diff, Export, ExportKind, Gate, Profile, Setting, Threshold, Verdict,
};
use selftime_core::base::settings;

use super::again;
use crate::error::{Error, Result};
use crate::flags::{self, reading};
use crate::{inputs, messages, output, progress, report};

const GATE_FAILED: u8 = 1;

/// On growth that more samples would decide. The verdict counts the rest.
const MOST_WARNINGS: usize = 3;

const KINDS: &[(&str, ExportKind)] = &[(".html", ExportKind::Html), (".svg", ExportKind::Svg)];

/// For the base and the new side: the flags that stand in for `--since` and `--until`.
const WINDOWS: [[&str; 2]; 2] = [["base-since", "base-until"], ["new-since", "new-until"]];

pub(super) fn arguments() -> Vec<Arg> {
    let side = |name, shown| Arg::new(name).value_name(shown).value_parser(value_parser!(PathBuf));
    let old = "The old side: a trace, a directory or a saved profile";
    let sides = vec![
        side("base", "BASE").required(true).help(old),
        side("new", "NEW").required(true).help("The new side"),
        flags::switch("runs", "Each side is a directory of repeated runs: tell change from noise"),
    ];
    [sides, options()].concat()
}

/// All but those that say where the sides are.
pub(super) fn options() -> Vec<Arg> {
    let growth =
        |name, help| flags::option(name, "GROWTH", help).value_parser(value_parser!(Threshold));
    let window = |name, help| {
        flags::option(name, "TIME", help).value_parser(value_parser!(Amount)).hide_short_help(true)
    };
    let total = "Exit 1 if the total time of a function that matches grows by more, as in \
        'parse=10%' (repeatable)";
    let least = "Functions that change by less are judged together: a time, or a share of the \
        base's covered time [default: 0.1% where the figures are exact or tested, else 1%]";
    let [root, depth, min_percent] =
        flags::tree::arguments().map(|it| it.requires("tree").hide_short_help(true));
    reading::after(vec![
        flags::switch("tree", "Show the change by call path"),
        root,
        depth,
        min_percent,
        growth("fail-over", "Exit 1 if a function's self time grows by more, such as 10% or 5ms"),
        flags::option("fail-total", "RE=GROWTH", total)
            .value_parser(budget)
            .action(ArgAction::Append),
        growth("min-change", least).hide_short_help(true),
        window("base-since", "--since for the base alone, as to compare two steps of one trace"),
        window("base-until", "--until for the base alone"),
        window("new-since", "--since for the new side alone"),
        window("new-until", "--until for the new side alone"),
        flags::output("Also draw a differential flame graph, as .svg or .html"),
        flags::format(flags::TABLES),
        flags::limit(),
    ])
}

fn budget(text: &str) -> Result<(String, Threshold), String> {
    let (pattern, growth) =
        text.rsplit_once('=').ok_or("write it as 'REGEX=10%' or 'REGEX=5ms'")?;
    let growth = growth.parse().map_err(|error: selftime::Error| error.to_string())?;
    settings::regex(pattern)?;
    Ok((pattern.to_owned(), growth))
}

pub(super) fn run(given: &ArgMatches) -> Result<ExitCode> {
    let [base, new] =
        ["base", "new"].map(|side| flags::one::<PathBuf>(given, side).unwrap_or_default());
    let [base_analyzer, new_analyzer] = analyzers(given)?;
    if let Some((target, _)) = drawing(given)? {
        output::check_target(&target, [base.as_path(), new.as_path()])?;
    }
    let has_runs = given.get_flag("runs");
    let load = |analyzer: &Analyzer, side: &Path| match has_runs {
        true => load_runs(analyzer, side),
        false => Ok(vec![inputs::analyze(analyzer, &[side])?]),
    };
    // A misspelt path is reported before the other side takes its time.
    if base.exists() && !new.exists() && !inputs::is_standard_input(&new) {
        load(&new_analyzer, &new)?;
    }
    let [before, after] = [load(&base_analyzer, &base)?, load(&new_analyzer, &new)?];
    let diff =
        if has_runs { Diff::of_runs(&before, &after) } else { Diff::new(&before[0], &after[0]) }?;
    for filter in diff.unmatched_filters() {
        messages::matches_nothing(filter, " on either side", before.iter().chain(&after));
    }
    let verdict = is_gated(given).then(|| gate(given).judge(&diff)).transpose()?;
    if let Some(refusal) = diff.unmatched_requests() {
        let fix = refusal.fix().map(|fix| fix.naming(Setting::flag)).unwrap_or_default();
        messages::warning(&format!("{}; {fix}", refusal.headline()));
    }
    conclude("diff", given, &diff, [&before, &after], verdict)
}

/// The file that `-o` names, and its kind.
fn drawing(given: &ArgMatches) -> Result<Option<(PathBuf, ExportKind)>> {
    let Some(target) = flags::one::<PathBuf>(given, "output") else { return Ok(None) };
    output::kind_of(&target, KINDS).map(|kind| Some((target, kind)))
}

/// For the base and for the new side.
pub(super) fn analyzers(given: &ArgMatches) -> Result<[Analyzer; 2]> {
    let analyzer = reading::analyzer(given)?.callers(is_gated(given));
    let needs_tree = drawing(given)?.is_some() || given.get_flag("tree");
    let analyzer = if needs_tree { analyzer.call_tree(true) } else { analyzer };
    Ok(WINDOWS.map(|window| {
        let [since, until] = window.map(|name| flags::one::<Amount>(given, name));
        let analyzer = since.into_iter().fold(analyzer.clone(), Analyzer::since);
        until.into_iter().fold(analyzer, Analyzer::until)
    }))
}

pub(super) fn is_gated(given: &ArgMatches) -> bool {
    given.contains_id("fail-over") || given.contains_id("fail-total")
}

pub(super) fn gate(given: &ArgMatches) -> Gate {
    gate_with_limit(given, flags::one(given, "fail-over"))
}

/// The gate that the other flags describe, with this in the place of `--fail-over`.
pub(super) fn gate_with_limit(given: &ArgMatches, fail_over: Option<Threshold>) -> Gate {
    let mut gate = fail_over.map(Gate::new).unwrap_or_default();
    gate = gate.own_windows(WINDOWS.as_flattened().iter().any(|name| given.contains_id(name)));
    for (pattern, growth) in flags::all::<(String, Threshold)>(given, "fail-total") {
        gate = gate.fail_total(&pattern, growth);
    }
    flags::one::<Threshold>(given, "min-change").into_iter().fold(gate, Gate::min_change)
}

/// Draws the diff and prints it, with the verdict of a gate.
pub(super) fn conclude(
    subcommand: &str,
    given: &ArgMatches,
    diff: &Diff<'_>,
    [before, after]: [&[Profile]; 2],
    verdict: Option<Verdict>,
) -> Result<ExitCode> {
    verdict.iter().filter_map(Verdict::warning).for_each(|it| messages::warning(&it));
    let estimates = match &verdict {
        Some(verdict) => verdict.estimates().to_vec(),
        None => gate(given).estimates(diff)?,
    };
    let profiles: Vec<_> = after.iter().chain(before).collect();
    let tree = given.get_flag("tree").then(|| flags::tree::shape(given, &profiles)).transpose()?;
    if let Some((target, kind)) = drawing(given)? {
        output::check_target(&target, before.iter().chain(after).flat_map(Profile::files))?;
        let export = verdict.iter().fold(output::export(kind), Export::verdict);
        output::write_file(&target, |file| diff.export(&export, file))?;
    }
    output::print(|out| {
        let (verdict, style) = (verdict.as_ref(), flags::style(given));
        report::diff::write(out, diff, &profiles, &estimates, verdict, tree.as_ref(), style)
    })?;
    let undecided = verdict.iter().flat_map(Verdict::undecided);
    for growth in undecided.filter(|it| it.samples_needed().is_some()).take(MOST_WARNINGS) {
        messages::warning(&growth.to_string());
    }
    let Some(failed) = verdict.filter(|it| !it.passed()) else { return Ok(ExitCode::SUCCESS) };
    failed.failures().iter().for_each(messages::gate_failure);
    if let Some(command) = again::after_gate(subcommand, given, diff.measure(), failed.failures()) {
        messages::suggest("To see where", &command);
    }
    Ok(GATE_FAILED.into())
}

fn load_runs(analyzer: &Analyzer, directory: &Path) -> Result<Vec<Profile>> {
    if directory.is_file() || inputs::is_standard_input(directory) {
        return Err(Error::new("with --runs each side is a directory")
            .in_file(directory)
            .with_fix("put a trace, a saved profile or a directory there for each run"));
    }
    let runs = progress::watched(analyzer, |it| it.analyze_runs(directory))?;
    runs.iter().for_each(messages::remarks);
    Ok(runs)
}
