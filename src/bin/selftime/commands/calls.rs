//! `calls`: finds a function's slowest calls, and words the command that looks into the first.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::PossibleValue;
use clap::{Arg, ArgMatches};
use selftime::{Call, CallQuery, Profile, Unit};

use super::again::{flag, reading_flags};
use crate::error::Result;
use crate::flags::{self, reading};
use crate::{inputs, output, report};

pub(super) fn arguments() -> Vec<Arg> {
    let most = "Show at most this many calls; 0 shows all [default: 20]";
    reading::after(vec![
        flags::function(),
        flags::inputs().help("Traces, directories, or - for standard input"),
        flags::option("sort", "SORT", "The figure to rank by")
            .value_parser([PossibleValue::new("duration").alias("total"), "self".into()])
            .default_value("duration")
            .ignore_case(true),
        flags::format(flags::TABLES),
        flags::limit().help(most).long_help(most),
    ])
}

pub(super) fn run(given: &ArgMatches) -> Result<ExitCode> {
    let (name, paths) = (flags::text(given, "name"), flags::all(given, "inputs"));
    inputs::check_function_first("calls", name, &paths)?;
    let style = flags::style(given);
    let query = CallQuery::new(name)
        .by_self_time(flags::text(given, "sort").eq_ignore_ascii_case("self"))
        .limit(report::calls::most(style));
    let profile = inputs::load(&reading::analyzer(given)?.slowest_calls(query), &paths)?;
    let command = |call: &Call| match call.trace_id() {
        Some(id) => tree_of_trace(given, id, &paths),
        None => tree_of_call(given, &profile, call),
    };
    output::print(|out| report::calls::write(out, &profile, style, name, command))?;
    Ok(ExitCode::SUCCESS)
}

fn tree_of_call(given: &ArgMatches, profile: &Profile, call: &Call) -> Option<String> {
    // Such a trace refuses a window.
    if !profile.has_starts() {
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
    let selection = [
        ("process", call.process_id().map(str::to_owned)),
        ("thread", call.thread_id().map(str::to_owned)),
        ("since", Some(time(call.start()))),
        ("until", Some(time(end))),
    ];
    tree_command(given, vec![call.file().to_owned()], &selection)
}

/// A trace's spans may lie in any of the inputs.
pub(super) fn tree_of_trace(given: &ArgMatches, id: &str, paths: &[PathBuf]) -> Option<String> {
    let files = inputs::or_piped(paths).ok()?.into_iter().map(inputs::name).collect();
    tree_command(given, files, &[("trace-id", Some(id.to_owned()))])
}

/// `selection` has the flags that select the call. The user's other filters and ways of reading
/// follow them.
fn tree_command(
    given: &ArgMatches,
    files: Vec<String>,
    selection: &[(&str, Option<String>)],
) -> Option<String> {
    let mut words = vec!["selftime".to_owned(), "tree".to_owned()];
    words.extend(files.into_iter().map(|file| match file {
        file if file == inputs::name("-".as_ref()) => "-".to_owned(),
        file if file.starts_with('-') => format!("./{file}"),
        file => file,
    }));
    for (name, value) in selection {
        words.extend(value.iter().flat_map(|value| flag(name, value)));
    }
    let replaced: Vec<_> = selection.iter().map(|(name, _)| *name).collect();
    words.extend(reading_flags(given, &replaced));
    shlex::try_join(words.iter().map(String::as_str)).ok()
}
