//! `tree`: the call paths.

use std::process::ExitCode;

use clap::{Arg, ArgMatches};

use crate::error::Result;
use crate::flags::{self, reading};
use crate::report::tree;
use crate::{inputs, output};

pub(super) fn arguments() -> Vec<Arg> {
    let inverted = flags::switch("inverted", "Start from each function and go up its callers");
    let mut own = vec![flags::inputs(), inverted];
    own.extend(flags::tree::arguments());
    own.extend([flags::format(flags::TABLES), flags::limit()]);
    reading::after(own)
}

pub(super) fn run(given: &ArgMatches) -> Result<ExitCode> {
    let analyzer = reading::analyzer(given)?.call_tree(true);
    let profile = inputs::load(&analyzer, &flags::all(given, "inputs"))?;
    let (shape, is_inverted) =
        (flags::tree::shape(given, &[&profile])?, given.get_flag("inverted"));
    output::print(|out| tree::write(out, &profile, flags::style(given), &shape, is_inverted))?;
    Ok(ExitCode::SUCCESS)
}
