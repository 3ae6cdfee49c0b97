//! A flag for each option that the library declares, and the analyzer that they make.

use std::ffi::OsStr;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, value_parser};
use selftime::{Analyzer, Setting};
use selftime_core::base::settings::{Declaration, Group, Kind, Repeats};

use crate::error::{Error, Result};

fn heading(group: Group) -> Option<&'static str> {
    match group {
        Group::Filters => Some("Filters"),
        Group::WhatCounts => Some("What counts"),
        Group::Reading => Some("Reading"),
        Group::Logs => Some("Logs and tables"),
        Group::Details => None,
    }
}

fn declarations() -> impl Iterator<Item = &'static Declaration> {
    Declaration::all().iter().filter(|it| heading(it.group).is_some())
}

/// A subcommand's own arguments, and then these flags.
pub(crate) fn after(mut own: Vec<Arg>) -> Vec<Arg> {
    own.extend(declarations().map(flag));
    own
}

fn flag(declaration: &Declaration) -> Arg {
    let &Declaration { name, help, kind, repeats, .. } = declaration;
    let flag = Arg::new(name)
        .long(name)
        .short(declaration.short)
        .help(help)
        .help_heading(heading(declaration.group))
        .hide_short_help(!declaration.is_common);
    let flag = match (kind, repeats) {
        (Kind::Switch, _) => return flag.action(ArgAction::SetTrue),
        (_, Repeats::No) => flag,
        _ => flag.action(ArgAction::Append).long_help(format!("{help} (repeatable)")),
    };
    let flag = flag.value_name(declaration.placeholder);
    match kind {
        _ if declaration.setting == Setting::Format => {
            flag.value_parser(PossibleValuesParser::new(Analyzer::formats()))
        }
        Kind::Choice(choices) => flag.value_parser(PossibleValuesParser::new(choices)),
        Kind::Path => flag.value_parser(value_parser!(PathBuf)),
        Kind::Number => flag.allow_negative_numbers(true),
        Kind::Template | Kind::Pair(_) => flag.allow_hyphen_values(true),
        Kind::Switch | Kind::Text | Kind::Hexadecimal => flag,
    }
}

/// Each value on the command line, with its option. A switch has the value `true`.
pub(crate) fn values(given: &ArgMatches) -> Vec<(&'static Declaration, &OsStr)> {
    let is_given =
        |it: &&Declaration| given.value_source(it.name) == Some(ValueSource::CommandLine);
    let mut values = Vec::new();
    for declaration in declarations().filter(is_given) {
        let texts = given.get_raw(declaration.name).into_iter().flatten();
        values.extend(texts.map(|text| (declaration, text)));
    }
    values
}

pub(crate) fn analyzer(given: &ArgMatches) -> Result<Analyzer> {
    let set = |analyzer: Analyzer, (it, text): (&Declaration, _)| analyzer.set(it.setting, text);
    Ok(values(given).into_iter().try_fold(Analyzer::new(), set)?)
}

pub(crate) fn chooses_rows(given: &ArgMatches) -> bool {
    given.contains_id("only")
}

/// For a result that has no rows to choose among, such as "an export".
pub(crate) fn refuse_only(given: &ArgMatches, result: &str) -> Result<()> {
    if chooses_rows(given) {
        return Err(Error::new(format!("--only chooses rows, and {result} has none"))
            .with_fix("keep a part of the time with --focus, or leave it out"));
    }
    Ok(())
}
