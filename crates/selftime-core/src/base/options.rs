//! Everything that a run can be asked to do differently.

use std::num::NonZero;
use std::str::FromStr;

use crate::base::call_query::CallQuery;
use crate::base::error::{Error, Result};
use crate::base::filters::Filters;
use crate::base::progress::Progress;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub strict: bool,
    /// The format's name, where it is not to be recognised by content.
    pub format: Option<String>,
    pub exclusive_ends: bool,
    pub count_async: bool,
    pub cpu_time: bool,
    pub single_core: bool,
    /// Of an input that holds both calls and samples, the samples count.
    pub samples: bool,
    /// Which of a sample's values, or which event, counts.
    pub sample_type: Option<String>,
    pub clock: Clock,
    /// Which header of a CSV file plays which role, beyond the usual names.
    pub column_names: Vec<(ColumnRole, String)>,
    /// What the lines of a text log look like.
    pub pattern: Option<String>,
    /// Under a pattern ends are exclusive, unless this is set.
    pub inclusive_ends: bool,
    /// Each a start's and an end's, in place of the usual words.
    pub event_words: Vec<[String; 2]>,
    pub date_order: Option<DateOrder>,
    /// `None`: the rows must show it.
    pub row_order: Option<RowOrder>,
    pub weight: Weight,
    pub filters: Filters,
    pub extras: Extras,
    pub slowest_calls: Option<CallQuery>,
    /// The function whose slowest calls are set beside its typical ones.
    pub outliers: Option<String>,
    pub resources: Resources,
}

impl Options {
    /// Whether the result may name a track, so that the labels of each must be worked out.
    pub fn shows_tracks(&self) -> bool {
        !self.filters.rows_are_names() || self.shows_instants()
    }

    /// Whether a track can be walked before the end of its file. That end tells what the tracks
    /// are called, which call was the first, and when each track ran.
    pub fn allows_early_walk(&self) -> bool {
        let filters = &self.filters;
        let needs_whole_file = self.shows_tracks()
            || self.cpu_time
            || self.single_core
            || filters.selects_tracks()
            || filters.has_window()
            || filters.needs_category();
        self.resources.may_read_again && !needs_whole_file
    }

    /// Whether the result tells when calls ran, and not only for how long.
    pub fn shows_instants(&self) -> bool {
        self.extras.steps > 0 || self.extras.tracks || self.slowest_calls.is_some()
    }
}

/// How to read timestamps that come without a unit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    /// The power of ten from the timestamps to nanoseconds.
    pub exponent: Option<u32>,
    pub hertz: Option<NonZero<u64>>,
    pub wrap_bits: Option<u32>,
}

impl Clock {
    pub fn is_set(&self) -> bool {
        self.exponent.is_some() || self.hertz.is_some() || self.wrap_bits.is_some()
    }
}

/// What a column of a table, or a key of JSON lines, holds. It parses from its name, in any case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColumnRole {
    /// When an event happened, where a row is a start or an end.
    Time,
    /// Whether the row is a start or an end.
    Event,
    /// The function's name.
    Function,
    /// The thread's name or id.
    Thread,
    /// When a call started, where a row is a whole call.
    Start,
    /// When that call ended.
    End,
    /// How long that call lasted.
    Duration,
}

impl FromStr for ColumnRole {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(match text.trim().to_lowercase().as_str() {
            "time" => Self::Time,
            "event" => Self::Event,
            "function" => Self::Function,
            "thread" => Self::Thread,
            "start" => Self::Start,
            "end" => Self::End,
            "duration" => Self::Duration,
            _ => {
                let roles = "the roles are time, event, function, thread, start, end and duration";
                return Err(Error::usage(roles));
            }
        })
    }
}

/// What comes first in a date such as `01/02/2026`. It parses from `dmy`, `mdy` and `ymd`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DateOrder {
    /// Day, month, year.
    DayFirst,
    /// Month, day, year.
    MonthFirst,
    /// Year, month, day.
    YearFirst,
}

impl DateOrder {
    #[doc(hidden)]
    pub fn letters(self) -> &'static str {
        ["dmy", "mdy", "ymd"][self as usize]
    }
}

impl FromStr for DateOrder {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        [Self::DayFirst, Self::MonthFirst, Self::YearFirst]
            .into_iter()
            .find(|order| text.eq_ignore_ascii_case(order.letters()))
            .ok_or_else(|| Error::usage("the orders are dmy, mdy and ymd"))
    }
}

/// In which order the rows of a log or a table happened. It parses from `file` or `time`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RowOrder {
    /// As they stand. Where time steps back on a stack, another run begins.
    File,
    /// As their times say. They are all of one run.
    Time,
}

impl FromStr for RowOrder {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_lowercase().as_str() {
            "file" => Ok(Self::File),
            "time" => Ok(Self::Time),
            _ => Err(Error::usage("the orders are file and time")),
        }
    }
}

/// What counts as a span's own time, for `Analyzer::weight`. It parses
/// from `self` or `critical`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Weight {
    /// The time in which none of its children runs.
    #[default]
    SelfTime,
    /// Its time on the critical path.
    Critical,
}

impl FromStr for Weight {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_lowercase().as_str() {
            "self" => Ok(Self::SelfTime),
            "critical" => Ok(Self::Critical),
            _ => Err(Error::usage("the weights are self and critical")),
        }
    }
}

/// What a report needs beyond the flat figures. Nothing is gathered unless it is asked for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras {
    pub tree: bool,
    /// Past the limit on its paths, the tree is given up and the other figures stand.
    pub tree_is_optional: bool,
    pub pauses: bool,
    pub spread: bool,
    pub tracks: bool,
    /// How many steps of the stack walk to keep.
    pub steps: usize,
}

/// What a run may use. No result depends on these.
#[derive(Clone, Debug)]
pub struct Resources {
    /// `None`: one for each core.
    pub jobs: Option<NonZero<usize>>,
    pub memory: usize,
    pub block_size: usize,
    /// Off, the plain parsers read everything; tests compare the two.
    pub fast_paths: bool,
    /// The input can be read again, so tracks that seem to be in order are walked as they come.
    pub may_read_again: bool,
    pub progress: Progress,
}

impl Default for Resources {
    fn default() -> Self {
        Self {
            jobs: None,
            memory: 256 << 20,
            block_size: 256 << 10,
            fast_paths: true,
            may_read_again: false,
            progress: Progress::default(),
        }
    }
}

impl Resources {
    pub fn jobs(&self) -> usize {
        // Each thread holds a block and its events, and more than this many only wait their turn.
        const USEFUL: usize = 64;
        const MEMORY_PER_JOB: usize = 4 << 20;
        let jobs = self.jobs.or_else(|| std::thread::available_parallelism().ok());
        let useful = (self.memory / MEMORY_PER_JOB).clamp(4, USEFUL);
        jobs.map_or(1, NonZero::get).min(useful).min(super::threads::room())
    }
}
