//! The settings of an analyzer: how to read, what to keep, what to gather and what to use.

use std::num::NonZero;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use regex::{Captures, Regex};

use super::Analyzer;
use selftime_core::base::call_query::CallQuery;
use selftime_core::base::error::{Error, Result, quoted};
use selftime_core::base::filters::{Key, MOST_ARGUMENTS, Watched};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::options::{ColumnRole, DateOrder, Options, Weight};
use selftime_core::base::progress::Progress;
use selftime_core::base::time::{Amount, TimeUnit};
use selftime_formats::format_names;
use selftime_formats::logs::pattern::Pattern;
use selftime_formats::symbols::read_symbol_file;

const WRAP_BITS: RangeInclusive<u32> = 2..=64;

/// How to read.
impl Analyzer {
    /// Makes the first [`Problem`](crate::Problem) an error.
    pub fn strict(mut self, strict: bool) -> Self {
        self.options.strict = strict;
        self
    }

    /// Makes an end in an event log close at its timestamp, as in logs from a real clock, and not
    /// at the end of that tick. Under a [`pattern`](Self::pattern) that is so unless this is set to
    /// `false`.
    pub fn exclusive_ends(mut self, exclusive: bool) -> Self {
        self.options.exclusive_ends = exclusive;
        self.options.inclusive_ends = !exclusive;
        self
    }

    /// Counts async slices too, each operation on a track of its own.
    pub fn count_async(mut self, count: bool) -> Self {
        self.options.count_async = count;
        self
    }

    /// Counts only the time in which each thread ran, by the trace's thread times or scheduler
    /// events. An input without any is an error, and a [`Note`](crate::Note) counts the calls
    /// without.
    ///
    /// ```
    /// let trace = r#"[{"name": "wait", "ph": "X", "ts": 0, "dur": 90, "tts": 7, "tdur": 2}]"#;
    /// let profile = selftime::Analyzer::new().cpu_time(true).analyze_reader(trace.as_bytes())?;
    /// assert_eq!((profile.measure(), profile.covered()), (selftime::Measure::CpuTime, 2000));
    /// # Ok::<(), selftime::Error>(())
    /// ```
    pub fn cpu_time(mut self, only: bool) -> Self {
        self.options.cpu_time = only;
        self
    }

    /// Says that the threads of each input share one CPU: the thread of the latest event runs, and
    /// when its stack empties, the one that it has pre-empted resumes.
    pub fn single_core(mut self, is_single: bool) -> Self {
        self.options.single_core = is_single;
        self
    }

    /// Of an input that holds both calls and samples, such as a DevTools trace, counts the samples
    /// instead. An input without samples is then an error.
    pub fn samples(mut self, count: bool) -> Self {
        self.options.samples = count;
        self
    }

    /// Which value of a pprof profile counts, such as `alloc_space`, or which event of `perf script`.
    pub fn sample_type(mut self, name: &str) -> Self {
        self.options.sample_type = Some(name.to_owned());
        self
    }

    /// Counts only the time of a GPU's kernels, copies and memsets, and gives each to the operator
    /// that launched it. It needs a trace of PyTorch's profiler.
    ///
    /// [`category`](Self::category) then chooses among the work, a thread or process may be the
    /// device's or the host's, and a window keeps the work that was launched in it.
    pub fn gpu(mut self, only: bool) -> Self {
        self.options.filters.gpu = only;
        self
    }

