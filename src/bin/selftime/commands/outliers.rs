//! `outliers`: what makes the slow calls of a function slow.

use std::process::ExitCode;

use clap::{Arg, ArgMatches};

use crate::error::Result;
use crate::flags::{self, reading};
use crate::{inputs, output, report};

pub(super) fn arguments() -> Vec<Arg> {
    reading::after(vec![
        flags::function(),
        flags::inputs().help("Traces, directories, or - for standard input"),
        flags::format(flags::TABLES),
        flags::limit(),
    ])
}

pub(super) fn run(given: &ArgMatches) -> Result<ExitCode> {
    let (name, paths) = (flags::text(given, "name"), flags::all(given, "inputs"));
    inputs::check_function_first("outliers", name, &paths)?;
    let profile = inputs::load(&reading::analyzer(given)?.outliers(name), &paths)?;
    output::print(|out| report::outliers::write(out, &profile, flags::style(given)))?;
    Ok(ExitCode::SUCCESS)
}
