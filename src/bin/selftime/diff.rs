//! `diff`: loads both sides, judges them and prints the result.

use std::path::Path;

use selftime::{Amount, Analyzer, Diff, Export, ExportKind, Gate, Profile, Verdict};

use crate::error::{Error, Result};
use crate::report::{self, Style};
use crate::{arguments, inputs, messages, output, progress};

const KINDS: &[(&str, ExportKind)] = &[(".html", ExportKind::Html), (".svg", ExportKind::Svg)];

/// False if the gate fails.
pub(super) fn run(arguments: arguments::Diff, style: Style) -> Result<bool> {
    let (gate, is_gated) =
        (gate(&arguments), arguments.fail_over.is_some() || !arguments.fail_total.is_empty());
    let [base_window, new_window] = windows(&arguments);
    let arguments::Diff { base, new, runs, output, reading, .. } = arguments;
    let kind = output.as_deref().map(|path| output::kind_of(path, KINDS)).transpose()?;
    let analyzer = reading.into_analyzer().call_tree(kind.is_some());
    let paths = [base.as_path(), new.as_path()];
    if let Some(target) = &output {
        output::check_target(target, paths)?;
    }
    let load = |side, [since, until]: Window| {
        let analyzer = since.into_iter().fold(analyzer.clone(), Analyzer::since);
        let analyzer = until.into_iter().fold(analyzer, Analyzer::until);
        match runs {
            true => load_runs(&analyzer, side),
            false => Ok(vec![inputs::analyze(&analyzer, &[side])?]),
        }
    };
    // A misspelt path is reported before the other side takes its time.
    if base.exists() && !new.exists() && !inputs::is_standard_input(&new) {
        load(&new, new_window)?;
    }
    let [before, after] = [load(&base, base_window)?, load(&new, new_window)?];
    let diff =
        if runs { Diff::of_runs(&before, &after) } else { Diff::new(&before[0], &after[0]) }?;

    for filter in diff.unmatched_filters() {
        messages::matches_nothing(filter, " on either side", before.iter().chain(&after));
    }
    let verdict = is_gated.then(|| gate.judge(&diff)).transpose()?;
    verdict.iter().filter_map(Verdict::warning).for_each(|it| messages::warning(&it));
    let p_values = gate.p_values(&diff)?;
    if let Some((target, kind)) = output.zip(kind) {
        output::check_target(&target, before.iter().chain(&after).flat_map(Profile::files))?;
        let export = verdict.iter().fold(output::export(kind), Export::verdict);
        output::write_file(&target, |file| diff.export(&export, file))?;
    }
    let profiles: Vec<_> = after.iter().chain(&before).collect();
    output::print(|out| {
        report::diff::write(out, &diff, &profiles, &p_values, verdict.as_ref(), style)
    })?;
    for growth in verdict.iter().flat_map(Verdict::undecided) {
        messages::warning(&growth.to_string());
    }
    verdict.iter().flat_map(Verdict::failures).for_each(messages::gate_failure);
    Ok(verdict.is_none_or(|verdict| verdict.passed()))
}

/// Since and until.
type Window = [Option<Amount>; 2];

fn windows(arguments: &arguments::Diff) -> [Window; 2] {
    [[arguments.base_since, arguments.base_until], [arguments.new_since, arguments.new_until]]
}

fn gate(arguments: &arguments::Diff) -> Gate {
    let mut gate = arguments.fail_over.map(Gate::new).unwrap_or_default();
    gate = gate.own_windows(windows(arguments) != [[None; 2]; 2]);
    for (pattern, growth) in &arguments.fail_total {
        gate = gate.fail_total(pattern.as_str(), *growth);
    }
    arguments.min_change.into_iter().fold(gate, Gate::min_change)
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
