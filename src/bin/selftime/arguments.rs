//! The views and their own flags. Their comments are the help text.

use std::io::{self, Write};
use std::num::NonZero;
use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use regex::Regex;
use selftime::{Amount, Threshold};

use crate::reading::Reading;
use crate::report::Format;
use crate::report::columns::Column;
use crate::report::explain::Method;
use crate::values;

const EXAMPLES: &str = "\
Examples:
  selftime trace.json.gz                     which functions took the time
  selftime calls.log --format list           the classic answer, such as [3, 4]
  selftime uftrace.data                      a recording, as uftrace left it
  selftime xray-log.app.Xk3 --symbols app    with names for ids or addresses
  selftime build/ --by name,arg:detail       the costliest header or template
  selftime tree trace.json                   called from where
  selftime export trace.json -o report.html  a page with a flame graph
  selftime diff base.selftime new.json --fail-over 10%      a gate for CI";

const TABLES: &[Format] = &[Format::Table, Format::Json, Format::Csv, Format::Markdown];

const EXIT_CODES: &str = "Exit codes: 0 answered, 1 a gate failed, 2 error.";

/// How long did each function run itself, without what it called?
#[derive(Debug, Parser)]
#[command(name = "selftime", version, before_help = EXAMPLES, after_help = EXIT_CODES)]
#[command(args_conflicts_with_subcommands = true, max_term_width = 100)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub top: Top,
}

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Functions ranked by self time (the default)
    Top(Top),
    /// The call tree
    #[command(mut_arg("format", values::formats(TABLES)))]
    Tree {
        /// Traces, directories, saved profiles, or - for standard input
        #[arg(value_name = "INPUT")]
        inputs: Vec<PathBuf>,
        /// Start from each function and go up through its callers
        #[arg(long)]
        inverted: bool,
        /// Show at most this many levels
        #[arg(long, value_name = "N")]
        depth: Option<NonZero<usize>>,
        /// Leave out paths below this share of the covered time [default: 0.5 in a table, else 0]
        #[arg(long, value_name = "PERCENT", value_parser = values::percent)]
        min_percent: Option<f64>,
        #[command(flatten)]
        display: Display,
        #[command(flatten)]
        reading: Reading,
    },
    /// Who calls a function, and what it calls
    #[command(mut_arg("format", values::formats(TABLES)))]
    Callers {
        /// The function's name, or a part that no other name has
        name: String,
        /// Traces, directories, saved profiles, or - for standard input
        #[arg(value_name = "INPUT")]
        inputs: Vec<PathBuf>,
        /// The figures to show beside the time, as for top; calls and percent are of the calls
        /// between the two functions, the others of the whole function
        #[arg(long, value_name = "COLUMN", value_delimiter = ',', value_parser = values::column)]
        columns: Vec<&'static Column>,
        #[command(flatten)]
        display: Display,
        #[command(flatten)]
        reading: Reading,
    },
    /// The slowest single calls of a function
    #[command(mut_arg("format", values::formats(TABLES)))]
    #[command(mut_arg("limit", |it| it.help("Show at most this many calls; 0 shows all [default: 20]")))]
    Calls(Calls),
    /// How busy each thread or GPU stream was, and with what
    #[command(mut_arg("format", values::formats(TABLES)))]
    Threads {
        /// Traces, directories, or - for standard input
        #[arg(value_name = "INPUT")]
        inputs: Vec<PathBuf>,
        #[command(flatten)]
        display: Display,
        #[command(flatten)]
        reading: Reading,
    },
    /// The computation, event by event
    #[command(mut_arg("format", values::formats(&[Format::Table, Format::Json])))]
    Explain {
        /// One trace, or - for standard input
        input: Option<PathBuf>,
        /// Which of the two usual solutions to show
        #[arg(long, value_enum, default_value = "stack")]
        method: Method,
        /// The length of the final list
        #[arg(short = 'n', value_name = "N")]
        length: Option<u64>,
        #[command(flatten)]
        display: Display,
        #[command(flatten)]
        reading: Reading,
    },
    /// What changed; --fail-over makes it a gate
    #[command(mut_arg("format", values::formats(TABLES)))]
    Diff(Diff),
    /// Write .html, .svg, .folded, .pb.gz (pprof) or .selftime (a saved profile)
    Export {
        /// Traces, directories, saved profiles, or - for standard input
        #[arg(value_name = "INPUT")]
        inputs: Vec<PathBuf>,
        /// The file to write; its extension says what kind
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
        /// With any mean, min, max or percentile, a saved profile stores all of them
        #[arg(long, value_name = "COLUMN", value_delimiter = ',', value_parser = values::column)]
        columns: Vec<&'static Column>,
        #[command(flatten)]
        reading: Reading,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    Man,
}

