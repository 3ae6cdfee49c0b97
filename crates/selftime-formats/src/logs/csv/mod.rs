//! CSV and TSV, as firmware, simulators and spreadsheets write them: a row an event, or a row a
//! call.

mod cells;
mod columns;
mod header;
mod search;
mod splitter;

pub(crate) use self::columns::{Columns, Separator};

pub(crate) use self::cells::Cells;
use self::header::Header;
use self::splitter::CsvSplitter;
use crate::logs::table::{self, Anchor, Notation, Preview, Shape, is_plain_word};
use crate::scan::dates::is_date;
use crate::scan::lines::{LINES_SKIPPED, Lines};
use crate::{Context, Head, Likeness};
use selftime_core::base::error::Result;
use selftime_core::base::options::Options;
use selftime_core::collect::Collector;
use selftime_core::input::{Block, Source};

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    let first_zero = head.bytes.iter().take(1024).position(|&byte| byte == 0);
    let is_binary =
        first_zero.is_some_and(|at| !head.bytes[..at].iter().any(|byte| b"\r\n".contains(byte)));
    match Header::find(head).filter(|_| !is_binary) {
        Some(header) => Likeness::of(head.is_wanted || !is_log_like(head, &header), false),
        None => Likeness::of(
            head.is_wanted && search::further(head).is_some(),
            first_zero.is_none() && Header::nearest(head).is_some(),
        ),
    }
}

/// Whether the table has the manners of a log, such as dates. Those lie in directories for all kinds
/// of reasons.
fn is_log_like(head: &Head<'_>, header: &Header) -> bool {
    const ENOUGH: usize = 100;
    let (preview, shape) = (preview(head, header, ENOUGH), header.layout.shape);
    let is_all = |column, test: fn(&[u8]) -> bool| {
        preview.column(column).next().is_some() && preview.column(column).all(test)
    };
    let has_other_words = |event| {
        is_all(event, |word| !is_plain_word(word) || word.eq_ignore_ascii_case(b"e"))
            && !is_all(event, is_plain_word)
    };
    let has_dates = preview.column(shape.time_columns()[0].index).next().is_some_and(is_date);
    match shape {
        Shape::Events { event, .. } => has_dates || has_other_words(event),
        _ if shape.anchor() == Some(Anchor::End) => true,
        _ => has_dates,
    }
}

/// For an input whose start resembles nothing clearly.
pub(crate) fn is_below_banner(source: &mut Source<'_>, options: &Options) -> Result<bool> {
    Ok(search::further(&Head::of_size(source, options, Head::LONG)?).is_some())
}

fn find_header(source: &mut Source<'_>, options: &Options) -> Result<Header> {
    let head = Head::of(source, options)?;
    if let Some(header) = Header::find(&head).or_else(|| search::further(&head)) {
        return Ok(header);
    }
    let head = Head::of_size(source, options, Head::LONG)?;
    search::further(&head).ok_or_else(|| Header::missing(&head))
}

pub(crate) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let options = context.options;
    let mut header = find_header(source, options)?;
    let head = Head::of_size(source, options, header.end + Head::SIZE)?;
    let preview = preview(&head, &header, usize::MAX);
    let habits = preview.habits(&header.layout, Notation::new(header.delimiter), options);
    preview.drop_half_filled(&mut header.layout, &habits.vocabulary);
    let usual_width = usual_width(&preview, &header.layout.names);
    let above = Block { bytes: &head.bytes[..header.end], offset: 0, is_last: true, is_cut: false };
    let mut lines_above = Lines::of(&above);
    while lines_above.next_line().is_some() {}
    let lines_above = lines_above.count();
    source.consume(header.end);
    let new_splitter = || CsvSplitter::new(&header, usual_width, options.resources.fast_paths);
    let rows = (&header.layout, &habits);
    let mut trace = match &header.pins[..] {
        [] => table::read(source, lines_above, rows, options, new_splitter)?,
        pins => table::read_pins(source, lines_above, rows, pins, options, new_splitter)?,
    };
    trace.notes.add(LINES_SKIPPED, header.skipped);
    Ok(trace.into())
}

fn preview(head: &Head<'_>, header: &Header, mut most_rows: usize) -> Preview {
    let mut preview = Preview::default();
    Cells::new(header.delimiter).for_each_row(&head.bytes[header.end..], head.is_all, |row, _| {
        if !row.is_no_data(&header.layout.names) {
            preview.add(&row);
            most_rows -= 1;
        }
        most_rows > 0
    });
    preview
}

/// How many cells a whole row has: more than the header where each row ends with a separator.
fn usual_width(preview: &Preview, names: &[String]) -> usize {
    let widths = preview.rows().map(|row| row.cells.len());
    widths.filter(|&width| width >= names.len()).min().unwrap_or(names.len())
}
