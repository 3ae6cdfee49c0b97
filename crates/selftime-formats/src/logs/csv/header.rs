//! Finds the header of a table.

use super::cells::Cells;
use super::columns::Columns;
use crate::Head;
use crate::logs::table::Layout;
use selftime_core::base::error::{Error, ErrorKind, quoted};
use selftime_core::base::message::{Setting, message};

pub(super) const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];

/// A title and the like may stand above the header.
const MOST_ROWS_ABOVE: usize = 30;
const MOST_BYTES: usize = 16 << 10;

/// A function and two times, or a time and an event.
const FEWEST_COLUMNS: usize = 3;

pub(super) struct Header {
    pub delimiter: u8,
    /// The offset after its line break.
    pub end: usize,
    pub layout: Layout,
    /// Of a logic analyser's table: the columns that hold levels.
    pub pins: Vec<usize>,
    /// The lines above it that a note is to count.
    pub skipped: u64,
}

/// A row that may be the header.
struct Candidate {
    delimiter: u8,
    rows_above: usize,
    end: usize,
    cells: Vec<String>,
}

/// The first rows under each delimiter.
fn candidates(head: &Head<'_>) -> Vec<Candidate> {
    let mut found = Vec::new();
    for delimiter in DELIMITERS {
        let mut rows_above = 0;
        Cells::new(delimiter).for_each_row(head.bytes, head.is_all, |row, end| {
            if row.cells.len() >= FEWEST_COLUMNS && end <= MOST_BYTES {
                let cells = row.all_cells().map(|cell| String::from_utf8_lossy(cell).into_owned());
                found.push(Candidate { delimiter, rows_above, end, cells: cells.collect() });
            }
            rows_above += 1;
            rows_above < MOST_ROWS_ABOVE
        });
    }
    found
}

impl Header {
    /// A header with a table's names, among the first rows.
    pub fn find(head: &Head<'_>) -> Option<Self> {
        let rows = candidates(head);
        rows.iter().enumerate().find_map(|(index, &Candidate { delimiter, end, ref cells, .. })| {
            let layout = Columns::new(cells, &head.options.column_names).layout()?;
            // A title needs no note, but a capture may begin with the rows of an earlier boot.
            let is_like_row = |row: &&Candidate| {
                let is_filled = row.cells.iter().all(|cell| !cell.is_empty());
                row.delimiter == delimiter && row.cells.len() == cells.len() && is_filled
            };
            let skipped = rows[..index].iter().filter(is_like_row).count() as u64;
            Some(Self { delimiter, end, layout, pins: Vec::new(), skipped })
        })
    }

    /// The row that is most like a header, if any is like one.
    pub fn nearest(head: &Head<'_>) -> Option<Vec<String>> {
        let mapped = &head.options.column_names;
        let rows = candidates(head).into_iter();
        let rows = rows.map(|row| (Columns::new(&row.cells, mapped).known_roles(), row));
        let (known, best) =
            rows.min_by_key(|(known, row)| (std::cmp::Reverse(*known), row.rows_above))?;
        (known > 0 || !mapped.is_empty()).then_some(best.cells)
    }

    pub fn missing(head: &Head<'_>) -> Error {
        const MOST_SHOWN: usize = 12;
        let needed = "time, event and function, or function, start and end or duration";
        let found = Self::nearest(head).map_or("it has no header".to_owned(), |cells| {
            let cells: Vec<_> = cells.iter().take(MOST_SHOWN).map(quoted).collect();
            format!("its columns are {}", cells.join(", "))
        });
        let fix = "name the columns in a header, or say which is which, as in ";
        let examples =
            " function=Routine,time=Stamp or, without a header, time=1,event=2,function=3";
        Error::new(ErrorKind::NotATrace, format!("the table needs the columns {needed}; {found}"))
            .with_fix(message![fix, Setting::Column, examples])
    }
}
