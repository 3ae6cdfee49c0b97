//! The flags. Their comments are the help text.

use std::io::{self, Write};
use std::num::NonZero;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use regex::Regex;
use selftime::{Amount, Analyzer, ColumnRole, DateOrder, Key, Threshold, TimeUnit, Weight};

use crate::error::{Error, Result};
use crate::report::Format;
use crate::report::columns::Column;
use crate::report::explain::Method;
use crate::values;

const EXAMPLES: &str = "\
Examples:
  selftime trace.json.gz                     which functions took the time
  selftime calls.log --format list           the classic answer, such as [3, 4]
  selftime build/ --by name,arg:detail       the costliest header or template
  selftime tree trace.json                   called from where
  selftime export trace.json -o report.html  a page with a flame graph
  selftime diff base.selftime new.json --fail-over 10%      a gate for CI
  selftime uftrace.data                        a recording, as uftrace left it
  selftime xray-log.app.Xk3 --symbols app      with names for ids or addresses";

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum End {
    Inclusive,
    Exclusive,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Filters")]
struct Filtering {
    /// Keep only this thread, by name or id (repeatable)
    #[arg(long, value_name = "THREAD", allow_negative_numbers = true)]
    thread: Vec<String>,
    /// Keep only this process or service, by name, id or label (repeatable)
    #[arg(long, value_name = "PROCESS", allow_negative_numbers = true)]
    process: Vec<String>,
    /// Keep only the calls of this category (repeatable)
    #[arg(long, value_name = "CATEGORY")]
    category: Vec<String>,
    /// Of spans, keep only the trace with this id (repeatable)
    #[arg(long, value_name = "ID")]
    trace_id: Vec<String>,
    /// Keep time from here on, counted from each file's first call: 7ms, 1.5s, or ticks
    #[arg(long, value_name = "TIME")]
    since: Option<Amount>,
    /// Keep time before this
    #[arg(long, value_name = "TIME")]
    until: Option<Amount>,
    /// Keep only time under functions that match (repeatable)
    #[arg(long, value_name = "REGEX")]
    focus: Vec<Regex>,
    /// Give the self time of functions that match to their callers (repeatable)
    #[arg(long, value_name = "REGEX")]
    hide: Vec<Regex>,
    /// Show only the rows that match; no figure changes (repeatable)
    #[arg(long, value_name = "REGEX")]
    only: Vec<Regex>,
    /// Rewrite names, and merge those that become equal; $1 is a group (repeatable)
    #[arg(long, value_name = "REGEX=>TEXT", value_parser = values::rename, allow_hyphen_values = true)]
    rename: Vec<(Regex, String)>,
    /// What a row is: name, category, thread, process, service, file, arg:KEY, or several of them
    #[arg(long, value_name = "KEY", value_delimiter = ',')]
    by: Vec<Key>,
    /// Of spans, count only the time on the critical path: self or critical
    #[arg(long, value_name = "WEIGHT")]
    weight: Option<Weight>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Reading")]
pub(super) struct Reading {
    /// Make the first problem in a trace an error
    #[arg(long)]
    strict: bool,
    /// Whether an end in a log includes its tick; logs from a real clock are exclusive [default:
    /// inclusive, but exclusive under --pattern]
    #[arg(long, value_enum)]
    end: Option<End>,
    /// Read any text log by the lines that hold this, such as '{time} [{thread}] {event} {function}'
    /// or '{end} {*} {function} took {duration}'
    #[arg(long, allow_hyphen_values = true)]
    pattern: Option<String>,
    /// Count async slices too, each operation on a track of its own
    #[arg(long = "async")]
    count_async: bool,
    /// Count only the time in which each thread ran, by the trace's thread times or switches
    #[arg(long)]
    cpu_time: bool,
    /// Count only a GPU's time, and give it to the PyTorch operators that launched the work
    #[arg(long)]
    gpu: bool,
    /// All threads share one CPU: the one with the latest event runs, and the others are paused
    #[arg(long)]
    single_core: bool,
    /// Count the samples of a DevTools trace or a speedscope file, and not its calls
    #[arg(long)]
    samples: bool,
    /// Which value of a pprof profile counts, such as alloc_space, or which event of perf
    #[arg(long, value_name = "NAME")]
    sample_type: Option<String>,
    /// The format, where its content does not tell
    #[arg(long, value_name = "FORMAT", value_parser = PossibleValuesParser::new(Analyzer::formats()))]
    from: Option<String>,
    /// The unit of bare times in a table or a log: ns, us, ms or s
    #[arg(long, value_name = "UNIT")]
    time_unit: Option<TimeUnit>,
    /// Those times are cycles of this clock, such as 168MHz
    #[arg(long, value_name = "RATE", value_parser = values::hertz, conflicts_with = "time_unit")]
    clock: Option<NonZero<u64>>,
    /// Those times come from a counter of this many bits, which overflows
    #[arg(long, value_name = "BITS", value_parser = clap::value_parser!(u32).range(2..=64))]
    wrap_bits: Option<u32>,
    /// Say which column (by header, or number from 1) or JSON key is time, event, function, thread,
    /// start, end or duration
    #[arg(long, value_name = "ROLE=HEADER", value_delimiter = ',', value_parser = values::mapping)]
    map: Vec<(ColumnRole, String)>,
    /// The words for a start and an end, in place of the usual ones (repeatable)
    #[arg(long, value_name = "START/END", value_delimiter = ',', value_parser = values::event_words, allow_hyphen_values = true)]
    events: Vec<(String, String)>,
    /// How to read a date such as 01/02/2026: dmy, mdy or ymd
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// Name addresses and XRay's ids from this executable, or from the output of nm
    #[arg(long, value_name = "FILE")]
    symbols: Option<PathBuf>,
    /// Where that program began in memory, if it is position-independent, such as 0x55d0c8a00000
    #[arg(long, value_name = "ADDRESS", value_parser = values::address)]
    load_address: Option<u64>,
    /// The most threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Bound what grows with a trace's length; the rest goes to temporary files
    #[arg(long, value_name = "SIZE", default_value = "256MB", value_parser = values::size)]
    memory: usize,
    #[command(flatten)]
    filtering: Filtering,
}

/// Applies `set` once for each value that a flag was given.
fn each<T>(
    analyzer: Analyzer,
    values: impl IntoIterator<Item = T>,
    set: impl Fn(Analyzer, T) -> Analyzer,
) -> Analyzer {
    values.into_iter().fold(analyzer, set)
}

impl Reading {
    pub fn chooses_rows(&self) -> bool {
        !self.filtering.only.is_empty()
    }

    /// For a result that has no rows to choose among.
    pub fn refuse_only(&self, what: &str) -> Result<()> {
        if self.chooses_rows() {
            return Err(Error::new(format!("--only chooses rows, and {what} has none"))
                .with_fix("keep a part of the time with --focus, or leave it out"));
        }
        Ok(())
    }

    pub fn into_analyzer(self) -> Analyzer {
        let mut analyzer = Analyzer::new()
            .strict(self.strict)
            .count_async(self.count_async)
            .cpu_time(self.cpu_time)
            .gpu(self.gpu)
            .single_core(self.single_core)
            .samples(self.samples)
            .jobs(self.jobs.map_or(0, NonZero::get))
            .memory(self.memory);
        analyzer = each(analyzer, self.from.as_deref(), Analyzer::format);
        analyzer = each(analyzer, self.sample_type.as_deref(), Analyzer::sample_type);
        analyzer = each(analyzer, self.time_unit, Analyzer::time_unit);
        analyzer = each(analyzer, self.clock.map(NonZero::get), Analyzer::clock_rate);
        analyzer = each(analyzer, self.wrap_bits, Analyzer::wrap_bits);
        analyzer = each(analyzer, self.map, |it, (role, header)| it.column(role, &header));
        analyzer = each(analyzer, self.end, |it, end| it.exclusive_ends(end == End::Exclusive));
        analyzer = each(analyzer, self.pattern.as_deref(), Analyzer::pattern);
        analyzer = each(analyzer, self.events, |it, (start, end)| it.event_words(&start, &end));
        analyzer = each(analyzer, self.date_order, Analyzer::date_order);
        analyzer = each(analyzer, self.symbols, Analyzer::symbols);
        analyzer = each(analyzer, self.load_address, Analyzer::load_address);
        self.filtering.apply_to(analyzer)
    }
}

impl Filtering {
    fn apply_to(self, mut analyzer: Analyzer) -> Analyzer {
        analyzer = each(analyzer, self.thread, |it, thread| it.thread(&thread));
        analyzer = each(analyzer, self.process, |it, process| it.process(&process));
        analyzer = each(analyzer, self.category, |it, category| it.category(&category));
        analyzer = each(analyzer, self.trace_id, |it, id| it.trace_id(&id));
        analyzer = each(analyzer, self.since, Analyzer::since);
        analyzer = each(analyzer, self.until, Analyzer::until);
        analyzer = each(analyzer, self.focus, |it, pattern| it.focus(pattern.as_str()));
        analyzer = each(analyzer, self.hide, |it, pattern| it.hide(pattern.as_str()));
        analyzer = each(analyzer, self.only, |it, pattern| it.only(pattern.as_str()));
        analyzer = each(analyzer, self.rename, |it, (old, new)| it.rename(old.as_str(), &new));
        analyzer = each(analyzer, self.weight, Analyzer::weight);
        each(analyzer, self.by, Analyzer::group_by)
    }
}

/// One page for the command and its subcommands, each with the flags that are its own.
pub(super) fn write_manual(out: &mut dyn Write) -> io::Result<()> {
    let mut command = Cli::command().disable_help_subcommand(true);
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
