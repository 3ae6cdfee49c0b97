//! CSV and TSV, as firmware, simulators and spreadsheets write them: a row an event, or a row a
//! call.

mod cells;
mod columns;
mod header;
mod splitter;

use self::cells::Cells;
use self::header::Header;
use self::splitter::CsvSplitter;
use super::lines::Lines;
use super::table::{self, Blanks, Notation};
use super::{Context, Head, Likeness};
use crate::base::error::Result;
use crate::collect::Collector;
use crate::input::{Block, Source};

pub(super) fn resembles(head: &Head<'_>) -> Likeness {
    let first_zero = head.bytes.iter().take(1024).position(|&byte| byte == 0);
    if first_zero.is_some_and(|at| !head.bytes[..at].iter().any(|byte| b"\r\n".contains(byte))) {
        return Likeness::None;
    }
    match Header::find(head) {
        Some(_) => Likeness::Clear,
        None => Likeness::of(false, first_zero.is_none() && Header::nearest(head).is_some()),
    }
}

pub(super) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let options = context.options;
    let head = Head::of(source, options)?;
    let mut header = Header::find(&head).ok_or_else(|| Header::missing(&head))?;
    let (notation, usual_width, blanks) = look_ahead(&head, &header);
    blanks.remove_from(&mut header.layout.track);
    let above = Block { bytes: &head.bytes[..header.end], offset: 0, is_last: true, is_cut: false };
    let mut lines_above = Lines::of(&above);
    while lines_above.next_line().is_some() {}
    let lines_above = lines_above.count();
    source.consume(header.end);
    let new_splitter = || CsvSplitter::new(&header, usual_width, options.resources.fast_paths);
    Ok(table::read(source, lines_above, (&header.layout, notation), options, new_splitter)?.into())
}

/// From the first rows: how they write numbers, how many cells a whole row has (more than the
/// header where each row ends with a separator), and which cells they leave blank.
fn look_ahead(head: &Head<'_>, header: &Header) -> (Notation, usize, Blanks) {
    let (layout, mut notation) = (&header.layout, Notation::new(header.delimiter));
    let (mut least_width, mut blanks) = (None::<usize>, Blanks::default());
    Cells::new(header.delimiter).for_each_row(&head.bytes[header.end..], head.is_all, |row, _| {
        layout.shape.time_columns().iter().for_each(|it| notation.learn(row.cell(it.index)));
        blanks.learn(layout, &row);
        let width = row.cells.len();
        if width >= layout.names.len() && !row.is_no_data(&layout.names) {
            least_width = Some(least_width.unwrap_or(width).min(width));
        }
        true
    });
    (notation, least_width.unwrap_or(layout.names.len()), blanks)
}
