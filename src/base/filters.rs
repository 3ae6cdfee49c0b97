//! The one filter vocabulary of every view and export.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use regex::Regex;

use crate::base::time::Amount;

#[derive(Clone, Debug, Default)]
pub(crate) struct Filters {
    pub threads: Vec<Watched<String>>,
    pub processes: Vec<Watched<String>>,
    pub since: Option<Amount>,
    pub until: Option<Amount>,
    pub focus: Vec<Watched<Regex>>,
    pub hide: Vec<Watched<Regex>>,
    pub renames: Vec<(Watched<Regex>, String)>,
    /// What a row is. Empty: a name.
    pub by: Vec<Watched<Key>>,
}

/// How many `--by arg:KEY` there may be.
pub(crate) const MOST_ARGUMENTS: usize = 3;

/// One part of a row's label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Key {
    Name,
    Category,
    Thread,
    Process,
    File,
    Argument(String),
}

impl Key {
    /// Whether each event brings the value along, as opposed to its track or file.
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
            Self::File => "file",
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
        !self.focus.is_empty() || !self.hide.is_empty() || !self.renames.is_empty()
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

    /// The keys whose values follow the name in a symbol, in that order.
    pub fn event_fields(&self) -> impl Iterator<Item = &Key> {
        self.by.iter().map(|key| &**key).filter(|key| key.is_event_field())
    }

    pub fn rename<'a>(&self, name: &'a str) -> Cow<'a, str> {
        let mut name = Cow::Borrowed(name);
        for (pattern, replacement) in &self.renames {
            if let Cow::Owned(changed) = pattern.replace_all(&name, replacement.as_str()) {
                pattern.matched(true);
                name = Cow::Owned(changed);
            }
        }
        name
    }

    /// Makes `--thread` and `--process` forget what they have matched.
    pub fn forget_tracks(&self) {
        for one in self.threads.iter().chain(&self.processes) {
            one.has_matched.store(false, Ordering::Relaxed);
        }
    }

    pub fn unmatched_tracks(&self) -> Vec<String> {
        [list("--thread", &self.threads), list("--process", &self.processes)].concat()
    }

    /// The filters that nothing analysed so far has matched, as they were typed.
    pub fn unmatched(&self) -> Vec<String> {
        [
            self.unmatched_tracks(),
            list("--focus", &self.focus),
            list("--hide", &self.hide),
            list("--rename", self.renames.iter().map(|(pattern, _)| pattern)),
            list("--by", self.by.iter().filter(|key| key.is_event_field())),
        ]
        .concat()
    }
}

/// Those of `all` that have not matched.
fn list<'a, T: fmt::Display + 'a>(
    option: &str,
    all: impl IntoIterator<Item = &'a Watched<T>>,
) -> Vec<String> {
    let unmatched = all.into_iter().filter(|one| !one.has_matched.load(Ordering::Relaxed));
    unmatched.map(|one| format!("{option} {}", one.value)).collect()
}

/// A filter's value that remembers, across its clones, whether anything has matched it.
#[derive(Clone, Debug)]
pub(crate) struct Watched<T> {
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
