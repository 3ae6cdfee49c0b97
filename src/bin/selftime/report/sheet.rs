//! Rows of typed cells, written as a table, CSV, Markdown or JSON objects.

use std::io::{self, Write};

use selftime::{Measure, Unit};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::keys::By;
use super::{Format, Style, escape, table};
use selftime_core::base::text;

const BAR_WIDTH: usize = 10;

/// What people read has no longer name, however much room there is.
pub(crate) const LONGEST_NAME: usize = 200;

/// Deeper paths say their depth in figures.
const DEEPEST_INDENT: usize = 24;

#[derive(Clone, Copy, Debug)]
pub(super) enum Cell<'a> {
    Time(u64),
    Count(u64),
    TimeChange(i128),
    CountChange(i128),
    Percent(f64),
    PercentChange(f64),
    Probability(f64),
    /// A percentage, drawn.
    Bar(f64),
    /// A user's text, and how deep in a tree it stands.
    Name(&'a str, usize),
    Word(&'static str),
    Missing,
    /// What no row of this input can know. People are not shown its column.
    Unknown,
}

impl Serialize for Cell<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Time(value) | Self::Count(value) => value.serialize(serializer),
            Self::TimeChange(value) | Self::CountChange(value) => value.serialize(serializer),
            Self::Percent(value) | Self::PercentChange(value) | Self::Bar(value) => {
                ((value * 100.0).round() / 100.0).serialize(serializer)
            }
            Self::Probability(value) => value.serialize(serializer),
            Self::Name(text, _) | Self::Word(text) => text.serialize(serializer),
            Self::Missing | Self::Unknown => serializer.serialize_none(),
        }
    }
}

fn bar(percent: f64) -> String {
    let eighths = (percent / 100.0 * (8 * BAR_WIDTH) as f64).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

fn indent(depth: usize, step: &str) -> String {
    let figure = if depth > DEEPEST_INDENT { format!("[{depth}] ") } else { String::new() };
    step.repeat(depth.min(DEEPEST_INDENT)) + &figure
}

impl<'a> Cell<'a> {
    /// An empty name is missing.
    pub fn optional_name(name: &'a str) -> Self {
        if name.is_empty() { Self::Missing } else { Self::Name(name, 0) }
    }

    /// This figure about calls, unless the measure does not know those.
    pub fn of_calls(self, measure: Measure) -> Self {
        if measure.has_calls() { self } else { Self::Unknown }
    }

    pub fn readable(self, unit: Unit) -> String {
        match self {
            Self::Time(time) => text::time(time, unit),
            Self::Count(count) => count.to_string(),
            Self::TimeChange(change) => text::signed(change, |time| text::time(time, unit)),
            Self::CountChange(change) => text::signed(change, |count| count.to_string()),
            Self::Percent(percent) => format!("{percent:.1}%"),
            Self::PercentChange(percent) => format!("{percent:+.1}%"),
            Self::Probability(chance) if chance < 0.001 => "<0.001".to_owned(),
            Self::Probability(chance) => format!("{chance:.3}"),
            Self::Bar(percent) => bar(percent),
            Self::Name(name, depth) => indent(depth, "  ") + &text::printable(name),
            Self::Word(word) => word.to_owned(),
            Self::Missing | Self::Unknown => "-".to_owned(),
        }
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Bar(_) | Self::Name(..) | Self::Word(_))
    }
}

pub(super) struct Sheet<'k> {
    pub keys: &'k [&'k str],
    pub unit: Unit,
}

/// A row as a JSON object.
pub(super) struct Object<'k, 'a>(&'k [&'k str], Vec<Cell<'a>>, Option<By<'a>>);

impl<'a> Object<'_, 'a> {
    pub fn with(self, by: Option<By<'a>>) -> Self {
        Self(self.0, self.1, by)
    }
}

impl Serialize for Object<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.0.iter().zip(&self.1).try_for_each(|(key, cell)| map.serialize_entry(key, cell))?;
        self.2.iter().try_for_each(|by| map.serialize_entry("by", by))?;
        map.end()
    }
}

/// The CSV writer's own conversion hides that a pipe was closed.
fn keeping_kind(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

pub(super) fn heading(key: &str) -> String {
    match key {
        "bar" | "verdict" => String::new(),
        "percent" | "percent_change" => "%".to_owned(),
        _ if key.starts_with("arg:") => text::printable(key).into(),
        _ => key.replace('_', " "),
    }
}

impl<'k> Sheet<'k> {
    pub fn object<'a>(&self, cells: Vec<Cell<'a>>) -> Object<'k, 'a> {
        Object(self.keys, cells, None)
    }

    /// In any format but JSON, where rows are part of a larger document.
    pub fn write<'a>(
        &self,
        out: &mut dyn Write,
        style: Style,
        rows: impl Iterator<Item = Vec<Cell<'a>>>,
    ) -> io::Result<()> {
        if style.format == Format::Csv {
            return self.write_csv(out, rows);
        }
        let (mut keys, mut rows) = (self.keys.to_vec(), rows.collect::<Vec<_>>());
        while let Some(column) =
            rows.first().and_then(|row| row.iter().position(|it| matches!(it, Cell::Unknown)))
        {
            keys.remove(column);
            for row in &mut rows {
                row.remove(column);
            }
        }
        let sheet = Sheet { keys: &keys, ..*self };
        match style.format {
            Format::Markdown => sheet.write_markdown(out, &rows),
            _ => table::write(out, &sheet, style.width, &rows),
        }
    }

    fn write_csv<'a>(
        &self,
        out: &mut dyn Write,
        rows: impl Iterator<Item = Vec<Cell<'a>>>,
    ) -> io::Result<()> {
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(out);
        writer
            .write_record(self.keys.iter().map(|key| escape::csv_cell(key).into_owned()))
            .map_err(keeping_kind)?;
        for row in rows {
            let names: Vec<_> = row
                .iter()
                .map(|cell| {
                    if let Cell::Name(name, _) = cell { escape::csv_cell(name) } else { "".into() }
                })
                .collect();
            let cells = row.iter().zip(&names).map(|(&cell, name)| {
                if let Cell::Name(..) = cell { Cell::Name(name, 0) } else { cell }
            });
            writer.serialize(cells.collect::<Vec<_>>()).map_err(keeping_kind)?;
        }
        writer.flush()
    }

    fn write_markdown(&self, out: &mut dyn Write, rows: &[Vec<Cell<'_>>]) -> io::Result<()> {
        let mut line = |cells: Vec<String>| writeln!(out, "| {} |", cells.join(" | "));
        let is_text = |column: usize| rows.iter().any(|row| row[column].is_text());
        let heading =
            |key: &&str| if key.starts_with("arg:") { escape::markdown(key) } else { heading(key) };
        line(self.keys.iter().map(heading).collect())?;
        line(
            (0..self.keys.len())
                .map(|column| if is_text(column) { "---" } else { "---:" }.to_owned())
                .collect(),
        )?;
        rows.iter().try_for_each(|row| out.write_all(self.markdown_row(row).as_bytes()))
    }

    /// With its line break.
    pub fn markdown_row(&self, row: &[Cell<'_>]) -> String {
        let written = |cell: &Cell<'_>| match *cell {
            Cell::Name(name, depth) => {
                indent(depth, "&emsp;") + &escape::markdown(&text::fit(name, LONGEST_NAME))
            }
            _ => cell.readable(self.unit).replace('<', "&lt;"),
        };
        format!("| {} |\n", row.iter().map(written).collect::<Vec<_>>().join(" | "))
    }
}
