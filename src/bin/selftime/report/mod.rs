//! The views, each as a table, CSV, Markdown or JSON.

pub(crate) mod callers;
pub(crate) mod calls;
mod cell;
pub(crate) mod columns;
pub(crate) mod diff;
mod document;
mod escape;
pub(crate) mod explain;
mod keys;
mod layout;
pub(crate) mod list;
mod means;
pub(crate) mod outliers;
pub(crate) mod shape;
mod sheet;
mod table;
pub(crate) mod threads;
pub(crate) mod top;
pub(crate) mod tree;

use std::io::{self, Write};

use selftime::Measure;

pub(crate) use self::cell::LONGEST_NAME;
use selftime_core::base::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Table,
    Json,
    Csv,
    Markdown,
    /// The classic answer, such as `[3, 4]`.
    List,
}

impl Format {
    pub const ALL: [Self; 5] = [Self::Table, Self::Json, Self::Csv, Self::Markdown, Self::List];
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

    /// A user's text for a line of prose that has `taken` columns besides.
    fn inline(&self, name: &str, taken: usize) -> String {
        if self.format == Format::Markdown {
            return escape::code_span(&text::fit(name, LONGEST_NAME));
        }
        let room = self.width.map_or(usize::MAX, |width| width.saturating_sub(taken));
        text::fit(&text::printable(name), room.clamp(8, LONGEST_NAME)).into()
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

/// Tells people where the times of a view are only a part of what was recorded.
fn write_what_counts(out: &mut dyn Write, measure: Measure) -> io::Result<()> {
    let part = match measure {
        Measure::CriticalPath => "the time on the critical path",
        Measure::CpuTime => "CPU time",
        Measure::GpuTime => "GPU time",
        _ => return Ok(()),
    };
    writeln!(out, "\nOnly {part} counts.")
}
