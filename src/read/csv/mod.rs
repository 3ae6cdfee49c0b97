//! CSV and TSV, as firmware, simulators and spreadsheets write them: a row an event, or a row a
//! call. Ends are exclusive.

mod header;
mod number;
mod rows;

use std::io::{self, Read};

use csv::ByteRecord;

use self::header::Header;
use self::number::Notation;
use self::rows::Rows;
use super::{Context, Head, Likeness};
use crate::base::error::{Position, Result};
use crate::base::limits::EVENT_BYTES;
use crate::base::message::{Setting, message};
use crate::base::note::NoteKind;
use crate::collect::Collector;
use crate::input::{Source, read_error};

const TIME_FALLS: NoteKind = NoteKind {
    name: "time-falls",
    words: |note| {
        let fall = format!("time falls in {}", note.subject);
        message![fall, "; if its counter overflows, give ", Setting::WrapBits]
    },
};

const QUOTE_UNCLOSED: NoteKind = NoteKind {
    name: "quote-unclosed",
    words: |note| format!("the quote in {} is never closed", note.subject).into(),
};

pub(super) fn resembles(head: &Head<'_>) -> Likeness {
    let first_zero = head.bytes.iter().take(1024).position(|&byte| byte == 0);
    if first_zero.is_some_and(|at| !head.bytes[..at].contains(&b'\n')) {
        return Likeness::None;
    }
    match Header::find(head) {
        Some(_) => Likeness::Clear,
        None => Likeness::of(false, first_zero.is_none() && Header::nearest(head).is_some()),
    }
}

/// A cell without the blanks around it, the zeros that fill it to a fixed width, and quotes that a
/// space kept from being seen.
fn bare(mut cell: &[u8]) -> &[u8] {
    while let [rest @ .., 0] = cell {
        cell = rest;
    }
    let trimmed = match str::from_utf8(cell) {
        Ok(text) if !text.is_ascii() => text.trim().as_bytes(),
        _ => cell.trim_ascii(),
    };
    match trimmed {
        [b'"', inside @ .., b'"'] if cell.starts_with(b" ") => inside,
        _ => trimmed,
    }
}

pub(super) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let head = Head::of(source, context.options)?;
    let header = Header::find(&head).ok_or_else(|| Header::missing(&head))?;
    let mut notation = Notation::new(header.delimiter);
    let whole_lines = if head.is_all {
        head.bytes.len()
    } else {
        memchr::memrchr(b'\n', head.bytes).unwrap_or(0)
    };
    let ahead = header::reader(&head.bytes[..whole_lines], header.delimiter).into_byte_records();
    for record in ahead.map_while(Result::ok).skip(header.records_above + 1) {
        let cells = header.shape.time_columns().map(|column| record.get(column.index));
        cells.into_iter().flatten().for_each(|cell| notation.learn(bare(cell)));
    }

    let mut rows = Rows::new(&header, notation, context.options)?;
    let mut reader =
        header::reader(LineByLine { source: &mut *source, line: 0, row: None }, header.delimiter);
    let mut record = ByteRecord::new();
    for index in 0.. {
        let result = reader.read_byte_record(&mut record);
        let Some(row) = reader.get_mut().row.take() else {
            result.map_err(|error| read_error(csv_io_error(error)))?;
            break;
        };
        let place = Position::Line(row.first_line);
        result.map_err(|error| read_error(csv_io_error(error)).at(place))?;
        // The reader keeps quiet about a quote that is still open at the end of the input.
        let has_open_quote = || row.quotes % 2 == 1 && !record.as_slice().contains(&b'"');
        let is_in_quotes = row.has_met_end && (row.is_ended || has_open_quote());
        if is_in_quotes || (!row.is_ended && reader.get_ref().source.was_cut()) {
            rows.trace.problems.report_truncation(place);
            rows.trace.notes.add_about(QUOTE_UNCLOSED, place.to_string(), is_in_quotes.into());
        } else if index > header.records_above {
            rows.take(&record, row.first_line, row.is_ended).map_err(|error| error.at(place))?;
        }
    }
    let fall = rows.first_fall.filter(|_| context.options.clock.wrap_bits.is_none());
    if let Some(line) = fall {
        rows.trace.unmatched_end_hints.add_about(TIME_FALLS, Position::Line(line).to_string(), 1);
    }
    Ok(rows.finish().into())
}

/// The `csv` crate's own conversion hides the kind of the error, such as a closed pipe.
pub(crate) fn csv_io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// Hands the CSV reader a line at a time. That tells where each row starts, which the reader gets
/// wrong after blank lines, and stops a row that never ends before it fills the memory.
struct LineByLine<'s, 'a> {
    source: &'s mut Source<'a>,
    /// How many lines have been handed on.
    line: u64,
    row: Option<Row>,
}

#[derive(Default)]
struct Row {
    first_line: u64,
    /// What the reader needs for it: its bytes, and an index entry for each cell.
    size: usize,
    is_ended: bool,
    quotes: usize,
    has_met_end: bool,
}

impl Read for LineByLine<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.source.peek(2).map_err(io::Error::other)?;
        let end = memchr::memchr2(b'\n', b'\r', &bytes[..bytes.len().min(buffer.len())]);
        let piece = &bytes[..end.map_or(bytes.len().min(buffer.len()), |at| at + 1)];
        buffer[..piece.len()].copy_from_slice(piece);
        if self.row.is_some() || piece.len() > usize::from(end.is_some()) {
            let row = self.row.get_or_insert(Row { first_line: self.line + 1, ..Row::default() });
            let cells = if end.is_some() {
                0
            } else {
                memchr::memchr3_iter(b',', b';', b'\t', piece).count()
            };
            row.size += piece.len() + cells * size_of::<usize>();
            row.quotes += memchr::memchr_iter(b'"', piece).count();
            row.has_met_end = piece.is_empty();
            row.is_ended = end.is_some() || (row.is_ended && row.has_met_end);
            EVENT_BYTES.check(row.size).map_err(io::Error::other)?;
        }
        let (count, last) = (piece.len(), piece.last().copied());
        self.source.consume(count);
        let is_lone_return = last == Some(b'\r')
            && !self.source.peek(1).map_err(io::Error::other)?.starts_with(b"\n");
        self.line += u64::from(last == Some(b'\n') || is_lone_return);
        Ok(count)
    }
}
