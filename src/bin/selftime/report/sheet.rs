//! Rows of typed cells, written as a table, CSV, Markdown or JSON objects.

use std::io::{self, Write};

use selftime::Unit;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

pub(super) use super::cell::Cell;
use super::cell::{LONGEST_NAME, heading, indent};
use super::keys::By;
use super::{Format, Style, escape, table};
use selftime_core::base::text;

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
        self.2.iter().try_for_each(|by| by.add_to(&mut map))?;
        map.end()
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
            _ => table::write(out, &keys, self.unit, style.width, &rows),
        }
    }

    fn write_csv<'a>(
        &self,
        out: &mut dyn Write,
        rows: impl Iterator<Item = Vec<Cell<'a>>>,
    ) -> io::Result<()> {
        let field = |cell: &Cell<'_>| match *cell {
            Cell::Name(text, _) | Cell::Word(text) => Ok(escape::csv_field(text)),
            Cell::AtMost(_) | Cell::Missing | Cell::Unknown => Ok(String::new()),
            number => serde_json::to_string(&number),
        };
        let mut line = |fields: Vec<String>| match fields.join(",").as_str() {
            // Readers skip a blank line.
            "" => writeln!(out, "\"\""),
            line => writeln!(out, "{line}"),
        };
        line(self.keys.iter().map(|key| escape::csv_field(key)).collect())?;
        for row in rows {
            line(row.iter().map(field).collect::<Result<_, _>>()?)?;
        }
        Ok(())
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
