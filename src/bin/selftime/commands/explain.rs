//! `explain`: the computation, event by event.

use std::process::ExitCode;

use clap::builder::PossibleValue;
use clap::{Arg, ArgAction, ArgMatches};

use crate::error::Result;
use crate::flags::{self, reading};
use crate::report::Format;
use crate::report::explain::{self, MOST_EVENTS, Method, USUAL_EVENTS};
use crate::{inputs, output};

pub(super) fn arguments() -> Vec<Arg> {
    let methods = [
        PossibleValue::new("stack").help("Each interval goes to the top of the stack"),
        PossibleValue::new("durations")
            .help("Each call's duration goes to its function, and is taken off its caller's"),
    ];
    reading::after(vec![
        flags::inputs().action(ArgAction::Set).help("One trace, or - for standard input"),
        flags::option("method", "METHOD", "Which of the two usual solutions to show")
            .value_parser(methods)
            .default_value("stack"),
        flags::length("The length of the final list"),
        flags::format(&[Format::Table, Format::Json]),
        flags::limit(),
    ])
}

pub(super) fn run(given: &ArgMatches) -> Result<ExitCode> {
    reading::refuse_only(given, "an explanation")?;
    let style = flags::style(given);
    let steps = match style.limit {
        None => USUAL_EVENTS,
        Some(0) => MOST_EVENTS,
        Some(limit) => limit.min(MOST_EVENTS),
    };
    // On one thread, tracks are numbered, and so explained, in the order of the file.
    let analyzer = reading::analyzer(given)?.jobs(1).steps(steps);
    let profile = inputs::load(&analyzer, &flags::all(given, "inputs"))?;
    let is_stack = flags::text(given, "method") == "stack";
    let method = if is_stack { Method::Stack } else { Method::Durations };
    output::print(|out| explain::write(out, &profile, style, method, flags::one(given, "length")))?;
    Ok(ExitCode::SUCCESS)
}
