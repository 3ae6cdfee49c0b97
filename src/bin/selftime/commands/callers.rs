//! `callers`: who calls a function, and what it calls.

use std::process::ExitCode;

use clap::{Arg, ArgMatches};

use crate::error::Result;
use crate::flags::{self, reading};
use crate::report::callers;
use crate::report::columns::Column;
use crate::{inputs, output};

const COLUMNS: &str = "The figures to show beside the time, as for top; calls and percent are of \
    the calls between the two functions, the others of the whole function";

pub(super) fn arguments() -> Vec<Arg> {
    reading::after(vec![
        flags::function(),
        flags::inputs(),
        flags::columns("The figures to show beside the time").long_help(COLUMNS),
        flags::format(flags::TABLES),
        flags::limit(),
    ])
}

pub(super) fn run(given: &ArgMatches) -> Result<ExitCode> {
    let (name, paths) = (flags::text(given, "name"), flags::all(given, "inputs"));
    inputs::check_function_first("callers", name, &paths)?;
    let columns = flags::all(given, "columns");
    let analyzer = Column::gather(&columns, reading::analyzer(given)?.call_tree(true));
    let profile = inputs::load(&analyzer, &paths)?;
    output::print(|out| callers::write(out, &profile, flags::style(given), name, &columns))?;
    Ok(ExitCode::SUCCESS)
}
