//! `calls`: finds a function's slowest calls, and words the command that looks into the first.

use std::path::PathBuf;

use clap::CommandFactory;
use clap::parser::ValueSource;
use selftime::{Call, CallQuery, Profile, Unit};

use crate::arguments::{CallOrder, Calls, Cli};
use crate::error::Result;
use crate::report::{self, Style};
use crate::{inputs, output};

pub(super) fn run(arguments: Calls, style: Style) -> Result<()> {
    let Calls { name, inputs: paths, sort, reading, .. } = arguments;
    inputs::check_function_first("calls", &name, &paths)?;
    let query = CallQuery::new(&name).by_self_time(sort == CallOrder::SelfTime);
    let analyzer = reading.into_analyzer().slowest_calls(query.limit(report::calls::most(style)));
    let profile = inputs::load(&analyzer, &paths)?;
    let command = |call: &Call| match call.trace_id() {
        Some(id) => trace_command(id, &paths),
        None => tree_command(&profile, call),
    };
    output::print(|out| report::calls::write(out, &profile, style, &name, command))
}

fn tree_command(profile: &Profile, call: &Call) -> Option<String> {
    // Such a trace refuses a window.
    if profile.notes().any(|note| note.kind() == "starts-unknown") {
        return None;
    }
    let time = |time: u64| match profile.unit() {
        Unit::Ticks => time.to_string(),
        _ if time.is_multiple_of(1_000_000) => format!("{}ms", time / 1_000_000),
        _ if time.is_multiple_of(1000) => format!("{}us", time / 1000),
        _ => format!("{time}ns"),
    };
    // A window of no length holds no call.
    let end = call.end().max(call.start().saturating_add(1));
    let place = [
        ("process", call.process_id().map(str::to_owned)),
        ("thread", call.thread_id().map(str::to_owned)),
        ("since", Some(time(call.start()))),
        ("until", Some(time(end))),
    ];
    command_for(&[call.file()], &place)
}

/// A trace's spans may lie in any of the inputs.
fn trace_command(id: &str, paths: &[PathBuf]) -> Option<String> {
    let names: Vec<_> = inputs::or_piped(paths).ok()?.into_iter().map(inputs::name).collect();
    command_for(&names, &[("trace-id", Some(id.to_owned()))])
}

/// `place` has the flags that select the call.
fn command_for(files: &[impl AsRef<str>], place: &[(&str, Option<String>)]) -> Option<String> {
    let mut words = vec!["selftime".to_owned(), "tree".to_owned()];
    words.extend(files.iter().map(|file| match file.as_ref() {
        file if file == inputs::name("-".as_ref()) => "-".to_owned(),
        file if file.starts_with('-') => format!("./{file}"),
        file => file.to_owned(),
    }));
    for (name, value) in place {
        words.extend(value.iter().flat_map(|value| flag(name, value)));
    }
    words.extend(reading_flags(&place.iter().map(|(name, _)| *name).collect::<Vec<_>>())?);
    shlex::try_join(words.iter().map(String::as_str)).ok()
}

fn flag(name: &str, value: &str) -> Vec<String> {
    match value.starts_with('-') {
        true => vec![format!("--{name}={value}")],
        false => vec![format!("--{name}"), value.to_owned()],
    }
}

/// The filters and the ways of reading on this command line, but for those that are `replaced`.
fn reading_flags(replaced: &[&str]) -> Option<Vec<String>> {
    let command = Cli::command();
    let matches = command.clone().try_get_matches().ok()?;
    let (view, given) = matches.subcommand()?;
    let mut words = Vec::new();
    for argument in command.find_subcommand(view)?.get_arguments() {
        let (id, name) = (argument.get_id().as_str(), argument.get_long().unwrap_or(""));
        let is_shared = argument.get_help_heading().is_some() && !replaced.contains(&name);
        if !is_shared || given.value_source(id) != Some(ValueSource::CommandLine) {
            continue;
        }
        if argument.get_action().takes_values() {
            words.extend(given.get_raw(id)?.flat_map(|it| flag(name, &it.to_string_lossy())));
        } else {
            words.push(format!("--{name}"));
        }
    }
    Some(words)
}
