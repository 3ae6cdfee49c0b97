//! The rows of one block to readings.

use super::layout::{Anchor, Layout, Shape};
use super::number::Notation;
use super::row::{Row, Splitter};
use super::stacks::{OPEN_ENDED, Reading};
use super::stencils::Stencils;
use super::switches;
use super::symbols::SymbolFinder;
use super::times::Times;
use super::totals::{Label, Sums};
use super::tracks::TrackFinder;
use super::words::{Vocabulary, Words};
use crate::scan::lines::{Findings, LINES_SKIPPED, Line, LineParser, Lines};
use selftime_core::base::error::{ErrorKind, Result, quoted};
use selftime_core::base::message::{Message, Setting, message};
use selftime_core::base::names::Shared;
use selftime_core::base::note::NoteKind;
use selftime_core::base::problem::ProblemKind;
use selftime_core::collect::{SymbolTable, Tracks};
use selftime_core::order::Kind;

const TOTALS_LEFT_OUT: NoteKind = NoteKind {
    name: "totals-left-out",
    words: |note| format!("{} row(s) of totals are left out", note.count).into(),
};

/// Why a row is not taken. An unusable one comes with the reason to show.
pub(super) type Fault = crate::Fault<Message>;

/// What is kept of a block until it is joined. Lines are counted within it.
#[derive(Default)]
pub(super) struct Kept {
    pub readings: Vec<Reading>,
    /// The rows that are named like totals, each with the block's rows above it.
    pub labelled: Vec<(Sums, Label, Sums)>,
    pub sums: Sums,
    /// The first line that is the header again.
    pub header_again: Option<u64>,
    pub first_fault: Option<(u64, Message)>,
}

pub(super) struct Rows<'a> {
    layout: &'a Layout,
    pub times: Times,
    /// The notation at the start of the block.
    pub assumed: Notation,
    /// The sums of the rows above the block. Known only when the joiner has it parsed again.
    pub above: Option<Sums>,
    pub kept: Kept,
    words: Words<'a>,
    tracks: TrackFinder<'a>,
    symbols: SymbolFinder,
    stencils: Option<Stencils<'a>>,
}

impl<'a> Rows<'a> {
    pub fn new(
        layout: &'a Layout,
        vocabulary: &'a Vocabulary,
        times: Times,
        symbols: &SymbolTable,
        tracks: &Shared<Tracks>,
    ) -> Self {
        let symbols = SymbolFinder::new(layout, symbols.clone());
        let may_use_stencils = times.has_fast_path && symbols.goes_by_name_alone();
        Self {
            layout,
            times,
            assumed: times.notation,
            above: None,
            kept: Kept::default(),
            words: Words::new(vocabulary),
            tracks: TrackFinder::new(layout, tracks.clone()),
            symbols,
            stencils: Stencils::new(layout).filter(|_| may_use_stencils),
        }
    }

    #[inline(always)]
    fn take(&mut self, row: &Row<'_>, whole: &Line<'_>, found: &mut Findings) -> Result<(), Fault> {
        if let Some(flaw) = row.flaw {
            return Err(Fault::Unusable(flaw.into()));
        }
        let Some((kind, time, length)) = self.timing(row)? else {
            found.notes.add(TOTALS_LEFT_OUT, 1);
            return Ok(());
        };
        let [symbol, name] = self.symbols.find(row, kind)?;
        let [track, core] = match kind {
            Kind::SwitchIn | Kind::SwitchOut => self.tracks.of_switch(row)?,
            _ => [self.tracks.find(row)?; 2],
        };
        let (request, line) = (self.tracks.request(row), whole.number);
        let mut reading = Reading { kind, time, length, line, request, track, core, symbol, name };
        // Where the counter wraps, a count means nothing without those before it.
        if !self.times.counter.wraps() {
            self.times.convert(&mut reading)?;
        }
        if let Some(stencils) = &mut self.stencils {
            stencils.learn(whole, row, &reading, &self.times);
        }
        self.kept.readings.push(reading);
        Ok(())
    }

