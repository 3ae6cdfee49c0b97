//! `top`: functions ranked by self time.

use std::process::ExitCode;

use clap::{Arg, ArgMatches};
use selftime::{Analyzer, Profile};

use crate::error::Result;
use crate::flags::{self, reading};
use crate::report::columns::{Column, SELF_TIME};
use crate::report::{self, Format};
use crate::{inputs, messages, output};

const COLUMNS: &str = "The figures to show: self, percent, bar, total, critical, calls, paused, \
    pauses, and self_ or duration_ followed by mean, min, max, p50, p90 or p99; keys gives a column \
    for each key of --by";

pub(super) fn arguments() -> Vec<Arg> {
    [vec![flags::inputs()], options()].concat()
}

/// All but the inputs.
pub(super) fn options() -> Vec<Arg> {
    let sort = flags::option("sort", "COLUMN", "The column to rank by, or name [default: self]");
    let length = "The length of --format list [default: the log's n, or its highest id + 1]";
    reading::after(vec![
        flags::columns("The figures to show, such as self,calls,p99").long_help(COLUMNS),
        sort.value_parser(flags::column),
        flags::length(length).hide_short_help(true),
        flags::format(&Format::ALL),
        flags::limit(),
    ])
}

pub(super) fn run(given: &ArgMatches) -> Result<ExitCode> {
    print(given, &inputs::load(&analyzer(given)?, &flags::all(given, "inputs"))?)
}

/// The columns to show, and the one to rank by.
fn columns(given: &ArgMatches) -> (Vec<&'static Column>, &'static Column) {
    (flags::all(given, "columns"), flags::one(given, "sort").unwrap_or(SELF_TIME))
}

pub(super) fn analyzer(given: &ArgMatches) -> Result<Analyzer> {
    if flags::style(given).format == Format::List {
        reading::refuse_only(given, "a list by id")?;
    } else if given.contains_id("length") {
        messages::note("-n is the length of --format list; --limit shortens a table");
    }
    let (columns, sort) = columns(given);
    Ok(Column::gather(columns.iter().chain([&sort]), reading::analyzer(given)?))
}

pub(super) fn print(given: &ArgMatches, profile: &Profile) -> Result<ExitCode> {
    let (style, (columns, sort)) = (flags::style(given), columns(given));
    output::print(|out| match style.format {
        Format::List => report::list::write(out, profile, flags::one(given, "length")),
        _ => report::top::write(out, profile, style, &columns, sort),
    })?;
    Ok(ExitCode::SUCCESS)
}
