//! The one filter vocabulary of every view and export.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use regex::Regex;

use crate::base::error::{Error, Result};
use crate::base::identity::Identity;
use crate::base::matches::Matches;
use crate::base::message::Setting;
use crate::base::symbols::Symbolizer;
use crate::base::time::Amount;

#[derive(Clone, Debug, Default)]
pub struct Filters {
    pub threads: Vec<String>,
    pub processes: Vec<String>,
    pub categories: Vec<String>,
    pub trace_ids: Vec<SpanTraceId>,
    pub since: Option<Amount>,
    pub until: Option<Amount>,
    pub focus: Vec<Regex>,
    pub hide: Vec<Regex>,
    /// They choose the rows to list, and change no figure.
    pub only: Vec<Regex>,
    pub renames: Vec<(Regex, String)>,
    /// What a row is. Empty: a name.
    pub by: Vec<Key>,
    /// It comes first: all the others see functions, not addresses.
    pub symbols: Symbolizer,
    /// Only a device's time counts, for the calls that launched its work.
    pub gpu: bool,
}

/// The id of a distributed trace, its high half first. It prints as OpenTelemetry spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpanTraceId(pub [u64; 2]);

impl From<u128> for SpanTraceId {
    fn from(id: u128) -> Self {
        Self([(id >> 64) as u64, id as u64])
    }
}

impl fmt::Display for SpanTraceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}{:016x}", self.0[0], self.0[1])
    }
}

/// How many `--by arg:KEY` there may be.
pub const MOST_ARGUMENTS: usize = 3;

/// One part of a row's label, for `Analyzer::group_by`. It prints as,
/// and parses from, `name`, `category`, `thread`, `process`, `service`, `file`, `line` or `arg:KEY`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Key {
    /// The function. Those that only share a name are told apart where the input tells their places.
    Name,
    /// The event's category.
    Category,
    /// The thread's name, or else its id.
    Thread,
    /// The process's name, or else its id.
    Process,
    /// The input that holds the call.
    File,
    /// The value of the event's argument of this name.
    Argument(String),
    /// The service that a distributed span comes from.
    Service,
    /// The source line that was running, as `a.py:3`. Only some profilers record it.
    Line,
}

impl FromStr for Key {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let argument = text.strip_prefix("arg:").filter(|key| !key.is_empty());
        let mut keys = [
            Self::Name,
            Self::Category,
            Self::Thread,
            Self::Process,
            Self::Service,
            Self::File,
            Self::Line,
        ]
        .into_iter();
        argument
            .map(|key| Self::Argument(key.to_owned()))
            .or_else(|| keys.find(|key| key.to_string() == text))
            .ok_or_else(|| {
                Error::usage(
                    "the keys are name, category, thread, process, service, file, line and arg:KEY",
                )
            })
    }
}

impl Key {
    /// Whether each event brings the value along, as opposed to its track or file.
    #[doc(hidden)]
    pub fn is_event_field(&self) -> bool {
        matches!(self, Self::Category | Self::Argument(_))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Name => "name",
            Self::Category => "category",
            Self::Thread => "thread",
            Self::Process => "process",
            Self::Service => "service",
            Self::File => "file",
            Self::Line => "line",
            Self::Argument(key) => return write!(f, "arg:{key}"),
        })
    }
}

impl Filters {
    pub fn has_window(&self) -> bool {
        self.since.is_some() || self.until.is_some()
    }

    pub fn selects_tracks(&self) -> bool {
        !self.threads.is_empty() || !self.processes.is_empty()
    }

    pub fn matches_names(&self) -> bool {
        let rewrites = !self.renames.is_empty() || self.symbols.file.is_some();
        !self.focus.is_empty() || !self.hide.is_empty() || rewrites || self.needs_category()
    }

    /// Whether each symbol ends with its call's category, after the values for grouping.
    pub fn needs_category(&self) -> bool {
        self.gpu || !self.categories.is_empty()
    }

    /// An event may have several, with commas between them.
    pub fn keeps_category(&self, category: &str, matches: &mut Matches) -> bool {
        let own = || category.split(',').map(str::trim);
        own().for_each(|one| {
            matches.offer_for(Setting::Category, &self.categories, || one.to_owned())
        });
        self.categories.is_empty()
            || matches.any(Setting::Category, &self.categories, |it| {
                it == category || own().any(|one| one == it)
            })
    }

    pub fn rows_are_names(&self) -> bool {
        self.by.iter().all(|key| *key == Key::Name)
    }

    /// `--by`, spelled the one way in which profiles record it.
    pub fn grouping(&self) -> String {
        if self.rows_are_names() {
            return Key::Name.to_string();
        }
        self.by.iter().map(|key| key.to_string()).collect::<Vec<_>>().join(",")
    }

    /// A function that is renamed loses its place, and so merges with all others of its new name.
    pub fn rename<'a>(&self, name: &'a str, matches: &mut Matches) -> Cow<'a, str> {
        let mut name = Cow::Borrowed(name);
        for (pattern, replacement) in &self.renames {
            let label = Identity::placed(&name)
                .map_or(Some(Cow::Borrowed(&*name)), |it| it.label_matching(pattern));
            let Some(label) = label else { continue };
            if let Cow::Owned(changed) = pattern.replace_all(&label, replacement.as_str()) {
                matches.record(Setting::Rename, pattern, true);
                name = Cow::Owned(changed);
            }
        }
        name
    }
}
