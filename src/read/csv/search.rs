//! Finds the tables that have no usual header at their top: one below a long banner, one without a
//! header, and a logic analyser's.

use super::cells::Cells;
use super::columns::Columns;
use super::header::{DELIMITERS, Header};
use crate::base::options::{ColumnRole, Options};
use crate::read::Head;
use crate::read::dates::is_date;
use crate::read::lines::{Line, whole_lines};
use crate::read::table::{Layout, MOST_PINS, Shape, Vocabulary};

/// So many rows must bear a header out, if there are as many.
const WITNESSES: usize = 8;

/// A line on its own, since a stray quote in a banner must not swallow what follows.
struct Candidate {
    start: usize,
    /// After its line break.
    end: usize,
    lines_above: u64,
    cells: Vec<String>,
}

fn candidates(head: &Head<'_>, delimiter: u8) -> Vec<Candidate> {
    let (mut lines, mut found) = (whole_lines(head.bytes, head.is_all), Vec::new());
    let (mut cells, mut lines_above) = (Cells::new(delimiter), 0);
    while let Some(line @ Line { start, .. }) = lines.next_line() {
        if line.text().contains(&delimiter) {
            cells.for_each_row(line.text(), true, |row, _| {
                let cells = row.all_cells().map(|it| String::from_utf8_lossy(it).into()).collect();
                found.push(Candidate { start, end: lines.offset(), lines_above, cells });
                false
            });
        }
        lines_above += u64::from(!line.text().trim_ascii().is_empty());
    }
    found
}

fn is_time(cell: &str) -> bool {
    cell.trim_start_matches(['-', '+', '.']).starts_with(|it: char| it.is_ascii_digit())
        || is_date(cell.as_bytes())
}

struct Search<'a> {
    options: &'a Options,
    delimiter: u8,
    vocabulary: Vocabulary,
    rows: Vec<Candidate>,
}

pub(super) fn further(head: &Head<'_>) -> Option<Header> {
    let searches = DELIMITERS.map(|delimiter| Search {
        options: head.options,
        delimiter,
        vocabulary: Vocabulary::widest(head.options),
        rows: candidates(head, delimiter),
    });
    let found = searches.iter().filter_map(|search| {
        (0..search.rows.len()).find_map(|at| search.header(at).or_else(|| search.first_row(at)))
    });
    found.min_by_key(|header| header.end)
}

impl Search<'_> {
    fn is_data(&self, row: &Candidate, layout: &Layout) -> bool {
        let cell = |index: usize| row.cells.get(index).map_or("", |cell| cell);
        let has_event = match layout.shape {
            Shape::Events { event, .. } => self.vocabulary.has(cell(event).as_bytes()),
            _ => true,
        };
        has_event && layout.shape.time_columns().iter().all(|it| is_time(cell(it.index)))
    }

    /// The user's roles, with each column that is given by its number called as in `names`.
    fn mapped(&self, names: &[String]) -> Vec<(ColumnRole, String)> {
        let name = |given: &String| names.get(given.trim().parse::<usize>().ok()?.checked_sub(1)?);
        let mapped = self.options.column_names.iter();
        mapped.map(|(role, given)| (*role, name(given).unwrap_or(given).clone())).collect()
    }

    fn header(&self, at: usize) -> Option<Header> {
        let (row, below) = (&self.rows[at], &self.rows[at + 1..]);
        let below = &below[..below.len().min(WITNESSES)];
        let is_as_wide = |it: &Candidate| it.cells.len() >= row.cells.len();
        if row.cells.iter().any(|cell| is_time(cell) && !cell.contains(char::is_alphabetic))
            || !below.iter().any(is_as_wide)
        {
            return None;
        }
        let mapped = self.mapped(&row.cells);
        let columns = Columns::new(&row.cells, &mapped);
        // Numbers fit any line, so the very next one has to be a row.
        let has_numbers = mapped != self.options.column_names;
        let witnesses = if has_numbers { &below[..1] } else { below };
        let is_table = |layout: &Layout| {
            let time = &row.cells[layout.shape.time_columns()[0].index];
            !(has_numbers && time.contains(|it: char| it.is_ascii_digit()))
                && witnesses.iter().any(|it| self.is_data(it, layout))
        };
        let table = columns.layout().filter(is_table);
        let has_pins = table.is_none();
        let layout =
            table.or_else(|| columns.layout_of_pins().filter(|it| are_levels(below, it)))?;
        let (delimiter, end, skipped) = (self.delimiter, row.end, row.lines_above);
        Some(Header { delimiter, end, layout, has_pins, skipped })
    }

    /// Without a header, the columns are called by their numbers.
    fn first_row(&self, at: usize) -> Option<Header> {
        let (row, mapped) = (&self.rows[at], &self.options.column_names);
        let count = Some(row.cells.len()).filter(|_| !mapped.is_empty())?;
        let names: Vec<_> = (1..=count).map(|number| number.to_string()).collect();
        let layout = Columns::new(&names, mapped).layout().filter(|it| self.is_data(row, it))?;
        let (delimiter, end, skipped) = (self.delimiter, row.start, row.lines_above);
        Some(Header { delimiter, end, layout, has_pins: false, skipped })
    }
}

/// Whether most `rows` are a time and nothing but levels.
fn are_levels(rows: &[Candidate], layout: &Layout) -> bool {
    let time = layout.shape.time_columns()[0].index;
    let fits = |(column, cell): (usize, &String)| match column == time {
        true => is_time(cell),
        false => cell == "0" || cell == "1",
    };
    let is_sample = |row: &&Candidate| {
        row.cells.len() == layout.names.len() && row.cells.iter().enumerate().all(fits)
    };
    layout.names.len() <= 1 + MOST_PINS
        && layout.names.iter().all(|name| !name.is_empty())
        && 2 * rows.iter().filter(is_sample).count() > rows.len()
}