    /// The names that [`format`](Self::format) takes.
    pub fn formats() -> impl Iterator<Item = &'static str> {
        format_names()
    }

    /// The format, where its content does not tell: one of [`formats`](Self::formats).
    pub fn format(mut self, name: &str) -> Self {
        if Self::formats().all(|known| known != name) {
            let known = Self::formats().collect::<Vec<_>>().join(", ");
            self.refuse(Setting::Format, &format!("{} is none of {known}", quoted(name)));
        }
        self.options.format = Some(name.to_owned());
        self
    }

    /// The unit of the times in a table or a log, where they are bare numbers.
    pub fn time_unit(mut self, unit: TimeUnit) -> Self {
        self.options.clock.exponent = Some(unit.exponent());
        self
    }

    /// Those times are cycles of a clock of this rate.
    pub fn clock_rate(mut self, hertz: u64) -> Self {
        if hertz == 0 {
            self.refuse(Setting::ClockRate, "must be above 0");
        }
        self.options.clock.hertz = NonZero::new(hertz);
        self
    }

    /// Those times come from a counter of this many bits, from 2 to 64, which overflows.
    pub fn wrap_bits(mut self, bits: u32) -> Self {
        if !WRAP_BITS.contains(&bits) {
            self.refuse(Setting::WrapBits, "must be from 2 to 64");
        }
        self.options.clock.wrap_bits = Some(bits);
        self
    }

    /// Says what the CSV column with this header holds, or the one with this number, from 1. In JSON
    /// lines, `header` is a key, or a path such as `span.name`.
    pub fn column(mut self, role: ColumnRole, header: &str) -> Self {
        self.options.column_names.push((role, header.to_owned()));
        self
    }

    /// Reads any text log: the lines that hold this pattern are events or calls. Its fields are the
    /// [roles](ColumnRole) and `{process}`, and `{*}` skips text.
    ///
    /// ```
    /// let log = "12:00:00.100 [main] ENTER load\nready\n12:00:00.350 [main] EXIT load\n";
    /// let analyzer = selftime::Analyzer::new().pattern("{time} [{thread}] {event} {function}");
    ///
    /// assert_eq!(analyzer.analyze_reader(log.as_bytes())?.covered(), 250_000_000);
    /// # Ok::<(), selftime::Error>(())
    /// ```
    pub fn pattern(mut self, pattern: &str) -> Self {
        if let Err(why) = Pattern::parse(pattern) {
            self.refuse(Setting::Pattern, &why);
        }
        self.options.pattern = Some(pattern.to_owned());
        self
    }

    /// Adds a pair of words for the start and the end of a call, in tables, JSON lines and patterns.
    /// The pairs that are given replace the usual words.
    pub fn event_words(mut self, start: &str, end: &str) -> Self {
        self.options.event_words.push([start, end].map(|word| word.trim().to_ascii_lowercase()));
        let pairs = &self.options.event_words;
        let is_start = |word: &String| pairs.iter().any(|[start, _]| start == word);
        if pairs.iter().any(|[start, end]| start.is_empty() || end.is_empty() || is_start(end)) {
            self.refuse(Setting::EventWords, "needs one word for a start and another for an end");
        }
        self
    }

    /// Says how to read dates whose day and month cannot be told apart.
    pub fn date_order(mut self, order: DateOrder) -> Self {
        self.options.date_order = Some(order);
        self
    }

    /// Turns addresses and XRay's ids into the names of functions, before any filter. `path` is an
    /// executable or what `nm` has printed of one, and is read now.
    pub fn symbols(mut self, path: impl AsRef<Path>) -> Self {
        match read_symbol_file(path.as_ref()) {
            Ok(file) => self.options.filters.symbols.file = Some(Arc::new(file)),
            Err(error) => self.refuse(Setting::Symbols, &error.to_string()),
        }
        self
    }

    /// Where the position-independent program of [`symbols`](Self::symbols) began in memory.
    pub fn load_address(mut self, address: u64) -> Self {
        self.options.filters.symbols.load_address = Some(address);
        self
    }
}

/// What to keep. All but `since` and `until` add to what earlier calls have said. Patterns are
/// regular expressions, and match anywhere in a name.
///
/// ```
/// let log = "main:start:0 read1:start:1 read1:end:2 read2:start:3 lock:start:4 lock:end:5 \
///     read2:end:6 main:end:9";
/// let analyzer = selftime::Analyzer::new().focus("^read").hide("lock").rename(r"\d+$", "");
///
/// let profile = analyzer.analyze_reader(log.as_bytes())?;
/// assert_eq!(profile.function("read").map(|read| read.self_time()), Some(6));
/// # Ok::<(), selftime::Error>(())
/// ```
impl Analyzer {
    /// Keeps only this thread, by name or id.
    pub fn thread(mut self, thread: &str) -> Self {
        self.options.filters.threads.push(Watched::new(thread.to_owned()));
        self
    }

