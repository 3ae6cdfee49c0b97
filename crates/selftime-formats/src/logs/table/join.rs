//! What a block of rows needs to know of the rows above it.

use super::rows::{Rows, has_fallen};
use super::times::Times;
use super::totals::Sums;
use crate::scan::lines::{Findings, Joiner};
use selftime_core::base::error::Position;
use selftime_core::base::message::{Message, Setting, message};
use selftime_core::base::note::NoteKind;
use selftime_core::base::problem::ProblemKind;
use selftime_core::collect::{Hint, Trace};

const TIME_FALLS: NoteKind = NoteKind {
    name: "time-falls",
    words: |note| {
        let fall = format!("time falls in {}", note.subject);
        message![fall, "; if its counter overflows, give ", Setting::WrapBits]
    },
};

pub(super) const DECIMAL_POINT_ASSUMED: NoteKind = NoteKind {
    name: "decimal-point-assumed",
    words: |note| {
        let assumed = "times such as 1.250 are taken to have a decimal point";
        format!("in {} table(s), {assumed}; if it marks thousands, remove it", note.count).into()
    },
};

const ROW_LEFT_OUT: NoteKind =
    NoteKind { name: "row-left-out", words: |note| note.subject.clone() };

pub(crate) const LINES_SKIPPED: NoteKind = NoteKind {
    name: "lines-skipped",
    words: |note| format!("skipped {} line(s) that are no event or call", note.count).into(),
};

/// Says why the first row that is left out is.
pub(super) fn note_fault(first: Option<(u64, Message)>, trace: &mut Trace) {
    if let Some((line, cause)) = first {
        let note = message![format!("line {line} is left out: "), cause];
        trace.notes.add_about(ROW_LEFT_OUT, note, 1);
    }
}

pub(super) struct RowsAbove {
    times: Times,
    sums: Sums,
    last_time: Option<i64>,
    first_fall: Option<u64>,
    first_fault: Option<(u64, Message)>,
}

impl RowsAbove {
    pub fn new(times: Times) -> Self {
        Self { times, sums: Sums::default(), last_time: None, first_fall: None, first_fault: None }
    }

    pub fn finish(self, trace: &mut Trace) {
        note_fault(self.first_fault, trace);
        if let Some(line) = self.first_fall {
            trace.hints.push(Hint {
                kind: TIME_FALLS,
                subject: Position::Line(line).to_string(),
                holds: |profile| profile.diagnostics.problems().has(ProblemKind::UnmatchedEnd),
            });
        }
        trace.notes.add(DECIMAL_POINT_ASSUMED, self.times.notation.is_doubtful().into());
    }
}

impl<S> Joiner<(S, Rows<'_>)> for RowsAbove {
    fn correct(&self, (_, rows): &mut (S, Rows<'_>)) -> bool {
        let mut labelled = rows.kept.labelled.iter();
        let has_totals =
            labelled.any(|&(before, label, row)| self.sums.and(before).are_totalled_by(label, row));
        let was_wrong = has_totals || rows.assumed != self.times.notation;
        (rows.assumed, rows.above) = (self.times.notation, Some(self.sums));
        was_wrong
    }

    fn join(&mut self, (_, rows): &mut (S, Rows<'_>), found: &mut Findings) {
        self.times.notation = rows.times.notation;
        (rows.assumed, rows.above) = (rows.times.notation, None);
        let kept = &mut rows.kept;
        self.sums = self.sums.and(kept.sums);
        if let Some((line, cause)) = kept.first_fault.take() {
            self.first_fault.get_or_insert((found.line_in_file(line), cause));
        }
        if let Some((time, line)) = kept.first {
            let falls_at_seam = self.last_time.is_some_and(|last| has_fallen(last, time));
            let fall = if falls_at_seam { Some(line) } else { kept.first_fall };
            self.first_fall = self.first_fall.or(fall.map(|line| found.line_in_file(line)));
            self.last_time = Some(kept.last_time);
        }
        for reading in &mut kept.readings {
            reading.line = found.line_in_file(reading.line);
            match self.times.unwrap(reading.count) {
                Ok(count) => reading.count = count,
                Err(error) => found.fail(reading.line, error),
            }
        }
    }
}
