//! The subcommands. A new one is a file here and a line of [`SUBCOMMANDS`].

mod again;
mod bench;
mod callers;
mod calls;
mod diff;
mod explain;
mod export;
mod outliers;
mod run;
mod threads;
mod top;
mod tree;

use std::process::ExitCode;

use clap::{Arg, ArgMatches};

use crate::error::Result;

pub(crate) struct Subcommand {
    pub name: &'static str,
    pub about: &'static str,
    pub arguments: fn() -> Vec<Arg>,
    pub run: fn(&ArgMatches) -> Result<ExitCode>,
}

macro_rules! subcommand {
    ($module:ident, $about:literal) => {
        Subcommand {
            name: stringify!($module),
            about: $about,
            arguments: $module::arguments,
            run: $module::run,
        }
    };
}

/// What runs where none is named.
pub(crate) const DEFAULT: &Subcommand = &SUBCOMMANDS[0];

/// In the order of the help.
pub(crate) const SUBCOMMANDS: &[Subcommand] = &[
    subcommand!(top, "Functions ranked by self time (the default)"),
    subcommand!(run, "Record a program, and rank its functions"),
    subcommand!(tree, "The call tree"),
    subcommand!(callers, "Who calls a function, and what it calls"),
    subcommand!(calls, "The slowest single calls of a function"),
    subcommand!(outliers, "What makes the slow calls of a function slow"),
    subcommand!(threads, "How busy each thread or GPU stream was, and with what"),
    subcommand!(explain, "The computation, event by event"),
    subcommand!(diff, "What changed; --fail-over makes it a gate"),
    subcommand!(bench, "Record two programs in turns, and diff them"),
    subcommand!(export, "Write .html, .svg, .folded, .pb.gz or .selftime"),
];
