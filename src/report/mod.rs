//! Profiles to tables, pictures and files. A report sees nothing but the profile.

pub(crate) mod callers;
pub(crate) mod columns;
pub(crate) mod compare;
mod document;
mod edges;
pub(crate) mod explain;
pub(crate) mod export;
mod inverted;
pub(crate) mod list;
mod replay;
mod sheet;
pub(crate) mod text;
pub(crate) mod top;
pub(crate) mod tree;

use std::io;

use crate::base::error::Error;
use crate::profile::Profile;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// For reading
    Table,
    /// Exact figures, for programs
    Json,
    /// Exact figures, for spreadsheets
    Csv,
    /// For a pull request or a wiki
    #[value(alias = "md")]
    Markdown,
    /// The classic answer, such as [3, 4]
    List,
}

/// How to print.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    pub format: Format,
    /// The most rows, as the user has asked; 0 is no limit.
    pub limit: Option<usize>,
    /// The columns of the terminal, if there is one to fit.
    pub width: Option<usize>,
}

impl Style {
    fn is_for_people(&self) -> bool {
        matches!(self.format, Format::Table | Format::Markdown)
    }

    /// People get `usual` rows and programs all of them, unless a limit is asked for.
    fn rows(&self, usual: usize) -> usize {
        match self.limit {
            None if self.is_for_people() => usual,
            None | Some(0) => usize::MAX,
            Some(limit) => limit,
        }
    }
}

/// Why a report stops.
#[derive(Debug)]
pub(crate) enum Failure {
    Refused(Error),
    Unwritable(io::Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Unwritable(error)
    }
}

pub(crate) type Written = Result<(), Failure>;

/// One line for each kind of problem.
pub(crate) fn warnings(profile: &Profile) -> Vec<String> {
    let lines = profile.problems().iter().map(|problem| {
        let time = problem
            .time
            .map(|time| format!(", affecting {}", text::time_with_unit(time, profile.unit)));
        format!(
            "{} ({} {}{}, first in {} at {}): {}",
            problem.kind,
            problem.count,
            if problem.count == 1 { "time" } else { "times" },
            time.unwrap_or_default(),
            problem.file,
            problem.position,
            problem.description()
        )
    });
    lines.collect()
}
