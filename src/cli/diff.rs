//! `diff`: loads both sides, judges them and prints the result.

use std::path::{Path, PathBuf};

use super::arguments::Diff;
use super::{analyze, messages, output};
use crate::analyze::Inputs;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::filters::Matches;
use crate::base::limits::RUNS;
use crate::base::message::Setting;
use crate::base::options::{Extras, Options};
use crate::profile::Profile;
use crate::report::Style;
use crate::report::compare::{self, Comparison, Gate};
use crate::report::export::{Kind, Subject};

/// False if the gate fails.
pub(super) fn run(arguments: Diff, style: Style) -> Result<bool> {
    let Diff { base, new, fail_over, min_change, runs, output, reading, .. } = arguments;
    let kind = output.as_deref().map(|path| Kind::of(path, true)).transpose()?;
    let options = reading.into_options(Extras { tree: kind.is_some(), ..Extras::default() })?;
    let gate = fail_over.map(|fail_over| Gate { fail_over, min_change });
    let both = Inputs::find(&[&base, &new])?;
    if let Some(path) = &output {
        output::check_target(path, &both, &options)?;
    }
    let load = |side: &Path| {
        if runs {
            load_runs(side, &options, gate)
        } else {
            Ok(vec![load_one(&Inputs::find(&[side])?, &options, gate)?])
        }
    };
    let sides = [load(&base)?, load(&new)?];

    let mut matches = Matches::default();
    sides.iter().flatten().for_each(|run| matches.merge(run.matches.0.clone()));
    for filter in matches.unmatched() {
        let cause = format!("{} on either side", messages::matches_nothing(filter));
        if gate.is_some() {
            return Err(out_of_date(cause));
        }
        messages::warning(&cause);
    }
    let [before, after] = sides.each_ref().map(|runs| typical(runs));
    before
        .check_comparable(after)
        .and_then(|()| gate.map_or(Ok(()), |gate| gate.admit_pair(before, after)))
        .map_err(|error| error.in_file(&both.names.join(" and ")))?;
    let mut comparison = match runs {
        true => Comparison::of_runs(sides.each_ref().map(Vec::as_slice), min_change)?,
        false => Comparison::of_profiles([before, after])?,
    };
    gate.map_or(Ok(()), |gate| comparison.judge(gate))?;

    if let Some((path, kind)) = output.zip(kind) {
        output::export(
            &path,
            kind,
            Subject { title: &both.names.join(" → "), profile: after, base: Some(before) },
        )?;
    }
    output::print(|out| compare::write(out, &comparison, style))?;
    comparison.failures().for_each(|(name, growth)| messages::gate_failure(name, &growth));
    Ok(comparison.failures().next().is_none())
}

/// The run with the median covered time.
fn typical(runs: &[Profile]) -> &Profile {
    let mut sorted: Vec<_> = runs.iter().collect();
    sorted.sort_by_key(|run| run.covered);
    sorted[sorted.len() / 2]
}

fn load_one(inputs: &Inputs, options: &Options, gate: Option<Gate>) -> Result<Profile> {
    if gate.is_none() {
        return analyze(inputs, options);
    }
    // Ids change from run to run, so a track must be found in each.
    let (profile, name) = (analyze(inputs, options)?, inputs.names.join(", "));
    let is_track = |(setting, _): &_| matches!(setting, Setting::Thread | Setting::Process);
    if let Some(filter) = profile.matches.unmatched().find(is_track) {
        return Err(out_of_date(messages::matches_nothing(filter)).in_file(&name));
    }
    Gate::admit(&profile).map_err(|error| error.in_file(&name))?;
    Ok(profile)
}

fn out_of_date(cause: String) -> Error {
    Error::usage(cause)
        .with_fix("mend or remove it; the gate does not pass on a filter that is out of date")
}

/// Each file in the directory is a run, and so is each directory in it. At least one is returned.
fn load_runs(directory: &Path, options: &Options, gate: Option<Gate>) -> Result<Vec<Profile>> {
    let name = directory.display().to_string();
    let refuse = |cause| {
        Error::usage(cause)
            .in_file(&name)
            .with_fix("put a trace, a saved profile or a directory there for each run")
    };
    if !directory.is_dir() {
        return Err(refuse("with --runs each side is a directory"));
    }
    let all = Inputs::find(&[directory])?;
    let run_of = |path: &Option<PathBuf>| {
        Some(directory.join(path.as_ref()?.strip_prefix(directory).ok()?.iter().next()?))
    };
    let mut runs = Vec::new();
    for files in all.files.chunk_by(|a, b| run_of(&a.path) == run_of(&b.path)) {
        let run = run_of(&files[0].path).unwrap_or_default();
        let mut inputs = Inputs {
            files: files.to_vec(),
            names: vec![run.display().to_string()],
            special_files: 0,
        };
        for file in &mut inputs.files {
            // `--by file` must give the same rows in every run.
            let within = file.path.as_ref().and_then(|path| path.strip_prefix(&run).ok());
            file.label = within.map(|path| path.display().to_string()).unwrap_or_default();
        }
        match load_one(&inputs, options, gate) {
            Err(error) if error.kind() == ErrorKind::NotATrace => {
                messages::note(&format!("skipped {}, which is no run", inputs.names[0]))
            }
            result => runs.push(result?),
        }
        RUNS.check(runs.len()).map_err(|error| error.in_file(&name))?;
    }
    if runs.is_empty() { Err(refuse("it holds no run")) } else { Ok(runs) }
}
