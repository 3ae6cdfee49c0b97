//! A logic analyser's table: a time, and for each pin a level, which is high while its function
//! runs. Pins need not nest, so each pulse is a whole call.

use super::join::note_fault;
use super::layout::{Layout, TimeColumn};
use super::number::refuse_guess;
use super::preview::Habits;
use super::row::{Row, Splitter};
use super::rows::{Fault, report_unusable};
use super::times::Times;
use crate::scan::lines::{self, Findings, Joiner, Line, LineParser, Lines};
use selftime_core::base::error::{Error, Position, Result, quoted};
use selftime_core::base::ids::{SymbolId, TrackId};
use selftime_core::base::message::Message;
use selftime_core::base::note::NoteKind;
use selftime_core::base::options::Options;
use selftime_core::collect::{Trace, Track};
use selftime_core::input::Source;
use selftime_core::order::{Event, Kind, UNFINISHED};

const COLUMN_LEFT_OUT: NoteKind = NoteKind {
    name: "column-left-out",
    words: |note| format!("the column {} holds no levels and is left out", note.subject).into(),
};

/// One bit each.
pub(crate) const MOST_PINS: usize = 64;

/// Each of the `columns` is a pin. `source` comes after `lines_before` lines.
pub(crate) fn read_pins<S: Splitter>(
    source: &mut Source<'_>,
    lines_before: u64,
    (layout, habits): (&Layout, &Habits),
    columns: &[usize],
    options: &Options,
    new_splitter: impl Fn() -> S + Sync,
) -> Result<Trace> {
    let (times, [time, _]) = (Times::new(layout, habits, options)?, layout.shape.time_columns());
    let mut trace = Trace::new(times.unit, |at| Position::Line(at / MOST_PINS as u64), options);
    for (column, name) in layout.names.iter().enumerate() {
        let is_other = column != time.index && !columns.contains(&column) && !name.is_empty();
        trace.notes.add_about(COLUMN_LEFT_OUT, quoted(name), is_other.into());
    }
    let symbol = |&column: &usize| {
        trace.symbols.with_attributes(layout.names[column].as_bytes(), |_, _| String::new())
    };
    let pins = columns.iter().map(symbol).collect::<Result<Vec<_>>>()?;
    let track = trace.tracks.lock().find_or_add(&[b"pins"], || Track::thread("", ""))?;
    let mut pulses = Pulses {
        rises: vec![(0, 0); pins.len()],
        pins,
        track,
        times,
        levels: 0,
        time: None,
        has_guessed: false,
        first_fault: None,
    };
    let new_parser = || Levels {
        splitter: new_splitter(),
        reader: LevelReader { layout, time, columns, times },
        rows: Vec::new(),
        first_fault: None,
    };
    lines::read(source, lines_before, &mut trace, &options.resources, new_parser, &mut pulses)?;
    for pin in high_pins(pulses.levels) {
        trace.push(pulses.pulse(pin, UNFINISHED))?;
    }
    pulses.time.map_or(Ok(()), |last| trace.extend_track(track, last))?;
    note_fault(pulses.first_fault, &mut trace);
    refuse_guess(pulses.has_guessed)?;
    habits.add_notes(&mut trace.notes);
    Ok(trace)
}

fn high_pins(mut levels: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let pin = (levels != 0).then(|| levels.trailing_zeros())?;
        levels ^= 1 << pin;
        Some(pin as usize)
    })
}

struct Sample {
    count: i64,
    levels: u64,
    line: u64,
    /// Its point is taken for a decimal one, but may mark thousands.
    is_guess: bool,
}

struct LevelReader<'a> {
    layout: &'a Layout,
    time: TimeColumn,
    columns: &'a [usize],
    times: Times,
}

impl LevelReader<'_> {
    fn read(&mut self, row: &Row<'_>, line: u64) -> Result<Sample, Fault> {
        if let Some(flaw) = row.flaw {
            return Err(Fault::Unusable(flaw.into()));
        }
        let mut levels = 0;
        for (pin, &column) in self.columns.iter().enumerate() {
            levels |= match row.cell(column) {
                [level @ (b'0' | b'1')] => u64::from(level & 1) << pin,
                cell => {
                    return Err(Fault::Unusable(format!("{} is no level", quoted(cell)).into()));
                }
            };
        }
        // Only the first rows teach the notation, so that no row depends on its block.
        let notation = self.times.notation;
        let count = self.times.read(row.text, row.range(self.time.index), self.time);
        let is_guess = self.times.notation.is_doubtful();
        self.times.notation = notation;
        Ok(Sample { count: count?, levels, line, is_guess })
    }
}

struct Levels<'a, S> {
    splitter: S,
    reader: LevelReader<'a>,
    rows: Vec<Sample>,
    first_fault: Option<(u64, Message)>,
}

impl<S: Splitter> LineParser for Levels<'_, S> {
    fn clear(&mut self) {
        self.rows.clear();
        self.first_fault = None;
    }

    fn take<'a>(
        &mut self,
        line: Line<'a>,
        lines: &mut Lines<'a>,
        found: &mut Findings,
    ) -> Result<()> {
        let Some(row) = self.splitter.split(line, lines, found)? else { return Ok(()) };
        match self.reader.read(&row, line.number) {
            Ok(sample) => self.rows.push(sample),
            Err(Fault::Failed(error)) => return Err(error),
            Err(Fault::Unusable(_)) if row.is_no_data(&self.reader.layout.names) => {}
            Err(Fault::Unusable(cause)) => {
                report_unusable(&row, (line.number, cause), &mut self.first_fault, found);
            }
        }
        Ok(())
    }
}

struct Pulses {
    pins: Vec<SymbolId>,
    /// By pin: the time and the line at which it last rose.
    rises: Vec<(i64, u64)>,
    track: TrackId,
    times: Times,
    /// Of the latest row.
    levels: u64,
    time: Option<i64>,
    has_guessed: bool,
    first_fault: Option<(u64, Message)>,
}

impl Pulses {
    /// Of two equal pulses, the left pin's comes first in the file, and so is the parent.
    fn pulse(&self, pin: usize, end: i64) -> Event {
        let (start, line) = self.rises[pin];
        let position = line * MOST_PINS as u64 + pin as u64;
        let kind = if end == UNFINISHED { Kind::Complete } else { Kind::Pair };
        Event::span(kind, self.track, self.pins[pin], start..end, position)
    }

    fn take(&mut self, sample: &Sample, line: u64, found: &mut Findings) -> Result<()> {
        let count = self.times.unwrap(sample.count)?;
        let time = self.times.counter.time(count.into())?;
        if self.time.replace(time) > Some(time) {
            return Err(Error::malformed("time runs backwards").with_fix("sort the rows by time"));
        }
        high_pins(self.levels & !sample.levels)
            .for_each(|it| found.batch.push(self.pulse(it, time)));
        high_pins(sample.levels & !self.levels).for_each(|pin| self.rises[pin] = (time, line));
        self.levels = sample.levels;
        self.has_guessed |= sample.is_guess;
        Ok(())
    }
}

impl<S> Joiner<Levels<'_, S>> for Pulses {
    fn join(&mut self, parser: &mut Levels<'_, S>, found: &mut Findings) {
        if let Some((line, cause)) = parser.first_fault.take() {
            self.first_fault.get_or_insert((found.line_in_file(line), cause));
        }
        for sample in &parser.rows {
            let line = found.line_in_file(sample.line);
            if let Err(error) = self.take(sample, line, found) {
                return found.fail(line, error);
            }
        }
    }
}
