//! What a block of rows needs to know of the rows above it.

use super::number::refuse_guess;
use super::rows::Rows;
use super::stacks::Stacks;
use super::times::Times;
use super::totals::Sums;
use crate::scan::lines::{Findings, Joiner};
use selftime_core::base::error::{Position, Result};
use selftime_core::base::message::{Message, message};
use selftime_core::base::note::NoteKind;
use selftime_core::collect::Trace;

const LEAP_DAY_UNKNOWN: NoteKind = NoteKind {
    name: "leap-day-unknown",
    words: |_| {
        let cause = "the dates have no year, and no call starts or ends on 29 February";
        format!("{cause}; in a leap year, a call across that day is a day longer").into()
    },
};

const ROW_LEFT_OUT: NoteKind =
    NoteKind { name: "row-left-out", words: |note| note.subject.clone() };

/// Says why the first row that is left out is.
pub(super) fn note_fault(first: Option<(u64, Message)>, trace: &mut Trace) {
    if let Some((line, cause)) = first {
        let note = message![format!("line {line} is left out: "), cause];
        trace.notes.add_about(ROW_LEFT_OUT, note, 1);
    }
}

pub(super) struct RowsAbove<'a> {
    times: Times,
    sums: Sums,
    first_fault: Option<(u64, Message)>,
    stacks: Stacks<'a>,
}

impl<'a> RowsAbove<'a> {
    pub fn new(times: Times, stacks: Stacks<'a>) -> Self {
        Self { times, sums: Sums::default(), first_fault: None, stacks }
    }

    pub fn finish(self, trace: &mut Trace) -> Result<()> {
        note_fault(self.first_fault, trace);
        refuse_guess(self.times.notation.is_doubtful())?;
        trace
            .notes
            .add(LEAP_DAY_UNKNOWN, self.times.leap_days.is_some_and(|it| it.has_guessed()).into());
        self.stacks.finish(trace)
    }

    fn take(&mut self, rows: &mut Rows<'_>, found: &mut Findings) {
        self.times.notation = rows.times.notation;
        (rows.assumed, rows.above) = (rows.times.notation, None);
        let kept = &mut rows.kept;
        self.sums = self.sums.and(kept.sums);
        if let Some((line, cause)) = kept.first_fault.take() {
            self.first_fault.get_or_insert((found.line_in_file(line), cause));
        }
        if let Some(line) = kept.header_again {
            self.stacks.header_again.get_or_insert(found.line_in_file(line));
        }
        for reading in &mut kept.readings {
            reading.line = found.line_in_file(reading.line);
            let unwrapped = match self.times.counter.wraps() {
                true => self.times.unwrap_and_convert(reading),
                false => Ok(()),
            };
            if let Err(error) = unwrapped.and_then(|()| self.stacks.take(reading, found)) {
                return found.fail(reading.line, error.at(Position::Line(reading.line)));
            }
        }
    }
}

impl<S> Joiner<(S, Rows<'_>)> for RowsAbove<'_> {
    fn correct(&self, (_, rows): &mut (S, Rows<'_>)) -> bool {
        let mut labelled = rows.kept.labelled.iter();
        let has_totals =
            labelled.any(|&(before, label, row)| self.sums.and(before).are_totalled_by(label, row));
        let was_wrong = has_totals || rows.assumed != self.times.notation;
        (rows.assumed, rows.above) = (self.times.notation, Some(self.sums));
        was_wrong
    }

    fn join(&mut self, (_, rows): &mut (S, Rows<'_>), found: &mut Findings) {
        self.take(rows, found);
    }
}