    /// Keeps only this process, by name, id or label.
    pub fn process(mut self, process: &str) -> Self {
        self.options.filters.processes.push(Watched::new(process.to_owned()));
        self
    }

    /// Keeps only the calls of this category. The self time of any other goes to its caller, as
    /// with [`hide`](Self::hide).
    pub fn category(mut self, category: &str) -> Self {
        self.options.filters.categories.push(Watched::new(category.to_owned()));
        self
    }

    /// Of distributed spans, keeps only the trace with this id, in hexadecimal.
    pub fn trace_id(mut self, id: &str) -> Self {
        match u128::from_str_radix(id.strip_prefix("0x").unwrap_or(id), 16) {
            Ok(id) => self.options.filters.trace_ids.push(Watched::new(id.into())),
            Err(_) => self.refuse(Setting::TraceId, "takes up to 32 hexadecimal digits"),
        }
        self
    }

    /// Keeps time from here on, counted from each file's first call.
    pub fn since(mut self, time: impl Into<Amount>) -> Self {
        self.options.filters.since = Some(time.into());
        self
    }

    /// Keeps time before this, counted from each file's first call.
    pub fn until(mut self, time: impl Into<Amount>) -> Self {
        self.options.filters.until = Some(time.into());
        self
    }

    /// Keeps only time under functions that match.
    pub fn focus(mut self, pattern: &str) -> Self {
        let pattern = self.compile(Setting::Focus, pattern);
        self.options.filters.focus.extend(pattern);
        self
    }

    /// Gives the self time of functions that match to their callers.
    pub fn hide(mut self, pattern: &str) -> Self {
        let pattern = self.compile(Setting::Hide, pattern);
        self.options.filters.hide.extend(pattern);
        self
    }

    /// Chooses the rows whose labels match, and changes no figure. A profile then lists only those
    /// among its [functions](crate::Profile::functions), and in its [tree](crate::Profile::tree)
    /// only those and their callers. Exports, saved profiles and gates still have every row.
    pub fn only(mut self, pattern: &str) -> Self {
        let pattern = self.compile(Setting::Only, pattern);
        self.options.filters.only.extend(pattern);
        self
    }

    /// Rewrites names, and merges those that become equal. In `replacement`, `$1` is a group and `$$`
    /// is a dollar sign.
    pub fn rename(mut self, pattern: &str, replacement: &str) -> Self {
        let pattern = self.compile(Setting::Rename, pattern);
        self.options.filters.renames.extend(pattern.map(|it| (it, brace_groups(replacement))));
        self
    }

    /// With [`Weight::Critical`], a span's time on the critical path takes the place of its self
    /// time. Totals, the tree, exports and comparisons then follow that path too.
    pub fn weight(mut self, weight: Weight) -> Self {
        self.options.weight = weight;
        self
    }

    /// Adds a part to the label of a row, which is otherwise the name alone, or for a span its
    /// service and name. Up to three may be arguments.
    pub fn group_by(mut self, key: Key) -> Self {
        self.options.filters.by.push(Watched::new(key));
        self
    }
}

/// What to gather beyond each function's self time, total time and calls. Each costs time and
/// memory, so none is gathered unless it is asked for.
impl Analyzer {
    /// Gathers the call tree, which the [tree](crate::Profile::tree), [callers and
    /// callees](crate::Profile::callers_and_callees), [saving](crate::Profile::save) and
    /// [exports](crate::Profile::export) need.
    pub fn call_tree(mut self, gather: bool) -> Self {
        self.options.extras.tree = gather;
        self
    }

    /// Gathers the [self times](crate::Function::self_times) and
    /// [durations](crate::Function::durations) of single calls.
    pub fn percentiles(mut self, gather: bool) -> Self {
        self.options.extras.spread = gather;
        self
    }

