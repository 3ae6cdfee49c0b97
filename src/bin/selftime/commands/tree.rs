//! `tree`: the call paths.

use std::num::NonZero;
use std::process::ExitCode;

use clap::{Arg, ArgMatches, value_parser};

use crate::error::Result;
use crate::flags::{self, reading};
use crate::report::tree::{self, Shape};
use crate::{inputs, output};

pub(super) fn arguments() -> Vec<Arg> {
    let least = "Leave out paths below this share of the time [default: 0.5 in a table, else 0]";
    reading::after(vec![
        flags::inputs(),
        flags::switch("inverted", "Start from each function and go up its callers"),
        flags::option("depth", "N", "Show at most this many levels")
            .value_parser(value_parser!(NonZero<usize>)),
        flags::option("min-percent", "PERCENT", least).value_parser(percent),
        flags::format(flags::TABLES),
        flags::limit(),
    ])
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').trim().parse().ok();
    number.filter(|percent| (0.0..=100.0).contains(percent)).ok_or("write a number from 0 to 100")
}

pub(super) fn run(given: &ArgMatches) -> Result<ExitCode> {
    let analyzer = reading::analyzer(given)?.call_tree(true);
    let profile = inputs::load(&analyzer, &flags::all(given, "inputs"))?;
    let shape = Shape {
        is_inverted: given.get_flag("inverted"),
        depth: flags::one(given, "depth").map(NonZero::<usize>::get),
        min_percent: flags::one(given, "min-percent"),
        chooses_rows: reading::chooses_rows(given),
    };
    output::print(|out| tree::write(out, &profile, flags::style(given), shape))?;
    Ok(ExitCode::SUCCESS)
}
