//! `threads`: how busy each thread or GPU stream was.

use std::process::ExitCode;

use clap::{Arg, ArgMatches};

use crate::error::Result;
use crate::flags::{self, reading};
use crate::report::threads;
use crate::{inputs, output};

pub(super) fn arguments() -> Vec<Arg> {
    reading::after(vec![
        flags::inputs().help("Traces, directories, or - for standard input"),
        flags::format(flags::TABLES),
        flags::limit(),
    ])
}

pub(super) fn run(given: &ArgMatches) -> Result<ExitCode> {
    let (analyzer, paths) = (reading::analyzer(given)?.tracks(true), flags::all(given, "inputs"));
    // Each row is either a CPU's or a GPU's, so the note that a table mixes them does not apply.
    let profile = inputs::load_without_notes(&analyzer, &paths, &["cpu-and-gpu"])?;
    output::print(|out| threads::write(out, &profile, flags::style(given)))?;
    Ok(ExitCode::SUCCESS)
}
