//! Finds the tables that have no usual header at their top: one below a long banner, one without a
//! header, and a logic analyser's.

use super::cells::Cells;
use super::columns::Columns;
use super::header::{DELIMITERS, Header};
use crate::Head;
use crate::logs::table::{Layout, MOST_PINS, Shape, Vocabulary};
use crate::scan::dates::is_date;
use crate::scan::lines::{Line, whole_lines};
use selftime_core::base::options::{ColumnRole, Options};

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
    let (mut cells, mut lines_above) = (None, 0);
    while let Some(line @ Line { start, .. }) = lines.next_line() {
        if line.text().contains(&delimiter) {
            let cells = cells.get_or_insert_with(|| Cells::new(delimiter));
            cells.for_each_row(line.text(), true, |row, _| {
                let cells = row.all_cells().map(|it| String::from_utf8_lossy(it).into()).collect();
                found.push(Candidate { start, end: lines.offset(), lines_above, cells });
                false
            });
        }
        lines_above += u64::from(!line.is_blank());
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
    /// Whether each of the row's two telling cells is as it should be: its times, or its time and
    /// its event.
    fn fit(&self, row: &Candidate, layout: &Layout) -> [bool; 2] {
        let cell = |index: usize| row.cells.get(index).map_or("", |cell| cell);
        let [first, second] = layout.shape.time_columns().map(|it| is_time(cell(it.index)));
        match layout.shape {
            Shape::Events { event, .. } => [first, self.vocabulary.has(cell(event).as_bytes())],
            _ => [first, second],
        }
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
            !(has_numbers && self.fit(row, layout).contains(&true))
                && witnesses.iter().any(|it| self.fit(it, layout) == [true; 2])
        };
        let table = columns.layout().filter(is_table).map(|layout| (layout, Vec::new()));
        let (layout, pins) = table.or_else(|| with_pins(&columns, below))?;
        let (delimiter, end, skipped) = (self.delimiter, row.end, row.lines_above);
        Some(Header { delimiter, end, layout, pins, skipped })
    }

    /// Without a header, the columns are called by their numbers.
    fn first_row(&self, at: usize) -> Option<Header> {
        let (row, mapped) = (&self.rows[at], &self.options.column_names);
        let count = Some(row.cells.len()).filter(|_| !mapped.is_empty())?;
        let names: Vec<_> = (1..=count).map(|number| number.to_string()).collect();
        let columns = Columns::new(&names, mapped);
        // A damaged first row must be reported, not skipped as a line of a banner.
        let is_damaged_row = |it: &Candidate, layout: &Layout| {
            it.cells.len() == count && self.fit(it, layout).contains(&true)
        };
        let is_first = |layout: &Layout| {
            let next_fits = self.rows.get(at + 1).is_some_and(|it| is_damaged_row(it, layout));
            self.fit(row, layout) == [true; 2] || (is_damaged_row(row, layout) && next_fits)
        };
        let (layout, pins) = match columns.layout() {
            Some(layout) => (Some(layout).filter(is_first)?, Vec::new()),
            None => with_pins(&columns, &self.rows[at..=at])?,
        };
        let (delimiter, end, skipped) = (self.delimiter, row.start, row.lines_above);
        Some(Header { delimiter, end, layout, pins, skipped })
    }
}

/// The columns that hold levels, if most beside the time do so in most `rows`.
fn with_pins(columns: &Columns<'_>, rows: &[Candidate]) -> Option<(Layout, Vec<usize>)> {
    let layout = columns.layout_of_pins()?;
    let time = layout.shape.time_columns()[0].index;
    let mostly = |column: usize, test: fn(&str) -> bool| {
        let cells = rows.iter().filter_map(|row| row.cells.get(column));
        2 * cells.filter(|cell| test(cell)).count() > rows.len()
    };
    let others = (0..layout.names.len()).filter(|&it| it != time && !layout.names[it].is_empty());
    let (pins, rest): (Vec<_>, Vec<_>) =
        others.partition(|&column| mostly(column, |cell| cell == "0" || cell == "1"));
    let is_analysers = mostly(time, is_time) && (rest.len() + 1..=MOST_PINS).contains(&pins.len());
    is_analysers.then_some((layout, pins))
}
