//! Passes over the lines before a log's first event, however many they are.

use super::cursor::{Line, whole_lines};
use selftime_core::base::error::{Position, Result};
use selftime_core::base::note::NoteKind;
use selftime_core::base::problem::ProblemKind;
use selftime_core::collect::Trace;
use selftime_core::input::Source;

pub(crate) const LINES_SKIPPED: NoteKind = NoteKind {
    name: "lines-skipped",
    words: |note| format!("skipped {} line(s) that are no event or call", note.count).into(),
};

/// So many bytes from the first event on show how a log is written.
const SHOWN: usize = 64 << 10;

/// The first line that is an unusable event, and how many are.
pub(crate) type Damage = Option<(u64, u64)>;

#[derive(Default)]
pub(crate) struct Opening {
    pub lines: u64,
    /// The lines that are not blank.
    pub skipped: u64,
}

impl Opening {
    /// Consumes `source` up to the first line that `is_first`, which gets each line with its number in
    /// the file. `None` if there is no such line.
    pub fn skip(
        source: &mut Source<'_>,
        mut is_first: impl FnMut(Line<'_>) -> bool,
    ) -> Result<Option<Self>> {
        let mut opening = Self::default();
        loop {
            source.peek(SHOWN)?;
            let is_all = source.is_exhausted();
            let mut lines = whole_lines(source.buffered(), is_all);
            while let Some(line) = lines.next_line() {
                if is_first(Line { number: opening.lines + 1, ..line }) {
                    source.consume(line.start);
                    return Ok(Some(opening));
                }
                opening.lines += 1;
                opening.skipped += u64::from(!line.is_blank());
            }
            match lines.offset() {
                _ if is_all => return Ok(None),
                0 => drop(source.peek_further()?),
                taken => source.consume(taken),
            }
        }
    }

    pub fn report(&self, damage: Damage, trace: &mut Trace) {
        trace.notes.add(LINES_SKIPPED, self.skipped - damage.map_or(0, |it| it.1));
        if let Some((line, count)) = damage {
            trace.problems.report_many(ProblemKind::InvalidEvent, Position::Line(line), count);
        }
    }

    /// Shows `visit` the first lines of `source`, and always one, without consuming them.
    pub fn preview(source: &mut Source<'_>, mut visit: impl FnMut(Line<'_>)) -> Result<Stretch> {
        source.peek(SHOWN + 2)?;
        while whole_lines(source.buffered(), source.is_exhausted()).next_line().is_none()
            && source.peek_further()?
        {}
        let mut lines = whole_lines(source.buffered(), source.is_exhausted());
        let mut shown = Stretch { bytes: 0, lines: Self::default() };
        while let Some(line) = lines.next_line().filter(|it| it.number == 1 || it.end < SHOWN) {
            visit(line);
            (shown.bytes, shown.lines.lines) = (lines.offset(), line.number);
            shown.lines.skipped += u64::from(!line.is_blank());
        }
        Ok(shown)
    }

    /// Consumes lines that have been shown. False if there were none.
    pub fn pass(&mut self, Stretch { bytes, lines }: Stretch, source: &mut Source<'_>) -> bool {
        source.consume(bytes);
        (self.lines, self.skipped) = (self.lines + lines.lines, self.skipped + lines.skipped);
        bytes > 0
    }
}

/// Some lines at the start of a source.
pub(crate) struct Stretch {
    bytes: usize,
    lines: Opening,
}
