//! The flags that every view shares, and the analyzer that they make. Their comments are the help
//! text.

use std::num::NonZero;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};
use regex::Regex;
use selftime::{Amount, Analyzer, ColumnRole, DateOrder, Key, TimeUnit, Weight};

use crate::error::{Error, Result};
use crate::values;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum End {
    Inclusive,
    Exclusive,
}

// The help shows the groups in this order, the most used first. `-h` leaves out the rare flags.
#[derive(Debug, Args)]
pub(super) struct Reading {
    #[command(flatten)]
    filtering: Filtering,
    #[command(flatten)]
    counting: Counting,
    #[command(flatten)]
    any_input: AnyInput,
    #[command(flatten)]
    text: Text,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Filters")]
struct Filtering {
    /// What a row is: name, category, thread, process, service, file, arg:KEY, or several of them
    #[arg(long, value_name = "KEY", value_delimiter = ',')]
    by: Vec<Key>,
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
    /// Keep time from here on, counted from each file's first call: 7ms, 1.5s, or ticks
    #[arg(long, value_name = "TIME")]
    since: Option<Amount>,
    /// Keep time before this
    #[arg(long, value_name = "TIME")]
    until: Option<Amount>,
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
    #[arg(long, hide_short_help = true, value_name = "ID")]
    trace_id: Vec<String>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "What counts")]
struct Counting {
    /// Count only the time in which each thread ran, by the trace's thread times or switches
    #[arg(long)]
    cpu_time: bool,
    /// Count only a GPU's time, and give it to the PyTorch operators that launched the work
    #[arg(long)]
    gpu: bool,
    /// Count async slices too, each operation on a track of its own
    #[arg(long = "async")]
    count_async: bool,
    /// Count the samples of a DevTools trace or a speedscope file, and not its calls
    #[arg(long)]
    samples: bool,
    /// Which value of a pprof profile counts, such as alloc_space, or which event of perf
    #[arg(long, hide_short_help = true, value_name = "NAME")]
    sample_type: Option<String>,
    /// What counts of a span: self, or critical for its time on the critical path
    #[arg(long, value_name = "WEIGHT")]
    weight: Option<Weight>,
    /// All threads share one CPU: the one with the latest event runs, and the others are paused
    #[arg(long, hide_short_help = true)]
    single_core: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Reading")]
struct AnyInput {
    /// Make the first problem in a trace an error
    #[arg(long)]
    strict: bool,
    /// The format, where its content does not tell
    #[arg(long, value_name = "FORMAT", value_parser = PossibleValuesParser::new(Analyzer::formats()))]
    from: Option<String>,
    /// Name addresses and XRay's ids from this executable, or from the output of nm
    #[arg(long, value_name = "FILE")]
    symbols: Option<PathBuf>,
    /// Where that program began in memory, if it is position-independent, such as 0x55d0c8a00000
    #[arg(long, hide_short_help = true, value_name = "ADDRESS", value_parser = values::address)]
    load_address: Option<u64>,
    /// The most threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Bound what grows with a trace's length; the rest goes to temporary files
    #[arg(long, hide_short_help = true, value_name = "SIZE", default_value = "256MB", value_parser = values::size)]
    memory: usize,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Logs and tables")]
struct Text {
    /// Whether an end in a log includes its tick; logs from a real clock are exclusive [default:
    /// inclusive, but exclusive under --pattern]
    #[arg(long, value_enum)]
    end: Option<End>,
    /// Read any text log by the lines that hold this, such as '{time} [{thread}] {event} {function}'
    /// or '{end} {*} {function} took {duration}'
    #[arg(long, allow_hyphen_values = true)]
    pattern: Option<String>,
    /// Say which column (by header, or number from 1) or JSON key is time, event, function, thread,
    /// start, end or duration
    #[arg(long, value_name = "ROLE=HEADER", value_delimiter = ',', value_parser = values::mapping)]
    map: Vec<(ColumnRole, String)>,
    /// The unit of bare times in a table or a log: ns, us, ms or s
    #[arg(long, value_name = "UNIT")]
    time_unit: Option<TimeUnit>,
    /// Those times are cycles of this clock, such as 168MHz
    #[arg(long, hide_short_help = true, value_name = "RATE", value_parser = values::hertz, conflicts_with = "time_unit")]
    clock: Option<NonZero<u64>>,
    /// Those times come from a counter of this many bits, which overflows
    #[arg(long, hide_short_help = true, value_name = "BITS", value_parser = clap::value_parser!(u32).range(2..=64))]
    wrap_bits: Option<u32>,
    /// The words for a start and an end, in place of the usual ones (repeatable)
    #[arg(long, hide_short_help = true, value_name = "START/END", value_delimiter = ',', value_parser = values::event_words, allow_hyphen_values = true)]
    events: Vec<(String, String)>,
    /// How to read a date such as 01/02/2026: dmy, mdy or ymd
    #[arg(long, hide_short_help = true, value_name = "ORDER")]
    date_order: Option<DateOrder>,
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
        let analyzer = self.text.apply_to(self.any_input.apply_to(Analyzer::new()));
        self.filtering.apply_to(self.counting.apply_to(analyzer))
    }
}

impl Counting {
    fn apply_to(self, mut analyzer: Analyzer) -> Analyzer {
        analyzer = analyzer
            .cpu_time(self.cpu_time)
            .gpu(self.gpu)
            .count_async(self.count_async)
            .samples(self.samples)
            .single_core(self.single_core);
        analyzer = each(analyzer, self.sample_type.as_deref(), Analyzer::sample_type);
        each(analyzer, self.weight, Analyzer::weight)
    }
}

impl AnyInput {
    fn apply_to(self, mut analyzer: Analyzer) -> Analyzer {
        analyzer = analyzer
            .strict(self.strict)
            .jobs(self.jobs.map_or(0, NonZero::get))
            .memory(self.memory);
        analyzer = each(analyzer, self.from.as_deref(), Analyzer::format);
        analyzer = each(analyzer, self.symbols, Analyzer::symbols);
        each(analyzer, self.load_address, Analyzer::load_address)
    }
}

impl Text {
    fn apply_to(self, mut analyzer: Analyzer) -> Analyzer {
        analyzer = each(analyzer, self.time_unit, Analyzer::time_unit);
        analyzer = each(analyzer, self.clock.map(NonZero::get), Analyzer::clock_rate);
        analyzer = each(analyzer, self.wrap_bits, Analyzer::wrap_bits);
        analyzer = each(analyzer, self.map, |it, (role, header)| it.column(role, &header));
        analyzer = each(analyzer, self.end, |it, end| it.exclusive_ends(end == End::Exclusive));
        analyzer = each(analyzer, self.pattern.as_deref(), Analyzer::pattern);
        analyzer = each(analyzer, self.events, |it, (start, end)| it.event_words(&start, &end));
        each(analyzer, self.date_order, Analyzer::date_order)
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
        each(analyzer, self.by, Analyzer::group_by)
    }
}
