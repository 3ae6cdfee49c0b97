//! A sheet as a table for a terminal. Each row keeps to one line: names are shortened, and where
//! that is not enough, columns give way.

use std::io::{self, Write};

use anstyle::Style as Look;
use selftime::Unit;
use unicode_width::UnicodeWidthStr;

use super::cell::{Cell, LONGEST_NAME, heading};
use selftime_core::base::text;

const GAP: usize = 2;

/// Names are not shortened below this while a bar takes room.
const USUAL_NAME: usize = 24;

/// Below this a name says too little, so columns of figures give way instead.
const NARROWEST_NAME: usize = 12;

struct Column<'k> {
    key: &'k str,
    /// The heading, and then the rows.
    texts: Vec<String>,
    is_text: bool,
    has_names: bool,
    width: usize,
}

impl Column<'_> {
    fn width_with(&self, longest_name: usize) -> usize {
        if self.has_names { self.width.min(longest_name) } else { self.width }
    }

    /// A name keeps its indent, as far as that leaves it room.
    fn shortened(&self, line: usize, width: usize) -> String {
        let text = &self.texts[line];
        if text.width() <= width {
            return text.clone();
        }
        let (indent, name) = text.split_at(text.len() - text.trim_start_matches(' ').len());
        let indent = &indent[..indent.len().min(width.saturating_sub(NARROWEST_NAME))];
        format!("{indent}{}", text::fit(name, width - indent.len()))
    }
}

fn line_width(columns: &[Column<'_>], longest_name: usize) -> usize {
    let widths = columns.iter().map(|column| column.width_with(longest_name) + GAP);
    widths.sum::<usize>().saturating_sub(GAP)
}

/// Removes columns until the rest fit, and gives the headings of those that held figures.
/// Names need `indent` more for the levels of a tree.
fn make_room(columns: &mut Vec<Column<'_>>, width: usize, indent: usize) -> Vec<String> {
    if line_width(columns, USUAL_NAME) > width {
        columns.retain(|column| column.key != "bar");
    }
    let mut removed = Vec::new();
    while line_width(columns, NARROWEST_NAME + indent.min(width / 4)) > width
        && let Some(last @ 1..) = columns.iter().rposition(|column| !column.is_text)
    {
        removed.insert(0, columns.remove(last).key.replace('_', " "));
    }
    removed
}

pub(super) fn write(
    out: &mut dyn Write,
    keys: &[&str],
    unit: Unit,
    width: Option<usize>,
    rows: &[Vec<Cell<'_>>],
) -> io::Result<()> {
    let column = |(index, &key): (usize, &_)| {
        let cells = || rows.iter().map(|row| row[index]);
        let texts = cells().map(|cell| cell.readable(unit));
        let texts: Vec<_> = [heading(key)].into_iter().chain(texts).collect();
        Column {
            key,
            is_text: cells().any(Cell::is_text) || index + 1 == keys.len() && rows.is_empty(),
            has_names: cells().any(|cell| matches!(cell, Cell::Name(..))),
            width: texts.iter().map(|text| text.width()).max().unwrap_or(0),
            texts,
        }
    };
    let mut columns: Vec<_> = keys.iter().enumerate().map(column).collect();
    let width = width.unwrap_or(usize::MAX);
    let indent = |cell: &Cell<'_>| if let Cell::Name(_, depth) = cell { 2 * depth } else { 0 };
    let removed =
        make_room(&mut columns, width, rows.iter().flatten().map(indent).max().unwrap_or(0));
    let fits = |&longest: &usize| line_width(&columns, longest) <= width;
    let longest_name = (NARROWEST_NAME..=LONGEST_NAME).rev().find(fits).unwrap_or(NARROWEST_NAME);

    for line in 0..=rows.len() {
        let mut written = String::new();
        for (index, column) in columns.iter().enumerate() {
            let width = column.width_with(longest_name);
            let text = column.shortened(line, width);
            let padding = " ".repeat(width.saturating_sub(text.width()));
            let is_last = index + 1 == columns.len();
            written += &match (column.is_text, is_last) {
                (true, true) => text,
                (true, false) => text + &padding,
                (false, _) => padding + &text,
            };
            written += &" ".repeat(if is_last { 0 } else { GAP });
        }
        let look = if line == 0 { Look::new().bold() } else { Look::new() };
        writeln!(out, "{look}{written}{look:#}")?;
    }
    if !removed.is_empty() {
        writeln!(out, "\nNo room for {}; --format csv has all.", removed.join(", "))?;
    }
    Ok(())
}