    /// Counts each function's [pauses](crate::Function::pauses).
    pub fn pauses(mut self, gather: bool) -> Self {
        self.options.extras.pauses = gather;
        self
    }

    /// Gathers how busy each [track](crate::Profile::tracks) was.
    pub fn tracks(mut self, gather: bool) -> Self {
        self.options.extras.tracks = gather;
        self
    }

    /// Keeps the [slowest single calls](crate::Profile::slowest_calls) of a function.
    pub fn slowest_calls(mut self, query: CallQuery) -> Self {
        self.options.slowest_calls = Some(query);
        self
    }

    /// Keeps up to this many [steps](crate::Profile::steps) of the stack walk. With one
    /// [job](Self::jobs), tracks are taken in the order of the file; with more, in any order.
    pub fn steps(mut self, most: usize) -> Self {
        self.options.extras.steps = most;
        self
    }
}

/// What to use.
impl Analyzer {
    /// The most threads to use; 0 means one for each core. The result does not depend on it.
    pub fn jobs(mut self, jobs: usize) -> Self {
        self.options.resources.jobs = NonZero::new(jobs);
        self
    }

    /// Bounds, in bytes, what grows with the length of a trace; the rest goes to temporary files.
    /// The result does not depend on it.
    pub fn memory(mut self, bytes: usize) -> Self {
        self.options.resources.memory = bytes;
        self
    }

    /// Reports to this handle, and stops when that is cancelled.
    pub fn progress(mut self, progress: &Progress) -> Self {
        self.options.resources.progress = progress.clone();
        self
    }
}

impl Analyzer {
    fn refuse(&mut self, setting: Setting, why: &str) {
        self.mistake.get_or_insert_with(|| message![setting, " ", why]);
    }

    fn compile(&mut self, setting: Setting, pattern: &str) -> Option<Watched<Regex>> {
        let compiled = Regex::new(pattern).map(Watched::new);
        compiled.map_err(|error| self.refuse(setting, &format!("has a bad pattern: {error}"))).ok()
    }

    /// The options, unless one is bad or two contradict each other.
    pub(super) fn checked_options(&self) -> Result<&Options> {
        use Setting::{ClockRate, GroupBy, LoadAddress, Since, Symbols, TimeUnit, Until};
        if let Some(mistake) = &self.mistake {
            return Err(Error::usage(mistake.clone()));
        }
        let Options { filters, clock, .. } = &self.options;
        let window = filters.since.zip(filters.until);
        let arguments = filters.by.iter().filter(|key| matches!(***key, Key::Argument(_)));
        let (cause, fix) = if window.is_some_and(|(a, b)| a.unit == b.unit && a.value > b.value) {
            (message![Since, " lies after ", Until], "swap them")
        } else if arguments.count() > MOST_ARGUMENTS {
            (
                message![GroupBy, format!(" takes at most {MOST_ARGUMENTS} arguments")],
                "leave some out",
            )
        } else if clock.exponent.is_some() && clock.hertz.is_some() {
            (message![TimeUnit, " and ", ClockRate, " contradict each other"], "give one of them")
        } else if filters.gpu && (self.options.cpu_time || self.options.single_core) {
            let other = if self.options.cpu_time { Setting::CpuTime } else { Setting::SingleCore };
            (message![Setting::Gpu, " and ", other, " contradict each other"], "give one of them")
        } else if filters.symbols.load_address.is_some() && filters.symbols.file.is_none() {
            (message![LoadAddress, " needs ", Symbols], "give the program too")
        } else {
            return Ok(&self.options);
        };
        Err(Error::usage(cause).with_fix(fix))
    }
}

/// `$1_old` means group 1 and then text, where the regex crate would look for a group `1_old`.
fn brace_groups(replacement: &str) -> String {
    let braced = |found: &Captures<'_>| {
        found.get(1).map_or("$$".to_owned(), |number| format!("${{{}}}", number.as_str()))
    };
    let references = Regex::new(r"\$\$|\$([0-9]+)").expect("the pattern is sound");
    references.replace_all(replacement, braced).into_owned()
}
