//! The settings of an analyzer: how to read, what to keep, what to gather and what to use.

use std::ffi::OsStr;
use std::num::NonZero;
use std::path::Path;
use std::sync::Arc;

use super::Analyzer;
use selftime_core::base::call_query::CallQuery;
use selftime_core::base::error::{Error, Result};
use selftime_core::base::filters::{Key, MOST_ARGUMENTS};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::options::{ColumnRole, DateOrder, Options, RowOrder, Weight};
use selftime_core::base::progress::Progress;
use selftime_core::base::settings::{Declaration, bad_value};
use selftime_core::base::time::{Amount, TimeUnit};
use selftime_formats::format_names;
use selftime_formats::logs::pattern::Pattern;
use selftime_formats::symbols::read_symbol_file;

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
    pub fn format(self, name: &str) -> Self {
        self.with(Setting::Format, &[name])
    }

    /// The unit of the times in a table or a log, where they are bare numbers.
    pub fn time_unit(mut self, unit: TimeUnit) -> Self {
        self.options.clock.exponent = Some(unit.exponent());
        self
    }

    /// Those times are cycles of a clock of this rate.
    pub fn clock_rate(self, hertz: u64) -> Self {
        self.with(Setting::ClockRate, &[&hertz.to_string()])
    }

    /// Those times come from a counter of this many bits, from 2 to 64, which overflows.
    pub fn wrap_bits(self, bits: u32) -> Self {
        self.with(Setting::WrapBits, &[&bits.to_string()])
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
    pub fn pattern(self, pattern: &str) -> Self {
        self.with(Setting::Pattern, &[pattern])
    }

    /// Adds a pair of words for the start and the end of a call, in tables, JSON lines and patterns.
    /// The pairs that are given replace the usual words.
    pub fn event_words(self, start: &str, end: &str) -> Self {
        self.with(Setting::EventWords, &[start, end])
    }

    /// Says how to read dates whose day and month cannot be told apart.
    pub fn date_order(mut self, order: DateOrder) -> Self {
        self.options.date_order = Some(order);
        self
    }

    /// Says what it means when time steps back in a log or a table, where its rows allow two answers.
    pub fn row_order(mut self, order: RowOrder) -> Self {
        self.options.row_order = Some(order);
        self
    }

    /// Turns addresses and XRay's ids into the names of functions, before any filter. `path` is an
    /// executable or what `nm` has printed of one, and is read now.
    pub fn symbols(mut self, path: impl AsRef<Path>) -> Self {
        let result = self.read_symbols(path.as_ref());
        self.remembering(result)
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
    pub fn thread(self, thread: &str) -> Self {
        self.with(Setting::Thread, &[thread])
    }

    /// Keeps only this process, by name, id or label.
    pub fn process(self, process: &str) -> Self {
        self.with(Setting::Process, &[process])
    }

    /// Keeps only the calls of this category. The self time of any other goes to its caller, as
    /// with [`hide`](Self::hide).
    pub fn category(self, category: &str) -> Self {
        self.with(Setting::Category, &[category])
    }

    /// Of distributed spans, keeps only the trace with this id, in hexadecimal.
    pub fn trace_id(self, id: &str) -> Self {
        self.with(Setting::TraceId, &[id])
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
    pub fn focus(self, pattern: &str) -> Self {
        self.with(Setting::Focus, &[pattern])
    }

    /// Gives the self time of functions that match to their callers.
    pub fn hide(self, pattern: &str) -> Self {
        self.with(Setting::Hide, &[pattern])
    }

    /// Chooses the rows whose labels match, and changes no figure. A profile then lists only those
    /// among its [functions](crate::Profile::functions), and in its [tree](crate::Profile::tree)
    /// only those and their callers. Exports, saved profiles and gates still have every row.
    pub fn only(self, pattern: &str) -> Self {
        self.with(Setting::Only, &[pattern])
    }

    /// Rewrites names, and merges those that become equal. In `replacement`, `$1` is a group and `$$`
    /// is a dollar sign.
    pub fn rename(self, pattern: &str, replacement: &str) -> Self {
        self.with(Setting::Rename, &[pattern, replacement])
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
        self.options.filters.by.push(key);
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
        self.options.extras.tree_is_optional = false;
        self
    }

    /// Gathers each function's callers, by which a [`Gate`](crate::Gate) tells an inlining or a split
    /// from growth. That is the [call tree](Self::call_tree), but one that outgrows its limit is
    /// dropped, and is no error unless the input is of samples.
    pub fn callers(mut self, gather: bool) -> Self {
        if gather && !self.options.extras.tree {
            (self.options.extras.tree, self.options.extras.tree_is_optional) = (true, true);
        } else if !gather && self.options.extras.tree_is_optional {
            self = self.call_tree(false);
        }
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

    /// Gathers the [outliers](crate::Profile::outliers) of the function of this name. Where there is
    /// none, `name` may be a part of one other name, in its own case or else in any.
    pub fn outliers(mut self, name: &str) -> Self {
        self.options.outliers = Some(name.to_owned());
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

/// Settings from text, for a program that has flags or a file of settings of its own.
impl Analyzer {
    /// Gives a setting a value as the command's flag takes it, such as `168MHz` for
    /// [`Setting::ClockRate`]. A switch takes `true` or `false`.
    ///
    /// # Errors
    ///
    /// Where the value is bad, or the setting is a gate's or takes no text.
    pub fn set(mut self, setting: Setting, value: impl AsRef<OsStr>) -> Result<Self> {
        let value = value.as_ref();
        match (setting, value.to_str()) {
            (Setting::Symbols, _) => self.read_symbols(value.as_ref()),
            (_, Some(text)) => self.take(setting, &[text]),
            (_, None) => Err(bad_value(setting, &value.to_string_lossy(), "it is not UTF-8")),
        }?;
        Ok(self)
    }

    /// Like [`set`](Self::set), with the halves of a value such as `REGEX=>TEXT` apart.
    ///
    /// # Errors
    ///
    /// Where the value is bad, or the setting takes no pair.
    pub fn set_pair(mut self, setting: Setting, first: &str, second: &str) -> Result<Self> {
        self.take(setting, &[first, second]).map(|()| self)
    }
}

impl Analyzer {
    /// `value` is one text, or the halves of a pair.
    fn take(&mut self, setting: Setting, value: &[&str]) -> Result<()> {
        let refuse = |why: &str| bad_value(setting, value[0], why);
        let declaration = Declaration::of(setting).ok_or_else(|| refuse("it takes no text"))?;
        check_with_readers(setting, value[0]).map_err(|why| refuse(&why))?;
        match *value {
            [first, second] => declaration.set_pair(&mut self.options, first, second),
            _ => declaration.set(&mut self.options, value[0]),
        }
    }

    fn with(mut self, setting: Setting, value: &[&str]) -> Self {
        let result = self.take(setting, value);
        self.remembering(result)
    }

    /// A builder's method cannot fail, so the first error waits for an analysis.
    fn remembering(mut self, result: Result<()>) -> Self {
        self.mistake = self.mistake.or(result.err().map(|error| error.headline()));
        self
    }

    fn read_symbols(&mut self, path: &Path) -> Result<()> {
        let file = read_symbol_file(path)
            .map_err(|error| Error::usage(message![Setting::Symbols, format!(" {error}")]))?;
        self.options.filters.symbols.file = Some(Arc::new(file));
        Ok(())
    }

    /// The options, unless one is bad or two contradict each other.
    pub(super) fn checked_options(&self) -> Result<Options> {
        use Setting::{ClockRate, GroupBy, LoadAddress, Since, Symbols, TimeUnit, Until};
        if let Some(mistake) = &self.mistake {
            return Err(Error::usage(mistake.clone()));
        }
        let Options { filters, clock, .. } = &self.options;
        let window = filters.since.zip(filters.until);
        let arguments = filters.by.iter().filter(|key| matches!(key, Key::Argument(_)));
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
            return Ok(super::many::leaving_room_for_outliers(self.options.clone()));
        };
        Err(Error::usage(cause).with_fix(fix))
    }
}

/// The checks that need the readers, which the table of settings cannot see.
fn check_with_readers(setting: Setting, text: &str) -> Result<(), String> {
    match setting {
        Setting::Pattern => Pattern::parse(text).map(drop).map_err(|why| format!("it {why}")),
        Setting::Format if format_names().all(|known| known != text) => {
            Err(format!("it is none of {}", format_names().collect::<Vec<_>>().join(", ")))
        }
        _ => Ok(()),
    }
}