    /// The kind, the count and the length. `None` for a row of totals.
    #[inline(always)]
    fn timing(&mut self, row: &Row<'_>) -> Result<Option<(Kind, i64, i64)>, Fault> {
        let [first, second] = self.layout.shape.time_columns();
        let first_cell = row.range(first.index);
        if let Some(date) = self.times.date_column {
            self.times.set_date(row.cell(date));
        }
        if let Shape::Events { event, .. } = self.layout.shape {
            let kind = match self.words.kind(row.text, row.range(event)) {
                Some(kind) => kind,
                None => self.switch(row.cell(event))?,
            };
            return Ok(Some((kind, self.times.read(row.text, first_cell, first)?, 0)));
        }
        let label = Label::of(row.cell(self.layout.function)).filter(|_| !self.layout.is_log);
        if label.is_some() && first_cell.is_empty() {
            return Ok(None);
        }
        let start = self.times.read(row.text, first_cell, first)?;
        let second_cell = row.range(second.index);
        if second_cell.is_empty() {
            let has_end = matches!(self.layout.shape, Shape::CallsWithEnd { .. });
            let may_be_open =
                !self.layout.is_log && self.layout.shape.anchor() != Some(Anchor::End);
            return match has_end || may_be_open {
                true => Ok(Some((Kind::Complete, start, OPEN_ENDED))),
                false => Err(Fault::Unusable("it has no duration".into())),
            };
        }
        let mut length = self.times.read(row.text, second_cell, second)?;
        if matches!(self.layout.shape, Shape::CallsWithEnd { .. }) {
            length = self.times.distance(start, length)?;
        }
        if length < 0 {
            let cause = "the call ends before it starts; for a counter that overflows, use ";
            return Err(Fault::Unusable(message![cause, Setting::WrapBits]));
        }
        let (before, call) = (self.kept.sums, Sums::of_call(start, length));
        self.kept.sums = before.and(call);
        if let Some(label) = label {
            self.kept.labelled.push((before, label, call));
            if self.above.is_some_and(|above| above.and(before).are_totalled_by(label, call)) {
                return Ok(None);
            }
        }
        Ok(Some((Kind::Complete, start, length)))
    }

    /// For a word that is no start or end.
    #[inline(never)]
    fn switch(&self, word: &[u8]) -> Result<Kind, Fault> {
        switches::kind_of(word).ok_or_else(|| {
            let cause =
                format!("{} is none of {}; ", quoted(word), self.words.vocabulary.examples());
            Fault::Unusable(message![cause, Setting::EventWords, " names other words"])
        })
    }

    #[cold]
    fn leave_out(&mut self, row: &Row<'_>, cause: Message, line: u64, found: &mut Findings) {
        if self.layout.is_log || !row.is_no_data(&self.layout.names) {
            report_unusable(row, (line, cause), &mut self.kept.first_fault, found);
        } else if row.is_header(&self.layout.names) {
            self.kept.header_again.get_or_insert(line);
        }
    }
}

/// A `fault` is a line and why it is left out. The first is kept for a note.
pub(super) fn report_unusable(
    row: &Row<'_>,
    fault: (u64, Message),
    first_fault: &mut Option<(u64, Message)>,
    found: &mut Findings,
) {
    if row.is_ended {
        found.report(ProblemKind::InvalidEvent, fault.0);
        first_fault.get_or_insert(fault);
    } else {
        found.report(ProblemKind::Truncated, fault.0);
    }
}

impl<S: Splitter> LineParser for (S, Rows<'_>) {
    fn clear(&mut self) {
        let (splitter, rows) = self;
        splitter.end_block();
        rows.times.notation = rows.assumed;
        rows.stencils.iter_mut().for_each(|it| it.begin_block(rows.assumed));
        rows.kept.readings.clear();
        rows.kept = Kept { readings: std::mem::take(&mut rows.kept.readings), ..Kept::default() };
    }

    #[inline(always)]
    fn next_line<'a>(&mut self, lines: &mut Lines<'a>) -> Option<Line<'a>> {
        let Rows { stencils, times, kept, .. } = &mut self.1;
        match stencils {
            Some(stencils) if stencils.knows_any() => {
                stencils.read(lines, times, &mut kept.readings)
            }
            _ => lines.next_line(),
        }
    }

    #[inline(always)]
    fn take<'a>(
        &mut self,
        line: Line<'a>,
        lines: &mut Lines<'a>,
        found: &mut Findings,
    ) -> Result<()> {
        let (splitter, rows) = self;
        let Some(row) = splitter.split(line, lines, found)? else {
            if let Some(stencils) = rows.stencils.as_mut().filter(|_| splitter.has_ruled_out()) {
                stencils.rule_out(&line);
            }
            return Ok(());
        };
        match rows.take(&row, &line, found) {
            Ok(()) => {}
            Err(Fault::Unusable(cause)) => rows.leave_out(&row, cause, line.number, found),
            Err(Fault::Failed(error))
                if rows.layout.is_log && error.kind() == ErrorKind::Malformed =>
            {
                rows.leave_out(&row, error.cause().clone(), line.number, found);
            }
            Err(Fault::Failed(error)) => return Err(error),
        }
        Ok(())
    }

    fn follow_up(&mut self, found: &mut Findings) {
        let (splitter, rows) = self;
        splitter.confirm_lines();
        let ruled_out = rows.stencils.as_ref().map_or(0, |it| it.skipped);
        found.notes.add(LINES_SKIPPED, splitter.end_block() + ruled_out);
    }
}
