//! The flags that several subcommands share, and how their values are read back.

pub(crate) mod reading;
pub(crate) mod tree;

use std::io;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches, value_parser};

use crate::report::columns::{COLUMNS, Column};
use crate::report::{Format, Style};
use crate::terminal;

/// What most views can print.
pub(crate) const TABLES: &[Format] = &[Format::Table, Format::Json, Format::Csv, Format::Markdown];

/// `--name VALUE`. Its value is a `String`, unless it is given another parser.
pub(crate) fn option(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value).help(help)
}

/// `--name`, for [`ArgMatches::get_flag`].
pub(crate) fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

/// The value of a flag, if it is given.
pub(crate) fn one<T: Clone + Send + Sync + 'static>(given: &ArgMatches, name: &str) -> Option<T> {
    given.get_one(name).cloned()
}

/// The values of a repeatable flag.
pub(crate) fn all<T: Clone + Send + Sync + 'static>(given: &ArgMatches, name: &str) -> Vec<T> {
    given.get_many(name).into_iter().flatten().cloned().collect()
}

/// The value of a flag that is required or has a default.
pub(crate) fn text<'a>(given: &'a ArgMatches, name: &str) -> &'a str {
    given.get_one::<String>(name).map_or("", String::as_str)
}

/// For [`all`], as `inputs`.
pub(crate) fn inputs() -> Arg {
    Arg::new("inputs")
        .value_name("INPUT")
        .value_parser(value_parser!(PathBuf))
        .action(ArgAction::Append)
        .help("Traces, directories, saved profiles, or - for standard input")
}

/// For [`text`], as `name`.
pub(crate) fn function() -> Arg {
    let help = "The function's name, or a part that no other name has";
    Arg::new("name").value_name("NAME").required(true).help(help)
}

/// `-o`, as `output`.
pub(crate) fn output(help: &'static str) -> Arg {
    option("output", "OUT", help).short('o').value_parser(value_parser!(PathBuf))
}

/// `-n`, as `length`.
pub(crate) fn length(help: &'static str) -> Arg {
    Arg::new("length").short('n').value_name("N").value_parser(value_parser!(u64)).help(help)
}

pub(crate) fn columns(help: &'static str) -> Arg {
    let flag = option("columns", "COLUMN", help).value_parser(column);
    flag.value_delimiter(',').action(ArgAction::Append)
}

pub(crate) fn column(text: &str) -> Result<&'static Column, String> {
    let keys = || COLUMNS.iter().map(|column| column.key).collect::<Vec<_>>().join(", ");
    Column::named(text).ok_or_else(|| format!("the columns are {}", keys()))
}

pub(crate) fn format(formats: &[Format]) -> Arg {
    let names = PossibleValuesParser::new(formats.iter().map(|&format| possible_value(format)));
    let flag = option("format", "FORMAT", "How to print").value_parser(names);
    flag.default_value("table").ignore_case(true)
}

fn possible_value(format: Format) -> PossibleValue {
    match format {
        Format::Table => PossibleValue::new("table").help("For reading"),
        Format::Json => PossibleValue::new("json").help("Exact figures, for programs"),
        Format::Csv => PossibleValue::new("csv").help("Exact figures, for spreadsheets"),
        Format::Markdown => {
            PossibleValue::new("markdown").alias("md").help("For a pull request or a wiki")
        }
        Format::List => PossibleValue::new("list").help("The classic answer, such as [3, 4]"),
    }
}

pub(crate) fn limit() -> Arg {
    option("limit", "N", "Show at most this many rows; 0 shows all")
        .long_help("Show at most this many rows; 0 shows all [default: all in JSON and CSV]")
        .value_parser(value_parser!(usize))
}

/// What [`format()`] and [`limit`] ask for.
pub(crate) fn style(given: &ArgMatches) -> Style {
    let is_asked = |format: &Format| possible_value(*format).matches(text(given, "format"), true);
    Style {
        format: Format::ALL.into_iter().find(is_asked).unwrap_or(Format::Table),
        limit: one(given, "limit"),
        width: terminal::width_of(io::stdout()),
    }
}