#[derive(Debug, Args)]
pub(super) struct Top {
    /// Traces, directories, saved profiles, or - for standard input
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// The figures to show: self, percent, bar, total, critical, calls, paused, pauses, and self_ or
    /// duration_ followed by mean, min, max, p50, p90 or p99; keys gives a column for each key of --by
    #[arg(long, value_name = "COLUMN", value_delimiter = ',', value_parser = values::column)]
    pub columns: Vec<&'static Column>,
    /// The column to rank by, or name
    #[arg(long, value_name = "COLUMN", default_value = "self", value_parser = values::column)]
    pub sort: &'static Column,
    /// The length of --format list [default: the log's n, or its highest id + 1]
    #[arg(short = 'n', value_name = "N")]
    pub length: Option<u64>,
    #[command(flatten)]
    pub display: Display,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Debug, Args)]
pub(super) struct Calls {
    /// The function's name, or a part that no other name has
    pub name: String,
    /// Traces, directories, or - for standard input
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// The figure to rank by
    #[arg(long, value_enum, default_value = "duration", ignore_case = true)]
    pub sort: CallOrder,
    #[command(flatten)]
    pub display: Display,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum CallOrder {
    #[value(alias = "total")]
    Duration,
    #[value(name = "self")]
    SelfTime,
}

#[derive(Debug, Args)]
pub(super) struct Diff {
    /// The old side: a trace, a directory or a saved profile
    pub base: PathBuf,
    /// The new side
    pub new: PathBuf,
    /// Exit 1 if a function's self time grows by more than this, such as 10% or 5ms
    #[arg(long, value_name = "GROWTH")]
    pub fail_over: Option<Threshold>,
    /// Exit 1 if the total time of a function that matches grows by more, as in 'parse=10%'
    /// (repeatable)
    #[arg(long, value_name = "RE=GROWTH", value_parser = values::budget)]
    pub fail_total: Vec<(Regex, Threshold)>,
    /// Functions that change by less are judged together: a time, or a share of the base's covered
    /// time [default: 1%, or a shorter --fail-over]
    #[arg(long, value_name = "GROWTH")]
    pub min_change: Option<Threshold>,
    /// Each side is a directory of repeated runs: compare medians, and tell change from noise
    #[arg(long)]
    pub runs: bool,
    /// --since for the base alone, as to compare two steps of one trace
    #[arg(long, value_name = "TIME")]
    pub base_since: Option<Amount>,
    /// --until for the base alone
    #[arg(long, value_name = "TIME")]
    pub base_until: Option<Amount>,
    /// --since for the new side alone
    #[arg(long, value_name = "TIME")]
    pub new_since: Option<Amount>,
    /// --until for the new side alone
    #[arg(long, value_name = "TIME")]
    pub new_until: Option<Amount>,
    /// Also draw a differential flame graph, as .svg or .html
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub display: Display,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Debug, Args)]
pub(super) struct Display {
    /// How to print the result
    #[arg(long, value_enum, default_value = "table", ignore_case = true)]
    pub format: Format,
    /// Show at most this many rows; 0 shows all [default: a screenful; all in JSON and CSV]
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
}

/// One page for the command and its subcommands, each with the flags that are its own.
pub(super) fn write_manual(out: &mut dyn Write) -> io::Result<()> {
    // A flag that `-h` leaves out would have no text here.
    let command = Cli::command().mut_args(|argument| argument.hide_short_help(false));
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let page =
        clap_mangen::Man::new(command.clone().after_help(format!("{EXAMPLES}\n\n{EXIT_CODES}")));
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    for subcommand in command.get_subcommands() {
        let own = subcommand.clone().mut_args(|argument| {
            let is_shared = argument.get_help_heading().is_some() || argument.get_id() == "help";
            argument.hide(is_shared)
        });
        let mut section = Vec::new();
        clap_mangen::Man::new(own).render_options_section(&mut section)?;
        let about = subcommand.get_about().map(ToString::to_string).unwrap_or_default();
        writeln!(out, ".SH \"selftime {}\"\n{about}", subcommand.get_name())?;
        String::from_utf8_lossy(&section)
            .lines()
            .filter(|line| !line.starts_with(".SH"))
            .try_for_each(|line| writeln!(out, "{line}"))?;
    }
    page.render_extra_section(out)?;
    page.render_version_section(out)
}
