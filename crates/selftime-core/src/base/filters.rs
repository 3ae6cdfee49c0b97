//! The one filter vocabulary of every view and export.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use regex::Regex;

use crate::base::choices::Choices;
use crate::base::error::{Error, Result};
use crate::base::identity::Identity;
use crate::base::message::Setting;
use crate::base::names::Shared;
use crate::base::symbols::Symbolizer;
use crate::base::time::Amount;

#[derive(Clone, Debug, Default)]
pub struct Filters {
    pub threads: Vec<Watched<String>>,
    pub processes: Vec<Watched<String>>,
    pub categories: Vec<Watched<String>>,
    pub trace_ids: Vec<Watched<SpanTraceId>>,
    pub since: Option<Amount>,
    pub until: Option<Amount>,
    pub focus: Vec<Watched<Regex>>,
    pub hide: Vec<Watched<Regex>>,
    /// They choose the rows to list, and change no figure.
    pub only: Vec<Watched<Regex>>,
    pub renames: Vec<(Watched<Regex>, String)>,
    /// What a row is. Empty: a name.
    pub by: Vec<Watched<Key>>,
    /// It comes first: all the others see functions, not addresses.
    pub symbols: Symbolizer,
    /// Only a device's time counts, for the calls that launched its work.
    pub gpu: bool,
    pub choices: Shared<Choices>,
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
    pub fn keeps_category(&self, category: &str) -> bool {
        let own = || category.split(',').map(str::trim);
        own().for_each(|one| self.offer(Setting::Category, &self.categories, || one.to_owned()));
        self.categories.is_empty()
            || Watched::any(&self.categories, |it| it == category || own().any(|one| one == it))
    }

    /// Notes something that the `wanted` values could name, while one of them has matched nothing.
    pub fn offer(&self, setting: Setting, wanted: &[Watched<String>], choice: impl Fn() -> String) {
        if wanted.iter().any(|one| !one.has_matched.load(Ordering::Relaxed)) {
            self.choices.lock().offer(setting, &choice());
        }
    }

    pub fn rows_are_names(&self) -> bool {
        self.by.iter().all(|key| **key == Key::Name)
    }

    /// `--by`, spelled the one way in which profiles record it.
    pub fn grouping(&self) -> String {
        if self.rows_are_names() {
            return Key::Name.to_string();
        }
        self.by.iter().map(|key| key.to_string()).collect::<Vec<_>>().join(",")
    }

    /// A function that is renamed loses its place, and so merges with all others of its new name.
    pub fn rename<'a>(&self, name: &'a str) -> Cow<'a, str> {
        let mut name = Cow::Borrowed(name);
        for (pattern, replacement) in &self.renames {
            let label = Identity::placed(&name)
                .map_or(Some(Cow::Borrowed(&*name)), |it| it.label_matching(pattern));
            let Some(label) = label else { continue };
            if let Cow::Owned(changed) = pattern.replace_all(&label, replacement.as_str()) {
                pattern.matched(true);
                name = Cow::Owned(changed);
            }
        }
        name
    }

    /// A copy in which nothing has matched yet, for one analysis.
    pub fn unused(&self) -> Self {
        fn renew<'a, T: 'a>(all: impl IntoIterator<Item = &'a mut Watched<T>>) {
            all.into_iter().for_each(|one| one.has_matched = Arc::default());
        }
        let mut copy = Self { symbols: self.symbols.unused(), ..self.clone() };
        renew(copy.threads.iter_mut().chain(&mut copy.processes));
        renew(copy.focus.iter_mut().chain(&mut copy.hide).chain(&mut copy.only));
        renew(copy.renames.iter_mut().map(|(pattern, _)| pattern));
        renew(&mut copy.by);
        renew(&mut copy.trace_ids);
        renew(&mut copy.categories);
        copy.choices = Shared::default();
        copy
    }

    /// Whether each filter that can miss has matched so far.
    pub fn matches(&self) -> Matches {
        fn list<'a, T: fmt::Display + 'a>(
            setting: Setting,
            all: impl IntoIterator<Item = &'a Watched<T>>,
        ) -> impl Iterator<Item = ((Setting, String), bool)> {
            all.into_iter().map(move |one| {
                ((setting, one.value.to_string()), one.has_matched.load(Ordering::Relaxed))
            })
        }
        let all = list(Setting::Thread, &self.threads)
            .chain(list(Setting::Process, &self.processes))
            .chain(list(Setting::Category, &self.categories))
            .chain(list(Setting::TraceId, &self.trace_ids))
            .chain(list(Setting::Focus, &self.focus))
            .chain(list(Setting::Only, &self.only))
            .chain(list(Setting::Hide, &self.hide))
            .chain(list(Setting::Rename, self.renames.iter().map(|(pattern, _)| pattern)))
            .chain(list(Setting::GroupBy, self.by.iter().filter(|key| key.is_event_field())));
        let mut matches = Matches::default();
        matches.merge(all);
        matches
    }
}

/// The filters of an analysis, each with its value, and whether it has matched anything.
#[derive(Clone, Debug, Default)]
pub struct Matches(pub BTreeMap<(Setting, String), bool>);

impl Matches {
    pub fn merge(&mut self, other: impl IntoIterator<Item = ((Setting, String), bool)>) {
        for (filter, has_matched) in other {
            *self.0.entry(filter).or_default() |= has_matched;
        }
    }

    pub fn unmatched(&self) -> impl Iterator<Item = (Setting, &str)> {
        let unmatched = self.0.iter().filter(|(_, has_matched)| !**has_matched);
        unmatched.map(|((setting, value), _)| (*setting, value.as_str()))
    }
}

/// A filter's value that remembers, across its clones, whether anything has matched it.
#[derive(Clone, Debug)]
pub struct Watched<T> {
    value: T,
    has_matched: Arc<AtomicBool>,
}

impl<T> Watched<T> {
    pub fn new(value: T) -> Self {
        Self { value, has_matched: Arc::default() }
    }

    /// Passes `is_match` through.
    pub fn matched(&self, is_match: bool) -> bool {
        if is_match {
            self.has_matched.store(true, Ordering::Relaxed);
        }
        is_match
    }

    /// Whether `test` holds for any of `all`. It tries each, so that each learns of its match.
    pub fn any(all: &[Self], test: impl Fn(&T) -> bool) -> bool {
        all.iter().filter(|one| one.matched(test(one))).count() > 0
    }
}

impl<T> Deref for Watched<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}
